/* The ops that describe a whole array by one scalar. */
#include "ops/arguments.h"
#include "ops/reduce/statistics.h"

static void zero_fraction(nd_call *c) {
    nd_axes all = nd_all_axes(c->in[0]->rank);
    nd_return(c, nd_squeeze(c, nd_mean(c, nd_unary(c, ND_F_NOT, c->in[0]), all), all));
}
ND_OP(zero_fraction, .summary = "The share of elements that are zero, as float64.",
      .inputs = "input", .outputs = "fraction");

static void is_numeric_tensor(nd_call *c) {
    nd_return(c, nd_cast(c, nd_integer(c, nd_dtype_in(c->in[0]->dtype, ND_NUMBERS)), ND_BOOL));
}
ND_OP(is_numeric_tensor, .summary = "Whether the input's type is one of the numbers.",
      .inputs = "input", .outputs = "answer", .in_place = true);

static void return_whether_ordered(nd_call *c, nd_formula order) {
    int64_t pairs = nd_max(0, c->in[0]->count - 1);
    nd_value line = nd_reshape(c, c->in[0], ND_SHAPE(c->in[0]->count));
    nd_value earlier = nd_slice(c, line, 0, 0, pairs, 1);
    nd_value later = nd_slice(c, line, 0, pairs > 0, pairs, 1);
    nd_return(
        c, nd_squeeze(c, nd_all(c, nd_binary(c, order, earlier, later), ND_AXIS(0)), ND_AXIS(0)));
}

static void is_non_decreasing(nd_call *c) {
    return_whether_ordered(c, ND_F_LESS_OR_EQUAL);
}
ND_OP(is_non_decreasing, .summary = "Whether each element, in c order, is at least the one before.",
      .inputs = "input", .outputs = "answer", .in_place = true);

static void is_strictly_increasing(nd_call *c) {
    return_whether_ordered(c, ND_F_LESS);
}
ND_OP(is_strictly_increasing,
      .summary = "Whether each element, in c order, is above the one before.", .inputs = "input",
      .outputs = "answer", .in_place = true);
