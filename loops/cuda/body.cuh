/* Runs a body with one thread for each index. */
#include "loops/bodies/instances.h"
#include "loops/cuda/bounds.cuh"

struct nd_body_parameters {
    nd_body_frame frame;
    ND_BODY_SETTINGS settings;
};

/* Without this, a thread that takes the parameters' address may get a copy of its own. */
#if __CUDA_ARCH__ >= 700
#define ND_SHARED_PARAMETER __grid_constant__
#else
#define ND_SHARED_PARAMETER
#endif

extern "C" __global__ void __launch_bounds__(ND_BODY_THREADS, ND_LEAST_BLOCKS(ND_BODY_THREADS))
    nd_body(const ND_SHARED_PARAMETER nd_body_parameters parameters) {
    int64_t index = (int64_t)blockIdx.x * ND_BODY_THREADS + threadIdx.x;
    if (index < parameters.frame.count) {
        ND_PASTE(ND_BODY_FUNCTION, ND_BODY_TYPE)
        (parameters.frame.inputs, parameters.frame.outputs, &parameters.settings, index);
    }
}
