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

/* Lanes with one digit get neighbouring places in their order, and the first of them moves that
 * digit's place on. */
template <class Place> ND_INLINE Place F(sort_take_place)(Place *places, int live, int digit) {
    unsigned peers = F(sort_peers)(live, digit);
    int before = __popc(peers & ((1U << threadIdx.x % 32) - 1));
    Place place = places[digit];
    __syncwarp();
    if (live && before == 0) {
        places[digit] = place + __popc(peers);
    }
    __syncwarp();
    return place + before;
}

/* Takes a piece 32 elements at a time. A piece's length is a multiple of 32. */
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
        int64_t place =
            F(sort_take_place)(places, live, F(sort_digit)(settings, bits, settings->pass));
        if (live) {
            ND_AT(UNSIGNED, out[0], index, place) = bits;
        }
        if (live && settings->with_indices) {
            ND_AT(int64_t, out[1], index, place) =
                settings->pass > 0 ? ND_AT(int64_t, in[1], index, i) : i;
        }
    }
}

/* ---- A whole row in one block ---- */

constexpr int block_warps = SORT_BLOCK / 32;

/* Turns each warp's count of each digit into the place of its first element with that digit. */
ND_INLINE void F(sort_start_places)(uint16_t (*counts)[SORT_DIGITS]) {
    __shared__ unsigned of_each_warp[SORT_DIGITS / 32];
    unsigned digit = threadIdx.x;
    unsigned own = 0;
    unsigned through = 0;
    __syncthreads();
    if (digit < SORT_DIGITS) {
        for (int warp = 0; warp < block_warps; warp++) {
            own += counts[warp][digit];
        }
        through = own;
        for (unsigned distance = 1; distance < 32; distance *= 2) {
            unsigned earlier = __shfl_up_sync(~0U, through, distance);
            through += digit % 32 >= distance ? earlier : 0;
        }
        if (digit % 32 == 31) {
            of_each_warp[digit / 32] = through;
        }
    }
    __syncthreads();
    if (digit < SORT_DIGITS) {
        unsigned place = through - own;
        for (unsigned warp = 0; warp < digit / 32; warp++) {
            place += of_each_warp[warp];
        }
        for (int warp = 0; warp < block_warps; warp++) {
            unsigned count = counts[warp][digit];
            counts[warp][digit] = (uint16_t)place;
            place += count;
        }
    }
    __syncthreads();
}

/* A thread holds every 32nd element from `first` on, `count` of them. A tag has an element's index
 * in its upper half, and its next place in the lower. */
struct sort_hand {
    int first;
    int count;
    uint32_t words[WIDTH / 32][SORT_BLOCK_ELEMENTS];
    uint32_t tags[SORT_BLOCK_ELEMENTS];
};

ND_INLINE UNSIGNED F(sort_held)(const sort_hand &hand, int i) {
    return (UNSIGNED)((uint64_t)hand.words[WIDTH / 32 - 1][i] << (WIDTH - 32) | hand.words[0][i]);
}

ND_INLINE void F(sort_exchange)(const sort_hand &hand, uint32_t (&words)[SORT_BLOCK_ELEMENTS]) {
    __shared__ uint32_t row[SORT_BLOCK * SORT_BLOCK_ELEMENTS];
#pragma unroll
    for (int i = 0; i < SORT_BLOCK_ELEMENTS && i < hand.count; i++) {
        row[hand.tags[i] & 0xffff] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SORT_BLOCK_ELEMENTS && i < hand.count; i++) {
        words[i] = row[hand.first + 32 * i];
    }
    __syncthreads();
}

/* Takes a row through all passes without leaving the chip. An index is [row, thread]. */
ND_INLINE void F(sort_block)(const nd_body_tensor *in, const nd_body_tensor *out,
                             const sort_settings *settings, int64_t index) {
    __shared__ uint16_t of_each_warp[block_warps][SORT_DIGITS];
    uint16_t *places = of_each_warp[threadIdx.x / 32];
    int64_t row = index / SORT_BLOCK;
    int length = (int)in[0].shape[1];
    int rounds = (length + SORT_BLOCK - 1) / SORT_BLOCK;
    sort_hand hand;
    hand.first = (int)(threadIdx.x / 32 * 32 * rounds + threadIdx.x % 32);
    hand.count = min(rounds, (length - hand.first + 31) / 32);
#pragma unroll
    for (int i = 0; i < SORT_BLOCK_ELEMENTS; i++) {
        uint64_t bits = i < hand.count ? (&ND_AT(UNSIGNED, in[0], row))[hand.first + 32 * i] : 0;
        hand.words[WIDTH / 32 - 1][i] = (uint32_t)(bits >> (WIDTH - 32));
        hand.words[0][i] = (uint32_t)bits;
        hand.tags[i] = (uint32_t)(hand.first + 32 * i) << 16;
    }
    for (int pass = 0; pass < settings->passes; pass++) {
        for (int digit = threadIdx.x % 32; digit < SORT_DIGITS; digit += 32) {
            places[digit] = 0;
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < SORT_BLOCK_ELEMENTS && i < rounds; i++) {
            int digit = F(sort_digit)(settings, F(sort_held)(hand, i), pass);
            hand.tags[i] =
                (hand.tags[i] & ~0xffffU) | F(sort_take_place)(places, i < hand.count, digit);
        }
        F(sort_start_places)(of_each_warp);
#pragma unroll
        for (int i = 0; i < SORT_BLOCK_ELEMENTS && i < hand.count; i++) {
            hand.tags[i] += places[F(sort_digit)(settings, F(sort_held)(hand, i), pass)];
        }
#pragma unroll
        for (int word = 0; word < WIDTH / 32; word++) {
            F(sort_exchange)(hand, hand.words[word]);
        }
        if (settings->with_indices) {
            F(sort_exchange)(hand, hand.tags);
        }
    }
#pragma unroll
    for (int i = 0; i < SORT_BLOCK_ELEMENTS && i < hand.count; i++) {
        ND_AT(UNSIGNED, out[0], row, hand.first + 32 * i) = F(sort_held)(hand, i);
        if (settings->with_indices) {
            ND_AT(int64_t, out[1], row, hand.first + 32 * i) = hand.tags[i] >> 16;
        }
    }
}
