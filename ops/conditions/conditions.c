/* Turns a condition into comparisons. */
#include "ops/conditions/conditions.h"

#include <math.h>

nd_condition nd_condition_numbered(nd_call *c, double number) {
    nd_require(c, number >= 0 && number < ND_CONDITION_COUNT && number == floor(number),
               "mode is %g, but must be a whole number from 0 to %d", number,
               ND_CONDITION_COUNT - 1);
    return (nd_condition)number;
}

/* Integers go through float64, where neither a difference nor a magnitude wraps. */
static nd_value as_real(nd_call *c, nd_value x) {
    return nd_is_float(x->dtype) ? x : nd_cast(c, x, ND_FLOAT64);
}

static nd_value size_of(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_ABS, as_real(c, x));
}

static nd_value gap(nd_call *c, nd_value x, nd_value y) {
    return nd_unary(c, ND_F_ABS, nd_sub(c, as_real(c, x), as_real(c, y)));
}

static bool is_exact(nd_value x, nd_value y, double epsilon) {
    return !nd_is_float(x->dtype) && !nd_is_float(y->dtype) && epsilon < 1;
}

static nd_value is_near(nd_call *c, nd_value x, nd_value y, double epsilon) {
    nd_value equal = nd_equal(c, x, y);
    if (is_exact(x, y, epsilon)) {
        return equal;
    }
    /* Equal infinities have no gap. */
    return nd_binary(c, ND_F_OR, equal, nd_less_or_equal(c, gap(c, x, y), nd_real(c, epsilon)));
}

static nd_value is_far(nd_call *c, nd_value x, nd_value y, double epsilon) {
    if (is_exact(x, y, epsilon)) {
        return nd_not_equal(c, x, y);
    }
    return nd_less(c, nd_real(c, epsilon), gap(c, x, y));
}

nd_value nd_meets(nd_call *c, nd_value x, nd_condition condition, nd_value y, double epsilon) {
    switch (condition) {
    case ND_IS_NEAR:
        return is_near(c, x, y, epsilon);
    case ND_IS_FAR:
        return is_far(c, x, y, epsilon);
    case ND_IS_LESS:
        return nd_less(c, x, y);
    case ND_IS_GREATER:
        return nd_less(c, y, x);
    case ND_IS_AT_MOST:
        return nd_less_or_equal(c, x, y);
    case ND_IS_AT_LEAST:
        return nd_less_or_equal(c, y, x);
    case ND_IS_NOT_EQUAL:
        return nd_not_equal(c, x, y);
    case ND_SIZE_IS_LESS:
        return nd_less(c, size_of(c, x), y);
    case ND_SIZE_IS_GREATER:
        return nd_less(c, y, size_of(c, x));
    case ND_SIZE_IS_AT_MOST:
        return nd_less_or_equal(c, size_of(c, x), y);
    case ND_SIZE_IS_AT_LEAST:
        return nd_less_or_equal(c, y, size_of(c, x));
    case ND_SIZE_IS_EQUAL:
        return nd_equal(c, size_of(c, x), y);
    case ND_IS_INFINITE:
        return nd_unary(c, ND_F_IS_INF, x);
    case ND_IS_NAN:
        return nd_unary(c, ND_F_IS_NAN, x);
    case ND_IS_FINITE:
        return nd_unary(c, ND_F_IS_FINITE, x);
    default:
        return nd_unary(c, ND_F_NOT, nd_unary(c, ND_F_IS_FINITE, x));
    }
}
