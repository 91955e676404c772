/* DL4J's LSTM layer, which lstmLayer cannot express: its weights are in another order, and its mask
 * scales the state. The forward op also returns what the backward op needs of it, so that nothing
 * is computed twice. Stock ND4J has neither op. */
#include "ops/recurrent/lstm.h"

/* Reads the inputs that both ops begin with, and the mask if it is at `mask`. */
static nd_lstm read_lstm(nd_call *c, int mask, nd_lstm_pass *pass) {
    nd_value x = nd_input_of_rank(c, 0, 3, 3);
    int64_t units = nd_input_of_rank(c, 2, 2, 2)->shape[0];
    nd_lstm lstm = {.places = {[ND_FORGET_GATE] = 1, [ND_OUTPUT_GATE] = 2, [ND_INPUT_GATE] = 3}};
    nd_read_lstm_activations(c, &lstm, 0, 0);
    lstm.input_weights = nd_parameter(c, 1, x, ND_SHAPE(x->shape[2], ND_LSTM_PARTS * units));
    lstm.recurrent_weights = nd_parameter(c, 2, x, ND_SHAPE(units, ND_LSTM_PARTS * units));
    *pass = (nd_lstm_pass){.input = x};
    if (mask < c->input_count) {
        pass->scale = nd_expand(c, nd_parameter(c, mask, x, 2, x->shape), 2);
    }
    return lstm;
}

#define DL4J_OP(function, ...)                                                          \
    ND_OP(function, .integers = "gate_activation candidate_activation cell_activation", \
          .reals = "[activation_parameters...]", .types = ND_FLOATS, .wide = true, __VA_ARGS__)

static void dl4j_lstm(nd_call *c) {
    nd_lstm_pass pass;
    nd_lstm lstm = read_lstm(c, 6, &pass);
    nd_value x = pass.input;
    int64_t units = lstm.recurrent_weights->shape[0];
    lstm.bias = nd_parameter(c, 3, x, ND_SHAPE(ND_LSTM_PARTS * units));
    nd_lstm_state initial;
    initial.output = nd_parameter(c, 4, x, ND_SHAPE(x->shape[1], units));
    initial.cell = nd_parameter(c, 5, x, ND_SHAPE(x->shape[1], units));
    nd_run_lstm(c, &lstm, initial, &pass);
    nd_return(c, pass.sums);
    nd_return(c, pass.outputs);
    nd_return(c, pass.cells);
}
DL4J_OP(dl4j_lstm,
        .summary =
            "DL4J's LSTM over [time, batch, features], with the weights in the order "
            "candidate, forget, output, input. Outputs and cells begin with the initial ones.",
        .inputs = "input input_weights recurrent_weights bias initial_output initial_cell [mask]",
        .outputs = "sums outputs cells");

static void dl4j_lstm_bp(nd_call *c) {
    nd_lstm_pass pass;
    nd_lstm lstm = read_lstm(c, 7, &pass);
    nd_value x = pass.input;
    int64_t steps = x->shape[0];
    int64_t batch = x->shape[1];
    int64_t units = lstm.recurrent_weights->shape[0];
    pass.sums = nd_parameter(c, 3, x, ND_SHAPE(steps, batch, ND_LSTM_PARTS * units));
    pass.outputs = nd_parameter(c, 4, x, ND_SHAPE(steps + 1, batch, units));
    pass.cells = nd_parameter(c, 5, x, ND_SHAPE(steps + 1, batch, units));
    nd_value given = nd_parameter(c, 6, x, ND_SHAPE(steps, batch, units));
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
    .summary = "The gradients of dl4j_lstm, from its results and the gradient for the output "
               "after each step.",
    .inputs = "input input_weights recurrent_weights sums outputs cells gradient [mask]",
    .outputs = "input_gradient input_weights_gradient recurrent_weights_gradient bias_gradient");
