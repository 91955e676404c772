/* Pooling and its gradient, for any op to build on. Images are [batch, channels, spatial...] with
 * any strides, and the caller has checked that their shapes agree with the geometry. A maximum
 * takes any numbers; the rest take floats. A window that holds only padding has the lowest value of
 * the type as its maximum, and 0 as its average. */
#ifndef ND_OPS_CONV_POOL_H
#define ND_OPS_CONV_POOL_H

#include "ops/conv/geometry.h"

nd_value nd_pool(nd_call *c, const nd_geometry *geometry, nd_pooling_kind kind, nd_value input);

/* It has the type of `gradient`. */
nd_value nd_pool_gradient(nd_call *c, const nd_geometry *geometry, nd_pooling_kind kind,
                          nd_value input, nd_value gradient);

/* The sum of each window, in the type of a sum. */
nd_value nd_pool_sum(nd_call *c, const nd_geometry *geometry, nd_value input);

/* For each window, the least of the int64 `labels` of the pixels that hold its maximum, or
 * INT64_MAX if it holds only padding. The labels are an image whose batch and channels may be 1. */
nd_value nd_pool_locate(nd_call *c, const nd_geometry *geometry, nd_value input, nd_value labels);

#endif
