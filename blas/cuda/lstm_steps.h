/* The kernels of loops/products/lstm.h for a GPU, with one launch for each step. The recurrent
 * weights' first axis is contiguous forward, and their second backward. */
#ifndef ND_BLAS_CUDA_LSTM_STEPS_H
#define ND_BLAS_CUDA_LSTM_STEPS_H

#include "loops/cuda/launch.h"
#include "loops/kernel.h"

extern const nd_kernel nd_cuda_lstm;
extern const nd_kernel nd_cuda_lstm_gradient;

/* The kernel of one step. */
nd_cuda_kernel nd_cuda_lstm_step(nd_dtype dtype, bool backward);

#endif
