/* Launches loops/cuda/lstm.cuh for each time, after cuBLAS has multiplied the inputs of all. */
#include "blas/cuda/lstm_steps.h"

#include "blas/matmul.h"
#include "helpers/dtype.h"
#include "helpers/gpu.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "loops/cuda/lstm.cuh"
#include "loops/products/lstm.h"

enum {
    MOST_WORK = 1 << 26, /* batch * units * units, beyond which a step's product wants cuBLAS */
    MOST_EXAMPLES = 65535 * ND_LSTM_TILE_EXAMPLES
};

nd_cuda_kernel nd_cuda_lstm_step(nd_dtype dtype, bool backward) {
    return (nd_cuda_kernel){
        "loops/cuda/lstm.cuh",
        backward ? "nd_lstm_backward" : "nd_lstm_forward",
        {{"ND_TYPE", nd_cuda_types[dtype].name, 0},
         {dtype == ND_FLOAT32 ? "ND_WANTS_float32" : "ND_WANTS_float64", NULL, 1}}};
}

/* Offers cuBLAS the product of the inputs and their weights, or else runs it. */
static nd_status multiply_inputs(const nd_launch *launch, bool runs) {
    const nd_tensor *input = &launch->inputs[ND_PASS_INPUT];
    const nd_tensor *weights = &launch->inputs[ND_PASS_INPUT_WEIGHTS];
    int64_t rows = input->shape[0] * input->shape[1];
    int64_t depth = weights->shape[0];
    int64_t columns = weights->shape[1];
    const int64_t shapes[3][3] = {{1, rows, depth}, {1, depth, columns}, {1, rows, columns}};
    const int64_t strides[3][3] = {
        {0, depth, 1}, {0, weights->strides[0], weights->strides[1]}, {0, columns, 1}};
    void *const data[] = {input->data, weights->data, launch->outputs[ND_PASS_SUMS].data};
    nd_tensor matrices[3];
    for (int index = 0; index < 3; index++) {
        matrices[index] =
            (nd_tensor){data[index], input->dtype, 3, shapes[index], strides[index], NULL};
    }
    nd_launch product = {launch->device, NULL, 0, matrices, 2, matrices + 2, 1, launch->precision};
    if (runs) {
        return nd_cublas_matmul.run(&product);
    }
    return nd_cublas_matmul.accepts(&product) ? ND_OK : ND_UNAVAILABLE;
}

static bool accepts_pass(const nd_launch *launch, bool backward) {
    const nd_tensor *weights = &launch->inputs[ND_PASS_WEIGHTS];
    int64_t batch = launch->outputs[ND_PASS_SUMS].shape[1];
    int64_t units = weights->shape[0];
    return launch->device != ND_CPU && nd_lstm_pass_fits(launch, backward) &&
           (weights->shape[backward] == 1 || weights->strides[backward] == 1) &&
           batch <= MOST_EXAMPLES && (double)batch * (double)units * (double)units <= MOST_WORK;
}

static void *at_time(const nd_tensor *sequence, int64_t time) {
    int64_t count = sequence->shape[1] * sequence->shape[2];
    return (char *)sequence->data + time * count * (int64_t)nd_dtype_size(sequence->dtype);
}

static nd_status copy_states(const nd_launch *launch) {
    const nd_tensor *given = &launch->inputs[ND_PASS_GIVEN_OUTPUT];
    size_t bytes = (size_t)(given->shape[0] * given->shape[1]) * nd_dtype_size(given->dtype);
    ND_TRY(nd_gpu_copy(launch->device, launch->outputs[ND_PASS_OUTPUTS].data, given->data, bytes));
    return nd_gpu_copy(launch->device, launch->outputs[ND_PASS_CELLS].data,
                       launch->inputs[ND_PASS_GIVEN_CELL].data, bytes);
}

/* The step has its own addresses, but for the mask's. */
static nd_status take_step(const nd_launch *launch, bool backward, int64_t time,
                           nd_lstm_gpu_step step) {
    const nd_tensor *weights = &launch->inputs[ND_PASS_WEIGHTS];
    step.settings = *(const nd_lstm_settings *)launch->settings;
    if (step.settings.mask != ND_LSTM_UNMASKED && time >= 0) {
        step.mask = at_time(&launch->inputs[ND_PASS_MASK], time);
    }
    step.weights = weights->data;
    step.leading = weights->strides[!backward];
    step.batch = (int)launch->outputs[ND_PASS_SUMS].shape[1];
    step.units = (int)weights->shape[0];
    nd_cuda_kernel kernel = nd_cuda_lstm_step(weights->dtype, backward);
    nd_cuda_grid grid = {{nd_divide_up(step.units, ND_LSTM_TILE_UNITS),
                          nd_divide_up(step.batch, ND_LSTM_TILE_EXAMPLES)},
                         ND_LSTM_THREADS,
                         0};
    return nd_cuda_launch(launch->device, &kernel, &grid, ND_BYTES_OF(step));
}

static nd_status run_forward(const nd_launch *launch) {
    const nd_tensor *out = launch->outputs;
    ND_TRY(multiply_inputs(launch, true));
    ND_TRY(copy_states(launch));
    for (int64_t time = 0; time < out[ND_PASS_SUMS].shape[0]; time++) {
        ND_TRY(take_step(launch, false, time,
                         (nd_lstm_gpu_step){.factor = at_time(&out[ND_PASS_OUTPUTS], time),
                                            .added = launch->inputs[ND_PASS_BIAS].data,
                                            .old_cell = at_time(&out[ND_PASS_CELLS], time),
                                            .sums = at_time(&out[ND_PASS_SUMS], time),
                                            .output = at_time(&out[ND_PASS_OUTPUTS], time + 1),
                                            .cell = at_time(&out[ND_PASS_CELLS], time + 1)}));
    }
    return ND_OK;
}

/* The product needs all units of the later step, so it opens the earlier one. Time -1 has only
 * that. */
static nd_status run_backward(const nd_launch *launch) {
    const nd_tensor *in = launch->inputs;
    const nd_tensor *out = launch->outputs;
    ND_TRY(copy_states(launch));
    const void *later = NULL;
    for (int64_t time = out[ND_PASS_SUMS].shape[0] - 1; time >= -1; time--) {
        nd_lstm_gpu_step step = {
            .factor = later, .output = out[ND_PASS_OUTPUTS].data, .cell = out[ND_PASS_CELLS].data};
        if (time >= 0) {
            step.added = at_time(&in[ND_PASS_GRADIENTS], time);
            step.saved_sums = at_time(&in[ND_PASS_SAVED_SUMS], time);
            step.old_cell = at_time(&in[ND_PASS_SAVED_CELLS], time);
            later = step.sums = at_time(&out[ND_PASS_SUMS], time);
        }
        ND_TRY(take_step(launch, true, time, step));
    }
    return ND_OK;
}

static bool accepts_forward(const nd_launch *launch) {
    return accepts_pass(launch, false) && multiply_inputs(launch, false) == ND_OK;
}

static bool accepts_backward(const nd_launch *launch) {
    return accepts_pass(launch, true);
}

const nd_kernel nd_cuda_lstm = {
    .name = "cuda_lstm", .accepts = accepts_forward, .run = run_forward};
const nd_kernel nd_cuda_lstm_gradient = {
    .name = "cuda_lstm_gradient", .accepts = accepts_backward, .run = run_backward};
