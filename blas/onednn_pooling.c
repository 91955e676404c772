/* Pooling and its gradient on oneDNN.
 *
 * Its maximum starts from the lowest finite number and passes over NaN, so it is right only for
 * values above that number. An image that holds any other is pooled by a plain walk instead. */
#include "blas/onednn.h"
#include "helpers/threads.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* ---- oneDNN's primitives ---- */

static dnnl_status_t compose(const nd_onednn_problem *problem, const nd_onednn_layouts *layouts,
                             nd_onednn_plan *plan) {
    static const int pooling[ND_ONEDNN_SLOTS] = {
        [ND_SLOT_FIRST] = DNNL_ARG_SRC, [ND_SLOT_OUTPUT] = DNNL_ARG_DST};
    static const int locating[ND_ONEDNN_SLOTS] = {[ND_SLOT_FIRST] = DNNL_ARG_SRC,
                                                  [ND_SLOT_DISCARDED] = DNNL_ARG_DST,
                                                  [ND_SLOT_WORKSPACE] = DNNL_ARG_WORKSPACE};
    static const int spreading[ND_ONEDNN_SLOTS] = {[ND_SLOT_SECOND] = DNNL_ARG_DIFF_DST,
                                                   [ND_SLOT_OUTPUT] = DNNL_ARG_DIFF_SRC,
                                                   [ND_SLOT_WORKSPACE] = DNNL_ARG_WORKSPACE};
    bool is_gradient = problem->pass == ND_POOL_GRADIENT;
    const_dnnl_memory_desc_t image = layouts->given[ND_SLOT_FIRST];
    const_dnnl_memory_desc_t pooled = layouts->given[is_gradient ? ND_SLOT_SECOND : ND_SLOT_OUTPUT];
    nd_onednn_window window = nd_onednn_window_of(&problem->window);
    dnnl_primitive_desc_t forward = NULL;
    dnnl_status_t status = nd_onednn.pooling_forward_primitive_desc_create(
        &forward, nd_onednn.engine, is_gradient ? dnnl_forward_training : dnnl_forward_inference,
        problem->algorithm, image, pooled, window.stride, window.size, window.gap, window.before,
        window.after, nd_onednn.attributes);
    if (status != dnnl_success) {
        return status;
    }
    if (!is_gradient) {
        return nd_onednn_add(plan, forward, pooling);
    }
    /* Only the gradient of a maximum needs the forward pass to run: it tells where each one is. */
    bool runs_forward = problem->algorithm == dnnl_pooling_max;
    status = runs_forward ? nd_onednn_add(plan, forward, locating) : status;
    dnnl_primitive_desc_t backward = NULL;
    if (status == dnnl_success) {
        status = nd_onednn.pooling_backward_primitive_desc_create(
            &backward, nd_onednn.engine, problem->algorithm, image, pooled, window.stride,
            window.size, window.gap, window.before, window.after, forward, nd_onednn.attributes);
    }
    if (!runs_forward) {
        nd_onednn.primitive_desc_destroy(forward);
    }
    return status == dnnl_success ? nd_onednn_add(plan, backward, spreading) : status;
}

/* ---- Maxima of images that oneDNN gets wrong ---- */

typedef struct search {
    const float *values;
    _Atomic bool found;
} search;

static void find_extremes(void *context, int64_t first, int64_t last) {
    search *job = context;
    const float *values = job->values;
    int found = 0;
#pragma omp simd reduction(| : found)
    for (int64_t index = first; index < last; index++) {
        found |= values[index] > -FLT_MAX ? 0 : -1;
    }
    if (found != 0) {
        job->found = true;
    }
}

/* The offset of the first maximum of the window at `position`, a count in c order, in one channel
 * of one image. NaN is the greatest. Every window has an element inside the image. */
static int64_t locate_maximum(const nd_window *window, const nd_onednn_operand *image,
                              const nd_onednn_operand *pooled, const float *values,
                              int64_t position) {
    int rank = (int)image->rank - 2;
    int64_t starts[ND_MAX_SPATIAL];
    int64_t taps = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        starts[axis] =
            position % pooled->shape[2 + axis] * window->stride[axis] - window->pad_before[axis];
        position /= pooled->shape[2 + axis];
        taps *= window->size[axis];
    }
    int64_t best = -1;
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t offset = 0;
        int64_t rest = tap;
        bool inside = true;
        for (int axis = rank - 1; axis >= 0; axis--) {
            int64_t coordinate = starts[axis] + rest % window->size[axis];
            rest /= window->size[axis];
            inside &= coordinate >= 0 && coordinate < image->shape[2 + axis];
            offset += coordinate * image->strides[2 + axis];
        }
        if (inside && (best < 0 || (!isnan(values[best]) && !(values[offset] <= values[best])))) {
            best = offset;
        }
    }
    return best;
}

static void walk_images(void *context, int64_t first, int64_t last) {
    const nd_onednn_task *job = context;
    bool is_gradient = job->problem.pass == ND_POOL_GRADIENT;
    int pooled_slot = is_gradient ? ND_SLOT_SECOND : ND_SLOT_OUTPUT;
    const nd_onednn_operand *image = &job->problem.operands[ND_SLOT_FIRST];
    const nd_onednn_operand *pooled = &job->problem.operands[pooled_slot];
    const float *values = job->data[ND_SLOT_FIRST];
    float *results = job->data[pooled_slot];
    float *spread = job->data[ND_SLOT_OUTPUT];
    int64_t channels = image->shape[1];
    if (is_gradient) {
        memset(spread + first * image->strides[0], 0,
               (size_t)((last - first) * image->strides[0]) * sizeof(float));
    }
    for (int64_t index = first * pooled->strides[0]; index < last * pooled->strides[0]; index++) {
        int64_t source = index / pooled->strides[0] * image->strides[0] + index % channels;
        source += locate_maximum(&job->problem.window, image, pooled, values + source,
                                 index % pooled->strides[0] / channels);
        if (is_gradient) {
            spread[source] += results[index];
        } else {
            results[index] = values[source];
        }
    }
}

/* ---- The kernel ---- */

static bool state(const nd_launch *launch, nd_onednn_task *task) {
    nd_onednn_problem *problem = &task->problem;
    static const dnnl_alg_kind_t algorithms[] = {
        [ND_POOL_MAXIMUM] = dnnl_pooling_max,
        [ND_POOL_AVERAGE] = dnnl_pooling_avg_exclude_padding,
        [ND_POOL_PADDED_AVERAGE] = dnnl_pooling_avg_include_padding};
    const nd_pooling_settings *settings = launch->settings;
    *problem = (nd_onednn_problem){.compose = compose,
                                   .dtype = ND_FLOAT32,
                                   .window = settings->window,
                                   .pass = (int)settings->pass,
                                   .algorithm = algorithms[settings->kind]};
    bool fits = launch->outputs[0].dtype == ND_FLOAT32 &&
                nd_onednn_describe_image(&launch->outputs[0], &problem->operands[ND_SLOT_OUTPUT]);
    for (int index = 0; index < launch->input_count; index++) {
        fits &= launch->inputs[index].dtype == ND_FLOAT32 &&
                nd_onednn_describe_image(&launch->inputs[index], &problem->operands[index]);
    }
    const nd_window *window = &settings->window;
    for (int axis = 0; axis < launch->inputs[0].rank - 2; axis++) {
        fits &= window->dilation[axis] == 1 && window->pad_before[axis] < window->size[axis] &&
                window->pad_after[axis] < window->size[axis];
    }
    task->work = nd_onednn_count(&problem->operands[ND_SLOT_FIRST]);
    return fits;
}

static bool accepts(const nd_launch *launch) {
    return nd_onednn_accepts(launch, state);
}

static nd_status run(const nd_launch *launch) {
    nd_onednn_task task = nd_onednn_task_of(launch, state);
    search extremes = {.values = task.data[ND_SLOT_FIRST]};
    if (task.problem.algorithm == dnnl_pooling_max) {
        double count = nd_onednn_count(&task.problem.operands[ND_SLOT_FIRST]);
        nd_parallel_for((int64_t)count, task.work, find_extremes, &extremes);
    }
    if (!extremes.found) {
        return nd_onednn_run(task);
    }
    nd_parallel_for(launch->inputs[0].shape[0], task.work, walk_images, &task);
    return ND_OK;
}

const nd_kernel nd_onednn_pooling = {.name = "onednn_pooling", .accepts = accepts, .run = run};
