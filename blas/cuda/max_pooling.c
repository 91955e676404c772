/* Maximum pooling on a kernel of our own. cuDNN's gives the lowest finite number for a window of
 * minus infinity, and loses that window's gradient. */
#include "loops/cuda/max_pooling.cuh"
#include "blas/window.h"
#include "helpers/dtype.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "loops/cuda/launch.h"

enum {
    THREADS = 256,
    VECTOR = 4,
    MOST_ALONG_AN_AXIS = 1 << 29 /* sums of three such distances fit an int */
};

static bool accepts(const nd_launch *launch) {
    const nd_pooling_settings *settings = launch->settings;
    const nd_window *window = &settings->window;
    const nd_tensor *image = &launch->inputs[0];
    bool fits = launch->device != ND_CPU && settings->kind == ND_POOL_MAXIMUM &&
                nd_is_float(image->dtype) && nd_has_dense_images(launch) &&
                nd_image_count(image) <= INT32_MAX &&
                nd_image_count(nd_pooled_operand(launch)) <= INT32_MAX;
    for (int axis = 0; axis < image->rank - 2; axis++) {
        int64_t padded =
            window->pad_before[axis] + image->shape[axis + 2] + nd_max(window->pad_after[axis], 0);
        fits = fits && window->pad_before[axis] >= 0 &&
               nd_max(padded, nd_max(window->stride[axis], window->dilation[axis])) <=
                   MOST_ALONG_AN_AXIS;
    }
    return fits;
}

static nd_max_pooling describe(const nd_launch *launch) {
    const nd_window *window = &((const nd_pooling_settings *)launch->settings)->window;
    const nd_tensor *image = &launch->inputs[0];
    nd_max_pooling job = {.image = image->data,
                          .gradient = launch->inputs[launch->input_count - 1].data,
                          .output = launch->outputs[0].data,
                          .axes = {{1, 1, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}}};
    int rank = image->rank - 2;
    for (int axis = 0; axis < rank; axis++) {
        job.axes[ND_MAX_SPATIAL - rank + axis] =
            (nd_pooled_axis){.pixels = (int)image->shape[axis + 2],
                             .windows = (int)nd_pooled_operand(launch)->shape[axis + 2],
                             .taps = (int)window->size[axis],
                             .stride = (int)window->stride[axis],
                             .dilation = (int)window->dilation[axis],
                             .padding = (int)window->pad_before[axis]};
    }
    return job;
}

/* Starts a kernel that has a thread for each vector of `covered`. */
static nd_status start(nd_device device, const char *entry, const nd_tensor *covered,
                       nd_max_pooling job) {
    uintptr_t addresses = (uintptr_t)job.image | (uintptr_t)job.gradient | (uintptr_t)job.output;
    bool aligned = addresses % (VECTOR * nd_dtype_size(covered->dtype)) == 0;
    int vector = aligned && covered->shape[1] % VECTOR == 0 ? VECTOR : 1;
    job.vectors = (int)(covered->shape[1] / vector);
    job.threads = (int)(nd_image_count(covered) / vector);
    const nd_cuda_type *type = &nd_cuda_types[covered->dtype];
    nd_cuda_kernel kernel = {"loops/cuda/max_pooling.cuh",
                             entry,
                             {{"ND_TYPE", type->name, 0},
                              {"ND_ELEMENT", type->element, 0},
                              {"ND_VECTOR", NULL, vector}}};
    nd_cuda_grid grid = {.blocks = {nd_divide_up(job.threads, THREADS)}, .threads = THREADS};
    return nd_cuda_launch(device, &kernel, &grid, ND_BYTES_OF(job));
}

static nd_status run(const nd_launch *launch) {
    const nd_pooling_settings *settings = launch->settings;
    const nd_tensor *pooled = nd_pooled_operand(launch);
    nd_max_pooling job = describe(launch);
    if (settings->pass == ND_POOL) {
        return start(launch->device, "nd_find_maxima", pooled, job);
    }
    size_t bytes = (size_t)nd_image_count(pooled) * sizeof(int);
    ND_TRY(nd_memory_allocate(launch->device, bytes, &job.winners));
    nd_status status = start(launch->device, "nd_find_maxima", pooled, job);
    if (status == ND_OK) {
        status = start(launch->device, "nd_collect_wins", &launch->inputs[0], job);
    }
    nd_memory_free(launch->device, bytes, job.winners);
    return status;
}

const nd_kernel nd_cuda_max_pooling = {.name = "cuda_max_pooling", .accepts = accepts, .run = run};
