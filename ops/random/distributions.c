/* The declarable ops that fill an array from a distribution, and those that see to the seed. */
#include "libnd4j/bodies.h"
#include "ops/activations/softmax.h"
#include "ops/random/draws.h"
#include "ops/reduce/statistics.h"
#include "ops/shape/sizes.h"
#include "ops/type_codes.h"

#define ND_BODY_FILE "loops/bodies/sampling.h"
#include "loops/bodies/instances.h"

#include <float.h>

ND_BODY(sample_gamma, sampling_settings);
ND_BODY(sample_poisson, sampling_settings);
ND_BODY(sample_class, sampling_settings);

/* The state that ND4J's setSeed() gives. */
static nd_random seeded(int64_t seed) {
    return (nd_random){(uint64_t)seed, (uint64_t)(seed ^ (int32_t)0xdeadbeefU)};
}

static void set_seed(nd_call *c) {
    *nd_generator(c) = seeded(nd_integer_or_input(c, 0, 0));
    nd_return(c, nd_cast(c, nd_real(c, 0), ND_FLOAT32));
}
ND_OP(set_seed, .summary = "Seeds the generator, and gives 0.", .inputs = "[seed]",
      .outputs = "zero", .integers = "[seed]");

static void get_seed(nd_call *c) {
    nd_return(c, nd_from_host(c, ND_INT64, 0, NULL, &nd_generator(c)->root));
}
ND_OP(get_seed, .summary = "The generator's seed.", .inputs = "[unused]", .outputs = "seed");

/* ---- One draw for each element ---- */

static nd_dtype type_to_fill(const nd_call *c, nd_dtype fallback) {
    nd_value given = nd_given_output(c, 0);
    return given ? given->dtype : fallback;
}

/* Integers and bools are drawn as float64. */
static nd_dtype type_to_draw(nd_dtype dtype) {
    return nd_is_float(dtype) ? dtype : ND_FLOAT64;
}

/* ND4J fills the output that it is given, whatever the shape input says, in memory order. */
static nd_value indices_to_fill(nd_call *c) {
    nd_value given = nd_given_output(c, 0);
    if (given != NULL && given->count > 0) {
        return nd_draw_indices(c, ND_SHAPE_OF(given), nd_order_of(given));
    }
    nd_sizes sizes = nd_sizes_from(c, nd_integers_of(c, 0));
    return nd_draw_indices(c, ND_SHAPE_OF(&sizes), 'c');
}

static void return_draws(nd_call *c, nd_value draws, nd_dtype dtype) {
    nd_return(c, nd_cast(c, draws, dtype));
    nd_finish_draws(c, draws->count);
}

static nd_value uniform_bound(nd_call *c, int index, double fallback, nd_dtype dtype) {
    bool given = 1 + index < c->input_count || index < c->arguments->real_count;
    nd_value bound = given ? nd_input_or_real(c, 1 + index, index) : nd_real(c, fallback);
    return nd_cast(c, nd_cast(c, bound, dtype), type_to_draw(dtype));
}

static void randomuniform(nd_call *c) {
    bool has_type = c->arguments->integer_count > 0;
    nd_dtype dtype =
        type_to_fill(c, has_type ? nd_dtype_of_code(c, nd_integer_argument(c, 0)) : ND_FLOAT32);
    if (nd_integer_or(c, 1, 0) != 0) {
        nd_use_generator(c, seeded(nd_integer_argument(c, 1)));
    }
    nd_value least = uniform_bound(c, 0, 0, dtype);
    nd_value limit = uniform_bound(c, 1, nd_is_float(dtype) ? 1 : DBL_MAX, dtype);
    nd_value fractions = nd_draw_uniform(c, indices_to_fill(c), least->dtype, 0, 1);
    nd_value draws = nd_add(c, nd_mul(c, fractions, nd_sub(c, limit, least)), least);
    return_draws(c, nd_is_float(dtype) ? draws : nd_unary(c, ND_F_FLOOR, draws), dtype);
}
ND_OP(randomuniform, .summary = "Uniform draws from least up to limit.",
      .inputs = "shape [least] [limit]", .outputs = "draws", .integers = "[type_code] [seed]",
      .reals = "[least] [limit]", .in_place = true);

static void random_normal(nd_call *c) {
    nd_dtype dtype = type_to_fill(c, ND_FLOAT32);
    nd_value draws = nd_draw_normal(c, indices_to_fill(c), type_to_draw(dtype));
    draws = nd_mul(c, draws, nd_real(c, nd_real_within(c, 1, 0, INFINITY)));
    return_draws(c, nd_add(c, draws, nd_real(c, nd_real_argument(c, 0))), dtype);
}
ND_OP(random_normal, .synonyms = "randomnormal", .summary = "Normal draws.", .inputs = "shape",
      .outputs = "draws", .reals = "mean deviation", .in_place = true);

static void random_bernoulli(nd_call *c) {
    nd_dtype dtype = type_to_fill(c, ND_FLOAT32);
    double chance = nd_real_within(c, 0, 0, 1);
    nd_value draws = nd_draw_fraction(c, indices_to_fill(c), type_to_draw(dtype));
    /* A draw of exactly 0 must not make the impossible happen. */
    return_draws(c, nd_less_or_equal(c, draws, nd_real(c, chance > 0 ? chance : -1)), dtype);
}
ND_OP(random_bernoulli, .summary = "1 with the given probability, and otherwise 0.",
      .inputs = "shape", .outputs = "draws", .reals = "probability", .in_place = true);

static void random_exponential(nd_call *c) {
    nd_dtype dtype = type_to_fill(c, ND_FLOAT32);
    double rate = nd_real_argument(c, 0);
    nd_require(c, rate > 0, "rate is %g, expected more than 0", rate);
    nd_value draws = nd_draw_fraction(c, indices_to_fill(c), nd_compute_type(type_to_draw(dtype)));
    /* A draw of 0 stands for the middle of its step, so that the result is finite. */
    nd_value logs = nd_unary(c, ND_F_LOG, nd_maximum(c, draws, nd_real(c, 0x1p-24)));
    return_draws(c, nd_div(c, logs, nd_real(c, -rate)), dtype);
}
ND_OP(random_exponential, .summary = "Exponential draws, whose mean is 1 / rate.",
      .inputs = "shape", .outputs = "draws", .reals = "rate", .in_place = true);

/* ---- Draws that take a loop ---- */

static void run_sampler(nd_call *c, const nd_body *body, nd_body_work work, nd_random random,
                        nd_value parameters, nd_value draws) {
    nd_run_body(c, body, work, &(sampling_settings){random.root, random.node},
                ND_OPERANDS(parameters), ND_OPERANDS(draws));
}

/* Draws for each parameter. Their shape is the first input's, followed by the parameters' own.
 * An index of the body makes `lanes` of them. */
static nd_value sample_each(nd_call *c, const nd_body *body, int64_t lanes, nd_value parameters) {
    /* ND4J puts the seed argument in place of the node state, even if it is 0. So without one, the
     * state that setSeed() leaves counts as 0, and later states give fresh draws. */
    uint64_t seed = (uint64_t)nd_integer_or(c, 0, 0);
    nd_random random = *nd_generator(c);
    random.node = seed != 0 ? seed : random.node ^ seeded((int64_t)random.root).node;
    nd_sizes sizes = nd_sizes_from(c, nd_integers_of(c, 0));
    int64_t samples = nd_count_of(c, ND_SHAPE_OF(&sizes));
    for (int axis = 0; axis < parameters->rank; axis++) {
        nd_append_size(c, &sizes, parameters->shape[axis]);
    }
    nd_value list = nd_reshape(c, nd_as_real(c, parameters), ND_SHAPE(parameters->count));
    nd_value draws = nd_new(c, list->dtype, ND_SHAPE(samples, list->count), NULL);
    nd_body_work work = {list->dtype, nd_divide_up(samples, lanes) * list->count,
                         200 + 20.0 * (double)lanes};
    run_sampler(c, body, work, random, list, draws);
    if (seed == 0) {
        nd_finish_draws(c, draws->count);
    }
    return nd_reshape(c, draws, ND_SHAPE_OF(&sizes));
}

static void random_gamma(nd_call *c) {
    nd_value alpha = nd_input_of_type(c, 1, ND_FLOATS);
    nd_value beta = c->input_count > 2 ? c->in[2] : nd_real(c, 1);
    nd_value shapes = nd_broadcast(c, alpha, ND_SHAPE_OF(nd_add(c, alpha, beta)));
    nd_value draws = nd_div(c, sample_each(c, &sample_gamma_body, 1, shapes), beta);
    nd_return(c, nd_cast(c, draws, type_to_fill(c, alpha->dtype)));
}
ND_OP(random_gamma, .summary = "Gamma draws for each shape alpha and rate beta.",
      .inputs = "shape alpha [beta]", .outputs = "draws", .integers = "[seed]");

static void random_poisson(nd_call *c) {
    nd_value rates = nd_input_of_type(c, 1, ND_FLOATS);
    nd_value draws = sample_each(c, &sample_poisson_body, POISSON_LANES, rates);
    nd_return(c, nd_cast(c, draws, type_to_fill(c, rates->dtype)));
}
ND_OP(random_poisson, .summary = "Poisson draws for each rate.", .inputs = "shape rates",
      .outputs = "draws", .integers = "[seed]");

static void random_multinomial(nd_call *c) {
    int batch_axis = nd_axis(c, nd_integer_or(c, 0, -1), nd_input_of_rank(c, 0, 2, 2)->rank);
    nd_value logits = nd_move_axis(c, nd_as_real(c, c->in[0]), batch_axis, 0);
    int64_t classes = logits->shape[1];
    nd_require(c, classes > 0, "logits have shape %s, with no class to draw",
               ND_SHAPE_TEXT(c->in[0]));
    int64_t samples = nd_single_integer(c, 1);
    nd_require(c, samples >= 0, "sample_count is %" PRId64 ", expected at least 0", samples);
    nd_value draws = nd_new(c, ND_INT64, ND_SHAPE(logits->shape[0], samples), NULL);
    int64_t drawn = nd_multiply_sizes(c, draws->count, classes);
    nd_body_work work = {logits->dtype, draws->count, 20.0 * (double)classes};
    run_sampler(c, &sample_class_body, work, *nd_generator(c), nd_softmax(c, logits, ND_AXIS(1)),
                draws);
    int64_t code = nd_integer_or(c, 1, -1);
    nd_dtype dtype = type_to_fill(c, code < 0 ? ND_INT64 : nd_dtype_of_code(c, code));
    nd_return(c, nd_cast(c, nd_move_axis(c, draws, 0, batch_axis), dtype));
    nd_finish_draws(c, drawn);
}
ND_OP(random_multinomial,
      .summary = "Draws classes from a matrix of logits. The batch is its last axis by default.",
      .inputs = "logits sample_count", .outputs = "classes", .integers = "[batch_axis] [type_code]",
      .types = ND_NUMBERS);
