/* The CPU's sorting bodies. sort_key.h says what their arrays are. */
#include "loops/bodies/sort_key.h"

#ifndef ND_LOOPS_CPU_SORT_H
#define ND_LOOPS_CPU_SORT_H

enum {
    SORT_MOST_INSERTED = 64
};

/* Elements on their way, and where each started. */
typedef struct sort_run {
    void *elements;
    int64_t *indices; /* NULL at the start, and where they are not wanted */
} sort_run;
#endif

/* For short rows, and for the first few of a long row. An index is a row. */
ND_INLINE void F(sort_insert)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const sort_settings *settings, int64_t row) {
    const UNSIGNED *elements = &ND_AT(UNSIGNED, in[0], row);
    int64_t keep = out[0].shape[1];
    struct {
        UNSIGNED key;
        int64_t index;
    } kept[SORT_MOST_INSERTED + 1];
    int64_t count = 0;
    for (int64_t i = 0; i < in[0].shape[1]; i++) {
        UNSIGNED key = F(sort_key)(settings, elements[i]);
        int64_t place = count;
        for (; place > 0 && kept[place - 1].key > key; place--) {
            kept[place] = kept[place - 1];
        }
        kept[place].key = key;
        kept[place].index = i;
        count += count < keep;
    }
    for (int64_t place = 0; place < count; place++) {
        ND_AT(UNSIGNED, out[0], row, place) = elements[kept[place].index];
        if (settings->with_indices) {
            ND_AT(int64_t, out[1], row, place) = kept[place].index;
        }
    }
}

/* Deals elements [first, last) out by one digit. `places` has the next place for each. */
ND_INLINE void F(sort_deal)(const sort_settings *settings, int64_t pass, sort_run from, sort_run to,
                            int64_t first, int64_t last, int64_t *places) {
    const sort_settings own = *settings;
    for (int64_t i = first; i < last; i++) {
        UNSIGNED bits = ((const UNSIGNED *)from.elements)[i];
        int64_t place = places[F(sort_digit)(&own, bits, pass)]++;
        ((UNSIGNED *)to.elements)[place] = bits;
        if (to.indices != NULL) {
            to.indices[place] = from.indices != NULL ? from.indices[i] : i;
        }
    }
}

ND_INLINE sort_run F(sort_run_at)(const nd_body_tensor *pair, int64_t row, int64_t with_indices) {
    return (sort_run){&ND_AT(UNSIGNED, pair[0], row),
                      with_indices ? &ND_AT(int64_t, pair[1], row) : NULL};
}

/* A whole radix sort, which skips the digits that all keys share. An index is a row, and out[2] and
 * out[3] are room like out[0] and out[1]. */
ND_INLINE void F(sort_row)(const nd_body_tensor *in, const nd_body_tensor *out,
                           const sort_settings *settings, int64_t row) {
    int64_t length = in[0].shape[1];
    sort_run from = F(sort_run_at)(in, row, 0);
    const UNSIGNED *elements = from.elements;
    int64_t counts[WIDTH / SORT_DIGIT_BITS][SORT_DIGITS] = {{0}};
    for (int64_t i = 0; i < length; i++) {
        UNSIGNED key = F(sort_key)(settings, elements[i]);
#pragma GCC unroll 8
        for (int pass = 0; pass < WIDTH / SORT_DIGIT_BITS; pass++) {
            counts[pass][key >> (pass * SORT_DIGIT_BITS) & (SORT_DIGITS - 1)]++;
        }
    }
    int passes[WIDTH / SORT_DIGIT_BITS] = {0}; /* one is made even if all keys are equal */
    int count = 0;
    for (int pass = 0; pass < WIDTH / SORT_DIGIT_BITS; pass++) {
        if (counts[pass][F(sort_digit)(settings, elements[0], pass)] < length) {
            passes[count++] = pass;
        }
    }
    count += count == 0;
    for (int made = 0; made < count; made++) {
        int64_t *places = counts[passes[made]];
        for (int64_t digit = 0, total = 0; digit < SORT_DIGITS; digit++) {
            int64_t own = places[digit];
            places[digit] = total;
            total += own;
        }
        const nd_body_tensor *pair = (count - made) % 2 == 1 ? out : out + 2;
        sort_run to = F(sort_run_at)(pair, row, settings->with_indices);
        F(sort_deal)(settings, passes[made], from, to, 0, length, places);
        from = to;
    }
}

/* The first half of a pass over long rows: out[0] is [rows, digits, pieces], and counts the digits
 * in each piece. An index is [row, piece]. */
ND_INLINE void F(sort_count)(const nd_body_tensor *in, const nd_body_tensor *out,
                             const sort_settings *settings, int64_t index) {
    int64_t piece = nd_split_index(&index, out[0].shape[2]);
    int64_t last = nd_minimum_int64((piece + 1) * settings->piece, in[0].shape[1]);
    const UNSIGNED *elements = &ND_AT(UNSIGNED, in[0], index);
    int64_t counts[SORT_DIGITS] = {0};
    for (int64_t i = piece * settings->piece; i < last; i++) {
        counts[F(sort_digit)(settings, elements[i], settings->pass)]++;
    }
    for (int digit = 0; digit < SORT_DIGITS; digit++) {
        ND_AT(int64_t, out[0], index, digit, piece) = counts[digit];
    }
}

/* The second half: in[1] has the indices from the pass before, and in[2] the counts, scanned. */
ND_INLINE void F(sort_move)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const sort_settings *settings, int64_t index) {
    int64_t piece = nd_split_index(&index, in[2].shape[2]);
    int64_t last = nd_minimum_int64((piece + 1) * settings->piece, in[0].shape[1]);
    int64_t places[SORT_DIGITS];
    for (int digit = 0; digit < SORT_DIGITS; digit++) {
        places[digit] = ND_AT(int64_t, in[2], index, digit, piece);
    }
    sort_run from = F(sort_run_at)(in, index, settings->with_indices && settings->pass > 0);
    sort_run to = F(sort_run_at)(out, index, settings->with_indices);
    F(sort_deal)(settings, settings->pass, from, to, piece * settings->piece, last, places);
}
