/* Dropout whose mask follows from a seed argument, so that a gradient op can draw it again. */
#include "ops/random/draws.h"
#include "ops/shape/sizes.h"

/* The states that ND4J draws these masks from. */
enum {
    MASK_ROOT = 3019,
    NODE_FOR_SEED_0 = 1298567341
};

/* Whether each element is kept. The optional input `shape_input` gives the mask a shape of its own,
 * which broadcasts. */
static nd_value draw_mask(nd_call *c, int shape_input) {
    double keep = nd_real_argument(c, 0);
    nd_require(c, keep > 0 && keep <= 1, "keep is %g, expected more than 0 and at most 1", keep);
    int32_t seed = (int32_t)nd_integer_argument(c, 0);
    nd_use_generator(c, (nd_random){MASK_ROOT, (uint64_t)(seed != 0 ? seed : NODE_FOR_SEED_0)});
    nd_sizes sizes = shape_input < c->input_count ? nd_sizes_from(c, nd_integers_of(c, shape_input))
                                                  : nd_sizes_of(c, c->in[0]);
    nd_value draws = nd_draw_fraction(c, nd_draw_indices(c, ND_SHAPE_OF(&sizes), 'c'), ND_FLOAT32);
    return nd_broadcast(c, nd_less(c, draws, nd_real(c, keep)), ND_SHAPE_OF(c->in[0]));
}

static void return_masked(nd_call *c, int shape_input, nd_value kept) {
    nd_value masked =
        kept->count == 0 ? kept : nd_where(c, draw_mask(c, shape_input), kept, nd_real(c, 0));
    nd_return(c, nd_cast(c, masked, c->in[0]->dtype));
}

static nd_value gradient_input(nd_call *c) {
    return nd_input_of_shape(c, 1, ND_SHAPE_OF(c->in[0]));
}

static void dropout(nd_call *c) {
    return_masked(c, 1, nd_div(c, c->in[0], nd_real(c, nd_real_argument(c, 0))));
}
ND_OP(dropout, .summary = "input / keep with probability keep, and otherwise 0.",
      .inputs = "input [mask_shape]", .outputs = "output", .integers = "seed", .reals = "keep",
      .types = ND_FLOATS, .wide = true, .in_place = true);

static void dropout_bp(nd_call *c) {
    return_masked(c, 2, nd_div(c, gradient_input(c), nd_real(c, nd_real_argument(c, 0))));
}
ND_OP(dropout_bp, .summary = "The gradient of dropout with the same seed.",
      .inputs = "input gradient [mask_shape]", .outputs = "input_gradient", .integers = "seed",
      .reals = "keep", .types = ND_FLOATS, .wide = true);

static void alpha_dropout_bp(nd_call *c) {
    return_masked(c, 2, nd_mul(c, gradient_input(c), nd_real(c, nd_real_argument(c, 1))));
}
ND_OP(alpha_dropout_bp,
      .summary = "The gradient of scale * (input with probability keep, else dropped) + shift.",
      .inputs = "input gradient [mask_shape]", .outputs = "input_gradient", .integers = "seed",
      .reals = "keep scale shift dropped", .types = ND_FLOATS, .wide = true);
