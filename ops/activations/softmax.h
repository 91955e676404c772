/* Softmax and its relatives along some axes, shifted by the maximum so that nothing overflows.
 * They work in the type of x, so widen a narrow float first. */
#ifndef ND_OPS_ACTIVATIONS_SOFTMAX_H
#define ND_OPS_ACTIVATIONS_SOFTMAX_H

#include "libnd4j/compute.h"

nd_value nd_softmax(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_log_softmax(nd_call *c, nd_value x, nd_axes axes);

/* The gradient for the input of a softmax, from its output and the gradient for that. */
nd_value nd_softmax_gradient(nd_call *c, nd_value output, nd_value gradient, nd_axes axes);

/* log(sum(exp(x))). The axes stay with size 1. */
nd_value nd_log_sum_exp(nd_call *c, nd_value x, nd_axes axes);

#endif
