/* Formulas that read the same for integers and floats. instances.h includes this once a type. */

ND_INLINE T F(copy)(T x) {
    return x;
}

ND_INLINE T F(equal)(T x, T y) {
    return x == y ? (T)1 : (T)0;
}

ND_INLINE T F(not_equal)(T x, T y) {
    return x != y ? (T)1 : (T)0;
}

ND_INLINE T F(less)(T x, T y) {
    return x < y ? (T)1 : (T)0;
}

ND_INLINE T F(less_or_equal)(T x, T y) {
    return x <= y ? (T)1 : (T)0;
}

ND_INLINE T F(where)(T condition, T x, T y) {
    return condition != 0 ? x : y;
}
