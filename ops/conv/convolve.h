/* Convolution over one to three spatial axes, and its two gradients, for any op to build on.
 *
 * Images are [batch, channels, spatial...] and weights [output channels, input channels of a group,
 * spatial...], with any strides. The caller has checked that their shapes agree with the geometry
 * and the groups, and that their promoted type, which the result has, is a float. */
#ifndef ND_OPS_CONV_CONVOLVE_H
#define ND_OPS_CONV_CONVOLVE_H

#include "ops/conv/geometry.h"

nd_value nd_convolve(nd_call *c, const nd_geometry *geometry, int groups, nd_value input,
                     nd_value weights);

/* This is also the transposed convolution. */
nd_value nd_convolve_input_gradient(nd_call *c, const nd_geometry *geometry, int groups,
                                    nd_value gradient, nd_value weights);

nd_value nd_convolve_weights_gradient(nd_call *c, const nd_geometry *geometry, int groups,
                                      nd_value input, nd_value gradient);

#endif
