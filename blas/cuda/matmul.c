/* Matrix products on cuBLAS, which sees every matrix as stored by columns. */
#include "blas/matmul.h"

#include "blas/cuda/cublas.h"
#include "blas/cuda/gemm.h"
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

static int compute_type(nd_dtype dtype, bool tf32) {
    if (dtype == ND_FLOAT32 && tf32) {
        return ND_CUBLAS_COMPUTE_32F_FAST_TF32;
    }
    return dtype == ND_FLOAT64 ? ND_CUBLAS_COMPUTE_64F : ND_CUBLAS_COMPUTE_32F;
}

nd_status nd_cublas_gemm(nd_device device, const nd_row_major *job, double alpha, double beta,
                         bool tf32) {
    /* Read by columns, each matrix is its transpose, so the factors change places. */
    const nd_matrices *a = &job->right;
    const nd_matrices *b = &job->left;
    const nd_matrices *c = &job->product;
    int type = element_type(job->dtype);
    const nd_scalar scales[] = {nd_gpu_scale(job->dtype, alpha), nd_gpu_scale(job->dtype, beta)};

    void *handle = NULL;
    ND_TRY(nd_cublas_load());
    ND_TRY(nd_handle_acquire(&nd_cublas_handles, device, &handle));
    nd_status status = ND_CUBLAS(
        cublasGemmStridedBatchedEx_64, handle, operation(a), operation(b), c->columns, c->rows,
        a->rows, &scales[0], a->data, type, a->leading, a->batch_stride, b->data, type, b->leading,
        b->batch_stride, &scales[1], c->data, type, c->leading, c->batch_stride, job->batch,
        compute_type(job->dtype, tf32), ND_CUBLAS_GEMM_DEFAULT);
    nd_handle_release(&nd_cublas_handles, device);
    return status;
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
    nd_row_major job;
    nd_row_major_of(launch, &job);
    if (nd_suits_split_product(launch, &job)) {
        return nd_split_product(launch->device, &job);
    }
    return nd_cublas_gemm(launch->device, &job, 1, 0, launch->precision == ND_PRECISION_TF32);
}

const nd_kernel nd_cublas_matmul = {.name = "cublas_matmul", .accepts = accepts, .run = run};
