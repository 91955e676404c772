/* Matrix products on cuBLAS, which sees every matrix as stored by columns. */
#include "blas/matmul.h"

#include "blas/cuda/cublas.h"
#include "helpers/dtype.h"
#include "helpers/status.h"

/* A batch of matrices, as cuBLAS takes it. */
typedef struct matrices {
    void *data;
    int64_t rows;
    int64_t columns;
    int operation;
    int64_t leading;
    int64_t batch_stride;
} matrices;

static matrices describe(const nd_tensor *tensor, bool transpose) {
    int down = transpose ? 2 : 1;
    int across = transpose ? 1 : 2;
    matrices result = {.data = tensor->data,
                       .rows = tensor->shape[down],
                       .columns = tensor->shape[across],
                       .batch_stride = tensor->shape[0] > 1 ? tensor->strides[0] : 0};
    int64_t row_stride = result.rows > 1 ? tensor->strides[down] : 1;
    int64_t column_stride = result.columns > 1 ? tensor->strides[across] : result.rows;
    if (row_stride == 1 && column_stride >= result.rows) {
        result.operation = ND_CUBLAS_OP_N;
        result.leading = column_stride;
    } else {
        result.operation = ND_CUBLAS_OP_T;
        result.leading = row_stride;
    }
    return result;
}

static int element_type(nd_dtype dtype) {
    static const int types[ND_DTYPE_COUNT] = {[ND_FLOAT16] = ND_CUDA_R_16F,
                                              [ND_BFLOAT16] = ND_CUDA_R_16BF,
                                              [ND_FLOAT32] = ND_CUDA_R_32F,
                                              [ND_FLOAT64] = ND_CUDA_R_64F};
    return types[dtype];
}

static int compute_type(nd_dtype dtype) {
    if (dtype == ND_FLOAT32 && nd_get_precision() == ND_PRECISION_TF32) {
        return ND_CUBLAS_COMPUTE_32F_FAST_TF32;
    }
    return dtype == ND_FLOAT64 ? ND_CUBLAS_COMPUTE_64F : ND_CUBLAS_COMPUTE_32F;
}

static bool accepts(const nd_launch *launch) {
    if (launch->device == ND_CPU || nd_gpu_use(launch->device) != ND_OK) {
        return false;
    }
    nd_dtype dtype = launch->outputs[0].dtype;
    bool supported = dtype != ND_BFLOAT16 || nd_gpu_describe(launch->device)->major >= 8;
    return supported && nd_is_float(dtype) && nd_cublas_load() == ND_OK;
}

static nd_status run(const nd_launch *launch) {
    /* An output that is stored by rows is computed transposed, as b' a'. */
    const nd_tensor *output = &launch->outputs[0];
    bool transpose = describe(output, false).operation == ND_CUBLAS_OP_T;
    matrices a = describe(&launch->inputs[transpose ? 1 : 0], transpose);
    matrices b = describe(&launch->inputs[transpose ? 0 : 1], transpose);
    matrices c = describe(output, transpose);
    int type = element_type(output->dtype);
    nd_scalar one = nd_gpu_scale_one(output->dtype);
    nd_scalar zero = {0};

    void *handle = NULL;
    ND_TRY(nd_cublas_load());
    ND_TRY(nd_handle_acquire(&nd_cublas_handles, launch->device, &handle));
    nd_status status =
        ND_CUBLAS(cublasGemmStridedBatchedEx_64, handle, a.operation, b.operation, c.rows,
                  c.columns, a.columns, &one, a.data, type, a.leading, a.batch_stride, b.data, type,
                  b.leading, b.batch_stride, &zero, c.data, type, c.leading, c.batch_stride,
                  output->shape[0], compute_type(output->dtype), ND_CUBLAS_GEMM_DEFAULT);
    nd_handle_release(&nd_cublas_handles, launch->device);
    return status;
}

const nd_kernel nd_cublas_matmul = {.name = "cuBLAS matmul", .accepts = accepts, .run = run};
