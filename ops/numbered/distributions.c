/* The numbered ops of the random kind. */
#include "libnd4j/array.h"
#include "ops/numbered/operands.h"
#include "ops/random/draws.h"
#include "ops/reduce/statistics.h"

/* What a distribution fills: the given z, or else an array like x. */
typedef struct target {
    nd_value z;
    nd_dtype dtype;
    nd_value indices;
} target;

typedef struct distribution {
    nd_value (*draw)(nd_call *c, const target *to);
    int paired; /* how many of the inputs go with z element by element */
} distribution;

static nd_value real(nd_call *c, int index) {
    return nd_real(c, nd_real_argument(c, index));
}

/* An argument as ND4J holds it, in the type of z. */
static nd_value parameter(nd_call *c, const target *to, double value) {
    return nd_cast(c, nd_real(c, value), to->dtype);
}

static nd_value probability(nd_call *c, const target *to, int index) {
    return parameter(c, to, nd_real_within(c, index, 0, 1));
}

static nd_value fraction(nd_call *c, const target *to) {
    return nd_draw_fraction(c, to->indices, to->dtype);
}

static nd_value paired_input(nd_call *c, int index, const target *to) {
    return nd_cast(c, nd_elementwise_input(c, index), to->dtype);
}

/* Where there are no parameters, ND4J passes z as both x and y. */
static bool y_has_parameters(const nd_call *c, const target *to) {
    return c->input_count > 1 &&
           !(nd_array_same_view(c->in[0], to->z) && nd_array_same_view(c->in[1], to->z));
}

static nd_value uniform(nd_call *c, const target *to) {
    double from = nd_real_argument(c, 0);
    return nd_draw_uniform(c, to->indices, to->dtype, from, nd_real_argument(c, 1));
}

static nd_value kept_or(nd_call *c, const target *to, nd_value kept, double dropped) {
    nd_value is_kept = nd_less(c, fraction(c, to), probability(c, to, 0));
    return nd_where(c, is_kept, kept, nd_real(c, dropped));
}

static nd_value dropout(nd_call *c, const target *to) {
    return kept_or(c, to, paired_input(c, 0, to), 0);
}

static nd_value inverted_dropout(nd_call *c, const target *to) {
    return kept_or(c, to, nd_div(c, nd_widen(c, paired_input(c, 0, to)), real(c, 0)), 0);
}

static nd_value alpha_dropout(nd_call *c, const target *to) {
    nd_value x = kept_or(c, to, nd_widen(c, paired_input(c, 0, to)), nd_real_argument(c, 3));
    return nd_add(c, nd_mul(c, x, real(c, 1)), real(c, 2));
}

static nd_value succeeds(nd_call *c, const target *to, nd_value chance) {
    nd_value is_drawn = nd_less_or_equal(c, fraction(c, to), chance);
    /* A draw of exactly 0 must not make the impossible happen. */
    return nd_binary(c, ND_F_AND, is_drawn, chance);
}

static nd_value merge(nd_call *c, const target *to) {
    nd_value takes_y = succeeds(c, to, probability(c, to, 0));
    return nd_where(c, takes_y, paired_input(c, 1, to), paired_input(c, 0, to));
}

static nd_value bernoulli(nd_call *c, const target *to) {
    return succeeds(c, to, c->input_count > 0 ? paired_input(c, 0, to) : probability(c, to, 0));
}

/* In float64, so that each value is rounded once. Both ends are exact. */
static nd_value linspace(nd_call *c, const target *to) {
    nd_value steps = nd_cast(c, to->indices, ND_FLOAT64);
    double step = nd_real_or(c, 2, 0);
    if (step != 0) {
        return nd_add(c, nd_mul(c, steps, nd_real(c, step)), real(c, 0));
    }
    nd_value done = nd_div(c, steps, nd_real(c, (double)nd_max(to->z->count - 1, 1)));
    nd_value left = nd_sub(c, nd_real(c, 1), done);
    return nd_add(c, nd_mul(c, left, real(c, 0)), nd_mul(c, done, real(c, 1)));
}

/* The elements of a list at positions that have any shape. */
static nd_value look_up(nd_call *c, nd_value list, nd_value positions) {
    nd_value column = nd_reshape(c, list, ND_SHAPE(list->count));
    for (int axis = 0; axis < positions->rank; axis++) {
        column = nd_expand(c, column, 1);
    }
    nd_value indices = nd_expand(c, positions, 0);
    return nd_select(c, nd_take(c, column, ND_AXIS(0), &indices), 0, 0);
}

/* Finds by bisection the first running total of the probabilities that reaches each draw. */
static nd_value choice(nd_call *c, const target *to) {
    nd_value values = c->in[0];
    int64_t count = values->count;
    nd_require(c, count > 0, "x is empty, so there is nothing to choose from");
    const double *chances = nd_read(c, nd_shaped_like(c, c->in[1], "y", values, "x"), ND_FLOAT64);
    double *totals = nd_scratch(c, (size_t)count, sizeof(double));
    int64_t first = count - 1;
    int64_t last = 0;
    for (int64_t i = 0; i < count; i++) {
        nd_require(c, chances[i] >= 0, "y[%" PRId64 "] is %g, which is no probability", i,
                   chances[i]);
        totals[i] = chances[i] + (i > 0 ? totals[i - 1] : 0);
        first = chances[i] > 0 ? nd_min(first, i) : first;
        last = chances[i] > 0 ? i : last;
    }
    nd_value table = nd_from_host(c, ND_FLOAT64, ND_SHAPE(count), totals);
    nd_value draws = nd_draw_fraction(c, to->indices, ND_FLOAT64);
    nd_value found = nd_full(c, nd_integer(c, first), ND_INT64, ND_SHAPE_OF(to->indices));
    for (int64_t span = count - first; span > 1; span -= span / 2) {
        nd_value below = look_up(c, table, nd_add(c, found, nd_integer(c, span / 2 - 1)));
        nd_value further = nd_add(c, found, nd_integer(c, span / 2));
        found = nd_where(c, nd_less(c, below, draws), further, found);
    }
    return look_up(c, values, nd_minimum(c, found, nd_integer(c, nd_max(first, last))));
}

static nd_value shifted_and_scaled(nd_call *c, const target *to, nd_value standard) {
    nd_value mean =
        y_has_parameters(c, to) ? paired_input(c, 1, to) : parameter(c, to, nd_real_argument(c, 0));
    nd_value deviation = parameter(c, to, nd_real_within(c, 1, 0, INFINITY));
    return nd_add(c, nd_mul(c, standard, deviation), mean);
}

static nd_value normal(nd_call *c, const target *to) {
    return shifted_and_scaled(c, to, nd_draw_normal(c, to->indices, to->dtype));
}

static nd_value log_normal(nd_call *c, const target *to) {
    return nd_unary(c, ND_F_EXP, normal(c, to));
}

static nd_value truncated_normal(nd_call *c, const target *to) {
    return shifted_and_scaled(c, to, nd_draw_truncated_normal(c, to->indices, to->dtype));
}

static int64_t trial_count(nd_call *c) {
    return (int64_t)nd_real_within(c, 0, 0, INT32_MAX);
}

/* The trials run along a new last axis, against which `chances` broadcasts. */
static nd_value count_successes(nd_call *c, const target *to, nd_value chances) {
    int last = to->indices->rank;
    nd_value one = nd_integer(c, 1);
    nd_value elements = nd_add(c, nd_cast(c, nd_expand(c, to->indices, last), ND_INT32), one);
    nd_value trials = nd_add(c, nd_cast(c, nd_iota(c, trial_count(c)), ND_INT32), one);
    nd_value draws = nd_draw_fraction(c, nd_mul(c, elements, trials), to->dtype);
    return nd_select(c, nd_sum(c, nd_less(c, draws, chances), ND_AXIS(last)), last, 0);
}

static nd_value binomial_by_trial(nd_call *c, const target *to) {
    if (!y_has_parameters(c, to)) {
        return count_successes(c, to, probability(c, to, 1));
    }
    nd_value y = c->in[1];
    int64_t trials = trial_count(c);
    nd_require(c, y->count >= trials, "y has %" PRId64 " probabilities for %" PRId64 " trials",
               y->count, trials);
    nd_value chances = nd_slice(c, nd_reshape(c, y, ND_SHAPE(y->count)), 0, 0, trials, 1);
    return count_successes(c, to, nd_cast(c, chances, to->dtype));
}

static nd_value binomial_by_element(nd_call *c, const target *to) {
    if (!y_has_parameters(c, to)) {
        return count_successes(c, to, probability(c, to, 1));
    }
    return count_successes(c, to, nd_expand(c, paired_input(c, 1, to), to->z->rank));
}

/* ND4J counts through memory where all the paired arrays lie alike, and otherwise in c order. */
static char counting_order(const nd_call *c, nd_value z, int paired) {
    bool by_column = nd_has_order(ND_SHAPE_OF(z), z->strides, 'f');
    for (int i = 0; i < paired && i < c->input_count; i++) {
        by_column = by_column && nd_has_order(ND_SHAPE_OF(c->in[i]), c->in[i]->strides, 'f');
    }
    return by_column ? 'f' : 'c';
}

static void run_distribution(nd_call *c) {
    const distribution *row = c->op->data;
    nd_value given = nd_given_output(c, 0);
    nd_value z = given ? given : nd_optional_input(c, 0);
    nd_require(c, z != NULL, "needs z, which gives the type and shape to fill");
    nd_require(c, nd_is_float(z->dtype), "z is %s, but must be a float type",
               nd_dtype_name(z->dtype));
    if (z->count == 0) {
        nd_return(c, z);
    } else {
        char order = counting_order(c, z, row->paired);
        target to = {z, z->dtype, nd_draw_indices(c, ND_SHAPE_OF(z), order)};
        nd_return_z(c, row->draw(c, &to), z->dtype);
    }
    nd_finish_draws(c, z->count);
}

#define RANDOM(number, name, input_names, real_names, function, paired)            \
    ND_NUMBERED("random", number, name, run_distribution, .inputs = (input_names), \
                .reals = (real_names), .data = &(const distribution){(function), (paired)})

static const nd_op distributions[] = {
    RANDOM(0, "distribution_uniform", "[x] [y]", "from to", uniform, 0),
    RANDOM(1, "dropout", "x", "keep", dropout, 1),
    RANDOM(2, "dropout_inverted", "x", "keep", inverted_dropout, 1),
    RANDOM(3, "probablistic_merge", "x y", "probability", merge, 2),
    RANDOM(4, "linspace_random", "[x] [y]", "from to [step]", linspace, 0),
    RANDOM(5, "choice", "x y", NULL, choice, 0),
    RANDOM(6, "distribution_gaussian", "[x] [y]", "mean deviation", normal, 0),
    RANDOM(7, "distribution_bernoulli", "[x]", "[probability]", bernoulli, 1),
    RANDOM(8, "distribution_binomial", "[x] [y]", "trials [probability]", binomial_by_trial, 0),
    RANDOM(9, "distribution_binomial_ex", "[x] [y]", "trials [probability]", binomial_by_element,
           0),
    RANDOM(10, "distribution_lognormal", "[x] [y]", "mean deviation", log_normal, 0),
    RANDOM(11, "distribution_truncated", "[x] [y]", "mean deviation", truncated_normal, 0),
    RANDOM(12, "alpha_dropout", "x", "keep scale shift dropped", alpha_dropout, 1),
};
ND_OP_TABLE(distributions);
