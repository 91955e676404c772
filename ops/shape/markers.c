/* Ops that compute nothing. Graphs use them to order, name or check their values. */
#include "ops/shape/sizes.h"

static void expose(nd_call *c) {
    for (int i = 0; i < c->input_count; i++) {
        nd_return(c, c->in[i]);
    }
}
ND_OP(expose, .synonyms = "Enter enter", .summary = "Copies of the inputs.",
      .inputs = "[inputs...]", .outputs = "[outputs...]", .in_place = true);

static void noop(nd_call *c) {
    (void)c;
}
ND_OP(noop, .summary = "Does nothing.", .inputs = "[inputs...]", .outputs = "[untouched...]",
      .in_place = true);

static void assert_true(nd_call *c) {
    nd_value condition = c->in[0];
    if (!c->inferring && condition->count > 0) {
        nd_value all =
            nd_reduce(c, ND_MINIMUM, nd_cast(c, condition, ND_BOOL), nd_all_axes(condition->rank));
        nd_require(c, *(const uint8_t *)nd_read(c, all, ND_BOOL), "the condition is false");
    }
    nd_return(c, condition);
}
ND_OP_AS(Assert, assert_true, .summary = "Fails unless the condition is true throughout.",
         .inputs = "condition [details...]", .outputs = "condition");
