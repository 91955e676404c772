/* How a thread folds its lanes, and a team of threads their totals. Nothing here is atomic, so the
 * order is fixed. A Fold, which source.c writes, has
 *
 *   value, total   the type of the terms, and that of their totals
 *   sums_floats
 *   identity()
 *   fold(x, y)     which takes terms and totals alike */
#ifndef ND_LOOPS_CUDA_FOLDS_CUH
#define ND_LOOPS_CUDA_FOLDS_CUH

#include "loops/cuda/points.cuh"

constexpr int warp_size = 32;

/* Folds `count` lanes pairwise: `first`, and every `pitch`-th after it. Most GPUs are slow at
 * float64, so a sum adds its lanes before it widens them. */
template <class Fold, int count, int pitch>
ND_INLINE auto nd_fold_lanes(const nd_points &points, const nd_lanes<typename Fold::value> &values,
                             int first) {
    if constexpr (count > 1) {
        return Fold::fold(nd_fold_lanes<Fold, count / 2, pitch>(points, values, first),
                          nd_fold_lanes<Fold, count - count / 2, pitch>(points, values,
                                                                        first + count / 2 * pitch));
    } else {
        auto value = points.live[first / ND_VECTOR] ? values.at[first] : Fold::identity();
        if constexpr (Fold::sums_floats) {
            return value;
        } else {
            return (typename Fold::total)value;
        }
    }
}

/* Gives each of a team's threads, which are `pitch` apart, the fold of their totals. All of the
 * block's threads must call it. */
template <class Fold>
ND_INLINE typename Fold::total nd_fold_team(typename Fold::total total, unsigned team,
                                            unsigned pitch) {
    __shared__ typename Fold::total totals[ND_THREADS];
    unsigned span = team * pitch;
#pragma unroll
    for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        if (distance >= pitch && distance < span) {
            total = Fold::fold(total, __shfl_xor_sync(~0U, total, distance));
        }
    }
    unsigned step = max(pitch, warp_size);
    if (span > step) {
        __syncthreads();
        totals[threadIdx.x] = total;
        __syncthreads();
        unsigned first = (threadIdx.x & ~(span - 1)) + (threadIdx.x & (pitch - 1));
        total = totals[first];
        for (unsigned other = step; other < span; other += step) {
            total = Fold::fold(total, totals[first + other]);
        }
    }
    return total;
}

#endif
