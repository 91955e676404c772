/* A bias, which has one number for each position along one axis of a layer's result. */
#ifndef ND_OPS_LINALG_BIAS_H
#define ND_OPS_LINALG_BIAS_H

#include "libnd4j/compute.h"

/* x plus the op's input `input`, a vector, row or column, along `axis`. */
nd_value nd_add_bias(nd_call *c, nd_value x, int axis, int input);

/* The gradient of that input, in its shape, given the gradient of the sum. */
nd_value nd_bias_gradient(nd_call *c, nd_value gradient, int axis, int input);

#endif
