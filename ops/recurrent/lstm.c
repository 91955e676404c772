/* The LSTM's step and its gradient, and the loops over time. Only the recurrent product is inside a
 * loop: the input's product and the weights' gradients cover all steps at once. */
#include "ops/recurrent/lstm.h"

#include "ops/linalg/product.h"
#include "ops/recurrent/lstm_kernels.h"

nd_lstm nd_usual_lstm(void) {
    return (nd_lstm){.places = {[ND_FORGET_GATE] = 1, [ND_CANDIDATE] = 2, [ND_OUTPUT_GATE] = 3},
                     .gate = {.kind = ND_ACTIVATION_SIGMOID},
                     .candidate = {.kind = ND_ACTIVATION_TANH},
                     .squash = {.kind = ND_ACTIVATION_TANH}};
}

void nd_read_lstm_activations(nd_call *c, nd_lstm *lstm, int first, int first_real) {
    lstm->gate = nd_read_activation(c, first, &first_real);
    lstm->candidate = nd_read_activation(c, first + 1, &first_real);
    lstm->squash = nd_read_activation(c, first + 2, &first_real);
}

void nd_set_peepholes(nd_call *c, nd_lstm *lstm, nd_value peepholes) {
    for (int gate = 0; gate < ND_PEEPHOLES; gate++) {
        lstm->peepholes[gate] = nd_part(c, peepholes, gate, ND_PEEPHOLES);
    }
}

static nd_value part_of(nd_call *c, const nd_lstm *lstm, nd_value sums, int part) {
    return nd_part(c, sums, lstm->places[part], ND_LSTM_PARTS);
}

static nd_activation activation_of(const nd_lstm *lstm, int part) {
    return part == ND_CANDIDATE ? lstm->candidate : lstm->gate;
}

/* x, plus `seen` times the part's peephole if it has one. */
static nd_value with_peephole(nd_call *c, const nd_lstm *lstm, int part, nd_value x,
                              nd_value seen) {
    if (part >= ND_PEEPHOLES || lstm->peepholes[part] == NULL) {
        return x;
    }
    return nd_add(c, x, nd_mul(c, seen, lstm->peepholes[part]));
}

static nd_value clipped(nd_call *c, nd_value x, double limit) {
    return limit > 0 ? nd_map(c, ND_F_CLAMP, x, nd_real(c, -limit), nd_real(c, limit)) : x;
}

static nd_value scaled(nd_call *c, const nd_lstm_pass *pass, int64_t time, nd_value x) {
    return pass->scale != NULL ? nd_mul(c, x, nd_at(c, pass->scale, time)) : x;
}

/* ---- Forward ---- */

static nd_value open_part(nd_call *c, const nd_lstm *lstm, nd_lstm_step *step, int part,
                          nd_value sums, nd_value cell) {
    nd_value argument = with_peephole(c, lstm, part, part_of(c, lstm, sums, part), cell);
    if (part == ND_FORGET_GATE && lstm->forget_bias != 0) {
        argument = nd_add(c, argument, nd_real(c, lstm->forget_bias));
    }
    step->arguments[part] = argument;
    step->parts[part] = nd_activate(c, activation_of(lstm, part), argument);
    return step->parts[part];
}

nd_lstm_step nd_take_lstm_step(nd_call *c, const nd_lstm *lstm, nd_value sums, nd_value cell) {
    nd_lstm_step step;
    nd_value kept = nd_mul(c, open_part(c, lstm, &step, ND_FORGET_GATE, sums, cell), cell);
    nd_value input = open_part(c, lstm, &step, ND_INPUT_GATE, sums, cell);
    nd_value added = nd_mul(c, input, open_part(c, lstm, &step, ND_CANDIDATE, sums, cell));
    step.cell = clipped(c, nd_add(c, kept, added), lstm->cell_clip);
    step.squashed = nd_activate(c, lstm->squash, step.cell);
    step.output =
        nd_mul(c, open_part(c, lstm, &step, ND_OUTPUT_GATE, sums, step.cell), step.squashed);
    return step;
}

static void store_state(nd_call *c, const nd_lstm_pass *pass, nd_value history, int64_t time,
                        nd_value state) {
    state = scaled(c, pass, time, state);
    nd_assign(c, nd_at(c, history, time + 1),
              nd_unless_idle(c, pass->active, time, state, nd_at(c, history, time)));
}

static void compose_steps(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass) {
    pass->sums = nd_dense(c, nd_matmul(c, pass->input, lstm->input_weights), NULL);
    pass->outputs = nd_start_history(c, pass->input, pass->initial.output);
    pass->cells = nd_start_history(c, pass->input, pass->initial.cell);
    nd_value weights = nd_step_weights(c, pass->input, lstm->recurrent_weights);
    int64_t steps = nd_max(nd_step_count(pass->sums), nd_step_count(pass->outputs) - 1);
    for (int64_t time = 0; time < steps; time++) {
        nd_value sums = nd_at(c, pass->sums, time);
        nd_value total = nd_add(c, sums, nd_matmul(c, nd_at(c, pass->outputs, time), weights));
        nd_assign(c, sums, lstm->bias != NULL ? nd_add(c, total, lstm->bias) : total);
        nd_lstm_step step = nd_take_lstm_step(c, lstm, sums, nd_at(c, pass->cells, time));
        store_state(c, pass, pass->cells, time, step.cell);
        if (lstm->projection != NULL) {
            step.output =
                clipped(c, nd_matmul(c, step.output, lstm->projection), lstm->projection_clip);
        }
        store_state(c, pass, pass->outputs, time, step.output);
    }
}

void nd_step_through_lstm(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass) {
    /* Padding may hold anything, and a NaN there would reach the weights' gradients. */
    pass->input = nd_dense(c, nd_if_active(c, pass->active, pass->input), NULL);
    if (!nd_own_lstm_forward(c, lstm, pass)) {
        compose_steps(c, lstm, pass);
    }
    pass->final_cell = nd_final_state(c, pass->cells);
}

void nd_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass) {
    if (!nd_vendor_lstm_forward(c, lstm, pass)) {
        nd_step_through_lstm(c, lstm, pass);
    }
}

/* ---- Backward ---- */

/* Takes the gradient for a part through its activation, and notes it in `parts`. */
static nd_value close_part(nd_call *c, const nd_lstm *lstm, const nd_lstm_step *step, int part,
                           nd_value gradient, nd_value parts) {
    nd_value slope =
        nd_activation_slope(c, activation_of(lstm, part), step->arguments[part], step->parts[part]);
    gradient = nd_mul(c, gradient, slope);
    nd_assign(c, nd_select(c, parts, 0, lstm->places[part]), gradient);
    return gradient;
}

/* Given the gradients for a step's results, writes those for its sums into `target` and gives that
 * for the cell before it. */
static nd_value undo_step(nd_call *c, const nd_lstm *lstm, nd_value sums, nd_value cell,
                          nd_lstm_state gradients, nd_value target) {
    /* The parts interleave in `target`, so writing them there could not be one fused loop. */
    nd_value parts =
        nd_new_blank(c, cell->dtype, ND_SHAPE(ND_LSTM_PARTS, cell->shape[0], cell->shape[1]), NULL);
    const nd_lstm_step step = nd_take_lstm_step(c, lstm, sums, cell);
    nd_value output = close_part(c, lstm, &step, ND_OUTPUT_GATE,
                                 nd_mul(c, gradients.output, step.squashed), parts);
    nd_value squashed = nd_mul(c, gradients.output, step.parts[ND_OUTPUT_GATE]);
    nd_value slope = nd_activation_slope(c, lstm->squash, step.cell, step.squashed);
    nd_value total = nd_add(c, gradients.cell, nd_mul(c, squashed, slope));
    total = with_peephole(c, lstm, ND_OUTPUT_GATE, total, output);
    if (lstm->cell_clip > 0) {
        nd_value size = nd_unary(c, ND_F_ABS, step.cell);
        total = nd_if_active(c, nd_not_equal(c, size, nd_real(c, lstm->cell_clip)), total);
    }
    close_part(c, lstm, &step, ND_CANDIDATE, nd_mul(c, total, step.parts[ND_INPUT_GATE]), parts);
    nd_value input = close_part(c, lstm, &step, ND_INPUT_GATE,
                                nd_mul(c, total, step.parts[ND_CANDIDATE]), parts);
    nd_value forget = close_part(c, lstm, &step, ND_FORGET_GATE, nd_mul(c, total, cell), parts);
    total = nd_mul(c, total, step.parts[ND_FORGET_GATE]);
    total = with_peephole(c, lstm, ND_INPUT_GATE, total, input);
    total = with_peephole(c, lstm, ND_FORGET_GATE, total, forget);
    parts = nd_move_axis(c, parts, 0, 1);
    nd_assign(c, nd_reshape(c, target, ND_SHAPE_OF(parts)), parts);
    return total;
}

static nd_value peephole_gradients(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                                   nd_value sums) {
    nd_value all =
        nd_new_blank(c, sums->dtype, ND_SHAPE(ND_PEEPHOLES * pass->cells->shape[2]), NULL);
    for (int gate = 0; gate < ND_PEEPHOLES; gate++) {
        nd_value seen = gate == ND_OUTPUT_GATE ? nd_after_steps(c, pass->cells)
                                               : nd_before_steps(c, pass->cells);
        nd_assign(c, nd_part(c, all, gate, ND_PEEPHOLES),
                  nd_vector_gradient(c, nd_mul(c, part_of(c, lstm, sums, gate), seen)));
    }
    return all;
}

/* What a step's own work receives of the gradient for a state. */
static nd_value entering(nd_call *c, const nd_lstm_pass *pass, int64_t time, nd_value gradient) {
    return nd_unless_idle(c, pass->active, time, scaled(c, pass, time, gradient), nd_real(c, 0));
}

/* Fills `sums` with their gradient, and gives that for the initial state. */
static nd_lstm_state undo_steps(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                                nd_value gradients, nd_lstm_state carried, nd_value sums) {
    nd_value weights = nd_step_weights(c, sums, nd_transpose(c, lstm->recurrent_weights));
    for (int64_t time = nd_step_count(sums) - 1; time >= 0; time--) {
        carried.output = nd_add(c, carried.output, nd_at(c, gradients, time));
        nd_lstm_state own = {entering(c, pass, time, carried.output),
                             entering(c, pass, time, carried.cell)};
        nd_value cell = undo_step(c, lstm, nd_at(c, pass->sums, time), nd_at(c, pass->cells, time),
                                  own, nd_at(c, sums, time));
        carried.cell = nd_unless_idle(c, pass->active, time, cell, carried.cell);
        nd_value output = nd_matmul(c, nd_at(c, sums, time), weights);
        carried.output = nd_unless_idle(c, pass->active, time, output, carried.output);
    }
    return carried;
}

nd_lstm_gradients nd_lstm_backward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass,
                                   nd_value gradients, nd_lstm_state final) {
    nd_lstm_gradients result;
    if (pass->sums == NULL) {
        if (nd_vendor_lstm_backward(c, lstm, pass, gradients, final, &result)) {
            return result;
        }
        nd_step_through_lstm(c, lstm, pass);
    }
    nd_value sums = nd_new_sequence(c, pass->sums, pass->sums->shape[2]);
    result.initial = final;
    if (!nd_own_lstm_backward(c, lstm, pass, gradients, &result.initial, sums)) {
        result.initial = undo_steps(c, lstm, pass, gradients, final, sums);
    }
    result.input = nd_matmul(c, sums, nd_transpose(c, lstm->input_weights));
    result.input_weights = nd_matrix_gradient(c, pass->input, sums);
    result.recurrent_weights = nd_matrix_gradient(c, nd_before_steps(c, pass->outputs), sums);
    result.bias = nd_vector_gradient(c, sums);
    result.peepholes = lstm->peepholes[0] != NULL ? peephole_gradients(c, lstm, pass, sums) : NULL;
    return result;
}
