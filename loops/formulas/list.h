/* Every scalar formula, as X(CONSTANT, name, arity, SAME or TEST, cost in additions).
 *
 * The table holds primitives only: each entry costs a strip loop for every type and ISA, and steps
 * composed from them are fused. docs/accuracy.md gives the error of each. */
#ifndef ND_LOOPS_FORMULAS_LIST_H
#define ND_LOOPS_FORMULAS_LIST_H

/* Defined on every compute type, in numbers.h, or in both reals.h and integers.h.
 *
 *   AND, OR, XOR, NOT   logical: anything but zero is true
 *   CLAMP               x, least, most
 *   RINT, ROUND         halves go to even, and away from zero
 *   FMOD, FLOOR_MOD     have the sign of x, and of y
 *   REMAINDER           IEEE's, from the nearest quotient */
#define ND_NUMBER_FORMULAS(X)                   \
    X(COPY, copy, 1, SAME, 0)                   \
    X(NEGATE, negate, 1, SAME, 1)               \
    X(ADD, add, 2, SAME, 1)                     \
    X(SUBTRACT, subtract, 2, SAME, 1)           \
    X(MULTIPLY, multiply, 2, SAME, 1)           \
    X(DIVIDE, divide, 2, SAME, 4)               \
    X(MAXIMUM, maximum, 2, SAME, 1)             \
    X(MINIMUM, minimum, 2, SAME, 1)             \
    X(EQUAL, equal, 2, TEST, 1)                 \
    X(NOT_EQUAL, not_equal, 2, TEST, 1)         \
    X(LESS, less, 2, TEST, 1)                   \
    X(LESS_OR_EQUAL, less_or_equal, 2, TEST, 1) \
    X(WHERE, where, 3, SAME, 1)                 \
    X(AND, logical_and, 2, TEST, 1)             \
    X(OR, logical_or, 2, TEST, 1)               \
    X(XOR, logical_xor, 2, TEST, 1)             \
    X(NOT, logical_not, 1, TEST, 1)             \
    X(ABS, abs, 1, SAME, 1)                     \
    X(SIGN, sign, 1, SAME, 2)                   \
    X(SQUARE, square, 1, SAME, 1)               \
    X(CLAMP, clamp, 3, SAME, 2)                 \
    X(FLOOR, floor, 1, SAME, 1)                 \
    X(CEIL, ceil, 1, SAME, 1)                   \
    X(TRUNC, trunc, 1, SAME, 1)                 \
    X(RINT, rint, 1, SAME, 1)                   \
    X(ROUND, round, 1, SAME, 3)                 \
    X(POW, pow, 2, SAME, 60)                    \
    X(FLOOR_DIVIDE, floor_divide, 2, SAME, 30)  \
    X(FLOOR_MOD, floor_mod, 2, SAME, 30)        \
    X(FMOD, fmod, 2, SAME, 30)                  \
    X(REMAINDER, remainder, 2, SAME, 30)

/* Defined on float32 and float64. Those from DIGAMMA on stay last: a GPU compiles them on demand.
 *
 *   ATAN2     the ordinate, then the abscissa
 *   ZETA      power, start, n: Hurwitz's function times n!, in range even where a factor is not
 *   IGAMMA    a, x, whether to give the share above x
 *   BETAINC   a, b, x */
#define ND_REAL_FORMULAS(X)               \
    X(IS_NAN, is_nan, 1, TEST, 1)         \
    X(IS_INF, is_inf, 1, TEST, 1)         \
    X(IS_FINITE, is_finite, 1, TEST, 1)   \
    X(SQRT, sqrt, 1, SAME, 4)             \
    X(RSQRT, rsqrt, 1, SAME, 8)           \
    X(RECIPROCAL, reciprocal, 1, SAME, 4) \
    X(EXP, exp, 1, SAME, 15)              \
    X(EXPM1, expm1, 1, SAME, 20)          \
    X(LOG, log, 1, SAME, 25)              \
    X(LOG1P, log1p, 1, SAME, 30)          \
    X(SIGMOID, sigmoid, 1, SAME, 20)      \
    X(SOFTPLUS, softplus, 1, SAME, 45)    \
    X(SINH, sinh, 1, SAME, 30)            \
    X(COSH, cosh, 1, SAME, 25)            \
    X(TANH, tanh, 1, SAME, 25)            \
    X(ASINH, asinh, 1, SAME, 45)          \
    X(ACOSH, acosh, 1, SAME, 45)          \
    X(ATANH, atanh, 1, SAME, 40)          \
    X(SIN, sin, 1, SAME, 30)              \
    X(COS, cos, 1, SAME, 30)              \
    X(TAN, tan, 1, SAME, 35)              \
    X(ASIN, asin, 1, SAME, 25)            \
    X(ACOS, acos, 1, SAME, 25)            \
    X(ATAN, atan, 1, SAME, 25)            \
    X(ATAN2, atan2, 2, SAME, 35)          \
    X(ERF, erf, 1, SAME, 45)              \
    X(ERFC, erfc, 1, SAME, 45)            \
    X(LGAMMA, lgamma, 1, SAME, 70)        \
    X(DIGAMMA, digamma, 1, SAME, 150)     \
    X(ZETA, zeta, 3, SAME, 1000)          \
    X(IGAMMA, igamma, 3, SAME, 1000)      \
    X(BETAINC, betainc, 3, SAME, 2000)

/* Defined on int32, int64 and uint64. A narrower type arrives widened, with its sign.
 *
 *   SHIFT_LEFT, SHIFT_RIGHT   a count that is negative or too large shifts everything out;
 *                             a signed type keeps its sign on the way right
 *   SHIFT_RIGHT_LOGICAL       brings in zeros
 *   RANDOM_BITS               index, root, node: 32 random bits from the low 32 bits of each */
#define ND_INTEGER_FORMULAS(X)                              \
    X(BIT_AND, bit_and, 2, SAME, 1)                         \
    X(BIT_OR, bit_or, 2, SAME, 1)                           \
    X(BIT_XOR, bit_xor, 2, SAME, 1)                         \
    X(BIT_NOT, bit_not, 1, SAME, 1)                         \
    X(SHIFT_LEFT, shift_left, 2, SAME, 1)                   \
    X(SHIFT_RIGHT, shift_right, 2, SAME, 1)                 \
    X(SHIFT_RIGHT_LOGICAL, shift_right_logical, 2, SAME, 1) \
    X(POPCOUNT, popcount, 1, SAME, 10)                      \
    X(RANDOM_BITS, random_bits, 3, SAME, 12)

/* Formulas on floats whose rare cases need a branch or much work, as X(CONSTANT, name, arity).
 * Where nd_NAME_is_usual_TYPE holds, nd_NAME_usual_TYPE gives the same bits without either, so a
 * strip that passes runs in few vector instructions. */
#define ND_GUARDED_FORMULAS(X) \
    X(EXP, exp, 1)             \
    X(SIN, sin, 1)             \
    X(COS, cos, 1)             \
    X(LGAMMA, lgamma, 1)       \
    X(BETAINC, betainc, 3)     \
    X(TAN, tan, 1) X(FMOD, fmod, 2) X(FLOOR_MOD, floor_mod, 2) X(REMAINDER, remainder, 2)

#define ND_FORMULAS(X) ND_NUMBER_FORMULAS(X) ND_REAL_FORMULAS(X) ND_INTEGER_FORMULAS(X)

#endif
