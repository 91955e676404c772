/* The ops that combine any number of arrays of one shape, element by element. */
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/type_codes.h"

static nd_value member(nd_call *c, int index) {
    return nd_cast(c, nd_input_of_shape(c, index, ND_SHAPE_OF(c->in[0])), c->in[0]->dtype);
}

static nd_value combine(nd_call *c, nd_formula formula) {
    nd_value result = c->in[0];
    for (int i = 1; i < c->input_count; i++) {
        result = nd_binary(c, formula, result, member(c, i));
    }
    return result;
}

/* Which of the first `count` inputs has the first NaN, or else the first of the greatest. */
static nd_value winners(nd_call *c, int count) {
    nd_value best = c->in[0];
    nd_value winner = nd_cast(c, nd_zeros_as(c, best), ND_INT32);
    for (int i = 1; i < count; i++) {
        nd_value next = nd_maximum(c, best, member(c, i));
        nd_value wins =
            nd_binary(c, ND_F_AND, nd_not_equal(c, next, best), nd_equal(c, best, best));
        winner = nd_where(c, wins, nd_integer(c, i), winner);
        best = next;
    }
    return winner;
}

#define MERGE(function, ...) \
    ND_OP(function, .inputs = "inputs...", .outputs = "output", __VA_ARGS__)

static void mergeadd(nd_call *c) {
    nd_return(c, combine(c, ND_F_ADD));
}
MERGE(mergeadd, .synonyms = "accumulate_n accumulaten add_n addn mergesum",
      .summary = "The sum of the inputs.", .wide = true);

static void mergeavg(nd_call *c) {
    nd_return(c, nd_div(c, combine(c, ND_F_ADD), nd_integer(c, c->input_count)));
}
MERGE(mergeavg, .summary = "The mean of the inputs.", .types = ND_FLOATS, .wide = true);

static void mergemax(nd_call *c) {
    nd_return(c, combine(c, ND_F_MAXIMUM));
}
MERGE(mergemax, .synonyms = "MergeMax", .summary = "The maximum of the inputs.");

static void mergemaxindex(nd_call *c) {
    nd_dtype dtype =
        c->arguments->integer_count > 0 ? nd_dtype_of_code(c, nd_integer_argument(c, 0)) : ND_INT32;
    nd_return(c, nd_cast(c, winners(c, c->input_count), dtype));
}
MERGE(mergemaxindex, .synonyms = "MergeMaxIndex", .integers = "[type_code]",
      .summary = "Which input is the first to hold the maximum, as int32 by default.");

/* The gradient is the last input. */
static nd_value merged_gradient(nd_call *c) {
    for (int i = 1; i < c->input_count - 1; i++) {
        nd_input_of_shape(c, i, ND_SHAPE_OF(c->in[0]));
    }
    return nd_incoming_gradient(c, c->input_count - 1, c->in[0]);
}

static void give_to_all(nd_call *c, nd_value gradient) {
    for (int i = 0; i < c->input_count - 1; i++) {
        nd_return(c, nd_cast(c, gradient, c->in[i]->dtype));
    }
}

#define MERGE_GRADIENT(function, text)                                            \
    ND_OP(function, .summary = (text), .inputs = "first others_then_gradient...", \
          .outputs = "input_gradients...", .types = ND_NUMBERS)

static void mergeadd_bp(nd_call *c) {
    give_to_all(c, merged_gradient(c));
}
MERGE_GRADIENT(mergeadd_bp, "The gradients of mergeadd.");

static void mergeavg_bp(nd_call *c) {
    give_to_all(c, nd_div(c, merged_gradient(c), nd_integer(c, c->input_count - 1)));
}
MERGE_GRADIENT(mergeavg_bp, "The gradients of mergeavg.");

static void mergemax_bp(nd_call *c) {
    nd_value gradient = merged_gradient(c);
    nd_value winner = winners(c, c->input_count - 1);
    for (int i = 0; i < c->input_count - 1; i++) {
        nd_value share =
            nd_where(c, nd_equal(c, winner, nd_integer(c, i)), gradient, nd_integer(c, 0));
        nd_return(c, nd_cast(c, share, c->in[i]->dtype));
    }
}
MERGE_GRADIENT(mergemax_bp, "The gradients of mergemax. A tie goes to the first.");
