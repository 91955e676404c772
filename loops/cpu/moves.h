/* The strips that move elements between an operand's strides and a packed tile. Part of strips.c.
 * Each is written once for any element size, which inlining makes a constant. */

typedef uint32_t quad __attribute__((vector_size(16)));
/* Only pointers have the unaligned types: gcc 14 for Arm crashes on an argument of one. */
typedef quad stored_quad __attribute__((aligned(1), may_alias));

#ifdef __clang__
#define SHUFFLE(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
#define SHUFFLE(x, y, ...) __builtin_shuffle(x, y, (__typeof__(x)){__VA_ARGS__})
#endif

#define FOUR_PAIRS(at, other)                                                                 \
    at, (at) + (other), (at) + 1, (at) + (other) + 1, (at) + 2, (at) + (other) + 2, (at) + 3, \
        (at) + (other) + 3

/* A vector is one quad or two. Shuffles within each quad are the cheap ones. */
#ifdef __AVX2__
typedef uint32_t vector __attribute__((vector_size(32)));
#define LOW(place) ((place) + (place) / 4 * 4)
#define IN_QUADS(x, y, a, b, c, d) \
    SHUFFLE(x, y, LOW(a), LOW(b), LOW(c), LOW(d), LOW(a) + 4, LOW(b) + 4, LOW(c) + 4, LOW(d) + 4)
#define JOIN_HALVES(x) SHUFFLE(x, x, 0, 1, 4, 5, 2, 3, 6, 7)
#define SHORTS_FROM(at) FOUR_PAIRS(at, 16), FOUR_PAIRS((at) + 8, 16)

ND_INLINE vector load_quads(const char *first, int64_t apart) {
    return (vector)_mm256_set_m128i(_mm_loadu_si128((const void *)(first + apart)),
                                    _mm_loadu_si128((const void *)first));
}
#else
typedef quad vector;
#define IN_QUADS SHUFFLE
#define JOIN_HALVES(x) (x)
#define SHORTS_FROM(at) FOUR_PAIRS(at, 8)

ND_INLINE vector load_quads(const char *first, int64_t apart) {
    (void)apart;
    return *(const stored_quad *)first;
}
#endif

typedef vector stored_vector __attribute__((aligned(1), may_alias));

ND_INLINE void store_start(char *to, size_t bytes, vector value) {
    if (bytes == sizeof value) {
        *(stored_vector *)to = value;
    } else {
        *(stored_quad *)to = (quad){value[0], value[1], value[2], value[3]};
    }
}

/* In each quad, the elements of the lower or the upper halves of x and y in turns. */
ND_INLINE vector interleave(int64_t size, bool upper, vector x, vector y) {
    typedef uint16_t shorts __attribute__((vector_size(sizeof(vector))));
    if (size == 2) {
        return (vector)(upper ? SHUFFLE((shorts)x, (shorts)y, SHORTS_FROM(4))
                              : SHUFFLE((shorts)x, (shorts)y, SHORTS_FROM(0)));
    }
    if (size == 4) {
        return upper ? IN_QUADS(x, y, 2, 6, 3, 7) : IN_QUADS(x, y, 0, 4, 1, 5);
    }
    return upper ? IN_QUADS(x, y, 2, 3, 6, 7) : IN_QUADS(x, y, 0, 1, 4, 5);
}

/* Transposes squares whose lines are a quad long and `*_step` bytes apart: as many as lie side by
 * side in `bytes` of the target. */
ND_INLINE void transpose_squares(int64_t size, size_t bytes, char *to, int64_t to_step,
                                 const char *from, int64_t from_step) {
    int64_t side = (int64_t)sizeof(quad) / size;
    int64_t apart = bytes > sizeof(quad) ? side * from_step : 0;
    vector lines[sizeof(quad) / 2];
#pragma GCC unroll 8
    for (int64_t i = 0; i < side; i++) {
        lines[i] = load_quads(from + i * from_step, apart);
    }
#pragma GCC unroll 3
    for (int64_t sorted = 1; sorted < side; sorted *= 2) {
        vector mixed[sizeof(quad) / 2];
#pragma GCC unroll 8
        for (int64_t i = 0; i < side; i++) {
            mixed[i] = interleave(size, i % 2 == 1, lines[i / 2], lines[i / 2 + side / 2]);
        }
#pragma GCC unroll 8
        for (int64_t i = 0; i < side; i++) {
            lines[i] = mixed[i];
        }
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < side; i++) {
        store_start(to + i * to_step, bytes, lines[i]);
    }
}

/* For a target whose columns are adjacent, and a source whose rows are. Each side is at least one
 * step long, and its last step overlaps the one before it. */
ND_INLINE void transpose(int64_t size, size_t bytes, int rows, int columns, char *to,
                         int64_t to_row, const char *from, int64_t from_column) {
    int64_t height = (int64_t)sizeof(quad) / size;
    int64_t width = (int64_t)bytes / size;
    for (int64_t next_column = 0; next_column < columns; next_column += width) {
        int64_t column = next_column + width <= columns ? next_column : columns - width;
        char *target = to + column * size;
        const char *source = from + column * from_column * size;
        for (int64_t row = 0; row < rows - height; row += height) {
            transpose_squares(size, bytes, target + row * to_row * size, to_row * size,
                              source + row * size, from_column * size);
        }
        transpose_squares(size, bytes, target + (rows - height) * to_row * size, to_row * size,
                          source + (rows - height) * size, from_column * size);
    }
}

/* Copies at least one vector's bytes. Rows are too short for a call to pay. */
ND_INLINE void copy_vectors(size_t bytes, char *to, const char *from) {
    size_t last = bytes - sizeof(vector);
    for (size_t at = 0; at < last; at += sizeof(vector)) {
        *(stored_vector *)(to + at) = *(const stored_vector *)(from + at);
    }
    *(stored_vector *)(to + last) = *(const stored_vector *)(from + last);
}

ND_INLINE void move_line(int64_t size, int count, char *restrict to, int64_t to_step,
                         const char *restrict from, int64_t from_step) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + i * to_step * size, from + i * from_step * size, (size_t)size);
    }
}

/* The same for steps that no vector suits. Elements go one by one, so all else that the loop does
 * must be cheap. */
ND_INLINE void move_in_runs(int64_t size, int count, char *to, int64_t to_step, const char *from,
                            int64_t from_step, nd_pace pace) {
    enum {
        RUN = 16
    };
    for (; count >= RUN; count -= RUN) {
        prefetch(&pace, RUN);
#pragma GCC unroll 16
        for (int64_t i = 0; i < RUN; i++) {
            memcpy(to + i * to_step * size, from + i * from_step * size, (size_t)size);
        }
        to += RUN * to_step * size;
        from += RUN * from_step * size;
    }
    for (; count > 0; count--, to += to_step * size, from += from_step * size) {
        memcpy(to, from, (size_t)size);
    }
}

ND_INLINE void spread_line(int64_t size, int count, char *to, int64_t to_step, const char *from,
                           int64_t from_step, nd_pace pace) {
    if (from_step == 0) {
        uint64_t value = 0; /* a copy, which no store can change, stays in a register */
        memcpy(&value, from, (size_t)size);
        move_in_runs(size, count, to, to_step, (const char *)&value, 0, pace);
    } else if (from_step == 1) {
        move_in_runs(size, count, to, to_step, from, 1, pace);
    } else if (from_step == to_step) {
        move_in_runs(size, count, to, to_step, from, to_step, pace);
    } else {
        move_in_runs(size, count, to, to_step, from, from_step, pace);
    }
}

/* The usual steps are spelt as constants, which lets the compiler vectorise them. */
ND_INLINE void move_any_line(int64_t size, int count, char *to, int64_t to_step, const char *from,
                             int64_t from_step, nd_pace pace) {
    size_t bytes = (size_t)(count * size);
    if (to_step == 1 && from_step == 1 && bytes >= sizeof(vector)) {
        copy_vectors(bytes, to, from);
    } else if (to_step == 1 && from_step == 1 && bytes >= sizeof(quad)) {
        *(stored_quad *)to = *(const stored_quad *)from;
        *(stored_quad *)(to + bytes - sizeof(quad)) =
            *(const stored_quad *)(from + bytes - sizeof(quad));
    } else if (to_step == 1 && from_step == 0) {
        move_line(size, count, to, 1, from, 0);
    } else if (to_step == 1 && from_step == 2) {
        move_line(size, count, to, 1, from, 2);
    } else if (to_step == 1 && from_step == 3) {
        move_line(size, count, to, 1, from, 3);
    } else if (to_step == 1 && from_step == -1) {
        move_line(size, count, to, 1, from, -1);
    } else if (to_step == 2 && size == 4) {
        spread_line(size, count, to, 2, from, from_step, pace);
    } else {
        spread_line(size, count, to, to_step, from, from_step, pace);
    }
}

/* A CPU foresees nothing where short rows lie far apart, and waits for stores one at a time. */
ND_INLINE void prefetch_row(int64_t size, int row, int columns, const char *first,
                            nd_spacing spacing) {
    enum {
        FAR = 8 * ND_CACHE_LINE
    };
    int64_t bytes = columns * spacing.column * size;
    if (spacing.row * size >= FAR && spacing.column <= 2) {
        for (int64_t at = 0; at < bytes && at < FAR; at += ND_CACHE_LINE) {
            __builtin_prefetch(first + row * spacing.row * size + at, 0, 2);
        }
    }
}

ND_INLINE void move_rows(int64_t size, int rows, int columns, char *to, nd_spacing to_spacing,
                         const char *from, nd_spacing from_spacing) {
    enum {
        ROWS_AHEAD = 12
    };
    for (int row = 0; row < rows; row++) {
        if (row + ROWS_AHEAD < rows) {
            prefetch_row(size, row + ROWS_AHEAD, columns, to, to_spacing);
            prefetch_row(size, row + ROWS_AHEAD, columns, from, from_spacing);
        }
        move_any_line(size, columns, to + row * to_spacing.row * size, to_spacing.column,
                      from + row * from_spacing.row * size, from_spacing.column, (nd_pace){0});
    }
}

/* Moves a chunk that is not its line's last, so the gap after it may be read. */
ND_INLINE void move_chunk(int64_t size, nd_line_move *rest, char *to, int64_t to_step,
                          const char *from, int64_t from_step) {
    int64_t vectors = ND_CHUNK * size / (int64_t)sizeof(vector);
    const stored_vector *source = (const stored_vector *)from;
    if (to_step == 1 && from_step == 1) {
        for (int64_t i = 0; i < vectors; i++) {
            ((stored_vector *)to)[i] = source[i];
        }
    } else if (to_step == 1 && from_step == 0) {
        move_line(size, ND_CHUNK, to, 1, from, 0);
    } else if (to_step == 1 && from_step == 2 && size >= 4) {
        for (int64_t i = 0; i < vectors; i++, source += 2) {
            vector evens = size == 4 ? IN_QUADS(source[0], source[1], 0, 2, 4, 6)
                                     : IN_QUADS(source[0], source[1], 0, 1, 4, 5);
            ((stored_vector *)to)[i] = JOIN_HALVES(evens);
        }
    } else if (to_step == 1 && from_step == 2 && size == 1) {
        for (int64_t i = 0; i < ND_CHUNK; i++) {
            uint16_t pair;
            memcpy(&pair, from + 2 * i, sizeof pair);
            to[i] = (char)pair;
        }
    } else {
        rest(ND_CHUNK, to, to_step, from, from_step, (nd_pace){0});
    }
}

ND_INLINE void stream_line(int64_t size, nd_line_move *rest, int count, char *to, int64_t to_step,
                           const char *from, int64_t from_step, nd_pace pace) {
    if (to_step != 1) {
        rest(count, to, to_step, from, from_step, pace);
        return;
    }
    for (; count > ND_CHUNK; count -= ND_CHUNK) {
        prefetch(&pace, ND_CHUNK);
        move_chunk(size, rest, to, to_step, from, from_step);
        to += ND_CHUNK * to_step * size;
        from += ND_CHUNK * from_step * size;
    }
    prefetch(&pace, count);
    rest(count, to, to_step, from, from_step, (nd_pace){0});
}

#ifdef __AVX2__
/* The target's whole cache lines go straight to memory, which spares reading them first. */
static void move_past_cache(int count, void *to, int64_t size, const void *from, nd_pace pace) {
    size_t bytes = (size_t)(count * size);
    size_t head = -(uintptr_t)to % ND_CACHE_LINE;
    size_t done = head < bytes ? head : bytes;
    memcpy(to, from, done);
    while (done + ND_CACHE_LINE <= bytes) {
        prefetch(&pace, ND_CHUNK);
        for (int64_t i = 0; i < size && done + ND_CACHE_LINE <= bytes; i++, done += ND_CACHE_LINE) {
            const stored_vector *line = (const stored_vector *)((const char *)from + done);
            _mm256_stream_si256((void *)((char *)to + done), (__m256i)line[0]);
            _mm256_stream_si256((void *)((char *)to + done + sizeof *line), (__m256i)line[1]);
        }
    }
    memcpy((char *)to + done, (const char *)from + done, bytes - done);
}
#else
#define move_past_cache NULL
#endif

/* Weaves a few lines, which start `apart` from each other, into dense rows of one element of each.
 */
ND_INLINE void weave(int64_t size, int64_t lines, int count, char *restrict to,
                     const char *restrict from, int64_t apart) {
    for (int64_t i = 0; i < count; i++) {
        for (int64_t line = 0; line < lines; line++) {
            memcpy(to + (i * lines + line) * size, from + (line * apart + i) * size, (size_t)size);
        }
    }
}

ND_INLINE void move(int64_t size, int rows, int columns, char *to, nd_spacing to_spacing,
                    const char *from, nd_spacing from_spacing) {
    enum {
        SHORT_ROW = 4
    };
    if (to_spacing.column == 1 && to_spacing.row == columns && from_spacing.row == 1) {
        if (columns == 2) {
            weave(size, 2, rows, to, from, from_spacing.column);
            return;
        }
        if (columns == 3) {
            weave(size, 3, rows, to, from, from_spacing.column);
            return;
        }
    }
    int square = size == 2 ? 8 : 4;
    bool squares_fit = size >= 2 && rows >= square && columns >= square;
    /* Runs go along the cache lines of whichever side is not a packed tile. */
    bool turn = squares_fit ? (to_spacing.row == 1 && from_spacing.column == 1) ||
                                  (to_spacing.row == 2 && to_spacing.column > 2) ||
                                  (from_spacing.row == 2 && from_spacing.column > 2)
                            : columns <= SHORT_ROW && rows > columns;
    if (turn) {
        int old_rows = rows;
        rows = columns;
        columns = old_rows;
        to_spacing = (nd_spacing){to_spacing.column, to_spacing.row};
        from_spacing = (nd_spacing){from_spacing.column, from_spacing.row};
    }
    if (squares_fit && to_spacing.column == 1 && from_spacing.row == 1 && from_spacing.column > 1) {
        if (columns * size >= (int64_t)sizeof(vector)) {
            transpose(size, sizeof(vector), rows, columns, to, to_spacing.row, from,
                      from_spacing.column);
        } else {
            transpose(size, sizeof(quad), rows, columns, to, to_spacing.row, from,
                      from_spacing.column);
        }
    } else {
        move_rows(size, rows, columns, to, to_spacing, from, from_spacing);
    }
}

ND_INLINE void fetch(int64_t size, int rows, int columns, char *restrict to,
                     const char *restrict from, nd_spacing spacing, const int64_t *offsets) {
    for (int64_t row = 0; row < rows; row++, offsets += columns, to += columns * size) {
        for (int64_t column = 0; column < columns; column++) {
            int64_t place = row * spacing.row + column * spacing.column + offsets[column];
            memcpy(to + column * size, from + place * size, (size_t)size);
        }
    }
}

#define SIZED_STRIPS(bits)                                                                         \
    static void move_##bits(int rows, int columns, void *to, nd_spacing to_spacing,                \
                            const void *from, nd_spacing from_spacing) {                           \
        move((bits) / 8, rows, columns, to, to_spacing, from, from_spacing);                       \
    }                                                                                              \
    __attribute__((noinline)) static void short_line_##bits(                                       \
        int count, void *to, int64_t to_step, const void *from, int64_t from_step, nd_pace pace) { \
        move_any_line((bits) / 8, count, to, to_step, from, from_step, pace);                      \
    }                                                                                              \
    static void line_##bits(int count, void *to, int64_t to_step, const void *from,                \
                            int64_t from_step, nd_pace pace) {                                     \
        stream_line((bits) / 8, short_line_##bits, count, to, to_step, from, from_step, pace);     \
    }                                                                                              \
    static void fetch_##bits(int rows, int columns, void *to, const void *from,                    \
                             nd_spacing from_spacing, const int64_t *offsets) {                    \
        fetch((bits) / 8, rows, columns, to, from, from_spacing, offsets);                         \
    }

SIZED_STRIPS(8)
SIZED_STRIPS(16)
SIZED_STRIPS(32)
SIZED_STRIPS(64)

#define COUNT_STRIP(bits)                                                                          \
    static void count_##bits(int rows, int columns, void *to, int64_t start, nd_spacing spacing) { \
        uint##bits##_t *next = to;                                                                 \
        for (int row = 0; row < rows; row++, next += columns) {                                    \
            uint##bits##_t value = (uint##bits##_t)(start + row * spacing.row);                    \
            for (int column = 0; column < columns; column++) {                                     \
                next[column] = value;                                                              \
                value += (uint##bits##_t)spacing.column;                                           \
            }                                                                                      \
        }                                                                                          \
    }

COUNT_STRIP(32)
COUNT_STRIP(64)
