/* The GPU's scans. Each thread takes a run of elements alone, and learns from its neighbours what
 * came before the run. All of a run is loaded at once, which keeps the bus busy. */
#include "loops/bodies/scan.h"

constexpr int row_run = 8;
constexpr int column_run = 64 / sizeof(T);

/* Loads every `pitch`-th element from `place` on. Those past `count` change no total. */
template <int run>
ND_INLINE void F(scan_load)(const nd_body_tensor &in, const scan_settings *settings, int64_t place,
                            int64_t pitch, int64_t count, T (&values)[run]) {
    if (WIDTH == 32 && settings->narrow != 0) {
        uint16_t elements[run];
#pragma unroll
        for (int i = 0; i < run; i++) {
            elements[i] = i < count ? ((const uint16_t *)in.data)[place + i * pitch] : 0;
        }
#pragma unroll
        for (int i = 0; i < run; i++) {
            values[i] = (T)(settings->narrow == SCAN_FLOAT16 ? nd_widen_float16(elements[i])
                                                             : nd_widen_bfloat16(elements[i]));
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < run; i++) {
        values[i] = i < count ? ((const T *)in.data)[place + i * pitch] : (T)settings->multiplies;
    }
}

template <int run>
ND_INLINE void F(scan_store)(const nd_body_tensor &out, const scan_settings *settings,
                             int64_t place, int64_t pitch, int64_t count, const T (&values)[run]) {
#pragma unroll
    for (int i = 0; i < run; i++) {
        if (i < count && WIDTH == 32 && settings->narrow != 0) {
            ((uint16_t *)out.data)[place + i * pitch] = settings->narrow == SCAN_FLOAT16
                                                            ? nd_narrow_float16((float)values[i])
                                                            : nd_narrow_bfloat16((float)values[i]);
        } else if (i < count) {
            ((T *)out.data)[place + i * pitch] = values[i];
        }
    }
}

template <int run>
ND_INLINE TOTAL F(scan_total)(const scan_settings *settings, const T (&values)[run]) {
    TOTAL total = values[0];
#pragma unroll
    for (int i = 1; i < run; i++) {
        total = F(scan_fold)(settings, total, values[i]);
    }
    return total;
}

/* Replaces the values by their running totals, which start from `total`. */
template <int run>
ND_INLINE void F(scan_run)(const scan_settings *settings, TOTAL total, T (&values)[run]) {
#pragma unroll
    for (int i = 0; i < run; i++) {
        TOTAL next = F(scan_fold)(settings, total, values[i]);
        values[i] = (T)(settings->exclusive ? total : next);
        total = next;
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
ND_INLINE void F(scan_warp)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const scan_settings *settings, int64_t index) {
    int lane = (int)nd_split_index(&index, 32);
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    int64_t row = index * in[0].shape[1] + span.first;
    TOTAL carry = F(scan_carry)(in, settings, index, piece, 0);
    for (int64_t done = lane; done - lane < span.count; done += 32 * row_run) {
        int64_t place = row + done * span.step;
        int64_t count = (span.count - done + 31) / 32;
        T values[row_run];
        F(scan_load)(in[0], settings, place, 32 * span.step, count, values);
        F(scan_deal)(lane, true, values);
        TOTAL total = F(scan_total)(settings, values);
#pragma unroll
        for (int distance = 1; distance < 32; distance *= 2) {
            TOTAL earlier = __shfl_up_sync(~0U, total, distance);
            total = lane >= distance ? F(scan_fold)(settings, earlier, total) : total;
        }
        total = F(scan_fold)(settings, carry, total);
        TOTAL previous = __shfl_up_sync(~0U, total, 1);
        F(scan_run)(settings, lane > 0 ? previous : carry, values);
        carry = __shfl_sync(~0U, total, 31);
        F(scan_deal)(lane, false, values);
        F(scan_store)(out[0], settings, place, 32 * span.step, count, values);
    }
}

/* Scans 32 columns, of which each warp takes the next run. An index is [outer, piece, group of
 * columns, thread of the block]. */
ND_INLINE void F(scan_block)(const nd_body_tensor *in, const nd_body_tensor *out,
                             const scan_settings *settings, int64_t index) {
    constexpr int warps = ND_BODY_THREADS / 32;
    __shared__ TOTAL of_each_round[2][warps][32];
    int lane = (int)nd_split_index(&index, 32);
    int warp = (int)nd_split_index(&index, warps);
    int64_t inner = in[0].shape[2];
    int64_t column = 32 * nd_split_index(&index, (inner + 31) / 32) + lane;
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    int64_t pitch = span.step * inner;
    int64_t place =
        (index * in[0].shape[1] + span.first) * inner + warp * column_run * pitch + column;
    int64_t count = column < inner ? span.count - warp * column_run : 0;
    TOTAL carry = column < inner ? F(scan_carry)(in, settings, index, piece, column) : 0;
    for (int64_t round = 0; round * warps * column_run < span.count; round++) {
        T values[column_run];
        F(scan_load)(in[0], settings, place, pitch, count, values);
        TOTAL(*totals)[32] = of_each_round[round & 1];
        totals[warp][lane] = F(scan_total)(settings, values);
        __syncthreads();
        TOTAL start = carry;
#pragma unroll
        for (int other = 0; other < warps; other++) {
            start = other == warp ? carry : start;
            carry = F(scan_fold)(settings, carry, totals[other][lane]);
        }
        F(scan_run)(settings, start, values);
        F(scan_store)(out[0], settings, place, pitch, count, values);
        place += warps * column_run * pitch;
        count -= warps * column_run;
    }
}
