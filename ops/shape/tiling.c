/* Ops that repeat an array or its elements, and their gradients. */
#include "libnd4j/scan.h"
#include "libnd4j/scatter.h"
#include "ops/shape/sizes.h"

/* A tiled array with each axis seen as two: which copy, and where in it. Axes of size 1 are left
 * out, so that the rank stays small. */
typedef struct tiling {
    nd_sizes result;
    nd_sizes split;
    nd_sizes one_copy; /* `split` with size 1 on the axes that count copies */
    nd_axes copies;
} tiling;

static tiling plan_tiling(nd_call *c, nd_value x, nd_integers repeats) {
    nd_require(c, repeats.count == x->rank, "repeats are %s, but the input has rank %d",
               nd_format_shape(repeats.count, repeats.values).text, x->rank);
    tiling plan = {0};
    for (int axis = 0; axis < x->rank; axis++) {
        int64_t times = repeats.values[axis];
        nd_require(c, times >= 0, "repeats are %s, but none may be negative",
                   nd_format_shape(repeats.count, repeats.values).text);
        nd_append_size(c, &plan.result, nd_multiply_sizes(c, times, x->shape[axis]));
        if (times != 1) {
            nd_append_size(c, &plan.split, times);
            nd_append_size(c, &plan.one_copy, 1);
            plan.copies |= ND_AXIS(plan.split.rank - 1);
        }
        if (x->shape[axis] != 1) {
            nd_append_size(c, &plan.split, x->shape[axis]);
            nd_append_size(c, &plan.one_copy, x->shape[axis]);
        }
    }
    return plan;
}

static nd_value tiled(nd_call *c, nd_value x, nd_integers repeats) {
    if (nd_is_rankless(x) || (x->rank == 0 && repeats.count == 1 && repeats.values[0] == 1)) {
        return x;
    }
    tiling plan = plan_tiling(c, x, repeats);
    nd_value copies = nd_reshape(c, x, ND_SHAPE_OF(&plan.one_copy));
    copies = nd_broadcast(c, copies, ND_SHAPE_OF(&plan.split));
    return nd_reshape(c, copies, ND_SHAPE_OF(&plan.result));
}

/* Adds up the copies in a gradient, which is the last input. */
static nd_value sum_of_tiles(nd_call *c, nd_value x, nd_integers repeats) {
    tiling plan = plan_tiling(c, x, repeats);
    nd_value gradient = nd_input_of_shape(c, c->input_count - 1, ND_SHAPE_OF(&plan.result));
    nd_value sum = nd_sum(c, nd_reshape(c, gradient, ND_SHAPE_OF(&plan.split)), plan.copies);
    return nd_reshape(c, nd_cast(c, sum, x->dtype), ND_SHAPE_OF(x));
}

static void tile(nd_call *c) {
    nd_return(c, tiled(c, c->in[0], nd_input_or_integers(c, 1, 0)));
}
ND_OP(tile, .summary = "Repeats the whole array a number of times along each axis.",
      .inputs = "input [repeats]", .outputs = "output", .integers = "[repeats...]");

static void tile_bp(nd_call *c) {
    nd_integers repeats = c->input_count > 2 ? nd_integers_of(c, 1) : nd_integers_from(c, 0);
    nd_return(c, sum_of_tiles(c, c->in[0], repeats));
}
ND_OP(tile_bp, .summary = "The gradient of tile.", .inputs = "input repeats_or_gradient [gradient]",
      .outputs = "input_gradient", .integers = "[repeats...]");

/* The repeats that take x to a shape. x gains leading axes if it has too few. */
static nd_integers repeats_to(nd_call *c, nd_value *x, nd_integers shape) {
    nd_value given = *x;
    bool fits = given->count > 0 && given->rank <= shape.count;
    while (fits && (*x)->rank < shape.count) {
        *x = nd_expand(c, *x, 0);
    }
    int64_t *repeats = nd_scratch(c, ND_MAX_RANK, sizeof *repeats);
    for (int axis = 0; fits && axis < shape.count; axis++) {
        repeats[axis] = shape.values[axis] / (*x)->shape[axis];
        fits = shape.values[axis] % (*x)->shape[axis] == 0;
    }
    nd_require(c, fits, "copies of shape %s do not fill shape %s", ND_SHAPE_TEXT(given),
               nd_format_shape(shape.count, shape.values).text);
    return (nd_integers){repeats, shape.count};
}

static void tile_to_shape(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers repeats = repeats_to(c, &x, nd_integers_from(c, 0));
    nd_return(c, tiled(c, x, repeats));
}
ND_OP(tile_to_shape, .summary = "Repeats the whole array until it fills a shape.",
      .inputs = "input", .outputs = "output", .integers = "[shape...]");

static void tile_to_shape_bp(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers repeats = repeats_to(c, &x, (nd_integers){c->in[1]->shape, c->in[1]->rank});
    nd_return(c, nd_reshape(c, sum_of_tiles(c, x, repeats), ND_SHAPE_OF(c->in[0])));
}
ND_OP(tile_to_shape_bp, .summary = "The gradient of tile_to_shape.", .inputs = "input gradient",
      .outputs = "input_gradient", .integers = "[shape...]", .in_place = true);

static void broadcast_to(nd_call *c) {
    nd_sizes sizes = nd_sizes_from(c, nd_integers_of(c, 1));
    nd_return_in_order(c, nd_broadcast(c, c->in[0], ND_SHAPE_OF(&sizes)), 'c');
}
ND_OP(broadcast_to, .summary = "Repeats an array to a shape, by NumPy's rule.",
      .inputs = "input shape", .outputs = "output");

static nd_value repeat_evenly(nd_call *c, nd_value x, int axis, int64_t times) {
    nd_value spaced = nd_expand(c, x, axis + 1);
    nd_sizes split = nd_sizes_of(c, spaced);
    split.shape[axis + 1] = times;
    nd_sizes result = nd_sizes_of(c, x);
    result.shape[axis] = nd_multiply_sizes(c, x->shape[axis], times);
    return nd_reshape(c, nd_broadcast(c, spaced, ND_SHAPE_OF(&split)), ND_SHAPE_OF(&result));
}

static nd_value repeat_unevenly(nd_call *c, nd_value x, int axis, const int64_t *times) {
    nd_sizes line = {.rank = x->rank};
    for (int other = 0; other < x->rank; other++) {
        line.shape[other] = other != axis;
    }
    int64_t *ends = nd_scratch(c, (size_t)x->shape[axis], sizeof *ends);
    for (int64_t position = 0; position < x->shape[axis]; position++) {
        line.shape[axis] = nd_add_sizes(c, line.shape[axis], times[position]);
        ends[position] = line.shape[axis];
    }
    /* The running sum of a mark where each position's run ends is the position to take. */
    nd_value marks = nd_new(c, ND_INT64, ND_SHAPE(line.shape[axis]), NULL);
    nd_scatter(c, ND_SCATTER_ADD, marks, 1, nd_from_host(c, ND_INT64, 1, &x->shape[axis], ends),
               nd_integer(c, 1));
    nd_value positions =
        nd_reshape(c, nd_scan(c, marks, 0, (nd_scan_mode){.reducer = ND_SUM}), ND_SHAPE_OF(&line));
    return nd_take(c, x, ND_AXIS(axis), &positions);
}

static void repeat(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers repeats = nd_integers_from(c, 0);
    int axis = nd_axis(c, repeats.values[--repeats.count], x->rank);
    nd_require(c, repeats.count == 1 || repeats.count == x->shape[axis],
               "%d repeats came, expected 1 or one for each position on axis %d of shape %s",
               repeats.count, axis, ND_SHAPE_TEXT(x));
    nd_return(c, repeats.count == 1 ? repeat_evenly(c, x, axis, repeats.values[0])
                                    : repeat_unevenly(c, x, axis, repeats.values));
}
ND_OP(repeat, .summary = "Repeats each position along an axis, all alike or each its own times.",
      .inputs = "input", .outputs = "output", .integers = "repeats_then_axis...", .in_place = true);
