/* Strips are the CPU's innermost loops: plain C over a short run of elements, compiled once for
 * each instruction set. Everything else on the CPU only decides which strips to call. */
#ifndef ND_LOOPS_CPU_STRIPS_H
#define ND_LOOPS_CPU_STRIPS_H

#include "loops/loop.h"

enum {
    ND_CACHE_LINE = 64,
    ND_CHUNK = 64,     /* the elements that a strip takes in one go */
    ND_FOLDED_ROWS = 4 /* and the rows that a column fold does */
};

/* What a strip does between chunks. All zeros is plain stepping.
 *
 * Of a tile's strips only one or two touch each operand, so memory would idle during the others.
 * Each therefore prefetches its share of the next tile, evenly as it goes. */
typedef struct nd_pace {
    const char *ahead;
    unsigned ahead_bytes; /* for each chunk */
    unsigned repeated; /* a bit for each input that is one chunk long, and read again and again */
} nd_pace;

/* out[i] = f(x[i], y[i], z[i]). `out` may be one of the inputs where their sizes agree. */
typedef void nd_strip(int count, void *out, const void *x, const void *y, const void *z,
                      nd_pace pace);

/* Copies elements that lie at even steps. */
typedef void nd_line_move(int count, void *to, int64_t to_step, const void *from, int64_t from_step,
                          nd_pace pace);

/* Copies adjacent elements of `size` bytes that will not be read soon. Other threads see them only
 * after a fence. */
typedef void nd_last_move(int count, void *to, int64_t size, const void *from, nd_pace pace);

/* How a block of rows and columns lies in memory, in elements. */
typedef struct nd_spacing {
    int64_t row;
    int64_t column;
} nd_spacing;

typedef void nd_move(int rows, int columns, void *to, nd_spacing to_spacing, const void *from,
                     nd_spacing from_spacing);

/* A move into a packed block, each element from as much further on as `offsets` says. */
typedef void nd_fetch(int rows, int columns, void *to, const void *from, nd_spacing from_spacing,
                      const int64_t *offsets);

/* Fills a packed block with the offsets of a block's elements, plus `start`. */
typedef void nd_count(int rows, int columns, void *to, int64_t start, nd_spacing spacing);

/* Folds each row of a packed block into its total. */
typedef void nd_row_fold(int rows, int columns, void *totals, const void *values, nd_pace pace);

/* Folds the rows, element by element, into one row of totals. They start `step` elements apart,
 * and those after the last are prefetched. */
typedef void nd_column_fold(int rows, int columns, void *totals, const void *values, int64_t step);

/* Totals have the type that nd_total_type() gives. */
typedef struct nd_folds {
    nd_strip *each; /* folds x[i] into out[i] */
    nd_row_fold *rows;
    nd_column_fold *columns;
} nd_folds;

/* Each value that beats its leader takes over, and leaves `place` in `places`. */
typedef void nd_challenge(int count, void *leaders, int32_t *places, const void *values,
                          int32_t place, nd_pace pace);

typedef struct nd_strips {
    const char *instruction_set;
    nd_strip *apply[ND_FORMULA_COUNT][ND_DTYPE_COUNT]; /* the logical ones also on bool itself */
    /* By the outer formula, which of its arguments the inner one gives, and that formula. */
    nd_strip *pair[ND_F_SQUARE + 1][2][ND_F_MULTIPLY + 1][ND_DTYPE_COUNT];
    nd_strip *test_to_bool[ND_FORMULA_COUNT][ND_DTYPE_COUNT];
    nd_strip *test_to_int32[ND_FORMULA_COUNT][ND_DTYPE_COUNT];
    nd_strip *cast[ND_DTYPE_COUNT][ND_DTYPE_COUNT]; /* from and to compute types */
    nd_strip *widen[ND_DTYPE_COUNT];
    nd_strip *narrow[ND_DTYPE_COUNT];
    nd_strip *truth[ND_DTYPE_COUNT];                  /* from a compute type to bool */
    nd_folds fold[ND_MINIMUM + 1][ND_DTYPE_COUNT];    /* of each compute type, and some others */
    nd_folds sum_of[ND_F_SQUARE + 1][ND_DTYPE_COUNT]; /* some formulas of one argument */
    nd_challenge *challenge[ND_MINIMUM + 1][ND_DTYPE_COUNT]; /* of a maximum or a minimum */
    /* The position of the first value that is NaN or the one wanted. */
    int (*find[ND_DTYPE_COUNT])(int count, const void *values, const void *wanted);
    nd_move *move[sizeof(int64_t) + 1]; /* by the size of an element */
    nd_line_move *move_line[sizeof(int64_t) + 1];
    nd_line_move *move_short_line[sizeof(int64_t) + 1]; /* which may ignore its pace */
    nd_last_move *write_past_cache;                     /* NULL where the CPU cannot */
    nd_fetch *fetch[sizeof(int64_t) + 1];
    nd_count *count[sizeof(int64_t) + 1];
} nd_strips;

/* The strips of the best instruction set that the CPU has. ND4C_ISA=baseline or avx2 caps it. */
const nd_strips *nd_cpu_strips(void);

extern const nd_strips nd_strips_baseline;
extern const nd_strips nd_strips_avx2;
extern const nd_strips nd_strips_avx512;

#endif
