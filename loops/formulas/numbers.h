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

ND_INLINE T F(logical_and)(T x, T y) {
    return ((x != 0) & (y != 0)) ? (T)1 : (T)0;
}

ND_INLINE T F(logical_or)(T x, T y) {
    return ((x != 0) | (y != 0)) ? (T)1 : (T)0;
}

ND_INLINE T F(logical_xor)(T x, T y) {
    return (x != 0) != (y != 0) ? (T)1 : (T)0;
}

ND_INLINE T F(logical_not)(T x) {
    return x == 0 ? (T)1 : (T)0;
}

ND_INLINE T F(square)(T x) {
    return F(multiply)(x, x);
}

ND_INLINE T F(clamp)(T x, T least, T most) {
    return F(minimum)(F(maximum)(x, least), most);
}
