/* The ops of ReLU and its relatives. */
#include "ops/arguments.h"

static void relu_bp(nd_call *c) {
    nd_value passes = nd_less(c, nd_real(c, nd_real_or(c, 0, 0)), c->in[0]);
    nd_return(c, nd_where(c, passes, c->in[1], nd_integer(c, 0)));
}
ND_OP(relu_bp, .synonyms = "ReluGrad", .summary = "The gradient of relu.",
      .inputs = "input gradient", .outputs = "input_gradient", .reals = "[cutoff]",
      .types = ND_NUMBERS, .in_place = true);
