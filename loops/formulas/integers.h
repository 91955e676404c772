/* Integer arithmetic, which wraps and never traps. instances.h includes this once a type. */
#include "loops/formulas/numbers.h"

ND_INLINE T F(negate)(T x) {
    return (T)(0 - (UNSIGNED)x);
}

ND_INLINE T F(add)(T x, T y) {
    return (T)((UNSIGNED)x + (UNSIGNED)y);
}

ND_INLINE T F(subtract)(T x, T y) {
    return (T)((UNSIGNED)x - (UNSIGNED)y);
}

ND_INLINE T F(multiply)(T x, T y) {
    return (T)((UNSIGNED)x * (UNSIGNED)y);
}

/* Truncates. Division by zero gives 0, as in NumPy. */
ND_INLINE T F(divide)(T x, T y) {
    if (y == 0) {
        return 0;
    }
    return y < 1 && y == (T)-1 ? F(negate)(x) : x / y;
}

ND_INLINE T F(maximum)(T x, T y) {
    return x > y ? x : y;
}

ND_INLINE T F(minimum)(T x, T y) {
    return x < y ? x : y;
}

ND_INLINE T F(bit_and)(T x, T y) {
    return x & y;
}
