/* ONNX's operators that fold axes, and those that keep running totals. */
#include "graph/onnx/operator.h"
#include "libnd4j/scan.h"
#include "ops/activations/softmax.h"
#include "ops/reduce/positions.h"
#include "ops/reduce/statistics.h"
#include "ops/shape/sizes.h"

typedef enum folding {
    SUM,
    SUM_OF_SQUARES,
    PRODUCT,
    MEAN,
    MAXIMUM,
    MINIMUM,
    NORM1,
    NORM2,
    LOG_SUM,
    LOG_SUM_EXP
} folding;

/* The terms of a softmax are a 1 and others that may be too small to change it, so the ones are
 * counted apart. */
static nd_value log_of_sum(nd_call *c, nd_value x, nd_axes axes) {
    nd_value is_one = nd_equal(c, x, nd_real(c, 1));
    nd_value ones = nd_sum(c, nd_cast(c, is_one, x->dtype), axes);
    nd_value rest = nd_sum(c, nd_where(c, is_one, nd_real(c, 0), x), axes);
    return nd_where(c, nd_equal(c, ones, nd_real(c, 1)), nd_unary(c, ND_F_LOG1P, rest),
                    nd_unary(c, ND_F_LOG, nd_add(c, ones, rest)));
}

static nd_value folded(nd_call *c, folding how, nd_value x, nd_axes axes) {
    switch (how) {
    case SUM:
        return nd_sum(c, x, axes);
    case SUM_OF_SQUARES:
        return nd_sum(c, nd_unary(c, ND_F_SQUARE, x), axes);
    case PRODUCT:
        return nd_reduce(c, ND_PRODUCT, x, axes);
    case MEAN:
        return nd_mean(c, x, axes);
    case MAXIMUM:
        return nd_greatest(c, x, axes);
    case MINIMUM:
        return nd_least(c, x, axes);
    case NORM1:
        return nd_sum(c, nd_unary(c, ND_F_ABS, x), axes);
    case NORM2:
        return nd_norm2(c, x, axes);
    case LOG_SUM:
        return log_of_sum(c, nd_as_real(c, x), axes);
    default:
        return nd_log_sum_exp(c, nd_as_real(c, x), axes);
    }
}

static void return_folded(nd_call *c, nd_value x, nd_axes axes) {
    nd_return(c, nd_onnx_flag(c, "keepdims", true) ? x : nd_squeeze(c, x, axes));
}

static void reduce(nd_call *c) {
    nd_value x = c->in[0];
    nd_integers given = nd_onnx_list(c, 1, "axes");
    bool folds_none = given.count == 0 && nd_onnx_flag(c, "noop_with_empty_axes", false);
    nd_axes axes = folds_none ? 0 : nd_onnx_axis_set(c, given, x->rank);
    return_folded(c, nd_cast(c, folded(c, (folding)nd_onnx_variant(c), x, axes), x->dtype), axes);
}

#define REDUCTION(name, how, allowed)                                                            \
    ND_ONNX_RECORD(name, reduce, "data [axes]", "reduced", .variant = (how), .types = (allowed), \
                   .attributes = "axes:ints keepdims=0|1 noop_with_empty_axes=0|1", .wide = true)

static const nd_onnx_operator reductions[] = {
    REDUCTION(ReduceL1, NORM1, ND_NUMBERS),
    REDUCTION(ReduceL2, NORM2, ND_NUMBERS),
    REDUCTION(ReduceLogSum, LOG_SUM, ND_NUMBERS),
    REDUCTION(ReduceLogSumExp, LOG_SUM_EXP, ND_NUMBERS),
    REDUCTION(ReduceMax, MAXIMUM, ND_ANY_TYPE),
    REDUCTION(ReduceMean, MEAN, ND_NUMBERS),
    REDUCTION(ReduceMin, MINIMUM, ND_ANY_TYPE),
    REDUCTION(ReduceProd, PRODUCT, ND_NUMBERS),
    REDUCTION(ReduceSum, SUM, ND_NUMBERS),
    REDUCTION(ReduceSumSquare, SUM_OF_SQUARES, ND_NUMBERS),
};
ND_ONNX_TABLE(reductions);

static void find_extreme(nd_call *c) {
    nd_value x = c->in[0];
    int axis = nd_onnx_axis(c, 0, x->rank);
    int64_t last = x->shape[axis] - 1;
    bool backwards = nd_onnx_flag(c, "select_last_index", false);
    x = backwards ? nd_slice(c, x, axis, last, last + 1, -1) : x;
    nd_value found = nd_onnx_variant(c) == ND_MAXIMUM ? nd_argmax(c, x, ND_AXIS(axis))
                                                      : nd_argmin(c, x, ND_AXIS(axis));
    return_folded(c, backwards ? nd_sub(c, nd_integer(c, last), found) : found, ND_AXIS(axis));
}

#define SEARCH(name, reducer)                                                                 \
    ND_ONNX(name, find_extreme, "data", "reduced", .variant = (reducer), .types = ND_NUMBERS, \
            .attributes = "axis:int keepdims=0|1 select_last_index=0|1")
SEARCH(ArgMax, ND_MAXIMUM);
SEARCH(ArgMin, ND_MINIMUM);

/* ---- Running totals ---- */

static void accumulate(nd_call *c) {
    nd_value x = c->in[0];
    nd_scan_mode mode = {.reducer = (nd_reducer)nd_onnx_variant(c),
                         .exclusive = nd_onnx_flag(c, "exclusive", false),
                         .reverse = nd_onnx_flag(c, "reverse", false)};
    nd_return(
        c, nd_cast(c, nd_scan(c, x, nd_axis(c, nd_single_integer(c, 1), x->rank), mode), x->dtype));
}

#define ACCUMULATION(name, reducer)                                                     \
    ND_ONNX(name, accumulate, "x axis", "y", .variant = (reducer), .types = ND_NUMBERS, \
            .attributes = "exclusive=0|1 reverse=0|1")
ACCUMULATION(CumSum, ND_SUM);
ACCUMULATION(CumProd, ND_PRODUCT);

static nd_value log_add_exp(nd_call *c, nd_value x, nd_value y) {
    nd_value gap =
        nd_where(c, nd_equal(c, x, y), nd_real(c, 0), nd_unary(c, ND_F_ABS, nd_sub(c, x, y)));
    return nd_add(c, nd_maximum(c, x, y),
                  nd_unary(c, ND_F_SOFTPLUS, nd_unary(c, ND_F_NEGATE, gap)));
}

/* No one shift keeps every prefix in range, so each round doubles the span that a total covers. */
static void log_cumulative_sum_exp(nd_call *c) {
    nd_value totals = nd_copy(c, c->in[0], NULL);
    int axis = nd_onnx_axis(c, 0, totals->rank);
    int64_t size = totals->shape[axis];
    for (int64_t span = 1; span < size; span *= 2) {
        nd_value later = nd_slice(c, totals, axis, span, size - span, 1);
        nd_assign(c, later, log_add_exp(c, later, nd_slice(c, totals, axis, 0, size - span, 1)));
    }
    nd_return(c, totals);
}
ND_ONNX(LogCumSumExp, log_cumulative_sum_exp, "X", "Y", .attributes = "axis:int",
        .types = ND_FLOATS, .wide = true);
