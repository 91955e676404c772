/* A loop as the CPU runs it: a walk over tiles, and the passes that are made over each. A pass is
 * one call of a strip. Values go from pass to pass through registers, which are packed tiles that
 * stay in the L1 cache. An operand that already lies like a register is read and written in place.
 */
#ifndef ND_LOOPS_CPU_TILE_PLAN_H
#define ND_LOOPS_CPU_TILE_PLAN_H

#include "loops/cpu/walk.h"

enum {
    ND_REGISTER_FILE_BYTES = 40 << 10,
    ND_MAX_PASSES = 2 * ND_MAX_INSTRUCTIONS + 6 * ND_MAX_OPERANDS
};

/* What a place is counted from: an operand's first element in the tile, or one of these. */
enum {
    ND_REGISTERS = ND_MAX_OPERANDS,
    ND_CONSTANTS,
    ND_IDENTITIES,
    ND_OTHER_TOTALS,
    ND_BASE_COUNT
};

typedef struct nd_place {
    int32_t base;
    int32_t bytes;
} nd_place;

/* What a pass covers. */
typedef enum nd_scope {
    ND_TILE,
    ND_ROW_TOTALS, /* a row of outputs for each row of the largest tile */
    ND_ONE_CHUNK,  /* enough of a value that is the same all over the tile */
    ND_OUTPUTS,    /* the block that a fold fills */
    ND_SCOPE_COUNT
} nd_scope;

typedef struct nd_area {
    int rows;
    int columns;
    int count;
} nd_area;

typedef enum nd_pass_kind {
    ND_PASS_STRIP,
    ND_PASS_LINE,
    ND_PASS_LAST_MOVE,
    ND_PASS_ROW_FOLD,    /* each row into its total */
    ND_PASS_COLUMN_FOLD, /* each row, element by element, into one row of totals */
    ND_PASS_HALVING,     /* rows of totals, pairwise into the first */
    ND_PASS_BLOCK,
    ND_PASS_FETCH,
    ND_PASS_COUNT,
    ND_PASS_SKIP /* the next `skipped` passes, if they last loaded the same block of the operand */
} nd_pass_kind;

/* How one side of a move lies: as an operand does, or as one of these. */
enum {
    ND_PACKED = ND_MAX_OPERANDS,
    ND_SINGLE
};

typedef struct nd_pass {
    uint8_t kind;
    uint8_t scope;
    uint8_t repeated;    /* for nd_pace */
    uint8_t ahead_lines; /* likewise */
    uint8_t to_layout;
    uint8_t from_layout;
    uint8_t size; /* of an element that is folded */
    uint8_t skipped;
    int cost; /* of an element, in additions */
    union {
        nd_strip *strip;
        nd_line_move *line;
        nd_last_move *last_move;
        nd_row_fold *row_fold;
        nd_column_fold *column_fold;
        nd_move *block;
        nd_fetch *fetch;
        nd_count *count;
    };
    nd_place out;
    nd_place in[3];
    nd_place ahead;
} nd_pass;

/* Passes are kept in the order of their stages, so a loop of one tile runs them straight through.
 */
typedef enum nd_stage {
    ND_SETTING_UP, /* once for each thread */
    ND_OPENING,    /* before the first tile of a fold */
    ND_EACH_TILE,
    ND_GATHERING, /* after the last tile of a fold or of a part of it */
    ND_CLOSING,   /* after a whole fold */
    ND_JOINING,   /* folds the totals of another part into those in the registers */
    ND_STAGE_COUNT
} nd_stage;

typedef struct nd_layout {
    nd_spacing spacing;
    int64_t step;  /* from each element to the next, if that is the same throughout */
    int64_t start; /* of an index */
    int size;      /* of an element; 0 for an index */
} nd_layout;

/* All threads share it, and it does not depend on where the operands are. */
typedef struct nd_tile_plan {
    nd_pass *passes;
    uint16_t stages[ND_STAGE_COUNT + 1]; /* the first pass of each */
    nd_area areas[ND_SCOPE_COUNT];       /* at the first tile */
    nd_walk walk;
    bool passes_cache;  /* its new outputs are written past the cache */
    double work;        /* of the whole loop, for nd_parallel_for() */
    int register_bytes; /* in all */
    int total_bytes;    /* the first of those, which hold a reduction's totals */
    nd_layout layouts[ND_SINGLE + 1];
    nd_scalar identities[ND_MAX_OPERANDS];
} nd_tile_plan;

/* A plan with room for any loop. */
typedef struct nd_roomy_plan {
    nd_tile_plan plan;
    nd_level levels[ND_MAX_RANK];
    nd_pass passes[ND_MAX_PASSES];
} nd_roomy_plan;

/* Plans a simplified loop. */
void nd_tile_plan_make(nd_roomy_plan *room, const nd_loop *loop);

/* A copy that takes no more room than it needs, for free() to end. NULL if memory has run out. */
nd_tile_plan *nd_tile_plan_copy(const nd_tile_plan *plan);

static inline void nd_set_areas(nd_area *areas, const nd_walk *walk, int rows, int columns) {
    areas[ND_TILE] = (nd_area){rows, columns, rows * columns};
    rows = walk->folds_rows ? 1 : rows;
    columns = walk->folds_columns ? 1 : columns;
    areas[ND_OUTPUTS] = (nd_area){rows, columns, rows * columns};
}

#endif
