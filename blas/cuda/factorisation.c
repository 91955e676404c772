/* Factorisations on cuSOLVER and cuBLAS. Small matrices go in one call where there is a routine for
 * batches, and all others one by one. The general eigenproblem and the Schur form are declined. */
#include "blas/factorisation.h"

#include "blas/cuda/cublas.h"
#include "blas/cuda/cusolver.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"

#include <limits.h>

enum {
    MOST_ROWS_IN_BATCH = 256,
    MOST_IN_BATCH = 32768, /* within the limit of any axis of a grid */
    LOWER = ND_CUBLAS_FILL_MODE_LOWER
};

/* Calls a routine in the precision of `job`. */
#define SOLVER(routine, ...)                                                   \
    (job->dtype == ND_FLOAT32 ? ND_CUSOLVER(cusolverDnS##routine, __VA_ARGS__) \
                              : ND_CUSOLVER(cusolverDnD##routine, __VA_ARGS__))
#define BLAS(routine, ...)                                               \
    (job->dtype == ND_FLOAT32 ? ND_CUBLAS(cublasS##routine, __VA_ARGS__) \
                              : ND_CUBLAS(cublasD##routine, __VA_ARGS__))

static int fill_mode(const nd_factorisation *job) {
    return job->triangle.lower ? LOWER : ND_CUBLAS_FILL_MODE_UPPER;
}

static int diagonal_type(const nd_factorisation *job) {
    return job->triangle.unit ? ND_CUBLAS_DIAG_UNIT : ND_CUBLAS_DIAG_NON_UNIT;
}

/* ---- One matrix at a time ---- */

static nd_status count_work(void *handle, const nd_factorisation *job, int *count) {
    int m = job->rows;
    int n = job->columns;
    switch (job->routine) {
    case ND_LU:
        return SOLVER(getrf_bufferSize, handle, m, n, job->matrix, m, count);
    case ND_CHOLESKY:
        return SOLVER(potrf_bufferSize, handle, LOWER, n, job->matrix, n, count);
    case ND_REFLECTORS:
        return SOLVER(geqrf_bufferSize, handle, m, n, job->matrix, m, count);
    case ND_ORTHONORMAL:
        return SOLVER(orgqr_bufferSize, handle, m, n, job->scale_count, job->matrix, m,
                      job->others[0], count);
    case ND_SVD:
        return SOLVER(gesvd_bufferSize, handle, m, n, count);
    case ND_SYMMETRIC_EIGEN:
        return SOLVER(syevd_bufferSize, handle, ND_CUSOLVER_EIG_MODE_VECTOR, LOWER, n, job->matrix,
                      n, job->others[0], count);
    default:
        return ND_OK;
    }
}

static nd_status run_svd(void *handle, const nd_factorisation *job, void *work, int count) {
    signed char left = 'N';
    signed char right = 'N';
    if (job->left_columns > 0) {
        left = job->left_columns == job->rows ? 'A' : 'S';
        right = left;
    }
    return SOLVER(gesvd, handle, left, right, job->rows, job->columns, job->matrix, job->rows,
                  job->others[0], job->others[1], job->rows, job->others[2], job->columns, work,
                  count, NULL, job->info);
}

static nd_status run_one(void *handle, const nd_factorisation *job, void *work, int count) {
    int m = job->rows;
    int n = job->columns;
    nd_scalar one = nd_gpu_scale(job->dtype, 1);
    switch (job->routine) {
    case ND_LU:
        return SOLVER(getrf, handle, m, n, job->matrix, m, work, job->others[0], job->info);
    case ND_CHOLESKY:
        return SOLVER(potrf, handle, LOWER, n, job->matrix, n, work, count, job->info);
    case ND_REFLECTORS:
        return SOLVER(geqrf, handle, m, n, job->matrix, m, job->others[0], work, count, job->info);
    case ND_ORTHONORMAL:
        return SOLVER(orgqr, handle, m, n, job->scale_count, job->matrix, m, job->others[0], work,
                      count, job->info);
    case ND_SVD:
        return run_svd(handle, job, work, count);
    case ND_SYMMETRIC_EIGEN:
        return SOLVER(syevd, handle, ND_CUSOLVER_EIG_MODE_VECTOR, LOWER, n, job->matrix, n,
                      job->others[0], work, count, job->info);
    default:
        return BLAS(trsm_v2, handle, ND_CUBLAS_SIDE_LEFT, fill_mode(job), ND_CUBLAS_OP_N,
                    diagonal_type(job), m, n, (void *)&one, job->others[0], m, job->matrix, m);
    }
}

static nd_status run_each(void *handle, const nd_launch *launch) {
    nd_factorisation job = nd_factorisation_at(launch, 0);
    int count = 0;
    ND_TRY(count_work(handle, &job, &count));
    size_t bytes = (size_t)nd_max(count, 1) * nd_dtype_size(job.dtype);
    void *work = NULL;
    ND_TRY(nd_memory_allocate(launch->device, bytes, &work));
    nd_status status = ND_OK;
    for (int64_t index = 0; index < launch->outputs[0].shape[0] && status == ND_OK; index++) {
        job = nd_factorisation_at(launch, index);
        status = run_one(handle, &job, work, count);
    }
    nd_memory_free(launch->device, bytes, work);
    return status;
}

/* ---- Many at a time ---- */

/* `job` is the first of `count`. The two lists of addresses are on the GPU. */
static nd_status run_many(void *handle, const nd_factorisation *job, void *matrices,
                          void *triangles, int count) {
    int m = job->rows;
    nd_scalar one = nd_gpu_scale(job->dtype, 1);
    switch (job->routine) {
    case ND_LU:
        return BLAS(getrfBatched, handle, m, matrices, m, job->others[0], job->info, count);
    case ND_CHOLESKY:
        return SOLVER(potrfBatched, handle, LOWER, m, matrices, m, job->info, count);
    default:
        return BLAS(trsmBatched, handle, ND_CUBLAS_SIDE_LEFT, fill_mode(job), ND_CUBLAS_OP_N,
                    diagonal_type(job), m, job->columns, (void *)&one, triangles, m, matrices, m,
                    count);
    }
}

/* Lists the address of each matrix, and then of each triangle. */
static nd_status upload_addresses(const nd_launch *launch, size_t bytes, void *list) {
    int64_t batch = launch->outputs[0].shape[0];
    void *block = NULL;
    ND_TRY(nd_memory_allocate(ND_CPU, bytes, &block));
    void **addresses = (void **)block;
    for (int64_t index = 0; index < batch; index++) {
        nd_factorisation job = nd_factorisation_at(launch, index);
        addresses[index] = job.matrix;
        addresses[batch + index] = job.others[0];
    }
    nd_status status = nd_gpu_upload(launch->device, list, block, bytes);
    nd_memory_free(ND_CPU, bytes, block);
    return status;
}

static nd_status run_batches(void *handle, const nd_launch *launch) {
    int64_t batch = launch->outputs[0].shape[0];
    size_t bytes = 2 * (size_t)batch * sizeof(void *);
    void *list = NULL;
    ND_TRY(nd_memory_allocate(launch->device, bytes, &list));
    nd_status status = upload_addresses(launch, bytes, list);
    for (int64_t first = 0; first < batch && status == ND_OK; first += MOST_IN_BATCH) {
        nd_factorisation job = nd_factorisation_at(launch, first);
        void **matrices = (void **)list + first;
        status = run_many(handle, &job, (void *)matrices, (void *)(matrices + batch),
                          (int)nd_min(MOST_IN_BATCH, batch - first));
    }
    nd_memory_free(launch->device, bytes, list);
    return status;
}

/* ---- The kernel ---- */

static bool accepts(const nd_launch *launch) {
    const nd_factorisation_settings *settings = launch->settings;
    const int64_t *shape = launch->outputs[0].shape;
    if (launch->device == ND_CPU || settings->routine == ND_EIGEN ||
        settings->routine == ND_SCHUR_ROOT || !nd_factorisation_fits(launch)) {
        return false;
    }
    /* These routines index a matrix, and U or T, in 32 bits. */
    bool has_square = settings->routine == ND_TRIANGULAR_SOLVE ||
                      (launch->output_count > 3 && launch->outputs[3].shape[2] == shape[1]);
    int64_t widest = has_square ? nd_max(shape[1], shape[2]) : shape[2];
    return shape[1] * widest <= INT_MAX / 4 && nd_gpu_use(launch->device) == ND_OK &&
           nd_cusolver_load() == ND_OK;
}

static nd_status run(const nd_launch *launch) {
    nd_factorisation job = nd_factorisation_at(launch, 0);
    bool solves = job.routine == ND_TRIANGULAR_SOLVE;
    bool has_batch_routine =
        solves || job.routine == ND_CHOLESKY || (job.routine == ND_LU && job.rows == job.columns);
    bool batched =
        has_batch_routine && launch->outputs[0].shape[0] > 1 && job.rows <= MOST_ROWS_IN_BATCH;
    bool on_cublas = solves || (batched && job.routine == ND_LU);
    nd_handles *handles = on_cublas ? &nd_cublas_handles : &nd_cusolver_handles;
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(handles, launch->device, &handle));
    nd_status status = batched ? run_batches(handle, launch) : run_each(handle, launch);
    nd_handle_release(handles, launch->device);
    return status;
}

const nd_kernel nd_cusolver_factorisation = {
    .name = "cusolver_factorisation", .accepts = accepts, .run = run, .updates = true};
