/* Every scalar formula, as X(CONSTANT, name, arity, SAME or TEST, cost in additions). */
#ifndef ND_LOOPS_FORMULAS_LIST_H
#define ND_LOOPS_FORMULAS_LIST_H

/* Defined on every compute type, in numbers.h, or in both reals.h and integers.h. */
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
    X(WHERE, where, 3, SAME, 1)

/* Defined on float32 and float64. */
#define ND_REAL_FORMULAS(X) X(SQRT, sqrt, 1, SAME, 4)

/* Defined on int32, int64 and uint64. */
#define ND_INTEGER_FORMULAS(X) X(BIT_AND, bit_and, 2, SAME, 1)

#define ND_FORMULAS(X) ND_NUMBER_FORMULAS(X) ND_REAL_FORMULAS(X) ND_INTEGER_FORMULAS(X)

#endif
