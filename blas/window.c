/* What every kernel on windows asks of its operands. */
#include "blas/window.h"

#include "helpers/shape.h"

int64_t nd_image_count(const nd_tensor *image) {
    int64_t count = 1;
    for (int axis = 0; axis < image->rank; axis++) {
        count *= image->shape[axis];
    }
    return count;
}

bool nd_is_dense_image(const nd_tensor *image) {
    int64_t strides[2 + ND_MAX_SPATIAL];
    nd_strides_in_order(image->rank, image->shape, nd_channels_last(image->rank), strides);
    bool matches = true;
    for (int axis = 0; axis < image->rank; axis++) {
        matches &= image->shape[axis] == 1 || image->strides[axis] == strides[axis];
    }
    return matches;
}

bool nd_has_dense_images(const nd_launch *launch) {
    bool dense = nd_is_dense_image(&launch->outputs[0]);
    for (int i = 0; i < launch->input_count; i++) {
        dense &= nd_is_dense_image(&launch->inputs[i]);
    }
    return dense;
}

const nd_tensor *nd_pooled_operand(const nd_launch *launch) {
    const nd_pooling_settings *settings = launch->settings;
    return settings->pass == ND_POOL ? &launch->outputs[0] : &launch->inputs[1];
}
