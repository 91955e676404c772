/* Convolution and its two gradients on oneDNN. Weights and their gradient may be dense in any order
 * of axes, since they are reordered to the primitive's own layout anyway.
 *
 * It is given only float32. Its bfloat16 code for AVX-512 gives wrong values, or strays outside its
 * memory, for geometries of many kinds. */
#include "blas/onednn.h"
#include "blas/row_major.h"
#include "helpers/shape.h"

#include <string.h>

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

/* The faults are those of oneDNN 3.13. */
static bool is_unfit(const nd_onednn_problem *problem, const char *name) {
    const nd_onednn_operand *image = &problem->operands[passes[problem->pass].image];
    const nd_onednn_operand *result = &problem->operands[passes[problem->pass].result];
    const int64_t *stride = problem->window.stride;
    if (strstr(name, "brg_conv_fwd") != NULL) {
        /* With one channel, it is wrong for a single strided column of windows. On AVX2 it also
         * makes a product over the channels for each tap, which is slow. */
        return problem->pass == ND_CONVOLVE && image->shape[1] == 1 &&
               (result->shape[result->rank - 1] == 1 || strstr(name, "avx2") != NULL);
    }
    if (strstr(name, "jit_1x1") != NULL) {
        /* It writes past its scratchpad when it gathers strided pixels. */
        return stride[0] > 1 || stride[1] > 1 || stride[2] > 1;
    }
    /* It loses its place in the weights where the padding of the depth exceeds a stride. */
    return strstr(name, "jit:avx512") != NULL && problem->pass == ND_WEIGHTS_GRADIENT &&
           image->rank == 2 + ND_MAX_SPATIAL && stride[0] > 1 &&
           problem->window.pad_before[0] > stride[0];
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
    return status == dnnl_success ? nd_onednn_add(plan, descriptor, role->arguments) : status;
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
                                   .is_unfit = is_unfit,
                                   .dtype = ND_FLOAT32,
                                   .window = settings->window,
                                   .pass = (int)settings->pass};
    bool fits = launch->inputs[0].dtype == ND_FLOAT32 && launch->outputs[0].dtype == ND_FLOAT32 &&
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
