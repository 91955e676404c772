/* How the CPU cuts a loop's index space into tiles, and steps from one tile to the next.
 *
 * A tile is a block of rows and columns that fits the L1 cache. It is one row where rows are long,
 * many where they are short, and larger and tall where an operand is transposed. */
#ifndef ND_LOOPS_CPU_WALK_H
#define ND_LOOPS_CPU_WALK_H

#include "loops/cpu/strips.h"

/* One digit of a tile's number: a whole axis, or the blocks along the row or the column axis. */
typedef struct nd_level {
    int axis;
    int step; /* positions along the axis from one tile to the next */
    int64_t size;
    int64_t count;
    int64_t jumps[ND_MAX_OPERANDS]; /* the elements that a step passes in each operand */
} nd_level;

typedef struct nd_walk {
    int row_axis; /* -1 where a tile is one row */
    int column_axis;
    int rows; /* of a full tile */
    int columns;
    bool is_crosswise; /* operands run along both the rows and the columns of a large tile */
    bool folds_rows;
    bool folds_columns;
    int operand_count;
    int level_count;
    nd_level *levels; /* slowest first; a reduction's kept axes come before the rest */
    int64_t tiles;
    int64_t tiles_in_a_fold; /* consecutive tiles that reduce into the same outputs */
} nd_walk;

/* Chooses tiles of at most `capacity` elements, or a few times that if they are crosswise or
 * their rows are folded where they lie.
 * `walk->levels` has room for the loop's rank. */
void nd_walk_plan(nd_walk *walk, const nd_loop *loop, int capacity);

/* Whether a loop folds one operand as it is. */
static inline bool nd_loop_only_folds(const nd_loop *loop) {
    return loop->length == 2 && loop->program[0].action == ND_LOAD && nd_loop_reduces(loop);
}

/* The same, along rows that are dense, and long enough to be folded where they lie. */
bool nd_only_folds_long_rows(const nd_loop *loop);

/* How an operand lies under a tile. */
static inline nd_spacing nd_walk_spacing(const nd_walk *walk, const nd_operand *operand) {
    return (nd_spacing){walk->row_axis < 0 ? 0 : operand->strides[walk->row_axis],
                        operand->strides[walk->column_axis]};
}

typedef struct nd_cursor {
    int rows;                         /* of this tile */
    int64_t offsets[ND_MAX_OPERANDS]; /* of its first element */
    int columns; /* apart from the rows, since one load of both would wait for all recent stores */
    int64_t digits[ND_MAX_RANK];
} nd_cursor;

void nd_cursor_seek(nd_cursor *cursor, const nd_walk *walk, int64_t tile);
void nd_cursor_advance(nd_cursor *cursor, const nd_walk *walk);

#endif
