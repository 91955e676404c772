/* Batch normalisation in training, and its gradient, on cuDNN.
 *
 * Only its semi-persistent kernels are faster than fused loops. They take channels in fours, and
 * fault on an address that is not aligned, so such an operand is staged in a copy. */
#include "blas/cuda/batch_norm.h"

#include "blas/cuda/cudnn.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"

#include <limits.h>

enum {
    MODE = ND_CUDNN_BATCHNORM_SPATIAL_PERSISTENT,
    ALONE = ND_CUDNN_BATCHNORM_OPS_BN, /* with no activation */
    MOST_IMAGES = 65535,
    CHANNEL_STEP = 4,
    OUTPUTS = 3,
    MOST_OPERANDS = OUTPUTS + 5,
    MOST_BLOCKS = MOST_OPERANDS + 1
};

typedef struct job {
    const nd_launch *launch;
    double epsilon;
    void *handle;
    void *image; /* the two descriptors */
    void *vector;
    void *addresses[MOST_OPERANDS]; /* the outputs', and then the inputs' */
    void *blocks[MOST_BLOCKS];
    size_t sizes[MOST_BLOCKS];
    int block_count;
} job;

static const float one = 1;
static const float zero = 0;

static const nd_tensor *operand_of(const nd_launch *launch, int index) {
    return index < OUTPUTS ? &launch->outputs[index] : &launch->inputs[index - OUTPUTS];
}

static size_t bytes_of(const nd_tensor *operand) {
    return (size_t)nd_image_count(operand) * sizeof(float);
}

static bool accepts(const nd_launch *launch) {
    const nd_tensor *image = launch->inputs;
    int64_t count = nd_image_count(image);
    bool fits = launch->device != ND_CPU && image->shape[1] % CHANNEL_STEP == 0 &&
                count > image->shape[1] && count <= INT_MAX && image->shape[0] <= MOST_IMAGES &&
                *(const double *)launch->settings >= 0;
    for (int index = 0; index < OUTPUTS + launch->input_count; index++) {
        const nd_tensor *operand = operand_of(launch, index);
        fits &= operand->dtype == ND_FLOAT32 &&
                (operand->rank == 1 ? operand->strides[0] == 1 : nd_is_dense_image(operand));
    }
    return fits && nd_cudnn_load() == ND_OK;
}

/* Gives memory that lasts as long as the job. */
static nd_status borrow(job *j, size_t bytes, void **block) {
    ND_TRY(nd_memory_allocate(j->launch->device, bytes, block));
    j->blocks[j->block_count] = *block;
    j->sizes[j->block_count++] = bytes;
    return ND_OK;
}

static nd_status normalize(job *j) {
    void *const *out = j->addresses;
    void *const *in = j->addresses + OUTPUTS;
    size_t bytes = 0;
    void *workspace = NULL;
    ND_TRY(ND_CUDNN(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize, j->handle, MODE,
                    ALONE, j->image, NULL, j->image, j->vector, NULL, &bytes));
    ND_TRY(borrow(j, bytes, &workspace));
    return ND_CUDNN(cudnnBatchNormalizationForwardTrainingEx, j->handle, MODE, ALONE, &one, &zero,
                    j->image, in[0], NULL, NULL, j->image, out[0], j->vector, in[1], in[2], 1, NULL,
                    NULL, j->epsilon, out[1], out[2], NULL, workspace, bytes, NULL, 0);
}

static nd_status go_backward(job *j) {
    void *const *out = j->addresses;
    void *const *in = j->addresses + OUTPUTS;
    size_t bytes = 0;
    void *workspace = NULL;
    ND_TRY(ND_CUDNN(cudnnGetBatchNormalizationBackwardExWorkspaceSize, j->handle, MODE, ALONE,
                    j->image, NULL, j->image, NULL, j->image, j->vector, NULL, &bytes));
    ND_TRY(borrow(j, bytes, &workspace));
    return ND_CUDNN(cudnnBatchNormalizationBackwardEx, j->handle, MODE, ALONE, &one, &zero, &one,
                    &zero, j->image, in[0], NULL, NULL, j->image, in[1], NULL, NULL, j->image,
                    out[0], j->vector, in[2], NULL, out[1], out[2], j->epsilon, in[3], in[4], NULL,
                    workspace, bytes, NULL, 0);
}

static nd_status stage_and_run(job *j, nd_status (*pass)(job *)) {
    const nd_launch *launch = j->launch;
    const int64_t shape[ND_MAX_IMAGE_RANK] = {1, launch->inputs->shape[1], 1, 1, 1};
    int rank = launch->inputs->rank;
    ND_TRY(nd_cudnn_describe_dense_image(launch->inputs, &j->image));
    ND_TRY(nd_cudnn_describe_tensor(ND_FLOAT32, rank, shape, nd_channels_last(rank), &j->vector));
    for (int index = 0; index < OUTPUTS + launch->input_count; index++) {
        const nd_tensor *operand = operand_of(launch, index);
        j->addresses[index] = operand->data;
        if ((uintptr_t)operand->data % ND_CUDNN_ALIGNMENT != 0) {
            ND_TRY(borrow(j, bytes_of(operand), &j->addresses[index]));
        }
        if (j->addresses[index] != operand->data && index >= OUTPUTS) {
            ND_TRY(
                nd_gpu_copy(launch->device, j->addresses[index], operand->data, bytes_of(operand)));
        }
    }
    ND_TRY(pass(j));
    for (int index = 0; index < OUTPUTS; index++) {
        const nd_tensor *output = &launch->outputs[index];
        if (j->addresses[index] != output->data) {
            ND_TRY(
                nd_gpu_copy(launch->device, output->data, j->addresses[index], bytes_of(output)));
        }
    }
    return ND_OK;
}

static nd_status run_pass(const nd_launch *launch, nd_status (*pass)(job *)) {
    job j = {.launch = launch, .epsilon = *(const double *)launch->settings};
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, launch->device, &j.handle));
    nd_status status = stage_and_run(&j, pass);
    nd_handle_release(&nd_cudnn_handles, launch->device);
    for (int index = 0; index < j.block_count; index++) {
        nd_memory_free(launch->device, j.sizes[index], j.blocks[index]);
    }
    nd_cudnn.cudnnDestroyTensorDescriptor(j.vector);
    nd_cudnn.cudnnDestroyTensorDescriptor(j.image);
    return status;
}

static nd_status run_forward(const nd_launch *launch) {
    return run_pass(launch, normalize);
}

static nd_status run_backward(const nd_launch *launch) {
    return run_pass(launch, go_backward);
}

const nd_kernel nd_cudnn_batch_norm = {
    .name = "cudnn_batch_norm", .accepts = accepts, .run = run_forward};
const nd_kernel nd_cudnn_batch_norm_gradient = {
    .name = "cudnn_batch_norm_gradient", .accepts = accepts, .run = run_backward};
