/* The losses that measure how far predictions are from numbers. */
#include "ops/loss/weighting.h"
#include "ops/reduce/statistics.h"

/* The slopes of a score that depends only on predictions - labels. */
static nd_loss_slopes opposed(nd_call *c, nd_value slope) {
    return (nd_loss_slopes){slope, nd_unary(c, ND_F_NEGATE, slope)};
}

static nd_value absolute_score(nd_call *c, nd_value predictions, nd_value labels) {
    return nd_unary(c, ND_F_ABS, nd_sub(c, predictions, labels));
}

static nd_loss_slopes absolute_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    return opposed(c, nd_unary(c, ND_F_SIGN, nd_sub(c, predictions, labels)));
}

static nd_value squared_score(nd_call *c, nd_value predictions, nd_value labels) {
    return nd_unary(c, ND_F_SQUARE, nd_sub(c, predictions, labels));
}

static nd_loss_slopes squared_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    return opposed(c, nd_mul(c, nd_sub(c, predictions, labels), nd_real(c, 2)));
}

static nd_value huber_slope(nd_call *c, nd_value error) {
    double delta = nd_real_within(c, 0, 0, INFINITY);
    return nd_map(c, ND_F_CLAMP, error, nd_real(c, -delta), nd_real(c, delta));
}

static nd_value huber_score(nd_call *c, nd_value predictions, nd_value labels) {
    nd_value error = nd_sub(c, predictions, labels);
    nd_value slope = huber_slope(c, error);
    return nd_mul(c, slope, nd_sub(c, error, nd_mul(c, slope, nd_real(c, 0.5))));
}

static nd_loss_slopes huber_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    return opposed(c, huber_slope(c, nd_sub(c, predictions, labels)));
}

static nd_axes example_axes(nd_value x) {
    return nd_all_axes(x->rank) & ~ND_AXIS(0);
}

/* ND4J's score is twice the mean over pairs of their errors' squared difference, which comes to
 * four times the errors' corrected variance. */
static nd_value pairwise_factor(nd_call *c, nd_value x, double times) {
    return nd_real(c, 4 * times / (double)nd_max(1, nd_folded_count(x, example_axes(x)) - 1));
}

static nd_value pairwise_deviations(nd_call *c, nd_value predictions, nd_value labels) {
    return nd_deviations(c, nd_sub(c, predictions, labels), example_axes(labels));
}

static nd_value pairwise_score(nd_call *c, nd_value predictions, nd_value labels) {
    nd_value squares =
        nd_squared_norm(c, pairwise_deviations(c, predictions, labels), example_axes(labels));
    return nd_mul(c, squares, pairwise_factor(c, labels, 1));
}

static nd_loss_slopes pairwise_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    return opposed(
        c, nd_mul(c, pairwise_deviations(c, predictions, labels), pairwise_factor(c, labels, 2)));
}

static nd_value cosine_score(nd_call *c, nd_value predictions, nd_value labels) {
    nd_axes axis = ND_AXIS(nd_axis(c, nd_integer_argument(c, 1), labels->rank));
    return nd_sub(c, nd_real(c, 1), nd_sum(c, nd_mul(c, predictions, labels), axis));
}

static nd_loss_slopes cosine_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    nd_value slope = nd_unary(c, ND_F_NEGATE, labels);
    return (nd_loss_slopes){slope, nd_unary(c, ND_F_NEGATE, predictions)};
}

static bool adds_factorial(const nd_call *c) {
    return nd_integer_or(c, 1, 0) != 0;
}

/* The full loss adds Stirling's approximation of log(labels!), or the exact 0 for a count of 0. */
static nd_value poisson_score(nd_call *c, nd_value predictions, nd_value labels) {
    const double half_log_two_pi = 0.9189385332046727;
    nd_value score = nd_sub(c, nd_unary(c, ND_F_EXP, predictions), nd_mul(c, predictions, labels));
    if (!adds_factorial(c)) {
        return score;
    }
    nd_value growth = nd_mul(c, nd_add(c, labels, nd_real(c, 0.5)), nd_unary(c, ND_F_LOG, labels));
    nd_value stirling = nd_add(c, nd_sub(c, growth, labels), nd_real(c, half_log_two_pi));
    return nd_add(c, score, nd_where(c, labels, stirling, nd_real(c, 0)));
}

static nd_loss_slopes poisson_slopes(nd_call *c, nd_value predictions, nd_value labels) {
    nd_value stirling = nd_real(c, 0);
    if (adds_factorial(c)) {
        nd_value slope =
            nd_add(c, nd_unary(c, ND_F_LOG, labels), nd_div(c, nd_real(c, 0.5), labels));
        stirling = nd_where(c, labels, slope, stirling);
    }
    nd_value for_predictions = nd_sub(c, nd_unary(c, ND_F_EXP, predictions), labels);
    return (nd_loss_slopes){for_predictions, nd_sub(c, stirling, predictions)};
}

static const nd_loss absolute = {.score = absolute_score, .slopes = absolute_slopes};
static const nd_loss squared = {.score = squared_score, .slopes = squared_slopes};
static const nd_loss huber = {.score = huber_score, .slopes = huber_slopes};
static const nd_loss pairwise = {.score = pairwise_score, .slopes = pairwise_slopes};
static const nd_loss cosine = {.score = cosine_score, .slopes = cosine_slopes};
static const nd_loss poisson = {.score = poisson_score, .slopes = poisson_slopes};

static const nd_op losses[] = {
    ND_LOSS_OPS("absolute_difference_loss", absolute, "reduction", NULL,
                .summary = "abs(predictions - labels). Reduction 0 is none, 1 the sum, 2 the mean "
                           "by weight and 3 the mean by nonzero weights."),
    ND_LOSS_OPS("mean_sqerr_loss", squared, "reduction", NULL,
                .summary = "(predictions - labels)^2, weighted and reduced."),
    ND_LOSS_OPS("huber_loss", huber, "reduction", "delta",
                .summary =
                    "Half the squared error up to delta and linear beyond, weighted and reduced."),
    ND_LOSS_OPS("mean_pairwssqerr_loss", pairwise, "reduction", NULL,
                .summary = "The squared differences between the errors within each example, "
                           "weighted and reduced."),
    ND_LOSS_OPS(
        "cosine_distance_loss", cosine, "reduction axis", NULL,
        .summary =
            "1 - sum(predictions * labels) along an axis of unit vectors, weighted and reduced."),
    ND_LOSS_OPS("log_poisson_loss", poisson, "reduction [full]", NULL, .in_place = true,
                .summary = "exp(predictions) - labels * predictions, weighted and reduced. The "
                           "full loss adds log(labels!)."),
};
ND_OP_TABLE(losses);

static void l2_loss(nd_call *c) {
    nd_axes all = nd_all_axes(c->in[0]->rank);
    nd_return(c, nd_mul(c, nd_squeeze(c, nd_squared_norm(c, c->in[0], all), all), nd_real(c, 0.5)));
}
ND_OP(l2_loss, .summary = "Half the sum of squares.", .inputs = "input", .outputs = "loss",
      .types = ND_FLOATS, .wide = true);
