/* The reduce_* ops and their gradients. */
#include "ops/activations/softmax.h"
#include "ops/arguments.h"
#include "ops/reduce/positions.h"
#include "ops/reduce/statistics.h"

#include <math.h>

/* A flag, which may also come as a real argument. */
static bool option(const nd_call *c, int index) {
    return nd_flag_or(c, index, c->arguments->flag_count == 0 && nd_real_or(c, index, 0) != 0);
}

static nd_axes axes_at(nd_call *c, int input) {
    return nd_axis_set(c, nd_input_or_integers(c, input, 0), c->in[0]->rank);
}

/* ---- Forward ---- */

typedef struct reduction {
    nd_value (*fold)(nd_call *c, nd_value x, nd_axes axes);
} reduction;

static void return_fold(nd_call *c, nd_value folded, nd_axes axes, bool keep_axes) {
    nd_value result = keep_axes ? folded : nd_squeeze(c, folded, axes);
    nd_return(c, nd_given_output(c, 0) != NULL ? result : nd_cast(c, result, c->in[0]->dtype));
}

static void run_reduction(nd_call *c) {
    const reduction *row = c->op->data;
    nd_axes axes = axes_at(c, 1);
    return_fold(c, row->fold(c, c->in[0], axes), axes, option(c, 0));
}

static nd_value sum(nd_call *c, nd_value x, nd_axes axes) {
    return nd_sum(c, x, axes);
}

static nd_value variance(nd_call *c, nd_value x, nd_axes axes) {
    return nd_variance(c, x, axes, option(c, 1));
}

static nd_value standard_deviation(nd_call *c, nd_value x, nd_axes axes) {
    return nd_standard_deviation(c, x, axes, option(c, 1));
}

static nd_value log_sum_exp(nd_call *c, nd_value x, nd_axes axes) {
    return nd_log_sum_exp(c, nd_widen(c, x), axes);
}

#define KEEP "[keep_axes]"
#define KEEP_AND_CORRECT "[keep_axes] [corrected]"

#define REDUCTION(op_name, function, allowed, options, text)                                  \
    {                                                                                         \
        .name = (op_name), .run = run_reduction, .data = &(const reduction){function},        \
        .summary = text " along some axes, by default all.", .inputs = "input [axes]",        \
        .outputs = "output", .integers = "[axes...]", .reals = (options), .flags = (options), \
        .types = (allowed)                                                                    \
    }

static const nd_op reductions[] = {
    REDUCTION("reduce_sum", sum, ND_ANY_TYPE, KEEP, "The sum"),
    REDUCTION("reduce_prod", nd_product_along, ND_NUMBERS, KEEP, "The product"),
    REDUCTION("reduce_max", nd_greatest, ND_ANY_TYPE, KEEP, "The maximum"),
    REDUCTION("reduce_min", nd_least, ND_ANY_TYPE, KEEP, "The minimum"),
    REDUCTION("reduce_mean", nd_mean, ND_FLOATS, KEEP, "The mean"),
    REDUCTION("reduce_variance", variance, ND_FLOATS, KEEP_AND_CORRECT, "The variance"),
    REDUCTION("reduce_stdev", standard_deviation, ND_FLOATS, KEEP_AND_CORRECT,
              "The standard deviation"),
    REDUCTION("reduce_norm1", nd_norm1, ND_FLOATS, KEEP, "The sum of absolute values"),
    REDUCTION("reduce_norm2", nd_norm2, ND_FLOATS, KEEP, "The Euclidean norm"),
    REDUCTION("reduce_sqnorm", nd_squared_norm, ND_FLOATS, KEEP, "The sum of squares"),
    REDUCTION("reduce_norm_max", nd_max_norm, ND_FLOATS, KEEP, "The greatest absolute value"),
    REDUCTION("reduce_logsumexp", log_sum_exp, ND_FLOATS, KEEP, "log(sum(exp(input)))"),
};
ND_OP_TABLE(reductions);

static void norm(nd_call *c) {
    static const reduction modes[] = {
        {nd_norm2}, {nd_norm2}, {nd_norm1}, {nd_norm2}, {nd_max_norm}};
    double mode = nd_real_argument(c, 0);
    nd_require(c, mode >= 0 && mode <= 4 && mode == floor(mode),
               "mode is %g, but must be 0, 1, 2, 3 or 4", mode);
    nd_axes axes = axes_at(c, 1);
    return_fold(c, modes[(int)mode].fold(c, c->in[0], axes), axes, false);
}
ND_OP(norm,
      .summary = "A norm along some axes: mode 2 sums absolute values, 4 takes their maximum, and "
                 "0, 1 and 3 are Euclidean.",
      .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]", .reals = "mode",
      .types = ND_FLOATS);

/* ---- Backward ---- */

/* The gradient for a fold, with or without the folded axes, under a shape that has them. */
static nd_value folded_gradient(nd_call *c, int index, nd_axes axes) {
    nd_value model = nd_full_like_fold(c, nd_integer(c, 0), c->in[0], axes);
    nd_value gradient = c->in[index];
    nd_require(c, gradient->count == model->count || gradient->count == 1,
               "gradient has shape %s, but the reduction of shape %s has shape %s",
               ND_SHAPE_TEXT(gradient), ND_SHAPE_TEXT(c->in[0]), ND_SHAPE_TEXT(model));
    int rank = gradient->count == model->count ? model->rank : 0;
    return nd_cast(c, nd_reshape(c, gradient, rank, model->shape), model->dtype);
}

typedef struct backward {
    nd_value (*spread)(nd_call *c, nd_value x, nd_axes axes, nd_value gradient);
} backward;

static void run_backward(nd_call *c) {
    const backward *row = c->op->data;
    nd_value x = c->in[0];
    nd_axes axes = axes_at(c, 2);
    nd_return(c, x->count == 0 ? x : row->spread(c, x, axes, folded_gradient(c, 1, axes)));
}

static nd_value of_sum(nd_call *c, nd_value x, nd_axes axes __attribute__((unused)),
                       nd_value gradient) {
    return nd_broadcast(c, gradient, ND_SHAPE_OF(x));
}

static nd_value of_mean(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return of_sum(c, x, axes, nd_div(c, gradient, nd_real(c, (double)nd_folded_count(x, axes))));
}

/* Each element gets the product of the others, which is zero if any of them is. */
static nd_value of_product(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    nd_value is_zero = nd_unary(c, ND_F_NOT, x);
    nd_value factors = nd_where(c, is_zero, nd_integer(c, 1), x);
    nd_value others = nd_div(c, nd_mul(c, nd_product_along(c, factors, axes), gradient), factors);
    nd_value zeros = nd_cast(c, nd_sum(c, is_zero, axes), x->dtype);
    return nd_where(c, nd_equal(c, zeros, is_zero), others, nd_integer(c, 0));
}

static nd_value only_at(nd_call *c, nd_value x, nd_axes axes, nd_value found, nd_value gradient) {
    return nd_where(c, nd_is_at(c, x, axes, found), gradient, nd_integer(c, 0));
}

static nd_value of_maximum(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return only_at(c, x, axes, nd_argmax(c, x, axes), gradient);
}

static nd_value of_minimum(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return only_at(c, x, axes, nd_argmin(c, x, axes), gradient);
}

static nd_value of_norm1(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return nd_mul(c, nd_unary(c, ND_F_SIGN, x), of_sum(c, x, axes, gradient));
}

static nd_value of_max_norm(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return of_norm1(c, x, axes, of_maximum(c, nd_unary(c, ND_F_ABS, x), axes, gradient));
}

static nd_value of_squared_norm(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    return nd_mul(c, x, of_sum(c, x, axes, nd_mul(c, gradient, nd_real(c, 2))));
}

/* At the origin, where a norm has a corner, it is zero. */
static nd_value of_norm2(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    nd_value length = nd_norm2(c, x, axes);
    return nd_mul(c, x, nd_where(c, length, nd_div(c, gradient, length), nd_real(c, 0)));
}

static double variance_divisor(const nd_call *c, nd_value x, nd_axes axes) {
    return (double)nd_max(1, nd_folded_count(x, axes) - option(c, 1));
}

static nd_value of_variance(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    nd_value share = nd_div(c, gradient, nd_real(c, variance_divisor(c, x, axes)));
    return of_squared_norm(c, nd_deviations(c, x, axes), axes, share);
}

static nd_value of_standard_deviation(nd_call *c, nd_value x, nd_axes axes, nd_value gradient) {
    nd_value share = nd_div(c, gradient, nd_real(c, sqrt(variance_divisor(c, x, axes))));
    return of_norm2(c, nd_deviations(c, x, axes), axes, share);
}

#define GRADIENT(forward, function, options, note)                                         \
    {                                                                                      \
        .name = forward "_bp", .run = run_backward, .data = &(const backward){function},   \
        .summary = "The gradient of " forward "." note, .inputs = "input gradient [axes]", \
        .outputs = "input_gradient", .integers = "[axes...]", .reals = (options),          \
        .flags = (options), .types = ND_FLOATS, .wide = true                               \
    }
#define TIES " A tie goes to the first."

static const nd_op gradients[] = {
    GRADIENT("reduce_sum", of_sum, KEEP, ""),
    GRADIENT("reduce_prod", of_product, KEEP, ""),
    GRADIENT("reduce_max", of_maximum, KEEP, TIES),
    GRADIENT("reduce_min", of_minimum, KEEP, TIES),
    GRADIENT("reduce_mean", of_mean, KEEP, ""),
    GRADIENT("reduce_variance", of_variance, KEEP_AND_CORRECT, ""),
    GRADIENT("reduce_stdev", of_standard_deviation, KEEP_AND_CORRECT, ""),
    GRADIENT("reduce_norm1", of_norm1, KEEP, ""),
    GRADIENT("reduce_norm2", of_norm2, KEEP, ""),
    GRADIENT("reduce_sqnorm", of_squared_norm, KEEP, ""),
    GRADIENT("reduce_norm_max", of_max_norm, KEEP, TIES),
};
ND_OP_TABLE(gradients);

static void reduce_dot_bp(nd_call *c) {
    nd_value x = c->in[0];
    nd_value y = nd_input_of_shape(c, 1, ND_SHAPE_OF(x));
    nd_value gradient = folded_gradient(c, 2, axes_at(c, 3));
    nd_return(c, nd_cast(c, nd_mul(c, y, gradient), x->dtype));
    nd_return(c, nd_cast(c, nd_mul(c, x, gradient), y->dtype));
}
ND_OP(reduce_dot_bp, .summary = "The gradients of sum(x * y) along some axes.",
      .inputs = "x y gradient [axes]", .outputs = "x_gradient y_gradient", .integers = "[axes...]",
      .flags = KEEP, .types = ND_FLOATS);
