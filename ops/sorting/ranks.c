/* Ops that sort, or pick elements by their rank. */
#include "libnd4j/sort.h"
#include "ops/indexing/indices.h"
#include "ops/indexing/lines.h"

#include <math.h>

static void sort(nd_call *c) {
    nd_value x = c->in[0];
    nd_axes axes = nd_axis_set(c, nd_integers_from(c, 0), x->rank);
    nd_sort_mode mode = {.order = nd_flag_or(c, 0, false) ? ND_DESCENDING : ND_ASCENDING,
                         .with_indices = nd_flag_or(c, 1, nd_given_output(c, 1) != NULL)};
    nd_value lines = nd_lines_of(c, x, axes);
    nd_sorted sorted = nd_sort(c, lines, lines->rank - 1, mode);
    nd_return(c, nd_from_lines(c, sorted.values, x, axes));
    if (mode.with_indices) {
        nd_return(c, nd_from_lines(c, sorted.indices, x, axes));
    }
}
ND_OP(sort,
      .summary = "Sorts each sub-array that spans the axes, or the whole array, in c order. It is "
                 "stable, and NaN comes last.",
      .inputs = "input", .outputs = "sorted [indices]", .integers = "[axes...]",
      .flags = "[descending] [with_indices]", .in_place = true);

static void top_k(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    int last = x->rank - 1;
    /* ND4J's class TopK sends no flag, and the integers `sorted` and then k. */
    int64_t first = nd_integer_or(c, 0, 1);
    bool from_class = c->arguments->flag_count == 0 && (first == 0 || first == 1) &&
                      (c->input_count > 1 || nd_integer_or(c, 1, 0) > 0);
    int64_t k = nd_input_or_integer(c, 1, from_class, 1);
    nd_require(c, k >= 1 && k <= x->shape[last],
               "k is %" PRId64 ", expected from 1 to the last size of shape %s", k,
               ND_SHAPE_TEXT(x));
    nd_sorted top = nd_sort(c, x, last, (nd_sort_mode){ND_LARGEST_FIRST, true, k, 0});
    if (!nd_flag_or(c, 0, !from_class || first == 1)) {
        top.indices = nd_sort(c, top.indices, last, (nd_sort_mode){.limit = x->shape[last]}).values;
        top.values = nd_take(c, x, ND_AXIS(last), &top.indices);
    }
    nd_return(c, top.values);
    nd_return(c, top.indices);
}
ND_OP(top_k,
      .summary = "The k greatest along the last axis: greatest first, or else in their own order.",
      .inputs = "input [k]", .outputs = "values indices", .integers = "[k]", .flags = "[sorted]");

static void in_top_k(nd_call *c) {
    nd_value scores = nd_input_of_rank(c, 0, 2, 2);
    int64_t k = nd_integer_within(c, 0, 1, INT64_MAX);
    nd_input_of_shape(c, 1, 1, scores->shape);
    nd_value targets = nd_expand(c, nd_index_input(c, 1, 0, scores->shape[1] - 1), 1);
    nd_value own = nd_take(c, scores, ND_AXIS(1), &targets);
    nd_value earlier = nd_less(c, nd_iota(c, scores->shape[1]), targets);
    nd_value behind =
        nd_where(c, earlier, nd_less(c, scores, own), nd_less_or_equal(c, scores, own));
    nd_value ahead = nd_sum(c, nd_unary(c, ND_F_NOT, behind), ND_AXIS(1));
    nd_value among =
        nd_binary(c, ND_F_AND, nd_less(c, ahead, nd_integer(c, k)), nd_equal(c, own, own));
    nd_return(c, nd_squeeze(c, among, ND_AXIS(1)));
}
ND_OP(in_top_k,
      .summary = "Whether top_k would pick each row's target. One that scores NaN is never picked.",
      .inputs = "scores targets", .outputs = "among", .integers = "k", .types = ND_NUMBERS,
      .in_place = true);

/* The element at a place of each line once it is sorted. Only the nearer end is sorted out. */
static nd_value element_at(nd_call *c, nd_value lines, int64_t place) {
    int last = lines->rank - 1;
    int64_t from_end = lines->shape[last] - 1 - place;
    nd_sort_mode mode = {.order = from_end < place ? ND_LARGEST_FIRST : ND_ASCENDING,
                         .keep = nd_min(place, from_end) + 1};
    return nd_select(c, nd_sort(c, lines, last, mode).values, last, mode.keep - 1);
}

static void nth_element(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    int64_t length = x->shape[x->rank - 1];
    int64_t n = nd_input_or_integer(c, 1, 0, 0);
    nd_require(c, n >= 0 && n < length,
               "n is %" PRId64 ", expected from 0 to below the last size of shape %s", n,
               ND_SHAPE_TEXT(x));
    nd_return(c, element_at(c, x, nd_integer_or(c, 0, 0) != 0 ? length - 1 - n : n));
}
ND_OP(nth_element, .summary = "The element at place n of the last axis, once that is sorted.",
      .inputs = "input n", .outputs = "output", .integers = "[descending]");

static void percentile(nd_call *c) {
    nd_value x = c->in[0];
    double percent = nd_real_within(c, 0, 0, 100);
    double rounding = nd_real_or(c, 1, 2);
    nd_require(c, rounding == 0 || rounding == 1 || rounding == 2,
               "rounding is %g, expected 0 (lower), 1 (higher) or 2 (nearest)", rounding);
    nd_axes axes = nd_axis_set(c, nd_integers_from(c, 0), x->rank);
    nd_value lines = nd_lines_of(c, x, axes);
    int64_t length = lines->shape[lines->rank - 1];
    nd_require(c, length > 0, "there is no percentile of no elements (shape %s)", ND_SHAPE_TEXT(x));
    double place = (double)(length - 1) * percent / 100;
    place = rounding == 0 ? floor(place) : ceil(rounding == 1 ? place : place - 0.5);
    nd_value result = element_at(c, lines, nd_min((int64_t)place, length - 1));
    for (int axis = 0; axis < x->rank && nd_real_or(c, 2, 0) != 0; axis++) {
        result = axes & ND_AXIS(axis) ? nd_expand(c, result, axis) : result;
    }
    nd_return(c, result);
}
ND_OP(percentile,
      .summary =
          "The element at a percentile over the axes: the lower (rounding 0), the higher (1) "
          "or the nearest (2).",
      .inputs = "input", .outputs = "output", .integers = "[axes...]",
      .reals = "percent [rounding] [keep_axes]", .types = ND_NUMBERS);
