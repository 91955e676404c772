/* Ops that cut one array into many. */
#include "ops/shape/sizes.h"

enum {
    /* An empty array can be cut into any number of parts, and each of them takes memory. */
    MOST_PARTS = 1 << 24
};

static void require_few_parts(nd_call *c, int64_t parts) {
    nd_require(c, parts <= MOST_PARTS, "it would have %" PRId64 " outputs, but can have at most %d",
               parts, MOST_PARTS);
}

static void split(nd_call *c) {
    int64_t parts = nd_integer_within(c, 0, 1, MOST_PARTS);
    /* TensorFlow puts the axis before the array. */
    int axis_input = c->input_count > 1 && c->in[0]->rank == 0 ? 0 : 1;
    nd_value x = c->in[1 - axis_input];
    bool has_axis = c->input_count > 1 || c->arguments->integer_count > 1;
    int axis = nd_axis(c, has_axis ? nd_integer_or_input(c, 1, axis_input) : 0, x->rank);
    nd_require(c, x->shape[axis] % parts == 0,
               "axis %d of shape %s does not divide into %" PRId64 " equal parts", axis,
               ND_SHAPE_TEXT(x), parts);
    int64_t size = x->shape[axis] / parts;
    for (int64_t part = 0; part < parts; part++) {
        nd_return(c, nd_slice(c, x, axis, part * size, size, 1));
    }
}
ND_OP(split, .summary = "Cuts an array into equal parts along an axis.", .inputs = "input [axis]",
      .outputs = "parts...", .integers = "count [axis]");

static void split_v(nd_call *c) {
    nd_value x = c->in[0];
    bool has_axis = c->input_count > 2 || c->arguments->integer_count > 0;
    int axis = nd_axis(c, has_axis ? nd_integer_or_input(c, 0, 2) : 0, x->rank);
    nd_integers sizes = nd_integers_of(c, 1);
    require_few_parts(c, sizes.count);
    int open = -1;
    int64_t total = 0;
    for (int part = 0; part < sizes.count; part++) {
        if (sizes.values[part] == -1 && open < 0) {
            open = part;
        } else {
            total = nd_add_sizes(c, total, sizes.values[part]);
        }
    }
    nd_require(c, open < 0 ? total == x->shape[axis] : total <= x->shape[axis],
               "sizes add up to %" PRId64 ", but axis %d of shape %s has size %" PRId64, total,
               axis, ND_SHAPE_TEXT(x), x->shape[axis]);
    int64_t start = 0;
    for (int part = 0; part < sizes.count; part++) {
        int64_t size = part == open ? x->shape[axis] - total : sizes.values[part];
        nd_return(c, nd_slice(c, x, axis, start, size, 1));
        start += size;
    }
}
ND_OP(split_v, .summary = "Cuts an array into parts of given sizes; one may be -1 for the rest.",
      .inputs = "input sizes [axis]", .outputs = "parts...", .integers = "[axis]");

static void unstack(nd_call *c) {
    nd_value x = c->in[0];
    int axis = nd_axis(c, nd_integer_argument(c, 0), x->rank);
    require_few_parts(c, x->shape[axis]);
    for (int64_t position = 0; position < x->shape[axis]; position++) {
        nd_return(c, nd_select(c, x, axis, position));
    }
}
ND_OP(unstack, .synonyms = "unpack", .summary = "One array for each position along an axis.",
      .inputs = "input", .outputs = "parts...", .integers = "axis");

static void tear(nd_call *c) {
    nd_value x = c->in[0];
    nd_axes spanned = nd_axis_set(c, nd_integers_from(c, 0), x->rank);
    int64_t parts = 1;
    for (int axis = 0; axis < x->rank; axis++) {
        parts = nd_multiply_sizes(c, parts, spanned & ND_AXIS(axis) ? 1 : x->shape[axis]);
    }
    require_few_parts(c, parts);
    for (int64_t index = 0; index < parts; index++) {
        nd_value part = x;
        int64_t rest = index;
        for (int end = x->rank; end > 0; end--) {
            int axis = end - 1;
            if ((spanned & ND_AXIS(axis)) == 0) {
                part = nd_select(c, part, axis, rest % x->shape[axis]);
                rest /= x->shape[axis];
            }
        }
        nd_return(c, part);
    }
}
ND_OP(tear, .summary = "Every sub-array that spans the axes, in c order.", .inputs = "input",
      .outputs = "parts...", .integers = "axes...");
