/* The loss of connectionist temporal classification, and its gradient. */
#include "libnd4j/bodies.h"
#include "libnd4j/scatter.h"
#include "ops/activations/softmax.h"
#include "ops/arguments.h"

#define ND_BODY_FILE "loops/bodies/alignment.h"
#include "loops/bodies/instances.h"

ND_BODY(fill_lattice, alignment_settings);
ND_BODY(alignment_gradient, alignment_settings);

enum {
    LABELS,
    LOGITS,
    LABEL_COUNTS,
    FRAME_COUNTS
};

typedef struct alignments {
    alignment_settings settings;
    nd_value fractions;
    nd_value exponents;
    nd_value labels;
    nd_value label_counts;
    nd_value frame_counts;
    nd_value lattices;
    nd_value wholes;
} alignments;

static nd_value read_counts(nd_call *c, int input, int64_t batch, int64_t most) {
    nd_value counts = nd_cast(c, nd_input_of_shape(c, input, ND_SHAPE(batch)), ND_INT64);
    nd_require_indices(c, nd_input_name(c, input), counts, 0, most);
    return counts;
}

static const double log_of_2 = 0.69314718055994531;

/* The softmax, as fraction * 2^exponent so that no chance underflows. */
static void split_chances(nd_call *c, nd_value logits, alignments *all) {
    nd_value logs = nd_div(c, nd_log_softmax(c, logits, ND_AXIS(2)), nd_real(c, log_of_2));
    all->exponents = nd_unary(c, ND_F_FLOOR, logs);
    nd_value rest =
        nd_where(c, nd_unary(c, ND_F_IS_INF, logs), nd_real(c, 0), nd_sub(c, logs, all->exponents));
    all->fractions = nd_unary(c, ND_F_EXP, nd_mul(c, rest, nd_real(c, log_of_2)));
}

/* The loss needs only the last row of one direction's lattice. */
static alignments align(nd_call *c, bool for_gradient) {
    nd_input_of_type(c, LOGITS, ND_FLOATS);
    nd_value logits = nd_widen(c, nd_input_of_rank(c, LOGITS, 3, 3));
    int64_t batch = logits->shape[0];
    int64_t frames = logits->shape[1];
    int64_t classes = logits->shape[2];
    int64_t most = nd_input_of_rank(c, LABELS, 2, 2)->shape[1];
    int64_t directions = for_gradient ? 2 : 1;
    int64_t blank = nd_integer_within(c, 0, -classes, classes - 1);
    alignments all = {.settings = {blank < 0 ? blank + classes : blank}};
    all.label_counts = read_counts(c, LABEL_COUNTS, batch, most);
    all.frame_counts = read_counts(c, FRAME_COUNTS, batch, frames);
    nd_value is_label = nd_less(c, nd_iota(c, most), nd_expand(c, all.label_counts, 1));
    nd_value padded = nd_cast(c, nd_input_of_shape(c, LABELS, ND_SHAPE(batch, most)), ND_INT64);
    all.labels = nd_where(c, is_label, padded, nd_integer(c, 0));
    nd_require_indices(c, "labels", all.labels, 0, classes - 1);
    split_chances(c, logits, &all);
    int64_t rows = for_gradient ? frames + 1 : 2;
    all.lattices = nd_new(c, ND_FLOAT64, ND_SHAPE(directions, batch, rows, 2 * most + 1, 2), NULL);
    all.wholes = nd_new(c, ND_FLOAT64, ND_SHAPE(directions, batch, 2), NULL);
    nd_body_work work = {logits->dtype, directions * batch, 60.0 * (double)frames * (double)most};
    nd_run_body(
        c, &fill_lattice_body, work, &all.settings,
        ND_OPERANDS(all.fractions, all.exponents, all.labels, all.label_counts, all.frame_counts),
        ND_OPERANDS(all.lattices, all.wholes));
    return all;
}

static void ctc_loss(nd_call *c) {
    nd_value whole = nd_select(c, align(c, false).wholes, 0, 0);
    nd_value loss = nd_sub(c, nd_mul(c, nd_select(c, whole, 1, 1), nd_real(c, -log_of_2)),
                           nd_unary(c, ND_F_LOG, nd_select(c, whole, 1, 0)));
    nd_return(c, nd_cast(c, loss, c->in[LOGITS]->dtype));
}
ND_OP(ctc_loss,
      .summary = "Minus the log probability of each item's labels, given logits [batch, frames, "
                 "classes].",
      .inputs = "labels logits label_counts frame_counts", .outputs = "losses", .integers = "blank",
      .types = ND_NUMBERS);

static void ctc_loss_grad(nd_call *c) {
    alignments all = align(c, true);
    const int64_t *shape = all.fractions->shape;
    nd_value gradient = nd_new(c, all.fractions->dtype, 3, shape, NULL);
    nd_body_work work = {gradient->dtype, shape[0] * shape[1],
                         30.0 * (double)(shape[2] + all.lattices->shape[3])};
    nd_run_body(c, &alignment_gradient_body, work, &all.settings,
                ND_OPERANDS(all.fractions, all.exponents, all.labels, all.label_counts,
                            all.frame_counts, all.lattices, all.wholes),
                ND_OPERANDS(gradient));
    nd_return(c, nd_cast(c, gradient, c->in[LOGITS]->dtype));
}
ND_OP(ctc_loss_grad,
      .summary = "The gradient of each item's ctc_loss. It is 0 where the labels cannot fit.",
      .inputs = "labels logits label_counts frame_counts", .outputs = "logits_gradient",
      .integers = "blank", .types = ND_NUMBERS);
