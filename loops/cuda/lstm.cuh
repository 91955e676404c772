/* One step of an LSTM on a GPU, in either direction. A block takes a tile of examples and units.
 * Each of its warps forms one part's share of the recurrent product, with a lane for each 32nd step
 * of the depth, and the first warp then finishes the tile's units. */
#ifndef ND_LOOPS_CUDA_LSTM_CUH
#define ND_LOOPS_CUDA_LSTM_CUH

#include "loops/bodies/lstm_parts.h"
#include "loops/formulas/prelude.h"

enum {
    ND_LSTM_TILE_EXAMPLES = 8,
    ND_LSTM_TILE_UNITS = 4,
    ND_LSTM_THREADS = 32 * ND_LSTM_PARTS
};

/* Each address is that of the step's own time, or null where it has no such work. */
typedef struct nd_lstm_gpu_step {
    const void *factor; /* the outputs before it; backward, the next step's gradient for the sums */
    const void *weights; /* with the depth contiguous */
    const void *added;   /* the bias; backward, the gradient that was given for the output */
    const void *saved_sums;
    const void *old_cell;
    const void *mask;
    void *sums;
    void *output; /* backward, this and the cell hold the gradients that later steps gave them */
    void *cell;
    int64_t leading; /* of the weights */
    int batch;
    int units;
    nd_lstm_settings settings;
} nd_lstm_gpu_step;

#ifdef __CUDACC_RTC__
#include "loops/formulas/instances.h"

#define OF_TYPE(name) ND_PASTE(name##_, ND_TYPE)
#define REAL OF_TYPE(nd)
#include "loops/bodies/lstm_unit.h"

/* Gives the lane's element of the tile, from rows that each have `depth` contiguous elements. */
ND_INLINE REAL nd_multiply_tile(const REAL *left, int64_t left_stride, int examples,
                                const REAL *right, int64_t right_stride, int units, int depth) {
    int lane = threadIdx.x % 32;
    REAL sums[32] = {};
#pragma unroll 4
    for (int step = lane; step < depth; step += 32) {
        REAL weights[ND_LSTM_TILE_UNITS];
#pragma unroll
        for (int unit = 0; unit < ND_LSTM_TILE_UNITS; unit++) {
            weights[unit] = right[min(unit, units - 1) * right_stride + step];
        }
#pragma unroll
        for (int at = 0; at < 32; at++) {
            REAL value = left[min(at / ND_LSTM_TILE_UNITS, examples - 1) * left_stride + step];
            sums[at] = fma(value, weights[at % ND_LSTM_TILE_UNITS], sums[at]);
        }
    }
    /* Each round, a lane keeps half of its sums and gives its partner the other half. */
#pragma unroll
    for (int half = 16; half > 0; half /= 2) {
#pragma unroll
        for (int at = 0; at < half; at++) {
            REAL given = lane & half ? sums[at] : sums[at + half];
            sums[at] =
                (lane & half ? sums[at + half] : sums[at]) + __shfl_xor_sync(~0U, given, half);
        }
    }
    return sums[0];
}

/* What one thread of the first warp finishes. */
struct nd_lstm_unit {
    REAL products[ND_LSTM_PARTS];
    int64_t in_sums[ND_LSTM_PARTS];
    int64_t in_state;
    REAL scale;
    bool held;
};

/* Says whether the thread has a unit to finish. */
template <bool backward>
ND_INLINE bool nd_share_product(const nd_lstm_gpu_step &job, nd_lstm_unit &own) {
    __shared__ REAL products[ND_LSTM_PARTS][32];
    int first_example = blockIdx.y * ND_LSTM_TILE_EXAMPLES;
    int first_unit = blockIdx.x * ND_LSTM_TILE_UNITS;
    int64_t quarter = (int64_t)(threadIdx.x / 32) * job.units;
    int64_t width = (int64_t)(backward ? ND_LSTM_PARTS : 1) * job.units;
    products[threadIdx.x / 32][threadIdx.x % 32] =
        job.factor == nullptr
            ? 0
            : nd_multiply_tile((const REAL *)job.factor + first_example * width +
                                   (backward ? quarter : 0),
                               width, job.batch - first_example,
                               (const REAL *)job.weights + first_unit * job.leading +
                                   quarter * (backward ? 1 : job.leading),
                               job.leading, job.units - first_unit, job.units);
    __syncthreads();
    int64_t example = first_example + threadIdx.x / ND_LSTM_TILE_UNITS;
    int unit = first_unit + threadIdx.x % ND_LSTM_TILE_UNITS;
    if (threadIdx.x >= 32 || example >= job.batch || unit >= job.units) {
        return false;
    }
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        own.products[part] = products[job.settings.places[part]][threadIdx.x];
        own.in_sums[part] =
            (example * ND_LSTM_PARTS + job.settings.places[part]) * job.units + unit;
    }
    own.in_state = example * job.units + unit;
    own.scale = job.mask != nullptr ? ((const REAL *)job.mask)[example] : 1;
    own.held = job.settings.mask == ND_LSTM_HELD && own.scale == 0;
    return true;
}

/* Takes the sums through their activations, and gives the new cell. */
ND_INLINE REAL nd_open_parts(REAL parts[ND_LSTM_PARTS], REAL old_cell) {
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        parts[part] =
            part == ND_CANDIDATE ? OF_TYPE(nd_tanh)(parts[part]) : OF_TYPE(nd_sigmoid)(parts[part]);
    }
    return parts[ND_FORGET_GATE] * old_cell + parts[ND_INPUT_GATE] * parts[ND_CANDIDATE];
}

extern "C" __global__ void __launch_bounds__(ND_LSTM_THREADS)
    nd_lstm_forward(const nd_lstm_gpu_step job) {
    nd_lstm_unit own;
    if (!nd_share_product<false>(job, own)) {
        return;
    }
    REAL *sums = (REAL *)job.sums;
    REAL parts[ND_LSTM_PARTS];
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        int column = job.settings.places[part] * job.units + blockIdx.x * ND_LSTM_TILE_UNITS +
                     threadIdx.x % ND_LSTM_TILE_UNITS;
        parts[part] =
            sums[own.in_sums[part]] + own.products[part] + ((const REAL *)job.added)[column];
    }
    REAL old_cell = ((const REAL *)job.old_cell)[own.in_state];
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        sums[own.in_sums[part]] = parts[part];
    }
    REAL cell = nd_open_parts(parts, old_cell);
    ((REAL *)job.cell)[own.in_state] = own.held ? old_cell : cell * own.scale;
    ((REAL *)job.output)[own.in_state] =
        own.held ? ((const REAL *)job.factor)[own.in_state]
                 : parts[ND_OUTPUT_GATE] * OF_TYPE(nd_tanh)(cell) * own.scale;
}

/* A step that was held passes its gradients on, with those that were given to it. */
extern "C" __global__ void __launch_bounds__(ND_LSTM_THREADS)
    nd_lstm_backward(const nd_lstm_gpu_step job) {
    nd_lstm_unit own;
    if (!nd_share_product<true>(job, own)) {
        return;
    }
    REAL &output = ((REAL *)job.output)[own.in_state];
    REAL &cell = ((REAL *)job.cell)[own.in_state];
    REAL of_output =
        output + ((own.products[0] + own.products[1]) + (own.products[2] + own.products[3]));
    if (job.sums == nullptr) {
        output = of_output;
        return;
    }
    of_output += ((const REAL *)job.added)[own.in_state];
    REAL sums[ND_LSTM_PARTS] = {};
    if (!own.held) {
        REAL parts[ND_LSTM_PARTS];
#pragma unroll
        for (int part = 0; part < ND_LSTM_PARTS; part++) {
            parts[part] = ((const REAL *)job.saved_sums)[own.in_sums[part]];
        }
        REAL old_cell = ((const REAL *)job.old_cell)[own.in_state];
        REAL squashed = OF_TYPE(nd_tanh)(nd_open_parts(parts, old_cell));
        cell = OF_TYPE(nd_undo_lstm_unit)(parts, old_cell, squashed, of_output * own.scale,
                                          cell * own.scale, sums);
    }
    output = own.held ? of_output : 0;
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        ((REAL *)job.sums)[own.in_sums[part]] = sums[part];
    }
}
#endif

#endif
