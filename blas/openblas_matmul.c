/* Matrix products on OpenBLAS, one call for each block of the output. The blocks are fixed, so the
 * result does not depend on the number of threads. */
#include "blas/matmul.h"
#include "blas/openblas.h"
#include "blas/row_major.h"
#include "helpers/shape.h"
#include "helpers/threads.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

enum {
    /* The numbers that CBLAS gives its options. */
    ROW_MAJOR = 101,
    AS_IS = 111,
    TRANSPOSED = 112,
    /* Each call packs its operands anew, which costs little next to a block of this side. */
    BLOCK = 384
};

#define GEMM(name, real)                                                                       \
    void (*(name))(int order, int left_form, int right_form, int rows, int columns, int depth, \
                   real alpha, const void *left, int left_leading, const void *right,          \
                   int right_leading, real beta, void *product, int product_leading)

#define GEMV(name, real)                                                                         \
    void (*(name))(int order, int form, int rows, int columns, real alpha, const void *matrix,   \
                   int leading, const void *vector, int vector_stride, real beta, void *product, \
                   int product_stride)

static GEMV(sgemv, float);
static GEMV(dgemv, double);
static GEMM(sgemm, float);
static GEMM(dgemm, double);
static bool available;

static void load(void) {
    const nd_symbol symbols[] = {{"cblas_sgemm", (void *)&sgemm},
                                 {"cblas_dgemm", (void *)&dgemm},
                                 {"cblas_sgemv", (void *)&sgemv},
                                 {"cblas_dgemv", (void *)&dgemv}};
    available = nd_openblas_load(symbols, sizeof symbols / sizeof *symbols) == ND_OK;
}

static bool accepts(const nd_launch *launch) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    nd_row_major job;
    if (launch->device != ND_CPU || !nd_row_major_of(launch, &job) ||
        (job.dtype != ND_FLOAT32 && job.dtype != ND_FLOAT64)) {
        return false;
    }
    int64_t leading = nd_max(job.product.leading, nd_max(job.left.leading, job.right.leading));
    pthread_once(&once, load);
    return available && nd_max(leading, job.left.columns) <= INT_MAX;
}

/* One matrix of a batch, from a row and a column on. */
static nd_matrices block_of(nd_matrices block, nd_dtype dtype, int64_t matrix, int64_t row,
                            int64_t column) {
    int64_t offset = block.transposed ? column * block.leading + row : row * block.leading + column;
    offset += matrix * block.batch_stride;
    block.data = (char *)block.data + offset * (int64_t)nd_dtype_size(dtype);
    block.rows -= row;
    block.columns -= column;
    return block;
}

static int form_of(bool transposed) {
    return transposed ? TRANSPOSED : AS_IS;
}

static void multiply_matrices(const nd_row_major *job) {
    const nd_matrices *left = &job->left;
    const nd_matrices *right = &job->right;
    const nd_matrices *product = &job->product;
#define CALL(gemm)                                                                             \
    gemm(ROW_MAJOR, form_of(left->transposed), form_of(right->transposed), (int)product->rows, \
         (int)product->columns, (int)left->columns, 1, left->data, (int)left->leading,         \
         right->data, (int)right->leading, 0, product->data, (int)product->leading)
    job->dtype == ND_FLOAT32 ? CALL(sgemm) : CALL(dgemm);
#undef CALL
}

/* A product of one row or column reads its matrix once, so packing that would double the cost. */
static void multiply_vector(const nd_row_major *job) {
    bool is_row = job->product.rows == 1;
    const nd_matrices *matrix = is_row ? &job->right : &job->left;
    const nd_matrices *vector = is_row ? &job->left : &job->right;
    int length = (int)(is_row ? job->product.columns : job->product.rows);
    int depth = (int)job->left.columns;
    bool transposed = matrix->transposed != is_row;
    int vector_stride = vector->transposed == is_row ? (int)vector->leading : 1;
    int product_stride = is_row ? 1 : (int)job->product.leading;
    /* Adding to zeros does not rely on how a beta of 0 treats a NaN in the old contents. */
    size_t size = nd_dtype_size(job->dtype);
    for (size_t index = 0; index < (size_t)length; index++) {
        memset((char *)job->product.data + index * (size_t)product_stride * size, 0, size);
    }
#define CALL(gemv)                                                                                 \
    gemv(ROW_MAJOR, form_of(transposed), transposed ? depth : length, transposed ? length : depth, \
         1, matrix->data, (int)matrix->leading, vector->data, vector_stride, 1, job->product.data, \
         product_stride)
    job->dtype == ND_FLOAT32 ? CALL(sgemv) : CALL(dgemv);
#undef CALL
}

static void multiply_blocks(void *context, int64_t first, int64_t last) {
    const nd_row_major *job = context;
    int64_t down = nd_divide_up(job->product.rows, BLOCK);
    int64_t across = nd_divide_up(job->product.columns, BLOCK);
    for (int64_t index = first; index < last; index++) {
        int64_t matrix = index / across / down;
        int64_t row = index / across % down * BLOCK;
        int64_t column = index % across * BLOCK;
        nd_row_major block = {.dtype = job->dtype,
                              .left = block_of(job->left, job->dtype, matrix, row, 0),
                              .right = block_of(job->right, job->dtype, matrix, 0, column),
                              .product = block_of(job->product, job->dtype, matrix, row, column)};
        block.product.rows = nd_min(BLOCK, block.product.rows);
        block.product.columns = nd_min(BLOCK, block.product.columns);
        if (block.product.rows == 1 || block.product.columns == 1) {
            multiply_vector(&block);
        } else {
            multiply_matrices(&block);
        }
    }
}

static nd_status run(const nd_launch *launch) {
    nd_row_major job;
    nd_row_major_of(launch, &job);
    int64_t blocks = job.batch * nd_divide_up(job.product.rows, BLOCK) *
                     nd_divide_up(job.product.columns, BLOCK);
    nd_parallel_for(blocks, job.work, multiply_blocks, &job);
    return ND_OK;
}

const nd_kernel nd_openblas_matmul = {.name = "openblas_matmul", .accepts = accepts, .run = run};
