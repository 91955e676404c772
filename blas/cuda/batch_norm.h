/* Batch normalisation on cuDNN. Images are as blas/window.h lays them out, and vectors are dense
 * with an element for each channel. All are float32. The setting is epsilon, a
 * double.
 */
#ifndef ND_BLAS_CUDA_BATCH_NORM_H
#define ND_BLAS_CUDA_BATCH_NORM_H

#include "loops/kernel.h"

/* image, scale, offset -> the image normalised by its own mean and variance, that mean, and
 * 1 / sqrt(that variance + epsilon) */
extern const nd_kernel nd_cudnn_batch_norm;

/* image, output gradient, scale, the image's mean, 1 / sqrt(its variance + epsilon) -> the
 * gradients for the image, the scale and the offset */
extern const nd_kernel nd_cudnn_batch_norm_gradient;

#endif
