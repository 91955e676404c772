/* Exponentials, logarithms, powers and the hyperbolic functions. reals.h includes this. */

/* ln 2 in two parts. The first is short, so its product with an exponent is exact. */
#define LN2_HIGH BY_WIDTH(0x1.62e4p-1, 0x1.62e42fefa3p-1)
#define LN2_LOW BY_WIDTH(0x1.7f7d1cf79abcap-20, 0x1.3de6af278ece6p-42)
#define LN2 ((T)0.6931471805599453)
#define LOG2_E ((T)1.4426950408889634)
/* Below this exp is 0, and above the next even half of it overflows. */
#define EXP_LEAST BY_WIDTH(-104, -745.2)
#define EXP_MOST BY_WIDTH(89.5, 710.6)
/* A function that starts as x rounds to x below this. */
#define TINY ((T)0.25 / WHOLE)

/* Unlike the formulas of like names, these take only x to be possibly NaN. */
ND_INLINE T F(at_least)(T x, T least) {
    return least > x ? least : x;
}

ND_INLINE T F(at_most)(T x, T most) {
    return most < x ? most : x;
}

/* x y to the nearest whole number, for a product far below WHOLE. */
ND_INLINE T F(nearest_product)(T x, T y) {
    return F(fma)(x, y, ROUNDER) - ROUNDER;
}

/* 2^n, for a whole n in the range of normal exponents. */
ND_INLINE T F(power_of_two)(T n) {
    return F(from_bits)(F(bits)(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

/* x is doublings ln 2 + rest + low, where rest is at most half of ln 2. */
typedef struct {
    T doublings;
    T rest;
    T low;
} F(exp_parts);

ND_INLINE F(exp_parts) F(exp_split)(T x) {
    F(exp_parts) parts;
    parts.doublings = F(nearest_product)(x, LOG2_E);
    T exact = F(fma)(parts.doublings, -LN2_HIGH, x);
    parts.rest = F(fma)(parts.doublings, -LN2_LOW, exact);
    parts.low = F(fma)(parts.doublings, -LN2_LOW, exact - parts.rest);
    return parts;
}

ND_INLINE T F(small_expm1)(T x) {
    return F(fma)(x * x, F(exp_series)(x), x);
}

/* value 2^doublings, in two steps so that the result may be subnormal or infinite. A result that
 * vanishes is multiplied by zero instead, since processors are slow to underflow. */
ND_INLINE T F(exp_scale)(T value, T doublings, T x) {
    T half = F(nearest_product)(doublings, (T)0.5);
    T second = F(power_of_two)(doublings - half);
    return value * F(power_of_two)(half) * (x < EXP_LEAST ? 0 : second);
}

ND_INLINE T F(exp)(T x) {
    F(exp_parts) parts = F(exp_split)(F(at_least)(F(at_most)(x, EXP_MOST), EXP_LEAST));
    return F(exp_scale)(1 + F(small_expm1)(parts.rest), parts.doublings, x);
}

/* Where the result is a normal number, the doublings can be added to its exponent. */
ND_INLINE int F(exp_is_usual)(T x) {
    return F(abs)(x) < BY_WIDTH(86.5, 707.5);
}

ND_INLINE T F(exp_usual)(T x) {
    F(exp_parts) parts = F(exp_split)(x);
    T shifted = F(fma)(x, LOG2_E, ROUNDER);
    return F(from_bits)(F(bits)(1 + F(small_expm1)(parts.rest)) +
                        (F(bits)(shifted) << FRACTION_BITS));
}

/* exp(x + low), where low is a rounding error of x. A result that the type can hold is exact. */
ND_INLINE T F(exp_of_sum)(T x, T low) {
    T inside = F(at_least)(F(at_most)(x, EXP_MOST), EXP_LEAST);
    F(exp_parts) parts = F(exp_split)(inside);
    T rest = parts.rest;
    T curve = rest * rest * F(exp_series)(rest);
    T shift = parts.low + (inside == x ? low : 0);
    T tail = F(fma)(shift, (1 + rest) + curve, F(sum_error)(1, rest)) + curve;
    return F(exp_scale)((1 + rest) + tail, parts.doublings, x);
}

/* expm1(x) / 4 for x from -40 on. It is always finite. */
ND_INLINE T F(quarter_expm1)(T x) {
    F(exp_parts) parts = F(exp_split)(F(at_most)(x, EXP_MOST));
    T scale = F(power_of_two)(parts.doublings - 2);
    return F(fma)(scale, F(small_expm1)(parts.rest), scale - (T)0.25);
}

ND_INLINE T F(unless_tiny)(T value, T x) {
    return F(abs)(x) < TINY ? x : value;
}

ND_INLINE T F(expm1)(T x) {
    return F(unless_tiny)(4 * F(quarter_expm1)(F(at_least)(x, -40)), x);
}

ND_INLINE T F(sinh)(T x) {
    T quarter = F(quarter_expm1)(F(abs)(x));
    T size = 2 * quarter + quarter / (2 * quarter + (T)0.5);
    return F(unless_tiny)(F(with_sign)(size, x), x);
}

ND_INLINE T F(cosh)(T x) {
    T half = 2 * F(quarter_expm1)(F(abs)(x)) + (T)0.5;
    return F(at_least)(half + (T)0.25 / half, 1);
}

ND_INLINE T F(tanh)(T x) {
    T quarter = F(quarter_expm1)(2 * F(abs)(x));
    return F(unless_tiny)(F(with_sign)(quarter / (quarter + (T)0.5), x), x);
}

ND_INLINE T F(sigmoid)(T x) {
    T decay = F(exp)(-F(abs)(x));
    return (x < 0 ? decay : 1) / (1 + decay);
}

/* A positive x is fraction 2^exponent, with the fraction between the roots of a half and of two. */
typedef struct {
    T exponent;
    T fraction;
} F(log_parts);

ND_INLINE F(log_parts) F(log_split)(T x) {
    int is_subnormal = x < BY_WIDTH(0x1p-126, 0x1p-1022);
    UNSIGNED least = F(bits)((T)0.7071067811865476);
    UNSIGNED bits = F(bits)(x * (is_subnormal ? WHOLE : 1)) + (F(bits)(1) - least);
    T field = F(from_bits)(F(bits)(WHOLE) | (bits >> FRACTION_BITS)) - WHOLE;
    F(log_parts) parts;
    parts.exponent = field - (is_subnormal ? (T)(EXPONENT_BIAS + FRACTION_BITS) : (T)EXPONENT_BIAS);
    parts.fraction = F(from_bits)((bits & (((UNSIGNED)1 << FRACTION_BITS) - 1)) + least);
    return parts;
}

/* `value` where x is positive and finite, and otherwise the logarithm of x. */
ND_INLINE T F(log_at_edges)(T value, T x) {
    T above = x < ENDLESS ? value : x;
    T below = x == 0 ? -ENDLESS : NOT_A_NUMBER;
    return x > 0 ? above : below;
}

/* log(x) + low. With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2 s is f - s f. */
ND_INLINE T F(log_plus)(T x, T low) {
    F(log_parts) parts = F(log_split)(x);
    T f = parts.fraction - 1;
    T s = f / (2 + f);
    T square = s * s;
    T tail = square * F(fma)(square, F(log_series)(square), (T)2 / 3);
    T small = F(fma)(s, tail - f, F(fma)(parts.exponent, LN2_LOW, low));
    return F(log_at_edges)(F(fma)(parts.exponent, LN2_HIGH, f + small), x);
}

ND_INLINE T F(log)(T x) {
    return F(log_plus)(x, 0);
}

ND_INLINE T F(log1p)(T x) {
    T sum = 1 + x;
    return F(unless_tiny)(F(log_plus)(sum, (x - (sum - 1)) / sum), x);
}

ND_INLINE T F(softplus)(T x) {
    return F(at_least)(x, 0) + F(log1p)(F(exp)(-F(abs)(x)));
}

/* log1p(argument), or log(2 x) where x is so large that squaring it might overflow. */
ND_INLINE T F(inverse_hyperbolic)(T x, T argument) {
    int is_large = x > 8 * WHOLE;
    return F(log1p)(is_large ? x : argument) + (is_large ? LN2 : 0);
}

ND_INLINE T F(asinh)(T x) {
    T size = F(abs)(x);
    T argument = size + size * size / (1 + F(sqrt)(F(fma)(size, size, 1)));
    return F(with_sign)(F(inverse_hyperbolic)(size, argument), x);
}

ND_INLINE T F(acosh)(T x) {
    T excess = x - 1;
    T value = F(inverse_hyperbolic)(x, excess + F(sqrt)(F(fma)(excess, excess, 2 * excess)));
    return x >= 1 ? value : NOT_A_NUMBER;
}

ND_INLINE T F(atanh)(T x) {
    T size = F(abs)(x);
    return F(with_sign)((T)0.5 * F(log1p)(2 * size / (1 - size)), x);
}

/* 2 (atanh(s) - s), for |s| up to 0.171. */
ND_INLINE F(pair) F(atanh_excess)(F(pair) s) {
    F(pair) square = F(pair_product)(s, s);
    T tail = square.high * F(log_series)(square.high);
    T low = F(sum_error)((T)2 / 3, tail) + BY_WIDTH(-1.9868214925e-8, 3.700743415417188e-17);
    return F(pair_product)(F(pair_product)(square, s), F(pair_of)((T)2 / 3 + tail, low));
}

/* (x - 1) / (x + 1), for x near 1. */
ND_INLINE F(pair) F(log_argument)(T x) {
    T sum = x + 1;
    return F(pair_quotient)(F(pair_of)(x - 1, -(T)0), F(pair_of)(sum, x - (sum - 1)));
}

/* A power multiplies the error of its logarithm by hundreds, so that needs a dozen more bits. */
ND_INLINE F(pair) F(precise_log)(T x) {
    F(log_parts) parts = F(log_split)(x);
    F(pair) s = F(log_argument)(parts.fraction);
    F(pair) cubic = F(atanh_excess)(s);
    T whole = parts.exponent * LN2_HIGH;
    T linear = whole + 2 * s.high;
    T high = linear + cubic.high;
    T low = F(sum_error)(whole, 2 * s.high) + F(sum_error)(linear, cubic.high) +
            F(fma)(parts.exponent, LN2_LOW, F(fma)(2, s.low, cubic.low));
    return F(pair_of)(F(log_at_edges)(high + low, x), F(sum_error)(high, low));
}

/* The special cases are C's. */
ND_INLINE T F(pow)(T x, T y) {
    F(pair) exponent = F(pair_times)(F(precise_log)(F(abs)(x)), y);
    T size = F(abs)(x) == 1 ? 1 : F(exp_of_sum)(exponent.high, exponent.low);
    T if_whole = F(rint)(y / 2) == y / 2 ? size : F(with_sign)(size, x);
    T if_fractional = ((x < 0) & (x > -ENDLESS)) ? NOT_A_NUMBER : size;
    T result = F(rint)(y) == y ? if_whole : if_fractional;
    return y == 0 ? 1 : result;
}

#undef LN2_HIGH
#undef LN2_LOW
#undef LN2
#undef LOG2_E
#undef EXP_LEAST
#undef EXP_MOST
#undef TINY
