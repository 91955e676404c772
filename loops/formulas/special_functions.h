/* The relatives of the gamma function that take a loop. They work in double for both widths, and
 * give NaN outside their domains. */
#ifndef ND_LOOPS_FORMULAS_SPECIAL_FUNCTIONS_H
#define ND_LOOPS_FORMULAS_SPECIAL_FUNCTIONS_H

#include "loops/formulas/prelude.h"

#define ND_SPECIAL_NAN nd_from_bits_float64(0x7ff8000000000000)
#define ND_SPECIAL_INFINITY nd_from_bits_float64(0x7ff0000000000000)
/* A series has converged once a term changes it by less than this share. */
#define ND_SETTLED 0x1p-52

/* From here on, the asymptotic series below are exact to rounding. */
#define ND_FAR 12

/* The Bernoulli number B(2k), for k from 1 to 8. */
ND_INLINE double nd_bernoulli(int k) {
    const double numbers[8] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                               5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
    return numbers[k - 1];
}

/* Reflects a negative x, steps up to the asymptotic series, and is infinite at the poles. */
ND_INLINE double nd_digamma(double x) {
    const double pi = 3.141592653589793;
    double result = 0;
    if (x <= 0) {
        if (x == rint(x)) {
            return ND_SPECIAL_INFINITY;
        }
        result = -pi / tan(pi * (x - rint(x)));
        x = 1 - x;
    }
    while (x < ND_FAR) {
        result -= 1 / x;
        x += 1;
    }
    double inverse_square = 1 / (x * x);
    double tail = 0;
    for (int k = 8; k >= 1; k--) {
        tail = (tail + nd_bernoulli(k) / (2 * k)) * inverse_square;
    }
    return result + (log(x) - 0.5 / x - tail);
}

/* The sum of (start + k)^-power over k from 0, for a power from 1 and a start from 0. The first
 * terms are added up, and Euler and Maclaurin's formula gives the rest. */
ND_INLINE double nd_hurwitz_zeta(double power, double start) {
    if (!(power >= 1 && start >= 0)) {
        return ND_SPECIAL_NAN;
    }
    double sum = 0;
    double x = start;
    double term = pow(x, -power);
    while (x < ND_FAR + power) {
        sum += term;
        x += 1;
        term = pow(x, -power);
        if (term <= sum * ND_SETTLED / 4) {
            return sum + term;
        }
    }
    double factor = power / (2 * x);
    double tail = 0.5;
    for (int k = 1; k <= 8; k++) {
        tail += nd_bernoulli(k) * factor;
        factor *= (power + 2 * k - 1) / x * (power + 2 * k) / x / ((2 * k + 1) * (2 * k + 2));
    }
    return sum + (pow(x, 1 - power) / (power - 1) + term * tail);
}

/* A continued fraction, evaluated from the front by Lentz's method. */
typedef struct nd_fraction {
    double value;
    double numerators;   /* the ratio of the last convergent's numerator to the one before */
    double denominators; /* the same for denominators, inverted */
} nd_fraction;

ND_INLINE double nd_off_zero(double x) {
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

ND_INLINE nd_fraction nd_fraction_from(double first) {
    nd_fraction fraction = {nd_off_zero(first), nd_off_zero(first), 0};
    return fraction;
}

/* Appends "+ above / (below ...". Says whether the value is still moving. */
ND_INLINE int nd_fraction_extend(nd_fraction *fraction, double above, double below) {
    fraction->numerators = nd_off_zero(below + above / fraction->numerators);
    fraction->denominators = 1 / nd_off_zero(below + above * fraction->denominators);
    double change = fraction->numerators * fraction->denominators;
    fraction->value *= change;
    return fabs(change - 1) > ND_SETTLED;
}

/* Both fractions settle in about the square root of their largest parameter. */
#define ND_MOST_TERMS 100000

/* x^a e^-x / gamma(a + 1). The logarithms of its factors are large and nearly cancel around x = a,
 * so for a large `a` Stirling's series takes them apart first. */
ND_INLINE double nd_gamma_weight(double a, double x) {
    if (a < ND_FAR) {
        return x < 700 ? pow(x, a) * exp(-x) / tgamma(a + 1) : exp(a * log(x) - x - lgamma(a + 1));
    }
    double correction = 0;
    for (int k = 8; k >= 1; k--) {
        correction = correction / (a * a) + nd_bernoulli(k) / (2 * k * (2 * k - 1));
    }
    double excess = (x - a) / a;
    double ratio = excess < -0.5 ? log(x / a) : log1p(excess);
    return exp(a * (ratio - excess) - correction / a) / sqrt(6.283185307179586 * a);
}

/* The share of the gamma function's integral for `a` that lies below x, or above it. */
ND_INLINE double nd_incomplete_gamma(double a, double x, int above) {
    if (!(a >= 0 && x >= 0) || (a == 0 && x == 0)) {
        return ND_SPECIAL_NAN;
    }
    if (a == 0 || x == ND_SPECIAL_INFINITY) {
        return above ? 0 : 1;
    }
    if (a > 1e6) {
        /* Wilson and Hilferty's normal approximation is now closer than the weight's rounding. */
        double score = (cbrt(x / a) - 1 + 1 / (9 * a)) * sqrt(4.5 * a);
        return erfc(above ? score : -score) / 2;
    }
    double weight = nd_gamma_weight(a, x);
    if (x < a + 1) {
        double sum = 1;
        double term = 1;
        for (int k = 1; term > sum * ND_SETTLED; k++) {
            term *= x / (a + k);
            sum += term;
        }
        return above ? 1 - weight * sum : weight * sum;
    }
    nd_fraction fraction = nd_fraction_from(x + 1 - a);
    for (int k = 1; k < ND_MOST_TERMS; k++) {
        if (!nd_fraction_extend(&fraction, k * (a - k), x + 1 - a + 2 * k)) {
            break;
        }
    }
    double upper = weight * a / fraction.value;
    return above ? upper : 1 - upper;
}

/* The fraction for the incomplete beta function, which settles quickly for x below the mean. */
ND_INLINE double nd_beta_fraction(double a, double b, double x) {
    nd_fraction fraction = nd_fraction_from(1);
    for (int k = 0; k < ND_MOST_TERMS; k++) {
        double step = a + 2 * k;
        int moving =
            nd_fraction_extend(&fraction, -(a + k) / step * (a + b + k) / (step + 1) * x, 1);
        moving |=
            nd_fraction_extend(&fraction, (k + 1) / (step + 1) * (b - k - 1) / (step + 2) * x, 1);
        if (!moving) {
            break;
        }
    }
    return fraction.value;
}

/* The share of the beta function's integral for positive a and b that lies below x. */
ND_INLINE double nd_incomplete_beta(double a, double b, double x) {
    if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) {
        return ND_SPECIAL_NAN;
    }
    /* x^a (1 - x)^b / beta(a, b), without the cancellation among its logarithms. */
    double sum = a + b;
    double weight = nd_gamma_weight(a, x * sum) / nd_gamma_weight(sum, sum) *
                    nd_gamma_weight(b, (1 - x) * sum) * (a / sum * b);
    if (x * (a + b + 2) < a + 1) {
        return weight / (a * nd_beta_fraction(a, b, x));
    }
    return 1 - weight / (b * nd_beta_fraction(b, a, 1 - x));
}

#undef ND_SPECIAL_NAN
#undef ND_SPECIAL_INFINITY
#undef ND_SETTLED
#undef ND_FAR
#undef ND_MOST_TERMS

#endif
