/* The gradient of the running products along one line. Dividing a product by a factor fails at a
 * zero. The first zero takes the products with 1 in its place, and nothing after it changes any.
 *
 *   in[0]    [lines, length]: the factors
 *   in[1]    the gradient of their products
 *   out[0]   the gradient of the factors
 *   out[1]   room for the products, as float64 */
#ifndef ND_LOOPS_BODIES_PRODUCT_GRADIENT_H
#define ND_LOOPS_BODIES_PRODUCT_GRADIENT_H

typedef struct product_gradient_settings {
    int64_t exclusive;
    int64_t reverse;
} product_gradient_settings;
#endif

ND_INLINE void F(product_gradient)(const nd_body_tensor *in, const nd_body_tensor *out,
                                   const product_gradient_settings *settings, int64_t line) {
    int64_t length = in[0].shape[1];
    int64_t first_zero = length;
    double product = 1;
    for (int64_t step = 0; step < length; step++) {
        int64_t at = settings->reverse ? length - 1 - step : step;
        double factor = ND_AT(T, in[0], line, at);
        if (factor == 0 && first_zero == length) {
            first_zero = step;
            factor = 1;
        }
        ND_AT(double, out[1], line, at) = settings->exclusive ? product : product * factor;
        product *= factor;
    }
    double later = 0;
    for (int64_t step = length - 1; step >= 0; step--) {
        int64_t at = settings->reverse ? length - 1 - step : step;
        double term = ND_AT(T, in[1], line, at) * ND_AT(double, out[1], line, at);
        double sum = settings->exclusive ? later : later + term;
        later += term;
        if (step < first_zero) {
            sum /= ND_AT(T, in[0], line, at);
        } else if (step > first_zero) {
            sum = 0;
        } else {
            later = settings->exclusive ? term : 0;
        }
        ND_AT(T, out[0], line, at) = (T)sum;
    }
}
