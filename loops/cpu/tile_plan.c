/* Chooses the size of a loop's tiles, and shares out the prefetching among its passes. */
#include "loops/cpu/tile_plan.h"

#include "helpers/shape.h"
#include "helpers/threads.h"
#include "loops/cpu/passes.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_ELEMENTS = 1024,
    LEAST_TILE_ELEMENTS = 256, /* below this, calls cost more than the misses that they spare */
    FOLDED_TILE_ELEMENTS = 4096,
    LONG_TILE_ELEMENTS = 8192,
    LEAST_TILES_TO_LENGTHEN = 64,
    PAGE = 4096,
    L1_BYTES = 28 << 10,
    CACHE_BYTES = 40 << 20,
    CACHE_BYTES_OF_A_CORE = 4 << 20,
    LEAST_TILES_TO_PREFETCH = 4,
    MOST_LINES_A_CHUNK = 32
};

static double work_of(const nd_loop *loop) {
    int cost = 0;
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        cost += instruction->action == ND_APPLY ? nd_formulas[instruction->detail].cost
                                                : instruction->action != ND_CONSTANT;
    }
    double work = cost;
    for (int axis = 0; axis < loop->rank; axis++) {
        work *= (double)loop->shape[axis];
    }
    return work;
}

/* How many cache lines of an operand go with each chunk of a tile, or 0 if it is not worth
 * prefetching: it is not one stretch of memory there, or it is read again and again. */
static int lines_of_stream(const nd_tile_plan *plan, int operand) {
    const nd_walk *walk = &plan->walk;
    const nd_layout *layout = &plan->layouts[operand];
    for (int place = 0; place < walk->level_count; place++) {
        if (walk->levels[place].jumps[operand] == 0) {
            return 0;
        }
    }
    int64_t jump = walk->levels[walk->level_count - 1].jumps[operand];
    if (layout->spacing.row < 0 || layout->spacing.column <= 0 || llabs(jump) > INT32_MAX / 16) {
        return 0;
    }
    int64_t span = nd_max(walk->rows * layout->spacing.row, walk->columns * layout->spacing.column);
    int64_t step = nd_max(nd_min(layout->spacing.row, layout->spacing.column), 1);
    if (walk->rows > 1 && span > 2 * step * plan->areas[ND_TILE].count) {
        return 0;
    }
    int64_t lines = nd_divide_up(span * layout->size, plan->areas[ND_TILE].count);
    return lines <= MOST_LINES_A_CHUNK ? (int)lines : 0;
}

/* An operand that is prefetched, and the passes that do it. */
typedef struct stream {
    int operand;
    int lines;  /* for each chunk, that are yet to be given to a pass */
    int cost;   /* of the passes that are yet to be given some */
    int32_t at; /* the first byte that is yet to be given */
} stream;

/* What an element costs in a pass that can prefetch, or else 0. */
static int prefetching_time(const nd_pass *pass) {
    bool can = pass->kind == ND_PASS_STRIP || pass->kind == ND_PASS_LINE ||
               pass->kind == ND_PASS_LAST_MOVE || pass->kind == ND_PASS_ROW_FOLD;
    return can && pass->scope == ND_TILE ? pass->cost : 0;
}

/* Whether a map makes one pass over each tile, which therefore uses no register. */
static bool is_one_pass(const nd_tile_plan *plan) {
    return plan->total_bytes == 0 && plan->stages[ND_GATHERING] - plan->stages[ND_EACH_TILE] == 1;
}

static bool is_written_past_cache(const nd_tile_plan *plan, int operand) {
    for (int at = plan->stages[ND_EACH_TILE]; at < plan->stages[ND_GATHERING]; at++) {
        if (plan->passes[at].kind == ND_PASS_LAST_MOVE && plan->passes[at].out.base == operand) {
            return true;
        }
    }
    return false;
}

static int find_streams(const nd_tile_plan *plan, stream *streams) {
    const nd_level *fastest = &plan->walk.levels[plan->walk.level_count - 1];
    int count = 0;
    for (int operand = 0; operand < plan->walk.operand_count; operand++) {
        int lines = lines_of_stream(plan, operand);
        if (lines > 0 && !is_written_past_cache(plan, operand)) {
            int64_t next_tile = fastest->jumps[operand] * plan->layouts[operand].size;
            next_tile = is_one_pass(plan) ? nd_min(next_tile, PAGE) : next_tile;
            streams[count++] = (stream){operand, lines, 0, (int32_t)next_tile};
        }
    }
    return count;
}

/* Whether the CPU does better by itself with a tile's only pass, as it does with a fold, a copy and
 * an update from another stream. */
static bool needs_no_prefetching(const nd_pass *pass, int streams) {
    bool updates = pass->out.base == pass->in[0].base || pass->out.base == pass->in[1].base ||
                   pass->out.base == pass->in[2].base;
    return pass->kind == ND_PASS_ROW_FOLD ||
           (streams > 1 && (updates || pass->kind == ND_PASS_LINE));
}

/* Each pass serves the stream that has the least time for each line so far, and prefetches a part
 * of it that suits its own time. A stream that gets no pass is left to the CPU. */
static void share_prefetching(nd_tile_plan *plan) {
    nd_pass *first = &plan->passes[plan->stages[ND_EACH_TILE]];
    nd_pass *end = &plan->passes[plan->stages[ND_GATHERING]];
    stream streams[ND_MAX_OPERANDS];
    int count = find_streams(plan, streams);
    if (count == 0 || (end - first == 1 && needs_no_prefetching(first, count))) {
        return;
    }
    uint8_t served[ND_MAX_PASSES] = {0};
    for (nd_pass *pass = first; pass < end; pass += 1 + pass->skipped) {
        stream *neediest = streams;
        for (stream *each = streams; each < streams + count; each++) {
            bool needier = (each->cost + 1) * neediest->lines <= (neediest->cost + 1) * each->lines;
            neediest = needier ? each : neediest;
        }
        neediest->cost += prefetching_time(pass);
        served[pass - first] = (uint8_t)(neediest - streams);
    }
    for (nd_pass *pass = first; pass < end; pass += 1 + pass->skipped) {
        stream *own = &streams[served[pass - first]];
        int time = prefetching_time(pass);
        if (time > 0) {
            pass->ahead = (nd_place){own->operand, own->at};
            pass->ahead_lines = (uint8_t)((own->lines * time + own->cost / 2) / own->cost);
            own->lines -= pass->ahead_lines;
            own->cost -= time;
            own->at += pass->ahead_lines * plan->areas[ND_TILE].count;
        }
    }
}

/* Whether the registers fit their file, and the L1 cache beside this tile and the next. */
static bool fits(const nd_tile_plan *plan) {
    int elements = plan->areas[ND_TILE].count;
    int bytes = plan->register_bytes;
    if (elements <= LEAST_TILE_ELEMENTS || plan->walk.tiles == 1 || plan->walk.is_crosswise ||
        plan->total_bytes > 0) {
        return bytes <= ND_REGISTER_FILE_BYTES;
    }
    for (int operand = 0; operand < plan->walk.operand_count; operand++) {
        bytes += 2 * lines_of_stream(plan, operand) * elements;
    }
    return bytes <= L1_BYTES;
}

/* Where a tile ends along a row decides the bits of its sum. So for a reduction that depends on the
 * program alone, and some of the rows give what they would among all. A strip folds a long tile in
 * runs of TILE_ELEMENTS, so that ends where several would. */
static int first_capacity(const nd_loop *loop) {
    if (nd_only_folds_long_rows(loop)) {
        return FOLDED_TILE_ELEMENTS;
    }
    int bytes = 0;
    for (int at = 0; at < loop->length && nd_loop_reduces(loop); at++) {
        const nd_instruction *instruction = &loop->program[at];
        int copies = instruction->action == ND_LOAD ? 3 : instruction->action != ND_CONSTANT;
        bytes += copies * nd_element_size(instruction->dtype);
    }
    int capacity = TILE_ELEMENTS;
    while (capacity > LEAST_TILE_ELEMENTS && capacity * bytes > ND_REGISTER_FILE_BYTES) {
        capacity /= 2;
    }
    return capacity;
}

/* Whether a map goes through more memory than the caches are likely to hold, so that the start of
 * an output would have left them before anything reads it. A fill gains nothing by that. */
static bool outgrows_cache(const nd_loop *loop) {
    int64_t bytes = 0;
    for (int i = 0; i < loop->operand_count; i++) {
        const nd_operand *operand = &loop->operands[i];
        int64_t own = operand->data != NULL ? nd_element_size(operand->dtype) : 0;
        for (int axis = 0; axis < loop->rank; axis++) {
            own *= operand->strides[axis] != 0 ? loop->shape[axis] : 1;
        }
        bytes += nd_min(own, INT64_MAX / ND_MAX_OPERANDS);
    }
    return bytes > CACHE_BYTES && bytes > (int64_t)CACHE_BYTES_OF_A_CORE * nd_get_threads() &&
           loop->operand_count > 1 && !nd_loop_reduces(loop);
}

static void plan_tiles(nd_tile_plan *plan, const nd_loop *loop, const nd_operation *operations,
                       int capacity) {
    nd_walk *walk = &plan->walk;
    nd_walk_plan(walk, loop, capacity);
    nd_set_areas(plan->areas, walk, walk->rows, walk->columns);
    int outputs = plan->areas[ND_OUTPUTS].columns;
    plan->areas[ND_ROW_TOTALS] = (nd_area){walk->rows, outputs, walk->rows * outputs};
    int chunk = (int)nd_min(plan->areas[ND_TILE].count, ND_CHUNK);
    plan->areas[ND_ONE_CHUNK] = (nd_area){1, chunk, chunk};
    nd_make_passes(plan, loop, operations);
}

void nd_tile_plan_make(nd_roomy_plan *room, const nd_loop *loop) {
    nd_tile_plan *plan = &room->plan;
    nd_walk *walk = &plan->walk;
    plan->passes = room->passes;
    walk->levels = room->levels;
    nd_operation operations[ND_MAX_INSTRUCTIONS];
    nd_choose_operations(loop, operations);
    plan->passes_cache = outgrows_cache(loop) && nd_cpu_strips()->write_past_cache != NULL;
    int capacity = first_capacity(loop);
    do {
        plan_tiles(plan, loop, operations, capacity);
        capacity /= 2;
    } while (!fits(plan));
    if (walk->tiles >= LEAST_TILES_TO_LENGTHEN && walk->row_axis < 0 && is_one_pass(plan)) {
        plan_tiles(plan, loop, operations, LONG_TILE_ELEMENTS);
    }
    plan->work = walk->tiles > 1 ? work_of(loop) : 0;
    if (walk->tiles >= LEAST_TILES_TO_PREFETCH) {
        share_prefetching(plan);
    }
}

nd_tile_plan *nd_tile_plan_copy(const nd_tile_plan *plan) {
    size_t pass_bytes = plan->stages[ND_STAGE_COUNT] * sizeof *plan->passes;
    size_t level_bytes = (size_t)plan->walk.level_count * sizeof *plan->walk.levels;
    nd_tile_plan *copy = malloc(sizeof *copy + pass_bytes + level_bytes);
    if (copy != NULL) {
        *copy = *plan;
        copy->passes = memcpy(copy + 1, plan->passes, pass_bytes);
        copy->walk.levels =
            memcpy(copy->passes + plan->stages[ND_STAGE_COUNT], plan->walk.levels, level_bytes);
    }
    return copy;
}
