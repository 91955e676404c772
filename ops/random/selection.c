/* Ops that choose among their input's elements at random. */
#include "ops/arguments.h"
#include "ops/conv/geometry.h"
#include "ops/random/draws.h"

/* Fisher and Yates's shuffle, with ND4J's draws. Each swap depends on those before it. */
static nd_status draw_permutation(const nd_launch *launch) {
    const nd_random *random = launch->settings;
    int64_t *order = launch->outputs[0].data;
    int64_t count = launch->outputs[0].shape[0];
    for (int64_t i = 0; i < count; i++) {
        order[i] = i;
    }
    for (int64_t last = count - 1; last > 0; last--) {
        uint64_t bits = nd_random_bits64(random, (uint64_t)(count - 1 - last));
        uint64_t other = bits % INT64_MAX % (uint64_t)(last + 1);
        int64_t moved = order[last];
        order[last] = order[other];
        order[other] = moved;
    }
    return ND_OK;
}

static const nd_kernel permutation_kernel = {
    .name = "a permutation", .run = draw_permutation, .on_host = true};

static void random_shuffle(nd_call *c) {
    nd_value x = c->in[0];
    if (x->count <= 1) {
        nd_return(c, x);
        return;
    }
    nd_value order = nd_new(c, ND_INT64, ND_SHAPE(x->shape[0]), NULL);
    nd_run_kernel(c, &permutation_kernel, nd_generator(c), sizeof(nd_random), (nd_operands){0},
                  ND_OPERANDS(order));
    order = nd_with_trailing_axes(c, order, x->rank);
    nd_return(c, nd_take(c, x, ND_AXIS(0), &order));
    nd_finish_draws(c, x->shape[0] - 1);
}
ND_OP(random_shuffle, .summary = "Shuffles along the first axis. The host draws the order.",
      .inputs = "input", .outputs = "shuffled", .in_place = true, .on_host = true);

static void random_crop(nd_call *c) {
    nd_value crop = c->in[0];
    nd_integers size = nd_integers_of(c, 1);
    nd_require(c, size.count == crop->rank, "size has %d elements, but the input has shape %s",
               size.count, ND_SHAPE_TEXT(crop));
    nd_random random = *nd_generator(c);
    uint64_t seed = (uint64_t)nd_integer_or(c, 0, 0);
    random.node = seed != 0 ? seed : random.node;
    for (int axis = 0; axis < size.count; axis++) {
        int64_t length = size.values[axis];
        nd_require(c, length >= 0 && length <= crop->shape[axis],
                   "size is %s, which does not fit in the input's shape %s",
                   nd_format_shape(size.count, size.values).text, ND_SHAPE_TEXT(c->in[0]));
        double places = (double)(crop->shape[axis] - length + 1);
        int64_t start = (int64_t)(nd_random_double(&random, (uint64_t)axis) * places);
        crop = nd_slice(c, crop, axis, start, length, 1);
    }
    nd_return(c, crop);
    nd_finish_draws(c, size.count);
}
ND_OP(random_crop, .summary = "A block of the given size, from a uniformly random place.",
      .inputs = "input size", .outputs = "crop", .integers = "[seed]");
