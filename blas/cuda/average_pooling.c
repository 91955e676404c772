/* Average pooling on cuDNN, which has no dilation and pads both ends of an axis alike. */
#include "blas/cuda/cudnn.h"
#include "helpers/status.h"

#include <limits.h>

typedef struct descriptors {
    void *pooling;
    void *image;
    void *pooled;
} descriptors;

static bool accepts(const nd_launch *launch) {
    const nd_pooling_settings *settings = launch->settings;
    const nd_window *window = &settings->window;
    const nd_tensor *image = &launch->inputs[0];
    const nd_tensor *pooled = nd_pooled_operand(launch);
    bool fits = settings->kind != ND_POOL_MAXIMUM && nd_cudnn_serves(launch) &&
                nd_image_count(image) <= INT_MAX && nd_image_count(pooled) <= INT_MAX;
    for (int axis = 0; axis < image->rank - 2; axis++) {
        fits = fits && window->dilation[axis] == 1 && window->size[axis] <= INT_MAX &&
               window->stride[axis] <= INT_MAX && window->pad_before[axis] >= 0 &&
               window->pad_before[axis] < window->size[axis] &&
               nd_cudnn_pads_evenly(window, axis, image->shape[axis + 2], pooled->shape[axis + 2]);
    }
    return fits;
}

static nd_status describe(const nd_launch *launch, descriptors *parts) {
    const nd_pooling_settings *settings = launch->settings;
    const nd_window *window = &settings->window;
    int rank = launch->inputs[0].rank - 2;
    int mode = settings->kind == ND_POOL_AVERAGE ? ND_CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING
                                                 : ND_CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING;
    ND_TRY(nd_cudnn_describe_dense_image(&launch->inputs[0], &parts->image));
    ND_TRY(nd_cudnn_describe_dense_image(nd_pooled_operand(launch), &parts->pooled));
    ND_TRY(ND_CUDNN(cudnnCreatePoolingDescriptor, &parts->pooling));
    return ND_CUDNN(cudnnSetPoolingNdDescriptor, parts->pooling, mode, ND_CUDNN_PROPAGATE_NAN, rank,
                    nd_cudnn_narrow(rank, window->size).values,
                    nd_cudnn_narrow(rank, window->pad_before).values,
                    nd_cudnn_narrow(rank, window->stride).values);
}

static nd_status pool(const nd_launch *launch, const descriptors *parts, void *handle) {
    const nd_pooling_settings *settings = launch->settings;
    const void *image = launch->inputs[0].data;
    void *output = launch->outputs[0].data;
    nd_scalar one = nd_gpu_scale(launch->inputs[0].dtype, 1);
    nd_scalar zero = {0};
    if (settings->pass == ND_POOL) {
        return ND_CUDNN(cudnnPoolingForward, handle, parts->pooling, &one, parts->image, image,
                        &zero, parts->pooled, output);
    }
    /* An average's gradient does not read the averages, so the gradient stands in for them. */
    const void *gradient = launch->inputs[1].data;
    return ND_CUDNN(cudnnPoolingBackward, handle, parts->pooling, &one, parts->pooled, gradient,
                    parts->pooled, gradient, parts->image, image, &zero, parts->image, output);
}

static nd_status run(const nd_launch *launch) {
    void *handle = NULL;
    ND_TRY(nd_cudnn_load());
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, launch->device, &handle));
    descriptors parts = {0};
    nd_status status = describe(launch, &parts);
    if (status == ND_OK) {
        status = pool(launch, &parts, handle);
    }
    nd_handle_release(&nd_cudnn_handles, launch->device);
    nd_cudnn.cudnnDestroyPoolingDescriptor(parts.pooling);
    nd_cudnn.cudnnDestroyTensorDescriptor(parts.pooled);
    nd_cudnn.cudnnDestroyTensorDescriptor(parts.image);
    return status;
}

const nd_kernel nd_cudnn_average_pooling = {
    .name = "cudnn_average_pooling", .accepts = accepts, .run = run};
