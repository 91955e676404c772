/* Floating-point arithmetic. instances.h includes this once a type. */

ND_INLINE T F(negate)(T x) {
    return -x;
}

ND_INLINE T F(add)(T x, T y) {
    return x + y;
}

ND_INLINE T F(subtract)(T x, T y) {
    return x - y;
}

ND_INLINE T F(multiply)(T x, T y) {
    return x * y;
}

ND_INLINE T F(divide)(T x, T y) {
    return x / y;
}

/* NaN if either is NaN, as is the minimum. */
ND_INLINE T F(maximum)(T x, T y) {
    T larger = x > y ? x : y;
    return x != x ? x : larger;
}

ND_INLINE T F(minimum)(T x, T y) {
    T smaller = x < y ? x : y;
    return x != x ? x : smaller;
}

ND_INLINE T F(sqrt)(T x) {
    return LIBM(sqrt)(x);
}

ND_INLINE T F(floor)(T x) {
    return LIBM(floor)(x);
}

ND_INLINE T F(ceil)(T x) {
    return LIBM(ceil)(x);
}

ND_INLINE T F(trunc)(T x) {
    return LIBM(trunc)(x);
}

ND_INLINE T F(rint)(T x) {
    return LIBM(rint)(x);
}

ND_INLINE T F(round)(T x) {
    return LIBM(round)(x);
}

ND_INLINE T F(exp)(T x) {
    return LIBM(exp)(x);
}

ND_INLINE T F(expm1)(T x) {
    return LIBM(expm1)(x);
}

ND_INLINE T F(log)(T x) {
    return LIBM(log)(x);
}

ND_INLINE T F(log1p)(T x) {
    return LIBM(log1p)(x);
}

ND_INLINE T F(sinh)(T x) {
    return LIBM(sinh)(x);
}

ND_INLINE T F(cosh)(T x) {
    return LIBM(cosh)(x);
}

ND_INLINE T F(tanh)(T x) {
    return LIBM(tanh)(x);
}

ND_INLINE T F(asinh)(T x) {
    return LIBM(asinh)(x);
}

ND_INLINE T F(acosh)(T x) {
    return LIBM(acosh)(x);
}

ND_INLINE T F(atanh)(T x) {
    return LIBM(atanh)(x);
}

ND_INLINE T F(sin)(T x) {
    return LIBM(sin)(x);
}

ND_INLINE T F(cos)(T x) {
    return LIBM(cos)(x);
}

ND_INLINE T F(tan)(T x) {
    return LIBM(tan)(x);
}

ND_INLINE T F(asin)(T x) {
    return LIBM(asin)(x);
}

ND_INLINE T F(acos)(T x) {
    return LIBM(acos)(x);
}

ND_INLINE T F(atan)(T x) {
    return LIBM(atan)(x);
}

ND_INLINE T F(erf)(T x) {
    return LIBM(erf)(x);
}

ND_INLINE T F(erfc)(T x) {
    return LIBM(erfc)(x);
}

ND_INLINE T F(lgamma)(T x) {
    return LIBM(lgamma)(x);
}

ND_INLINE T F(pow)(T x, T y) {
    return LIBM(pow)(x, y);
}

ND_INLINE T F(fmod)(T x, T y) {
    return LIBM(fmod)(x, y);
}

ND_INLINE T F(remainder)(T x, T y) {
    return LIBM(remainder)(x, y);
}

ND_INLINE T F(atan2)(T x, T y) {
    return LIBM(atan2)(x, y);
}

ND_INLINE T F(abs)(T x) {
    return LIBM(fabs)(x);
}

ND_INLINE T F(sign)(T x) {
    return x > 0 ? 1 : (x < 0 ? -1 : x);
}

ND_INLINE T F(is_nan)(T x) {
    return x != x ? (T)1 : (T)0;
}

ND_INLINE T F(is_finite)(T x) {
    return x - x == 0 ? (T)1 : (T)0;
}

ND_INLINE T F(is_inf)(T x) {
    return x == x && x - x != 0 ? (T)1 : (T)0;
}

ND_INLINE T F(rsqrt)(T x) {
    return 1 / F(sqrt)(x);
}

ND_INLINE T F(reciprocal)(T x) {
    return 1 / x;
}

ND_INLINE T F(sigmoid)(T x) {
    return 1 / (1 + F(exp)(-x));
}

ND_INLINE T F(softplus)(T x) {
    return F(maximum)(x, 0) + F(log1p)(F(exp)(-F(abs)(x)));
}

ND_INLINE T F(floor_divide)(T x, T y) {
    return F(floor)(x / y);
}

ND_INLINE T F(floor_mod)(T x, T y) {
    return x - y * F(floor)(x / y);
}

#include "loops/formulas/numbers.h"
