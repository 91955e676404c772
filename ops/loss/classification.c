/* The losses that score predictions of classes. */
#include "ops/activations/softmax.h"
#include "ops/indexing/indices.h"
#include "ops/loss/weighting.h"
#include "ops/reduce/positions.h"
#include "ops/reduce/statistics.h"

static nd_value negated(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_NEGATE, x);
}

static nd_value complement(nd_call *c, nd_value x) {
    return nd_sub(c, nd_real(c, 1), x);
}

/* share * cost, where no share costs nothing even if the cost is infinite. */
static nd_value charged(nd_call *c, nd_value share, nd_value cost) {
    return nd_where(c, share, nd_mul(c, share, cost), nd_real(c, 0));
}

/* ---- Two classes ---- */

/* Labels 0 and 1 as -1 and 1. */
static nd_value signs(nd_call *c, nd_value labels) {
    return nd_sub(c, nd_mul(c, labels, nd_real(c, 2)), nd_real(c, 1));
}

static nd_value hinge_score(nd_call *c, nd_value logits, nd_value labels) {
    return nd_maximum(c, complement(c, nd_mul(c, signs(c, labels), logits)), nd_real(c, 0));
}

static nd_loss_slopes hinge_slopes(nd_call *c, nd_value logits, nd_value labels) {
    nd_value falling = negated(c, nd_unary(c, ND_F_SIGN, hinge_score(c, logits, labels)));
    nd_value for_logits = nd_mul(c, falling, signs(c, labels));
    return (nd_loss_slopes){for_logits, nd_mul(c, falling, nd_mul(c, logits, nd_real(c, 2)))};
}

static nd_value plus_epsilon(nd_call *c, nd_value chance) {
    return nd_add(c, chance, nd_real(c, nd_real_argument(c, 0)));
}

static nd_value surprise(nd_call *c, nd_value chance) {
    return negated(c, nd_unary(c, ND_F_LOG, plus_epsilon(c, chance)));
}

static nd_value log_score(nd_call *c, nd_value chances, nd_value labels) {
    nd_value if_true = charged(c, labels, surprise(c, chances));
    return nd_add(c, if_true,
                  charged(c, complement(c, labels), surprise(c, complement(c, chances))));
}

static nd_loss_slopes log_slopes(nd_call *c, nd_value chances, nd_value labels) {
    nd_value against = complement(c, chances);
    nd_value down = charged(c, labels, nd_unary(c, ND_F_RECIPROCAL, plus_epsilon(c, chances)));
    nd_value up =
        charged(c, complement(c, labels), nd_unary(c, ND_F_RECIPROCAL, plus_epsilon(c, against)));
    nd_value if_true = surprise(c, chances);
    nd_value for_labels = nd_sub(c, if_true, surprise(c, against));
    return (nd_loss_slopes){nd_sub(c, up, down), for_labels};
}

/* The labels moved toward an even spread over the classes, by the first real argument. */
static nd_value smoothed(nd_call *c, nd_value labels, int64_t classes) {
    double smoothing = nd_real_argument(c, 0);
    if (smoothing == 0) {
        return labels;
    }
    nd_value even = nd_real(c, smoothing / (double)nd_max(1, classes));
    return nd_add(c, nd_mul(c, labels, nd_real(c, 1 - smoothing)), even);
}

/* The slope for the labels, given that for the smoothed ones with its sign turned. */
static nd_value through_smoothing(nd_call *c, nd_value falling) {
    return nd_mul(c, falling, nd_real(c, nd_real_argument(c, 0) - 1));
}

/* Each class's share times its surprise. The two terms have one sign, so they cannot cancel. */
static nd_value binary_cross_entropy(nd_call *c, nd_value logits, nd_value truth,
                                     nd_value falsehood) {
    nd_value tail = nd_unary(c, ND_F_SOFTPLUS, negated(c, nd_unary(c, ND_F_ABS, logits)));
    nd_value if_true = nd_sub(c, tail, nd_minimum(c, logits, nd_real(c, 0)));
    nd_value if_false = nd_add(c, tail, nd_maximum(c, logits, nd_real(c, 0)));
    nd_value first = charged(c, truth, if_true);
    return nd_add(c, first, charged(c, falsehood, if_false));
}

static nd_value sigmoid_score(nd_call *c, nd_value logits, nd_value labels) {
    nd_value truth = smoothed(c, labels, 2);
    return binary_cross_entropy(c, logits, truth, complement(c, truth));
}

static nd_loss_slopes sigmoid_slopes(nd_call *c, nd_value logits, nd_value labels) {
    nd_value truth = smoothed(c, labels, 2);
    nd_value for_logits = nd_sub(c, nd_unary(c, ND_F_SIGMOID, logits), truth);
    return (nd_loss_slopes){for_logits, through_smoothing(c, logits)};
}

static void weighted_cross_entropy_with_logits(nd_call *c) {
    nd_value labels = c->in[0];
    nd_value logits = nd_cast(c, nd_input_of_shape(c, 1, ND_SHAPE_OF(labels)), labels->dtype);
    nd_value weights = c->in[2]->count == 1 ? nd_reshape(c, c->in[2], 0, NULL) : c->in[2];
    weights = nd_broadcast(c, nd_cast(c, weights, labels->dtype), ND_SHAPE_OF(labels));
    nd_value truth = nd_mul(c, labels, weights);
    nd_return(c, binary_cross_entropy(c, logits, truth, complement(c, labels)));
}
ND_OP(weighted_cross_entropy_with_logits,
      .summary = "The cross-entropy of sigmoid(logits), with a weight on the term for true labels.",
      .inputs = "labels logits weights", .outputs = "losses", .types = ND_FLOATS, .wide = true,
      .in_place = true);

/* ---- Many classes ---- */

static nd_value cross_entropy(nd_call *c, nd_value logits, nd_value labels, nd_axes classes) {
    return nd_sum(c, charged(c, labels, negated(c, nd_log_softmax(c, logits, classes))), classes);
}

/* The labels need not sum to 1. */
static nd_value cross_entropy_slope(nd_call *c, nd_value logits, nd_value labels, nd_axes classes) {
    nd_value mass = nd_sum(c, labels, classes);
    return nd_sub(c, nd_mul(c, nd_softmax(c, logits, classes), mass), labels);
}

static int last_axis(nd_call *c, int input) {
    return nd_input_of_rank(c, input, 1, ND_MAX_RANK)->rank - 1;
}

static nd_value softmax_score(nd_call *c, nd_value logits, nd_value labels) {
    int axis = last_axis(c, 0);
    return cross_entropy(c, logits, smoothed(c, labels, labels->shape[axis]), ND_AXIS(axis));
}

static nd_loss_slopes softmax_slopes(nd_call *c, nd_value logits, nd_value labels) {
    int axis = last_axis(c, 0);
    nd_value truth = smoothed(c, labels, labels->shape[axis]);
    nd_value for_logits = cross_entropy_slope(c, logits, truth, ND_AXIS(axis));
    return (nd_loss_slopes){for_logits,
                            through_smoothing(c, nd_log_softmax(c, logits, ND_AXIS(axis)))};
}

static const nd_loss hinge = {.score = hinge_score, .slopes = hinge_slopes};
static const nd_loss logarithmic = {.score = log_score, .slopes = log_slopes};
static const nd_loss sigmoid = {.score = sigmoid_score, .slopes = sigmoid_slopes};
static const nd_loss softmax = {
    .score = softmax_score, .slopes = softmax_slopes, .over_classes = true};

static const nd_op losses[] = {
    ND_LOSS_OPS("hinge_loss", hinge, "reduction", NULL,
                .summary = "max(0, 1 - (2 * labels - 1) * predictions), weighted and reduced."),
    ND_LOSS_OPS("log_loss", logarithmic, "reduction", "epsilon",
                .summary = "The binary cross-entropy of probabilities, weighted and reduced."),
    ND_LOSS_OPS("sigm_cross_entropy_loss", sigmoid, "reduction", "smoothing",
                .summary =
                    "The binary cross-entropy of sigmoid(predictions), weighted and reduced."),
    ND_LOSS_OPS(
        "softmax_cross_entropy_loss", softmax, "reduction", "smoothing",
        .summary =
            "The cross-entropy of softmax(predictions) along the last axis, weighted and reduced."),
};
ND_OP_TABLE(losses);

static nd_value dense_labels(nd_call *c) {
    return nd_cast(c, nd_input_of_shape(c, 1, ND_SHAPE_OF(c->in[0])), c->in[0]->dtype);
}

static nd_axes class_axis(nd_call *c) {
    return ND_AXIS(nd_axis(c, nd_integer_or(c, 0, -1), c->in[0]->rank));
}

static void softmax_cross_entropy_loss_with_logits(nd_call *c) {
    nd_axes classes = class_axis(c);
    nd_return(c, nd_squeeze(c, cross_entropy(c, c->in[0], dense_labels(c), classes), classes));
}
ND_OP(softmax_cross_entropy_loss_with_logits,
      .summary = "The cross-entropy of softmax(logits) along an axis, by default the last.",
      .inputs = "logits labels", .outputs = "losses", .integers = "[axis]", .types = ND_FLOATS,
      .wide = true);

static void softmax_cross_entropy_loss_with_logits_grad(nd_call *c) {
    nd_axes classes = class_axis(c);
    nd_return(c, cross_entropy_slope(c, c->in[0], dense_labels(c), classes));
    nd_return(c, negated(c, nd_log_softmax(c, c->in[0], classes)));
}
ND_OP(softmax_cross_entropy_loss_with_logits_grad,
      .summary = "The gradients of the sum of softmax_cross_entropy_loss_with_logits.",
      .inputs = "logits labels", .outputs = "logits_gradient labels_gradient", .integers = "[axis]",
      .types = ND_FLOATS, .wide = true);

/* The labels as checked positions along the logits' last axis, which they get with size 1. */
static nd_value sparse_labels(nd_call *c) {
    nd_value logits = nd_input_of_type(c, 1, ND_FLOATS);
    int axis = last_axis(c, 1);
    nd_input_of_shape(c, 0, axis, logits->shape);
    return nd_expand(c, nd_index_input(c, 0, 0, logits->shape[axis] - 1), axis);
}

static void sparse_softmax_cross_entropy_loss_with_logits(nd_call *c) {
    nd_value labels = sparse_labels(c);
    nd_axes classes = ND_AXIS(labels->rank - 1);
    nd_value logits = nd_widen(c, c->in[1]);
    nd_value scores = cross_entropy(c, logits, nd_is_at(c, logits, classes, labels), classes);
    nd_return(c, nd_cast(c, nd_squeeze(c, scores, classes), c->in[1]->dtype));
}
ND_OP(sparse_softmax_cross_entropy_loss_with_logits,
      .summary = "The cross-entropy of softmax(logits) along the last axis, with each label a "
                 "class's number.",
      .inputs = "labels logits", .outputs = "losses", .types = ND_NUMBERS);

static void sparse_softmax_cross_entropy_loss_with_logits_grad(nd_call *c) {
    nd_value labels = sparse_labels(c);
    nd_axes classes = ND_AXIS(labels->rank - 1);
    nd_value logits = nd_widen(c, c->in[1]);
    nd_value truth = nd_is_at(c, logits, classes, labels);
    nd_return(c, nd_cast(c, nd_sub(c, nd_softmax(c, logits, classes), truth), c->in[1]->dtype));
}
ND_OP(sparse_softmax_cross_entropy_loss_with_logits_grad,
      .summary = "The gradient of the sum of sparse_softmax_cross_entropy_loss_with_logits.",
      .inputs = "labels logits", .outputs = "logits_gradient", .types = ND_NUMBERS);
