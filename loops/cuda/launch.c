/* The kernels that are loaded on each GPU, by the structure that they were written from. */
#include "loops/cuda/launch.h"

#include "helpers/cache.h"
#include "helpers/commands.h"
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

/* A command's arguments. The kernel's key lies in `words`, and then its parameter. */
typedef struct order {
    nd_cuda_grid grid;
    size_t key_size;
    uint64_t words[(sizeof(kernel_key) + ND_MAX_PARAMETER_SIZE) / sizeof(uint64_t)];
} order;

static size_t words_in(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static nd_status launch(nd_device device, const void *arguments) {
    const nd_cuda_grid *grid = arguments;
    size_t key_size = *(const size_t *)((const char *)arguments + offsetof(order, key_size));
    const uint64_t *words = (const uint64_t *)((const char *)arguments + offsetof(order, words));
    ND_TRY(nd_gpu_use(device));
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cache_acquire(&kernels, words, key_size, &entry));
    const loaded_kernel *kernel = nd_cache_object(entry);
    void *parameters[] = {(void *)(words + words_in(key_size))};
    nd_status status =
        ND_DRIVER(cuLaunchKernel, kernel->function, (unsigned)nd_max(grid->blocks[0], 1),
                  (unsigned)nd_max(grid->blocks[1], 1), 1, (unsigned)nd_max(grid->threads, 1), 1, 1,
                  grid->shared_bytes, nd_gpu_stream(device), parameters, NULL);
    nd_cache_release(&kernels, entry);
    return status;
}

nd_status nd_cuda_launch_generated(nd_device device, nd_cuda_writer *write, nd_bytes structure,
                                   const nd_cuda_grid *grid, nd_bytes parameter) {
    if (structure.size > ND_MAX_STRUCTURE_SIZE || parameter.size > ND_MAX_PARAMETER_SIZE) {
        return nd_fail(ND_INVALID_ARGUMENT,
                       "a kernel's structure has %zu bytes and its parameter %zu, but the most are "
                       "%d and %d",
                       structure.size, parameter.size, ND_MAX_STRUCTURE_SIZE,
                       ND_MAX_PARAMETER_SIZE);
    }
    if (grid->blocks[0] > INT32_MAX || grid->blocks[1] > MOST_BLOCK_ROWS) {
        return nd_fail(ND_INVALID_ARGUMENT, "a grid of %s blocks is too large for a GPU",
                       nd_format_shape(2, grid->blocks).text);
    }
    kernel_key key;
    key.write = write;
    key.device = device;
    memcpy(key.structure, structure.first, structure.size);
    order given;
    given.grid = *grid;
    given.key_size = offsetof(kernel_key, structure) + structure.size;
    uint64_t *rest = given.words + words_in(given.key_size);
    rest[-1] = 0;
    memcpy(given.words, &key, given.key_size);
    memcpy(rest, parameter.first, parameter.size);
    return nd_commands_issue(device, launch, &given,
                             (size_t)((char *)rest - (char *)&given) + parameter.size);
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
                         nd_bytes parameter) {
    return nd_cuda_launch_generated(device, nd_cuda_write_kernel, ND_BYTES_OF(*kernel), grid,
                                    parameter);
}
