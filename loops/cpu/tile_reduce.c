/* Reductions on the CPU. A fold is the run of tiles that share one block of outputs. Where folds
 * are too few to share among threads, each is cut into parts whose totals are then folded in order.
 * The cut depends on the loop alone, so any number of threads gives the same bits. */
#include "loops/cpu/tile.h"

#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"

#include <string.h>

enum {
    ENOUGH_TASKS = 64,
    LEAST_TILES_IN_A_PART = 32,
    WIDE_ROW = 64 /* from here a row is worth a strip of its own */
};

typedef struct reduction {
    const nd_tile_plan *plan;
    const nd_instruction *last; /* ND_ACCUMULATE */
    nd_dtype total_type;
    size_t total_size;
    nd_folds of_values;
    nd_folds of_totals;
    nd_scalar identity;
    bool folds_rows;
    bool folds_columns;
    int64_t parts;
    char *part_totals;
    size_t part_bytes;
} reduction;

/* The block of outputs that a fold fills. */
typedef struct block {
    int rows;
    int columns;
} block;

static block block_at(const reduction *job, const nd_cursor *cursor) {
    return (block){job->folds_rows ? 1 : cursor->rows, job->folds_columns ? 1 : cursor->columns};
}

/* Folds tiles [first, last) of one fold into a packed block of totals. */
static block fold_tiles(const reduction *job, nd_tile_runner *runner, int64_t first, int64_t last,
                        char *totals) {
    const nd_walk *walk = &job->plan->walk;
    nd_cursor *cursor = &runner->cursor;
    nd_cursor_seek(cursor, walk, first);
    block outputs = block_at(job, cursor);
    bool row_by_row = job->folds_rows && outputs.columns >= WIDE_ROW;
    int rows = job->folds_rows && !row_by_row ? walk->rows : outputs.rows;
    job->plan->strips->move[job->total_size](1, rows * outputs.columns, totals, (nd_spacing){0, 1},
                                             &job->identity, (nd_spacing){0, 0});
    for (int64_t tile = first; tile < last; tile++) {
        if (tile > first) {
            nd_cursor_advance(cursor, walk);
        }
        nd_tile_run(runner);
        const char *values = runner->values[job->last->arguments[0]];
        if (job->folds_columns) {
            job->of_values.rows(cursor->rows, cursor->columns, totals, values);
        } else if (row_by_row) {
            size_t row_bytes = (size_t)cursor->columns * nd_dtype_size(job->last->dtype);
            for (int row = 0; row < cursor->rows; row++) {
                job->of_values.each(cursor->columns, totals, values + row * row_bytes);
            }
        } else {
            job->of_values.each(cursor->rows * cursor->columns, totals, values);
        }
    }
    while (rows > outputs.rows) {
        int half = rows / 2;
        rows -= half;
        job->of_totals.each(half * outputs.columns, totals,
                            totals + (size_t)rows * outputs.columns * job->total_size);
    }
    return outputs;
}

/* The cursor is at any tile of the fold, since the output does not move along a reduced axis. */
static void store_totals(const reduction *job, nd_tile_runner *runner, const void *totals) {
    block outputs = block_at(job, &runner->cursor);
    float rounded[ND_TILE_ELEMENTS];
    if (job->total_type != job->last->dtype) {
        job->plan->strips->cast[job->total_type][job->last->dtype](outputs.rows * outputs.columns,
                                                                   rounded, totals, NULL, NULL);
        totals = rounded;
    }
    nd_tile_store(runner, job->last, totals, outputs.rows, outputs.columns);
}

static void fold_parts(void *context, int64_t first, int64_t last) {
    const reduction *job = context;
    int64_t tiles = job->plan->walk.tiles_in_a_fold;
    _Alignas(64) char totals[ND_TILE_ELEMENTS * sizeof(nd_scalar)];
    nd_tile_runner runner;
    nd_tile_start(&runner, job->plan);
    for (int64_t task = first; task < last; task++) {
        int64_t start = task / job->parts * tiles;
        int64_t part = task % job->parts;
        block outputs = fold_tiles(job, &runner, start + tiles * part / job->parts,
                                   start + tiles * (part + 1) / job->parts, totals);
        if (job->parts == 1) {
            store_totals(job, &runner, totals);
        } else {
            memcpy(job->part_totals + (size_t)task * job->part_bytes, totals,
                   (size_t)outputs.rows * outputs.columns * job->total_size);
        }
    }
}

static void join_parts(const reduction *job, int64_t folds) {
    const nd_walk *walk = &job->plan->walk;
    nd_tile_runner runner;
    runner.plan = job->plan;
    for (int64_t fold = 0; fold < folds; fold++) {
        nd_cursor_seek(&runner.cursor, walk, fold * walk->tiles_in_a_fold);
        block outputs = block_at(job, &runner.cursor);
        char *totals = job->part_totals + (size_t)(fold * job->parts) * job->part_bytes;
        for (int64_t part = 1; part < job->parts; part++) {
            job->of_totals.each(outputs.rows * outputs.columns, totals,
                                totals + (size_t)part * job->part_bytes);
        }
        store_totals(job, &runner, totals);
    }
}

nd_status nd_tile_reduce(const nd_tile_plan *plan) {
    const nd_walk *walk = &plan->walk;
    const nd_loop *loop = walk->loop;
    reduction job = {.plan = plan, .last = &loop->program[loop->length - 1]};
    job.total_type = nd_total_type(loop->reducer, job.last->dtype);
    job.total_size = nd_dtype_size(job.total_type);
    job.of_values = plan->strips->fold[loop->reducer][job.last->dtype];
    job.of_totals = plan->strips->fold[loop->reducer][job.total_type];
    job.identity = nd_reducer_identity(loop->reducer, job.total_type);
    job.folds_rows = nd_walk_reduces(walk, walk->row_axis);
    job.folds_columns = nd_walk_reduces(walk, walk->column_axis);

    int64_t folds = walk->tiles / walk->tiles_in_a_fold;
    job.parts =
        nd_max(nd_min(ENOUGH_TASKS / folds, walk->tiles_in_a_fold / LEAST_TILES_IN_A_PART), 1);
    if (job.parts == 1) {
        nd_parallel_for(folds, plan->work, fold_parts, &job);
        return ND_OK;
    }
    block full = block_at(&job, &(nd_cursor){.rows = walk->rows, .columns = walk->columns});
    job.part_bytes = (size_t)full.rows * full.columns * job.total_size;
    size_t bytes = (size_t)(folds * job.parts) * job.part_bytes;
    void *part_totals = NULL;
    ND_TRY(nd_memory_allocate(ND_CPU, bytes, &part_totals));
    job.part_totals = part_totals;
    nd_parallel_for(folds * job.parts, plan->work, fold_parts, &job);
    join_parts(&job, folds);
    nd_memory_free(ND_CPU, bytes, part_totals);
    return ND_OK;
}
