/* Restates matrix products for row-major libraries. */
#include "blas/row_major.h"

/* Whether axis `inner` of a matrix is contiguous, and the other axis steps clear of it. */
static bool runs_along(const int64_t *shape, const int64_t *strides, int inner) {
    int outer = 1 - inner;
    return (shape[inner] == 1 || strides[inner] == 1) &&
           (shape[outer] == 1 || strides[outer] >= shape[inner]);
}

bool nd_is_blas_matrix(const int64_t *shape, const int64_t *strides) {
    return runs_along(shape, strides, 1) || runs_along(shape, strides, 0);
}

/* Describes a tensor's matrices, or their transposes if `flipped`. */
static bool describe(const nd_tensor *tensor, bool flipped, nd_matrices *matrices) {
    int rows = flipped ? 2 : 1;
    const int64_t shape[] = {tensor->shape[rows], tensor->shape[3 - rows]};
    const int64_t strides[] = {tensor->strides[rows], tensor->strides[3 - rows]};
    bool transposed = !runs_along(shape, strides, 1);
    int outer = transposed ? 1 : 0;
    *matrices = (nd_matrices){.data = tensor->data,
                              .rows = shape[0],
                              .columns = shape[1],
                              .transposed = transposed,
                              .leading = shape[outer] == 1 ? shape[1 - outer] : strides[outer],
                              .batch_stride = tensor->shape[0] == 1 ? 0 : tensor->strides[0]};
    return nd_is_blas_matrix(shape, strides);
}

bool nd_row_major_of(const nd_launch *launch, nd_row_major *restated) {
    const nd_tensor *output = &launch->outputs[0];
    /* The transpose of a product is the product of the transposes, in the other order. */
    bool flipped = !runs_along(output->shape + 1, output->strides + 1, 1);
    *restated = (nd_row_major){.dtype = output->dtype, .batch = output->shape[0]};
    restated->work = (double)(output->shape[0] * output->shape[1] * output->shape[2]) *
                     (double)launch->inputs[0].shape[2] / ND_MULTIPLY_ADDS_IN_OPERATION;
    return output->dtype == launch->inputs[0].dtype &&
           describe(&launch->inputs[flipped ? 1 : 0], flipped, &restated->left) &&
           describe(&launch->inputs[flipped ? 0 : 1], flipped, &restated->right) &&
           describe(output, flipped, &restated->product);
}
