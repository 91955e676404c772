/* Walks a reduction. The first ND_KEPT_RANK axes are kept, and the rest are reduced.
 *
 * A team of threads shares each output. Neighbouring threads always take neighbours in memory: they
 * are one team if the fastest axis is reduced (ND_INNER), and of different teams if it is kept. A
 * grid with more than one row splits the reduced axes, and each row writes partial results. The
 * block that finishes last folds them, or else a second launch does, always in the same order. */
#include "loops/cuda/folds.cuh"

typedef nd_fold_0 nd_fold;
typedef nd_fold::value nd_value;
typedef nd_fold::total nd_total;

constexpr int outputs_per_thread = ND_INNER ? 1 : ND_VECTOR;
constexpr int reduced_vector = ND_INNER ? ND_VECTOR : 1;

/* A thread's running result. A float64 sum has no wider type, so it carries its rounding error. */
struct nd_running {
    nd_total total = nd_fold::identity();
    nd_total excess = 0;
};

ND_INLINE void nd_include(nd_running &running, nd_total value) {
    if constexpr (nd_fold::sums_floats && sizeof(nd_value) == sizeof(double)) {
        nd_total term = value - running.excess;
        nd_total total = running.total + term;
        nd_total excess = (total - running.total) - term;
        running = {total, excess - excess == 0 ? excess : 0}; /* an infinity has no error */
    } else {
        running.total = nd_fold::fold(running.total, value);
    }
}

ND_INLINE void nd_write_total(const nd_parameters &parameters, nd_count output, nd_total total) {
    auto element = ND_FINISH((nd_value)total);
    nd_place place = nd_locate<0, ND_KEPT_RANK>(parameters, {}, output);
    ((decltype(element) *)parameters.operands[ND_OUTPUT]
         .data)[(nd_offset)place.offsets[ND_OUTPUT]] = element;
}

/* Whether all other blocks of this one's column have written their partial results. The count is
 * back at zero afterwards. */
ND_INLINE bool nd_arrives_last(const nd_parameters &parameters) {
    __threadfence();
    __syncthreads();
    bool last = threadIdx.x == 0 &&
                atomicInc(&parameters.arrivals[blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
    __threadfence();
    return __syncthreads_or(last);
}

ND_INLINE nd_lanes<nd_value> nd_program(const nd_points &points);

extern "C" __global__ void __launch_bounds__(ND_THREADS) nd_reduce(const nd_parameters parameters) {
    unsigned team = (unsigned)parameters.team; /* a power of two */
    unsigned teams = ND_THREADS >> (__ffs(team) - 1);
    unsigned fast_count = ND_INNER ? team : teams;
    unsigned fast = threadIdx.x & (fast_count - 1);
    unsigned slow = threadIdx.x >> (__ffs(fast_count) - 1);
    unsigned member = ND_INNER ? fast : slow;
    nd_count output =
        ((nd_count)blockIdx.x * teams + (ND_INNER ? slow : fast)) * outputs_per_thread;
    bool has_output = output < (nd_count)parameters.kept_count;
    nd_place origin = nd_locate<0, ND_KEPT_RANK>(parameters, {}, output);

    nd_running running[outputs_per_thread];
    nd_count end = has_output ? (nd_count)parameters.reduced_count : 0;
    nd_count group_step = team * reduced_vector;
    nd_count start = (nd_count)blockIdx.y * ND_GROUPS * group_step + member * reduced_vector;
#pragma unroll 1
    for (nd_count index = start; index < end; index += gridDim.y * ND_GROUPS * group_step) {
        nd_points points = {parameters};
#pragma unroll
        for (int group = 0; group < ND_GROUPS; group++) {
            nd_count point = index + group * group_step;
            points.live[group] = point < end;
            points.places[group] = nd_locate<ND_KEPT_RANK, ND_RANK>(parameters, origin, point);
        }
        nd_lanes<nd_value> values = nd_program(points);
#pragma unroll
        for (int i = 0; i < outputs_per_thread; i++) {
            nd_include(running[i],
                       nd_fold_lanes<nd_fold, lane_count / outputs_per_thread, outputs_per_thread>(
                           points, values, i));
        }
    }

    nd_total *partials = (nd_total *)parameters.partials + output;
    bool is_partial = gridDim.y > 1;
#pragma unroll 1
    while (true) {
#pragma unroll
        for (int i = 0; i < outputs_per_thread; i++) {
            nd_total total = nd_fold_team<nd_fold>(running[i].total, team, ND_INNER ? 1 : teams);
            if (has_output && member == 0 && is_partial) {
                partials[blockIdx.y * parameters.kept_count + i] = total;
            } else if (has_output && member == 0) {
                nd_write_total(parameters, output + i, total);
            }
            running[i] = {};
        }
        if (!is_partial || parameters.arrivals == nullptr || !nd_arrives_last(parameters)) {
            return;
        }
        is_partial = false;
#pragma unroll 4
        for (unsigned row = has_output ? member : gridDim.y; row < gridDim.y; row += team) {
#pragma unroll
            for (int i = 0; i < outputs_per_thread; i++) {
                nd_include(running[i], __ldcg(&partials[row * parameters.kept_count + i]));
            }
        }
    }
}
