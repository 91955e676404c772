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
    int unused; /* so that there is no padding */
} nd_lstm_gpu_step;

#ifdef __CUDACC_RTC__
#include "loops/formulas/instances.h"

#define OF_TYPE(name) ND_PASTE(name##_, ND_TYPE)
#define REAL OF_TYPE(nd)
#include "loops/bodies/lstm_unit.h"

/* Gives each lane the warp's total of one of the sums. In each round a lane keeps half of those
 * that are left, and gives its partner the other half. */
template <int half> ND_INLINE REAL nd_deal_sums(REAL (&sums)[32]) {
    bool upper = (threadIdx.x & half) != 0;
#pragma unroll
    for (int at = 0; at < half; at++) {
        REAL low = sums[at];
        REAL high = sums[at + half];
        sums[at] = (upper ? high : low) + __shfl_xor_sync(~0U, upper ? low : high, half);
    }
    if constexpr (half > 1) {
        return nd_deal_sums<half / 2>(sums);
    } else {
        return sums[0];
    }
}

/* Loads the lane's next elements of each row. Rows past the last repeat it. */
template <int rows, int rounds>
ND_INLINE void nd_load_rows(const REAL *first, int64_t stride, int count, int left,
                            REAL (&values)[rows][rounds]) {
#pragma unroll
    for (int row = 0; row < rows; row++) {
        const REAL *elements = first + min(row, count - 1) * stride;
#pragma unroll
        for (int round = 0; round < rounds; round++) {
            values[row][round] = 32 * round < left ? elements[32 * round] : 0;
        }
    }
}

/* Gives the lane's element of the tile, from rows that each have `depth` contiguous elements. */
ND_INLINE REAL nd_multiply_tile(const REAL *left, int64_t left_stride, int examples,
                                const REAL *right, int64_t right_stride, int units, int depth) {
    constexpr int rounds = 32 / sizeof(REAL); /* whose loads are in flight together */
    REAL sums[32] = {};
#pragma unroll 1
    for (int step = threadIdx.x % 32; step < depth; step += 32 * rounds) {
        REAL values[ND_LSTM_TILE_EXAMPLES][rounds];
        REAL weights[ND_LSTM_TILE_UNITS][rounds];
        nd_load_rows(left + step, left_stride, examples, depth - step, values);
        nd_load_rows(right + step, right_stride, units, depth - step, weights);
#pragma unroll
        for (int round = 0; round < rounds; round++) {
#pragma unroll
            for (int at = 0; at < 32; at++) {
                sums[at] = fma(values[at / ND_LSTM_TILE_UNITS][round],
                               weights[at % ND_LSTM_TILE_UNITS][round], sums[at]);
            }
        }
    }
    return nd_deal_sums<16>(sums);
}

/* The unit that a lane of the first warp finishes. Its operands are loaded ahead of the product. */
struct nd_lstm_unit {
    bool is_own;
    int columns[ND_LSTM_PARTS];
    int64_t in_sums; /* the start of its example's */
    int64_t in_state;
    REAL scale;
    bool held;
};

ND_INLINE nd_lstm_unit nd_find_unit(const nd_lstm_gpu_step &job) {
    int example = blockIdx.y * ND_LSTM_TILE_EXAMPLES + threadIdx.x % 32 / ND_LSTM_TILE_UNITS;
    int unit = blockIdx.x * ND_LSTM_TILE_UNITS + threadIdx.x % ND_LSTM_TILE_UNITS;
    nd_lstm_unit own = {threadIdx.x < 32 && example < job.batch && unit < job.units};
    example = min(example, job.batch - 1);
    unit = min(unit, job.units - 1);
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        own.columns[part] = job.settings.places[part] * job.units + unit;
    }
    own.in_sums = (int64_t)example * ND_LSTM_PARTS * job.units;
    own.in_state = (int64_t)example * job.units + unit;
    own.scale = job.mask != nullptr ? ((const REAL *)job.mask)[example] : 1;
    own.held = job.settings.mask == ND_LSTM_HELD && own.scale == 0;
    return own;
}

ND_INLINE REAL nd_operand_of(const nd_lstm_unit &own, const void *operand, int64_t place) {
    return own.is_own && operand != nullptr ? ((const REAL *)operand)[place] : 0;
}

/* Gives each part's share of the recurrent product, for the lane's unit. */
template <bool backward>
ND_INLINE void nd_share_product(const nd_lstm_gpu_step &job, REAL shares[ND_LSTM_PARTS]) {
    __shared__ REAL products[ND_LSTM_PARTS][32];
    int first_example = blockIdx.y * ND_LSTM_TILE_EXAMPLES;
    int first_unit = blockIdx.x * ND_LSTM_TILE_UNITS;
    int64_t quarter = (int64_t)(threadIdx.x / 32) * job.units;
    int64_t width = (int64_t)(backward ? ND_LSTM_PARTS : 1) * job.units;
    const REAL *left = (const REAL *)job.factor + first_example * width + (backward ? quarter : 0);
    const REAL *right = (const REAL *)job.weights + first_unit * job.leading +
                        quarter * (backward ? 1 : job.leading);
    products[threadIdx.x / 32][threadIdx.x % 32] =
        nd_multiply_tile(left, width, job.batch - first_example, right, job.leading,
                         job.units - first_unit, job.factor != nullptr ? job.units : 0);
    __syncthreads();
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        shares[part] = products[job.settings.places[part]][threadIdx.x % 32];
    }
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
    nd_lstm_unit own = nd_find_unit(job);
    REAL old_output = nd_operand_of(own, job.factor, own.in_state);
    REAL old_cell = nd_operand_of(own, job.old_cell, own.in_state);
    REAL parts[ND_LSTM_PARTS];
    REAL bias[ND_LSTM_PARTS];
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        parts[part] = nd_operand_of(own, job.sums, own.in_sums + own.columns[part]);
        bias[part] = nd_operand_of(own, job.added, own.columns[part]);
    }
    REAL shares[ND_LSTM_PARTS];
    nd_share_product<false>(job, shares);
    if (!own.is_own) {
        return;
    }
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        parts[part] = parts[part] + shares[part] + bias[part];
        ((REAL *)job.sums)[own.in_sums + own.columns[part]] = parts[part];
    }
    REAL cell = nd_open_parts(parts, old_cell);
    REAL output = parts[ND_OUTPUT_GATE] * OF_TYPE(nd_tanh)(cell);
    ((REAL *)job.cell)[own.in_state] = own.held ? old_cell : cell * own.scale;
    ((REAL *)job.output)[own.in_state] = own.held ? old_output : output * own.scale;
}

/* A step that was held passes its gradients on, with those that were given to it. */
extern "C" __global__ void __launch_bounds__(ND_LSTM_THREADS)
    nd_lstm_backward(const nd_lstm_gpu_step job) {
    nd_lstm_unit own = nd_find_unit(job);
    REAL of_output = nd_operand_of(own, job.output, own.in_state);
    REAL of_cell = nd_operand_of(own, job.cell, own.in_state);
    REAL given = nd_operand_of(own, job.added, own.in_state);
    REAL old_cell = nd_operand_of(own, job.old_cell, own.in_state);
    REAL parts[ND_LSTM_PARTS];
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        parts[part] = nd_operand_of(own, job.saved_sums, own.in_sums + own.columns[part]);
    }
    REAL shares[ND_LSTM_PARTS];
    nd_share_product<true>(job, shares);
    if (!own.is_own) {
        return;
    }
    of_output += (shares[0] + shares[1]) + (shares[2] + shares[3]) + given;
    REAL sums[ND_LSTM_PARTS] = {};
    if (job.sums != nullptr && !own.held) {
        REAL squashed = OF_TYPE(nd_tanh)(nd_open_parts(parts, old_cell));
        of_cell = OF_TYPE(nd_undo_lstm_unit)(parts, old_cell, squashed, of_output * own.scale,
                                             of_cell * own.scale, sums);
        of_output = 0;
    }
    ((REAL *)job.output)[own.in_state] = of_output;
    ((REAL *)job.cell)[own.in_state] = of_cell;
#pragma unroll
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        if (job.sums != nullptr) {
            ((REAL *)job.sums)[own.in_sums + own.columns[part]] = sums[part];
        }
    }
}
#endif

#endif
