/* Ops that tell an array's shape, or work out one shape from others. */
#include "ops/shape/sizes.h"
#include "ops/type_codes.h"

/* Sizes stay on the host. The next op is likely to read them there, and would wait for a GPU. */
static void return_sizes(nd_call *c, nd_value sizes, nd_dtype dtype) {
    c->device = ND_CPU;
    nd_return(c, nd_cast(c, sizes, dtype));
}

static void return_list(nd_call *c, int count, const int64_t *values, nd_dtype dtype) {
    return_sizes(c, nd_from_host(c, ND_INT64, ND_SHAPE(count), values), dtype);
}

static void shape_of(nd_call *c) {
    bool has_code = c->arguments->integer_count > 0;
    nd_dtype dtype = has_code ? nd_dtype_of_code(c, nd_integer_argument(c, 0)) : ND_INT64;
    return_list(c, ND_SHAPE_OF(c->in[0]), dtype);
}
ND_OP(shape_of, .synonyms = "shape", .summary = "An array's shape, as a vector.", .inputs = "input",
      .outputs = "shape", .integers = "[type_code]");

static void shapes_of(nd_call *c) {
    for (int i = 0; i < c->input_count; i++) {
        return_list(c, ND_SHAPE_OF(c->in[i]), ND_INT64);
    }
}
ND_OP(shapes_of, .synonyms = "shape_n", .summary = "The shape of each array, as a vector.",
      .inputs = "inputs...", .outputs = "shapes...");

static void rank(nd_call *c) {
    return_sizes(c, nd_integer(c, c->in[0]->rank), ND_INT32);
}
ND_OP(rank, .summary = "The number of axes.", .inputs = "input", .outputs = "rank");

static void size(nd_call *c) {
    return_sizes(c, nd_integer(c, c->in[0]->count), ND_INT64);
}
ND_OP(size, .summary = "The number of elements.", .inputs = "input", .outputs = "size");

static void size_at(nd_call *c) {
    int axis = nd_axis(c, nd_integer_argument(c, 0), c->in[0]->rank);
    return_sizes(c, nd_integer(c, c->in[0]->shape[axis]), ND_INT64);
}
ND_OP(size_at, .summary = "The size of one axis.", .inputs = "input", .outputs = "size",
      .integers = "axis");

static void evaluate_reduction_shape(nd_call *c) {
    nd_sizes given = nd_sizes_from(c, nd_integers_of(c, 0));
    nd_axes axes = nd_axis_set(c, nd_integers_of(c, 1), given.rank);
    nd_sizes reduced = {0};
    for (int axis = 0; axis < given.rank; axis++) {
        if ((axes & ND_AXIS(axis)) == 0) {
            nd_append_size(c, &reduced, given.shape[axis]);
        } else if (nd_flag_or(c, 0, false)) {
            nd_append_size(c, &reduced, 1);
        }
    }
    if (nd_flag_or(c, 1, false) && reduced.rank < 2) {
        int64_t length = nd_count_of(c, ND_SHAPE_OF(&reduced));
        reduced = axes & ND_AXIS(0) ? (nd_sizes){2, {1, length}} : (nd_sizes){2, {length, 1}};
    }
    return_list(c, ND_SHAPE_OF(&reduced), ND_INT64);
}
ND_OP(evaluate_reduction_shape, .summary = "The shape that a reduction along axes would give.",
      .inputs = "shape axes", .outputs = "reduced_shape",
      .flags = "[keep_axes] [at_least_a_matrix]");

/* The size on an axis counted from the end, which is 1 before the first. */
static int64_t size_from_end(const nd_sizes *sizes, int distance) {
    return distance <= sizes->rank ? sizes->shape[sizes->rank - distance] : 1;
}

static void broadcast_dynamic_shape(nd_call *c) {
    nd_sizes first = nd_sizes_from(c, nd_integers_of(c, 0));
    nd_sizes second = nd_sizes_from(c, nd_integers_of(c, 1));
    nd_sizes common = {0};
    for (int distance = (int)nd_max(first.rank, second.rank); distance > 0; distance--) {
        int64_t one = size_from_end(&first, distance);
        int64_t other = size_from_end(&second, distance);
        nd_require(c, one == other || one == 1 || other == 1,
                   "shapes %s and %s do not broadcast together", ND_SHAPE_TEXT(&first),
                   ND_SHAPE_TEXT(&second));
        nd_append_size(c, &common, one == 1 ? other : one);
    }
    return_list(c, ND_SHAPE_OF(&common), c->in[0]->dtype);
}
ND_OP(broadcast_dynamic_shape, .summary = "The shape that two shapes broadcast to.",
      .inputs = "first_shape second_shape", .outputs = "shape", .types = ND_INTEGERS);
