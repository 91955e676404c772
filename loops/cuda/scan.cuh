/* The GPU's scans. Each thread takes a run of elements alone, and learns from its neighbours what
 * came before the run. All of a run is loaded at once, which keeps the bus busy. */
#include "loops/bodies/scan.h"

constexpr int row_run = 64 / sizeof(T);
constexpr int column_run = 64 / sizeof(T);

/* The elements in memory, for a value of the settings' `narrow`. */
template <int narrow> struct scan_elements {
    typedef uint16_t stored;

    static __device__ T widen(stored x) {
        return (T)(narrow == SCAN_FLOAT16 ? nd_widen_float16(x) : nd_widen_bfloat16(x));
    }

    static __device__ stored round(T x) {
        return narrow == SCAN_FLOAT16 ? nd_narrow_float16((float)x) : nd_narrow_bfloat16((float)x);
    }
};

template <> struct scan_elements<0> {
    typedef T stored;

    static __device__ T widen(T x) {
        return x;
    }

    static __device__ T round(T x) {
        return x;
    }
};

constexpr bool scans_floats = (T)0.5 != 0;
constexpr bool may_be_narrow = scans_floats && WIDTH == 32;

/* Products of floats are taken in order, and so never come here. */
ND_INLINE TOTAL F(scan_join)(const scan_settings *settings, TOTAL total, TOTAL value) {
    return scans_floats ? total + value : F(scan_fold)(settings, total, value);
}

/* Loads `count` elements that are `pitch` apart. The zeros after them reach no total that is kept.
 */
template <class Elements, int run>
ND_INLINE void F(scan_load)(const nd_body_tensor &in, int64_t place, int pitch, int count,
                            T (&values)[run]) {
    const auto *first = (const typename Elements::stored *)in.data + place;
    typename Elements::stored elements[run] = {};
#pragma unroll
    for (int i = 0; i < run; i++) {
        if (i < count) {
            elements[i] = first[(int64_t)pitch * i];
        }
    }
#pragma unroll
    for (int i = 0; i < run; i++) {
        values[i] = Elements::widen(elements[i]);
    }
}

template <class Elements, int run>
ND_INLINE void F(scan_store)(const nd_body_tensor &out, int64_t place, int pitch, int count,
                             const T (&values)[run]) {
    auto *first = (typename Elements::stored *)out.data + place;
#pragma unroll
    for (int i = 0; i < run; i++) {
        if (i < count) {
            first[(int64_t)pitch * i] = Elements::round(values[i]);
        }
    }
}

template <int run>
ND_INLINE TOTAL F(scan_total)(const scan_settings *settings, const T (&values)[run]) {
    TOTAL total = values[0];
#pragma unroll
    for (int i = 1; i < run; i++) {
        total = F(scan_join)(settings, total, values[i]);
    }
    return total;
}

/* Replaces the values by their running totals, which start from `total`. */
template <int run>
ND_INLINE void F(scan_run)(const scan_settings *settings, TOTAL total, T (&values)[run]) {
    T before = (T)total;
#pragma unroll
    for (int i = 0; i < run; i++) {
        total = F(scan_join)(settings, total, values[i]);
        values[i] = settings->exclusive ? before : (T)total;
        before = (T)total;
    }
}

/* Deals a warp's values out again, from lanes in turn to runs, or back. */
ND_INLINE void F(scan_deal)(int lane, bool to_runs, T (&values)[row_run]) {
    __shared__ T of_each_warp[ND_BODY_THREADS / 32][32 * (row_run + 1)];
    T *table = of_each_warp[threadIdx.x / 32];
    auto cell = [&](int i, bool in_runs) -> T & {
        int position = in_runs ? lane * row_run + i : i * 32 + lane;
        return table[position + position / 32]; /* clear of its neighbours' banks */
    };
    __syncwarp();
#pragma unroll
    for (int i = 0; i < row_run; i++) {
        cell(i, !to_runs) = values[i];
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < row_run; i++) {
        values[i] = cell(i, to_runs);
    }
}

/* Scans rows, where inner is 1. An index is [outer, piece, lane of the warp]. */
template <class Elements>
ND_INLINE void F(scan_rows)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const scan_settings *settings, int64_t index) {
    int lane = (int)nd_split_index(&index, 32);
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    int64_t row = index * in[0].shape[1] + span.first;
    TOTAL carry = F(scan_carry)(in, settings, index, piece, 0);
    int pitch = 32 * (int)span.step;
    for (int64_t done = lane; done - lane < span.count; done += 32 * row_run) {
        int64_t place = row + done * span.step;
        int count = (int)min((span.count - done + 31) >> 5, (int64_t)row_run);
        T values[row_run];
        F(scan_load)<Elements>(in[0], place, pitch, count, values);
        F(scan_deal)(lane, true, values);
        TOTAL total = F(scan_total)(settings, values);
#pragma unroll
        for (int distance = 1; distance < 32; distance *= 2) {
            TOTAL earlier = __shfl_up_sync(~0U, total, distance);
            total = lane >= distance ? F(scan_join)(settings, earlier, total) : total;
        }
        total = F(scan_join)(settings, carry, total);
        TOTAL previous = __shfl_up_sync(~0U, total, 1);
        F(scan_run)(settings, lane > 0 ? previous : carry, values);
        carry = __shfl_sync(~0U, total, 31);
        F(scan_deal)(lane, false, values);
        F(scan_store)<Elements>(out[0], place, pitch, count, values);
    }
}

/* Scans 32 columns, of which each warp takes the next run. An index is [outer, piece, group of
 * columns, thread of the block]. */
template <class Elements>
ND_INLINE void F(scan_columns)(const nd_body_tensor *in, const nd_body_tensor *out,
                               const scan_settings *settings, int64_t index) {
    constexpr int warps = ND_BODY_THREADS / 32;
    __shared__ TOTAL of_each_turn[2][warps][32];
    int lane = (int)nd_split_index(&index, 32);
    int warp = (int)nd_split_index(&index, warps);
    int64_t inner = in[0].shape[2];
    int64_t column = 32 * nd_split_index(&index, (inner + 31) / 32) + lane;
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    int pitch = (int)(span.step * inner);
    int64_t place =
        (index * in[0].shape[1] + span.first) * inner + (int64_t)warp * column_run * pitch + column;
    TOTAL carry = column < inner ? F(scan_carry)(in, settings, index, piece, column) : 0;
    int turn = 0;
    for (int64_t left = span.count; left > 0; left -= warps * column_run, turn ^= 1) {
        int count = column < inner ? (int)min(left - warp * column_run, (int64_t)column_run) : 0;
        T values[column_run];
        F(scan_load)<Elements>(in[0], place, pitch, count, values);
        of_each_turn[turn][warp][lane] = F(scan_total)(settings, values);
        __syncthreads();
        TOTAL start = carry;
#pragma unroll 4
        for (int other = 0; other < warps; other++) {
            start = other == warp ? carry : start;
            carry = F(scan_join)(settings, carry, of_each_turn[turn][other][lane]);
        }
        F(scan_run)(settings, start, values);
        F(scan_store)<Elements>(out[0], place, pitch, count, values);
        place += (int64_t)warps * column_run * pitch;
    }
}

#define SCAN_BODY(name, scan)                                                   \
    ND_INLINE void F(name)(const nd_body_tensor *in, const nd_body_tensor *out, \
                           const scan_settings *settings, int64_t index) {      \
        if (may_be_narrow && settings->narrow == SCAN_FLOAT16) {                \
            F(scan)<scan_elements<SCAN_FLOAT16>>(in, out, settings, index);     \
        } else if (may_be_narrow && settings->narrow == SCAN_BFLOAT16) {        \
            F(scan)<scan_elements<SCAN_BFLOAT16>>(in, out, settings, index);    \
        } else {                                                                \
            F(scan)<scan_elements<0>>(in, out, settings, index);                \
        }                                                                       \
    }

SCAN_BODY(scan_warp, scan_rows)
SCAN_BODY(scan_block, scan_columns)
