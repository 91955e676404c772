/* float32 products on tensor cores, which take only TF32's 11 bits of each factor.
 *
 * Each factor is a head plus a tail, both TF32, and the product of the two tails is negligible.
 * Tensor cores truncate their sums, so the heads are multiplied in short slices of the depth, whose
 * results are added in float32. Only the product of the heads sees an infinity or a NaN. */
#include "blas/cuda/gemm.h"

#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "loops/cuda/launch.h"
#include "loops/cuda/split.cuh"

enum {
    HOPPER = 9,        /* most other GPUs are no quicker at TF32 than three times float32 */
    LEAST_SIDE = 4096, /* cuBLAS may split the depth of a smaller product, which is more exact */
    STRETCH = 2048,    /* of the depth, that is split at once */
    SHORT_SLICE = 256,
    LONG_SLICE = 512,
    DEEP = 8192 /* from here on, a plain product's own error allows long slices */
};

static size_t parts_bytes(const nd_row_major *job) {
    return (size_t)(job->product.rows + job->product.columns) * ND_SPLIT_PARTS * STRETCH *
           sizeof(float);
}

bool nd_suits_split_product(const nd_launch *launch, const nd_row_major *job) {
    return job->dtype == ND_FLOAT32 && launch->precision == ND_PRECISION_DEFAULT &&
           nd_gpu_describe(launch->device)->major == HOPPER && job->left.columns >= STRETCH &&
           nd_min(job->product.rows, job->product.columns) >= LEAST_SIDE &&
           nd_memory_in_use(launch->device) + parts_bytes(job) <=
               nd_memory_limit(launch->device) / 2;
}

/* Splits a stretch of the rows of a matrix, or with `by_columns` of its columns. */
static nd_status split(nd_device device, const nd_matrices *matrix, bool by_columns, int64_t first,
                       nd_split job) {
    static const nd_cuda_kernel kernel = {"loops/cuda/split.cuh", "nd_split_matrix", {{0}}};
    bool along_depth = matrix->transposed == by_columns;
    job.lines = by_columns ? matrix->columns : matrix->rows;
    job.line_stride = along_depth ? matrix->leading : 1;
    job.depth_stride = along_depth ? 1 : matrix->leading;
    job.matrix = (const float *)matrix->data + first * job.depth_stride;
    job.tail = by_columns ? 2 : 1;
    nd_cuda_grid grid = {
        {nd_divide_up(job.lines, ND_SPLIT_SIDE), job.padded / ND_SPLIT_SIDE}, ND_SPLIT_THREADS, 0};
    return nd_cuda_launch(device, &kernel, &grid, ND_BYTES_OF(job));
}

/* The product of a range of the parts' depth. */
static nd_row_major range_of(nd_row_major parts, int64_t first, int64_t count) {
    parts.left.data = (float *)parts.left.data + first;
    parts.right.data = (float *)parts.right.data + first;
    parts.left.columns = parts.right.rows = count;
    return parts;
}

static nd_status add_stretch(nd_device device, const nd_row_major *job, int64_t first,
                             float *room) {
    int64_t depth = nd_min(STRETCH, job->left.columns - first);
    int64_t padded = nd_divide_up(depth, ND_SPLIT_SIDE) * ND_SPLIT_SIDE;
    int64_t leading = ND_SPLIT_PARTS * padded;
    float *right = room + job->left.rows * leading;
    ND_TRY(split(device, &job->left, false, first,
                 (nd_split){.parts = room, .depth = depth, .padded = padded}));
    ND_TRY(split(device, &job->right, true, first,
                 (nd_split){.parts = right, .depth = depth, .padded = padded}));
    nd_row_major parts = *job;
    parts.left = (nd_matrices){.data = room, .rows = job->left.rows, .leading = leading};
    parts.right = (nd_matrices){
        .data = right, .columns = job->right.columns, .transposed = true, .leading = leading};
    nd_row_major tails = range_of(parts, padded, 2 * padded);
    ND_TRY(nd_cublas_gemm(device, &tails, 1.0 / ND_SPLIT_SCALE, first > 0, true));
    int64_t slice = job->left.columns >= DEEP ? LONG_SLICE : SHORT_SLICE;
    for (int64_t start = 0; start < padded; start += slice) {
        nd_row_major heads = range_of(parts, start, nd_min(slice, padded - start));
        ND_TRY(nd_cublas_gemm(device, &heads, 1, 1, true));
    }
    return ND_OK;
}

static nd_status multiply(nd_device device, nd_row_major job, float *room) {
    int64_t batch = job.batch;
    for (job.batch = 1; batch > 0; batch--) {
        for (int64_t first = 0; first < job.left.columns; first += STRETCH) {
            ND_TRY(add_stretch(device, &job, first, room));
        }
        job.left.data = (float *)job.left.data + job.left.batch_stride;
        job.right.data = (float *)job.right.data + job.right.batch_stride;
        job.product.data = (float *)job.product.data + job.product.batch_stride;
    }
    return ND_OK;
}

nd_status nd_split_product(nd_device device, const nd_row_major *job) {
    void *room = NULL;
    ND_TRY(nd_memory_allocate(device, parts_bytes(job), &room));
    nd_status status = multiply(device, *job, room);
    nd_memory_free(device, parts_bytes(job), room);
    return status;
}
