/* The shape that two arrays broadcast to, and the way back from it for gradients. */
#ifndef ND_OPS_ELEMENTWISE_BROADCASTING_H
#define ND_OPS_ELEMENTWISE_BROADCASTING_H

#include "libnd4j/compute.h"

/* Zeros in the type and shape of `model`, which may be ND4J's empty array. They are not stored. */
nd_value nd_zeros_as(nd_call *c, nd_value model);

/* x under the shape that it and `other` broadcast to. */
nd_value nd_broadcast_with(nd_call *c, nd_value x, nd_value other);

/* Sums a gradient over the axes along which `model` was repeated, giving its type and shape. */
nd_value nd_sum_back(nd_call *c, nd_value gradient, nd_value model);

/* The input at `index`, as the gradient for a result with the type and shape of `result`. It may be
 * any array with as many elements, or one that broadcasts, as SameDiff passes a scalar for a loss.
 */
nd_value nd_incoming_gradient(nd_call *c, int index, nd_value result);

#endif
