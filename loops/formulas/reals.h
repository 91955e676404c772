/* Floating-point arithmetic. instances.h includes this once a type. */
#include "loops/formulas/numbers.h"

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
