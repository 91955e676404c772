/* The transforms of Winograd's convolution F(4x4, 3x3), compiled once for each instruction set.
 *
 * A tile of 6 x 6 pixels and a filter of 3 x 3 taps each become 36 values, the transform's points.
 * Their products, point by point, are transformed back into 4 x 4 pixels of the result. Each
 * function does this for many channels, a multiple of ND_WINOGRAD_CHANNELS, that lie side by side.
 */
#ifndef ND_LOOPS_PRODUCTS_WINOGRAD_STRIPS_H
#define ND_LOOPS_PRODUCTS_WINOGRAD_STRIPS_H

#include <stdint.h>

enum {
    ND_WINOGRAD_TAPS = 3, /* these three are along each axis */
    ND_WINOGRAD_RESULTS = 4,
    ND_WINOGRAD_SIDE = 6,
    ND_WINOGRAD_POINTS = ND_WINOGRAD_SIDE * ND_WINOGRAD_SIDE,
    ND_WINOGRAD_CHANNELS = 16
};

/* Pixels and taps are listed in c order. `points` are `apart` elements from each other. */
typedef struct nd_winograd_strips {
    void (*from_pixels)(int64_t channels, const float *const *pixels, float *points, int64_t apart);
    /* The transpose of to_pixels(), for the result's gradient. */
    void (*from_results)(int64_t channels, const float *const *pixels, float *points,
                         int64_t apart);
    void (*from_taps)(int64_t channels, const float *const *taps, float *points, int64_t apart);
    void (*to_pixels)(int64_t channels, const float *points, int64_t apart, float *const *pixels);
    /* The greatest magnitude in some pixels, or NaN if they have one. */
    float (*peak)(int64_t channels, const float *const *pixels, int count);
    /* The same in each lane, which has every ND_WINOGRAD_CHANNELS-th channel. */
    void (*lane_peaks)(int64_t channels, const float *const *pixels, int count, float *peaks);
} nd_winograd_strips;

extern const nd_winograd_strips nd_winograd_strips_baseline;
extern const nd_winograd_strips nd_winograd_strips_avx2;
extern const nd_winograd_strips nd_winograd_strips_avx512;

#endif
