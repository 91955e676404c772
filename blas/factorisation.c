/* Restates a launch of a factorisation in the terms that LAPACK and cuSOLVER share. */
#include "blas/factorisation.h"

#include "helpers/shape.h"

#include <limits.h>

enum {
    FIRST_OTHER = 2,
    /* Work space is counted in an int. It takes a block of columns, or some square matrices. */
    LONGEST_SIDE = INT_MAX / 64,
    LARGEST_SQUARE = INT_MAX / 6
};

static bool lies_by_columns(const nd_tensor *matrices) {
    if (matrices->rank != 3) {
        return false;
    }
    const int64_t shape[] = {matrices->shape[0], matrices->shape[2], matrices->shape[1]};
    const int64_t strides[] = {matrices->strides[0], matrices->strides[2], matrices->strides[1]};
    return nd_has_order(3, shape, strides, 'c');
}

bool nd_factorisation_fits(const nd_launch *launch) {
    const nd_factorisation_settings *settings = launch->settings;
    const nd_tensor *matrices = &launch->outputs[0];
    bool fits = matrices->dtype == ND_FLOAT32 || matrices->dtype == ND_FLOAT64;
    for (int index = 0; index < launch->input_count; index++) {
        fits = fits && lies_by_columns(&launch->inputs[index]);
    }
    for (int index = 0; index < launch->output_count; index++) {
        fits = fits && lies_by_columns(&launch->outputs[index]);
    }
    if (!fits || nd_max(matrices->shape[1], matrices->shape[2]) > LONGEST_SIDE) {
        return false;
    }
    bool needs_squares = settings->routine == ND_SVD || settings->routine == ND_SYMMETRIC_EIGEN;
    return !needs_squares || matrices->shape[2] * matrices->shape[2] <= LARGEST_SQUARE;
}

static void *matrix_at(const nd_tensor *matrices, int64_t index) {
    int64_t offset = index * matrices->shape[1] * matrices->shape[2];
    return (char *)matrices->data + (size_t)offset * nd_dtype_size(matrices->dtype);
}

nd_factorisation nd_factorisation_at(const nd_launch *launch, int64_t index) {
    const nd_factorisation_settings *settings = launch->settings;
    const nd_tensor *matrices = &launch->outputs[0];
    nd_factorisation job = {.routine = (nd_routine)settings->routine,
                            .triangle = settings->triangle,
                            .dtype = matrices->dtype,
                            .rows = (int)matrices->shape[1],
                            .columns = (int)matrices->shape[2],
                            .least = (int)nd_min(matrices->shape[1], matrices->shape[2]),
                            .matrix = matrix_at(matrices, index),
                            .info = matrix_at(&launch->outputs[1], index)};
    for (int other = FIRST_OTHER; other < launch->output_count; other++) {
        job.others[other - FIRST_OTHER] = matrix_at(&launch->outputs[other], index);
    }
    if (launch->input_count > 0) {
        job.others[0] = matrix_at(&launch->inputs[0], index);
        job.scale_count = (int)launch->inputs[0].shape[1];
    }
    if (job.routine == ND_SVD && launch->output_count > FIRST_OTHER + 1) {
        job.left_columns = (int)launch->outputs[FIRST_OTHER + 1].shape[2];
    }
    return job;
}
