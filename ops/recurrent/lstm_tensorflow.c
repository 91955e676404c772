/* The LSTM ops that follow TensorFlow's LSTMCell, with a projection, and its BlockLSTM. */
#include "ops/recurrent/lstm.h"

/* ---- With a projection ---- */

static nd_lstm_pass run_projected(nd_call *c, nd_value x) {
    int64_t outputs = nd_input_of_rank(c, 1, 2, 2)->shape[1];
    int64_t units = nd_input_of_rank(c, 2, 2, 2)->shape[1];
    int64_t width = ND_LSTM_PARTS * units;
    nd_lstm_state initial;
    initial.output = nd_parameter(c, 1, x, ND_SHAPE(x->shape[1], outputs));
    initial.cell = nd_parameter(c, 2, x, ND_SHAPE(x->shape[1], units));
    nd_lstm lstm = nd_usual_lstm();
    lstm.input_weights = nd_parameter(c, 3, x, ND_SHAPE(x->shape[2], width));
    lstm.recurrent_weights = nd_parameter(c, 4, x, ND_SHAPE(outputs, width));
    if (nd_integer_argument(c, 0) != 0) {
        nd_set_peepholes(c, &lstm, nd_parameter(c, 5, x, ND_SHAPE(ND_PEEPHOLES * units)));
    }
    if (nd_integer_argument(c, 1) != 0) {
        lstm.projection = nd_parameter(c, 6, x, ND_SHAPE(units, outputs));
    } else {
        nd_input_of_shape(c, 1, ND_SHAPE_OF(initial.cell));
    }
    lstm.bias = nd_parameter(c, 7, x, ND_SHAPE(width));
    lstm.cell_clip = nd_real_argument(c, 0);
    lstm.projection_clip = nd_real_argument(c, 1);
    lstm.forget_bias = nd_real_argument(c, 2);
    nd_lstm_pass pass = {.input = x, .initial = initial};
    nd_step_through_lstm(c, &lstm, &pass);
    return pass;
}

#define PROJECTED_OP(name, function, ...)                                                     \
    ND_OP_AS(name, function, .types = ND_FLOATS, .wide = true,                                \
             .inputs = "input previous_output previous_cell input_weights recurrent_weights " \
                       "peepholes projection bias",                                           \
             .integers = "use_peepholes use_projection",                                      \
             .reals = "cell_clip projection_clip forget_bias", __VA_ARGS__)

static void projected_sequence(nd_call *c) {
    nd_lstm_pass pass = run_projected(c, nd_input_of_rank(c, 0, 3, 3));
    nd_return(c, nd_after_steps(c, pass.outputs));
    nd_return(c, nd_after_steps(c, pass.cells));
}
PROJECTED_OP(lstm, projected_sequence, .outputs = "outputs cells",
             .summary = "An LSTM over [time, batch, features], whose output may be projected.");

static void projected_cell(nd_call *c) {
    nd_lstm_pass pass = run_projected(c, nd_expand(c, nd_input_of_rank(c, 0, 2, 2), 0));
    nd_return(c, nd_final_state(c, pass.outputs));
    nd_return(c, nd_final_state(c, pass.cells));
}
PROJECTED_OP(lstmCell, projected_cell, .summary = "One step of lstm.", .outputs = "output cell");

/* ---- Blocks ---- */

enum {
    BLOCK_RESULTS = 7
};

/* `first` is the position of the previous cell among the inputs. */
static void run_block(nd_call *c, nd_value x, int first, nd_value results[BLOCK_RESULTS]) {
    int64_t features = x->shape[2];
    int64_t units = nd_input_of_rank(c, first, 2, 2)->shape[1];
    nd_lstm_state initial;
    initial.cell = nd_parameter(c, first, x, ND_SHAPE(x->shape[1], units));
    initial.output = nd_parameter(c, first + 1, x, ND_SHAPE(x->shape[1], units));
    nd_value weights =
        nd_parameter(c, first + 2, x, ND_SHAPE(features + units, ND_LSTM_PARTS * units));
    nd_lstm lstm = nd_usual_lstm();
    lstm.places[ND_CANDIDATE] = 1;
    lstm.places[ND_FORGET_GATE] = 2;
    lstm.input_weights = nd_slice(c, weights, 0, 0, features, 1);
    lstm.recurrent_weights = nd_slice(c, weights, 0, features, units, 1);
    for (int gate = 0; gate < ND_PEEPHOLES && nd_integer_argument(c, 0) != 0; gate++) {
        lstm.peepholes[gate] = nd_parameter(c, first + 3 + gate, x, ND_SHAPE(units));
    }
    lstm.bias = nd_parameter(c, first + 3 + ND_PEEPHOLES, x, ND_SHAPE(ND_LSTM_PARTS * units));
    lstm.forget_bias = nd_real_argument(c, 0);
    lstm.cell_clip = nd_real_argument(c, 1);
    nd_lstm_pass pass = {.input = x, .initial = initial};
    nd_step_through_lstm(c, &lstm, &pass);
    nd_lstm_step steps = nd_take_lstm_step(c, &lstm, pass.sums, nd_before_steps(c, pass.cells));
    *results++ = steps.parts[ND_INPUT_GATE];
    *results++ = steps.cell;
    *results++ = steps.parts[ND_FORGET_GATE];
    *results++ = steps.parts[ND_OUTPUT_GATE];
    *results++ = steps.parts[ND_CANDIDATE];
    *results++ = steps.squashed;
    *results = steps.output;
}

#define BLOCK_INPUTS                                                              \
    "input previous_cell previous_output weights input_peephole forget_peephole " \
    "output_peephole bias"
#define BLOCK_OP(name, function, ...)                                                      \
    ND_OP_AS(name, function, .reals = "forget_bias cell_clip",                             \
             .outputs = "input_gate cell forget_gate output_gate candidate squashed_cell " \
                        "output",                                                          \
             __VA_ARGS__)

static void block_sequence(nd_call *c) {
    static const nd_sequence_format formats[] = {ND_TIME_BATCH_FEATURES, ND_BATCH_FEATURES_TIME,
                                                 ND_BATCH_TIME_FEATURES};
    nd_sequence_format format = formats[nd_integer_within(c, 1, 0, 2)];
    nd_input_of_type(c, 1, ND_FLOATS);
    nd_value x = nd_from_format(c, nd_input_of_rank(c, 1, 3, 3), format);
    nd_value results[BLOCK_RESULTS];
    run_block(c, nd_widen(c, x), 2, results);
    for (int result = 0; result < BLOCK_RESULTS; result++) {
        nd_return(c, nd_to_format(c, nd_cast(c, results[result], x->dtype), format));
    }
}
BLOCK_OP(lstmBlock, block_sequence,
         .summary = "An LSTM over a whole sequence that returns all its gates, with the weights in "
                    "the order input, candidate, forget, output.",
         .inputs = "unused_length " BLOCK_INPUTS, .integers = "use_peepholes format");

static void block_cell(nd_call *c) {
    nd_value results[BLOCK_RESULTS];
    run_block(c, nd_expand(c, nd_input_of_rank(c, 0, 2, 2), 0), 1, results);
    for (int result = 0; result < BLOCK_RESULTS; result++) {
        nd_return(c, nd_at(c, results[result], 0));
    }
}
BLOCK_OP(lstmBlockCell, block_cell, .summary = "One step of lstmBlock.", .inputs = BLOCK_INPUTS,
         .integers = "use_peepholes", .types = ND_FLOATS, .wide = true);
