/* Makes a plan's passes over each tile.
 *
 * In a reduction, a fold is the run of tiles that share one block of outputs. Where folds are too
 * few to share among threads, each is cut into parts whose totals are then folded in order. The cut
 * depends on the loop alone, so any number of threads gives the same bits. */
#include "loops/cpu/tile.h"

#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"

#include <stdatomic.h>
#include <string.h>

enum {
    ENOUGH_TASKS = 64,
    LEAST_TILES_IN_A_PART = 32
};

/* What all threads share. */
typedef struct job {
    const nd_tile_plan *plan;
    void *const *data;
    const nd_scalar *constants;
    int64_t parts; /* of each fold */
    char *part_totals;
} job;

/* One thread's state. */
typedef struct runner {
    const nd_tile_plan *plan;
    const nd_area *areas;
    char *bases[ND_BASE_COUNT];
    nd_cursor cursor;
    nd_area own_areas[ND_SCOPE_COUNT];
    struct {
        const char *address;
        nd_area area;
    } loaded[ND_MAX_OPERANDS]; /* the block that a broadcast operand's register holds */
    _Alignas(ND_CACHE_LINE) char registers[ND_REGISTER_FILE_BYTES];
} runner;

static char *address_of(const runner *state, nd_place place) {
    return state->bases[place.base] + place.bytes;
}

static nd_pace pace_of(const runner *state, const nd_pass *pass) {
    return (nd_pace){address_of(state, pass->ahead), pass->ahead_lines * ND_CACHE_LINE,
                     pass->repeated};
}

static nd_spacing spacing_of(const runner *state, int layout) {
    return layout == ND_PACKED ? (nd_spacing){0, 1} : state->plan->layouts[layout].spacing;
}

/* Whether the operand's register still holds this tile. If not, notes that it is about to. */
static bool still_loaded(runner *state, int operand, nd_area area) {
    bool same = state->loaded[operand].address == state->bases[operand] &&
                state->loaded[operand].area.rows == area.rows &&
                state->loaded[operand].area.columns == area.columns;
    state->loaded[operand].address = state->bases[operand];
    state->loaded[operand].area = area;
    return same;
}

static void move_block(const runner *state, const nd_pass *pass, nd_area area) {
    nd_spacing to = spacing_of(state, pass->to_layout);
    nd_spacing from = spacing_of(state, pass->from_layout);
    to.row = pass->to_layout == ND_PACKED ? area.columns : to.row;
    from.row = pass->from_layout == ND_PACKED ? area.columns : from.row;
    pass->block(area.rows, area.columns, address_of(state, pass->out), to,
                address_of(state, pass->in[0]), from);
}

/* Returns how many passes to skip. */
__attribute__((noinline)) static int run_block_pass(runner *state, const nd_pass *pass) {
    nd_area area = state->areas[pass->scope];
    const nd_layout *from = &state->plan->layouts[pass->from_layout];
    char *out = address_of(state, pass->out);
    const char *in = address_of(state, pass->in[0]);
    int64_t row_bytes = (int64_t)area.columns * pass->size;
    switch (pass->kind) {
    case ND_PASS_COLUMN_FOLD:
        pass->column_fold(area.rows, area.columns, out, in,
                          pass->from_layout == ND_PACKED ? area.columns : from->spacing.row);
        return 0;
    case ND_PASS_LAST_MOVE:
        pass->last_move(area.count, out, pass->size, in, pace_of(state, pass));
        return 0;
    case ND_PASS_HALVING:
        for (int rows = state->plan->walk.rows; rows > 1;) {
            int half = rows / 2;
            rows -= half;
            pass->strip(half * area.columns, out, in + rows * row_bytes, NULL, NULL, (nd_pace){0});
        }
        return 0;
    case ND_PASS_BLOCK:
        move_block(state, pass, area);
        return 0;
    case ND_PASS_FETCH:
        pass->fetch(area.rows, area.columns, out, in, from->spacing,
                    (const int64_t *)address_of(state, pass->in[1]));
        return 0;
    case ND_PASS_COUNT:
        pass->count(area.rows, area.columns, out,
                    from->start + state->cursor.offsets[pass->from_layout], from->spacing);
        return 0;
    default:
        return still_loaded(state, pass->from_layout, area) ? pass->skipped : 0;
    }
}

/* Runs the passes of stages [first, last]. */
static void run_stages(runner *state, nd_stage first, nd_stage last) {
    const nd_tile_plan *plan = state->plan;
    const nd_pass *end = plan->passes + plan->stages[last + 1];
    for (const nd_pass *pass = plan->passes + plan->stages[first]; pass < end; pass++) {
        const nd_area *area = &state->areas[pass->scope];
        char *out = address_of(state, pass->out);
        const char *in = address_of(state, pass->in[0]);
        if (pass->kind == ND_PASS_STRIP) {
            pass->strip(area->count, out, in, address_of(state, pass->in[1]),
                        address_of(state, pass->in[2]), pace_of(state, pass));
        } else if (pass->kind == ND_PASS_LINE) {
            pass->line(area->count, out, plan->layouts[pass->to_layout].step, in,
                       plan->layouts[pass->from_layout].step, pace_of(state, pass));
        } else if (pass->kind == ND_PASS_ROW_FOLD) {
            pass->row_fold(area->rows, area->columns, out, in, pace_of(state, pass));
        } else {
            pass += run_block_pass(state, pass);
        }
    }
}

/* Readies a runner for the first tile. */
static inline void start(runner *state, const job *task) {
    const nd_tile_plan *plan = task->plan;
    state->plan = plan;
    state->areas = plan->areas;
    for (int i = 0; i < plan->walk.operand_count; i++) {
        state->bases[i] = task->data[i];
        state->cursor.offsets[i] = 0;
        state->loaded[i].address = NULL;
    }
    state->bases[ND_REGISTERS] = state->registers;
    state->bases[ND_CONSTANTS] = (char *)task->constants;
    state->bases[ND_IDENTITIES] = (char *)plan->identities;
}

static void follow_cursor(runner *state, const job *task) {
    const nd_tile_plan *plan = task->plan;
    for (int i = 0; i < plan->walk.operand_count; i++) {
        if (plan->layouts[i].size != 0) {
            state->bases[i] =
                (char *)task->data[i] + state->cursor.offsets[i] * plan->layouts[i].size;
        }
    }
    nd_set_areas(state->own_areas, &plan->walk, state->cursor.rows, state->cursor.columns);
}

static void start_at(runner *state, const job *task, int64_t tile) {
    start(state, task);
    state->areas = memcpy(state->own_areas, task->plan->areas, sizeof state->own_areas);
    nd_cursor_seek(&state->cursor, &task->plan->walk, tile);
    follow_cursor(state, task);
}

/* Most steps are along the fastest level to another full tile, and change only the addresses. */
static inline void advance(runner *state, const job *task) {
    const nd_walk *walk = &task->plan->walk;
    const nd_level *fastest = &walk->levels[walk->level_count - 1];
    int64_t *digit = &state->cursor.digits[walk->level_count - 1];
    if ((*digit + 2) * fastest->step > fastest->size) {
        nd_cursor_advance(&state->cursor, walk);
        follow_cursor(state, task);
        return;
    }
    ++*digit;
    for (int i = 0; i < walk->operand_count; i++) {
        state->cursor.offsets[i] += fastest->jumps[i];
        if (task->plan->layouts[i].size != 0) {
            state->bases[i] += fastest->jumps[i] * task->plan->layouts[i].size;
        }
    }
}

/* A map is a reduction with nothing to fold, and one tile in each fold. */
static void run_folds(void *context, int64_t first, int64_t last) {
    const job *task = context;
    int64_t tiles = task->plan->walk.tiles_in_a_fold;
    runner state;
    start_at(&state, task, first * tiles);
    run_stages(&state, ND_SETTING_UP, ND_SETTING_UP);
    for (int64_t fold = first; fold < last; fold++) {
        for (int64_t tile = 0; tile < tiles; tile++) {
            run_stages(&state, tile == 0 ? ND_OPENING : ND_EACH_TILE,
                       tile == tiles - 1 ? ND_CLOSING : ND_EACH_TILE);
            advance(&state, task);
        }
    }
    if (task->plan->passes_cache) {
        atomic_thread_fence(memory_order_seq_cst);
    }
}

static int64_t first_tile_of(const job *task, int64_t part) {
    int64_t tiles = task->plan->walk.tiles_in_a_fold;
    return part / task->parts * tiles + part % task->parts * tiles / task->parts;
}

static char *totals_of(const job *task, int64_t part) {
    return task->part_totals + part * task->plan->total_bytes;
}

static void run_parts(void *context, int64_t first, int64_t last) {
    const job *task = context;
    runner state;
    start_at(&state, task, first_tile_of(task, first));
    run_stages(&state, ND_SETTING_UP, ND_SETTING_UP);
    for (int64_t part = first; part < last; part++) {
        int64_t tiles = first_tile_of(task, part + 1) - first_tile_of(task, part);
        for (int64_t tile = 0; tile < tiles; tile++) {
            run_stages(&state, tile == 0 ? ND_OPENING : ND_EACH_TILE,
                       tile == tiles - 1 ? ND_GATHERING : ND_EACH_TILE);
            advance(&state, task);
        }
        memcpy(totals_of(task, part), state.registers, (size_t)task->plan->total_bytes);
    }
}

static void join_parts(const job *task, int64_t first) {
    runner state;
    start_at(&state, task, first_tile_of(task, first));
    memcpy(state.registers, totals_of(task, first), (size_t)task->plan->total_bytes);
    for (int64_t part = first + 1; part < first + task->parts; part++) {
        state.bases[ND_OTHER_TOTALS] = totals_of(task, part);
        run_stages(&state, ND_JOINING, ND_JOINING);
    }
    run_stages(&state, ND_CLOSING, ND_CLOSING);
}

__attribute__((noinline)) static nd_status run_tiles(job *task) {
    const nd_tile_plan *plan = task->plan;
    int64_t tiles = plan->walk.tiles_in_a_fold;
    int64_t folds = plan->walk.tiles / tiles;
    task->parts = nd_min(ENOUGH_TASKS / folds, tiles / LEAST_TILES_IN_A_PART);
    if (task->parts <= 1) {
        nd_parallel_for(folds, plan->work, run_folds, task);
        return ND_OK;
    }
    size_t bytes = (size_t)(folds * task->parts * plan->total_bytes);
    void *part_totals = NULL;
    ND_TRY(nd_memory_allocate(ND_CPU, bytes, &part_totals));
    task->part_totals = part_totals;
    nd_parallel_for(folds * task->parts, plan->work, run_parts, task);
    for (int64_t fold = 0; fold < folds; fold++) {
        join_parts(task, fold * task->parts);
    }
    nd_memory_free(ND_CPU, bytes, part_totals);
    return ND_OK;
}

__attribute__((noinline)) static void run_one_tile(const job *task) {
    runner state;
    start(&state, task);
    run_stages(&state, ND_SETTING_UP, ND_CLOSING);
}

nd_status nd_tile_plan_run(const nd_tile_plan *plan, void *const *data,
                           const nd_scalar *constants) {
    job task = {.plan = plan, .data = data, .constants = constants};
    if (plan->walk.tiles > 1) {
        return run_tiles(&task);
    }
    run_one_tile(&task);
    return ND_OK;
}

nd_status nd_cpu_run_loop(const nd_loop *loop) {
    nd_roomy_plan room;
    nd_tile_plan_make(&room, loop);
    void *data[ND_MAX_OPERANDS] = {NULL};
    for (int i = 0; i < loop->operand_count; i++) {
        data[i] = loop->operands[i].data;
    }
    return nd_tile_plan_run(&room.plan, data, loop->constants);
}
