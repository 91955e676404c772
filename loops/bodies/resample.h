/* Resamples an image along one axis. Each new pixel is a weighted sum of a run of old ones, its
 * taps. They are worked out once for the axis, and then serve every row and channel. */
#ifndef ND_LOOPS_BODIES_RESAMPLE_H
#define ND_LOOPS_BODIES_RESAMPLE_H

/* Numbered as ND4J's ImageResizeMethod. */
enum {
    RESIZE_BILINEAR,
    RESIZE_NEAREST,
    RESIZE_BICUBIC,
    RESIZE_AREA,
    RESIZE_GAUSSIAN,
    RESIZE_LANCZOS3,
    RESIZE_LANCZOS5,
    RESIZE_MITCHELL,
    RESIZE_METHODS
};

enum {
    RESAMPLE_LANES = 16
};

#ifdef __CUDACC_RTC__
#define EVERY_LANE _Pragma("unroll")
#else
#define EVERY_LANE _Pragma("GCC unroll 16")
#endif

/* New pixel i is centred at (i + shift_before) * scale - shift_after among the old ones. That is
 * worked out in float32, as in ND4J and TensorFlow. */
typedef struct tap_settings {
    int64_t method;
    int64_t length;  /* of the old axis */
    int64_t repeats; /* a tap beyond the edge takes the edge's pixel; otherwise it is left out */
    double scale;
    double shift_before;
    double shift_after;
    double steps;   /* centres are rounded to this many places in a pixel; 0 leaves them */
    double stretch; /* of the filter */
    double reach;   /* of the stretched filter, to each side */
    double cubic;   /* the slope of the bicubic filter at 1 */
} tap_settings;

/* One index does a group of pixels, and for each a piece of the axis that follows. */
typedef struct resample_settings {
    int64_t group;
    int64_t groups;
    int64_t piece;
    int64_t pieces;
} resample_settings;

#endif

ND_INLINE T F(lanczos_filter)(T x, T lobes) {
    T angle = (T)3.14159265358979324 * x;
    if (x < (T)1e-3) {
        return 1;
    }
    return x < lobes ? lobes * F(sin)(angle) * F(sin)(angle / lobes) / (angle * angle) : 0;
}

/* Mitchell and Netravali's family of cubics, whose parameters they call B and C. */
ND_INLINE T F(cubic_filter)(T x, T blur, T ringing) {
    if (x < 1) {
        T slope = (2 - (T)1.5 * blur - ringing) * x + (2 * blur + ringing - 3);
        return slope * x * x + (1 - blur / 3);
    }
    T rest = F(maximum)(2 - x, 0);
    return rest * rest * (blur / 6 * rest - ringing * (x - 1));
}

/* The weight, before scaling to a sum of 1, of a pixel at distance x from the centre. */
ND_INLINE T F(tap_weight)(const tap_settings *settings, T x) {
    T stretched = x / (T)settings->stretch;
    switch (settings->method) {
    case RESIZE_BICUBIC:
        return F(cubic_filter)(stretched, 0, (T)-settings->cubic);
    case RESIZE_MITCHELL:
        return F(cubic_filter)(stretched, (T)1 / 3, (T)1 / 3);
    case RESIZE_AREA:
        return F(clamp)((T)settings->reach - x, 0, F(minimum)((T)settings->scale, 1));
    case RESIZE_GAUSSIAN:
        return stretched < (T)1.5 ? F(exp)(-2 * stretched * stretched) : 0;
    case RESIZE_LANCZOS3:
        return F(lanczos_filter)(stretched, 3);
    case RESIZE_LANCZOS5:
        return F(lanczos_filter)(stretched, 5);
    default:
        return F(maximum)(1 - stretched, 0);
    }
}

/* out: runs [pixels, 2], each a first tap and a count; weights [pixels, most taps]. */
ND_INLINE void F(resize_taps)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const tap_settings *settings, int64_t index) {
    (void)in;
    float place = ((float)index + (float)settings->shift_before) * (float)settings->scale;
    double centre = place - (float)settings->shift_after;
    if (settings->steps > 0) {
        centre = nd_rint_float64(centre * settings->steps) / settings->steps;
    }
    int64_t from = (int64_t)nd_floor_float64(centre - settings->reach) + 1;
    int64_t to = (int64_t)nd_ceil_float64(centre + settings->reach) - 1;
    int64_t edge = settings->length - 1;
    int64_t first = from < 0 ? 0 : from > edge ? edge : from;
    T *weights = &ND_AT(T, out[1], index);
    for (int64_t tap = 0; tap < out[1].shape[1]; tap++) {
        weights[tap] = 0;
    }
    int64_t count = 1;
    TOTAL total = 0;
    for (int64_t pixel = from; pixel <= to; pixel++) {
        int64_t inside = pixel < 0 ? 0 : pixel > edge ? edge : pixel;
        if (inside == pixel || settings->repeats) {
            T weight = F(tap_weight)(settings, F(abs)((T)((double)pixel - centre)));
            count = inside - first + 1;
            weights[count - 1] += weight;
            total += weight;
        }
    }
    for (int64_t tap = 0; tap < count; tap++) {
        /* A filter too narrow to weigh anything takes the pixel that it stands on. */
        weights[tap] = total != 0 ? (T)(weights[tap] / total) : (T)(tap == 0);
    }
    ND_AT(int64_t, out[0], index, 0) = first;
    ND_AT(int64_t, out[0], index, 1) = count;
}

/* `lanes` is a constant wherever this is inlined, so that the sums stay in registers. */
ND_INLINE void F(weigh_lanes)(const T *taps, int64_t stride, const T *weights, int64_t count,
                              int lanes, T *result) {
    T sums[RESAMPLE_LANES];
    EVERY_LANE for (int lane = 0; lane < lanes; lane++) {
        sums[lane] = weights[0] * taps[lane];
    }
    for (int64_t tap = 1; tap < count; tap++) {
        EVERY_LANE for (int lane = 0; lane < lanes; lane++) {
            sums[lane] += weights[tap] * taps[tap * stride + lane];
        }
    }
    EVERY_LANE for (int lane = 0; lane < lanes; lane++) {
        result[lane] = sums[lane];
    }
}

/* in: image [outer, old pixels, inner], runs, weights. out: [outer, pixels, inner]. All dense. */
ND_INLINE void F(resample)(const nd_body_tensor *in, const nd_body_tensor *out,
                           const resample_settings *settings, int64_t index) {
    int64_t size = out[0].shape[1];
    int64_t inner = out[0].shape[2];
    int64_t start = nd_split_index(&index, settings->pieces) * settings->piece;
    int64_t end = start + settings->piece < inner ? start + settings->piece : inner;
    int64_t first = nd_split_index(&index, settings->groups) * settings->group;
    int64_t last = first + settings->group < size ? first + settings->group : size;
    for (int64_t pixel = first; pixel < last; pixel++) {
        const int64_t *run = (const int64_t *)in[1].data + 2 * pixel;
        const T *taps = &ND_AT(T, in[0], index) + run[0] * inner;
        const T *weights = &ND_AT(T, in[2], pixel);
        T *result = &ND_AT(T, out[0], index) + pixel * inner;
        if (end - start == 3) { /* the channels of most images */
            F(weigh_lanes)(taps + start, inner, weights, run[1], 3, result + start);
            continue;
        }
        int64_t at = start;
        for (; at + RESAMPLE_LANES <= end; at += RESAMPLE_LANES) {
            F(weigh_lanes)(taps + at, inner, weights, run[1], RESAMPLE_LANES, result + at);
        }
        for (; at < end; at++) {
            F(weigh_lanes)(taps + at, inner, weights, run[1], 1, result + at);
        }
    }
}
