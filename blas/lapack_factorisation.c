/* Factorisations on LAPACK. The team shares the matrices of a batch, and fixed blocks of a
 * triangular solve's columns, so results do not depend on the number of threads. */
#include "blas/factorisation.h"
#include "blas/lapack.h"
#include "blas/schur_root.h"
#include "helpers/dtype.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"

#include <float.h>
#include <limits.h>
#include <stdatomic.h>

enum {
    QUERY = -1, /* as a count, it asks a routine to put the count that it wants in its work */
    SOLVED_COLUMNS = 256,
    OPERATIONS_IN_CALL = 2000
};

/* A thread's memory, in one block. */
typedef struct workspace {
    void *work;
    int work_count;
    double *eigenvalues; /* 2 n */
    int *integers;
    int integer_count;
} workspace;

typedef void routine(const nd_factorisation *job, const workspace *room);

static void *column_of(const nd_factorisation *job, void *matrix, int64_t column) {
    return (char *)matrix + (size_t)(column * job->rows) * nd_dtype_size(job->dtype);
}

static void lu(const nd_factorisation *job, const workspace *room) {
    (void)room;
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    lapack->getrf(&job->rows, &job->columns, job->matrix, &job->rows, job->others[0], job->info);
}

static void cholesky(const nd_factorisation *job, const workspace *room) {
    (void)room;
    nd_lapack(job->dtype)->potrf("L", &job->rows, job->matrix, &job->rows, job->info, 1);
}

static void reflectors(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    lapack->geqrf(&job->rows, &job->columns, job->matrix, &job->rows, job->others[0], room->work,
                  &room->work_count, job->info);
}

static void orthonormal(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    lapack->orgqr(&job->rows, &job->columns, &job->scale_count, job->matrix, &job->rows,
                  job->others[0], room->work, &room->work_count, job->info);
}

static void svd(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    const char *vectors = job->left_columns == job->rows ? "A" : "S";
    lapack->gesdd(job->left_columns > 0 ? vectors : "N", &job->rows, &job->columns, job->matrix,
                  &job->rows, job->others[0], job->others[1], &job->rows, job->others[2],
                  &job->columns, room->work, &room->work_count, room->integers, job->info, 1);
}

static void symmetric_eigen(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    lapack->syevd("V", "L", &job->rows, job->matrix, &job->rows, job->others[0], room->work,
                  &room->work_count, room->integers, &room->integer_count, job->info, 1, 1);
}

static void eigen(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    lapack->geev("N", "V", &job->rows, job->matrix, &job->rows, job->others[0],
                 column_of(job, job->others[0], 1), NULL, &job->rows, job->others[1], &job->rows,
                 room->work, &room->work_count, job->info, 1, 1);
}

static void schur_root(const nd_factorisation *job, const workspace *room) {
    const nd_lapack_table *lapack = nd_lapack(ND_FLOAT64);
    int selected = 0;
    double *imaginary = room->work_count == QUERY ? NULL : room->eigenvalues + job->rows;
    lapack->gees("V", "N", NULL, &job->rows, job->matrix, &job->rows, &selected, room->eigenvalues,
                 imaginary, job->others[0], &job->rows, room->work, &room->work_count,
                 room->integers, job->info, 1, 1);
    if (room->work_count != QUERY && *job->info == 0) {
        nd_schur_root(job->matrix, job->rows);
    }
}

static void triangular_solve(const nd_factorisation *job, const workspace *room) {
    (void)room;
    const nd_lapack_table *lapack = nd_lapack(job->dtype);
    nd_scalar one =
        job->dtype == ND_FLOAT32 ? (nd_scalar){.float32 = 1} : (nd_scalar){.float64 = 1};
    lapack->trsm("L", job->triangle.lower ? "L" : "U", "N", job->triangle.unit ? "U" : "N",
                 &job->rows, &job->columns, &one, job->others[0], &job->rows, job->matrix,
                 &job->rows, 1, 1, 1, 1);
}

static const struct {
    routine *run;
    bool needs_work;
    double cost; /* in operations for each of m n min(m,n) */
} routines[ND_ROUTINE_COUNT] = {[ND_LU] = {lu, false, 1},
                                [ND_CHOLESKY] = {cholesky, false, 1},
                                [ND_REFLECTORS] = {reflectors, true, 2},
                                [ND_ORTHONORMAL] = {orthonormal, true, 2},
                                [ND_SVD] = {svd, true, 20},
                                [ND_SYMMETRIC_EIGEN] = {symmetric_eigen, true, 10},
                                [ND_EIGEN] = {eigen, true, 25},
                                [ND_SCHUR_ROOT] = {schur_root, true, 25},
                                [ND_TRIANGULAR_SOLVE] = {triangular_solve, false, 1}};

static int wanted_work(nd_factorisation job) {
    if (!routines[job.routine].needs_work) {
        return 0;
    }
    nd_scalar answer = {0};
    int integer = 0;
    int info = 0;
    job.info = &info;
    routines[job.routine].run(&job, &(workspace){.work = &answer,
                                                 .work_count = QUERY,
                                                 .integers = &integer,
                                                 .integer_count = QUERY});
    /* A count in a float32 may have been rounded down. */
    double count =
        job.dtype == ND_FLOAT32 ? (double)answer.float32 * (1 + FLT_EPSILON) : answer.float64;
    return (int)nd_min((int64_t)count, INT_MAX);
}

typedef struct shared_launch {
    const nd_launch *launch;
    int64_t blocks; /* of each matrix */
    int work_count;
    atomic_bool out_of_memory;
} shared_launch;

static void run_blocks(void *context, int64_t first, int64_t last) {
    shared_launch *shared = context;
    int least = nd_factorisation_at(shared->launch, 0).least;
    workspace room = {.work_count = shared->work_count, .integer_count = 8 * least + 3};
    size_t reals = (size_t)room.work_count + 2 * (size_t)least;
    size_t bytes = reals * sizeof(double) + (size_t)room.integer_count * sizeof(int);
    if (nd_memory_allocate(ND_CPU, bytes, &room.work) != ND_OK) {
        shared->out_of_memory = true;
        return;
    }
    room.eigenvalues = (double *)room.work + room.work_count;
    room.integers = (int *)((double *)room.work + reals);
    for (int64_t index = first; index < last; index++) {
        nd_factorisation job = nd_factorisation_at(shared->launch, index / shared->blocks);
        if (shared->blocks > 1) {
            int64_t column = index % shared->blocks * SOLVED_COLUMNS;
            job.matrix = column_of(&job, job.matrix, column);
            job.columns = (int)nd_min(SOLVED_COLUMNS, job.columns - column);
        }
        routines[job.routine].run(&job, &room);
    }
    nd_memory_free(ND_CPU, bytes, room.work);
}

static bool accepts(const nd_launch *launch) {
    return nd_factorisation_fits(launch) && nd_lapack_load() == ND_OK;
}

static nd_status run(const nd_launch *launch) {
    nd_factorisation job = nd_factorisation_at(launch, 0);
    bool solves = job.routine == ND_TRIANGULAR_SOLVE;
    shared_launch shared = {.launch = launch,
                            .blocks = solves ? nd_divide_up(job.columns, SOLVED_COLUMNS) : 1,
                            .work_count = wanted_work(job)};
    int64_t batch = launch->outputs[0].shape[0];
    double volume = (double)job.rows * job.columns * (solves ? job.rows : job.least);
    double work = (double)batch * (routines[job.routine].cost * volume + OPERATIONS_IN_CALL);
    nd_parallel_for(batch * shared.blocks, work, run_blocks, &shared);
    if (shared.out_of_memory) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for LAPACK's work space of %d numbers",
                       shared.work_count);
    }
    return ND_OK;
}

const nd_kernel nd_lapack_factorisation = {.name = "lapack_factorisation",
                                           .accepts = accepts,
                                           .run = run,
                                           .updates = true,
                                           .on_host = true};
