/* Relates a call of a gradient op to the call of its forward op, by the names in their records. */
#ifndef OPTEST_FORWARD_H
#define OPTEST_FORWARD_H

#include "trial.h"

enum {
    NO_INPUT = -1
};

typedef struct pairing {
    const nd_op *gradient;
    const nd_op *forward;
    /* The inputs that hold the gradients of the forward outputs. The rest are the forward inputs.
     */
    int first_incoming;
    int incoming_count;
    const struct irregularity *irregular;
} pairing;

/* Whether its name ends in _bp, Bp or _grad. */
bool is_gradient(const nd_op *op);
/* False, with a finding, if there is no forward op. */
bool pairing_find(const op_case *seed, const nd_op *op, pairing *pair, findings *list);

/* A point is a call of the gradient op whose inputs can be changed freely. What the op needs that
 * follows from them, such as the forward op's results, is filled in when it is run. */
op_case pairing_point(const pairing *pair, const op_case *seed);
outcome pairing_run_gradient(const pairing *pair, const op_case *point, findings *list);
outcome pairing_run_forward(const pairing *pair, const op_case *point, findings *list);

/* The input that holds the gradient of this output of the forward op, or NO_INPUT. */
int pairing_incoming(const pairing *pair, int output);
/* The float input whose gradient is this output of the gradient op, or NO_INPUT. */
int pairing_differentiated(const pairing *pair, const op_case *point, int output);

#endif
