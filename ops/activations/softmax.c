/* Softmax, its logarithm and their gradients. */
#include "ops/activations/softmax.h"

#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/reduce/statistics.h"

static nd_value below_peak(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sub(c, x, nd_reduce_or(c, ND_MAXIMUM, x, axes, 0));
}

static nd_value log_of_sum(nd_call *c, nd_value shifted, nd_axes axes) {
    return nd_unary(c, ND_F_LOG, nd_sum(c, nd_unary(c, ND_F_EXP, shifted), axes));
}

nd_value nd_softmax(nd_call *c, nd_value x, nd_axes axes) {
    nd_value weights = nd_unary(c, ND_F_EXP, below_peak(c, x, axes));
    return nd_div(c, weights, nd_sum(c, weights, axes));
}

nd_value nd_log_softmax(nd_call *c, nd_value x, nd_axes axes) {
    nd_value shifted = below_peak(c, x, axes);
    return nd_sub(c, shifted, log_of_sum(c, shifted, axes));
}

nd_value nd_softmax_gradient(nd_call *c, nd_value output, nd_value gradient, nd_axes axes) {
    return nd_mul(c, output, nd_sub(c, gradient, nd_sum(c, nd_mul(c, output, gradient), axes)));
}

nd_value nd_log_sum_exp(nd_call *c, nd_value x, nd_axes axes) {
    /* Shifting by an infinite peak would turn an infinite result into NaN. */
    nd_value peak = nd_reduce_or(c, ND_MAXIMUM, x, axes, 0);
    peak = nd_where(c, nd_unary(c, ND_F_IS_FINITE, peak), peak, nd_real(c, 0));
    return nd_add(c, peak, log_of_sum(c, nd_sub(c, x, peak), axes));
}

static nd_axes chosen_axis(nd_call *c) {
    const int64_t axis = nd_integer_or(c, 0, -1);
    return nd_axis_set(c, (nd_integers){&axis, 1}, c->in[0]->rank);
}

#define ALONG_AXIS(function, ...)                                                             \
    ND_OP(function, .integers = "[axis]", .types = ND_FLOATS, .wide = true, .in_place = true, \
          __VA_ARGS__)

static void softmax(nd_call *c) {
    nd_return(c, nd_softmax(c, c->in[0], chosen_axis(c)));
}
ALONG_AXIS(softmax, .summary = "exp(input) / sum(exp(input)) along an axis, by default the last.",
           .inputs = "input", .outputs = "output");

static void softmax_bp(nd_call *c) {
    nd_axes axis = chosen_axis(c);
    nd_value gradient = nd_incoming_gradient(c, 1, c->in[0]);
    nd_return(c, nd_softmax_gradient(c, nd_softmax(c, c->in[0], axis), gradient, axis));
}
ALONG_AXIS(softmax_bp, .summary = "The gradient of softmax.", .inputs = "input gradient",
           .outputs = "input_gradient");

static void log_softmax(nd_call *c) {
    nd_return(c, nd_log_softmax(c, c->in[0], chosen_axis(c)));
}
ALONG_AXIS(log_softmax, .summary = "The logarithm of softmax along an axis, by default the last.",
           .inputs = "input", .outputs = "output");

static void log_softmax_bp(nd_call *c) {
    nd_axes axis = chosen_axis(c);
    nd_value gradient = nd_incoming_gradient(c, 1, c->in[0]);
    nd_value shares = nd_mul(c, nd_softmax(c, c->in[0], axis), nd_sum(c, gradient, axis));
    nd_return(c, nd_sub(c, gradient, shares));
}
ALONG_AXIS(log_softmax_bp, .summary = "The gradient of log_softmax.", .inputs = "input gradient",
           .outputs = "input_gradient");
