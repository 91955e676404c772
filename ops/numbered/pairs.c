/* Composes the functions in pairs.h. Those of several roundings widen narrow floats first. */
#include "ops/numbered/pairs.h"

#include "libnd4j/trace.h"
#include "ops/conditions/conditions.h"
#include "ops/numbered/operands.h"
#include "ops/reduce/statistics.h"

nd_value nd_second(nd_call *c, nd_value x, nd_value y) {
    if (x->count == 0) {
        return x;
    }
    return y->count > x->count ? y : nd_broadcast(c, y, ND_SHAPE_OF(x));
}

/* The least signed integer has no positive counterpart, so those are ordered by -|x|. */
static nd_value is_smaller_in_size(nd_call *c, nd_value x, nd_value y) {
    nd_value x_size = nd_unary(c, ND_F_ABS, x);
    nd_value y_size = nd_unary(c, ND_F_ABS, y);
    if (nd_dtype_in(nd_promote(x->dtype, y->dtype), ND_INTEGERS & ~ND_UNSIGNED)) {
        return nd_less(c, nd_unary(c, ND_F_NEGATE, y_size), nd_unary(c, ND_F_NEGATE, x_size));
    }
    return nd_less(c, x_size, y_size);
}

/* x where it wins or is NaN, and otherwise y. */
static nd_value choose(nd_call *c, nd_value x_wins, nd_value x, nd_value y) {
    return nd_where(c, nd_binary(c, ND_F_OR, x_wins, nd_not_equal(c, x, x)), x, y);
}

nd_value nd_larger_in_size(nd_call *c, nd_value x, nd_value y) {
    return choose(c, is_smaller_in_size(c, y, x), x, y);
}

nd_value nd_smaller_in_size(nd_call *c, nd_value x, nd_value y) {
    return choose(c, is_smaller_in_size(c, x, y), x, y);
}

nd_value nd_replace_nan(nd_call *c, nd_value x, nd_value y) {
    return nd_where(c, nd_equal(c, x, x), x, y);
}

nd_value nd_power(nd_call *c, nd_value x, nd_value y) {
    if (y->rank == 0) {
        nd_wish_to_know(c, y);
    }
    if (y->source != ND_UNIFORM || y->dtype != x->dtype || y->rank != 0) {
        return nd_binary(c, ND_F_POW, x, y);
    }
    double exponent = nd_scalar_cast(y->constant, nd_compute_type(y->dtype), ND_FLOAT64).float64;
    if (exponent == 2) {
        return nd_unary(c, ND_F_SQUARE, x);
    }
    return exponent == 1 ? x : nd_binary(c, ND_F_POW, x, y);
}

/* x^0 is flat even at zero, where y x^(y - 1) is NaN. */
nd_value nd_power_derivative(nd_call *c, nd_value x, nd_value y) {
    nd_value exponent = nd_widen(c, y);
    nd_value power = nd_power(c, nd_widen(c, x), nd_sub(c, exponent, nd_integer(c, 1)));
    return nd_where(c, exponent, nd_mul(c, power, exponent), exponent);
}

nd_value nd_logarithm(nd_call *c, nd_value x, nd_value y) {
    nd_value of_base = nd_unary(c, ND_F_LOG, nd_as_real(c, y));
    return nd_div(c, nd_unary(c, ND_F_LOG, nd_as_real(c, x)), of_base);
}

nd_value nd_nearly_equal(nd_call *c, nd_value x, nd_value y) {
    return nd_meets(c, x, ND_IS_NEAR, y, 1e-12);
}

static nd_value absolute_error(nd_call *c, nd_value x, nd_value y) {
    return nd_unary(c, ND_F_ABS, nd_sub(c, nd_as_real(c, x), nd_as_real(c, y)));
}

nd_value nd_relative_error(nd_call *c, nd_value x, nd_value y) {
    nd_value x_size = nd_unary(c, ND_F_ABS, nd_as_real(c, x));
    nd_value y_size = nd_unary(c, ND_F_ABS, nd_as_real(c, y));
    nd_value error = nd_div(c, absolute_error(c, x, y), nd_add(c, x_size, y_size));
    return nd_where(c, nd_equal(c, x, y), nd_real(c, 0), error);
}

nd_value nd_error_exceeds(nd_call *c, nd_value x, nd_value y) {
    nd_value relative = nd_less(c, nd_real(c, nd_real_argument(c, 0)), nd_relative_error(c, x, y));
    nd_value absolute =
        nd_less_or_equal(c, nd_real(c, nd_real_or(c, 1, 0)), absolute_error(c, x, y));
    return nd_binary(c, ND_F_AND, relative, absolute);
}

nd_value nd_truth(nd_call *c, nd_value x) {
    double falsehood = nd_real_or(c, 0, 0);
    return falsehood == 0 ? x : nd_not_equal(c, x, nd_real(c, falsehood));
}

nd_value nd_both_true(nd_call *c, nd_value x, nd_value y) {
    return nd_binary(c, ND_F_AND, nd_truth(c, x), nd_truth(c, y));
}

nd_value nd_either_true(nd_call *c, nd_value x, nd_value y) {
    return nd_binary(c, ND_F_OR, nd_truth(c, x), nd_truth(c, y));
}

nd_value nd_one_true(nd_call *c, nd_value x, nd_value y) {
    return nd_binary(c, ND_F_XOR, nd_truth(c, x), nd_truth(c, y));
}

nd_value nd_scale_and_add(nd_call *c, nd_value x, nd_value y) {
    nd_value scaled = nd_mul(c, nd_widen(c, x), nd_real(c, nd_real_argument(c, 0)));
    return nd_add(c, scaled, nd_widen(c, y));
}

nd_value nd_pair_meets(nd_call *c, nd_value x, nd_value y) {
    nd_condition condition = nd_condition_numbered(c, nd_real_argument(c, 2));
    return nd_meets(c, x, condition, y, nd_real_argument(c, 1));
}

nd_value nd_replace_where_x_meets(nd_call *c, nd_value x, nd_value y) {
    return nd_where(c, nd_meets_arguments(c, x, 2), y, x);
}

nd_value nd_replace_where_y_meets(nd_call *c, nd_value x, nd_value y) {
    return nd_where(c, nd_meets_arguments(c, y, 2), y, x);
}
