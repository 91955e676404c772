/* The relatives of the gamma function that take a loop. Their inputs broadcast together. */
#include "ops/arguments.h"

static void run_formula(nd_call *c) {
    const nd_formula *formula = c->op->data;
    nd_value result =
        nd_map(c, *formula, c->in[0], nd_optional_input(c, 1), nd_optional_input(c, 2));
    nd_return(c, nd_cast(c, result, c->in[0]->dtype));
}

#define SPECIAL(op_name, other_names, formula, input_names, text)                                \
    {                                                                                            \
        .name = (op_name), .synonyms = (other_names), .run = run_formula,                        \
        .data = &(const nd_formula){ND_F_##formula}, .summary = (text), .inputs = (input_names), \
        .outputs = "output", .types = ND_FLOATS                                                  \
    }

static const nd_op formulas[] = {
    SPECIAL("digamma", NULL, DIGAMMA, "x", "The derivative of lgamma, and infinity at its poles."),
    SPECIAL("igamma", NULL, IGAMMA, "a x", "The regularised lower incomplete gamma function."),
    SPECIAL("igammac", NULL, IGAMMAC, "a x", "The regularised upper incomplete gamma function."),
    SPECIAL("betainc", "BetaInc betaInc", BETAINC, "a b x",
            "The regularised incomplete beta function."),
    SPECIAL("zeta", "Zeta", ZETA, "power start",
            "Hurwitz's zeta function: the sum of (start + k)^-power over k from 0."),
};
ND_OP_TABLE(formulas);

/* For n from 1 it is (-1)^(n + 1) n! zeta(n + 1, x). The factors need the range of float64. */
static void polygamma(nd_call *c) {
    nd_value order = nd_cast(c, c->in[0], ND_FLOAT64);
    nd_value x = nd_cast(c, nd_input_of_type(c, 1, ND_FLOATS), ND_FLOAT64);
    nd_value next = nd_add(c, order, nd_real(c, 1));
    nd_value factorial = nd_unary(c, ND_F_EXP, nd_unary(c, ND_F_LGAMMA, next));
    nd_value factor = nd_mul(c, nd_binary(c, ND_F_POW, nd_real(c, -1), next), factorial);
    nd_value higher = nd_mul(c, factor, nd_binary(c, ND_F_ZETA, next, x));
    /* Where digamma is not wanted it gets a pole, which costs it nothing. */
    nd_value lowest = nd_unary(c, ND_F_DIGAMMA, nd_where(c, order, nd_real(c, 0), x));
    nd_value result = nd_where(c, order, higher, lowest);
    nd_return(c, nd_cast(c, result, c->in[1]->dtype));
}
ND_OP(polygamma, .synonyms = "PolyGamma polyGamma",
      .summary = "A derivative of digamma, of a whole order from 0.", .inputs = "order x",
      .outputs = "output", .types = ND_NUMBERS);
