/* The functions of nd_panels for one type. panels.c includes this once for each, as TYPE. */
#define NAMED(name) ND_PASTE(name##_, TYPE)
#define REAL NAMED(nd)
#define VECTOR NAMED(nd_vector)
#define LANES ((int64_t)(sizeof(VECTOR) / sizeof(REAL)))
#define WIDTH (PANEL_VECTORS * LANES)

/* Adds the products of one column of the strip and one row of the panel. */
ND_INLINE void NAMED(add_step)(int rows, int vectors, VECTOR sums[][PANEL_VECTORS],
                               const REAL *const *lines, int step, const VECTOR *panel) {
    FOR_EACH_SUM(row, at, rows, vectors) {
        sums[row][at] += lines[row][step] * panel[step * PANEL_VECTORS + at];
    }
}

/* `rows` and `vectors` are constants wherever this is inlined. */
ND_INLINE void NAMED(multiply_in_registers)(int rows, int vectors, nd_block_product *tile) {
    VECTOR sums[ND_STRIP_ROWS][PANEL_VECTORS];
    const REAL *lines[ND_STRIP_ROWS];
    FOR_EACH_SUM(row, at, rows, vectors) {
        sums[row][at] = (VECTOR){0};
        lines[row] = (const REAL *)tile->left + row * tile->left_stride;
        __builtin_prefetch((REAL *)tile->out + row * tile->out_stride + (at + 1) * LANES - 1, 1);
    }
    const VECTOR *panel = tile->panels;
    const char *ahead = tile->ahead.next;
    const char *end = tile->ahead.end;
    int first = 0;
    for (; first + STEPS_IN_A_ROUND <= tile->depth; first += STEPS_IN_A_ROUND) {
        if (ahead < end) {
            __builtin_prefetch(ahead, 0, 2);
            ahead += ND_CACHE_LINE;
        }
        ND_UNROLLED
        for (int step = 0; step < STEPS_IN_A_ROUND; step++) {
            NAMED(add_step)(rows, vectors, sums, lines, step, panel);
        }
        panel += (ptrdiff_t)STEPS_IN_A_ROUND * PANEL_VECTORS;
        FOR_EACH_SUM(row, at, rows, 1) {
            lines[row] += STEPS_IN_A_ROUND;
            /* Or else gcc keeps a pointer for each step too, and runs out of registers. */
            __asm__("" : "+r"(lines[row]));
        }
    }
    for (int step = 0; step < tile->depth - first; step++) {
        NAMED(add_step)(rows, vectors, sums, lines, step, panel);
    }
    REAL *out = tile->out;
    int64_t out_stride = tile->out_stride;
    bool adds = tile->adds;
    tile->ahead.next = ahead;
    FOR_EACH_SUM(row, at, rows, vectors) {
        VECTOR *target = (VECTOR *)(out + row * out_stride) + at;
        if (adds) {
            sums[row][at] += *target;
        }
        *target = sums[row][at];
    }
}

/* One strip by one panel, in whole vectors. The loops around it would take its registers. */
__attribute__((noinline)) static void NAMED(multiply_tile)(nd_block_product *tile, int width) {
    ND_UNROLLED
    for (int rows = ND_STRIP_ROWS; rows > 0; rows--) {
        ND_UNROLLED
        for (int vectors = PANEL_VECTORS; vectors > 0; vectors--) {
            if (rows == tile->rows && vectors == width) {
                NAMED(multiply_in_registers)(rows, vectors, tile);
            }
        }
    }
}

/* Columns that are not whole vectors go through a buffer. */
static void NAMED(multiply_ragged)(nd_block_product tile, int columns) {
    REAL sums[ND_STRIP_ROWS][WIDTH];
    REAL *out = tile.out;
    int64_t stride = tile.out_stride;
    bool adds = tile.adds;
    tile.out = sums;
    tile.out_stride = WIDTH;
    tile.adds = false;
    NAMED(multiply_tile)(&tile, (int)nd_divide_up(columns, LANES));
    for (int row = 0; row < tile.rows; row++, out += stride) {
        if (!adds) {
            memcpy(out, sums[row], (size_t)columns * sizeof(REAL));
            continue;
        }
#pragma omp simd
        for (int at = 0; at < columns; at++) {
            out[at] += sums[row][at];
        }
    }
}

/* One row has enough sums to keep the processor busy only across several panels. Gives the number
 * of columns that it has done. */
static int64_t NAMED(multiply_row)(const nd_block_product *block) {
    const REAL *line = block->left;
    int64_t panel_length = (int64_t)block->depth * PANEL_VECTORS;
    int64_t column = 0;
    for (; column + PANELS_FOR_A_ROW * WIDTH <= block->columns;
         column += PANELS_FOR_A_ROW * WIDTH) {
        const VECTOR *panels = (const VECTOR *)block->panels + column / WIDTH * panel_length;
        VECTOR sums[ND_STRIP_ROWS][PANEL_VECTORS] = {0};
        for (int64_t step = 0; step < block->depth; step++) {
            FOR_EACH_SUM(panel, at, PANELS_FOR_A_ROW, PANEL_VECTORS) {
                sums[panel][at] +=
                    line[step] * panels[panel * panel_length + step * PANEL_VECTORS + at];
            }
        }
        FOR_EACH_SUM(panel, at, PANELS_FOR_A_ROW, PANEL_VECTORS) {
            VECTOR *target = (VECTOR *)((REAL *)block->out + column + panel * WIDTH) + at;
            if (block->adds) {
                sums[panel][at] += *target;
            }
            *target = sums[panel][at];
        }
    }
    return column;
}

static void NAMED(multiply)(const nd_block_product *block) {
    nd_block_product tile = *block;
    int64_t done = block->rows == 1 ? NAMED(multiply_row)(block) : 0;
    for (int row = 0; row < block->rows; row += tile.rows) {
        /* A strip of one or two rows has too few sums to keep the processor busy. */
        int rest = block->rows - row;
        bool shares_rest = rest > ND_STRIP_ROWS && rest <= ND_STRIP_ROWS + 2;
        tile.rows = shares_rest ? rest / 2 : (int)nd_min(rest, ND_STRIP_ROWS);
        tile.left = (const REAL *)block->left + row * block->left_stride;
        for (int64_t column = done; column < block->columns; column += WIDTH) {
            int columns = (int)nd_min(block->columns - column, WIDTH);
            tile.panels = (const REAL *)block->panels + column * block->depth;
            tile.out = (REAL *)block->out + row * block->out_stride + column;
            if (columns % LANES == 0) {
                NAMED(multiply_tile)(&tile, (int)(columns / LANES));
            } else {
                NAMED(multiply_ragged)(tile, columns);
            }
        }
    }
}

static void NAMED(pack)(int depth, int columns, void *panels, const void *from,
                        nd_spacing spacing) {
    REAL *to = panels;
    const REAL *source = from;
    int64_t copied = spacing.column == 1 ? columns / WIDTH * WIDTH : 0;
    for (int64_t step = 0; step < depth && copied > 0; step++) {
        const REAL *row = source + step * spacing.row;
        for (int64_t column = 0; column < copied; column += WIDTH) {
            __builtin_prefetch(row + ROWS_AHEAD * spacing.row + column);
            ND_UNROLLED
            for (int at = 0; at < PANEL_VECTORS; at++) {
                ((VECTOR *)(to + column * depth + step * WIDTH))[at] =
                    ((const VECTOR *)(row + column))[at];
            }
        }
    }
    for (int64_t column = copied; column < columns; column += WIDTH) {
        int count = (int)nd_min(WIDTH, columns - column);
        if (count < WIDTH) {
            memset(to + column * depth, 0, (size_t)(depth * WIDTH) * sizeof(REAL));
        }
        nd_cpu_strips()->move[sizeof(REAL)](depth, count, to + column * depth,
                                            (nd_spacing){WIDTH, 1},
                                            source + column * spacing.column, spacing);
    }
}

/* Adds `count` rows of a matrix, each times its factor. */
ND_INLINE void NAMED(add_rows)(int count, int columns, REAL *sums, const REAL *restrict factors,
                               const REAL *restrict rows, int64_t stride) {
    int64_t column = 0;
    for (; column + LANES <= columns; column += LANES) {
        VECTOR sum = {0};
        ND_UNROLLED
        for (int row = 0; row < count; row++) {
            sum += factors[row] * *(const VECTOR *)(rows + row * stride + column);
        }
        *(VECTOR *)(sums + column) += sum;
    }
    for (; column < columns; column++) {
        REAL sum = 0;
        ND_UNROLLED
        for (int row = 0; row < count; row++) {
            sum += factors[row] * rows[row * stride + column];
        }
        sums[column] += sum;
    }
}

/* Adds the inner products of a vector with `count` contiguous columns. */
ND_INLINE void NAMED(add_columns)(int count, int depth, REAL *sums, const REAL *vector,
                                  const REAL *columns, int64_t stride) {
    VECTOR parts[LINES_AT_A_TIME] = {0};
    int64_t step = 0;
    for (; step + LANES <= depth; step += LANES) {
        ND_UNROLLED
        for (int at = 0; at < count; at++) {
            parts[at] +=
                *(const VECTOR *)(vector + step) * *(const VECTOR *)(columns + at * stride + step);
        }
    }
    ND_UNROLLED
    for (int at = 0; at < count; at++) {
        REAL sum = 0;
        for (int64_t rest = step; rest < depth; rest++) {
            sum += vector[rest] * columns[at * stride + rest];
        }
        ND_UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            sum += parts[at][lane];
        }
        sums[at] += sum;
    }
}

static void NAMED(multiply_vector)(int depth, int columns, void *out, const void *left,
                                   const void *right, nd_spacing spacing) {
    REAL *sums = out;
    const REAL *vector = left;
    const REAL *lines = right;
    int at = 0;
    if (spacing.row == 1) {
        for (; at + LINES_AT_A_TIME <= columns; at += LINES_AT_A_TIME) {
            NAMED(add_columns)
            (LINES_AT_A_TIME, depth, sums + at, vector, lines + at * spacing.column,
             spacing.column);
        }
        for (; at < columns; at++) {
            NAMED(add_columns)(1, depth, sums + at, vector, lines + at * spacing.column, 0);
        }
        return;
    }
    for (; at + LINES_AT_A_TIME <= depth; at += LINES_AT_A_TIME) {
        NAMED(add_rows)
        (LINES_AT_A_TIME, columns, sums, vector + at, lines + at * spacing.row, spacing.row);
    }
    for (; at < depth; at++) {
        NAMED(add_rows)(1, columns, sums, vector + at, lines + at * spacing.row, 0);
    }
}

#undef NAMED
#undef REAL
#undef VECTOR
#undef LANES
#undef WIDTH
#undef TYPE
