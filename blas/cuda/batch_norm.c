/* Batch normalisation in training, and its gradient, on cuDNN.
 *
 * Only its semi-persistent kernels are faster than fused loops. They take channels in fours, and
 * fault on an address that is not aligned, so such an operand is staged in a copy. */
#include "blas/cuda/batch_norm.h"

#include "blas/cuda/cudnn.h"
#include "helpers/cache.h"
#include "helpers/commands.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MODE = ND_CUDNN_BATCHNORM_SPATIAL_PERSISTENT,
    ALONE = ND_CUDNN_BATCHNORM_OPS_BN, /* with no activation */
    MOST_IMAGES = 65535,
    CHANNEL_STEP = 4,
    OUTPUTS = 3,
    RANK = 4,
    FORWARD_INPUTS = 3,
    MOST_OPERANDS = OUTPUTS + 5,
    MOST_PLANS = 256
};

/* A cache's key, so it has no padding. */
typedef struct problem {
    nd_device device;
    int backward;
    int64_t shape[RANK];
} problem;

typedef struct plan {
    void *image; /* the two descriptors */
    void *vector;
    size_t workspace_bytes;
} plan;

/* A command's arguments. */
typedef struct order {
    problem problem;
    double epsilon;
    void *addresses[MOST_OPERANDS]; /* the outputs', and then the inputs' */
    void *workspace;
} order;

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
    bool fits = launch->device != ND_CPU && image->rank == RANK &&
                image->shape[1] % CHANNEL_STEP == 0 && count > image->shape[1] &&
                count <= INT_MAX && image->shape[0] <= MOST_IMAGES &&
                *(const double *)launch->settings >= 0;
    for (int index = 0; index < OUTPUTS + launch->input_count; index++) {
        const nd_tensor *operand = operand_of(launch, index);
        fits &= operand->dtype == ND_FLOAT32 &&
                (operand->rank == 1 ? operand->strides[0] == 1 : nd_is_dense_image(operand));
    }
    return fits && nd_cudnn_load() == ND_OK;
}

/* ---- Describing a problem ---- */

static nd_status describe(const problem *p, void *handle, plan *made) {
    const int64_t channels[RANK] = {1, p->shape[1], 1, 1};
    const int *layout = nd_channels_last(RANK);
    ND_TRY(nd_cudnn_describe_tensor(ND_FLOAT32, RANK, p->shape, layout, &made->image));
    ND_TRY(nd_cudnn_describe_tensor(ND_FLOAT32, RANK, channels, layout, &made->vector));
    void *image = made->image;
    return p->backward
               ? ND_CUDNN(cudnnGetBatchNormalizationBackwardExWorkspaceSize, handle, MODE, ALONE,
                          image, NULL, image, NULL, image, made->vector, NULL,
                          &made->workspace_bytes)
               : ND_CUDNN(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize, handle, MODE,
                          ALONE, image, NULL, image, made->vector, NULL, &made->workspace_bytes);
}

static void destroy(void *object) {
    plan *made = object;
    nd_cudnn.cudnnDestroyTensorDescriptor(made->vector);
    nd_cudnn.cudnnDestroyTensorDescriptor(made->image);
    free(made);
}

static nd_status build(const void *key, size_t key_size, void **object) {
    problem p;
    memcpy(&p, key, key_size);
    plan *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for a batch norm's plan");
    }
    void *handle = NULL;
    nd_status status = nd_handle_acquire(&nd_cudnn_handles, p.device, &handle);
    if (status == ND_OK) {
        status = describe(&p, handle, made);
        nd_handle_release(&nd_cudnn_handles, p.device);
    }
    if (status != ND_OK) {
        destroy(made);
    }
    *object = status == ND_OK ? made : NULL;
    return status;
}

static nd_cache plans = ND_CACHE(MOST_PLANS, build, destroy);

/* ---- Running it ---- */

static nd_status call_cudnn(const order *given, const plan *made, void *handle) {
    void *const *out = given->addresses;
    void *const *in = given->addresses + OUTPUTS;
    void *image = made->image;
    if (given->problem.backward) {
        return ND_CUDNN(cudnnBatchNormalizationBackwardEx, handle, MODE, ALONE, &one, &zero, &one,
                        &zero, image, in[0], NULL, NULL, image, in[1], NULL, NULL, image, out[0],
                        made->vector, in[2], NULL, out[1], out[2], given->epsilon, in[3], in[4],
                        NULL, given->workspace, made->workspace_bytes, NULL, 0);
    }
    return ND_CUDNN(cudnnBatchNormalizationForwardTrainingEx, handle, MODE, ALONE, &one, &zero,
                    image, in[0], NULL, NULL, image, out[0], made->vector, in[1], in[2], 1, NULL,
                    NULL, given->epsilon, out[1], out[2], NULL, given->workspace,
                    made->workspace_bytes, NULL, 0);
}

static nd_status run_order(nd_device device, const void *arguments) {
    const order *given = arguments;
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cache_acquire(&plans, &given->problem, sizeof given->problem, &entry));
    void *handle = NULL;
    nd_status status = nd_handle_acquire(&nd_cudnn_handles, device, &handle);
    if (status == ND_OK) {
        status = call_cudnn(given, nd_cache_object(entry), handle);
        nd_handle_release(&nd_cudnn_handles, device);
    }
    nd_cache_release(&plans, entry);
    return status;
}

/* `stages` receives the copies that it makes. */
static nd_status stage_and_run(const nd_launch *launch, order *given, void **stages) {
    for (int index = 0; index < OUTPUTS + launch->input_count; index++) {
        const nd_tensor *operand = operand_of(launch, index);
        if ((uintptr_t)operand->data % ND_CUDNN_ALIGNMENT != 0) {
            ND_TRY(nd_memory_allocate(launch->device, bytes_of(operand), &stages[index]));
        }
        if (stages[index] != NULL && index >= OUTPUTS) {
            ND_TRY(nd_gpu_copy(launch->device, stages[index], operand->data, bytes_of(operand)));
        }
        given->addresses[index] = stages[index] != NULL ? stages[index] : operand->data;
    }
    ND_TRY(nd_commands_issue(launch->device, run_order, given, sizeof *given));
    for (int index = 0; index < OUTPUTS; index++) {
        const nd_tensor *output = &launch->outputs[index];
        if (stages[index] != NULL) {
            ND_TRY(nd_gpu_copy(launch->device, output->data, stages[index], bytes_of(output)));
        }
    }
    return ND_OK;
}

static nd_status run(const nd_launch *launch) {
    order given = {
        .problem = {.device = launch->device, .backward = launch->input_count > FORWARD_INPUTS},
        .epsilon = *(const double *)launch->settings};
    memcpy(given.problem.shape, launch->inputs->shape, sizeof given.problem.shape);
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cache_acquire(&plans, &given.problem, sizeof given.problem, &entry));
    size_t bytes = ((const plan *)nd_cache_object(entry))->workspace_bytes;
    nd_cache_release(&plans, entry);
    ND_TRY(nd_memory_allocate(launch->device, bytes, &given.workspace));
    void *stages[MOST_OPERANDS] = {NULL};
    nd_status status = stage_and_run(launch, &given, stages);
    for (int index = 0; index < OUTPUTS + launch->input_count; index++) {
        nd_memory_free(launch->device, bytes_of(operand_of(launch, index)), stages[index]);
    }
    nd_memory_free(launch->device, bytes, given.workspace);
    return status;
}

const nd_kernel nd_cudnn_batch_norm = {.name = "cudnn_batch_norm", .accepts = accepts, .run = run};
const nd_kernel nd_cudnn_batch_norm_gradient = {
    .name = "cudnn_batch_norm_gradient", .accepts = accepts, .run = run};
