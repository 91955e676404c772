/* Means, variances, norms and logical folds. */
#include "ops/reduce/statistics.h"

#include <math.h>

int64_t nd_folded_count(nd_value x, nd_axes axes) {
    int64_t count = x->rank == 0 ? x->count : 1;
    for (int axis = 0; axis < x->rank; axis++) {
        count *= (axes & ND_AXIS(axis)) != 0 ? x->shape[axis] : 1;
    }
    return count;
}

static nd_dtype real_type(nd_value x) {
    return nd_is_float(x->dtype) ? nd_compute_type(x->dtype) : ND_FLOAT64;
}

nd_value nd_as_real(nd_call *c, nd_value x) {
    return nd_cast(c, x, real_type(x));
}

nd_value nd_full_like_fold(nd_call *c, nd_value number, nd_value x, nd_axes axes) {
    int64_t shape[ND_MAX_RANK] = {0};
    for (int axis = 0; axis < x->rank; axis++) {
        shape[axis] = (axes & ND_AXIS(axis)) != 0 ? 1 : x->shape[axis];
    }
    return nd_full(c, number, x->dtype, x->rank, shape);
}

nd_value nd_reduce_or(nd_call *c, nd_reducer reducer, nd_value x, nd_axes axes, int64_t fallback) {
    return nd_folded_count(x, axes) > 0 ? nd_reduce(c, reducer, x, axes)
                                        : nd_full_like_fold(c, nd_integer(c, fallback), x, axes);
}

static nd_value extreme(nd_call *c, nd_reducer reducer, nd_value x, nd_axes axes) {
    if (nd_folded_count(x, axes) > 0 || x->dtype == ND_BOOL) {
        return nd_reduce_or(c, reducer, x, axes, reducer == ND_MINIMUM);
    }
    return nd_full_like_fold(c, nd_real(c, reducer == ND_MAXIMUM ? -INFINITY : INFINITY), x, axes);
}

nd_value nd_greatest(nd_call *c, nd_value x, nd_axes axes) {
    return extreme(c, ND_MAXIMUM, x, axes);
}

nd_value nd_least(nd_call *c, nd_value x, nd_axes axes) {
    return extreme(c, ND_MINIMUM, x, axes);
}

nd_value nd_product_along(nd_call *c, nd_value x, nd_axes axes) {
    return nd_reduce(c, ND_PRODUCT, x, axes);
}

nd_value nd_any(nd_call *c, nd_value x, nd_axes axes) {
    return nd_reduce_or(c, ND_MAXIMUM, nd_cast(c, x, ND_BOOL), axes, 0);
}

nd_value nd_all(nd_call *c, nd_value x, nd_axes axes) {
    return nd_reduce_or(c, ND_MINIMUM, nd_cast(c, x, ND_BOOL), axes, 1);
}

nd_value nd_mean(nd_call *c, nd_value x, nd_axes axes) {
    nd_value count = nd_real(c, (double)nd_folded_count(x, axes));
    nd_value terms = x->dtype == ND_BOOL ? x : nd_as_real(c, x);
    return nd_div(c, nd_as_real(c, nd_sum(c, terms, axes)), count);
}

/* Measured from the first element, so that a large mean is not rounded before it is taken off. */
nd_value nd_deviations(nd_call *c, nd_value x, nd_axes axes) {
    nd_value first = x;
    for (int axis = 0; axis < x->rank && x->count > 0; axis++) {
        first = (axes & ND_AXIS(axis)) != 0 ? nd_slice(c, first, axis, 0, 1, 1) : first;
    }
    nd_value shifted = nd_sub(c, nd_as_real(c, x), nd_as_real(c, first));
    return nd_sub(c, shifted, nd_mean(c, shifted, axes));
}

/* In float64, since a mean rounded to float32 can be further off than the values are spread. */
static nd_value exact_variance(nd_call *c, nd_value x, nd_axes axes, bool corrected) {
    int64_t count = nd_folded_count(x, axes);
    int64_t divisor = corrected && count > 1 ? count - 1 : count;
    nd_value deviations =
        nd_sub(c, nd_cast(c, x, ND_FLOAT64), nd_mean(c, nd_cast(c, x, ND_FLOAT64), axes));
    return nd_div(c, nd_squared_norm(c, deviations, axes), nd_real(c, (double)divisor));
}

nd_value nd_variance(nd_call *c, nd_value x, nd_axes axes, bool corrected) {
    return nd_cast(c, exact_variance(c, x, axes, corrected), real_type(x));
}

nd_value nd_standard_deviation(nd_call *c, nd_value x, nd_axes axes, bool corrected) {
    return nd_cast(c, nd_unary(c, ND_F_SQRT, exact_variance(c, x, axes, corrected)), real_type(x));
}

nd_value nd_norm1(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sum(c, nd_unary(c, ND_F_ABS, nd_as_real(c, x)), axes);
}

nd_value nd_squared_norm(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sum(c, nd_unary(c, ND_F_SQUARE, nd_as_real(c, x)), axes);
}

nd_value nd_norm2(nd_call *c, nd_value x, nd_axes axes) {
    return nd_unary(c, ND_F_SQRT, nd_squared_norm(c, x, axes));
}

nd_value nd_max_norm(nd_call *c, nd_value x, nd_axes axes) {
    return nd_reduce_or(c, ND_MAXIMUM, nd_unary(c, ND_F_ABS, nd_as_real(c, x)), axes, 0);
}
