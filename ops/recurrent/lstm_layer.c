/* lstmLayer, in one or two directions, its single step, and their gradients. */
#include "ops/recurrent/lstm.h"

enum {
    FORWARD,
    BACKWARD,
    BOTH_SUMMED,
    BOTH_JOINED,
    BOTH_STACKED,
    /* A format that is time first, and stacks the directions after the time. */
    STACKED_FORMAT = 3
};

/* The inputs after the first, in their order. */
enum {
    INPUT_WEIGHTS,
    RECURRENT_WEIGHTS,
    BIAS,
    LENGTHS,
    INITIAL_OUTPUT,
    INITIAL_CELL,
    PEEPHOLES,
    PARAMETERS
};

enum {
    ALL_OUTPUTS,
    FINAL_OUTPUT,
    FINAL_CELL,
    RESULTS
};

typedef struct layer {
    nd_lstm settings;
    int mode;
    int directions;
    nd_sequence_format format;
    nd_value input;
    nd_value active;
    bool has[PARAMETERS];
    bool returns[RESULTS];
    nd_value parameters[PARAMETERS]; /* each has a first axis for the direction */
    int64_t units;
    int next_input;
} layer;

/* ---- Reading the call ---- */

/* The next input, which has a first axis for the direction only if there are two. A cell with one
 * example has no axis for the batch either. */
static nd_value read_directed(nd_call *c, layer *l, const char *name, int rank,
                              const int64_t *shape, int absent) {
    absent += l->directions == 1;
    nd_value input =
        nd_named_parameter(c, l->next_input++, name, l->input, rank - absent, shape + absent);
    return nd_reshape(c, input, rank, shape);
}

/* A gradient may come as one number for all elements. */
static nd_value read_uniform(nd_call *c, layer *l, int rank, const int64_t *shape) {
    nd_value input = nd_optional_input(c, l->next_input);
    if (input == NULL || input->count != 1) {
        return NULL;
    }
    l->next_input++;
    return nd_broadcast(c, nd_cast(c, nd_reshape(c, input, 0, shape), l->input->dtype), rank,
                        shape);
}

static nd_value read_state(nd_call *c, layer *l, bool present, const char *name) {
    const int64_t shape[] = {l->directions, l->input->shape[1], l->units};
    return present ? read_directed(c, l, name, 3, shape, c->in[0]->rank == 1)
                   : nd_full(c, nd_integer(c, 0), l->input->dtype, 3, shape);
}

static nd_value read_state_gradient(nd_call *c, layer *l, bool present, const char *name) {
    nd_value uniform =
        present ? read_uniform(c, l, ND_SHAPE(l->directions, l->input->shape[1], l->units)) : NULL;
    return uniform != NULL ? uniform : read_state(c, l, present, name);
}

static void read_parameters(nd_call *c, layer *l, int first_activation) {
    l->settings = nd_usual_lstm();
    l->settings.cell_clip = nd_real_within(c, 0, 0, INFINITY);
    nd_read_lstm_activations(c, &l->settings, first_activation, 1);
    int rank = l->directions + 1;
    l->units = nd_input_of_rank(c, 1, rank, rank)->shape[rank - 1] / ND_LSTM_PARTS;
    l->next_input = 1;
    int64_t width = ND_LSTM_PARTS * l->units;
    nd_value *p = l->parameters;
    p[INPUT_WEIGHTS] =
        read_directed(c, l, "input_weights", ND_SHAPE(l->directions, l->input->shape[2], width), 0);
    p[RECURRENT_WEIGHTS] =
        read_directed(c, l, "recurrent_weights", ND_SHAPE(l->directions, l->units, width), 0);
    if (l->has[BIAS]) {
        p[BIAS] = read_directed(c, l, "bias", ND_SHAPE(l->directions, width), 0);
    }
    if (l->has[LENGTHS]) {
        l->active = nd_active_steps(c, l->next_input++, l->input, l->input->shape[0]);
    }
    p[INITIAL_OUTPUT] = read_state(c, l, l->has[INITIAL_OUTPUT], "initial_output");
    p[INITIAL_CELL] = read_state(c, l, l->has[INITIAL_CELL], "initial_cell");
    if (l->has[PEEPHOLES]) {
        p[PEEPHOLES] =
            read_directed(c, l, "peepholes", ND_SHAPE(l->directions, ND_PEEPHOLES * l->units), 0);
    }
}

static layer read_layer(nd_call *c) {
    int64_t format = nd_integer_within(c, 0, 0, STACKED_FORMAT);
    layer l = {.mode = (int)nd_integer_within(c, 1, FORWARD, BOTH_STACKED),
               .format = (nd_sequence_format)(format % STACKED_FORMAT)};
    nd_require(c, (format == STACKED_FORMAT) == (l.mode == BOTH_STACKED) || format == 0,
               "format is %" PRId64
               " and direction is %d, but format 3 and direction 4 go together",
               format, l.mode);
    l.directions = l.mode < BOTH_SUMMED ? 1 : 2;
    l.input = nd_from_format(c, nd_input_of_rank(c, 0, 3, 3), l.format);
    int flag = 0;
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        l.has[parameter] = parameter < BIAS || nd_flag_or(c, flag++, false);
    }
    for (int result = 0; result < RESULTS; result++) {
        l.returns[result] = nd_flag_or(c, flag++, false);
    }
    nd_require(c, l.returns[ALL_OUTPUTS] || l.returns[FINAL_OUTPUT] || l.returns[FINAL_CELL],
               "none of all_outputs, final_output and final_cell is asked for");
    read_parameters(c, &l, 2);
    return l;
}

static layer read_cell(nd_call *c) {
    layer l = {
        .directions = 1,
        .input = nd_input_of_rank(c, 0, 1, 2),
        .has = {true, true, nd_flag_or(c, 0, false), false, true, true, nd_flag_or(c, 1, false)}};
    while (l.input->rank < 3) {
        l.input = nd_expand(c, l.input, 0);
    }
    read_parameters(c, &l, 0);
    return l;
}

/* ---- One direction ---- */

typedef struct direction {
    nd_lstm lstm;
    nd_lstm_pass pass;
    bool reversed;
    nd_value started; /* whether each example takes any step; NULL if all do */
} direction;

/* Takes a sequence from the order of time to that of the steps, or back. */
static nd_value in_order(nd_call *c, const direction *d, nd_value sequence) {
    return d->reversed ? nd_reverse_time(c, sequence) : sequence;
}

static direction direction_of(nd_call *c, const layer *l, int index) {
    nd_value own[PARAMETERS] = {NULL};
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        if (l->parameters[parameter] != NULL) {
            own[parameter] = nd_select(c, l->parameters[parameter], 0, index);
        }
    }
    direction d = {.lstm = l->settings, .reversed = index == 1 || l->mode == BACKWARD};
    d.lstm.input_weights = own[INPUT_WEIGHTS];
    d.lstm.recurrent_weights = own[RECURRENT_WEIGHTS];
    d.lstm.bias = own[BIAS];
    if (own[PEEPHOLES] != NULL) {
        nd_set_peepholes(c, &d.lstm, own[PEEPHOLES]);
    }
    d.pass.input = in_order(c, &d, l->input);
    if (l->active != NULL && l->input->shape[0] > 0) {
        /* Backward alone, a length counts from the end. Beside forward, it covers the same steps.
         */
        d.pass.active = index == 1 ? nd_reverse_time(c, l->active) : l->active;
        d.started = nd_at(c, l->active, 0);
    }
    d.pass.initial = (nd_lstm_state){own[INITIAL_OUTPUT], own[INITIAL_CELL]};
    return d;
}

/* One value for each direction, as the caller's array. */
static nd_value stacked(nd_call *c, const layer *l, const nd_value *values, int axis) {
    if (l->directions == 1) {
        return values[0];
    }
    return nd_side_by_side(c, nd_expand(c, values[0], axis), nd_expand(c, values[1], axis), axis);
}

/* ---- Forward ---- */

static nd_value merge_outputs(nd_call *c, const layer *l, const nd_value *outputs) {
    switch (l->mode) {
    case BOTH_STACKED:
        return stacked(c, l, outputs, 1);
    case BOTH_JOINED:
        return nd_to_format(c, nd_side_by_side(c, outputs[0], outputs[1], 2), l->format);
    case BOTH_SUMMED:
        return nd_to_format(c, nd_add(c, outputs[0], outputs[1]), l->format);
    default:
        return nd_to_format(c, outputs[0], l->format);
    }
}

static void lstm_layer(nd_call *c) {
    layer l = read_layer(c);
    nd_value results[RESULTS][2] = {{NULL}};
    for (int index = 0; index < l.directions; index++) {
        direction d = direction_of(c, &l, index);
        nd_lstm_forward(c, &d.lstm, &d.pass);
        nd_value outputs = nd_if_active(c, d.pass.active, nd_after_steps(c, d.pass.outputs));
        results[ALL_OUTPUTS][index] = in_order(c, &d, outputs);
        results[FINAL_OUTPUT][index] =
            nd_if_active(c, d.started, nd_final_state(c, d.pass.outputs));
        results[FINAL_CELL][index] = nd_if_active(c, d.started, d.pass.final_cell);
    }
    for (int result = 0; result < RESULTS; result++) {
        if (l.returns[result]) {
            nd_return(c, result == ALL_OUTPUTS ? merge_outputs(c, &l, results[result])
                                               : stacked(c, &l, results[result], 0));
        }
    }
}

#define ACTIVATIONS "gate_activation candidate_activation cell_activation"
#define LSTM_OP(name, function, ...)                                                        \
    ND_OP_AS(name, function, .reals = "cell_clip [activation_parameters...]", .wide = true, \
             .types = ND_FLOATS, __VA_ARGS__)
#define LAYER_INPUTS                                                                          \
    "input input_weights recurrent_weights [bias] [lengths] [initial_output] [initial_cell] " \
    "[peepholes]"
#define LAYER_OP(name, function, ...)                                                    \
    LSTM_OP(name, function, .integers = "format direction " ACTIVATIONS,                 \
            .flags = "[has_bias] [has_lengths] [has_initial_output] [has_initial_cell] " \
                     "[has_peepholes] [all_outputs] [final_output] [final_cell]",        \
            __VA_ARGS__)

LAYER_OP(lstmLayer, lstm_layer,
         .summary = "An LSTM over a sequence, in one or two directions, with the weights in the "
                    "order input, forget, candidate, output.",
         .inputs = LAYER_INPUTS, .outputs = "outputs [final_output] [final_cell]");

static void lstm_layer_cell(nd_call *c) {
    layer l = read_cell(c);
    direction d = direction_of(c, &l, 0);
    nd_lstm_forward(c, &d.lstm, &d.pass);
    nd_axes batch = c->in[0]->rank == 1 ? ND_AXIS(0) : 0;
    nd_return(c, nd_squeeze(c, nd_final_state(c, d.pass.outputs), batch));
    nd_return(c, nd_squeeze(c, d.pass.final_cell, batch));
}
LSTM_OP(lstmLayerCell, lstm_layer_cell, .summary = "One step of lstmLayer.",
        .inputs = "input input_weights recurrent_weights [bias] previous_output previous_cell "
                  "[peepholes]",
        .outputs = "output cell", .integers = ACTIVATIONS, .flags = "[has_bias] [has_peepholes]");

/* ---- Backward ---- */

/* The gradients for all outputs, as [direction, time, batch, units]. */
static nd_value read_output_gradients(nd_call *c, layer *l) {
    int64_t steps = l->input->shape[0];
    int64_t batch = l->input->shape[1];
    const int64_t shape[] = {l->directions, steps, batch, l->units};
    if (!l->returns[ALL_OUTPUTS]) {
        return nd_full(c, nd_integer(c, 0), l->input->dtype, 4, shape);
    }
    nd_value uniform = read_uniform(c, l, 4, shape);
    if (uniform != NULL) {
        return uniform;
    }
    nd_value one = nd_full(c, nd_integer(c, 0), l->input->dtype, 3, shape + 1);
    nd_value model = merge_outputs(c, l, (const nd_value[]){one, one}); /* never computed */
    nd_value given =
        nd_named_parameter(c, l->next_input++, "outputs_gradient", l->input, ND_SHAPE_OF(model));
    if (l->mode == BOTH_STACKED) {
        return nd_move_axis(c, given, 1, 0);
    }
    given = nd_from_format(c, given, l->format);
    if (l->mode == BOTH_JOINED) {
        return nd_move_axis(c, nd_reshape(c, given, ND_SHAPE(steps, batch, 2, l->units)), 2, 0);
    }
    return nd_broadcast(c, given, 4, shape);
}

/* Returns a gradient for each input, given those for the results by direction. */
static void return_gradients(nd_call *c, const layer *l, const nd_value given[RESULTS]) {
    nd_value input = NULL;
    nd_value gradients[PARAMETERS][2] = {{NULL}};
    for (int index = 0; index < l->directions; index++) {
        direction d = direction_of(c, l, index);
        nd_value outputs = in_order(c, &d, nd_select(c, given[ALL_OUTPUTS], 0, index));
        nd_lstm_state final = {
            nd_if_active(c, d.started, nd_select(c, given[FINAL_OUTPUT], 0, index)),
            nd_if_active(c, d.started, nd_select(c, given[FINAL_CELL], 0, index))};
        nd_lstm_gradients own =
            nd_lstm_backward(c, &d.lstm, &d.pass, nd_if_active(c, d.pass.active, outputs), final);
        own.input = in_order(c, &d, own.input);
        input = index == 0 ? own.input : nd_add(c, input, own.input);
        gradients[INPUT_WEIGHTS][index] = own.input_weights;
        gradients[RECURRENT_WEIGHTS][index] = own.recurrent_weights;
        gradients[BIAS][index] = own.bias;
        gradients[INITIAL_OUTPUT][index] = own.initial.output;
        gradients[INITIAL_CELL][index] = own.initial.cell;
        gradients[PEEPHOLES][index] = own.peepholes;
    }
    nd_return(c, nd_reshape(c, nd_to_format(c, input, l->format), ND_SHAPE_OF(c->in[0])));
    for (int parameter = 0, position = 1; parameter < PARAMETERS; parameter++) {
        if (l->has[parameter]) {
            nd_value model = c->in[position++];
            nd_return(
                c, parameter == LENGTHS
                       ? nd_full(c, nd_integer(c, 0), l->input->dtype, ND_SHAPE_OF(model))
                       : nd_reshape(c, stacked(c, l, gradients[parameter], 0), ND_SHAPE_OF(model)));
        }
    }
}

static void lstm_layer_bp(nd_call *c) {
    layer l = read_layer(c);
    nd_value given[RESULTS];
    given[ALL_OUTPUTS] = read_output_gradients(c, &l);
    given[FINAL_OUTPUT] =
        read_state_gradient(c, &l, l.returns[FINAL_OUTPUT], "final_output_gradient");
    given[FINAL_CELL] = read_state_gradient(c, &l, l.returns[FINAL_CELL], "final_cell_gradient");
    return_gradients(c, &l, given);
}
LAYER_OP(lstmLayer_bp, lstm_layer_bp, .summary = "The gradients of lstmLayer, one for each input.",
         .inputs = LAYER_INPUTS " gradient [second_gradient] [third_gradient]",
         .outputs = "input_gradient [parameter_gradients...]");

static void lstm_layer_cell_bp(nd_call *c) {
    layer l = read_cell(c);
    nd_value given[RESULTS];
    given[ALL_OUTPUTS] = read_output_gradients(c, &l);
    given[FINAL_OUTPUT] = read_state_gradient(c, &l, true, "output_gradient");
    given[FINAL_CELL] = read_state_gradient(c, &l, l.next_input < c->input_count, "cell_gradient");
    return_gradients(c, &l, given);
}
LSTM_OP(lstmLayerCellBp, lstm_layer_cell_bp,
        .summary = "The gradients of lstmLayerCell, one for each input.",
        .inputs = "input input_weights recurrent_weights [bias] previous_output previous_cell "
                  "[peepholes] output_gradient [cell_gradient]",
        .outputs = "input_gradient input_weights_gradient recurrent_weights_gradient "
                   "[bias_gradient] previous_output_gradient previous_cell_gradient "
                   "[peepholes_gradient]",
        .integers = ACTIVATIONS, .flags = "[has_bias] [has_peepholes]");
