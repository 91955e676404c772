/* Matrix products on cuBLAS, which sees every matrix as stored by columns. */
#include "blas/matmul.h"

#include "blas/cuda/cublas.h"
#include "blas/row_major.h"
#include "helpers/dtype.h"
#include "helpers/status.h"

static int operation(const nd_matrices *matrices) {
    return matrices->transposed ? ND_CUBLAS_OP_T : ND_CUBLAS_OP_N;
}

static int element_type(nd_dtype dtype) {
    static const int types[ND_DTYPE_COUNT] = {[ND_FLOAT16] = ND_CUDA_R_16F,
                                              [ND_BFLOAT16] = ND_CUDA_R_16BF,
                                              [ND_FLOAT32] = ND_CUDA_R_32F,
                                              [ND_FLOAT64] = ND_CUDA_R_64F};
    return types[dtype];
}

static int compute_type(nd_dtype dtype, nd_precision precision) {
    if (dtype == ND_FLOAT32 && precision == ND_PRECISION_TF32) {
        return ND_CUBLAS_COMPUTE_32F_FAST_TF32;
    }
    return dtype == ND_FLOAT64 ? ND_CUBLAS_COMPUTE_64F : ND_CUBLAS_COMPUTE_32F;
}

static bool accepts(const nd_launch *launch) {
    nd_row_major job;
    if (launch->device == ND_CPU || !nd_row_major_of(launch, &job) ||
        nd_gpu_use(launch->device) != ND_OK) {
        return false;
    }
    bool forwards =
        job.left.batch_stride >= 0 && job.right.batch_stride >= 0 && job.product.batch_stride >= 0;
    bool supported = job.dtype != ND_BFLOAT16 || nd_gpu_describe(launch->device)->major >= 8;
    return forwards && supported && nd_is_float(job.dtype) && nd_cublas_load() == ND_OK;
}

static nd_status run(const nd_launch *launch) {
    /* Read by columns, each matrix is its transpose, so the factors change places. */
    nd_row_major job;
    nd_row_major_of(launch, &job);
    const nd_matrices *a = &job.right;
    const nd_matrices *b = &job.left;
    const nd_matrices *c = &job.product;
    int type = element_type(job.dtype);
    nd_scalar one = nd_gpu_scale_one(job.dtype);
    nd_scalar zero = {0};

    void *handle = NULL;
    ND_TRY(nd_cublas_load());
    ND_TRY(nd_handle_acquire(&nd_cublas_handles, launch->device, &handle));
    nd_status status =
        ND_CUBLAS(cublasGemmStridedBatchedEx_64, handle, operation(a), operation(b), c->columns,
                  c->rows, a->rows, &one, a->data, type, a->leading, a->batch_stride, b->data, type,
                  b->leading, b->batch_stride, &zero, c->data, type, c->leading, c->batch_stride,
                  job.batch, compute_type(job.dtype, launch->precision), ND_CUBLAS_GEMM_DEFAULT);
    nd_handle_release(&nd_cublas_handles, launch->device);
    return status;
}

const nd_kernel nd_cublas_matmul = {.name = "cublas_matmul", .accepts = accepts, .run = run};
