/* Ops that move elements along their axes: reversals and rotations. */
#include "libnd4j/scatter.h"
#include "ops/shape/sizes.h"

static nd_value reversed(nd_call *c, nd_value x, nd_integers given) {
    nd_axes axes = given.count > 0 ? nd_axis_set(c, given, x->rank) : 0;
    for (int axis = 0; axis < x->rank; axis++) {
        if (axes & ND_AXIS(axis)) {
            x = nd_slice(c, x, axis, x->shape[axis] - 1, x->shape[axis], -1);
        }
    }
    return x;
}

static void reverse(nd_call *c) {
    nd_return(c, reversed(c, c->in[0], nd_input_or_integers(c, 1, 0)));
}
ND_OP(reverse, .synonyms = "reverse_v2", .summary = "Reverses the elements along the given axes.",
      .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]", .in_place = true);

static void reverse_bp(nd_call *c) {
    nd_value gradient = nd_input_of_shape(c, c->input_count - 1, ND_SHAPE_OF(c->in[0]));
    nd_integers axes = c->input_count > 2 ? nd_integers_of(c, 1) : nd_integers_from(c, 0);
    nd_return(c, nd_cast(c, reversed(c, gradient, axes), c->in[0]->dtype));
}
ND_OP(reverse_bp, .summary = "The gradient of reverse.",
      .inputs = "input axes_or_gradient [gradient]", .outputs = "input_gradient",
      .integers = "[axes...]");

/* A vector seen at a rank, along one axis. */
static nd_value along(nd_call *c, nd_value vector, int rank, int axis) {
    int64_t shape[ND_MAX_RANK];
    for (int other = 0; other < rank; other++) {
        shape[other] = other == axis ? vector->count : 1;
    }
    return nd_reshape(c, vector, rank, shape);
}

static void reverse_sequence(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, ND_MAX_RANK);
    int axis = nd_axis(c, nd_integer_argument(c, 0), x->rank);
    int batch_axis = nd_axis(c, nd_integer_or(c, 1, 0), x->rank);
    nd_require(c, axis != batch_axis, "sequence_axis and batch_axis are both %d", axis);
    nd_value lengths = nd_cast(c, nd_input_of_shape(c, 1, 1, &x->shape[batch_axis]), ND_INT64);
    nd_require_indices(c, "lengths", lengths, 0, x->shape[axis]);
    lengths = along(c, lengths, x->rank, batch_axis);
    nd_value steps = along(c, nd_iota(c, x->shape[axis]), x->rank, axis);
    nd_value opposite = nd_sub(c, nd_sub(c, lengths, nd_integer(c, 1)), steps);
    nd_value sources = nd_where(c, nd_less(c, steps, lengths), opposite, steps);
    nd_return(c, nd_take(c, x, ND_AXIS(axis), &sources));
}
ND_OP(reverse_sequence, .summary = "Reverses each sequence of a batch, as far as its length.",
      .inputs = "input lengths", .outputs = "output", .integers = "sequence_axis [batch_axis]");

/* x, which has elements, rotated along one axis. */
static nd_value rotate(nd_call *c, nd_value x, int axis, int64_t shift) {
    int64_t size = x->shape[axis];
    shift = (shift % size + size) % size;
    if (shift == 0) {
        return x;
    }
    nd_value result = nd_new_blank(c, x->dtype, ND_SHAPE_OF(x), NULL);
    nd_assign(c, nd_slice(c, result, axis, 0, shift, 1),
              nd_slice(c, x, axis, size - shift, shift, 1));
    nd_assign(c, nd_slice(c, result, axis, shift, size - shift, 1),
              nd_slice(c, x, axis, 0, size - shift, 1));
    return result;
}

static void roll(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers shifts = c->input_count > 1 ? nd_integers_of(c, 1) : nd_integers_from(c, 0);
    nd_require(c, shifts.count > 0, "the shift is missing: it is an input or an integer argument");
    shifts.count = c->input_count > 1 ? shifts.count : 1;
    nd_integers axes = nd_input_or_integers(c, 2, c->input_count > 1 ? 0 : 1);
    nd_require(c, shifts.count == 1 || shifts.count == axes.count, "%d shifts came for %d axes",
               shifts.count, axes.count);
    if (axes.count == 0 && x->count > 0) {
        nd_value line = rotate(c, nd_reshape(c, x, 1, &x->count), 0, shifts.values[0]);
        x = nd_reshape(c, line, ND_SHAPE_OF(x));
    }
    int64_t totals[ND_MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        int axis = nd_axis(c, axes.values[i], x->rank);
        int64_t size = nd_max(x->shape[axis], 1);
        totals[axis] = (totals[axis] + shifts.values[shifts.count > 1 ? i : 0] % size) % size;
    }
    for (int axis = 0; axis < x->rank && x->count > 0; axis++) {
        x = rotate(c, x, axis, totals[axis]);
    }
    nd_return(c, x);
}
ND_OP(roll, .summary = "Rotates the elements along axes, or through the whole array in c order.",
      .inputs = "input [shifts] [axes]", .outputs = "output", .integers = "[shift] [axes...]",
      .in_place = true);
