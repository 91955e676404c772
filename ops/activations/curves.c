/* The ops of the activation functions that have no settings, and their gradients. */
#include "ops/activations/activations.h"
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"

typedef struct curve {
    nd_value (*at)(nd_call *c, nd_value x);
} curve;

static void run_forward(nd_call *c) {
    const curve *function = c->op->data;
    nd_return(c, function->at(c, c->in[0]));
}

static void run_backward(nd_call *c) {
    const curve *derivative = c->op->data;
    nd_value gradient = nd_incoming_gradient(c, 1, c->in[0]);
    nd_return(c, nd_mul(c, derivative->at(c, c->in[0]), gradient));
}

static nd_value sigmoid(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_SIGMOID, x);
}

static nd_value softplus(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_SOFTPLUS, x);
}

static nd_value hyperbolic_tangent(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_TANH, x);
}

#define CURVE(op_name, runner, function, allowed, ...)                                            \
    {                                                                                             \
        .name = (op_name), .run = (runner), .data = &(const curve){function}, .types = (allowed), \
        .wide = true, .in_place = true, __VA_ARGS__                                               \
    }
#define FORWARD(op_name, function, allowed, text)                                        \
    CURVE(op_name, run_forward, function, allowed, .summary = (text), .inputs = "input", \
          .outputs = "output")
#define BACKWARD(forward, other_names, derivative)                                       \
    CURVE(forward "_bp", run_backward, derivative, ND_FLOATS, .synonyms = (other_names), \
          .summary = "The gradient of " forward ".", .inputs = "input gradient",         \
          .outputs = "input_gradient")

static const nd_op curves[] = {
    FORWARD("cube", nd_cube, ND_NUMBERS, "input^3."),
    BACKWARD("cube", NULL, nd_cube_derivative),
    FORWARD("hardsigmoid", nd_hard_sigmoid, ND_FLOATS, "0.2 * input + 0.5, limited to [0, 1]."),
    BACKWARD("hardsigmoid", NULL, nd_hard_sigmoid_derivative),
    FORWARD("hardtanh", nd_hard_tanh, ND_FLOATS, "The input limited to [-1, 1]."),
    BACKWARD("hardtanh", NULL, nd_hard_tanh_derivative),
    FORWARD("rationaltanh", nd_rational_tanh, ND_FLOATS,
            "A rational approximation of 1.7159 * tanh(2 * input / 3)."),
    BACKWARD("rationaltanh", NULL, nd_rational_tanh_derivative),
    FORWARD("rectifiedtanh", nd_rectified_tanh, ND_FLOATS, "max(tanh(input), 0)."),
    BACKWARD("rectifiedtanh", NULL, nd_rectified_tanh_derivative),
    FORWARD("selu", nd_selu, ND_FLOATS, "The scaled exponential linear unit."),
    BACKWARD("selu", NULL, nd_selu_derivative),
    FORWARD("sigmoid", sigmoid, ND_FLOATS, "1 / (1 + exp(-input))."),
    BACKWARD("sigmoid", NULL, nd_sigmoid_derivative),
    FORWARD("softplus", softplus, ND_FLOATS, "log(1 + exp(input))."),
    BACKWARD("softplus", "SoftplusGrad", sigmoid),
    FORWARD("softsign", nd_softsign, ND_FLOATS, "input / (1 + abs(input))."),
    BACKWARD("softsign", "SoftsignGrad", nd_softsign_derivative),
    FORWARD("tanh", hyperbolic_tangent, ND_FLOATS, "The hyperbolic tangent."),
    BACKWARD("tanh", "TanhGrad", nd_tanh_derivative),
};
ND_OP_TABLE(curves);
