/* Chooses a loop's tiles, and steps through them. */
#include "loops/cpu/walk.h"

#include "helpers/shape.h"

enum {
    NO_AXIS = -1,
    SHORT_AXIS = 16, /* also the elements of a cache line, in the usual type */
    LONG_ROW = 192   /* from here, working on a row in place beats packing several */
};

bool nd_walk_reduces(const nd_walk *walk, int axis) {
    const nd_loop *loop = walk->loop;
    return axis != NO_AXIS && nd_loop_reduces(loop) &&
           loop->operands[loop->program[loop->length - 1].detail].strides[axis] == 0;
}

/* Folding a short row costs more than its elements, so such a reduction runs along a kept axis. */
static int choose_columns(const nd_walk *walk) {
    const nd_loop *loop = walk->loop;
    int fastest = loop->rank - 1;
    if (loop->shape[fastest] < SHORT_AXIS && nd_walk_reduces(walk, fastest)) {
        for (int axis = fastest - 1; axis >= 0; axis--) {
            if (!nd_walk_reduces(walk, axis) && loop->shape[axis] > loop->shape[fastest]) {
                return axis;
            }
        }
    }
    return fastest;
}

/* The axis along which an operand is adjacent in memory or nearly, if it is far apart along the
 * columns. */
static int transposed_axis(const nd_walk *walk) {
    const nd_loop *loop = walk->loop;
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
static int filling_axis(const nd_walk *walk, int wanted_rows) {
    const int64_t *shape = walk->loop->shape;
    int best = NO_AXIS;
    for (int axis = walk->loop->rank - 1; axis >= 0; axis--) {
        if (axis != walk->column_axis && (best == NO_AXIS || shape[axis] > shape[best])) {
            best = axis;
            if (2 * shape[best] >= wanted_rows) {
                break;
            }
        }
    }
    return best;
}

/* At most `room` of an axis: all of it, or whole cache lines. */
static int fit(int64_t size, int room) {
    if (size <= room) {
        return (int)size;
    }
    return room >= SHORT_AXIS ? room - room % SHORT_AXIS : room;
}

static void choose_tile(nd_walk *walk, int capacity) {
    const int64_t *shape = walk->loop->shape;
    walk->column_axis = choose_columns(walk);
    int64_t width = shape[walk->column_axis];
    walk->row_axis = transposed_axis(walk);
    int least_rows = 1;
    if (walk->row_axis != NO_AXIS) {
        least_rows = fit(shape[walk->row_axis], 2 * SHORT_AXIS - 1);
    } else if (width < LONG_ROW && width < capacity) {
        walk->row_axis = filling_axis(walk, capacity / (int)width);
    }
    walk->columns = fit(width, (int)nd_max(capacity / least_rows, 1));
    walk->rows =
        walk->row_axis == NO_AXIS ? 1 : fit(shape[walk->row_axis], capacity / walk->columns);
}

static int64_t add_levels(nd_walk *walk, bool reduced) {
    int64_t tiles = 1;
    for (int axis = 0; axis < walk->loop->rank; axis++) {
        if (nd_walk_reduces(walk, axis) != reduced) {
            continue;
        }
        int step = axis == walk->row_axis ? walk->rows : 1;
        step = axis == walk->column_axis ? walk->columns : step;
        if (walk->loop->shape[axis] > step) {
            int64_t count = nd_divide_up(walk->loop->shape[axis], step);
            walk->levels[walk->level_count++] = (nd_level){axis, step, count};
            tiles *= count;
        }
    }
    return tiles;
}

void nd_walk_plan(nd_walk *walk, const nd_loop *loop, int capacity) {
    walk->loop = loop;
    walk->level_count = 0;
    choose_tile(walk, capacity);
    int64_t folds = add_levels(walk, false);
    walk->tiles_in_a_fold = add_levels(walk, true);
    walk->tiles = folds * walk->tiles_in_a_fold;
}

nd_spacing nd_walk_spacing(const nd_walk *walk, int operand) {
    const int64_t *strides = walk->loop->operands[operand].strides;
    return (nd_spacing){walk->row_axis == NO_AXIS ? 0 : strides[walk->row_axis],
                        strides[walk->column_axis]};
}

static void set_digit(nd_cursor *cursor, const nd_walk *walk, int place, int64_t digit) {
    const nd_loop *loop = walk->loop;
    const nd_level *level = &walk->levels[place];
    int64_t distance = (digit - cursor->digits[place]) * level->step;
    cursor->digits[place] = digit;
    for (int i = 0; i < loop->operand_count; i++) {
        cursor->offsets[i] += distance * loop->operands[i].strides[level->axis];
    }
    int extent = (int)nd_min(level->step, loop->shape[level->axis] - digit * level->step);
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
