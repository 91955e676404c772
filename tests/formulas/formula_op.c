/* An op that applies any formula to its inputs, so that tests reach those that no op exposes. */
#include "ops/arguments.h"

static void apply_formula(nd_call *c) {
    nd_formula formula = (nd_formula)nd_integer_within(c, 0, 0, ND_FORMULA_COUNT - 1);
    nd_return(c, nd_map(c, formula, c->in[0], nd_optional_input(c, 1), nd_optional_input(c, 2)));
}

/* It is not registered, so no list of ops shows it. */
const nd_op formula_op = {
    .name = "formula",
    .run = apply_formula,
    .inputs = "x [y] [z]",
    .outputs = "result",
    .integers = "formula",
};
