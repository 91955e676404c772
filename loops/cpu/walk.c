/* Chooses a loop's tiles, and steps through them. */
#include "loops/cpu/walk.h"

#include "helpers/shape.h"

enum {
    NO_AXIS = -1,
    SHORT_AXIS = 16, /* also the elements of a cache line, in the usual type */
    TALL = 64, /* the rows of a crosswise tile, which memory serves best in long runs both ways */
    CACHED_ELEMENTS = 1 << 17, /* up to here, a crosswise tile need be only a cache line tall */
    CROSSWISE_GROWTH = 4,
    LONG_ROW = 192 /* from here, working on a row in place beats packing several */
};

static bool is_folded(const nd_loop *loop, int axis) {
    return axis != NO_AXIS && nd_loop_reduces(loop) &&
           loop->operands[loop->program[loop->length - 1].detail].strides[axis] == 0;
}

bool nd_only_folds_long_rows(const nd_loop *loop) {
    int last = loop->rank - 1;
    return nd_loop_only_folds(loop) && is_folded(loop, last) && loop->shape[last] >= LONG_ROW &&
           loop->operands[loop->program[0].detail].strides[last] == 1;
}

/* Folding a short row costs more than its elements, so such a reduction runs along a kept axis. */
static int choose_columns(const nd_loop *loop) {
    int fastest = loop->rank - 1;
    if (loop->shape[fastest] < SHORT_AXIS && is_folded(loop, fastest)) {
        for (int axis = fastest - 1; axis >= 0; axis--) {
            if (!is_folded(loop, axis) && loop->shape[axis] > loop->shape[fastest]) {
                return axis;
            }
        }
    }
    return fastest;
}

/* The axis along which an operand is adjacent in memory or nearly, if it is far apart along the
 * columns. */
static int transposed_axis(const nd_walk *walk, const nd_loop *loop) {
    for (int i = 0; i < loop->operand_count; i++) {
        const nd_operand *operand = &loop->operands[i];
        for (int axis = 0; axis < loop->rank && operand->strides[walk->column_axis] > 2; axis++) {
            if (operand->data != NULL && operand->strides[axis] >= 1 &&
                operand->strides[axis] <= 2) {
                return axis;
            }
        }
    }
    return NO_AXIS;
}

/* The fastest other axis that is long enough to fill the tile, or failing that the longest. */
static int filling_axis(const nd_walk *walk, const nd_loop *loop, int wanted_rows) {
    const int64_t *shape = loop->shape;
    int best = NO_AXIS;
    for (int axis = loop->rank - 1; axis >= 0; axis--) {
        if (axis != walk->column_axis && (best == NO_AXIS || shape[axis] > shape[best])) {
            best = axis;
            if (2 * shape[best] >= wanted_rows) {
                break;
            }
        }
    }
    return best;
}

/* Whether a reduction's rows follow one another in every input, so that a tile of several needs no
 * packing. */
static bool folds_adjoining_rows(const nd_loop *loop) {
    int last = loop->rank - 1;
    bool adjoin = is_folded(loop, last) && !is_folded(loop, last - 1);
    for (int at = 0; at < loop->length && adjoin; at++) {
        nd_action action = loop->program[at].action;
        if (action == ND_LOAD || action == ND_STORE) {
            const int64_t *strides = loop->operands[loop->program[at].detail].strides;
            adjoin = strides[last - 1] == strides[last] * loop->shape[last];
        }
    }
    return adjoin;
}

/* Whether an operand's dense rows are only folded into each other, which needs no packing. */
static bool folds_columns_in_place(const nd_walk *walk, const nd_loop *loop) {
    int last = loop->rank - 1;
    return nd_loop_only_folds(loop) && walk->column_axis == last && !is_folded(loop, last) &&
           is_folded(loop, last - 1) && loop->operands[loop->program[0].detail].strides[last] == 1;
}

/* Such a loop packs nothing, however many rows its tile has. */
static bool only_copies(const nd_loop *loop) {
    return loop->length == 2 && loop->program[0].action == ND_LOAD &&
           loop->program[1].action == ND_STORE &&
           loop->operands[0].dtype == loop->operands[loop->operand_count - 1].dtype;
}

/* At most `room` of an axis: all of it, or whole cache lines. */
static int fit(int64_t size, int room) {
    if (size <= room) {
        return (int)size;
    }
    return room >= SHORT_AXIS ? room - room % SHORT_AXIS : room;
}

static void choose_tile(nd_walk *walk, const nd_loop *loop, int capacity) {
    const int64_t *shape = loop->shape;
    walk->column_axis = choose_columns(loop);
    int64_t width = shape[walk->column_axis];
    walk->is_crosswise = false;
    if (loop->rank == 1) {
        walk->row_axis = NO_AXIS;
        walk->rows = 1;
        walk->columns = fit(width, capacity);
        return;
    }
    walk->row_axis = transposed_axis(walk, loop);
    int least_rows = 1;
    if (walk->row_axis != NO_AXIS) {
        int64_t height = shape[walk->row_axis];
        walk->is_crosswise =
            nd_min(width, height) >= (int64_t)2 * SHORT_AXIS && width * height > capacity;
        capacity *= walk->is_crosswise ? CROSSWISE_GROWTH : 1;
        int tall = width * height <= CACHED_ELEMENTS ? SHORT_AXIS : TALL;
        least_rows =
            fit(height, walk->is_crosswise ? (int)nd_max(nd_min(tall, capacity / SHORT_AXIS), 1)
                                           : 2 * SHORT_AXIS - 1);
    } else if (width < (only_copies(loop) ? capacity : nd_min(LONG_ROW, capacity))) {
        walk->row_axis = filling_axis(walk, loop, capacity / (int)width);
    } else if (2 * width <= capacity && walk->column_axis == loop->rank - 1 &&
               folds_adjoining_rows(loop)) {
        walk->row_axis = loop->rank - 2;
    } else if (folds_columns_in_place(walk, loop)) {
        walk->row_axis = loop->rank - 2;
        least_rows = ND_FOLDED_ROWS;
        capacity *= ND_FOLDED_ROWS;
    }
    walk->columns = fit(width, (int)nd_max(capacity / least_rows, 1));
    walk->rows =
        walk->row_axis == NO_AXIS ? 1 : fit(shape[walk->row_axis], capacity / walk->columns);
}

static int64_t add_levels(nd_walk *walk, const nd_loop *loop, bool folded) {
    int64_t tiles = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        int step = axis == walk->row_axis ? walk->rows : 1;
        step = axis == walk->column_axis ? walk->columns : step;
        if (loop->shape[axis] <= step || is_folded(loop, axis) != folded) {
            continue;
        }
        nd_level *level = &walk->levels[walk->level_count++];
        level->axis = axis;
        level->step = step;
        level->size = loop->shape[axis];
        level->count = nd_divide_up(level->size, step);
        for (int i = 0; i < loop->operand_count; i++) {
            level->jumps[i] = step * loop->operands[i].strides[axis];
        }
        tiles *= level->count;
    }
    return tiles;
}

static bool repeats_operand(const nd_walk *walk, const nd_level *level) {
    for (int i = 0; i < walk->operand_count; i++) {
        if (level->jumps[i] == 0) {
            return true;
        }
    }
    return false;
}

/* Where each row of one operand is folded with each of another, the fewer rows are the ones to go
 * through again and again, since they may stay in the cache. */
static void put_fewer_rows_inside(nd_walk *walk) {
    if (walk->level_count < 2 || walk->rows > 1 || !walk->folds_columns) {
        return;
    }
    nd_level *inner = &walk->levels[walk->level_count - 1];
    nd_level outer = inner[-1];
    if (outer.count < inner->count && repeats_operand(walk, &outer) &&
        repeats_operand(walk, inner)) {
        inner[-1] = *inner;
        *inner = outer;
    }
}

void nd_walk_plan(nd_walk *walk, const nd_loop *loop, int capacity) {
    choose_tile(walk, loop, capacity);
    walk->folds_rows = is_folded(loop, walk->row_axis);
    walk->folds_columns = is_folded(loop, walk->column_axis);
    walk->operand_count = loop->operand_count;
    walk->level_count = 0;
    int64_t folds = add_levels(walk, loop, false);
    put_fewer_rows_inside(walk);
    walk->tiles_in_a_fold = add_levels(walk, loop, true);
    walk->tiles = folds * walk->tiles_in_a_fold;
}

static void set_digit(nd_cursor *cursor, const nd_walk *walk, int place, int64_t digit) {
    const nd_level *level = &walk->levels[place];
    int64_t steps = digit - cursor->digits[place];
    cursor->digits[place] = digit;
    for (int i = 0; i < walk->operand_count; i++) {
        cursor->offsets[i] += steps * level->jumps[i];
    }
    int extent = (int)nd_min(level->step, level->size - digit * level->step);
    if (level->axis == walk->column_axis) {
        cursor->columns = extent;
    } else if (level->axis == walk->row_axis) {
        cursor->rows = extent;
    }
}

void nd_cursor_seek(nd_cursor *cursor, const nd_walk *walk, int64_t tile) {
    cursor->rows = walk->rows;
    cursor->columns = walk->columns;
    for (int i = 0; i < ND_MAX_OPERANDS; i++) {
        cursor->offsets[i] = 0;
    }
    for (int place = walk->level_count - 1; place >= 0; place--) {
        cursor->digits[place] = 0;
        set_digit(cursor, walk, place, tile % walk->levels[place].count);
        tile /= walk->levels[place].count;
    }
}

void nd_cursor_advance(nd_cursor *cursor, const nd_walk *walk) {
    for (int place = walk->level_count - 1; place >= 0; place--) {
        int64_t digit = cursor->digits[place] + 1;
        bool carries = digit == walk->levels[place].count;
        set_digit(cursor, walk, place, carries ? 0 : digit);
        if (!carries) {
            return;
        }
    }
}
