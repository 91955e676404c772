/* Matrix products on cuBLAS, which sees every matrix as stored by columns. */
#include "blas/matmul.h"

#include "blas/cuda/cublas.h"
#include "blas/cuda/gemm.h"
#include "helpers/commands.h"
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

/* A command's arguments, in cuBLAS's terms: a, b and c. */
typedef struct order {
    struct {
        void *data;
        int64_t operation;
        int64_t leading;
        int64_t batch_stride;
    } matrices[3];
    int64_t sizes[4]; /* m, n, k and the batch */
    double alpha;
    double beta;
    nd_dtype dtype;
    int compute;
} order;

static nd_status multiply(nd_device device, const void *arguments) {
    const order *o = arguments;
    int type = element_type(o->dtype);
    nd_scalar alpha = nd_gpu_scale(o->dtype, o->alpha);
    nd_scalar beta = nd_gpu_scale(o->dtype, o->beta);
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(&nd_cublas_handles, device, &handle));
#define MATRIX(index) \
    o->matrices[index].data, type, o->matrices[index].leading, o->matrices[index].batch_stride
    nd_status status = ND_CUBLAS(
        cublasGemmStridedBatchedEx_64, handle, (int)o->matrices[0].operation,
        (int)o->matrices[1].operation, o->sizes[0], o->sizes[1], o->sizes[2], &alpha, MATRIX(0),
        MATRIX(1), &beta, MATRIX(2), o->sizes[3], o->compute, ND_CUBLAS_GEMM_DEFAULT);
#undef MATRIX
    nd_handle_release(&nd_cublas_handles, device);
    return status;
}

nd_status nd_cublas_gemm(nd_device device, const nd_row_major *job, double alpha, double beta,
                         bool tf32) {
    ND_TRY(nd_cublas_load());
    order given = {.sizes = {job->product.columns, job->product.rows, job->right.rows, job->batch},
                   .alpha = alpha,
                   .beta = beta,
                   .dtype = job->dtype,
                   .compute = compute_type(job->dtype, tf32)};
    /* Read by columns, each matrix is its transpose, so the factors change places. */
    const nd_matrices *matrices[] = {&job->right, &job->left, &job->product};
    for (int index = 0; index < 3; index++) {
        given.matrices[index].data = matrices[index]->data;
        given.matrices[index].operation = operation(matrices[index]);
        given.matrices[index].leading = matrices[index]->leading;
        given.matrices[index].batch_stride = matrices[index]->batch_stride;
    }
    return nd_commands_issue(device, multiply, &given, sizeof given);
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
