/* The GPU's sorting bodies. sort_key.h says what their arrays are, and the two halves of a pass
 * have the same arrays as in loops/cpu/sort.h. */
#include "loops/bodies/sort_key.h"

/* For short rows: an element's place is the number that come before it. An index is an element. */
ND_INLINE void F(sort_rank)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const sort_settings *settings, int64_t index) {
    int length = (int)in[0].shape[1];
    int own = (int)nd_split_index(&index, length);
    const UNSIGNED *elements = &ND_AT(UNSIGNED, in[0], index);
    UNSIGNED key = F(sort_key)(settings, elements[own]);
    int place = 0;
    for (int i = 0; i < length; i++) {
        UNSIGNED other = F(sort_key)(settings, elements[i]);
        place += other < key || (other == key && i < own);
    }
    ND_AT(UNSIGNED, out[0], index, place) = elements[own];
    if (settings->with_indices) {
        ND_AT(int64_t, out[1], index, place) = own;
    }
}

/* An index is [row, piece, lane of the warp]. */
ND_INLINE void F(sort_count_warp)(const nd_body_tensor *in, const nd_body_tensor *out,
                                  const sort_settings *settings, int64_t index) {
    __shared__ unsigned of_each_warp[ND_BODY_THREADS / 32][SORT_DIGITS];
    unsigned *counts = of_each_warp[threadIdx.x / 32];
    int lane = (int)nd_split_index(&index, 32);
    int64_t piece = nd_split_index(&index, out[0].shape[2]);
    int64_t first = piece * settings->piece;
    for (int digit = lane; digit < SORT_DIGITS; digit += 32) {
        counts[digit] = 0;
    }
    __syncwarp();
    const UNSIGNED *elements = &ND_AT(UNSIGNED, in[0], index);
    for (int64_t i = first + lane; i < first + settings->piece && i < in[0].shape[1]; i += 32) {
        atomicAdd(&counts[F(sort_digit)(settings, elements[i], settings->pass)], 1U);
    }
    __syncwarp();
    for (int digit = lane; digit < SORT_DIGITS; digit += 32) {
        ND_AT(int64_t, out[0], index, digit, piece) = counts[digit];
    }
}

/* The live lanes of the warp that have this lane's digit, one bit for each. */
ND_INLINE unsigned F(sort_peers)(int live, int digit) {
    unsigned peers = __ballot_sync(0xffffffffU, live);
    for (int bit = 0; bit < SORT_DIGIT_BITS; bit++) {
        int set = digit >> bit & 1;
        unsigned votes = __ballot_sync(0xffffffffU, set);
        peers &= set ? votes : ~votes;
    }
    return peers;
}

/* Takes a piece 32 elements at a time. Lanes with one digit get neighbouring places in their order,
 * and the first of them moves that digit's place on. A piece's length is a multiple of 32. */
ND_INLINE void F(sort_move_warp)(const nd_body_tensor *in, const nd_body_tensor *out,
                                 const sort_settings *settings, int64_t index) {
    __shared__ int64_t of_each_warp[ND_BODY_THREADS / 32][SORT_DIGITS];
    int64_t *places = of_each_warp[threadIdx.x / 32];
    int lane = (int)nd_split_index(&index, 32);
    int64_t piece = nd_split_index(&index, in[2].shape[2]);
    int64_t first = piece * settings->piece;
    int64_t length = in[0].shape[1];
    for (int digit = lane; digit < SORT_DIGITS; digit += 32) {
        places[digit] = ND_AT(int64_t, in[2], index, digit, piece);
    }
    __syncwarp();
    for (int64_t start = first; start < first + settings->piece && start < length; start += 32) {
        int64_t i = start + lane;
        int live = i < length;
        UNSIGNED bits = live ? ND_AT(UNSIGNED, in[0], index, i) : 0;
        int digit = F(sort_digit)(settings, bits, settings->pass);
        unsigned peers = F(sort_peers)(live, digit);
        int before = __popc(peers & ((1U << lane) - 1));
        int64_t place = places[digit] + before;
        __syncwarp();
        if (live && before == 0) {
            places[digit] += __popc(peers);
        }
        __syncwarp();
        if (live) {
            ND_AT(UNSIGNED, out[0], index, place) = bits;
        }
        if (live && settings->with_indices) {
            ND_AT(int64_t, out[1], index, place) =
                settings->pass > 0 ? ND_AT(int64_t, in[1], index, i) : i;
        }
    }
}
