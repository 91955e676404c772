/* A recurrent cell's activations and their derivatives. */
#include "ops/recurrent/activation.h"

#include "ops/activations/activations.h"
#include "ops/arguments.h"

nd_activation nd_read_activation(nd_call *c, int integer, int *next_real) {
    static const int parameter_counts[ND_ACTIVATION_SOFTPLUS + 1] = {
        [ND_ACTIVATION_AFFINE] = 2,      [ND_ACTIVATION_LEAKY_RELU] = 1,
        [ND_ACTIVATION_SCALED_TANH] = 2, [ND_ACTIVATION_THRESHOLDED_RELU] = 1,
        [ND_ACTIVATION_ELU] = 1,
    };
    int64_t kind = nd_integer_within(c, integer, 0, ND_ACTIVATION_SOFTPLUS);
    nd_activation activation = {.kind = (nd_activation_kind)kind};
    if (parameter_counts[kind] > 0) {
        activation.alpha = nd_real_argument(c, (*next_real)++);
    }
    if (parameter_counts[kind] > 1) {
        activation.beta = nd_real_argument(c, (*next_real)++);
    }
    return activation;
}

nd_value nd_activate(nd_call *c, nd_activation activation, nd_value x) {
    nd_value alpha = nd_real(c, activation.alpha);
    nd_value beta = nd_real(c, activation.beta);
    switch (activation.kind) {
    case ND_ACTIVATION_TANH:
        return nd_unary(c, ND_F_TANH, x);
    case ND_ACTIVATION_SIGMOID:
        return nd_unary(c, ND_F_SIGMOID, x);
    case ND_ACTIVATION_AFFINE:
        return nd_add(c, nd_mul(c, x, alpha), beta);
    case ND_ACTIVATION_LEAKY_RELU:
        return nd_leaky_relu(c, x, alpha);
    case ND_ACTIVATION_RELU:
    case ND_ACTIVATION_THRESHOLDED_RELU:
        return nd_where(c, nd_less_or_equal(c, x, alpha), nd_real(c, 0), x);
    case ND_ACTIVATION_SCALED_TANH:
        return nd_mul(c, nd_unary(c, ND_F_TANH, nd_mul(c, x, beta)), alpha);
    case ND_ACTIVATION_HARD_SIGMOID:
        return nd_hard_sigmoid(c, x);
    case ND_ACTIVATION_ELU:
        return nd_elu(c, x, alpha);
    case ND_ACTIVATION_SOFTSIGN:
        return nd_softsign(c, x);
    default:
        return nd_unary(c, ND_F_SOFTPLUS, x);
    }
}

nd_value nd_sigmoid_slope(nd_call *c, nd_value y) {
    return nd_mul(c, y, nd_sub(c, nd_real(c, 1), y));
}

nd_value nd_tanh_slope(nd_call *c, nd_value y) {
    return nd_sub(c, nd_real(c, 1), nd_unary(c, ND_F_SQUARE, y));
}

nd_value nd_activation_slope(nd_call *c, nd_activation activation, nd_value x, nd_value y) {
    nd_value alpha = nd_real(c, activation.alpha);
    switch (activation.kind) {
    case ND_ACTIVATION_TANH:
        return nd_tanh_slope(c, y);
    case ND_ACTIVATION_SIGMOID:
        return nd_sigmoid_slope(c, y);
    case ND_ACTIVATION_AFFINE:
        return alpha;
    case ND_ACTIVATION_LEAKY_RELU:
        return nd_leaky_relu_derivative(c, x, alpha);
    case ND_ACTIVATION_RELU:
    case ND_ACTIVATION_THRESHOLDED_RELU:
        return nd_cast(c, nd_less(c, alpha, x), x->dtype);
    case ND_ACTIVATION_SCALED_TANH:
        return nd_mul(c, nd_tanh_derivative(c, nd_mul(c, x, nd_real(c, activation.beta))),
                      nd_real(c, activation.alpha * activation.beta));
    case ND_ACTIVATION_HARD_SIGMOID:
        return nd_hard_sigmoid_derivative(c, x);
    case ND_ACTIVATION_ELU:
        return nd_elu_derivative(c, x, alpha);
    case ND_ACTIVATION_SOFTSIGN:
        return nd_softsign_derivative(c, x);
    default:
        return nd_unary(c, ND_F_SIGMOID, x);
    }
}
