/* Pooling and its gradient on cuDNN, which has no dilation and pads both ends of an axis alike. */
#include "blas/cuda/cudnn.h"
#include "helpers/memory.h"
#include "helpers/status.h"

#include <limits.h>

typedef struct descriptors {
    void *pooling;
    void *image;
    void *pooled;
} descriptors;

/* The operand that has one element for each window. */
static const nd_tensor *pooled_of(const nd_launch *launch) {
    const nd_pooling_settings *settings = launch->settings;
    return settings->pass == ND_POOL ? &launch->outputs[0] : &launch->inputs[1];
}

static bool accepts(const nd_launch *launch) {
    if (!nd_cudnn_serves(launch)) {
        return false;
    }
    const nd_window *window = &((const nd_pooling_settings *)launch->settings)->window;
    const nd_tensor *image = &launch->inputs[0];
    const nd_tensor *pooled = pooled_of(launch);
    size_t most_bytes = INT_MAX * nd_dtype_size(image->dtype);
    bool fits = nd_cudnn_bytes(image) <= most_bytes && nd_cudnn_bytes(pooled) <= most_bytes;
    for (int axis = 0; axis < image->rank - 2; axis++) {
        fits = fits && window->dilation[axis] == 1 && window->size[axis] <= INT_MAX &&
               window->stride[axis] <= INT_MAX && window->pad_before[axis] >= 0 &&
               window->pad_before[axis] < window->size[axis] &&
               nd_cudnn_pads_evenly(window, axis, image->shape[axis + 2], pooled->shape[axis + 2]);
    }
    return fits;
}

/* Up to ND_MAX_IMAGE_RANK numbers that accepts() has found to fit an int. */
typedef struct int_list {
    int values[ND_MAX_IMAGE_RANK];
} int_list;

static int_list narrow(int count, const int64_t *values) {
    int_list list = {{0}};
    for (int i = 0; i < count; i++) {
        list.values[i] = (int)values[i];
    }
    return list;
}

static nd_status describe_image(const nd_tensor *image, void **descriptor) {
    int64_t strides[ND_MAX_IMAGE_RANK];
    nd_cudnn_strides(image->rank, image->shape, strides);
    ND_TRY(ND_CUDNN(cudnnCreateTensorDescriptor, descriptor));
    return ND_CUDNN(cudnnSetTensorNdDescriptor, *descriptor, nd_cudnn_type(image->dtype),
                    image->rank, narrow(image->rank, image->shape).values,
                    narrow(image->rank, strides).values);
}

static nd_status describe(const nd_launch *launch, descriptors *parts) {
    static const int modes[] = {[ND_POOL_MAXIMUM] = ND_CUDNN_POOLING_MAX_DETERMINISTIC,
                                [ND_POOL_AVERAGE] = ND_CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
                                [ND_POOL_PADDED_AVERAGE] =
                                    ND_CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING};
    const nd_pooling_settings *settings = launch->settings;
    const nd_window *window = &settings->window;
    int rank = launch->inputs[0].rank - 2;
    ND_TRY(describe_image(&launch->inputs[0], &parts->image));
    ND_TRY(describe_image(pooled_of(launch), &parts->pooled));
    ND_TRY(ND_CUDNN(cudnnCreatePoolingDescriptor, &parts->pooling));
    return ND_CUDNN(cudnnSetPoolingNdDescriptor, parts->pooling, modes[settings->kind],
                    ND_CUDNN_PROPAGATE_NAN, rank, narrow(rank, window->size).values,
                    narrow(rank, window->pad_before).values, narrow(rank, window->stride).values);
}

/* The gradient of a maximum needs the maxima, and `maxima` is room for them. */
static nd_status pool(const nd_launch *launch, const descriptors *parts, void *handle,
                      void *maxima) {
    const nd_pooling_settings *settings = launch->settings;
    const void *image = launch->inputs[0].data;
    void *output = launch->outputs[0].data;
    nd_scalar one = nd_gpu_scale_one(launch->inputs[0].dtype);
    nd_scalar zero = {0};
    void *pooled = settings->pass == ND_POOL ? output : maxima;
    if (pooled != NULL) {
        ND_TRY(ND_CUDNN(cudnnPoolingForward, handle, parts->pooling, &one, parts->image, image,
                        &zero, parts->pooled, pooled));
    }
    if (settings->pass == ND_POOL) {
        return ND_OK;
    }
    const void *gradient = launch->inputs[1].data;
    return ND_CUDNN(cudnnPoolingBackward, handle, parts->pooling, &one, parts->pooled,
                    maxima ? maxima : gradient, parts->pooled, gradient, parts->image, image, &zero,
                    parts->image, output);
}

static nd_status prepare_and_pool(const nd_launch *launch, descriptors *parts, void **maxima) {
    const nd_pooling_settings *settings = launch->settings;
    ND_TRY(describe(launch, parts));
    if (settings->pass == ND_POOL_GRADIENT && settings->kind == ND_POOL_MAXIMUM) {
        ND_TRY(nd_memory_allocate(launch->device, nd_cudnn_bytes(pooled_of(launch)), maxima));
    }
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, launch->device, &handle));
    nd_status status = pool(launch, parts, handle, *maxima);
    nd_handle_release(&nd_cudnn_handles, launch->device);
    return status;
}

static nd_status run(const nd_launch *launch) {
    ND_TRY(nd_cudnn_load());
    descriptors parts = {NULL};
    void *maxima = NULL;
    nd_status status = prepare_and_pool(launch, &parts, &maxima);
    nd_memory_free(launch->device, nd_cudnn_bytes(pooled_of(launch)), maxima);
    nd_cudnn.cudnnDestroyPoolingDescriptor(parts.pooling);
    nd_cudnn.cudnnDestroyTensorDescriptor(parts.pooled);
    nd_cudnn.cudnnDestroyTensorDescriptor(parts.image);
    return status;
}

const nd_kernel nd_cudnn_pooling = {.name = "cuDNN pooling", .accepts = accepts, .run = run};
