/* Sorts values into equal bins. One outside their range goes to the nearest, and NaN to none.
 *
 *   in[0]    [count]: the values
 *   in[1]    float64: where the first bin starts
 *   in[2]    float64: the width of a bin */
#ifndef ND_LOOPS_BODIES_HISTOGRAM_H
#define ND_LOOPS_BODIES_HISTOGRAM_H

enum {
    HISTOGRAM_PIECE = 1 << 14
};

typedef struct histogram_settings {
    int64_t bins;
} histogram_settings;

/* The bin of a value, or -1. */
ND_INLINE int64_t histogram_bin_of(double value, double start, double width, int64_t bins) {
    double place = (value - start) / width;
    if (place >= 0 && place < (double)bins) {
        return (int64_t)place;
    }
    if (isnan(value)) {
        return -1;
    }
    return place > 0 ? bins - 1 : 0;
}
#endif

/* out[0] is [count] of int64: the bin of each value. */
ND_INLINE void F(histogram_bin)(const nd_body_tensor *in, const nd_body_tensor *out,
                                const histogram_settings *settings, int64_t index) {
    ND_AT(int64_t, out[0], index) =
        histogram_bin_of((double)ND_AT(T, in[0], index), ND_AT(double, in[1], 0),
                         ND_AT(double, in[2], 0), settings->bins);
}

#ifndef __CUDACC_RTC__
/* out[0] is [pieces, bins] of int64 zeros, to count each piece of the values in. */
ND_INLINE void F(histogram_piece)(const nd_body_tensor *in, const nd_body_tensor *out,
                                  const histogram_settings *settings, int64_t piece) {
    double start = ND_AT(double, in[1], 0);
    double width = ND_AT(double, in[2], 0);
    int64_t end = nd_minimum_int64((piece + 1) * HISTOGRAM_PIECE, in[0].shape[0]);
    for (int64_t i = piece * HISTOGRAM_PIECE; i < end; i++) {
        int64_t bin = histogram_bin_of((double)ND_AT(T, in[0], i), start, width, settings->bins);
        if (bin >= 0) {
            ND_AT(int64_t, out[0], piece, bin)++;
        }
    }
}
#endif
