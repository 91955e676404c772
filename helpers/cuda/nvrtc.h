/* The functions of NVRTC, NVIDIA's run-time compiler, loaded at run time. */
#ifndef ND_HELPERS_CUDA_NVRTC_H
#define ND_HELPERS_CUDA_NVRTC_H

#include "helpers/cuda/table.h"
#include "nd4c/nd4c.h"

#define ND_NVRTC_FUNCTIONS(X)                                                           \
    X(int, nvrtcVersion, (int *major, int *minor))                                      \
    X(const char *, nvrtcGetErrorString, (int result))                                  \
    X(int, nvrtcGetNumSupportedArchs, (int *count))                                     \
    X(int, nvrtcGetSupportedArchs, (int *architectures))                                \
    X(int, nvrtcCreateProgram,                                                          \
      (void **program, const char *source, const char *name, int header_count,          \
       const char *const *header_texts, const char *const *header_names))               \
    X(int, nvrtcDestroyProgram, (void **program))                                       \
    X(int, nvrtcCompileProgram, (void *program, int count, const char *const *options)) \
    X(int, nvrtcGetProgramLogSize, (void *program, size_t *size))                       \
    X(int, nvrtcGetProgramLog, (void *program, char *log))                              \
    X(int, nvrtcGetCUBINSize, (void *program, size_t *size))                            \
    X(int, nvrtcGetCUBIN, (void *program, char *cubin))                                 \
    X(int, nvrtcGetPTXSize, (void *program, size_t *size))                              \
    X(int, nvrtcGetPTX, (void *program, char *ptx))

#define ND_NVRTC_CONSTANTS(X) X(NVRTC_SUCCESS, 0)

enum {
    ND_NVRTC_CONSTANTS(ND_TABLE_CONSTANT)
};

enum {
    ND_MAX_ARCHITECTURES = 64
};

typedef struct nd_nvrtc_table {
    ND_NVRTC_FUNCTIONS(ND_TABLE_MEMBER)
    int major;
    int minor;
    int architectures[ND_MAX_ARCHITECTURES]; /* compute capabilities times 10, ascending */
    int architecture_count;
} nd_nvrtc_table;

/* Filled once nd_nvrtc_load() has succeeded. */
extern nd_nvrtc_table nd_nvrtc;

/* Loads NVRTC on first use. It needs no driver. */
nd_status nd_nvrtc_load(void);

/* Gives the status for what a function of NVRTC returned. */
nd_status nd_nvrtc_check(int result, const char *function);

#define ND_NVRTC(function, ...) nd_nvrtc_check(nd_nvrtc.function(__VA_ARGS__), #function)

#endif
