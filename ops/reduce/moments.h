/* Standard scores along some axes, and their gradient. */
#ifndef ND_OPS_REDUCE_MOMENTS_H
#define ND_OPS_REDUCE_MOMENTS_H

#include "libnd4j/compute.h"

typedef struct nd_standardized {
    nd_value scores;
    nd_value scale; /* 1 / the standard deviation, or 0 where that is 0 */
} nd_standardized;

nd_standardized nd_standardize(nd_call *c, nd_value x, nd_axes axes);

/* The gradient for x, given that for the scores. */
nd_value nd_standardize_gradient(nd_call *c, nd_standardized forward, nd_value gradient,
                                 nd_axes axes);

#endif
