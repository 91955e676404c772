/* Matrix products on OpenBLAS, one call for each block of the output. The blocks are fixed, so the
 * result does not depend on the number of threads. */
#include "blas/matmul.h"
#include "blas/openblas.h"
#include "blas/row_major.h"
#include "helpers/shape.h"
#include "helpers/threads.h"

#include <limits.h>
#include <pthread.h>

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

static GEMM(sgemm, float);
static GEMM(dgemm, double);
static bool available;

static void load(void) {
    const nd_symbol symbols[] = {{"cblas_sgemm", (void *)&sgemm}, {"cblas_dgemm", (void *)&dgemm}};
    available = nd_openblas_load(symbols, sizeof symbols / sizeof *symbols) == ND_OK;
}

static bool accepts(const nd_launch *launch) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    nd_row_major job;
    if (!nd_row_major_of(launch, &job) || (job.dtype != ND_FLOAT32 && job.dtype != ND_FLOAT64)) {
        return false;
    }
    int64_t leading = nd_max(job.product.leading, nd_max(job.left.leading, job.right.leading));
    pthread_once(&once, load);
    return available && nd_max(leading, job.left.columns) <= INT_MAX;
}

static void *element(const nd_matrices *matrices, nd_dtype dtype, int64_t matrix, int64_t row,
                     int64_t column) {
    int64_t offset =
        matrices->transposed ? column * matrices->leading + row : row * matrices->leading + column;
    offset += matrix * matrices->batch_stride;
    return (char *)matrices->data + offset * (int64_t)nd_dtype_size(dtype);
}

static void multiply_blocks(void *context, int64_t first, int64_t last) {
    const nd_row_major *job = context;
    int64_t down = nd_divide_up(job->product.rows, BLOCK);
    int64_t across = nd_divide_up(job->product.columns, BLOCK);
    int left_form = job->left.transposed ? TRANSPOSED : AS_IS;
    int right_form = job->right.transposed ? TRANSPOSED : AS_IS;
    int depth = (int)job->left.columns;
    for (int64_t block = first; block < last; block++) {
        int64_t matrix = block / across / down;
        int64_t row = block / across % down * BLOCK;
        int64_t column = block % across * BLOCK;
        int rows = (int)nd_min(BLOCK, job->product.rows - row);
        int columns = (int)nd_min(BLOCK, job->product.columns - column);
        const void *left = element(&job->left, job->dtype, matrix, row, 0);
        const void *right = element(&job->right, job->dtype, matrix, 0, column);
        void *product = element(&job->product, job->dtype, matrix, row, column);
        if (job->dtype == ND_FLOAT32) {
            sgemm(ROW_MAJOR, left_form, right_form, rows, columns, depth, 1, left,
                  (int)job->left.leading, right, (int)job->right.leading, 0, product,
                  (int)job->product.leading);
        } else {
            dgemm(ROW_MAJOR, left_form, right_form, rows, columns, depth, 1, left,
                  (int)job->left.leading, right, (int)job->right.leading, 0, product,
                  (int)job->product.leading);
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
