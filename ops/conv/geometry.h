/* Where a window stands on an image, and the two ways to look at that from inside an op: what each
 * window holds, and which windows hold each pixel.
 *
 * An image has the shape [batch, channels, spatial...] however it lies in memory. One element of a
 * window is a tap. Nothing here takes more memory than a small multiple of the image, however large
 * the window, its dilation or its padding. */
#ifndef ND_OPS_CONV_GEOMETRY_H
#define ND_OPS_CONV_GEOMETRY_H

#include "blas/window.h"
#include "libnd4j/compute.h"

/* Tap k of the window at position p is pixel p * stride + k * dilation - pad_before. The padding
 * before may be negative. Sizes, strides and dilations are at most INT32_MAX. */
typedef struct nd_geometry {
    int rank; /* of space */
    nd_window window;
    int64_t image[ND_MAX_SPATIAL];
    int64_t positions[ND_MAX_SPATIAL];
} nd_geometry;

/* Numbered as in ND4J's arguments. */
typedef enum nd_padding {
    ND_PAD_GIVEN, /* the window's pad_before on both sides, which ND4J calls valid */
    ND_PAD_SAME,  /* one position for each stride in the image, centred */
    ND_PAD_CAUSAL /* as many, each with its last tap in the image */
} nd_padding;

/* The pixels from a window's first tap to its last. */
static inline int64_t nd_window_extent(const nd_window *window, int axis) {
    return (window->size[axis] - 1) * window->dilation[axis] + 1;
}

/* Slides a window over an image of these spatial sizes. It refuses one that does not fit. */
nd_geometry nd_place_window(nd_call *c, int rank, nd_window window, nd_padding padding,
                            const int64_t *image);
/* The same as ND4J's layers count: a window that is too large by less than a stride still has one
 * position, and what it overhangs is padding. */
nd_geometry nd_place_overhanging_window(nd_call *c, int rank, nd_window window, nd_padding padding,
                                        const int64_t *image);

/* The shape [first, second, sizes...] of an image or of weights. */
typedef struct nd_image_shape {
    int rank;
    int64_t shape[2 + ND_MAX_SPATIAL];
} nd_image_shape;

nd_image_shape nd_image_shape_of(int64_t first, int64_t second, int rank, const int64_t *sizes);

/* A new image of zeros, with its channels last. */
nd_value nd_new_image(nd_call *c, nd_dtype dtype, nd_image_shape shape);

/* Whether a vendor may be offered the geometry: it pads, but little. */
bool nd_suits_vendors(const nd_geometry *geometry);

/* The taps in one window. */
double nd_tap_count(const nd_geometry *geometry);

/* The axes that follow those of an image, in the values below. */
nd_axes nd_tap_axes(const nd_geometry *geometry);

/* What each window holds, as [batch, channels, positions..., taps...], with `fill` for padding. */
nd_value nd_patches(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill);

/* The same for a reduction that `fill` does not change: taps in the padding may be left out. */
nd_value nd_trimmed_patches(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill);

/* For each pixel, the windows that may hold it. Each value broadcasts to the shape
 * [batch, channels, spatial..., candidates...]. */
typedef struct nd_cover {
    int rank;
    nd_value indices[2 * ND_MAX_SPATIAL]; /* each candidate's position on each axis, then its tap */
    nd_value holds;                       /* whether the candidate does hold the pixel */
} nd_cover;

nd_cover nd_cover_of(nd_call *c, const nd_geometry *geometry);

/* Each candidate's element of x, which has one for each window or for each tap of each window. */
nd_value nd_cover_take(nd_call *c, const nd_cover *cover, nd_value x);

/* An image with the sum, at each pixel, of the terms of the windows that hold it. */
nd_value nd_cover_sum(nd_call *c, const nd_cover *cover, nd_value terms);

/* The transpose of nd_patches(): adds every tap to its pixel. x has an element for each tap, or one
 * for each window that all its taps share. Narrow types are summed in a wider one, which the result
 * keeps. */
nd_value nd_fold_patches(nd_call *c, const nd_geometry *geometry, nd_value x);

/* x with axes of size 1 at its end, up to `rank`. */
nd_value nd_with_trailing_axes(nd_call *c, nd_value x, int rank);

#endif
