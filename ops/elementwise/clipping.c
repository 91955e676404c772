/* The ops that limit values or norms. */
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/reduce/statistics.h"

static void clipbyvalue(nd_call *c) {
    nd_value x = c->in[0];
    nd_value bounds[2];
    for (int i = 0; i < 2; i++) {
        nd_value given = nd_optional_input(c, 1 + i);
        bounds[i] = given != NULL && given->count != 1 ? nd_broadcast(c, given, ND_SHAPE_OF(x))
                                                       : nd_input_or_real(c, 1 + i, i);
        bounds[i] = nd_cast(c, bounds[i], x->dtype);
    }
    nd_require(c, c->input_count > 1 || nd_real_argument(c, 0) <= nd_real_argument(c, 1),
               "least is %g, but must not be above most (%g)", nd_real_argument(c, 0),
               nd_real_argument(c, 1));
    nd_return(c, nd_map(c, ND_F_CLAMP, x, bounds[0], bounds[1]));
}
ND_OP(clipbyvalue, .synonyms = "ClipByValue", .summary = "Each element limited to a range.",
      .inputs = "input [least] [most]", .outputs = "output", .reals = "[least] [most]",
      .types = ND_NUMBERS, .in_place = true);

/* What brings a norm down to the limit, or 1. */
static nd_value shrinkage(nd_call *c, nd_value norm, nd_value limit) {
    return nd_where(c, nd_less(c, limit, norm), nd_div(c, limit, norm), nd_real(c, 1));
}

typedef struct clipping {
    nd_axes axes;
    nd_value norm;
    nd_value factor;
} clipping;

/* The limit and the axes may be inputs from `first` on. A limit on the average norm is one on the
 * norm, times the count. The norm is taken in float64, since squares that need clipping may
 * overflow float32. */
static clipping measure(nd_call *c, int first) {
    const bool *averaged = c->op->data;
    nd_value x = c->in[0];
    nd_axes axes = nd_axis_set(c, nd_input_or_integers(c, first + 1, 0), x->rank);
    nd_value limit = c->arguments->real_count > 0 ? nd_real(c, nd_real_within(c, 0, 0, INFINITY))
                                                  : nd_input_or_real(c, first, 0);
    if (*averaged) {
        limit = nd_mul(c, limit, nd_integer(c, nd_folded_count(x, axes)));
    }
    nd_value norm = nd_norm2(c, nd_cast(c, x, ND_FLOAT64), axes);
    return (clipping){axes, nd_cast(c, norm, x->dtype),
                      nd_cast(c, shrinkage(c, norm, limit), x->dtype)};
}

static void clip_norms(nd_call *c) {
    nd_return(c, nd_mul(c, c->in[0], measure(c, 1).factor));
}

/* Where the input was shrunk, moving it along its own direction changes nothing. */
static void clip_norms_gradient(nd_call *c) {
    nd_value gradient = nd_incoming_gradient(c, 1, c->in[0]);
    clipping clip = measure(c, 2);
    nd_value direction = nd_div(c, c->in[0], clip.norm);
    nd_value radial = nd_mul(c, direction, nd_sum(c, nd_mul(c, gradient, direction), clip.axes));
    nd_value shrunk = nd_mul(c, nd_sub(c, gradient, radial), clip.factor);
    nd_return(c, nd_where(c, nd_less(c, clip.factor, nd_real(c, 1)), shrunk, gradient));
}

#define CLIP(op_name, function, averaged, ...)                                                     \
    {                                                                                              \
        .name = (op_name), .run = (function), .data = &(const bool){averaged}, .reals = "[limit]", \
        .integers = "[axes...]", .types = ND_FLOATS, .wide = true, __VA_ARGS__                     \
    }
#define FORWARD(op_name, averaged, text)                                                     \
    CLIP(op_name, clip_norms, averaged, .summary = (text), .inputs = "input [limit] [axes]", \
         .outputs = "output", .in_place = true)
#define BACKWARD(forward, averaged)                                                               \
    CLIP(forward "_bp", clip_norms_gradient, averaged, .summary = "The gradient of " forward ".", \
         .inputs = "input gradient [limit] [axes]", .outputs = "input_gradient")

static const nd_op norm_clips[] = {
    FORWARD("clipbynorm", false,
            "The input scaled down where its norm along some axes passes a limit."),
    FORWARD("clipbyavgnorm", true, "As clipbynorm, for the norm divided by the count of elements."),
    BACKWARD("clipbynorm", false),
    BACKWARD("clipbyavgnorm", true),
};
ND_OP_TABLE(norm_clips);

static void clip_by_global_norm(nd_call *c) {
    nd_value total = nd_real(c, 0);
    for (int i = 0; i < c->input_count; i++) {
        nd_value x = nd_cast(c, nd_input_of_type(c, i, ND_FLOATS), ND_FLOAT64);
        nd_axes all = nd_all_axes(x->rank);
        total = nd_add(c, total, nd_squeeze(c, nd_squared_norm(c, x, all), all));
    }
    nd_value norm = nd_unary(c, ND_F_SQRT, total);
    nd_value factor = shrinkage(c, norm, nd_real(c, nd_real_within(c, 0, 0, INFINITY)));
    for (int i = 0; i < c->input_count; i++) {
        nd_value x = nd_widen(c, c->in[i]);
        nd_return(c, nd_cast(c, nd_mul(c, x, nd_cast(c, factor, x->dtype)), c->in[i]->dtype));
    }
    nd_return(c, nd_cast(c, norm, c->in[0]->dtype));
}
ND_OP(clip_by_global_norm,
      .summary = "The inputs scaled down if their joint norm passes a limit, and then that norm.",
      .inputs = "inputs...", .outputs = "first others_then_norm...", .reals = "limit",
      .in_place = true);
