/* The numbered ops that fold axes of one array: the four reduce kinds, indexreduce and
 * summarystats. */
#include "ops/numbered/operands.h"
#include "ops/reduce/positions.h"
#include "ops/reduce/statistics.h"

typedef struct reduction {
    nd_value (*fold)(nd_call *c, nd_value x, nd_axes axes);
    nd_formula first; /* applied to each element beforehand */
} reduction;

static void finish(nd_call *c, nd_value x, nd_dtype dtype) {
    const reduction *row = c->op->data;
    nd_axes axes = nd_numbered_axes(c, x);
    nd_value terms = row->first == ND_F_COPY ? x : nd_unary(c, row->first, x);
    nd_return_folded(c, row->fold(c, terms, axes), axes, dtype);
}

static void run_same(nd_call *c) {
    finish(c, nd_reduction_input(c, 0), c->in[0]->dtype);
}

static void run_real(nd_call *c) {
    finish(c, nd_real_for_z(c, nd_reduction_input(c, 0)), nd_real_result_type(c));
}

static void run_test(nd_call *c) {
    finish(c, nd_reduction_input(c, 0), ND_BOOL);
}

static void run_count(nd_call *c) {
    finish(c, nd_reduction_input(c, 0), ND_INT64);
}

static void run_matches(nd_call *c) {
    finish(c, nd_meets_arguments(c, nd_reduction_input(c, 0), 1), ND_INT64);
}

static nd_value sum(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sum(c, x, axes);
}

static nd_value count_nonzero(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sum(c, nd_cast(c, x, ND_BOOL), axes);
}

/* An outcome that never happens adds nothing. */
static nd_value entropy(nd_call *c, nd_value x, nd_axes axes) {
    nd_value terms = nd_where(c, x, nd_mul(c, x, nd_unary(c, ND_F_LOG, x)), x);
    return nd_sub(c, nd_real(c, 0), nd_sum(c, terms, axes));
}

static nd_value log_entropy(nd_call *c, nd_value x, nd_axes axes) {
    return nd_unary(c, ND_F_LOG, entropy(c, x, axes));
}

static nd_value entropy_in_bits(nd_call *c, nd_value x, nd_axes axes) {
    const double ln2 = 0.6931471805599453;
    return nd_div(c, entropy(c, x, axes), nd_real(c, ln2));
}

static nd_value variance(nd_call *c, nd_value x, nd_axes axes) {
    return nd_variance(c, x, axes, nd_flag_or(c, 1, false));
}

static nd_value standard_deviation(nd_call *c, nd_value x, nd_axes axes) {
    return nd_standard_deviation(c, x, axes, nd_flag_or(c, 1, false));
}

#define FOLD(kind, run, real_names, flag_names, number, name, function, formula) \
    ND_NUMBERED(kind, number, name, run, .inputs = "x", .integers = "[axes...]", \
                .reals = (real_names), .flags = (flag_names),                    \
                .data = &(const reduction){(function), ND_F_##formula})
#define PLAIN(kind, run, ...) FOLD(kind, run, NULL, "[keep_axes]", __VA_ARGS__)

#define SAME(...) PLAIN("reduce_same", run_same, __VA_ARGS__)
#define REAL(...) PLAIN("reduce_float", run_real, __VA_ARGS__)
#define TEST(...) PLAIN("reduce_bool", run_test, __VA_ARGS__)
#define COUNT(...) PLAIN("reduce_long", run_count, __VA_ARGS__)
#define POSITION(...) PLAIN("indexreduce", run_count, __VA_ARGS__)
#define MATCHES(kind, ...) \
    FOLD(kind, run_matches, "compare epsilon mode", "[keep_axes]", __VA_ARGS__)
#define SPREAD(...) FOLD("summarystats", run_real, NULL, "[keep_axes] [corrected]", __VA_ARGS__)

static const nd_op reductions[] = {
    SAME(0, "reduce_sum", sum, COPY),
    SAME(1, "reduce_max", nd_greatest, COPY),
    SAME(2, "reduce_min", nd_least, COPY),
    SAME(3, "reduce_prod", nd_product_along, COPY),
    SAME(4, "asum", sum, ABS),
    SAME(5, "amax", nd_greatest, ABS),
    SAME(6, "amin", nd_least, ABS),

    REAL(0, "reduce_mean", nd_mean, COPY),
    REAL(1, "amean", nd_mean, ABS),
    REAL(2, "reduce_norm1", nd_norm1, COPY),
    REAL(3, "reduce_norm2", nd_norm2, COPY),
    REAL(4, "reduce_normmax", nd_max_norm, COPY),
    REAL(7, "reduce_sqnorm", nd_squared_norm, COPY),
    REAL(8, "entropy", entropy, COPY),
    REAL(9, "logentropy", log_entropy, COPY),
    REAL(10, "shannonentropy", entropy_in_bits, COPY),

    TEST(0, "any", nd_any, COPY),
    TEST(1, "all", nd_all, COPY),
    TEST(4, "hasnan", nd_any, IS_NAN),
    TEST(5, "hasinf", nd_any, IS_INF),

    COUNT(0, "countNonZero", count_nonzero, COPY),
    COUNT(1, "countZero", sum, NOT),
    MATCHES("reduce_long", 2, "match_condition", sum, COPY),

    POSITION(0, "imax", nd_argmax, COPY),
    POSITION(1, "imin", nd_argmin, COPY),
    POSITION(2, "iamax", nd_argmax_of_sizes, COPY),
    POSITION(3, "iamin", nd_argmin_of_sizes, COPY),
    MATCHES("indexreduce", 4, "first_index", nd_first_true, COPY),
    MATCHES("indexreduce", 5, "last_index", nd_last_true, COPY),

    SPREAD(0, "var", variance, COPY),
    SPREAD(1, "std", standard_deviation, COPY),
};
ND_OP_TABLE(reductions);
