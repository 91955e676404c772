/* Convolution and its two gradients on cuDNN, with a cached plan for each problem.
 *
 * cuDNN is given only aligned tensors and even padding, since some engines of cuDNN 9 accept uneven
 * padding and then give a wrong weights gradient. Any other operand is staged in a copy, and the
 * copy of an image holds the padding that is left over as zeros. */
#include "blas/cuda/cudnn_graph.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "loops/loop.h"

#include <stdlib.h>
#include <string.h>

/* A launch's two inputs and its output. */
enum {
    OPERANDS = 3,
    OUTPUT = 2
};

/* A cache's key, so it has no padding. */
typedef struct problem {
    nd_cudnn_problem base;
    nd_dtype dtype;
    int rank;
    nd_convolution_pass pass;
    int strict;
    nd_window window;
    int64_t shapes[OPERANDS][ND_MAX_IMAGE_RANK];
} problem;

/* cuDNN's names for the parts of a pass. */
typedef struct pass_names {
    int kind;
    int alpha;
    int beta;
    int convolution;
    int operands[OPERANDS];
    int image;  /* which operand has the shape of the convolution's input */
    int result; /* and which that of its output */
} pass_names;

#define NAME(name) ND_CUDNN_ATTR_OPERATION_CONVOLUTION_##name
static const pass_names passes[] = {
    [ND_CONVOLVE] = {ND_CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                     NAME(FORWARD_ALPHA),
                     NAME(FORWARD_BETA),
                     NAME(FORWARD_CONV_DESC),
                     {NAME(FORWARD_X), NAME(FORWARD_W), NAME(FORWARD_Y)},
                     0,
                     OUTPUT},
    [ND_INPUT_GRADIENT] = {ND_CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                           NAME(BWD_DATA_ALPHA),
                           NAME(BWD_DATA_BETA),
                           NAME(BWD_DATA_CONV_DESC),
                           {NAME(BWD_DATA_DY), NAME(BWD_DATA_W), NAME(BWD_DATA_DX)},
                           OUTPUT,
                           0},
    [ND_WEIGHTS_GRADIENT] = {ND_CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                             NAME(BWD_FILTER_ALPHA),
                             NAME(BWD_FILTER_BETA),
                             NAME(BWD_FILTER_CONV_DESC),
                             {NAME(BWD_FILTER_X), NAME(BWD_FILTER_DY), NAME(BWD_FILTER_DW)},
                             0,
                             1},
};
#undef NAME

static const nd_tensor *operand_of(const nd_launch *launch, int index) {
    return index == OUTPUT ? launch->outputs : &launch->inputs[index];
}

static void *describe_window(nd_cudnn_graph *graph, const problem *task) {
    const nd_window *window = &task->window;
    int type = task->dtype == ND_FLOAT64 ? ND_CUDNN_DATA_DOUBLE : ND_CUDNN_DATA_FLOAT;
    int mode = ND_CUDNN_CROSS_CORRELATION;
    int64_t rank = task->rank - 2;
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_CONVOLUTION_COMP_TYPE, ND_CUDNN_TYPE_DATA_TYPE, 1, &type},
        {ND_CUDNN_ATTR_CONVOLUTION_CONV_MODE, ND_CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
        {ND_CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, ND_CUDNN_TYPE_INT64, 1, &rank},
        {ND_CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, ND_CUDNN_TYPE_INT64, rank, window->pad_before},
        {ND_CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, ND_CUDNN_TYPE_INT64, rank, window->pad_after},
        {ND_CUDNN_ATTR_CONVOLUTION_DILATIONS, ND_CUDNN_TYPE_INT64, rank, window->dilation},
        {ND_CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, ND_CUDNN_TYPE_INT64, rank, window->stride},
        {0}};
    return nd_cudnn_describe(graph, ND_CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, attributes);
}

static void *describe_operation(nd_cudnn_graph *graph, const problem *task) {
    const pass_names *names = &passes[task->pass];
    void *images[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        images[i] = nd_cudnn_describe_operand(graph, ND_CUDNN_STORED, task->dtype, task->rank,
                                              task->shapes[i], nd_channels_last(task->rank));
    }
    void *window = describe_window(graph, task);
    bool wide = task->dtype == ND_FLOAT64;
    int scale_type = wide ? ND_CUDNN_TYPE_DOUBLE : ND_CUDNN_TYPE_FLOAT;
    nd_scalar one = nd_gpu_scale(task->dtype, 1);
    nd_scalar zero = {0};
    const nd_cudnn_attribute attributes[] = {
        {names->operands[0], ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (void *)&images[0]},
        {names->operands[1], ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (void *)&images[1]},
        {names->operands[2], ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (void *)&images[2]},
        {names->convolution, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (void *)&window},
        {names->alpha, scale_type, 1, &one},
        {names->beta, scale_type, 1, &zero},
        {0}};
    return nd_cudnn_describe(graph, names->kind, attributes);
}

static unsigned refused_notes(const problem *task) {
    unsigned notes = 1U << ND_CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC |
                     1U << ND_CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS |
                     1U << ND_CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION;
    if (task->strict) {
        /* Transforms lose digits, and spread a NaN beyond the windows that hold it. */
        notes |= 1U << ND_CUDNN_NUMERICAL_NOTE_FFT | 1U << ND_CUDNN_NUMERICAL_NOTE_WINOGRAD;
    }
    if (task->strict && task->dtype == ND_FLOAT32) {
        notes |= 1U << ND_CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
    }
    return notes;
}

static void plan(const nd_cudnn_problem *base, nd_cudnn_graph *graph) {
    const problem *task = (const problem *)base;
    void *operation = describe_operation(graph, task);
    nd_cudnn_plan(graph, (nd_device)base->device, &operation, 1, refused_notes(task));
}

static problem state(const nd_launch *launch) {
    const nd_convolution_settings *settings = launch->settings;
    problem task;
    memset(&task, 0, sizeof task);
    task.base = (nd_cudnn_problem){plan, launch->device};
    task.dtype = launch->outputs[0].dtype;
    task.rank = launch->outputs[0].rank;
    task.pass = settings->pass;
    task.strict = launch->precision == ND_PRECISION_STRICT;
    task.window = settings->window;
    for (int i = 0; i < OPERANDS; i++) {
        memcpy(task.shapes[i], operand_of(launch, i)->shape, (size_t)task.rank * sizeof(int64_t));
    }
    int64_t *image = task.shapes[passes[task.pass].image] + 2;
    const int64_t *result = task.shapes[passes[task.pass].result] + 2;
    for (int axis = 0; axis < task.rank - 2; axis++) {
        int64_t *before = &task.window.pad_before[axis];
        int64_t *after = &task.window.pad_after[axis];
        if (*after >= 0 && !nd_cudnn_pads_evenly(&task.window, axis, image[axis], result[axis])) {
            image[axis] += llabs(*before - *after);
            *before = nd_min(*before, *after);
        }
        *after = *before;
    }
    return task;
}

static bool accepts(const nd_launch *launch) {
    if (!nd_cudnn_serves(launch)) {
        return false;
    }
    problem task = state(launch);
    return nd_cudnn_solves(&task.base, sizeof task);
}

static size_t staged_bytes(const problem *task, int index) {
    nd_tensor staged = {.rank = task->rank, .shape = task->shapes[index]};
    return (size_t)nd_image_count(&staged) * nd_dtype_size(task->dtype);
}

/* Copies an input to its place in `stage`, or the output from there. */
static nd_status transfer(const nd_launch *launch, const problem *task, int index, char *stage) {
    const nd_window *given = &((const nd_convolution_settings *)launch->settings)->window;
    const nd_tensor *operand = operand_of(launch, index);
    uint8_t compute = (uint8_t)nd_compute_type(task->dtype);
    uint8_t from = index == OUTPUT;
    nd_loop loop = {
        .rank = task->rank,
        .operand_count = 2,
        .length = 2,
        .program = {{ND_LOAD, compute, from, {0}}, {ND_STORE, compute, !from, {0}}},
        .operands = {{.data = operand->data, .dtype = task->dtype}, {.dtype = task->dtype}}};
    int64_t *strides = loop.operands[1].strides;
    memcpy(loop.shape, operand->shape, (size_t)task->rank * sizeof(int64_t));
    memcpy(loop.operands[0].strides, operand->strides, (size_t)task->rank * sizeof(int64_t));
    nd_strides_in_order(task->rank, task->shapes[index], nd_channels_last(task->rank), strides);
    for (int axis = 0; axis < task->rank - 2 && index == passes[task->pass].image; axis++) {
        int64_t zeros = given->pad_before[axis] - task->window.pad_before[axis];
        stage += zeros * strides[axis + 2] * (int64_t)nd_dtype_size(task->dtype);
    }
    loop.operands[1].data = stage;
    return nd_loop_run(launch->device, &loop);
}

static nd_status execute(const nd_launch *launch, const problem *task, void **stages) {
    void *addresses[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        const nd_tensor *operand = operand_of(launch, i);
        bool padded = !nd_shape_equal(task->rank, task->shapes[i], task->rank, operand->shape);
        if (padded || (uintptr_t)operand->data % ND_CUDNN_ALIGNMENT != 0) {
            ND_TRY(nd_memory_allocate(launch->device, staged_bytes(task, i), &stages[i]));
        }
        if (stages[i] != NULL && i != OUTPUT) {
            ND_TRY(nd_gpu_zero(launch->device, stages[i], padded ? staged_bytes(task, i) : 0));
            ND_TRY(transfer(launch, task, i, stages[i]));
        }
        addresses[i] = stages[i] != NULL ? stages[i] : operand->data;
    }
    ND_TRY(nd_cudnn_run(&task->base, sizeof *task, addresses));
    return stages[OUTPUT] != NULL ? transfer(launch, task, OUTPUT, stages[OUTPUT]) : ND_OK;
}

static nd_status run(const nd_launch *launch) {
    problem task = state(launch);
    void *stages[OPERANDS] = {NULL};
    nd_status status = execute(launch, &task, stages);
    for (int i = 0; i < OPERANDS; i++) {
        nd_memory_free(launch->device, staged_bytes(&task, i), stages[i]);
    }
    return status;
}

const nd_kernel nd_cudnn_convolution = {
    .name = "cudnn_convolution", .accepts = accepts, .run = run};
