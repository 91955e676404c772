/* cuBLAS's product of matrices that are stated by rows. */
#ifndef ND_BLAS_CUDA_GEMM_H
#define ND_BLAS_CUDA_GEMM_H

#include "blas/row_major.h"

/* product = alpha * left * right + beta * product. `tf32` lets float32 factors be rounded. */
nd_status nd_cublas_gemm(nd_device device, const nd_row_major *job, double alpha, double beta,
                         bool tf32);

/* Whether nd_split_product() is faster than the above for a launch, and about as exact. */
bool nd_suits_split_product(const nd_launch *launch, const nd_row_major *job);

/* product = left * right in float32, on tensor cores. */
nd_status nd_split_product(nd_device device, const nd_row_major *job);

#endif
