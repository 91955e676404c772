/* Convolution and its two gradients on oneDNN. Weights and their gradient may be dense in any order
 * of axes, since they are reordered to the primitive's own layout anyway. */
#include "blas/onednn.h"
#include "blas/row_major.h"
#include "helpers/shape.h"

/* The slot that each of a convolution's three tensors has in a pass, and its argument. */
typedef struct roles {
    int image;
    int weights;
    int result;
    int arguments[ND_ONEDNN_SLOTS];
} roles;

static const roles passes[] = {
    [ND_CONVOLVE] = {ND_SLOT_FIRST,
                     ND_SLOT_SECOND,
                     ND_SLOT_OUTPUT,
                     {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}},
    [ND_INPUT_GRADIENT] = {ND_SLOT_OUTPUT,
                           ND_SLOT_SECOND,
                           ND_SLOT_FIRST,
                           {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC}},
    [ND_WEIGHTS_GRADIENT] = {ND_SLOT_FIRST,
                             ND_SLOT_OUTPUT,
                             ND_SLOT_SECOND,
                             {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS}}};

/* Passes over implementations that oneDNN ranks too high. There is always a next one, since its
 * list ends with a reference. */
static void pass_over_unfit(const nd_onednn_problem *problem, dnnl_primitive_desc_t descriptor) {
    if (problem->pass == ND_CONVOLVE && problem->operands[ND_SLOT_FIRST].shape[1] == 1) {
        /* It makes a product over the channels for each tap, which is slow for one channel. */
        nd_onednn_pass_over(descriptor, "brg_conv_fwd:avx2");
    }
    const int64_t *stride = problem->window.stride;
    if (stride[0] > 1 || stride[1] > 1 || stride[2] > 1) {
        /* In oneDNN 3.13 it writes past its scratchpad when it gathers the strided pixels. */
        nd_onednn_pass_over(descriptor, "jit_1x1");
    }
}

static dnnl_status_t compose(const nd_onednn_problem *problem, const nd_onednn_layouts *layouts,
                             nd_onednn_plan *plan) {
    const roles *role = &passes[problem->pass];
    const_dnnl_memory_desc_t image = layouts->given[role->image];
    const_dnnl_memory_desc_t weights = layouts->any[role->weights];
    const_dnnl_memory_desc_t result = layouts->given[role->result];
    nd_onednn_window window = nd_onednn_window_of(&problem->window);
    dnnl_primitive_desc_t descriptor = NULL;
    dnnl_status_t status = dnnl_success;
    if (problem->pass == ND_CONVOLVE) {
        status = nd_onednn.convolution_forward_primitive_desc_create(
            &descriptor, nd_onednn.engine, dnnl_forward_inference, dnnl_convolution_direct, image,
            weights, NULL, result, window.stride, window.gap, window.before, window.after,
            nd_onednn.attributes);
    } else if (problem->pass == ND_INPUT_GRADIENT) {
        status = nd_onednn.convolution_backward_data_primitive_desc_create(
            &descriptor, nd_onednn.engine, dnnl_convolution_direct, image, weights, result,
            window.stride, window.gap, window.before, window.after, NULL, nd_onednn.attributes);
    } else {
        status = nd_onednn.convolution_backward_weights_primitive_desc_create(
            &descriptor, nd_onednn.engine, dnnl_convolution_direct, image, weights, NULL, result,
            window.stride, window.gap, window.before, window.after, NULL, nd_onednn.attributes);
    }
    if (status != dnnl_success) {
        return status;
    }
    pass_over_unfit(problem, descriptor);
    return nd_onednn_add(plan, descriptor, role->arguments);
}

/* oneDNN gives groups an axis of their own, in front. */
static bool describe_weights(const nd_tensor *weights, int groups, nd_onednn_operand *operand) {
    int first = groups > 1 ? 1 : 0;
    operand->rank = first + weights->rank;
    for (int axis = 0; axis < weights->rank; axis++) {
        operand->shape[first + axis] = weights->shape[axis];
        operand->strides[first + axis] = weights->shape[axis] == 1 ? 1 : weights->strides[axis];
    }
    if (groups > 1) {
        operand->shape[0] = groups;
        operand->shape[1] /= groups;
        operand->strides[0] = operand->shape[1] * operand->strides[1];
    }
    return nd_is_dense(weights->rank, weights->shape, weights->strides);
}

static bool state(const nd_launch *launch, nd_onednn_task *task) {
    nd_onednn_problem *problem = &task->problem;
    const nd_convolution_settings *settings = launch->settings;
    const roles *role = &passes[settings->pass];
    const nd_tensor *tensors[] = {&launch->inputs[0], &launch->inputs[1], &launch->outputs[0]};
    *problem = (nd_onednn_problem){.compose = compose,
                                   .dtype = launch->inputs[0].dtype,
                                   .window = settings->window,
                                   .pass = (int)settings->pass};
    bool fits = launch->outputs[0].dtype == problem->dtype &&
                nd_onednn_describe_image(tensors[role->image], &problem->operands[role->image]) &&
                nd_onednn_describe_image(tensors[role->result], &problem->operands[role->result]) &&
                describe_weights(tensors[role->weights], settings->groups,
                                 &problem->operands[role->weights]);
    /* Each weight is used once at each position in each image. */
    task->work = nd_onednn_count(&problem->operands[role->weights]) *
                 nd_onednn_count(&problem->operands[role->result]) /
                 (double)tensors[role->result]->shape[1] / ND_MULTIPLY_ADDS_IN_OPERATION;
    task->weights = role->weights == ND_SLOT_SECOND ? &launch->inputs[1] : NULL;
    return fits;
}

static bool accepts(const nd_launch *launch) {
    return nd_onednn_accepts(launch, state);
}

static nd_status run(const nd_launch *launch) {
    return nd_onednn_run(nd_onednn_task_of(launch, state));
}

const nd_kernel nd_onednn_convolution = {
    .name = "onednn_convolution", .accepts = accepts, .run = run};
