/* DL4J's LSTM layer, which lstmLayer cannot express: its weights are in another order, and its mask
 * scales the state. Stock ND4J has neither op.
 *
 * Unless cuDNN takes the forward op, it also returns the sums and cells of its steps. Given those,
 * the backward op need not go forward again. */
#include "ops/recurrent/lstm.h"

enum {
    SHARED_INPUTS = 6,
    SAVED_RESULTS = 3
};

/* Reads the inputs that both ops begin with. `mask` is 0 if there is none. */
static nd_lstm read_lstm(nd_call *c, int mask, nd_lstm_pass *pass) {
    nd_value x = nd_input_of_rank(c, 0, 3, 3);
    int64_t units = nd_input_of_rank(c, 2, 2, 2)->shape[0];
    int64_t width = ND_LSTM_PARTS * units;
    nd_lstm lstm = {.places = {[ND_FORGET_GATE] = 1, [ND_OUTPUT_GATE] = 2, [ND_INPUT_GATE] = 3}};
    nd_read_lstm_activations(c, &lstm, 0, 0);
    lstm.input_weights = nd_parameter(c, 1, x, ND_SHAPE(x->shape[2], width));
    lstm.recurrent_weights = nd_parameter(c, 2, x, ND_SHAPE(units, width));
    lstm.bias = nd_parameter(c, 3, x, ND_SHAPE(width));
    *pass = (nd_lstm_pass){.input = x};
    pass->initial.output = nd_parameter(c, 4, x, ND_SHAPE(x->shape[1], units));
    pass->initial.cell = nd_parameter(c, 5, x, ND_SHAPE(x->shape[1], units));
    if (mask > 0) {
        pass->scale = nd_expand(c, nd_parameter(c, mask, x, 2, x->shape), 2);
    }
    return lstm;
}

#define INPUTS "input input_weights recurrent_weights bias initial_output initial_cell"
#define DL4J_OP(function, ...)                                                          \
    ND_OP(function, .integers = "gate_activation candidate_activation cell_activation", \
          .reals = "[activation_parameters...]", .types = ND_FLOATS, .wide = true, __VA_ARGS__)

static void dl4j_lstm(nd_call *c) {
    nd_lstm_pass pass;
    nd_lstm lstm = read_lstm(c, c->input_count > SHARED_INPUTS ? SHARED_INPUTS : 0, &pass);
    nd_lstm_forward(c, &lstm, &pass);
    nd_return(c, pass.outputs);
    nd_return(c, pass.final_cell);
    if (pass.sums != NULL) {
        nd_return(c, pass.sums);
        nd_return(c, pass.cells);
    }
}
DL4J_OP(dl4j_lstm,
        .summary =
            "DL4J's LSTM over [time, batch, features], with the weights in the order "
            "candidate, forget, output, input. Outputs and cells begin with the initial ones.",
        .inputs = INPUTS " [mask]", .outputs = "outputs final_cell [sums cells]");

static void dl4j_lstm_bp(nd_call *c) {
    int next = SHARED_INPUTS + 1;
    bool has_mask = (c->input_count - next) % SAVED_RESULTS == 1;
    nd_lstm_pass pass;
    nd_lstm lstm = read_lstm(c, has_mask ? next++ : 0, &pass);
    nd_value x = pass.input;
    int64_t steps = x->shape[0];
    int64_t batch = x->shape[1];
    int64_t units = lstm.recurrent_weights->shape[0];
    nd_value given = nd_parameter(c, SHARED_INPUTS, x, ND_SHAPE(steps, batch, units));
    if (next < c->input_count) {
        pass.outputs = nd_named_parameter(c, next, "outputs", x, ND_SHAPE(steps + 1, batch, units));
        pass.sums = nd_named_parameter(c, next + 1, "sums", x,
                                       ND_SHAPE(steps, batch, ND_LSTM_PARTS * units));
        pass.cells = nd_named_parameter(c, next + 2, "cells", x, ND_SHAPE_OF(pass.outputs));
    }
    nd_value zeros = nd_zero_state(c, x, units);
    nd_lstm_gradients gradients =
        nd_lstm_backward(c, &lstm, &pass, nd_dense(c, given, NULL), (nd_lstm_state){zeros, zeros});
    nd_return(c, gradients.input);
    nd_return(c, gradients.input_weights);
    nd_return(c, gradients.recurrent_weights);
    nd_return(c, gradients.bias);
}
DL4J_OP(
    dl4j_lstm_bp,
    .summary = "The gradients of dl4j_lstm, given that for the output after each step.",
    .inputs = INPUTS " gradient [mask] [outputs sums cells]",
    .outputs = "input_gradient input_weights_gradient recurrent_weights_gradient bias_gradient");
