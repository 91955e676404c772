/* The strips of reductions. Part of strips.c. */

/* A row is folded in this many independent lanes, whatever the width of the CPU's vectors, so every
 * instruction set gives the same bits. The lanes are then folded pairwise. */
enum {
    LANES = 32,
    FEW_LANES = 8,
    LONGEST_RUN = 1024 /* of elements that are folded in their own type */
};

/* Not memcpy(), which gcc makes of moves too narrow for the loads that follow. */
#define START_LANES(lanes, row, width)                      \
    _Pragma("omp simd") for (int i = 0; i < (width); i++) { \
        (lanes)[i] = (row)[i];                              \
    }

/* A maximum tests its first argument for NaN, and that test need not wait for the lanes. */
#define FOLD_INTO_LANES(combine, lanes, values, width)      \
    _Pragma("omp simd") for (int i = 0; i < (width); i++) { \
        (lanes)[i] = combine((values)[i], (lanes)[i]);      \
    }

/* Prefetches some bytes of the rows that a column fold takes next. */
ND_INLINE void prefetch_rows(const void *row, int64_t step, size_t bytes) {
    for (int next = ND_FOLDED_ROWS; next < 2 * ND_FOLDED_ROWS; next++) {
        for (size_t at = 0; at < bytes; at += ND_CACHE_LINE) {
            __builtin_prefetch((const char *)row + next * step + at, 0, 2);
        }
    }
}

/* Each gives up to a chunk of elements in their compute type: where they lie, or in `room`. */
#define VALUES_IN_PLACE(type)                                                                     \
    ND_INLINE const nd_##type *values_of_##type(const nd_##type *room, const nd_##type *elements, \
                                                int count) {                                      \
        (void)room, (void)count;                                                                  \
        return elements;                                                                          \
    }

#define VALUES_WIDENED(name)                                                                    \
    ND_INLINE const float *values_of_##name(float *room, const uint16_t *elements, int count) { \
        widen_eights_##name(count, &(chunk){.out = room, .x = elements});                       \
        return room;                                                                            \
    }

#define VALUES_OF_FORMULA(formula, type)                         \
    ND_INLINE const nd_##type *values_of_##formula##_##type(     \
        nd_##type *room, const nd_##type *elements, int count) { \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {    \
            room[i] = nd_##formula##_##type(elements[i]);        \
        }                                                        \
        return room;                                             \
    }

VALUES_IN_PLACE(int32)
VALUES_IN_PLACE(int64)
VALUES_IN_PLACE(uint64)
VALUES_IN_PLACE(float32)
VALUES_IN_PLACE(float64)

#define ELEMENT_FOLD(formula, name, stored, type, total)                           \
    ND_INLINE void formula##_into_##name(int count, const chunk *at) {             \
        nd_##type room[ND_CHUNK];                                                  \
        const nd_##type *values = values_of_##name(room, at->x, count);            \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                      \
            ((nd_##total *)at->out)[i] =                                           \
                nd_##formula##_##total(((nd_##total *)at->out)[i], values[i]);     \
        }                                                                          \
    }                                                                              \
    IN_CHUNKS(formula##_each_##name, formula##_into_##name, 1, stored, nd_##total, \
              PAYS_TO_UNROLL(stored, stored, 1))

/* Totals are loaded and stored once for several rows. */
#define COLUMN_FOLD(formula, name, stored, type, total)                                           \
    ND_INLINE void formula##_down_##name(int count, nd_##total *restrict totals,                  \
                                         const stored *row, int64_t step) {                       \
        nd_##type room[ND_FOLDED_ROWS][LANES];                                                    \
        const nd_##type *first = values_of_##name(room[0], row, count);                           \
        const nd_##type *second = values_of_##name(room[1], row + step, count);                   \
        const nd_##type *third = values_of_##name(room[2], row + 2 * step, count);                \
        const nd_##type *fourth = values_of_##name(room[3], row + 3 * step, count);               \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                                     \
            nd_##type upper = nd_##formula##_##type(first[i], second[i]);                         \
            nd_##type lower = nd_##formula##_##type(third[i], fourth[i]);                         \
            totals[i] = nd_##formula##_##total(totals[i], nd_##formula##_##type(upper, lower));   \
        }                                                                                         \
    }                                                                                             \
                                                                                                  \
    static void formula##_columns_##name(int rows, int columns, void *totals, const void *values, \
                                         int64_t step) {                                          \
        const stored *row = values;                                                               \
        for (; rows >= ND_FOLDED_ROWS; rows -= ND_FOLDED_ROWS, row += ND_FOLDED_ROWS * step) {    \
            int at = 0;                                                                           \
            for (; at + LANES <= columns; at += LANES) {                                          \
                prefetch_rows(row + at, step * (int64_t)sizeof *row, LANES * sizeof *row);        \
                formula##_down_##name(LANES, (nd_##total *)totals + at, row + at, step);          \
            }                                                                                     \
            formula##_down_##name(columns - at, (nd_##total *)totals + at, row + at, step);       \
        }                                                                                         \
        for (; rows > 0; rows--, row += step) {                                                   \
            formula##_each_##name(columns, totals, row, NULL, NULL, (nd_pace){0});                \
        }                                                                                         \
    }

/* `value` gives that of one element. */
#define ROW_FOLD(formula, value, name, stored, type, total)                                        \
    /* Folds whole groups of FEW_LANES, of which there is at least one. */                         \
    ND_INLINE nd_##type formula##_lanes_##name(int count, const stored *row, nd_pace *pace) {      \
        nd_##type lanes[LANES];                                                                    \
        nd_##type room[LANES];                                                                     \
        int at = count >= LANES ? LANES : FEW_LANES;                                               \
        if (count >= LANES) {                                                                      \
            prefetch(pace, LANES);                                                                 \
            const nd_##type *values = values_of_##name(room, row, LANES);                          \
            START_LANES(lanes, values, LANES)                                                      \
            for (; at + LANES <= count; at += LANES) {                                             \
                prefetch(pace, LANES);                                                             \
                values = values_of_##name(room, row + at, LANES);                                  \
                FOLD_INTO_LANES(nd_##formula##_##type, lanes, values, LANES)                       \
            }                                                                                      \
            FOLD_INTO_LANES(nd_##formula##_##type, lanes, lanes + 16, 16)                          \
            FOLD_INTO_LANES(nd_##formula##_##type, lanes, lanes + 8, 8)                            \
        } else {                                                                                   \
            const nd_##type *values = values_of_##name(room, row, FEW_LANES);                      \
            START_LANES(lanes, values, FEW_LANES)                                                  \
        }                                                                                          \
        for (; at < count; at += FEW_LANES) {                                                      \
            const nd_##type *values = values_of_##name(room, row + at, FEW_LANES);                 \
            FOLD_INTO_LANES(nd_##formula##_##type, lanes, values, FEW_LANES)                       \
        }                                                                                          \
        FOLD_INTO_LANES(nd_##formula##_##type, lanes, lanes + 4, 4)                                \
        FOLD_INTO_LANES(nd_##formula##_##type, lanes, lanes + 2, 2)                                \
        return nd_##formula##_##type(lanes[0], lanes[1]);                                          \
    }                                                                                              \
                                                                                                   \
    static void formula##_rows_##name(int rows, int columns, void *totals, const void *values,     \
                                      nd_pace pace) {                                              \
        const stored *row = values;                                                                \
        int grouped = columns - columns % FEW_LANES;                                               \
        for (int r = 0; r < rows; r++, row += columns) {                                           \
            prefetch(&pace, columns % LANES);                                                      \
            nd_##total sum = ((nd_##total *)totals)[r];                                            \
            for (int at = 0; at < grouped; at += LONGEST_RUN) {                                    \
                int count = grouped - at < LONGEST_RUN ? grouped - at : LONGEST_RUN;               \
                sum = nd_##formula##_##total(sum, formula##_lanes_##name(count, row + at, &pace)); \
            }                                                                                      \
            for (int i = grouped; i < columns; i++) {                                              \
                sum = nd_##formula##_##total(sum, value(row[i]));                                  \
            }                                                                                      \
            ((nd_##total *)totals)[r] = sum;                                                       \
        }                                                                                          \
    }

#define THREE_FOLDS(formula, value, ...) \
    ELEMENT_FOLD(formula, __VA_ARGS__)   \
    COLUMN_FOLD(formula, __VA_ARGS__)    \
    ROW_FOLD(formula, value, __VA_ARGS__)

#define FOLD_STRIPS(reducer, formula, dtype, name, ...) \
    THREE_FOLDS(formula, nd_widen_##name, name, __VA_ARGS__)

/* Sums are common enough to read 16-bit floats where they lie. */
#ifdef __F16C__
VALUES_WIDENED(float16)
VALUES_WIDENED(bfloat16)
#define NARROW_SUMS(X)                                              \
    X(ND_SUM, add, ND_FLOAT16, float16, uint16_t, float32, float64) \
    X(ND_SUM, add, ND_BFLOAT16, bfloat16, uint16_t, float32, float64)
#else
#define NARROW_SUMS(X)
#endif

#define FOLDS_OF(X, reducer, formula, float32_total)                             \
    X(reducer, formula, ND_INT32, int32, nd_int32, int32, int32)                 \
    X(reducer, formula, ND_INT64, int64, nd_int64, int64, int64)                 \
    X(reducer, formula, ND_UINT64, uint64, nd_uint64, uint64, uint64)            \
    X(reducer, formula, ND_FLOAT32, float32, nd_float32, float32, float32_total) \
    X(reducer, formula, ND_FLOAT64, float64, nd_float64, float64, float64)

#define EVERY_FOLD(X)                          \
    FOLDS_OF(X, ND_SUM, add, float64)          \
    NARROW_SUMS(X)                             \
    FOLDS_OF(X, ND_PRODUCT, multiply, float64) \
    FOLDS_OF(X, ND_MAXIMUM, maximum, float32)  \
    FOLDS_OF(X, ND_MINIMUM, minimum, float32)

EVERY_FOLD(FOLD_STRIPS)

/* The sums behind norms take their formula in the same pass. */
#define EVERY_SUM_OF_FORMULA(X)                 \
    X(ND_F_ABS, abs, ND_FLOAT32, float32)       \
    X(ND_F_ABS, abs, ND_FLOAT64, float64)       \
    X(ND_F_SQUARE, square, ND_FLOAT32, float32) \
    X(ND_F_SQUARE, square, ND_FLOAT64, float64)

#define SUM_OF_FORMULA(constant, formula, dtype, type) \
    VALUES_OF_FORMULA(formula, type)                   \
    THREE_FOLDS(add, nd_##formula##_##type, formula##_##type, nd_##type, type, float64)

EVERY_SUM_OF_FORMULA(SUM_OF_FORMULA)
