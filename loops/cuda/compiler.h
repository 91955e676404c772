/* Compiles a kernel's source with NVRTC. The source may include the headers in loops/formulas and
 * the .cuh files in loops/cuda, whose text is part of the runtime. None of this needs a GPU. */
#ifndef ND_LOOPS_CUDA_COMPILER_H
#define ND_LOOPS_CUDA_COMPILER_H

#include "helpers/status.h"

enum {
    ND_SOURCE_SIZE = 32768
};

/* Starts with a length of 0. Text that does not fit makes the compiler refuse the source. */
typedef struct nd_cuda_source {
    size_t length;
    char text[ND_SOURCE_SIZE];
} nd_cuda_source;

void nd_cuda_append(nd_cuda_source *source, const char *format, ...) ND_PRINTF(2, 3);

/* Machine code, or PTX for a GPU that NVRTC does not know. The caller frees `bytes`. */
typedef struct nd_cuda_image {
    char *bytes;
    size_t size;
} nd_cuda_image;

/* `capability` is the GPU's compute capability times 10. */
nd_status nd_cuda_compile(const nd_cuda_source *source, int capability, nd_cuda_image *image);

/* The same, through the cache on disk. */
nd_status nd_cuda_compile_cached(const nd_cuda_source *source, int capability,
                                 nd_cuda_image *image);

#endif
