/* Cuts a product into tasks for the threads, and those into blocks that fit the caches.
 *
 * A block of the right operand's panels stays in the L2 cache while the strips of the left one pass
 * over it, each from L1. The left operand is read where it lies unless it is transposed. The right
 * one is packed block by block, unless its packed form has been kept. */
#include "loops/products/product.h"

#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"
#include "loops/packings.h"
#include "loops/products/panels.h"

#include <string.h>

enum {
    MOST_BLOCK_COLUMNS = 512,
    TASK_STRIPS = 44,
    BLOCKS_FOR_PACKED_LEFT = 4,   /* in a task, so that packing its rows pays */
    TASKS_FOR_BALANCE = 16,       /* for each thread, from which one more does not matter */
    VECTOR_PIECE_BYTES = 8 << 10, /* of the result or the vector, where there is one row */
    VECTOR_GRAIN = 32,            /* columns that go to one thread together */
    LEAST_ROWS_IN_A_CUT = 96,     /* each part passes over the whole of the right operand */
    LEAST_ROWS_IF_CACHED = 32,
    CACHED_BYTES = 1 << 20 /* of a right operand */
};

typedef struct matrices {
    const nd_tensor *tensor;
    nd_spacing spacing;
} matrices;

/* `out` is one row, or has contiguous ones. */
typedef struct product {
    const nd_panels *panels;
    matrices left;
    matrices right;
    matrices out;
    bool flipped; /* it is the transpose of the launch's product */
    int64_t batch;
    int64_t rows;
    int64_t columns;
    int64_t depth;
    int block_columns;
    int64_t tasks_down;
    int64_t tasks_across;
    int threads;
    const char *kept; /* all of the right operand's panels, or NULL */
    char *scratch;
    size_t right_bytes; /* of each thread's scratch */
    size_t left_bytes;
} product;

/* A range of the rows and of the columns of one matrix. */
typedef struct task {
    int64_t matrix;
    int64_t row;
    int rows;
    int64_t column;
    int64_t end_column;
} task;

/* ---- Stating the product ---- */

static matrices matrices_of(const nd_tensor *tensor, bool flipped) {
    int down = tensor->rank - (flipped ? 1 : 2);
    int across = tensor->rank - (flipped ? 2 : 1);
    return (matrices){tensor,
                      {tensor->shape[down] == 1 ? 1 : tensor->strides[down],
                       tensor->shape[across] == 1 ? 1 : tensor->strides[across]}};
}

static product product_of(const nd_launch *launch) {
    const nd_tensor *out = &launch->outputs[0];
    int last = out->rank - 1;
    bool flipped = out->shape[last - 1] > 1 && (out->shape[last] == 1 || out->strides[last] != 1);
    product job = {.panels = nd_panels_of(out->dtype),
                   .left = matrices_of(&launch->inputs[flipped], flipped),
                   .right = matrices_of(&launch->inputs[!flipped], flipped),
                   .out = matrices_of(out, flipped),
                   .flipped = flipped,
                   .batch = 1,
                   .rows = out->shape[last - !flipped],
                   .columns = out->shape[last - flipped],
                   .depth = launch->inputs[0].shape[last]};
    for (int axis = 0; axis < last - 1; axis++) {
        job.batch *= out->shape[axis];
    }
    return job;
}

static bool has_contiguous_axis(matrices operand) {
    return operand.spacing.row == 1 || operand.spacing.column == 1;
}

static bool accepts(const nd_launch *launch) {
    nd_dtype dtype = launch->outputs[0].dtype;
    product job = product_of(launch);
    return launch->device == ND_CPU && (dtype == ND_FLOAT32 || dtype == ND_FLOAT64) &&
           launch->inputs[0].dtype == dtype && launch->inputs[1].dtype == dtype &&
           (job.out.spacing.column == 1 || job.rows == 1) && has_contiguous_axis(job.left) &&
           has_contiguous_axis(job.right);
}

static char *address_of(const product *job, matrices operand, int64_t matrix, int64_t row,
                        int64_t column) {
    const nd_tensor *tensor = operand.tensor;
    int64_t offset = row * operand.spacing.row + column * operand.spacing.column;
    for (int axis = tensor->rank - 3; matrix > 0; axis--) {
        offset += matrix % tensor->shape[axis] * tensor->strides[axis];
        matrix /= tensor->shape[axis];
    }
    return (char *)tensor->data + offset * job->panels->size;
}

/* ---- One row, which reads the right operand once and so does not pack it ---- */

static void multiply_piece(const product *job, int64_t matrix, int64_t column, int columns) {
    const nd_panels *panels = job->panels;
    nd_move *move = nd_cpu_strips()->move[panels->size];
    _Alignas(ND_CACHE_LINE) char sums[VECTOR_PIECE_BYTES];
    _Alignas(ND_CACHE_LINE) char gathered[VECTOR_PIECE_BYTES];
    memset(sums, 0, (size_t)columns * (size_t)panels->size);
    int most = VECTOR_PIECE_BYTES / panels->size;
    for (int64_t step = 0; step < job->depth; step += most) {
        int depth = (int)nd_min(most, job->depth - step);
        move(1, depth, gathered, (nd_spacing){depth, 1},
             address_of(job, job->left, matrix, 0, step),
             (nd_spacing){0, job->left.spacing.column});
        panels->multiply_vector(depth, columns, sums, gathered,
                                address_of(job, job->right, matrix, step, column),
                                job->right.spacing);
    }
    move(1, columns, address_of(job, job->out, matrix, 0, column),
         (nd_spacing){0, job->out.spacing.column}, sums, (nd_spacing){columns, 1});
}

static void multiply_grains(void *context, int64_t first, int64_t last) {
    const product *job = context;
    int64_t grains = nd_divide_up(job->columns, VECTOR_GRAIN);
    while (first < last) {
        int64_t column = first % grains * VECTOR_GRAIN;
        int64_t columns = nd_min(nd_min((last - first) * VECTOR_GRAIN, job->columns - column),
                                 VECTOR_PIECE_BYTES / job->panels->size);
        multiply_piece(job, first / grains, column, (int)columns);
        first += nd_divide_up(columns, VECTOR_GRAIN);
    }
}

static void multiply_vectors(product *job) {
    /* Whole shares, since narrow pieces of rows are slow to fetch. */
    int threads = nd_team_acquire((double)job->batch * (double)job->columns * (double)job->depth);
    nd_team_share(threads, job->batch * nd_divide_up(job->columns, VECTOR_GRAIN), multiply_grains,
                  job);
    nd_team_release(threads);
}

/* ---- The kept panels: all the columns of one block of the depth, and then of the next ---- */

static int64_t panel_count(const product *job) {
    return nd_divide_up(job->columns, job->panels->width);
}

static int depth_from(const product *job, int64_t step) {
    return (int)nd_min(job->panels->depth, job->depth - step);
}

static int64_t kept_offset(const product *job, int64_t step, int64_t column) {
    return (step * panel_count(job) * job->panels->width + column * depth_from(job, step)) *
           job->panels->size;
}

static nd_status pack_whole(const void *context, void *packed) {
    const product *job = context;
    for (int64_t step = 0; step < job->depth; step += job->panels->depth) {
        for (int64_t column = 0; column < job->columns; column += MOST_BLOCK_COLUMNS) {
            job->panels->pack(depth_from(job, step),
                              (int)nd_min(MOST_BLOCK_COLUMNS, job->columns - column),
                              (char *)packed + kept_offset(job, step, column),
                              address_of(job, job->right, 0, step, column), job->right.spacing);
        }
    }
    return ND_OK;
}

/* Only a single second operand is kept. A first one is more often data than weights. */
static nd_packing *find_packing(const product *job) {
    const nd_tensor *right = job->right.tensor;
    bool is_single = !job->flipped;
    for (int axis = 0; axis < right->rank - 2; axis++) {
        is_single &= right->shape[axis] == 1 || right->strides[axis] == 0;
    }
    nd_tensor matrix = *right;
    matrix.rank = 2;
    matrix.shape += right->rank - 2;
    matrix.strides += right->rank - 2;
    nd_packer packer = {pack_whole, job, 0, (size_t)kept_offset(job, job->depth, 0)};
    return is_single ? nd_packing_acquire(&matrix, &packer) : NULL;
}

/* ---- Tasks ---- */

static bool packs_left(const product *job) {
    return job->left.spacing.column != 1;
}

/* The gap keeps the rows out of each other's cache sets. */
static int64_t packed_left_stride(const product *job) {
    return depth_from(job, 0) + ND_CACHE_LINE / job->panels->size;
}

/* Tasks are as large as the caches allow, and so many that all threads get the same. */
static void choose_tasks(product *job) {
    const nd_panels *panels = job->panels;
    int64_t panel_bytes = (int64_t)depth_from(job, 0) * panels->width * panels->size;
    int64_t block_panels =
        nd_min(panels->block_bytes / panel_bytes, MOST_BLOCK_COLUMNS / panels->width);
    int64_t strips = nd_divide_up(job->rows, ND_STRIP_ROWS);
    int64_t down = nd_divide_up(strips, TASK_STRIPS);
    int64_t across = nd_divide_up(panel_count(job),
                                  block_panels * (packs_left(job) ? BLOCKS_FOR_PACKED_LEFT : 1));
    while (job->batch * down * across % job->threads != 0 &&
           job->batch * down * across < (int64_t)TASKS_FOR_BALANCE * job->threads) {
        bool can_narrow = across < panel_count(job);
        if (down < strips && (!can_narrow || job->rows / down > 2 * job->columns / across)) {
            down++;
        } else if (can_narrow) {
            across++;
        } else {
            break;
        }
    }
    job->block_columns = (int)nd_min(block_panels, panel_count(job)) * panels->width;
    job->tasks_down = down;
    job->tasks_across = across;
    job->right_bytes =
        job->kept != NULL ? 0 : (size_t)(job->block_columns / panels->width * panel_bytes);
    int64_t left_rows = packs_left(job) ? nd_divide_up(strips, down) * ND_STRIP_ROWS : 0;
    job->left_bytes = (size_t)(left_rows * packed_left_stride(job) * panels->size);
}

static task task_at(const product *job, int64_t index) {
    int64_t across = index % job->tasks_across;
    int64_t down = index / job->tasks_across % job->tasks_down;
    int64_t strips = nd_divide_up(job->rows, ND_STRIP_ROWS);
    int64_t row = strips * down / job->tasks_down * ND_STRIP_ROWS;
    int64_t end_row = strips * (down + 1) / job->tasks_down * ND_STRIP_ROWS;
    int64_t panels = panel_count(job);
    int width = job->panels->width;
    return (task){index / job->tasks_across / job->tasks_down, row,
                  (int)(nd_min(end_row, job->rows) - row),
                  panels * across / job->tasks_across * width,
                  nd_min(panels * (across + 1) / job->tasks_across * width, job->columns)};
}

/* The kept panels that follow a block: in its task, or else in the next. */
static nd_lookahead next_block(const product *job, const task *now, int64_t step, int64_t column) {
    column += job->block_columns;
    if (column >= now->end_column) {
        step += job->panels->depth;
        column = now->column;
    }
    if (step >= job->depth) {
        step = 0;
        column = now->end_column < job->columns ? now->end_column : 0;
    }
    int64_t end =
        nd_min(column + nd_min(job->block_columns, now->end_column - now->column), job->columns);
    return (nd_lookahead){job->kept + kept_offset(job, step, column),
                          job->kept + kept_offset(job, step, end)};
}

static void run_task(const product *job, const task *now, char *scratch) {
    const nd_panels *panels = job->panels;
    for (int64_t step = 0; step < job->depth; step += job->panels->depth) {
        nd_block_product block = {.rows = now->rows,
                                  .depth = depth_from(job, step),
                                  .adds = step > 0,
                                  .left = address_of(job, job->left, now->matrix, now->row, step),
                                  .left_stride = job->left.spacing.row,
                                  .panels = scratch,
                                  .out_stride = job->out.spacing.row};
        if (packs_left(job)) {
            block.left = scratch + job->right_bytes;
            block.left_stride = packed_left_stride(job);
            nd_cpu_strips()->move[panels->size](
                now->rows, block.depth, scratch + job->right_bytes,
                (nd_spacing){block.left_stride, 1},
                address_of(job, job->left, now->matrix, now->row, step), job->left.spacing);
        }
        for (int64_t column = now->column; column < now->end_column; column += job->block_columns) {
            block.columns = (int)nd_min(job->block_columns, now->end_column - column);
            block.out = address_of(job, job->out, now->matrix, now->row, column);
            if (job->kept != NULL) {
                block.panels = job->kept + kept_offset(job, step, column);
                block.ahead = next_block(job, now, step, column);
            } else {
                panels->pack(block.depth, block.columns, scratch,
                             address_of(job, job->right, now->matrix, step, column),
                             job->right.spacing);
            }
            panels->multiply(&block);
        }
    }
}

static size_t scratch_bytes(const product *job) {
    return ((job->right_bytes + job->left_bytes) / ND_CACHE_LINE + 1) * ND_CACHE_LINE;
}

static void run_shares(void *context, int64_t first, int64_t last) {
    const product *job = context;
    int64_t tasks = job->batch * job->tasks_down * job->tasks_across;
    for (int64_t index = tasks * first / job->threads; index < tasks * last / job->threads;
         index++) {
        task now = task_at(job, index);
        run_task(job, &now, job->scratch + (size_t)first * scratch_bytes(job));
    }
}

static nd_status run(const nd_launch *launch) {
    product job = product_of(launch);
    if (job.rows == 1) {
        multiply_vectors(&job);
        return ND_OK;
    }
    /* Few rows or columns are limited by reading the other operand. */
    double work = (double)job.batch * (double)nd_max(job.rows, ND_STRIP_ROWS) *
                  (double)nd_max(job.columns, job.panels->width) * (double)job.depth /
                  ND_MULTIPLY_ADDS_IN_OPERATION;
    nd_packing *packing = find_packing(&job);
    job.kept = nd_packing_data(packing);
    job.threads = nd_team_acquire(work);
    choose_tasks(&job);
    size_t bytes = (size_t)job.threads * scratch_bytes(&job);
    void *scratch = NULL;
    nd_status status = nd_memory_allocate(ND_CPU, bytes, &scratch);
    if (status == ND_OK) {
        job.scratch = scratch;
        nd_team_share(job.threads, job.threads, run_shares, &job);
        nd_memory_free(ND_CPU, bytes, scratch);
    }
    nd_team_release(job.threads);
    nd_packing_release(packing);
    return status;
}

/* Few rows are cut finer, so that each thread still gets a part, if the right operand is small and
 * need not be packed for each part. */
static int64_t least_rows(const product *job) {
    bool is_cached = !job->flipped && job->right.tensor->packings != NULL &&
                     job->columns * job->depth <= CACHED_BYTES / job->panels->size;
    int64_t share = nd_max(job->rows / nd_get_threads(), LEAST_ROWS_IF_CACHED);
    return is_cached ? nd_min(share, LEAST_ROWS_IN_A_CUT) : LEAST_ROWS_IN_A_CUT;
}

/* Along the first batch axis, or else along whichever of the rows and columns lies outermost. */
static bool cut(const nd_launch *launch, nd_cut *cut) {
    const nd_tensor *out = &launch->outputs[0];
    product job = product_of(launch);
    int axis = 0;
    while (axis < out->rank - 2 && out->shape[axis] == 1) {
        axis++;
    }
    if (axis < out->rank - 2) {
        *cut = (nd_cut){{axis, axis, axis}, 1};
    } else if (out->shape[axis] == 1 || out->shape[axis + 1] == 1) {
        return false; /* a vector is small, and its bits depend on where it is cut */
    } else if (job.flipped) {
        *cut = (nd_cut){{axis + 1, ND_UNCUT, axis + 1}, least_rows(&job)};
    } else {
        *cut = (nd_cut){{axis, axis, ND_UNCUT}, least_rows(&job)};
    }
    return true;
}

const nd_kernel nd_cpu_product = {.name = "product", .accepts = accepts, .run = run, .cut = cut};
