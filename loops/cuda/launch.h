/* Compiles kernels on first use, keeps them, and launches them on a GPU's stream. A kernel takes
 * one parameter: a structure of plain bytes, by value. */
#ifndef ND_LOOPS_CUDA_LAUNCH_H
#define ND_LOOPS_CUDA_LAUNCH_H

#include "loops/cuda/compiler.h"

enum {
    ND_MAX_DEFINES = 9,
    ND_MAX_STRUCTURE_SIZE = 1024,
    ND_MAX_PARAMETER_SIZE = 4096
};

typedef struct nd_bytes {
    const void *first;
    size_t size;
} nd_bytes;

#define ND_BYTES_OF(object) ((nd_bytes){&(object), sizeof(object)})

/* A size of 0 counts as 1. */
typedef struct nd_cuda_grid {
    int64_t blocks[2];
    unsigned threads;
    unsigned shared_bytes;
} nd_cuda_grid;

/* How kernel text spells an element type. */
typedef struct nd_cuda_type {
    const char *name;    /* as in nd_widen_NAME */
    const char *element; /* its C type in memory */
} nd_cuda_type;

extern const nd_cuda_type nd_cuda_types[ND_DTYPE_COUNT];

/* `#define name text`, or `#define name number` where `text` is NULL. */
typedef struct nd_cuda_define {
    const char *name;
    const char *text;
    int64_t number;
} nd_cuda_define;

/* A kernel written by hand. Its strings must be constants, since their addresses identify it. The
 * defines say only what changes the code, such as types, and never a size. */
typedef struct nd_cuda_kernel {
    const char *header; /* such as "loops/cuda/max_pooling.cuh" */
    const char *entry;  /* an `extern "C" __global__` function in it */
    nd_cuda_define defines[ND_MAX_DEFINES];
} nd_cuda_kernel;

nd_status nd_cuda_launch(nd_device device, const nd_cuda_kernel *kernel, const nd_cuda_grid *grid,
                         nd_bytes parameter);

/* Writes the source that `structure` stands for, and returns the name of its kernel. */
typedef const char *nd_cuda_writer(const void *structure, nd_cuda_source *source);

/* The writer for an nd_cuda_kernel. */
const char *nd_cuda_write_kernel(const void *structure, nd_cuda_source *source);

/* Launches a generated kernel. `structure` is plain bytes with zero padding, and `write` is called
 * only for one that is new. */
nd_status nd_cuda_launch_generated(nd_device device, nd_cuda_writer *write, nd_bytes structure,
                                   const nd_cuda_grid *grid, nd_bytes parameter);

#endif
