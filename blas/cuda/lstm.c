/* The LSTM on cuDNN, with a cached description of each problem.
 *
 * cuDNN wants all parameters together, with each matrix transposed. The other operands are copied
 * into the same block as they are. Its launches, two for each step, then depend on one address
 * alone, and are soon replayed as a CUDA graph. */
#include "blas/lstm.h"

#include "blas/cuda/cudnn.h"
#include "helpers/cache.h"
#include "helpers/memory.h"
#include "helpers/replays.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "loops/loop.h"

#include <stdlib.h>
#include <string.h>

enum {
    GATES = 4,
    BIASES = 2,              /* cuDNN adds two, so its second stays zero */
    MOST_ELEMENTS = 1 << 28, /* cuDNN indexes its buffers, a few times the sums, with int */
    LEAST_WORK = 1 << 23,    /* batch * units * units; below it, lstm_steps.c launches less */
    MOST_STEPS = 65535,
    MOST_PLANS = 256,
    ALIGNMENT = 256
};

/* The parts of the block: the operands, their gradients, and cuDNN's own. */
enum {
    GRADIENTS = ND_LSTM_OPERANDS,
    WORKSPACE = 2 * ND_LSTM_OPERANDS,
    RESERVE, /* what the forward pass leaves for the backward one */
    PARTS
};

/* A cache's key, so it has no padding. */
typedef struct problem {
    nd_device device;
    nd_dtype dtype;
    int steps;
    int batch;
    int features;
    int units;
    int backward;
    int strict;
    int algorithm;
} problem;

typedef struct plan {
    void *dropout;
    void *network;
    void *input;
    void *outputs;
    void *state;
    size_t workspace_bytes;
    size_t reserve_bytes;
    size_t offsets[PARTS];
    size_t bytes;        /* of the block */
    nd_replays *replays; /* NULL if cuDNN refuses the problem */
} plan;

/* ---- Describing a problem ---- */

static size_t parameter_bytes(const problem *p) {
    size_t rows = (size_t)p->features + (size_t)p->units + BIASES;
    return rows * GATES * (size_t)p->units * nd_dtype_size(p->dtype);
}

typedef struct matrix {
    int64_t rows;
    int64_t columns;
} matrix;

static matrix matrix_of(const problem *p, int operand) {
    int64_t sums = (int64_t)GATES * p->units;
    int64_t positions = (int64_t)p->steps * p->batch;
    switch (operand) {
    case ND_LSTM_INPUT:
        return (matrix){positions, p->features};
    case ND_LSTM_INPUT_WEIGHTS:
        return (matrix){p->features, sums};
    case ND_LSTM_RECURRENT_WEIGHTS:
        return (matrix){p->units, sums};
    case ND_LSTM_BIAS:
        return (matrix){1, sums};
    case ND_LSTM_OUTPUTS:
        return (matrix){positions, p->units};
    default:
        return (matrix){p->batch, p->units};
    }
}

static bool is_parameter(int operand) {
    return operand >= ND_LSTM_INPUT_WEIGHTS && operand <= ND_LSTM_BIAS;
}

static void place(plan *made, int part, size_t bytes, bool aligned) {
    size_t step = aligned ? ALIGNMENT : 1;
    made->offsets[part] = (made->bytes + step - 1) / step * step;
    made->bytes = made->offsets[part] + bytes;
}

static void lay_out(const problem *p, plan *made) {
    for (int part = 0; part < (p->backward ? WORKSPACE : GRADIENTS); part++) {
        int operand = part % ND_LSTM_OPERANDS;
        matrix shape = matrix_of(p, operand);
        int64_t count = (operand == ND_LSTM_BIAS ? BIASES : shape.rows) * shape.columns;
        place(made, part, (size_t)count * nd_dtype_size(p->dtype),
              !is_parameter(operand) || operand == ND_LSTM_INPUT_WEIGHTS);
    }
    place(made, WORKSPACE, made->workspace_bytes, true);
    place(made, RESERVE, made->reserve_bytes, true);
}

static int mode_of(const problem *p) {
    return p->backward ? ND_CUDNN_FWD_MODE_TRAINING : ND_CUDNN_FWD_MODE_INFERENCE;
}

static nd_status describe_sequence(const problem *p, int width, void **descriptor) {
    ND_TRY(ND_CUDNN(cudnnCreateRNNDataDescriptor, descriptor));
    int *lengths = malloc((size_t)p->batch * sizeof *lengths);
    if (lengths == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for an LSTM's plan");
    }
    for (int example = 0; example < p->batch; example++) {
        lengths[example] = p->steps;
    }
    nd_status status = ND_CUDNN(cudnnSetRNNDataDescriptor, *descriptor, nd_cudnn_type(p->dtype),
                                ND_CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, p->steps, p->batch,
                                width, lengths, NULL);
    free(lengths);
    return status;
}

static nd_status describe(const problem *p, void *handle, plan *made) {
    int type = nd_cudnn_type(p->dtype);
    ND_TRY(ND_CUDNN(cudnnCreateDropoutDescriptor, &made->dropout));
    ND_TRY(ND_CUDNN(cudnnSetDropoutDescriptor, made->dropout, handle, 0, NULL, 0, 0));
    ND_TRY(ND_CUDNN(cudnnCreateRNNDescriptor, &made->network));
    ND_TRY(ND_CUDNN(cudnnSetRNNDescriptor_v8, made->network, p->algorithm, ND_CUDNN_LSTM,
                    ND_CUDNN_RNN_DOUBLE_BIAS, ND_CUDNN_UNIDIRECTIONAL, ND_CUDNN_LINEAR_INPUT, type,
                    type, p->strict ? ND_CUDNN_FMA_MATH : ND_CUDNN_DEFAULT_MATH, p->features,
                    p->units, p->units, 1, made->dropout, 0));
    ND_TRY(describe_sequence(p, p->features, &made->input));
    ND_TRY(describe_sequence(p, p->units, &made->outputs));
    const int64_t shape[] = {1, p->batch, p->units};
    ND_TRY(nd_cudnn_describe_tensor(p->dtype, 3, shape, (const int[]){0, 1, 2}, &made->state));
    size_t bytes = 0;
    ND_TRY(ND_CUDNN(cudnnGetRNNWeightSpaceSize, handle, made->network, &bytes));
    if (bytes != parameter_bytes(p)) {
        return nd_fail(ND_UNAVAILABLE, "cuDNN would pad an LSTM's parameters");
    }
    return ND_CUDNN(cudnnGetRNNTempSpaceSizes, handle, made->network, mode_of(p), made->input,
                    &made->workspace_bytes, &made->reserve_bytes);
}

static void destroy(void *object) {
    plan *made = object;
    nd_replays_free(made->replays);
    nd_cudnn.cudnnDestroyTensorDescriptor(made->state);
    nd_cudnn.cudnnDestroyRNNDataDescriptor(made->outputs);
    nd_cudnn.cudnnDestroyRNNDataDescriptor(made->input);
    nd_cudnn.cudnnDestroyRNNDescriptor(made->network);
    nd_cudnn.cudnnDestroyDropoutDescriptor(made->dropout);
    free(made);
}

/* A problem that cuDNN refuses is cached too. */
static nd_status build(const void *key, size_t key_size, void **object) {
    problem p;
    memcpy(&p, key, key_size);
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, p.device, &handle));
    plan *made = calloc(1, sizeof *made);
    if (made != NULL && describe(&p, handle, made) == ND_OK) {
        lay_out(&p, made);
        made->replays = nd_replays_create(p.device, 1);
    }
    nd_handle_release(&nd_cudnn_handles, p.device);
    *object = made;
    return made != NULL ? ND_OK : nd_fail(ND_OUT_OF_MEMORY, "no memory for an LSTM's plan");
}

static nd_cache plans = ND_CACHE(MOST_PLANS, build, destroy);

static problem problem_of(const nd_launch *launch) {
    const nd_tensor *input = &launch->inputs[ND_LSTM_INPUT];
    return (problem){.device = launch->device,
                     .dtype = input->dtype,
                     .steps = (int)input->shape[0],
                     .batch = (int)input->shape[1],
                     .features = (int)input->shape[2],
                     .units = (int)launch->inputs[ND_LSTM_RECURRENT_WEIGHTS].shape[0],
                     .backward = launch->input_count == ND_LSTM_OPERANDS,
                     .algorithm = ND_CUDNN_RNN_ALGO_STANDARD,
                     .strict = launch->precision == ND_PRECISION_STRICT};
}

/* The persistent algorithms take all steps in one launch, and are faster within these limits. The
 * static one needs the whole card to itself, and the one for few units is less exact than float32.
 */
static int fastest_algorithm(const nd_launch *launch) {
    problem p = problem_of(launch);
    int64_t state = (int64_t)p.batch * p.units;
    if (p.dtype != ND_FLOAT32) {
        return ND_CUDNN_RNN_ALGO_STANDARD;
    }
    if (p.batch <= 4 && state <= 2048 && !nd_gpu_describe(p.device)->shares_card) {
        return ND_CUDNN_RNN_ALGO_PERSIST_STATIC;
    }
    return !p.strict && p.units <= 128 && state <= 32768 ? ND_CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H
                                                         : ND_CUDNN_RNN_ALGO_STANDARD;
}

static bool accepts(const nd_launch *launch) {
    nd_dtype dtype = launch->inputs[ND_LSTM_INPUT].dtype;
    if (launch->device == ND_CPU || nd_compute_type(dtype) != dtype ||
        !nd_lstm_is_plain(launch, dtype, MOST_ELEMENTS) ||
        launch->inputs[ND_LSTM_INPUT].shape[0] > MOST_STEPS || nd_cudnn_load() != ND_OK) {
        return false;
    }
    problem p = problem_of(launch);
    if (fastest_algorithm(launch) == ND_CUDNN_RNN_ALGO_STANDARD &&
        (int64_t)p.batch * p.units * p.units < LEAST_WORK) {
        return false;
    }
    nd_cache_entry *entry = NULL;
    if (nd_cache_acquire(&plans, &p, sizeof p, &entry) != ND_OK) {
        return false;
    }
    bool usable = ((const plan *)nd_cache_object(entry))->replays != NULL;
    nd_cache_release(&plans, entry);
    return usable;
}

/* ---- Running it ---- */

typedef struct job {
    const problem *problem;
    const plan *plan;
    void *parts[PARTS];
} job;

/* Copies the launch's inputs into the block, or its outputs out of it. */
static nd_status transfer(const nd_launch *launch, const job *j, bool inwards) {
    const problem *p = j->problem;
    void *addresses[WORKSPACE];
    nd_lstm_addresses(launch, addresses, addresses + GRADIENTS);
    for (int part = 0; part < WORKSPACE; part++) {
        int operand = part % ND_LSTM_OPERANDS;
        bool is_input = (operand < ND_LSTM_OUTPUTS) == (part < GRADIENTS);
        if (addresses[part] == NULL || is_input != inwards) {
            continue;
        }
        matrix shape = matrix_of(p, operand);
        bool transposed = is_parameter(operand);
        uint8_t type = (uint8_t)p->dtype;
        nd_loop loop = {
            .rank = 2,
            .shape = {shape.rows, shape.columns},
            .operand_count = 2,
            .length = 2,
            .program = {{ND_LOAD, type, !inwards, {0}}, {ND_STORE, type, inwards, {0}}},
            .operands = {
                {.data = addresses[part], .dtype = p->dtype, .strides = {shape.columns, 1}},
                {.data = j->parts[part],
                 .dtype = p->dtype,
                 .strides = {transposed ? 1 : shape.columns, transposed ? shape.rows : 1}}}};
        ND_TRY(nd_loop_run(p->device, &loop));
    }
    return ND_OK;
}

static nd_status go_forward(const job *j, void *handle) {
    const problem *p = j->problem;
    const plan *made = j->plan;
    void *const *values = j->parts;
    size_t bias_bytes = (size_t)GATES * (size_t)p->units * nd_dtype_size(p->dtype);
    ND_TRY(nd_gpu_zero(p->device, (char *)values[ND_LSTM_BIAS] + bias_bytes, bias_bytes));
    return ND_CUDNN(cudnnRNNForward, handle, made->network, mode_of(p), NULL, made->input,
                    values[ND_LSTM_INPUT], made->outputs, values[ND_LSTM_OUTPUTS], made->state,
                    values[ND_LSTM_INITIAL_OUTPUT], values[ND_LSTM_FINAL_OUTPUT], made->state,
                    values[ND_LSTM_INITIAL_CELL], values[ND_LSTM_FINAL_CELL], parameter_bytes(p),
                    values[ND_LSTM_INPUT_WEIGHTS], made->workspace_bytes, values[WORKSPACE],
                    made->reserve_bytes, p->backward ? values[RESERVE] : NULL);
}

static nd_status go_backward(const job *j, void *handle) {
    const plan *made = j->plan;
    void *const *values = j->parts;
    void *const *gradients = j->parts + GRADIENTS;
    size_t bytes = parameter_bytes(j->problem);
    ND_TRY(ND_CUDNN(cudnnRNNBackwardData_v8, handle, made->network, NULL, made->outputs,
                    values[ND_LSTM_OUTPUTS], gradients[ND_LSTM_OUTPUTS], made->input,
                    gradients[ND_LSTM_INPUT], made->state, values[ND_LSTM_INITIAL_OUTPUT],
                    gradients[ND_LSTM_FINAL_OUTPUT], gradients[ND_LSTM_INITIAL_OUTPUT], made->state,
                    values[ND_LSTM_INITIAL_CELL], gradients[ND_LSTM_FINAL_CELL],
                    gradients[ND_LSTM_INITIAL_CELL], bytes, values[ND_LSTM_INPUT_WEIGHTS],
                    made->workspace_bytes, values[WORKSPACE], made->reserve_bytes,
                    values[RESERVE]));
    ND_TRY(nd_gpu_zero(j->problem->device, gradients[ND_LSTM_INPUT_WEIGHTS], bytes));
    return ND_CUDNN(cudnnRNNBackwardWeights_v8, handle, made->network, ND_CUDNN_WGRAD_MODE_ADD,
                    NULL, made->input, values[ND_LSTM_INPUT], made->state,
                    values[ND_LSTM_INITIAL_OUTPUT], made->outputs, values[ND_LSTM_OUTPUTS], bytes,
                    gradients[ND_LSTM_INPUT_WEIGHTS], made->workspace_bytes, values[WORKSPACE],
                    made->reserve_bytes, values[RESERVE]);
}

static nd_status take_passes(const void *context) {
    const job *j = context;
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, j->problem->device, &handle));
    nd_status status = go_forward(j, handle);
    if (status == ND_OK && j->problem->backward) {
        status = go_backward(j, handle);
    }
    nd_handle_release(&nd_cudnn_handles, j->problem->device);
    return status;
}

static nd_status run_plan(const nd_launch *launch, const problem *p, const plan *made) {
    if (made->replays == NULL) {
        return nd_fail(ND_UNAVAILABLE, "cuDNN has no LSTM for these shapes");
    }
    void *block = NULL;
    ND_TRY(nd_memory_allocate(p->device, made->bytes, &block));
    job j = {p, made, {NULL}};
    for (int part = 0; part < PARTS; part++) {
        j.parts[part] = (char *)block + made->offsets[part];
    }
    nd_status status = transfer(launch, &j, true);
    if (status == ND_OK) {
        status = nd_replays_run(made->replays, (nd_gpu_work){take_passes, &j, &block});
    }
    status = status == ND_OK ? transfer(launch, &j, false) : status;
    nd_memory_free(p->device, made->bytes, block);
    return status;
}

static nd_status run_with(const nd_launch *launch, int algorithm) {
    problem p = problem_of(launch);
    p.algorithm = algorithm;
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cache_acquire(&plans, &p, sizeof p, &entry));
    nd_status status = run_plan(launch, &p, nd_cache_object(entry));
    nd_cache_release(&plans, entry);
    return status;
}

/* cuDNN may refuse a persistent algorithm only once it is called. */
static nd_status run(const nd_launch *launch) {
    int algorithm = fastest_algorithm(launch);
    if (algorithm != ND_CUDNN_RNN_ALGO_STANDARD && run_with(launch, algorithm) == ND_OK) {
        return ND_OK;
    }
    return run_with(launch, ND_CUDNN_RNN_ALGO_STANDARD);
}

const nd_kernel nd_cudnn_lstm = {.name = "cudnn_lstm", .accepts = accepts, .run = run};
