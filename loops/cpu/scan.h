/* The CPU's scanning bodies. They follow loops/bodies/scan.h, which says what their arrays are. */
#ifndef ND_LOOPS_CPU_SCAN_H
#define ND_LOOPS_CPU_SCAN_H

enum {
    SCAN_LANES = 512
};

/* The usual scan gets loops of its own, in which these settings are constants. */
static const scan_settings plain_sums = {0};

ND_INLINE bool scan_is_plain(const scan_settings *settings) {
    return !settings->multiplies && !settings->exclusive;
}
#endif

/* Takes in one element, and gives its result. */
ND_INLINE T F(scan_step)(const scan_settings *settings, TOTAL *total, T value) {
    TOTAL before = *total;
    *total = F(scan_fold)(settings, before, value);
    return (T)(settings->exclusive ? before : *total);
}

/* One piece of a lane, under way. */
typedef struct {
    const T *from;
    T *to;
    int64_t count;
    TOTAL total;
} F(scan_line);

ND_INLINE F(scan_line) F(scan_line_at)(const nd_body_tensor *in, const nd_body_tensor *out,
                                       const scan_settings *settings, int64_t index) {
    int64_t lane = nd_split_index(&index, in[0].shape[2]);
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    return (F(scan_line)){&ND_AT(T, in[0], index, span.first, lane),
                          &ND_AT(T, out[0], index, span.first, lane), span.count,
                          F(scan_carry)(in, settings, index, piece, lane)};
}

ND_INLINE void F(scan_both)(const scan_settings *settings, F(scan_line) first, F(scan_line) second,
                            int64_t from_step, int64_t to_step) {
    int64_t common = nd_minimum_int64(first.count, second.count);
    for (int64_t i = 0; i < common; i++) {
        T values[] = {first.from[i * from_step], second.from[i * from_step]};
        first.to[i * to_step] = F(scan_step)(settings, &first.total, values[0]);
        second.to[i * to_step] = F(scan_step)(settings, &second.total, values[1]);
    }
    F(scan_line) longer = first.count > common ? first : second;
    for (int64_t i = common; i < longer.count; i++) {
        longer.to[i * to_step] = F(scan_step)(settings, &longer.total, longer.from[i * from_step]);
    }
}

/* Each step waits for the one before it, so two lines go side by side. An index is two of
 * [outer, piece, inner], and an odd one out is paired with itself. */
ND_INLINE void F(scan_pair)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const scan_settings *settings, int64_t index) {
    int64_t last = in[0].shape[0] * settings->pieces * in[0].shape[2] - 1;
    F(scan_line) first = F(scan_line_at)(in, out, settings, 2 * index);
    F(scan_line) second = F(scan_line_at)(in, out, settings, nd_minimum_int64(2 * index + 1, last));
    int64_t step = settings->reverse ? -1 : 1;
    if (scan_is_plain(settings)) {
        F(scan_both)(&plain_sums, first, second, step * in[0].strides[1], step * out[0].strides[1]);
    } else {
        F(scan_both)(settings, first, second, step * in[0].strides[1], step * out[0].strides[1]);
    }
}

ND_INLINE void F(scan_across)(const scan_settings *settings, int64_t lanes, TOTAL *totals, T *to,
                              const T *from) {
#pragma omp simd
    for (int64_t lane = 0; lane < lanes; lane++) {
        to[lane] = F(scan_step)(settings, &totals[lane], from[lane]);
    }
}

/* An index is [outer, piece, group of SCAN_LANES along inner], where both strides are 1. */
ND_INLINE void F(scan_lanes)(const nd_body_tensor *in, const nd_body_tensor *out,
                             const scan_settings *settings, int64_t index) {
    int64_t inner = in[0].shape[2];
    int64_t first = SCAN_LANES * nd_split_index(&index, (inner + SCAN_LANES - 1) / SCAN_LANES);
    int64_t lanes = inner - first < SCAN_LANES ? inner - first : SCAN_LANES;
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    TOTAL totals[SCAN_LANES];
    for (int64_t lane = 0; lane < lanes; lane++) {
        totals[lane] = F(scan_carry)(in, settings, index, piece, first + lane);
    }
    for (int64_t i = 0; i < span.count; i++) {
        const T *from = &ND_AT(T, in[0], index, span.first + i * span.step, first);
        T *to = &ND_AT(T, out[0], index, span.first + i * span.step, first);
        if (scan_is_plain(settings)) {
            F(scan_across)(&plain_sums, lanes, totals, to, from);
        } else {
            F(scan_across)(settings, lanes, totals, to, from);
        }
    }
}
