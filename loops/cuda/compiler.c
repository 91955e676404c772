/* Drives NVRTC. */
#include "loops/cuda/compiler.h"

#include "helpers/cache.h"
#include "helpers/cuda/nvrtc.h"
#include "loops/cuda/disk_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The build generates these. */
extern const char *const nd_kernel_header_names[];
extern const char *const nd_kernel_header_texts[];
extern const int nd_kernel_header_count;

enum {
    MAX_OPTIONS = 4,
    OPTION_SIZE = 40
};

/* All that decides an image, beside its source. */
typedef struct settings {
    uint64_t headers_hash;
    int major;
    int minor;
    int makes_ptx;
    int option_count;
    char options[MAX_OPTIONS][OPTION_SIZE];
} settings;

void nd_cuda_append(nd_cuda_source *source, const char *format, ...) {
    if (source->length < ND_SOURCE_SIZE) {
        va_list arguments;
        va_start(arguments, format);
        int added = vsnprintf(source->text + source->length, ND_SOURCE_SIZE - source->length,
                              format, arguments);
        va_end(arguments);
        source->length += added < 0 ? ND_SOURCE_SIZE : (size_t)added;
    }
}

static uint64_t hash_headers(void) {
    uint64_t chain[2] = {0};
    for (int i = 0; i < nd_kernel_header_count; i++) {
        chain[1] = nd_hash_bytes(nd_kernel_header_texts[i], strlen(nd_kernel_header_texts[i]));
        chain[0] = nd_hash_bytes(chain, sizeof chain);
    }
    return chain[0];
}

static nd_status choose_settings(const nd_cuda_source *source, int capability, settings *chosen) {
    if (source->length >= ND_SOURCE_SIZE) {
        return nd_fail(ND_INVALID_ARGUMENT, "a kernel's source is over %d bytes", ND_SOURCE_SIZE);
    }
    ND_TRY(nd_nvrtc_load());
    int target = nd_nvrtc.architectures[0];
    for (int i = 0; i < nd_nvrtc.architecture_count && nd_nvrtc.architectures[i] <= capability;
         i++) {
        target = nd_nvrtc.architectures[i];
    }
    /* Without contraction, a fused chain gives the same bits as its calls made one by one. */
    *chosen = (settings){.headers_hash = hash_headers(),
                         .major = nd_nvrtc.major,
                         .minor = nd_nvrtc.minor,
                         .makes_ptx = target != capability,
                         .option_count = 3,
                         .options = {"", "--std=c++17", "--fmad=false", "--minimal"}};
    snprintf(chosen->options[0], OPTION_SIZE, "--gpu-architecture=%s_%d",
             chosen->makes_ptx ? "compute" : "sm", target);
    chosen->option_count += 100 * chosen->major + chosen->minor >= 1204; /* --minimal is newer */
    return ND_OK;
}

static nd_status fail_with_log(void *program) {
    size_t size = 0;
    ND_TRY(ND_NVRTC(nvrtcGetProgramLogSize, program, &size));
    char *log = calloc(size + 1, 1);
    if (log != NULL) {
        nd_nvrtc.nvrtcGetProgramLog(program, log);
        nd_set_error("%s: %s", nd_last_error(), log);
    }
    free(log);
    return ND_DEVICE_ERROR;
}

static nd_status compile_program(void *program, const settings *chosen, nd_cuda_image *image) {
    const char *options[MAX_OPTIONS];
    for (int i = 0; i < MAX_OPTIONS; i++) {
        options[i] = chosen->options[i];
    }
    if (ND_NVRTC(nvrtcCompileProgram, program, chosen->option_count, options) != ND_OK) {
        return fail_with_log(program);
    }
    ND_TRY(chosen->makes_ptx ? ND_NVRTC(nvrtcGetPTXSize, program, &image->size)
                             : ND_NVRTC(nvrtcGetCUBINSize, program, &image->size));
    image->bytes = malloc(image->size);
    if (image->bytes == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for a kernel of %zu bytes", image->size);
    }
    return chosen->makes_ptx ? ND_NVRTC(nvrtcGetPTX, program, image->bytes)
                             : ND_NVRTC(nvrtcGetCUBIN, program, image->bytes);
}

static nd_status compile(const nd_cuda_source *source, const settings *chosen,
                         nd_cuda_image *image) {
    void *program = NULL;
    ND_TRY(ND_NVRTC(nvrtcCreateProgram, &program, source->text, "kernel.cu", nd_kernel_header_count,
                    nd_kernel_header_texts, nd_kernel_header_names));
    image->bytes = NULL;
    nd_status status = compile_program(program, chosen, image);
    nd_nvrtc.nvrtcDestroyProgram(&program);
    if (status != ND_OK) {
        free(image->bytes);
        image->bytes = NULL;
    }
    return status;
}

nd_status nd_cuda_compile(const nd_cuda_source *source, int capability, nd_cuda_image *image) {
    settings chosen;
    ND_TRY(choose_settings(source, capability, &chosen));
    return compile(source, &chosen, image);
}

nd_status nd_cuda_compile_cached(const nd_cuda_source *source, int capability,
                                 nd_cuda_image *image) {
    struct {
        settings chosen;
        char text[ND_SOURCE_SIZE];
    } key;
    ND_TRY(choose_settings(source, capability, &key.chosen));
    memcpy(key.text, source->text, source->length);
    size_t key_size = sizeof key.chosen + source->length;
    image->bytes = nd_disk_cache_read(&key, key_size, &image->size);
    if (image->bytes == NULL) {
        ND_TRY(compile(source, &key.chosen, image));
        nd_disk_cache_write(&key, key_size, image->bytes, image->size);
    }
    return ND_OK;
}
