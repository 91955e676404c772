/* The kernels that are loaded on each GPU, by the structure that they were written from. */
#include "loops/cuda/launch.h"

#include "helpers/cache.h"
#include "helpers/cuda/driver.h"
#include "helpers/dtype.h"
#include "helpers/gpu.h"
#include "helpers/shape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLOCK_ROWS = 65535
};

const nd_cuda_type nd_cuda_types[ND_DTYPE_COUNT] = {
#define ROW(constant, name, type, compute, compute_name) [constant] = {#name, #type},
    ND_DTYPES(ROW)
#undef ROW
};

typedef struct kernel_key {
    nd_cuda_writer *write;
    int64_t device;
    char structure[ND_MAX_STRUCTURE_SIZE];
} kernel_key;

typedef struct loaded_kernel {
    nd_device device;
    void *module;
    void *function;
} loaded_kernel;

static void destroy(void *object) {
    loaded_kernel *kernel = object;
    /* A launch of it may still be queued. */
    if (kernel->module != NULL && nd_gpu_wait(kernel->device) == ND_OK) {
        nd_driver.cuModuleUnload(kernel->module);
    }
    free(kernel);
}

static nd_status load(const kernel_key *key, loaded_kernel *kernel) {
    kernel->device = (nd_device)key->device;
    ND_TRY(nd_gpu_use(kernel->device));
    const nd_gpu_properties *gpu = nd_gpu_describe(kernel->device);
    nd_cuda_source source = {0};
    const char *entry = key->write(key->structure, &source);
    nd_cuda_image image;
    ND_TRY(nd_cuda_compile_cached(&source, 10 * gpu->major + gpu->minor, &image));
    nd_status status = ND_DRIVER(cuModuleLoadData, &kernel->module, image.bytes);
    free(image.bytes);
    ND_TRY(status);
    return ND_DRIVER(cuModuleGetFunction, &kernel->function, kernel->module, entry);
}

static nd_status build(const void *key_bytes, size_t key_size, void **object) {
    kernel_key key = {0};
    memcpy(&key, key_bytes, key_size);
    loaded_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for a GPU kernel");
    }
    nd_status status = load(&key, kernel);
    if (status == ND_OK) {
        *object = kernel;
    } else {
        destroy(kernel);
    }
    return status;
}

static nd_cache kernels = ND_CACHE(2048, build, destroy);

static nd_status launch(const loaded_kernel *kernel, const nd_cuda_grid *grid,
                        const void *parameter) {
    if (grid->blocks[0] > INT32_MAX || grid->blocks[1] > MOST_BLOCK_ROWS) {
        return nd_fail(ND_INVALID_ARGUMENT, "a grid of %s blocks is too large for a GPU",
                       nd_format_shape(2, grid->blocks).text);
    }
    void *arguments[] = {(void *)parameter};
    ND_TRY(nd_gpu_use(kernel->device));
    return ND_DRIVER(cuLaunchKernel, kernel->function, (unsigned)nd_max(grid->blocks[0], 1),
                     (unsigned)nd_max(grid->blocks[1], 1), 1, (unsigned)nd_max(grid->threads, 1), 1,
                     1, grid->shared_bytes, nd_gpu_stream(kernel->device), arguments, NULL);
}

nd_status nd_cuda_launch_generated(nd_device device, nd_cuda_writer *write, const void *structure,
                                   size_t structure_size, const nd_cuda_grid *grid,
                                   const void *parameter) {
    if (structure_size > ND_MAX_STRUCTURE_SIZE) {
        return nd_fail(ND_INVALID_ARGUMENT,
                       "a kernel's structure has %zu bytes, but the most is %d", structure_size,
                       ND_MAX_STRUCTURE_SIZE);
    }
    kernel_key key;
    key.write = write;
    key.device = device;
    memcpy(key.structure, structure, structure_size);
    nd_cache_entry *entry = NULL;
    ND_TRY(
        nd_cache_acquire(&kernels, &key, offsetof(kernel_key, structure) + structure_size, &entry));
    nd_status status = launch(nd_cache_object(entry), grid, parameter);
    nd_cache_release(&kernels, entry);
    return status;
}

const char *nd_cuda_write_kernel(const void *structure, nd_cuda_source *source) {
    nd_cuda_kernel kernel;
    memcpy(&kernel, structure, sizeof kernel);
    for (int i = 0; i < ND_MAX_DEFINES && kernel.defines[i].name != NULL; i++) {
        const nd_cuda_define *define = &kernel.defines[i];
        if (define->text != NULL) {
            nd_cuda_append(source, "#define %s %s\n", define->name, define->text);
        } else {
            nd_cuda_append(source, "#define %s %" PRId64 "\n", define->name, define->number);
        }
    }
    nd_cuda_append(source, "#include \"%s\"\n", kernel.header);
    return kernel.entry;
}

nd_status nd_cuda_launch(nd_device device, const nd_cuda_kernel *kernel, const nd_cuda_grid *grid,
                         const void *parameter) {
    return nd_cuda_launch_generated(device, nd_cuda_write_kernel, kernel, sizeof *kernel, grid,
                                    parameter);
}
