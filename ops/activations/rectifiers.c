/* The ops of ReLU and those of its relatives that have a cutoff or a slope. */
#include "ops/activations/activations.h"
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"

#include <string.h>

static nd_value setting(nd_call *c, double fallback) {
    return nd_real(c, nd_real_or(c, 0, fallback));
}

/* The first real argument as the input's type would hold it, or else zero. */
static nd_value cutoff(nd_call *c) {
    return nd_cast(c, setting(c, 0), c->in[0]->dtype);
}

static nd_value only_where(nd_call *c, nd_value condition, nd_value x) {
    return nd_where(c, condition, x, nd_integer(c, 0));
}

static nd_value incoming(nd_call *c) {
    return nd_incoming_gradient(c, 1, c->in[0]);
}

#define FORWARD(function, ...) \
    ND_OP(function, .inputs = "input", .outputs = "output", .in_place = true, __VA_ARGS__)
#define BACKWARD(forward, function, ...)                                                \
    ND_OP_AS(forward##_bp, function, .summary = "The gradient of " #forward ".",        \
             .inputs = "input gradient", .outputs = "input_gradient", .in_place = true, \
             __VA_ARGS__)

static void relu(nd_call *c) {
    nd_return(c, nd_maximum(c, c->in[0], cutoff(c)));
}
FORWARD(relu, .summary = "max(input, cutoff).", .reals = "[cutoff]", .types = ND_NUMBERS);

static void thresholdedrelu(nd_call *c) {
    nd_value x = c->in[0];
    nd_return(c, nd_where(c, nd_less_or_equal(c, x, cutoff(c)), nd_integer(c, 0), x));
}
FORWARD(thresholdedrelu, .summary = "The input where it is above the cutoff, and 0 elsewhere.",
        .reals = "[cutoff]", .types = ND_NUMBERS);

static void pass_above_cutoff(nd_call *c) {
    nd_return(c, only_where(c, nd_less(c, cutoff(c), c->in[0]), incoming(c)));
}
BACKWARD(relu, pass_above_cutoff, .synonyms = "ReluGrad", .reals = "[cutoff]", .types = ND_NUMBERS);
BACKWARD(thresholdedrelu, pass_above_cutoff, .reals = "[cutoff]", .types = ND_NUMBERS);

static void relu6(nd_call *c) {
    nd_return(c, nd_relu6(c, c->in[0], cutoff(c)));
}
FORWARD(relu6, .summary = "The input limited to between the cutoff and 6.", .reals = "[cutoff]",
        .types = ND_NUMBERS);

static void relu6_gradient(nd_call *c) {
    nd_value above = nd_less(c, cutoff(c), c->in[0]);
    nd_value inside = nd_binary(c, ND_F_AND, above, nd_less(c, c->in[0], nd_integer(c, 6)));
    nd_return(c, only_where(c, inside, incoming(c)));
}
BACKWARD(relu6, relu6_gradient, .reals = "[cutoff]", .types = ND_NUMBERS);

static const double default_leak = 0.01;

static void lrelu(nd_call *c) {
    nd_return(c, nd_leaky_relu(c, c->in[0], setting(c, default_leak)));
}
FORWARD(lrelu, .summary = "The input, times a slope where it is negative. The default is 0.01.",
        .reals = "[slope]", .types = ND_FLOATS);

static void lrelu_gradient(nd_call *c) {
    nd_value slope = nd_leaky_relu_derivative(c, c->in[0], setting(c, default_leak));
    nd_return(c, nd_mul(c, incoming(c), slope));
}
BACKWARD(lrelu, lrelu_gradient, .reals = "[slope]", .types = ND_FLOATS, .wide = true);

static void elu(nd_call *c) {
    nd_return(c, nd_elu(c, c->in[0], setting(c, 1)));
}
FORWARD(elu, .summary = "The input where it is positive, and scale * (exp(input) - 1) elsewhere.",
        .reals = "[scale]", .types = ND_FLOATS, .wide = true);

/* At the corner, ND4J takes the slope of the positive side. */
static void elu_gradient(nd_call *c) {
    nd_value x = c->in[0];
    nd_value slope = nd_where(c, x, nd_elu_derivative(c, x, setting(c, 1)), nd_real(c, 1));
    nd_return(c, nd_mul(c, incoming(c), slope));
}
BACKWARD(elu, elu_gradient, .reals = "[scale]", .types = ND_FLOATS, .wide = true);

/* ---- Learned slopes ---- */

/* The slopes under a shape that broadcasts against one example. ND4J counts a shared axis that is
 * not positive back from the last, which is 0. */
static nd_value laid_out_slopes(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, ND_MAX_RANK);
    int rank = x->rank - 1;
    int64_t shape[ND_MAX_RANK];
    memcpy(shape, x->shape + 1, sizeof *shape * (size_t)rank);
    for (int i = 0; i < c->arguments->integer_count; i++) {
        int64_t axis = nd_integer_within(c, i, 1 - rank, rank);
        shape[(axis > 0 ? axis : axis + rank) - 1] = 1;
    }
    int64_t count = 0;
    nd_check(c, nd_shape_count(rank, shape, &count));
    nd_value slopes = nd_input_of_type(c, 1, ND_FLOATS);
    nd_require(c, slopes->count == count, "slopes has shape %s, but must have shape %s (input %s)",
               ND_SHAPE_TEXT(slopes), nd_format_shape(rank, shape).text, ND_SHAPE_TEXT(x));
    return nd_cast(c, nd_reshape(c, slopes, rank, shape), x->dtype);
}

static void prelu(nd_call *c) {
    nd_return(c, nd_leaky_relu(c, c->in[0], laid_out_slopes(c)));
}
ND_OP(
    prelu,
    .summary = "A leaky ReLU with a slope for each element of an example, shared along some axes.",
    .inputs = "input slopes", .outputs = "output", .integers = "[shared_axes...]",
    .types = ND_FLOATS, .in_place = true);

static void prelu_bp(nd_call *c) {
    nd_value x = c->in[0];
    nd_value slopes = laid_out_slopes(c);
    nd_value gradient = nd_incoming_gradient(c, 2, x);
    nd_value leaked = nd_sum_back(c, nd_mul(c, gradient, nd_minimum(c, x, nd_real(c, 0))), slopes);
    nd_return(c, nd_mul(c, gradient, nd_leaky_relu_derivative(c, x, slopes)));
    nd_return(c, nd_reshape(c, leaked, ND_SHAPE_OF(c->in[1])));
}
ND_OP(prelu_bp, .summary = "The gradients of prelu.", .inputs = "input slopes gradient",
      .outputs = "input_gradient slopes_gradient", .integers = "[shared_axes...]",
      .types = ND_FLOATS, .wide = true, .in_place = true);

/* ---- Both signs, side by side ---- */

/* Gives the input, and in `shape` its shape with the last axis twice as long. */
static nd_value doubled(nd_call *c, int64_t *shape) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    memcpy(shape, x->shape, sizeof *shape * (size_t)x->rank);
    shape[x->rank - 1] *= 2;
    return x;
}

static nd_value half(nd_call *c, nd_value both, int which) {
    int64_t width = both->shape[both->rank - 1] / 2;
    return nd_slice(c, both, both->rank - 1, which * width, width, 1);
}

static void crelu(nd_call *c) {
    int64_t shape[ND_MAX_RANK];
    nd_value x = doubled(c, shape);
    nd_value both = nd_new_blank(c, x->dtype, x->rank, shape, NULL);
    nd_assign(c, half(c, both, 0), nd_maximum(c, x, nd_integer(c, 0)));
    nd_assign(c, half(c, both, 1), nd_maximum(c, nd_unary(c, ND_F_NEGATE, x), nd_integer(c, 0)));
    nd_return(c, both);
}
ND_OP(crelu, .summary = "The ReLU of the input and of its negative, joined along the last axis.",
      .inputs = "input", .outputs = "output", .types = ND_NUMBERS & ~ND_UNSIGNED);

static void crelu_bp(nd_call *c) {
    int64_t shape[ND_MAX_RANK];
    nd_value x = doubled(c, shape);
    nd_value zero = nd_integer(c, 0);
    nd_value gradient = nd_incoming_gradient(c, 1, nd_full(c, zero, x->dtype, x->rank, shape));
    nd_value rising = only_where(c, nd_less(c, zero, x), half(c, gradient, 0));
    nd_return(c, nd_sub(c, rising, only_where(c, nd_less(c, x, zero), half(c, gradient, 1))));
}
ND_OP(crelu_bp, .summary = "The gradient of crelu.", .inputs = "input gradient",
      .outputs = "input_gradient", .types = ND_FLOATS);
