/* The table of strips for one instruction set. The build compiles this file once for each, with
 * ND_ISA as its name. */
#include "loops/cpu/strips.h"

#include "loops/formulas/instances.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

#ifndef ND_ISA
#define ND_ISA baseline
#endif

#include "loops/cpu/chunks.h"

#include "loops/cpu/contests.h"
#include "loops/cpu/moves.h"
#include "loops/cpu/storage.h"

#include "loops/cpu/folds.h"

/* ---- One strip for each formula and conversion ---- */

#define ON_REALS(X, ...) X(ND_FLOAT32, float32, __VA_ARGS__) X(ND_FLOAT64, float64, __VA_ARGS__)
#define ON_INTEGERS(X, ...)         \
    X(ND_INT32, int32, __VA_ARGS__) \
    X(ND_INT64, int64, __VA_ARGS__) X(ND_UINT64, uint64, __VA_ARGS__)
#define ON_NUMBERS(X, ...) ON_REALS(X, __VA_ARGS__) ON_INTEGERS(X, __VA_ARGS__)

/* Applies EACH, as it is defined at the time, to every formula and each of its types. */
#define EACH_NUMBER(...) ON_NUMBERS(EACH, __VA_ARGS__)
#define EACH_REAL(...) ON_REALS(EACH, __VA_ARGS__)
#define EACH_INTEGER(...) ON_INTEGERS(EACH, __VA_ARGS__)
#define EVERY_FORMULA \
    ND_NUMBER_FORMULAS(EACH_NUMBER) ND_REAL_FORMULAS(EACH_REAL) ND_INTEGER_FORMULAS(EACH_INTEGER)

#define EVERY_CAST(X)                  \
    ON_NUMBERS(X, ND_INT32, int32)     \
    ON_NUMBERS(X, ND_INT64, int64)     \
    ON_NUMBERS(X, ND_UINT64, uint64)   \
    ON_NUMBERS(X, ND_FLOAT32, float32) \
    ON_NUMBERS(X, ND_FLOAT64, float64)

#define EACH(dtype, type, constant, name, arity, result, cost)   \
    STRIP(nd_##name##_##type, arity, nd_##type, nd_##type, cost) \
    STRIPS_IF_##result(name, type, arity)
/* A test also comes with the types in which its result is stored and counted. */
#define STRIPS_IF_SAME(name, type, arity)
#define STRIPS_IF_TEST(name, type, arity)                                                       \
    NAMED_STRIP(name##_##type##_to_bool, 0 != nd_##name##_##type, arity, nd_##type, uint8_t, 1) \
    NAMED_STRIP(name##_##type##_to_int32, 0 != nd_##name##_##type, arity, nd_##type, int32_t, 1)
EVERY_FORMULA
#undef EACH

/* A chunk with none of its formula's rare cases takes the loop that has no branch. */
#define EACH(dtype, type, constant, name, arity)                                           \
    LOOP(name##_usual_##type, nd_##name##_usual_##type, arity, nd_##type, nd_##type)       \
    ND_INLINE void name##_checked_##type(int count, const chunk *at) {                     \
        int usual = 1;                                                                     \
        for (int i = 0; i < count; i++) {                                                  \
            usual &= nd_##name##_is_usual_##type(ARGUMENTS_##arity(nd_##type));            \
        }                                                                                  \
        if (usual) {                                                                       \
            name##_usual_##type(count, at);                                                \
        } else {                                                                           \
            nd_##name##_##type##_strip(count, at->out, at->x, at->y, at->z, (nd_pace){0}); \
        }                                                                                  \
    }                                                                                      \
    IN_CHUNKS(name##_guarded_##type, name##_checked_##type, arity, nd_##type, nd_##type, false)
ND_GUARDED_FORMULAS(EACH_REAL)
#undef EACH

#define CAST_STRIP(from_dtype, from, to_dtype, to) \
    STRIP(nd_##from##_to_##to, 1, nd_##from, nd_##to, 1)
EVERY_CAST(CAST_STRIP)

#define TRUTH_STRIP(dtype, type, name) \
    NAMED_STRIP(name##_##type, 0 != nd_copy_##type, 1, nd_##type, uint8_t, 1)
ON_NUMBERS(TRUTH_STRIP, truth)

#define ON_BYTES(X) \
    X(AND, logical_and, 2) X(OR, logical_or, 2) X(XOR, logical_xor, 2) X(NOT, logical_not, 1)
#define BYTE_STRIP(constant, name, arity) \
    NAMED_STRIP(name##_bytes, (uint8_t)nd_##name##_int32, arity, uint8_t, uint8_t, 1)
ON_BYTES(BYTE_STRIP)

ON_NUMBERS(CONTESTS_OF, CONTEST_STRIPS)
ON_NUMBERS(FIND_STRIP, find)

/* ---- Pairs of the cheapest formulas, whose cost is all in their loads and stores ---- */

#define INNER_FORMULAS(X, ...)                   \
    ON_REALS(X, ADD, add, __VA_ARGS__)           \
    ON_REALS(X, SUBTRACT, subtract, __VA_ARGS__) \
    ON_REALS(X, MULTIPLY, multiply, __VA_ARGS__)
#define ON_BOTH_SIDES(X, constant, name)                \
    INNER_FORMULAS(X, constant, name, 0, 3, (inner, z)) \
    INNER_FORMULAS(X, constant, name, 1, 3, (z, inner))
#define EVERY_PAIR(X)                          \
    ON_BOTH_SIDES(X, ADD, add)                 \
    ON_BOTH_SIDES(X, SUBTRACT, subtract)       \
    ON_BOTH_SIDES(X, MULTIPLY, multiply)       \
    INNER_FORMULAS(X, ABS, abs, 0, 2, (inner)) \
    INNER_FORMULAS(X, SQUARE, square, 0, 2, (inner))

#define PARAMETERS_2(type) type x, type y
#define PARAMETERS_3(type) type x, type y, type z
#define PAIR_STRIP(dtype, type, first_constant, first, constant, name, side, arity, arguments) \
    ND_INLINE nd_##type name##_##side##_##first##_##type(PARAMETERS_##arity(nd_##type)) {      \
        nd_##type inner = nd_##first##_##type(x, y);                                           \
        return nd_##name##_##type arguments;                                                   \
    }                                                                                          \
    STRIP(name##_##side##_##first##_##type, arity, nd_##type, nd_##type, 2)
EVERY_PAIR(PAIR_STRIP)

/* ---- int64 to float64 where the CPU has no vector instruction for it ---- */

#if defined(__x86_64__) && !defined(__AVX512DQ__)
/* Each half becomes the low bits of a float, and only their sum is rounded. */
ND_INLINE double by_halves(int64_t value) {
    double high = nd_from_bits_float64(((uint64_t)value >> 32) ^ 0x4530000080000000);
    double low = nd_from_bits_float64(((uint64_t)value & 0xffffffff) | 0x4330000000000000);
    return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}
STRIP(by_halves, 1, int64_t, double, 1)
#define HALVES_ENTRY [ND_INT64][ND_FLOAT64] = by_halves_strip,
#else
#define HALVES_ENTRY
#endif

/* ---- The table ---- */

#define EACH(dtype, type, constant, name, arity, result, cost)   \
    .apply[ND_F_##constant][dtype] = nd_##name##_##type##_strip, \
    ENTRIES_IF_##result(ND_F_##constant, dtype, name##_##type)
#define ENTRIES_IF_SAME(formula, dtype, name)
#define ENTRIES_IF_TEST(formula, dtype, name)       \
    .test_to_bool[formula][dtype] = name##_to_bool, \
    .test_to_int32[formula][dtype] = name##_to_int32,
#define PAIR_ENTRY(dtype, type, first_constant, first, constant, name, side, ...) \
    [ND_F_##constant][side][ND_F_##first_constant][dtype] =                       \
        name##_##side##_##first##_##type##_strip,
#define GUARDED_ENTRY(dtype, type, constant, name, arity) \
    .apply[ND_F_##constant][dtype] = name##_guarded_##type,
#define GUARDED_ENTRIES(...) ON_REALS(GUARDED_ENTRY, __VA_ARGS__)
#define CAST_ENTRY(from_dtype, from, to_dtype, to) \
    [from_dtype][to_dtype] = nd_##from##_to_##to##_strip,
#define WIDEN_ENTRY(dtype, name, ...) [dtype] = nd_widen_##name##_strip,
#define NARROW_ENTRY(dtype, name, ...) [dtype] = nd_narrow_##name##_strip,
#define FOLD_ENTRY(reducer, formula, dtype, name, ...) \
    [reducer][dtype] = {formula##_each_##name, formula##_rows_##name, formula##_columns_##name},
#define SUM_OF_ENTRY(constant, formula, dtype, type) \
    FOLD_ENTRY(constant, add, dtype, formula##_##type, type)
#define CONTEST_ENTRY(reducer, formula, dtype, type, no_better) \
    [reducer][dtype] = formula##_challenge_##type,
#define BYTE_ENTRY(constant, name, arity) .apply[ND_F_##constant][ND_BOOL] = name##_bytes,
#define TRUTH_ENTRY(dtype, type, name) [dtype] = name##_##type,
#define FIND_ENTRY(dtype, type, name) [dtype] = name##_##type,
#define QUOTE_NOW(name) #name
#define QUOTE(name) QUOTE_NOW(name)

#pragma GCC diagnostic ignored "-Woverride-init" /* special strips replace the plain ones */

const nd_strips ND_PASTE(nd_strips_, ND_ISA) = {
    .instruction_set = QUOTE(ND_ISA),
    .pair = {EVERY_PAIR(PAIR_ENTRY)},
    .cast = {EVERY_CAST(CAST_ENTRY) HALVES_ENTRY},
    .widen = {ND_DTYPES(WIDEN_ENTRY)},
    .narrow = {ND_DTYPES(NARROW_ENTRY)},
    .truth = {ON_NUMBERS(TRUTH_ENTRY, truth)},
    .fold = {EVERY_FOLD(FOLD_ENTRY)},
    .sum_of = {EVERY_SUM_OF_FORMULA(SUM_OF_ENTRY)},
    .challenge = {ON_NUMBERS(CONTESTS_OF, CONTEST_ENTRY)},
    .find = {ON_NUMBERS(FIND_ENTRY, find)},
    .move = {[1] = move_8, [2] = move_16, [4] = move_32, [8] = move_64},
    .move_line = {[1] = line_8, [2] = line_16, [4] = line_32, [8] = line_64},
    .move_short_line =
        {[1] = short_line_8, [2] = short_line_16, [4] = short_line_32, [8] = short_line_64},
    .write_past_cache = move_past_cache,
    .fetch = {[1] = fetch_8, [2] = fetch_16, [4] = fetch_32, [8] = fetch_64},
    .count = {[4] = count_32, [8] = count_64},
    EVERY_FORMULA ND_GUARDED_FORMULAS(GUARDED_ENTRIES) ON_BYTES(BYTE_ENTRY)};
