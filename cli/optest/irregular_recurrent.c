/* How the gradients of recurrent layers are related to their forward ops. */
#include "case_edits.h"
#include "irregular.h"

#include <string.h>

/* Puts one of the forward op's results in the place of an input. */
static void take_result(op_case *call, int input, const outcome *got, int output) {
    if (got->status == ND_OK && output < got->count) {
        tensor_free(&call->inputs[input]);
        call->inputs[input] = tensor_copy(&got->outputs[output]);
    }
}

/* The forward op's results as it gives them, before any from_forward. */
static outcome run_plainly(const op_case *call, const pairing *pair, findings *list) {
    irregularity rules = *pair->irregular;
    rules.from_forward = NULL;
    pairing plain = *pair;
    plain.irregular = &rules;
    return pairing_run_forward(&plain, call, list);
}

/* ---- In lstmLayer and its cell, flags say which inputs and results there are. ---- */

static int count_flags(const op_case *call, int first, int end) {
    int count = 0;
    for (int index = first; index < end && index < call->flag_count; index++) {
        count += call->flags[index];
    }
    return count;
}

static void find_in_layer(const op_case *seed, pairing *pair) {
    pair->incoming_count = count_flags(seed, 5, 8);
    pair->first_incoming = seed->input_count - pair->incoming_count;
}

static void find_in_cell(const op_case *seed, pairing *pair) {
    pair->first_incoming = 5 + count_flags(seed, 0, 2);
    pair->incoming_count = seed->input_count - pair->first_incoming;
}

/* ---- dl4j_lstm_bp may be given the forward results, whose first step is the initial state. ----
 */

enum {
    SAVED_RESULTS = 3,
    INPUTS_WITH_SAVED = 10
};

static void give_saved_results(op_case *call, const pairing *pair, findings *list) {
    if (call->input_count >= INPUTS_WITH_SAVED) {
        outcome got = run_plainly(call, pair, list);
        static const int saved[SAVED_RESULTS] = {0, 2, 3};
        for (int each = 0; each < SAVED_RESULTS; each++) {
            take_result(call, call->input_count - SAVED_RESULTS + each, &got, saved[each]);
        }
        outcome_free(&got);
    }
}

static void drop_saved_results(op_case *call, const op_case *point) {
    for (int each = 0; each < SAVED_RESULTS && point->input_count >= INPUTS_WITH_SAVED; each++) {
        case_remove_input(call, call->input_count - 1);
    }
}

static void drop_initial_step(outcome *got) {
    tensor *outputs = &got->outputs[0];
    int64_t step = outputs->count / outputs->shape[0]--;
    outputs->count -= step;
    memmove(outputs->data, (double *)outputs->data + step, tensor_bytes(outputs));
}

/* ---- sru_bp is given the cells of every step, and the gradients of the last cell and of the
 * outputs. It leaves the weights' gradient to be summed over its first axis. ---- */

enum {
    CELLS_INPUT = 4
};

static void give_cells(op_case *call, const pairing *pair, findings *list) {
    outcome got = run_plainly(call, pair, list);
    take_result(call, CELLS_INPUT, &got, 1);
    outcome_free(&got);
}

static void drop_cells(op_case *call, const op_case *point) {
    (void)point;
    case_remove_input(call, CELLS_INPUT);
}

static void sum_weight_gradients(outcome *got) {
    tensor *parts = &got->outputs[1];
    int64_t count = parts->shape[1] * parts->shape[2];
    double *values = (double *)parts->data;
    for (int64_t index = count; index < parts->count; index++) {
        values[index % count] += values[index];
    }
    parts->shape[0] = 1;
    parts->count = count;
}

/* The first `count` cells have become the final ones. They go before the outputs. */
static void put_final_cells_first(outcome *got, int64_t count) {
    tensor cells = {ND_FLOAT64, 1, {count}, count, 'c', got->outputs[1].data};
    got->outputs[1] = got->outputs[0];
    got->outputs[0] = cells;
}

/* The cells are [batch, features, time]. */
static void keep_final_cells(outcome *got) {
    const tensor *cells = &got->outputs[1];
    double *values = (double *)cells->data;
    int64_t count = cells->shape[0] * cells->shape[1];
    for (int64_t index = 0; index < count; index++) {
        values[index] = values[(index + 1) * cells->shape[2] - 1];
    }
    put_final_cells_first(got, count);
}

/* The cells are [time, batch, features], and the second half of the features end at time 0. */
static void keep_final_cells_of_both(outcome *got) {
    const tensor *cells = &got->outputs[1];
    double *values = (double *)cells->data;
    int64_t count = cells->shape[1] * cells->shape[2];
    for (int64_t index = 0; index < count; index++) {
        if (index % cells->shape[2] < cells->shape[2] / 2) {
            values[index] = values[cells->count - count + index];
        }
    }
    put_final_cells_first(got, count);
}

const irregularity recurrent_irregularities[] = {
    {"dl4j_lstm_bp", .to_gradient = give_saved_results, .to_forward = drop_saved_results,
     .from_forward = drop_initial_step},
    {"lstmLayerCellBp", .find_incoming = find_in_cell},
    {"lstmLayer_bp", .find_incoming = find_in_layer},
    {"sru_bi_bp", .to_gradient = give_cells, .to_forward = drop_cells,
     .from_gradient = sum_weight_gradients, .from_forward = keep_final_cells_of_both},
    {"sru_bp", .to_gradient = give_cells, .to_forward = drop_cells,
     .from_gradient = sum_weight_gradients, .from_forward = keep_final_cells},
    {0},
};
