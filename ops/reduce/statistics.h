/* Reductions composed from sum, maximum and minimum. As in nd_reduce(), the axes stay with size 1.
 * A real result is float32 for float32 and the narrow floats, and otherwise float64. */
#ifndef ND_OPS_REDUCE_STATISTICS_H
#define ND_OPS_REDUCE_STATISTICS_H

#include "libnd4j/compute.h"

/* How many elements of x fold into each result. */
int64_t nd_folded_count(nd_value x, nd_axes axes);

/* x in the type of its real results. */
nd_value nd_as_real(nd_call *c, nd_value x);

/* A number in the type of x, and in the shape of its fold. */
nd_value nd_full_like_fold(nd_call *c, nd_value number, nd_value x, nd_axes axes);

/* nd_reduce(), except that folding nothing gives `fallback` in the type of x. */
nd_value nd_reduce_or(nd_call *c, nd_reducer reducer, nd_value x, nd_axes axes, int64_t fallback);

/* The extreme of nothing is the far end of the type. */
nd_value nd_greatest(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_least(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_product_along(nd_call *c, nd_value x, nd_axes axes);

/* Anything but zero is true. */
nd_value nd_any(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_all(nd_call *c, nd_value x, nd_axes axes);

/* The mean of nothing is NaN, as is its variance. */
nd_value nd_mean(nd_call *c, nd_value x, nd_axes axes);
/* x less its mean, in the shape of x. It is exactly zero where x is constant along the axes. */
nd_value nd_deviations(nd_call *c, nd_value x, nd_axes axes);
/* `corrected` divides by one less than the count, unless that is zero. */
nd_value nd_variance(nd_call *c, nd_value x, nd_axes axes, bool corrected);
nd_value nd_standard_deviation(nd_call *c, nd_value x, nd_axes axes, bool corrected);

nd_value nd_norm1(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_norm2(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_squared_norm(nd_call *c, nd_value x, nd_axes axes);
nd_value nd_max_norm(nd_call *c, nd_value x, nd_axes axes);

#endif
