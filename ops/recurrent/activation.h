/* The activations that a recurrent cell can be given, by lstmLayer's numbers. */
#ifndef ND_OPS_RECURRENT_ACTIVATION_H
#define ND_OPS_RECURRENT_ACTIVATION_H

#include "libnd4j/compute.h"

typedef enum nd_activation_kind {
    ND_ACTIVATION_TANH,
    ND_ACTIVATION_RELU,
    ND_ACTIVATION_SIGMOID,
    ND_ACTIVATION_AFFINE,           /* alpha x + beta */
    ND_ACTIVATION_LEAKY_RELU,       /* with slope alpha */
    ND_ACTIVATION_THRESHOLDED_RELU, /* x above alpha, and otherwise 0 */
    ND_ACTIVATION_SCALED_TANH,      /* alpha tanh(beta x) */
    ND_ACTIVATION_HARD_SIGMOID,
    ND_ACTIVATION_ELU, /* with scale alpha */
    ND_ACTIVATION_SOFTSIGN,
    ND_ACTIVATION_SOFTPLUS
} nd_activation_kind;

typedef struct nd_activation {
    nd_activation_kind kind;
    double alpha;
    double beta;
} nd_activation;

/* Reads the kind from an integer argument, and what it has of alpha and beta from the real
 * arguments at `next_real`, which moves on. */
nd_activation nd_read_activation(nd_call *c, int integer, int *next_real);

nd_value nd_activate(nd_call *c, nd_activation activation, nd_value x);

/* The derivative at x, where the activation is y. */
nd_value nd_activation_slope(nd_call *c, nd_activation activation, nd_value x, nd_value y);

/* The derivatives of the sigmoid and of tanh where their value is y. */
nd_value nd_sigmoid_slope(nd_call *c, nd_value y);
nd_value nd_tanh_slope(nd_call *c, nd_value y);

#endif
