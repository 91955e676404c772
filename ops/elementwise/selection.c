/* The op that picks each element from one of two arrays. */
#include "ops/arguments.h"

static void select_elements(nd_call *c) {
    nd_value condition = c->in[0];
    nd_value x = c->in[1];
    if (condition->rank == 1 && x->rank > 1) {
        nd_input_of_shape(c, 0, 1, x->shape);
        while (condition->rank < x->rank) {
            condition = nd_expand(c, condition, 1);
        }
    }
    nd_return(c, nd_where(c, condition, x, nd_cast(c, c->in[2], x->dtype)));
}
ND_OP_AS(
    select, select_elements,
    .summary =
        "x where the condition holds and y elsewhere. A vector of conditions picks whole rows.",
    .inputs = "condition x y", .outputs = "output");
