/* Scans one piece of the middle axis of [outer, length, inner].
 *
 *   in[0]    the elements
 *   in[1]    [outer, pieces - 1, inner] of TOTAL: the total up to the end of each piece
 *   out[0]   the running totals */
#ifndef ND_LOOPS_BODIES_SCAN_H
#define ND_LOOPS_BODIES_SCAN_H

/* What a GPU's warps and blocks may find in in[0] and out[0], where T is float32. */
enum {
    SCAN_FLOAT16 = 1,
    SCAN_BFLOAT16
};

typedef struct scan_settings {
    int64_t piece; /* its length */
    int64_t pieces;
    int64_t multiplies;
    int64_t exclusive;
    int64_t reverse;
    int64_t narrow; /* or 0 */
} scan_settings;

/* The positions of a piece: `count` of them, from `first` in steps of 1 or -1. */
typedef struct scan_span {
    int64_t first;
    int64_t count;
    int64_t step;
} scan_span;

ND_INLINE scan_span scan_span_of(const scan_settings *settings, int64_t length, int64_t piece) {
    int64_t before = piece * settings->piece;
    scan_span span;
    span.first = settings->reverse ? length - 1 - before : before;
    span.count = length - before < settings->piece ? length - before : settings->piece;
    span.step = settings->reverse ? -1 : 1;
    return span;
}
#endif

ND_INLINE TOTAL F(scan_fold)(const scan_settings *settings, TOTAL total, TOTAL value) {
    return settings->multiplies ? F_TOTAL(multiply)(total, value) : F_TOTAL(add)(total, value);
}

ND_INLINE TOTAL F(scan_carry)(const nd_body_tensor *in, const scan_settings *settings,
                              int64_t outer, int64_t piece, int64_t lane) {
    return piece > 0 ? ND_AT(TOTAL, in[1], outer, piece - 1, lane) : (TOTAL)settings->multiplies;
}

/* An index is [outer, piece, inner]. */
ND_INLINE void F(scan_lane)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const scan_settings *settings, int64_t index) {
    int64_t lane = nd_split_index(&index, in[0].shape[2]);
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    const T *from = &ND_AT(T, in[0], index, span.first, lane);
    T *to = &ND_AT(T, out[0], index, span.first, lane);
    TOTAL total = F(scan_carry)(in, settings, index, piece, lane);
    for (int64_t i = 0; i < span.count; i++) {
        TOTAL next = F(scan_fold)(settings, total, from[i * span.step * in[0].strides[1]]);
        to[i * span.step * out[0].strides[1]] = (T)(settings->exclusive ? total : next);
        total = next;
    }
}
