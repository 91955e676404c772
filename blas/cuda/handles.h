/* A vendor library's handles, one for each stream. A handle serves one thread at a time.
 *
 * Captures have handles of their own, since the streams inside one stay captured to the end. */
#ifndef ND_BLAS_CUDA_HANDLES_H
#define ND_BLAS_CUDA_HANDLES_H

#include "helpers/dtype.h"
#include "helpers/gpu.h"

#include <pthread.h>

typedef struct nd_handles {
    /* Makes a handle for the current GPU that adds its work to `stream`. */
    nd_status (*create)(void *stream, void **handle);
    bool captures; /* its work is known not to rest on the host, and so may be captured */
    pthread_mutex_t lock;
    void *handles[2 * ND_MAX_DEVICES];
    pthread_mutex_t in_use[2 * ND_MAX_DEVICES];
} nd_handles;

#define ND_HANDLES(creator, can_capture) \
    { .create = (creator), .captures = (can_capture), .lock = PTHREAD_MUTEX_INITIALIZER }

/* Makes the device current and takes its handle. After a success, call nd_handle_release(). */
nd_status nd_handle_acquire(nd_handles *handles, nd_device device, void **handle);
void nd_handle_release(nd_handles *handles, nd_device device);

/* The factor 1 as NVIDIA's libraries take it: a double for float64, and otherwise a float. */
static inline nd_scalar nd_gpu_scale(nd_dtype dtype, double value) {
    return dtype == ND_FLOAT64 ? (nd_scalar){.float64 = value}
                               : (nd_scalar){.float32 = (float)value};
}

#endif
