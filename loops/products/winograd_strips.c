/* The nd_winograd_strips of one instruction set, compiled like panels.c.
 *
 * The polynomials are evaluated at 0, ±INNER, ±OUTER and infinity. These lose several times less
 * accuracy than the usual ±1 and ±2, and their products are exact in float32. */
#include "loops/products/winograd_strips.h"

#include "loops/products/vectors.h"

#include <stdbool.h>
#include <string.h>

#define INNER 0.625F
#define OUTER 1.5F
#define INNER_SQUARED (INNER * INNER)
#define OUTER_SQUARED (OUTER * OUTER)

typedef nd_vector_float32 vector;

enum {
    LANES = sizeof(vector) / sizeof(float),
    SIDE = ND_WINOGRAD_SIDE,
    TAPS = ND_WINOGRAD_TAPS,
    RESULTS = ND_WINOGRAD_RESULTS
};

/* ---- Along one axis ---- */

ND_INLINE void transform_pixels(const vector *x, vector *points) {
    vector inner_even = x[4] - OUTER_SQUARED * x[2];
    vector inner_odd = x[3] - OUTER_SQUARED * x[1];
    vector outer_even = x[4] - INNER_SQUARED * x[2];
    vector outer_odd = x[3] - INNER_SQUARED * x[1];
    points[0] = inner_even - INNER_SQUARED * (x[2] - OUTER_SQUARED * x[0]);
    points[1] = inner_even + INNER * inner_odd;
    points[2] = inner_even - INNER * inner_odd;
    points[3] = outer_even + OUTER * outer_odd;
    points[4] = outer_even - OUTER * outer_odd;
    points[5] = x[5] - OUTER_SQUARED * x[3] - INNER_SQUARED * inner_odd;
}

ND_INLINE void transform_taps(const vector *x, vector *points) {
    const float inner_scale = 1 / (2 * INNER_SQUARED * (INNER_SQUARED - OUTER_SQUARED));
    const float outer_scale = 1 / (2 * OUTER_SQUARED * (OUTER_SQUARED - INNER_SQUARED));
    vector inner_even = x[0] + INNER_SQUARED * x[2];
    vector outer_even = x[0] + OUTER_SQUARED * x[2];
    points[0] = x[0] * (1 / (INNER_SQUARED * OUTER_SQUARED));
    points[1] = (inner_even + INNER * x[1]) * inner_scale;
    points[2] = (inner_even - INNER * x[1]) * inner_scale;
    points[3] = (outer_even + OUTER * x[1]) * outer_scale;
    points[4] = (outer_even - OUTER * x[1]) * outer_scale;
    points[5] = x[2];
}

ND_INLINE void transform_back(const vector *points, vector *y) {
    vector inner_even = points[1] + points[2];
    vector inner_odd = points[1] - points[2];
    vector outer_even = points[3] + points[4];
    vector outer_odd = points[3] - points[4];
    y[0] = points[0] + inner_even + outer_even;
    y[1] = INNER * inner_odd + OUTER * outer_odd;
    y[2] = INNER_SQUARED * inner_even + OUTER_SQUARED * outer_even;
    y[3] = points[5] + INNER * INNER_SQUARED * inner_odd + OUTER * OUTER_SQUARED * outer_odd;
}

ND_INLINE void transform_results(const vector *y, vector *points) {
    vector inner_even = y[0] + INNER_SQUARED * y[2];
    vector inner_odd = y[1] + INNER_SQUARED * y[3];
    vector outer_even = y[0] + OUTER_SQUARED * y[2];
    vector outer_odd = y[1] + OUTER_SQUARED * y[3];
    points[0] = y[0];
    points[1] = inner_even + INNER * inner_odd;
    points[2] = inner_even - INNER * inner_odd;
    points[3] = outer_even + OUTER * outer_odd;
    points[4] = outer_even - OUTER * outer_odd;
    points[5] = y[3];
}

/* ---- Along both ---- */

/* A square of values for each channel: wherever `list` says, or else evenly spaced. */
typedef struct square {
    int side;
    const float *const *list;
    const float *first;
    int64_t apart;
    bool is_listed;
} square;

ND_INLINE vector *entry_of(square of, int row, int column, int64_t channel) {
    int index = row * of.side + column;
    return (vector *)((of.is_listed ? of.list[index] : of.first + index * of.apart) + channel);
}

ND_INLINE void transform(void (*along_axis)(const vector *, vector *), int64_t channels,
                         square from, square to) {
    for (int64_t channel = 0; channel < channels; channel += LANES) {
        vector halfway[SIDE][SIDE];
        vector given[SIDE];
        vector made[SIDE];
        for (int row = 0; row < from.side; row++) {
            ND_UNROLLED
            for (int column = 0; column < from.side; column++) {
                given[column] = *entry_of(from, row, column, channel);
            }
            along_axis(given, made);
            ND_UNROLLED
            for (int column = 0; column < to.side; column++) {
                halfway[column][row] = made[column];
            }
        }
        for (int column = 0; column < to.side; column++) {
            along_axis(halfway[column], made);
            ND_UNROLLED
            for (int row = 0; row < to.side; row++) {
                *entry_of(to, row, column, channel) = made[row];
            }
        }
    }
}

ND_INLINE square listed(int side, const float *const *list) {
    return (square){.side = side, .list = list, .is_listed = true};
}

ND_INLINE square spaced(const float *points, int64_t apart) {
    return (square){.side = SIDE, .first = points, .apart = apart};
}

static void from_pixels(int64_t channels, const float *const *pixels, float *points,
                        int64_t apart) {
    transform(transform_pixels, channels, listed(SIDE, pixels), spaced(points, apart));
}

static void from_results(int64_t channels, const float *const *pixels, float *points,
                         int64_t apart) {
    transform(transform_results, channels, listed(RESULTS, pixels), spaced(points, apart));
}

static void from_taps(int64_t channels, const float *const *taps, float *points, int64_t apart) {
    transform(transform_taps, channels, listed(TAPS, taps), spaced(points, apart));
}

static void to_pixels(int64_t channels, const float *points, int64_t apart, float *const *pixels) {
    transform(transform_back, channels, spaced(points, apart),
              listed(RESULTS, (const float *const *)pixels));
}

/* Without their signs, floats are in the order of their bits, with NaN last. */
static inline void lane_peaks(int64_t channels, const float *const *pixels, int count,
                              float *peaks) {
    typedef int32_t __attribute__((may_alias)) bits;
    int32_t lanes[ND_WINOGRAD_CHANNELS] = {0};
    for (int pixel = 0; pixel < count; pixel++) {
        for (int64_t channel = 0; channel < channels; channel += ND_WINOGRAD_CHANNELS) {
            const bits *values = (const bits *)(pixels[pixel] + channel);
#pragma omp simd
            for (int lane = 0; lane < ND_WINOGRAD_CHANNELS; lane++) {
                int32_t magnitude = values[lane] & INT32_MAX;
                lanes[lane] = magnitude > lanes[lane] ? magnitude : lanes[lane];
            }
        }
    }
    memcpy(peaks, lanes, sizeof lanes);
}

static float peak(int64_t channels, const float *const *pixels, int count) {
    float peaks[ND_WINOGRAD_CHANNELS];
    lane_peaks(channels, pixels, count, peaks);
    int32_t lanes[ND_WINOGRAD_CHANNELS];
    memcpy(lanes, peaks, sizeof lanes);
    int32_t most = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < ND_WINOGRAD_CHANNELS; lane++) {
        most = lanes[lane] > most ? lanes[lane] : most;
    }
    float value = 0;
    memcpy(&value, &most, sizeof value);
    return value;
}

const nd_winograd_strips ND_PASTE(nd_winograd_strips_, ND_ISA) = {
    from_pixels, from_results, from_taps, to_pixels, peak, lane_peaks};
