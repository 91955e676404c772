/* The ops on means and variances. */
#include "ops/reduce/moments.h"

#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/reduce/statistics.h"

static void moments(nd_call *c) {
    nd_value x = c->in[0];
    nd_axes axes = nd_axis_set(c, nd_input_or_integers(c, 1, 0), x->rank);
    nd_axes dropped = nd_flag_or(c, 0, nd_real_or(c, 0, 0) != 0) ? 0 : axes;
    nd_dtype dtype = nd_is_float(x->dtype) ? x->dtype : ND_FLOAT32;
    nd_return(c, nd_cast(c, nd_squeeze(c, nd_mean(c, x, axes), dropped), dtype));
    nd_return(c, nd_cast(c, nd_squeeze(c, nd_variance(c, x, axes, false), dropped), dtype));
}
ND_OP(moments, .summary = "The mean and the uncorrected variance along some axes, by default all.",
      .inputs = "input [axes]", .outputs = "mean variance", .integers = "[axes...]",
      .reals = "[keep_axes]", .flags = "[keep_axes]", .types = ND_NUMBERS, .wide = true);

static void sufficient_statistics(nd_call *c) {
    nd_value x = c->in[0];
    nd_axes axes = nd_axis_set(c, nd_integers_of(c, 1), x->rank);
    bool shift_is_real = c->input_count < 3 && c->arguments->real_count > 0;
    nd_value shift = shift_is_real ? nd_cast(c, nd_real(c, nd_real_argument(c, 0)), x->dtype)
                                   : nd_optional_input(c, 2);
    if (shift != NULL) {
        x = nd_sub(c, x, nd_broadcast(c, nd_cast(c, shift, x->dtype), ND_SHAPE_OF(x)));
    }
    nd_return(c, nd_cast(c, nd_integer(c, nd_folded_count(x, axes)), x->dtype));
    nd_return(c, nd_squeeze(c, nd_sum(c, x, axes), axes));
    nd_return(c, nd_squeeze(c, nd_squared_norm(c, x, axes), axes));
    if (shift_is_real || (shift != NULL && nd_given_output(c, 3) != NULL)) {
        nd_return(c, shift);
    }
}
ND_OP(sufficient_statistics,
      .summary = "The count, sum and sum of squares of input - shift along some axes.",
      .inputs = "input axes [shift]", .outputs = "count sum squares [shift]", .reals = "[shift]",
      .types = ND_FLOATS, .wide = true);

static void normalize_moments(nd_call *c) {
    nd_value sum = nd_input_of_type(c, 1, ND_FLOATS);
    nd_value squares = nd_cast(c, nd_input_of_shape(c, 2, ND_SHAPE_OF(sum)), ND_FLOAT64);
    nd_value count = c->in[0]->count == 1 ? nd_reshape(c, c->in[0], 0, NULL)
                                          : nd_input_of_shape(c, 0, ND_SHAPE_OF(sum));
    nd_value mean = nd_div(c, nd_cast(c, sum, ND_FLOAT64), count);
    nd_value variance = nd_sub(c, nd_div(c, squares, count), nd_unary(c, ND_F_SQUARE, mean));
    nd_return(c, nd_cast(c, nd_add(c, mean, nd_real(c, nd_real_or(c, 0, 0))), sum->dtype));
    nd_return(c, nd_cast(c, variance, sum->dtype));
}
ND_OP(normalize_moments, .summary = "The mean and variance that sufficient statistics stand for.",
      .inputs = "count sum squares", .outputs = "mean variance", .reals = "[shift]",
      .types = ND_NUMBERS);

nd_standardized nd_standardize(nd_call *c, nd_value x, nd_axes axes) {
    nd_value deviations = nd_deviations(c, x, axes);
    nd_value variance = nd_mean(c, nd_unary(c, ND_F_SQUARE, deviations), axes);
    nd_value scale = nd_where(c, variance, nd_unary(c, ND_F_RSQRT, variance), nd_real(c, 0));
    return (nd_standardized){nd_mul(c, deviations, scale), scale};
}

nd_value nd_standardize_gradient(nd_call *c, nd_standardized forward, nd_value gradient,
                                 nd_axes axes) {
    nd_value stretch =
        nd_mul(c, forward.scores, nd_mean(c, nd_mul(c, gradient, forward.scores), axes));
    nd_value centred = nd_sub(c, gradient, nd_mean(c, gradient, axes));
    return nd_mul(c, nd_sub(c, centred, stretch), forward.scale);
}

static void standardize(nd_call *c) {
    nd_axes axes = nd_axis_set(c, nd_input_or_integers(c, 1, 0), c->in[0]->rank);
    nd_return(c, nd_standardize(c, c->in[0], axes).scores);
}
ND_OP(standardize,
      .summary = "(input - mean) / standard deviation along some axes, and 0 where it is constant.",
      .inputs = "input [axes]", .outputs = "output", .integers = "[axes...]", .types = ND_FLOATS,
      .wide = true, .in_place = true);

static void standardize_bp(nd_call *c) {
    nd_integers list = c->input_count > 2 ? nd_integers_of(c, 1) : nd_integers_from(c, 0);
    nd_axes axes = nd_axis_set(c, list, c->in[0]->rank);
    nd_value gradient = nd_incoming_gradient(c, c->input_count - 1, c->in[0]);
    nd_return(c, nd_standardize_gradient(c, nd_standardize(c, c->in[0], axes), gradient, axes));
}
ND_OP(standardize_bp, .summary = "The gradient of standardize.",
      .inputs = "input axes_or_gradient [gradient]", .outputs = "input_gradient",
      .integers = "[axes...]", .types = ND_FLOATS, .wide = true);
