/* Ops that give the same elements under another shape, order of axes or layout. */
#include "ops/shape/sizes.h"

static void return_reshaped(nd_call *c, nd_value x, int rank, const int64_t *shape, char order) {
    nd_return_in_order(c, nd_reshape(c, x, rank, shape), order);
}

/* The product of the sizes above 0. */
static int64_t count_without_zeros(nd_call *c, int rank, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) {
        count = nd_multiply_sizes(c, count, nd_max(shape[axis], 1));
    }
    return count;
}

/* Works out a size of -1. As in TensorFlow, zeros on both sides cancel. */
static nd_sizes complete_shape(nd_call *c, nd_value x, nd_integers wanted) {
    nd_sizes sizes = nd_sizes_from(c, wanted);
    int open = -1;
    bool has_zero = false;
    for (int axis = 0; axis < sizes.rank; axis++) {
        nd_require(c, sizes.shape[axis] >= (open < 0 ? -1 : 0),
                   "shape is %s, but only one size may be negative, and it must be -1",
                   ND_SHAPE_TEXT(&sizes));
        open = sizes.shape[axis] < 0 ? axis : open;
        has_zero = has_zero || sizes.shape[axis] == 0;
    }
    if (open >= 0) {
        int64_t count = has_zero ? count_without_zeros(c, ND_SHAPE_OF(x)) : x->count;
        int64_t known = count_without_zeros(c, ND_SHAPE_OF(&sizes));
        nd_require(c, count % known == 0 || x->count == 0, "shape %s cannot become %s",
                   ND_SHAPE_TEXT(x), ND_SHAPE_TEXT(&sizes));
        sizes.shape[open] = count / known;
    }
    return sizes;
}

static void reshape(nd_call *c) {
    int64_t first = nd_integer_or(c, 0, 0);
    bool has_order = first == -'c' || first == -'f';
    nd_sizes sizes = complete_shape(c, c->in[0], nd_input_or_integers(c, 1, has_order));
    bool stays_rankless = nd_is_rankless(c->in[0]) && sizes.rank == 0;
    return_reshaped(c, c->in[0], stays_rankless ? ND_EMPTY_RANK : sizes.rank, sizes.shape,
                    first == -'f' ? 'f' : 'c');
}
ND_OP(reshape,
      .summary = "The elements in c order under a new shape, in which one size may be -1. A first "
                 "argument of -99 or -102 lays the result out in c or f order.",
      .inputs = "input [shape]", .outputs = "output", .integers = "[order_then_shape...]");
ND_OP_AS(set_shape, reshape, .summary = "The elements in c order under a new shape.",
         .inputs = "input shape", .outputs = "output", .in_place = true);

static void reshapeas(nd_call *c) {
    nd_value model = c->in[1];
    return_reshaped(c, c->in[0], nd_is_rankless(model) ? ND_EMPTY_RANK : model->rank, model->shape,
                    'c');
}
ND_OP(reshapeas, .synonyms = "reshape_as", .summary = "The elements under another array's shape.",
      .inputs = "input model", .outputs = "output");

static void flatten_2d(nd_call *c) {
    nd_value x = c->in[0];
    int64_t given = nd_integer_or_input(c, 0, 1);
    int axis = given == x->rank ? x->rank : nd_axis(c, given, x->rank);
    int64_t rows = nd_count_of(c, axis, x->shape);
    int64_t columns = nd_count_of(c, x->rank - axis, x->shape + axis);
    return_reshaped(c, x, ND_SHAPE(rows, columns), 'c');
}
ND_OP(flatten_2d, .summary = "A matrix with a row for each position on the axes before one axis.",
      .inputs = "input [axis]", .outputs = "output", .integers = "[axis]");

static void expand_dims(nd_call *c) {
    nd_value x = c->in[0];
    int64_t axis = nd_integer_or_input(c, 0, 1);
    /* ND4J lets a scalar pass for a vector here. */
    nd_return(c, nd_expand(c, x, x->rank == 0 && axis == 1 ? 0 : nd_axis(c, axis, x->rank + 1)));
}
ND_OP(expand_dims, .summary = "Adds an axis of size 1.", .inputs = "input [axis]",
      .outputs = "output", .integers = "[axis]");

static void squeeze(nd_call *c) {
    nd_value x = c->in[0];
    nd_axes axes = nd_axis_set(c, nd_input_or_integers(c, 1, 0), x->rank);
    for (int axis = 0; axis < x->rank; axis++) {
        axes &= x->shape[axis] == 1 ? axes : ~ND_AXIS(axis);
    }
    nd_return(c, nd_squeeze(c, x, axes));
}
ND_OP(squeeze, .summary = "Removes those of the axes, by default all, that have size 1.",
      .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]");

static void permute(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers given = nd_input_or_integers(c, 1, 0);
    nd_require(c, given.count == 0 || given.count == x->rank,
               "axes are %s, but the input has rank %d",
               nd_format_shape(given.count, given.values).text, x->rank);
    int axes[ND_MAX_RANK];
    for (int place = 0; place < given.count; place++) {
        axes[place] = nd_axis(c, given.values[place], x->rank);
    }
    nd_return_in_order(c, given.count > 0 ? nd_permute(c, x, axes) : nd_transpose(c, x),
                       nd_order_of(x));
}
ND_OP(permute, .summary = "Puts the axes in a new order, by default the reverse.",
      .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]", .in_place = true);
ND_OP_AS(transpose, permute, .summary = "Reverses the axes, or puts them in a given order.",
         .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]");

static void order(nd_call *c) {
    nd_return_in_order(c, c->in[0], nd_integer_argument(c, 0) == 0 ? 'c' : 'f');
}
ND_OP(order, .summary = "A copy that lies in c order for 0, and otherwise in f order.",
      .inputs = "input", .outputs = "output", .integers = "is_f_order");
