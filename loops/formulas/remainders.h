/* Remainders of floats, all exact but floor_mod's last addition. reals.h includes this.
 *
 * Usually the quotient is small enough to be whole and off by one at most, and one FMA gives what
 * it leaves. Otherwise the C library divides bit by bit. */

ND_INLINE int F(fmod_is_usual)(T x, T y) {
    return ND_HAS_FMA & (F(abs)(x) < F(abs)(y) * (WHOLE / 2)) & (F(abs)(y) < ENDLESS);
}

ND_INLINE T F(fmod_usual)(T x, T y) {
    T divisor = F(abs)(y);
    T rest = F(fma)(-F(trunc)(F(abs)(x) / divisor), divisor, F(abs)(x));
    return F(with_sign)(rest + (rest < 0 ? divisor : 0), x);
}

ND_INLINE T F(fmod)(T x, T y) {
    return F(fmod_is_usual)(x, y) ? F(fmod_usual)(x, y) : LIBM(fmod)(x, y);
}

ND_INLINE T F(on_the_side_of)(T rest, T y) {
    int crosses = (rest != 0) & ((rest < 0) != (y < 0));
    return F(with_sign)(rest + (crosses ? y : 0), y);
}

ND_INLINE int F(floor_mod_is_usual)(T x, T y) {
    return F(fmod_is_usual)(x, y);
}

ND_INLINE T F(floor_mod_usual)(T x, T y) {
    return F(on_the_side_of)(F(fmod_usual)(x, y), y);
}

ND_INLINE T F(floor_mod)(T x, T y) {
    return F(on_the_side_of)(F(fmod)(x, y), y);
}

ND_INLINE int F(remainder_is_usual)(T x, T y) {
    return F(fmod_is_usual)(x, y);
}

ND_INLINE T F(remainder_usual)(T x, T y) {
    T rest = F(fma)(-F(rint)(x / y), y, x);
    T nearest = rest - (2 * F(abs)(rest) > F(abs)(y) ? F(with_sign)(y, rest) : 0);
    return nearest == 0 ? F(with_sign)(0, x) : nearest;
}

ND_INLINE T F(remainder)(T x, T y) {
    return F(remainder_is_usual)(x, y) ? F(remainder_usual)(x, y) : LIBM(remainder)(x, y);
}
