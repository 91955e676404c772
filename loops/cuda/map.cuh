/* Walks a map in memory order. Neighbouring threads take neighbouring vectors. */
#include "loops/cuda/points.cuh"

ND_INLINE void nd_program(const nd_points &points);

extern "C" __global__ void __launch_bounds__(ND_THREADS) nd_map(const nd_parameters parameters) {
    nd_points points = {parameters};
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        nd_count index =
            (((nd_count)blockIdx.x * ND_GROUPS + group) * ND_THREADS + threadIdx.x) * ND_VECTOR;
        points.live[group] = index < (nd_count)parameters.kept_count;
        points.places[group] = nd_locate<0, ND_RANK>(parameters, {}, index);
    }
    nd_program(points);
}
