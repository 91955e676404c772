/* The ops that apply one formula to each element, or pass arrays on unchanged. */
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/reduce/statistics.h"

#include <math.h>

static void run_formula(nd_call *c) {
    nd_return(c, nd_unary(c, *(const nd_formula *)c->op->data, c->in[0]));
}

#define UNARY(op_name, other_names, formula, allowed, text)                                \
    {                                                                                      \
        .name = (op_name), .synonyms = (other_names), .run = run_formula,                  \
        .data = &(const nd_formula){ND_F_##formula}, .summary = (text), .inputs = "input", \
        .outputs = "output", .types = (allowed), .in_place = true                          \
    }

static const nd_op formulas[] = {
    UNARY("Floor", "floor", FLOOR, ND_NUMBERS, "Each element rounded down."),
    UNARY("rint", NULL, RINT, ND_NUMBERS,
          "Each element rounded to the nearest, and halves to even."),
    UNARY("square", NULL, SQUARE, ND_NUMBERS, "The square of each element."),
    UNARY("Log1p", "log1p", LOG1P, ND_FLOATS, "log(1 + input), accurate near zero."),
    UNARY("lgamma", NULL, LGAMMA, ND_FLOATS,
          "The logarithm of the gamma function's absolute value."),
    UNARY("boolean_not", NULL, NOT, ND_ONLY(ND_BOOL), "Whether each element is false."),
};
ND_OP_TABLE(formulas);

static void toggle_bits(nd_call *c) {
    for (int i = 0; i < c->input_count; i++) {
        nd_return(c, nd_unary(c, ND_F_BIT_NOT, nd_input_of_type(c, i, ND_INTEGERS)));
    }
}
ND_OP(toggle_bits, .summary = "Each input with all its bits flipped.", .inputs = "inputs...",
      .outputs = "outputs...", .in_place = true);

static void pass_on(nd_call *c) {
    for (int i = 0; i < c->input_count; i++) {
        nd_return(c, c->in[i]);
    }
}
ND_OP_AS(identity, pass_on, .synonyms = "linear", .summary = "A copy of the input.",
         .inputs = "input", .outputs = "output", .in_place = true);
ND_OP_AS(identity_n, pass_on, .summary = "A copy of each input.", .inputs = "inputs...",
         .outputs = "outputs...", .in_place = true);
ND_OP_AS(stop_gradient, pass_on, .synonyms = "StopGradient",
         .summary = "A copy of the input, through which a graph passes no gradient.",
         .inputs = "input", .outputs = "output", .in_place = true);

static void identity_bp(nd_call *c) {
    nd_return(c, nd_incoming_gradient(c, 1, c->in[0]));
}
ND_OP(identity_bp, .synonyms = "LinearGrad", .summary = "The gradient of identity.",
      .inputs = "input gradient", .outputs = "input_gradient", .in_place = true);

static void check_numerics(nd_call *c) {
    nd_value x = c->in[0];
    if (!c->inferring && x->count > 0) {
        nd_value peak = nd_max_norm(c, x, nd_all_axes(x->rank));
        double size = *(const double *)nd_read(c, peak, ND_FLOAT64);
        nd_require(c, isfinite(size), "input holds %s, but must be finite (shape %s)",
                   isnan(size) ? "NaN" : "an infinity", ND_SHAPE_TEXT(x));
    }
    nd_return(c, x);
}
ND_OP(check_numerics, .summary = "A copy of the input, or an error if it holds NaN or an infinity.",
      .inputs = "input [message]", .outputs = "output", .types = ND_FLOATS, .in_place = true);
