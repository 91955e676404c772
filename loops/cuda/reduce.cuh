/* Walks a reduction. The first ND_KEPT_RANK axes are kept, and the rest are reduced.
 *
 * A team of threads shares each output. Neighbouring threads always take neighbours in memory: they
 * are one team if the fastest axis is reduced (ND_INNER), and of different teams if it is kept. A
 * grid with more than one row splits the reduced axes, and each row writes partial results for a
 * second launch to fold. Nothing is atomic, so the order of folding is fixed. */
#include "loops/cuda/points.cuh"

typedef ND_PASTE(nd_, ND_VALUE) nd_value;
typedef ND_PASTE(nd_, ND_TOTAL) nd_total;

constexpr int outputs_per_thread = ND_INNER ? 1 : ND_VECTOR;
constexpr int reduced_vector = ND_INNER ? ND_VECTOR : 1;
constexpr int warp_size = 32;

/* Most GPUs are slow at float64, so a sum adds one round's lanes before it widens them. */
#if ND_SUMS_FLOATS
typedef nd_value nd_round_total;
#else
typedef nd_total nd_round_total;
#endif

/* A thread's running result. A float64 sum has no wider type, so it carries its rounding error. */
struct nd_running {
    nd_total total;
    nd_total excess;
};

ND_INLINE void nd_include(nd_running &running, nd_round_total value) {
    if constexpr (ND_SUMS_FLOATS && sizeof value == sizeof(double)) {
        nd_total term = value - running.excess;
        nd_total total = running.total + term;
        nd_total excess = (total - running.total) - term;
        running = {total, excess - excess == 0 ? excess : 0}; /* an infinity has no error */
    } else {
        running.total = ND_FOLD(running.total, value);
    }
}

/* Folds `count` lanes pairwise: `first`, and every outputs_per_thread-th after it. */
template <int count>
ND_INLINE nd_round_total nd_fold_lanes(const nd_points &points, const nd_lanes<nd_value> &values,
                                       int first, nd_value identity) {
    if constexpr (count == 1) {
        return points.live[first / ND_VECTOR] ? values.at[first] : identity;
    } else {
        int middle = first + count / 2 * outputs_per_thread;
        return ND_FOLD(nd_fold_lanes<count / 2>(points, values, first, identity),
                       nd_fold_lanes<count / 2>(points, values, middle, identity));
    }
}

/* Gives the first of each team, whose threads are `pitch` apart, the fold of the team's totals. */
ND_INLINE nd_total nd_fold_team(nd_total total, unsigned team, unsigned pitch) {
    __shared__ nd_total totals[ND_THREADS];
#pragma unroll 1
    for (unsigned distance = team * pitch / 2; distance >= pitch; distance /= 2) {
        if (distance >= warp_size) {
            __syncthreads();
            totals[threadIdx.x] = total;
            __syncthreads();
            total = ND_FOLD(total, totals[threadIdx.x ^ distance]);
        } else {
            total = ND_FOLD(total, __shfl_xor_sync(~0U, total, distance));
        }
    }
    return total;
}

ND_INLINE void nd_write_total(const nd_parameters &parameters, nd_count output, nd_total total) {
    if (gridDim.y > 1) {
        ((nd_total *)parameters.partials)[blockIdx.y * parameters.kept_count + output] = total;
        return;
    }
    auto element = ND_FINISH((nd_value)total);
    nd_place place = nd_locate<0, ND_KEPT_RANK>(parameters, {}, output);
    ((decltype(element) *)parameters.operands[ND_OUTPUT]
         .data)[(nd_offset)place.offsets[ND_OUTPUT]] = element;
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

    nd_value identity = parameters.constants[ND_CONSTANTS].ND_VALUE;
    nd_running running[outputs_per_thread];
#pragma unroll
    for (int i = 0; i < outputs_per_thread; i++) {
        running[i] = {identity, 0};
    }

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
                       nd_fold_lanes<lane_count / outputs_per_thread>(points, values, i, identity));
        }
    }

#pragma unroll
    for (int i = 0; i < outputs_per_thread; i++) {
        nd_total total = nd_fold_team(running[i].total, team, ND_INNER ? 1 : teams);
        if (has_output && member == 0) {
            nd_write_total(parameters, output + i, total);
        }
    }
}
