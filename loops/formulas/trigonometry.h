/* The circular functions and their inverses. reals.h includes this. */

#define HALF_PI ((T)1.5707963267948966)
#define HALF_PI_LOW BY_WIDTH(-4.371139000186243e-8, 6.123233995736766e-17)

/* An angle is quarters pi / 2 + rest. Only the low bits of `quarters` count. */
typedef struct {
    UNSIGNED quarters;
    T rest;
} F(angle_parts);

/* Larger angles need more of pi than angle_split() has, and go to the C library. On a GPU all do:
 * CUDA's own functions are as exact, and need no float64 for a float32 angle. */
ND_INLINE int F(angle_is_usual)(T x) {
#ifdef __CUDACC_RTC__
    return 0;
#else
    return F(abs)(x) < (T)0x1p20;
#endif
}

/* pi / 2 is taken away in pieces of 33 bits, whose products with the count are exact. */
ND_INLINE F(angle_parts) F(angle_split)(T x) {
    double quarters = ((double)x * 0.6366197723675814 + 0x1.8p52) - 0x1.8p52;
    double first = (double)x - quarters * 0x1.921fb544p+0;
    F(angle_parts) parts;
    parts.quarters = F(bits)((T)quarters + ROUNDER);
#if WIDTH == 32
    parts.rest = (T)(first - quarters * 0x1.0b4611a626331p-34);
#else
    T second_piece = quarters * -0x1.0b4611a6p-34;
    T third_piece = quarters * -0x1.3198a2ep-69;
    T second = first + second_piece;
    T low = F(sum_error)(first, second_piece) + F(sum_error)(second, third_piece);
    parts.rest = (second + third_piece) + F(fma)(quarters, -0x1.b839a252049c1p-104, low);
#endif
    return parts;
}

ND_INLINE T F(small_sin)(T x) {
    return F(fma)(x * x * x, F(sin_series)(x * x), x);
}

ND_INLINE T F(small_cos)(T x) {
    T square = x * x;
    return F(fma)(square, F(fma)(square, F(cos_series)(square), (T)-0.5), 1);
}

/* `if_odd` or `if_even`, by the lowest bit of the count. */
ND_INLINE T F(by_parity)(UNSIGNED count, T if_odd, T if_even) {
    UNSIGNED mask = 0 - (count & 1);
    return F(from_bits)((F(bits)(if_odd) & mask) | (F(bits)(if_even) & ~mask));
}

ND_INLINE T F(sin_of_parts)(UNSIGNED quarters, T rest) {
    T value = F(by_parity)(quarters, F(small_cos)(rest), F(small_sin)(rest));
    return F(from_bits)(F(bits)(value) ^ (quarters >> 1 << (WIDTH - 1)));
}

ND_INLINE T F(sin_usual)(T x) {
    F(angle_parts) parts = F(angle_split)(x);
    return F(unless_tiny)(F(sin_of_parts)(parts.quarters, parts.rest), x);
}

ND_INLINE T F(cos_usual)(T x) {
    F(angle_parts) parts = F(angle_split)(x);
    return F(sin_of_parts)(parts.quarters + 1, parts.rest);
}

ND_INLINE T F(tan_usual)(T x) {
    F(angle_parts) parts = F(angle_split)(x);
    T sine = F(small_sin)(parts.rest);
    T cosine = F(small_cos)(parts.rest);
    T above = F(by_parity)(parts.quarters, -cosine, sine);
    return F(unless_tiny)(above / F(by_parity)(parts.quarters, sine, cosine), x);
}

#define OF_ANY_ANGLE(name)                                                \
    ND_INLINE int F(name##_is_usual)(T x) {                               \
        return F(angle_is_usual)(x);                                      \
    }                                                                     \
    ND_INLINE T F(name)(T x) {                                            \
        return F(angle_is_usual)(x) ? F(name##_usual)(x) : LIBM(name)(x); \
    }

OF_ANY_ANGLE(sin)
OF_ANY_ANGLE(cos)
OF_ANY_ANGLE(tan)

/* quarters pi / 2 - angle, for one quarter or two. */
ND_INLINE T F(short_of)(T quarters, T angle) {
    return quarters * HALF_PI - (angle - quarters * HALF_PI_LOW);
}

/* asin(size) up to a half. Beyond, it is acos(size) / 2, whose sine is the root of (1 - size) / 2.
 */
ND_INLINE T F(small_asin)(T size) {
    T half_gap = (1 - size) / 2;
    T root = F(sqrt)(half_gap);
    T square = size > (T)0.5 ? half_gap : size * size;
    T sine = size > (T)0.5 ? root : size;
    return F(fma)(sine * square, F(asin_series)(square), sine);
}

ND_INLINE T F(asin)(T x) {
    T angle = F(small_asin)(F(abs)(x));
    return F(with_sign)(F(abs)(x) > (T)0.5 ? F(short_of)(1, 2 * angle) : angle, x);
}

ND_INLINE T F(acos)(T x) {
    T angle = F(small_asin)(F(abs)(x));
    T outer = x < 0 ? F(short_of)(2, 2 * angle) : 2 * angle;
    return F(abs)(x) > (T)0.5 ? outer : F(short_of)(1, F(with_sign)(angle, x));
}

/* The angle of a point whose coordinates are not negative. */
ND_INLINE T F(first_quadrant_angle)(T y, T x) {
    T quotient = (y > x ? x : y) / (y > x ? y : x);
    T slope = y == x ? (y == 0 ? (T)0 : (T)1) : quotient;
    T angle = F(fma)(slope * slope * slope, F(atan_series)(slope * slope), slope);
    return y > x ? F(short_of)(1, angle) : angle;
}

ND_INLINE T F(atan)(T x) {
    return F(with_sign)(F(first_quadrant_angle)(F(abs)(x), 1), x);
}

ND_INLINE T F(atan2)(T y, T x) {
    T angle = F(first_quadrant_angle)(F(abs)(y), F(abs)(x));
    return F(with_sign)(F(with_sign)(1, x) < 0 ? F(short_of)(2, angle) : angle, y);
}

#undef HALF_PI
#undef HALF_PI_LOW
#undef OF_ANY_ANGLE
