/* The simple recurrent unit and its gradient. No product depends on the state, so a step is one
 * multiplication and one addition:
 *
 *     candidate, forget, reset = x W, where the last two get a bias and a sigmoid
 *     cell   = forget * cell + (1 - forget) * candidate
 *     output = reset * tanh(cell) + (1 - reset) * x
 *
 * In two directions, the second half of the features runs backward, the three parts of x W
 * interleave, and the dropout mask applies to tanh(cell) as well as to x. */
#include "ops/linalg/product.h"
#include "ops/recurrent/activation.h"
#include "ops/recurrent/sequence.h"

enum {
    CANDIDATE,
    FORGET,
    RESET,
    PARTS
};

typedef struct unit {
    bool bidirectional;
    nd_sequence_format format;
    nd_value input;   /* masked */
    nd_value weights; /* [features, 3 features] */
    nd_value initial;
    nd_value mask;
    nd_value cell_mask;
    nd_value parts[PARTS];
} unit;

static nd_value part_of(nd_call *c, const unit *u, nd_value sums, int part) {
    int64_t features = u->input->shape[2];
    return u->bidirectional && features > 0 ? nd_slice(c, sums, 2, part, features, PARTS)
                                            : nd_part(c, sums, part, PARTS);
}

/* Takes a sequence from the order of time to that of the steps, or back. */
static nd_value in_order(nd_call *c, const unit *u, nd_value sequence) {
    if (!u->bidirectional) {
        return sequence;
    }
    return nd_side_by_side(c, nd_part(c, sequence, 0, 2),
                           nd_reverse_time(c, nd_part(c, sequence, 1, 2)), 2);
}

/* The history of state = factor * state + term. */
static nd_value recur(nd_call *c, nd_value factors, nd_value terms, nd_value initial) {
    nd_value history = nd_start_history(c, terms, initial);
    for (int64_t time = 0; time < nd_step_count(terms); time++) {
        nd_value kept = nd_mul(c, nd_at(c, factors, time), nd_at(c, history, time));
        nd_assign(c, nd_at(c, history, time + 1), nd_add(c, kept, nd_at(c, terms, time)));
    }
    return history;
}

static void open_gates(nd_call *c, unit *u, int bias_input) {
    int64_t width = 2 * u->input->shape[2];
    nd_value bias = c->in[bias_input]->rank == 2
                        ? nd_at(c, nd_parameter(c, bias_input, u->input, ND_SHAPE(1, width)), 0)
                        : nd_parameter(c, bias_input, u->input, ND_SHAPE(width));
    nd_value sums = nd_matmul(c, u->input, u->weights);
    u->parts[CANDIDATE] = part_of(c, u, sums, CANDIDATE);
    for (int gate = FORGET; gate <= RESET; gate++) {
        nd_value sum = nd_add(c, part_of(c, u, sums, gate), nd_part(c, bias, gate - FORGET, 2));
        u->parts[gate] = nd_unary(c, ND_F_SIGMOID, sum);
    }
}

/* The op's data says whether it has two directions. */
static unit read_unit(nd_call *c, int mask_input) {
    unit u = {.bidirectional = c->op->data != NULL};
    u.format = u.bidirectional ? ND_TIME_BATCH_FEATURES : ND_BATCH_FEATURES_TIME;
    nd_value x = nd_from_format(c, nd_input_of_rank(c, 0, 3, 3), u.format);
    int64_t features = x->shape[2];
    nd_require(c, !u.bidirectional || features % 2 == 0,
               "input has shape %s, but two directions need an even number of features",
               ND_SHAPE_TEXT(x));
    u.weights = u.bidirectional
                    ? nd_parameter(c, 1, x, ND_SHAPE(features, PARTS * features))
                    : nd_transpose(c, nd_parameter(c, 1, x, ND_SHAPE(PARTS * features, features)));
    u.initial = nd_parameter(c, 3, x, 2, x->shape + 1);
    u.mask = mask_input < c->input_count ? nd_parameter(c, mask_input, x, 2, x->shape + 1)
                                         : nd_real(c, 1);
    u.cell_mask = u.bidirectional ? u.mask : nd_real(c, 1);
    u.input = nd_dense(c, nd_mul(c, x, u.mask), NULL);
    open_gates(c, &u, 2);
    return u;
}

/* What the reset gate adds to x when it is open. */
static nd_value reach(nd_call *c, const unit *u, nd_value squashed) {
    return nd_sub(c, nd_mul(c, squashed, u->cell_mask), u->input);
}

static void run(nd_call *c, const unit *u, nd_value results[2]) {
    nd_value forget = u->parts[FORGET];
    nd_value terms = nd_mul(c, nd_sub(c, nd_real(c, 1), forget), u->parts[CANDIDATE]);
    nd_value history = recur(c, in_order(c, u, forget), in_order(c, u, terms), u->initial);
    results[1] = in_order(c, u, nd_after_steps(c, history));
    nd_value added = nd_mul(c, u->parts[RESET], reach(c, u, nd_unary(c, ND_F_TANH, results[1])));
    results[0] = nd_add(c, u->input, added);
}

static void sru_cell(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, 2);
    unit u = {.input = nd_expand(c, x, 0), .cell_mask = nd_real(c, 1)};
    u.initial = nd_parameter(c, 1, x, ND_SHAPE_OF(x));
    u.weights = nd_parameter(c, 2, x, ND_SHAPE(x->shape[1], PARTS * x->shape[1]));
    open_gates(c, &u, 3);
    nd_value results[2];
    run(c, &u, results);
    nd_return(c, nd_at(c, results[0], 0));
    nd_return(c, nd_at(c, results[1], 0));
}
ND_OP_AS(sruCell, sru_cell, .summary = "One step of a simple recurrent unit.",
         .inputs = "input previous_cell weights bias", .outputs = "output cell", .types = ND_FLOATS,
         .wide = true);

static void forward(nd_call *c) {
    unit u = read_unit(c, 4);
    nd_value results[2];
    run(c, &u, results);
    nd_return(c, nd_to_format(c, results[0], u.format));
    nd_return(c, nd_to_format(c, results[1], u.format));
}

static nd_value read_sequence(nd_call *c, const unit *u, int input) {
    return nd_from_format(c, nd_parameter(c, input, u->input, ND_SHAPE_OF(c->in[0])), u->format);
}

/* ND4J leaves the weights' gradient apart for each position along the input's first axis. */
static nd_value weight_gradients(nd_call *c, const unit *u, nd_value sums) {
    if (u->bidirectional) {
        return nd_matmul(c, nd_transpose_matrices(c, u->input), sums);
    }
    return nd_matmul(c, nd_to_format(c, sums, ND_BATCH_FEATURES_TIME),
                     nd_to_format(c, u->input, ND_BATCH_TIME_FEATURES));
}

static void backward(nd_call *c) {
    unit u = read_unit(c, 7);
    nd_value cells = read_sequence(c, &u, 4);
    nd_value final = nd_parameter(c, 5, u.input, ND_SHAPE_OF(u.initial));
    nd_value given = read_sequence(c, &u, 6);
    nd_value squashed = nd_unary(c, ND_F_TANH, cells);
    nd_value opened = nd_mul(c, given, u.parts[RESET]);
    nd_value direct = nd_mul(c, nd_mul(c, opened, u.cell_mask), nd_tanh_slope(c, squashed));
    nd_value factors = nd_reverse_time(c, in_order(c, &u, u.parts[FORGET]));
    nd_value terms = nd_reverse_time(c, in_order(c, &u, nd_mul(c, direct, u.parts[FORGET])));
    nd_value carried = recur(c, factors, terms, final);
    nd_value cell =
        nd_add(c, direct, in_order(c, &u, nd_reverse_time(c, nd_before_steps(c, carried))));
    nd_value history = nd_side_by_side(c, nd_expand(c, u.initial, 0), in_order(c, &u, cells), 0);
    nd_value previous = in_order(c, &u, nd_before_steps(c, history));

    nd_value parts[PARTS];
    parts[CANDIDATE] = nd_mul(c, cell, nd_sub(c, nd_real(c, 1), u.parts[FORGET]));
    parts[FORGET] = nd_mul(c, cell, nd_sub(c, previous, u.parts[CANDIDATE]));
    parts[RESET] = nd_mul(c, given, reach(c, &u, squashed));
    nd_value sums = nd_new_sequence(c, u.input, u.weights->shape[1]);
    for (int part = 0; part < PARTS; part++) {
        if (part != CANDIDATE) {
            parts[part] = nd_mul(c, parts[part], nd_sigmoid_slope(c, u.parts[part]));
        }
        nd_assign(c, part_of(c, &u, sums, part), parts[part]);
    }
    nd_value input =
        nd_add(c, nd_matmul(c, sums, nd_transpose(c, u.weights)), nd_sub(c, given, opened));
    nd_value bias = nd_side_by_side(c, nd_vector_gradient(c, parts[FORGET]),
                                    nd_vector_gradient(c, parts[RESET]), 0);
    nd_return(c, nd_to_format(c, nd_mul(c, input, u.mask), u.format));
    nd_return(c, weight_gradients(c, &u, sums));
    nd_return(c, u.bidirectional ? bias : nd_expand(c, bias, 0));
    nd_return(c, nd_final_state(c, carried));
}

#define FORWARD_OP(name, ...)                                                   \
    ND_OP_AS(name, forward, .inputs = "input weights bias initial_cell [mask]", \
             .outputs = "outputs cells", .types = ND_FLOATS, .wide = true, __VA_ARGS__)
#define BACKWARD_OP(name, ...)                                                                  \
    ND_OP_AS(name, backward, .types = ND_FLOATS, .wide = true, .in_place = true,                \
             .inputs = "input weights bias initial_cell cells final_cell_gradient "             \
                       "outputs_gradient [mask]",                                               \
             .outputs = "input_gradient weights_gradients bias_gradient initial_cell_gradient", \
             __VA_ARGS__)

static const bool two_directions = true;

FORWARD_OP(sru, .summary = "A simple recurrent unit over [batch, features, time].");
FORWARD_OP(sru_bi, .data = &two_directions, .in_place = true,
           .summary = "A simple recurrent unit over [time, batch, features], half of which run "
                      "backward.");
BACKWARD_OP(sru_bp, .summary = "The gradients of sru. The weights get one for each example.");
BACKWARD_OP(sru_bi_bp, .data = &two_directions,
            .summary = "The gradients of sru_bi. The weights get one for each time step.");
