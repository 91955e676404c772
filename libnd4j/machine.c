/* Describes the devices, and loads each vendor library to learn its version and path. */
#include "nd4c/machine.h"

#include "blas/cuda/cublas.h"
#include "blas/cuda/cudnn.h"
#include "blas/cuda/cusolver.h"
#include "blas/onednn.h"
#include "blas/openblas.h"
#include "helpers/cuda/driver.h"
#include "helpers/cuda/nvrtc.h"
#include "helpers/memory.h"
#include "helpers/status.h"
#include "helpers/system.h"
#include "helpers/threads.h"
#include "loops/cpu/strips.h"

#include <stdio.h>

int nd_device_count(void) {
    int gpus = 0;
    return nd_gpu_count(&gpus) == ND_OK ? 1 + gpus : 1;
}

nd_status nd_device_describe(nd_device device, nd_device_description *description) {
    char *set = description->instruction_set;
    if (device == ND_CPU) {
        description->name = "CPU";
        description->memory = nd_memory_limit(ND_CPU);
        snprintf(set, sizeof description->instruction_set, "%s", nd_cpu_strips()->instruction_set);
        return ND_OK;
    }
    ND_TRY(nd_gpu_use(device));
    const nd_gpu_properties *gpu = nd_gpu_describe(device);
    description->name = gpu->name;
    description->memory = gpu->memory;
    snprintf(set, sizeof description->instruction_set, "sm_%d", 10 * gpu->major + gpu->minor);
    return ND_OK;
}

/* What a loaded library tells of itself. */
typedef struct identity {
    const void *function; /* any of its own */
    int version[3];       /* of which `parts` count */
    int parts;
} identity;

static nd_status load_openmp(identity *found) {
    if (!nd_threads_start()) {
        return nd_fail(ND_UNAVAILABLE, "cannot load libgomp. Run `apt-get install libgomp1`");
    }
    found->function = nd_threads_library();
    return ND_OK;
}

static nd_status load_onednn(identity *found) {
    ND_TRY(nd_onednn_load());
    const dnnl_version_t *version = nd_onednn.version();
    *found = (identity){nd_onednn.version, {version->major, version->minor, version->patch}, 3};
    return ND_OK;
}

static nd_status load_openblas(identity *found) {
    const char *(*describe)(void) = NULL;
    ND_TRY(nd_openblas_load(&(nd_symbol){"openblas_get_config", (void *)&describe}, 1));
    int *part = found->version;
    found->function = describe;
    /* NOLINTNEXTLINE(cert-err34-c): a text that does not match leaves the version empty */
    found->parts = sscanf(describe(), "OpenBLAS %d.%d.%d", &part[0], &part[1], &part[2]);
    return ND_OK;
}

static nd_status load_driver(identity *found) {
    if (nd_driver_load() != ND_OK) {
        return nd_driver.cuInit != NULL
                   ? ND_UNAVAILABLE
                   : nd_fail(ND_UNAVAILABLE, "%s. With an NVIDIA GPU, install it (%s)",
                             nd_last_error(), "on Debian, `apt-get install nvidia-driver`");
    }
    int version = nd_driver.version;
    *found = (identity){nd_driver.cuInit, {version / 1000, version % 1000 / 10}, 2};
    return ND_OK;
}

static nd_status load_nvrtc(identity *found) {
    ND_TRY(nd_nvrtc_load());
    *found = (identity){nd_nvrtc.nvrtcVersion, {nd_nvrtc.major, nd_nvrtc.minor}, 2};
    return ND_OK;
}

/* NVIDIA numbers the major version, the minor one and the patch level 0, 1 and 2. */
static nd_status ask_version(int (*get_property)(int property, int *value), identity *found) {
    found->function = get_property;
    while (found->parts < 3 && get_property(found->parts, &found->version[found->parts]) == 0) {
        found->parts++;
    }
    return ND_OK;
}

static nd_status load_cublas(identity *found) {
    ND_TRY(nd_cublas_load());
    return ask_version(nd_cublas.cublasGetProperty, found);
}

static nd_status load_cusolver(identity *found) {
    ND_TRY(nd_cusolver_load());
    return ask_version(nd_cusolver.cusolverGetProperty, found);
}

static nd_status load_cudnn(identity *found) {
    ND_TRY(nd_cudnn_load());
    return ask_version(nd_cudnn.cudnnGetProperty, found);
}

static const struct {
    const char *name;
    nd_status (*load)(identity *found);
    const char *cost;
} libraries[] = {
    {"OpenMP", load_openmp, "Each op uses one thread, and oneDNN is not used."},
    {"oneDNN", load_onednn, "Convolution and pooling are slower on the CPU."},
    {"OpenBLAS", load_openblas, "Factorisations fail on the CPU."},
    {"driver", load_driver, "No GPU is used."},
    {"NVRTC", load_nvrtc, "No GPU is used."},
    {"cuBLAS", load_cublas, "Matmul is slower on a GPU, and cuSOLVER and cuDNN are not used."},
    {"cuSOLVER", load_cusolver, "A GPU leaves factorisations to the CPU."},
    {"cuDNN", load_cudnn, "Convolution and pooling are slower on a GPU."},
};

int nd_library_count(void) {
    return sizeof libraries / sizeof *libraries;
}

nd_status nd_library_describe(int index, nd_library_description *description) {
    if (index < 0 || index >= nd_library_count()) {
        return nd_fail(ND_INVALID_ARGUMENT, "the library's index is %d, but must be from 0 to %d",
                       index, nd_library_count() - 1);
    }
    *description =
        (nd_library_description){.name = libraries[index].name, .cost = libraries[index].cost};
    identity found = {0};
    ND_TRY(libraries[index].load(&found));
    nd_system_binary_path(found.function, description->path, sizeof description->path);
    size_t length = 0;
    for (int part = 0; part < found.parts && length < sizeof description->version; part++) {
        length +=
            (size_t)snprintf(description->version + length, sizeof description->version - length,
                             part > 0 ? ".%d" : "%d", found.version[part]);
    }
    return ND_OK;
}
