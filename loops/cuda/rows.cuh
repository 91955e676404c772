/* Walks a program that folds rows on its way. The first ND_KEPT_RANK axes tell the rows apart. A
 * team of neighbouring threads holds a whole row in its lanes, so the row is read once. */
#include "loops/cuda/bounds.cuh"
#include "loops/cuda/folds.cuh"

template <class Fold>
ND_INLINE nd_lanes<typename Fold::value> nd_fold_row(const nd_points &points,
                                                     const nd_lanes<typename Fold::value> &values) {
    return nd_repeat((typename Fold::value)nd_fold_team<Fold>(
        nd_fold_lanes<Fold, lane_count, 1>(points, values, 0), (unsigned)points.parameters.team,
        1));
}

/* The barrier lets the whole team read the old value first. */
template <int operand, class Element>
ND_INLINE void nd_store_for_row(const nd_points &points, const nd_lanes<Element> &elements) {
    __syncthreads();
    if (points.live[0] && (threadIdx.x & (points.parameters.team - 1)) == 0) {
        *nd_address<operand, Element>(points, 0) = elements.at[0];
    }
}

ND_INLINE void nd_program(const nd_points &points);

extern "C" __global__ void __launch_bounds__(ND_THREADS,
                                             lane_count < 32 ? ND_LEAST_BLOCKS(ND_THREADS) : 0)
    nd_rows(const nd_parameters parameters) {
    unsigned team = (unsigned)parameters.team; /* a power of two */
    unsigned shift = __ffs(team) - 1;
    nd_count row = (nd_count)blockIdx.x * (ND_THREADS >> shift) + (threadIdx.x >> shift);
    nd_count length =
        row < (nd_count)parameters.kept_count ? (nd_count)parameters.reduced_count : 0;
    nd_place origin = nd_locate<0, ND_KEPT_RANK>(parameters, {}, row);
    nd_points points = {parameters};
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        nd_count point = (group * team + (threadIdx.x & (team - 1))) * ND_VECTOR;
        points.live[group] = point < length;
        points.places[group] = nd_locate<ND_KEPT_RANK, ND_RANK>(parameters, origin, point);
    }
    nd_program(points);
}
