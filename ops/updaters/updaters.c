/* The optimisers' steps. An updater takes a gradient and its running states, and gives the update
 * to subtract from the parameters and the new states. Its settings come as real arguments, or as
 * inputs of one element after the states. */
#include "ops/arguments.h"

/* Checks the states against the gradient, and reads `count` settings. */
static void read_settings(nd_call *c, int states, int count, nd_value *settings) {
    for (int i = 1; i <= states; i++) {
        nd_input_of_shape(c, i, ND_SHAPE_OF(c->in[0]));
        nd_input_of_type(c, i, ND_FLOATS);
    }
    for (int i = 0; i < count; i++) {
        settings[i] = nd_input_or_real(c, 1 + states + i, i);
    }
}

static nd_value complement(nd_call *c, nd_value x) {
    return nd_sub(c, nd_real(c, 1), x);
}

static nd_value squared(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_SQUARE, x);
}

static nd_value moving_average(nd_call *c, nd_value average, nd_value sample, nd_value decay) {
    return nd_add(c, nd_mul(c, average, decay), nd_mul(c, sample, complement(c, decay)));
}

/* step / (sqrt(squares) + epsilon) */
static nd_value normalised(nd_call *c, nd_value step, nd_value squares, nd_value epsilon) {
    return nd_div(c, step, nd_add(c, nd_unary(c, ND_F_SQRT, squares), epsilon));
}

#define UPDATER(function, ...) \
    ND_OP(function, .types = ND_FLOATS, .wide = true, .in_place = true, __VA_ARGS__)

static void apply_sgd(nd_call *c) {
    nd_value rate = NULL;
    read_settings(c, 1, 1, &rate);
    nd_return(c, nd_sub(c, c->in[0], nd_mul(c, c->in[1], rate)));
}
UPDATER(apply_sgd, .synonyms = "ApplyGradientDescent",
        .summary = "One step of gradient descent: parameters - rate * gradients.",
        .inputs = "parameters gradients [rate]", .reals = "[rate]", .outputs = "updated");

static void sgd_updater(nd_call *c) {
    nd_return(c, nd_mul(c, c->in[0], nd_input_or_real(c, 1, 0)));
}
UPDATER(sgd_updater, .summary = "The update of plain gradient descent: rate * gradient.",
        .inputs = "gradient [rate]", .reals = "[rate]", .outputs = "update");

static void nesterovs_updater(nd_call *c) {
    nd_value settings[2];
    read_settings(c, 1, 2, settings);
    nd_value momentum = settings[1];
    nd_value carried = nd_mul(c, c->in[1], momentum);
    nd_value velocity = nd_sub(c, carried, nd_mul(c, c->in[0], settings[0]));
    nd_return(c, nd_sub(c, carried, nd_mul(c, velocity, nd_add(c, momentum, nd_real(c, 1)))));
    nd_return(c, velocity);
}
UPDATER(nesterovs_updater, .summary = "The update of gradient descent with Nesterov's momentum.",
        .inputs = "gradient velocity [rate] [momentum]", .reals = "[rate] [momentum]",
        .outputs = "update velocity");

static void ada_grad_updater(nd_call *c) {
    nd_value settings[2];
    read_settings(c, 1, 2, settings);
    nd_value squares = nd_add(c, c->in[1], squared(c, c->in[0]));
    nd_return(c, normalised(c, nd_mul(c, c->in[0], settings[0]), squares, settings[1]));
    nd_return(c, squares);
}
UPDATER(ada_grad_updater, .summary = "AdaGrad's update, scaled by the sum of squared gradients.",
        .inputs = "gradient squares [rate] [epsilon]", .reals = "[rate] [epsilon]",
        .outputs = "update squares");

static void rms_prop_updater(nd_call *c) {
    nd_value settings[3];
    read_settings(c, 1, 3, settings);
    nd_value squares = moving_average(c, c->in[1], squared(c, c->in[0]), settings[1]);
    nd_return(c, normalised(c, nd_mul(c, c->in[0], settings[0]), squares, settings[2]));
    nd_return(c, squares);
}
UPDATER(rms_prop_updater,
        .summary = "RMSProp's update, scaled by a moving average of squared gradients.",
        .inputs = "gradient squares [rate] [decay] [epsilon]", .reals = "[rate] [decay] [epsilon]",
        .outputs = "update squares");

static void ada_delta_updater(nd_call *c) {
    nd_value settings[2];
    read_settings(c, 2, 2, settings);
    nd_value decay = settings[0];
    nd_value epsilon = settings[1];
    nd_value squares = moving_average(c, c->in[1], squared(c, c->in[0]), decay);
    nd_value ratio = nd_div(c, nd_add(c, c->in[2], epsilon), nd_add(c, squares, epsilon));
    nd_value update = nd_mul(c, c->in[0], nd_unary(c, ND_F_SQRT, ratio));
    nd_return(c, update);
    nd_return(c, squares);
    nd_return(c, moving_average(c, c->in[2], squared(c, update), decay));
}
UPDATER(ada_delta_updater,
        .summary = "AdaDelta's update, scaled by the ratio of past updates to past gradients.",
        .inputs = "gradient gradient_squares update_squares [decay] [epsilon]",
        .reals = "[decay] [epsilon]", .outputs = "update gradient_squares update_squares");

/* ---- Adam and its relatives ---- */

typedef struct adam_step {
    nd_value rate;
    nd_value beta1;
    nd_value beta2;
    nd_value epsilon;
    nd_value mean; /* the new moving average of the gradient */
} adam_step;

static adam_step begin_adam(nd_call *c, int states) {
    nd_value settings[4];
    read_settings(c, states, 4, settings);
    return (adam_step){.rate = settings[0],
                       .beta1 = settings[1],
                       .beta2 = settings[2],
                       .epsilon = settings[3],
                       .mean = moving_average(c, c->in[2], c->in[0], settings[1])};
}

/* The share of a moving average that its samples make up by now: 1 - beta^(iteration + 1). */
static nd_value warmth(nd_call *c, nd_value beta) {
    nd_value steps = nd_real(c, (double)nd_integer_or(c, 0, 0) + 1);
    return complement(c, nd_binary(c, ND_F_POW, beta, steps));
}

/* The mean times rate / warmth. ND4J puts epsilon in place of a factor that is 0 or not finite. */
static nd_value scaled_mean(nd_call *c, const adam_step *step, nd_value rate) {
    nd_value factor = nd_div(c, rate, warmth(c, step->beta1));
    nd_value usable = nd_binary(c, ND_F_AND, nd_unary(c, ND_F_IS_FINITE, factor), factor);
    return nd_mul(c, step->mean, nd_where(c, usable, factor, step->epsilon));
}

static nd_value adam_update(nd_call *c, const adam_step *step, nd_value squares) {
    nd_value rate = nd_mul(c, step->rate, nd_unary(c, ND_F_SQRT, warmth(c, step->beta2)));
    return normalised(c, scaled_mean(c, step, rate), squares, step->epsilon);
}

static nd_value average_squares(nd_call *c, const adam_step *step, nd_value sample) {
    return moving_average(c, c->in[1], squared(c, sample), step->beta2);
}

static void finish_adam(nd_call *c, const adam_step *step, nd_value update, nd_value scale) {
    nd_return(c, update);
    nd_return(c, scale);
    nd_return(c, step->mean);
}

#define ADAM(function, states, text)                                                \
    UPDATER(function, .summary = (text),                                            \
            .inputs = "gradient " states " [rate] [beta1] [beta2] [epsilon]",       \
            .reals = "[rate] [beta1] [beta2] [epsilon]", .integers = "[iteration]", \
            .outputs = "update " states)

static void adam_updater(nd_call *c) {
    adam_step step = begin_adam(c, 2);
    nd_value squares = average_squares(c, &step, c->in[0]);
    finish_adam(c, &step, adam_update(c, &step, squares), squares);
}
ADAM(adam_updater, "squares mean",
     "Adam's update, from moving averages of the gradient and its square.");

static void adabelief_updater(nd_call *c) {
    adam_step step = begin_adam(c, 2);
    nd_value surprise = nd_sub(c, c->in[0], step.mean);
    nd_value variance = nd_add(c, average_squares(c, &step, surprise), step.epsilon);
    finish_adam(c, &step, adam_update(c, &step, variance), variance);
}
ADAM(adabelief_updater, "variance mean",
     "AdaBelief's update: Adam scaled by the gradient's variance.");

static void ams_grad_updater(nd_call *c) {
    adam_step step = begin_adam(c, 3);
    nd_value squares = average_squares(c, &step, c->in[0]);
    nd_value peak = nd_maximum(c, c->in[3], squares);
    finish_adam(c, &step, adam_update(c, &step, peak), squares);
    nd_return(c, peak);
}
ADAM(ams_grad_updater, "squares mean peak",
     "AMSGrad's update: Adam scaled by the peak of the squares.");

static void ada_max_updater(nd_call *c) {
    const double least_norm = 1e-32;
    adam_step step = begin_adam(c, 2);
    nd_value norm = nd_maximum(c, nd_mul(c, c->in[1], step.beta2), nd_unary(c, ND_F_ABS, c->in[0]));
    norm = nd_add(c, norm, nd_real(c, least_norm));
    finish_adam(c, &step, nd_div(c, scaled_mean(c, &step, step.rate), norm), norm);
}
ADAM(ada_max_updater, "norm mean", "AdaMax's update: Adam scaled by a decaying maximum norm.");

static void nadam_updater(nd_call *c) {
    adam_step step = begin_adam(c, 2);
    nd_value squares = average_squares(c, &step, c->in[0]);
    nd_value ahead = moving_average(c, step.mean, c->in[0], step.beta1);
    nd_value scaled = nd_mul(c, ahead, nd_div(c, step.rate, warmth(c, step.beta1)));
    finish_adam(c, &step, normalised(c, scaled, squares, step.epsilon), squares);
}
ADAM(nadam_updater, "squares mean", "Nadam's update: Adam with Nesterov's momentum.");
