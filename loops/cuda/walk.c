/* Picks a walk, and its lanes and grid, so that memory is read in whole lines with enough loads in
 * flight to fill the bus. */
#include "loops/cuda/walk.h"

#include "helpers/gpu.h"
#include "helpers/shape.h"

#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 256,
    WARP = 32,
    VECTOR_BYTES = 16,
    LONGEST_VECTOR = 8,
    SMALL_LOOP = 1 << 15, /* points, below which a launch costs more than the memory does */
    LARGE_LOOP = 1 << 25,
    SHORTEST_TILED_AXIS = 16,
    BLOCKS_PER_MULTIPROCESSOR = 3,
    FEW_LANES = 4,
    MOST_ROW_LANES = 32,
    MOST_PARTIALS = 16, /* that one thread folds sooner than a new launch starts */
    FEWEST_ROUNDS = 4 /* of a reduction's loop, that make a thread worth its share of the folding */
};

/* What the choice of a walk rests on. */
typedef struct survey {
    int64_t points;
    unsigned loaded; /* operands, one bit each */
    unsigned stored;
    int largest_element; /* of those that vary along the last axis */
    bool fetches;
    int most_lanes;
    int rows; /* the operand of ND_FOLD_ROW, or -1 */
} survey;

static bool has(unsigned operands, int operand) {
    return (operands >> operand & 1U) != 0;
}

static int64_t power_of_two_above(int64_t count, int64_t most) {
    int64_t power = 1;
    while (power < count && power < most) {
        power *= 2;
    }
    return power;
}

/* A long program hides its own latency, and each lane would add to its registers and compile time.
 */
static int most_lanes(int cost) {
    if (cost <= 12) {
        return 32;
    }
    if (cost <= 24) {
        return 16;
    }
    if (cost <= 80) {
        return 8;
    }
    return cost <= 320 ? 4 : 1;
}

static survey take_survey(const nd_loop *loop) {
    survey facts = {.points = 1, .largest_element = 1, .rows = -1};
    for (int axis = 0; axis < loop->rank; axis++) {
        facts.points *= loop->shape[axis];
    }
    int cost = 0;
    for (int i = 0; i < loop->length; i++) {
        const nd_instruction *step = &loop->program[i];
        int width = (int)nd_dtype_size(step->dtype) / 4;
        facts.fetches |= step->action == ND_FETCH;
        facts.rows = step->action == ND_FOLD_ROW ? step->detail : facts.rows;
        if (step->action == ND_LOAD || step->action == ND_STORE) {
            *(step->action == ND_LOAD ? &facts.loaded : &facts.stored) |= 1U << step->detail;
            const nd_operand *operand = &loop->operands[step->detail];
            size_t size = operand->strides[loop->rank - 1] != 0 ? nd_dtype_size(operand->dtype) : 1;
            facts.largest_element = (int)nd_max(facts.largest_element, (int64_t)size);
            cost += 6 * width;
        } else {
            cost += width * (step->action == ND_APPLY ? nd_formulas[step->detail].cost : 1);
        }
    }
    facts.most_lanes = most_lanes(cost);
    return facts;
}

static bool needs_wide_indices(const nd_loop *loop, int64_t points) {
    bool wide = points > INT32_MAX;
    for (int i = 0; i < loop->operand_count && !wide; i++) {
        int64_t low = 0;
        int64_t high = 0;
        wide = !nd_extent(loop->rank, loop->shape, loop->operands[i].strides, &low, &high) ||
               low < INT32_MIN || high > INT32_MAX;
    }
    return wide;
}

static bool holds_vectors(const nd_loop *loop, const nd_operand *operand, int length) {
    bool holds = operand->strides[loop->rank - 1] == 1 &&
                 (uintptr_t)operand->data % ((size_t)length * nd_dtype_size(operand->dtype)) == 0;
    for (int axis = 0; axis < loop->rank - 1; axis++) {
        holds = holds && operand->strides[axis] % length == 0;
    }
    return holds;
}

/* Shares `lanes` between vectors, where every operand allows them, and groups. */
static void choose_lanes(const nd_loop *loop, const survey *facts, int64_t lanes,
                         nd_cuda_walk_structure *structure) {
    int length = (int)nd_min(nd_min(VECTOR_BYTES / facts->largest_element, LONGEST_VECTOR), lanes);
    bool allowed =
        length > 1 && facts->points >= SMALL_LOOP && loop->shape[loop->rank - 1] % length == 0;
    unsigned repeated = 0;
    for (int i = 0; i < loop->operand_count && allowed; i++) {
        if (has(facts->loaded | facts->stored, i) &&
            loop->operands[i].strides[loop->rank - 1] == 0) {
            repeated |= 1U << i;
        } else if (has(facts->loaded | facts->stored, i)) {
            allowed = holds_vectors(loop, &loop->operands[i], length);
        }
    }
    structure->vector = (uint8_t)(allowed ? length : 1);
    structure->groups = (uint8_t)(allowed ? lanes / length : nd_min(lanes, LONGEST_VECTOR));
    structure->repeated = (uint16_t)(allowed ? repeated : 0);
}

static void choose_map(const nd_loop *loop, const survey *facts, nd_cuda_walk *walk) {
    nd_cuda_walk_structure *structure = &walk->structure;
    int lanes = facts->largest_element >= 4 ? 4 : 8;
    lanes *= facts->fetches ? 2 : 1; /* each waits for its index and then for its element */
    structure->kind = ND_CUDA_MAP;
    choose_lanes(loop, facts, facts->points < SMALL_LOOP ? 1 : nd_min(lanes, facts->most_lanes),
                 structure);
    walk->grid.blocks[0] =
        nd_divide_up(facts->points, (int64_t)THREADS * structure->vector * structure->groups);
}

/* The operands that lie closer together along `axis` than along the last axis. */
static unsigned faster_along(const nd_loop *loop, const survey *facts, int axis) {
    unsigned operands = 0;
    for (int i = 0; i < loop->operand_count; i++) {
        const int64_t *strides = loop->operands[i].strides;
        if (strides[axis] != 0 && llabs(strides[axis]) < llabs(strides[loop->rank - 1])) {
            operands |= 1U << i;
        }
    }
    return operands & (facts->loaded | facts->stored);
}

/* The axis to tile with the last one, or -1. */
static int find_transposed_axis(const nd_loop *loop, const survey *facts) {
    if (facts->points < SMALL_LOOP || loop->shape[loop->rank - 1] < SHORTEST_TILED_AXIS) {
        return -1;
    }
    int best = -1;
    int64_t best_stride = SHORTEST_TILED_AXIS; /* a longer one shares no line with its neighbours */
    for (int axis = 0; axis < loop->rank - 1; axis++) {
        unsigned operands =
            loop->shape[axis] >= SHORTEST_TILED_AXIS ? faster_along(loop, facts, axis) : 0;
        for (int i = 0; i < loop->operand_count; i++) {
            if (has(operands, i) && llabs(loop->operands[i].strides[axis]) < best_stride) {
                best = axis;
                best_stride = llabs(loop->operands[i].strides[axis]);
            }
        }
    }
    return best;
}

static void choose_tiles(const nd_loop *loop, const survey *facts, int axis, nd_cuda_walk *walk) {
    nd_cuda_walk_structure *structure = &walk->structure;
    int64_t rows = loop->shape[axis];
    int64_t columns = loop->shape[loop->rank - 1];
    bool large = nd_min(rows, columns) >= 256 && facts->most_lanes >= 8;
    structure->kind = ND_CUDA_TILES;
    structure->transposed = (uint16_t)faster_along(loop, facts, axis);
    structure->side = large ? 2 * WARP : WARP;
    structure->threads = large ? 2 * THREADS : THREADS;
    structure->vector = 1;
    structure->groups = (uint8_t)(structure->side * structure->side / structure->threads);
    for (int position = axis; position < loop->rank - 2; position++) {
        walk->axes[position] = position + 1;
    }
    walk->axes[loop->rank - 2] = axis;
    walk->grid.blocks[0] = facts->points / (rows * columns) * nd_divide_up(rows, structure->side) *
                           nd_divide_up(columns, structure->side);
}

/* `strides` are those of the totals. */
static void put_kept_axes_first(const nd_loop *loop, const int64_t *strides, nd_cuda_walk *walk) {
    int position = 0;
    walk->kept_count = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        if (strides[axis] != 0) {
            walk->axes[position++] = axis;
            walk->kept_count *= loop->shape[axis];
        }
    }
    walk->structure.kept_rank = (uint8_t)position;
    for (int axis = 0; axis < loop->rank; axis++) {
        if (strides[axis] == 0) {
            walk->axes[position++] = axis;
            walk->reduced_count *= loop->shape[axis];
        }
    }
}

static void choose_rows(const nd_loop *loop, const survey *facts, nd_cuda_walk *walk) {
    nd_cuda_walk_structure *structure = &walk->structure;
    structure->kind = ND_CUDA_ROWS;
    put_kept_axes_first(loop, loop->operands[facts->rows].strides, walk);
    int last = walk->axes[loop->rank - 1];
    for (int i = 0; i < loop->operand_count; i++) {
        structure->per_row |= (has(facts->stored, i) && loop->operands[i].strides[last] == 0) << i;
    }
    /* Lanes go in steps of LONGEST_VECTOR, so that few kernels serve all lengths. */
    int64_t length = walk->reduced_count;
    int64_t lanes = FEW_LANES;
    if (length > (int64_t)THREADS * FEW_LANES ||
        (facts->points >= LARGE_LOOP / WARP && length >= (int64_t)WARP * FEW_LANES)) {
        int64_t team = power_of_two_above(nd_divide_up(length, MOST_ROW_LANES), ND_LONGEST_ROW);
        lanes = nd_divide_up(length, nd_max(team, WARP / 4) * LONGEST_VECTOR) * LONGEST_VECTOR;
    }
    structure->vector = 1;
    if (last == loop->rank - 1) {
        choose_lanes(loop, facts, lanes, structure);
    }
    structure->groups = (uint8_t)(lanes / structure->vector);
    walk->team = power_of_two_above(nd_divide_up(length, lanes), ND_LONGEST_ROW);
    structure->threads = (uint16_t)nd_max(THREADS, walk->team);
    walk->grid.blocks[0] = nd_divide_up(walk->kept_count, structure->threads / walk->team);
}

static void choose_reduction(const nd_loop *loop, const survey *facts, int multiprocessors,
                             nd_cuda_walk *walk) {
    nd_cuda_walk_structure *structure = &walk->structure;
    structure->reducer = (uint8_t)loop->reducer;
    const int64_t *strides = loop->operands[loop->program[loop->length - 1].detail].strides;
    put_kept_axes_first(loop, strides, walk);
    bool inner = strides[loop->rank - 1] == 0;
    structure->kind = inner ? ND_CUDA_INNER_REDUCTION : ND_CUDA_OUTER_REDUCTION;
    int lanes = facts->largest_element >= 4 ? 16 : 32;
    choose_lanes(loop, facts, nd_min(facts->points < SMALL_LOOP ? 4 : lanes, facts->most_lanes),
                 structure);

    int64_t teams = walk->kept_count / (inner ? 1 : structure->vector);
    int64_t rounds = nd_divide_up(walk->reduced_count,
                                  (int64_t)structure->groups * (inner ? structure->vector : 1));
    int64_t full_grid = (int64_t)multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    /* Without vectors a row's pieces straddle lines, so a large loop takes longer pieces. */
    int64_t side_by_side = structure->vector == 1 && facts->points >= LARGE_LOOP ? THREADS : WARP;
    int64_t team = power_of_two_above(
        rounds, inner ? THREADS : THREADS / power_of_two_above(teams, side_by_side));
    while (team > (inner ? WARP / 4 : 1) && rounds < FEWEST_ROUNDS * team && full_grid > 0 &&
           teams * team >= 4 * full_grid * THREADS) {
        team /= 2;
    }
    walk->team = team;
    walk->grid.blocks[0] = nd_divide_up(teams, THREADS / team);
    int64_t rows = nd_min(full_grid / walk->grid.blocks[0], rounds / (team * FEWEST_ROUNDS));
    walk->grid.blocks[1] = nd_max(rows, 1);
    walk->folds_partials = rows <= MOST_PARTIALS * team && walk->grid.blocks[0] <= ND_GPU_COUNTERS;
}

static void copy_program(const nd_loop *loop, nd_cuda_walk_structure *structure) {
    structure->rank = (uint8_t)loop->rank;
    structure->operand_count = (uint8_t)loop->operand_count;
    structure->constant_count = (uint8_t)loop->constant_count;
    structure->length = (uint8_t)loop->length;
    for (int i = 0; i < loop->operand_count; i++) {
        structure->dtypes[i] = (uint8_t)loop->operands[i].dtype;
    }
    memcpy(structure->program, loop->program, (size_t)loop->length * sizeof *loop->program);
}

void nd_cuda_walk_choose(const nd_loop *loop, int multiprocessors, nd_cuda_walk *walk) {
    survey facts = take_survey(loop);
    memset(walk, 0, sizeof *walk);
    copy_program(loop, &walk->structure);
    walk->structure.wide = needs_wide_indices(loop, facts.points);
    walk->structure.threads = THREADS;
    walk->kept_count = facts.points;
    walk->reduced_count = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        walk->axes[axis] = axis;
    }
    int transposed_axis = find_transposed_axis(loop, &facts);
    if (nd_loop_reduces(loop)) {
        choose_reduction(loop, &facts, multiprocessors, walk);
    } else if (facts.rows >= 0) {
        choose_rows(loop, &facts, walk);
    } else if (transposed_axis >= 0) {
        choose_tiles(loop, &facts, transposed_axis, walk);
    } else {
        choose_map(loop, &facts, walk);
    }
    walk->grid.threads = walk->structure.threads;
}

nd_dtype nd_cuda_walk_total_type(const nd_cuda_walk_structure *structure) {
    return nd_total_type(structure->reducer, structure->program[structure->length - 1].dtype);
}
