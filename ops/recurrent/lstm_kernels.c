/* Lays out an LSTM's operands as loops/products/lstm.h and blas/lstm.h want them. If a kernel
 * declines, nothing reads the copies, and so they are never made. */
#include "ops/recurrent/lstm_kernels.h"

#include "blas/cuda/lstm_steps.h"
#include "blas/lstm.h"

#include <string.h>

enum {
    /* With fewer, laying out the weights for cuDNN costs more than it saves. */
    LEAST_STEPS = 4
};

static bool is_usual(const nd_lstm *lstm) {
    const nd_lstm usual = nd_usual_lstm();
    return lstm->peepholes[0] == NULL && lstm->projection == NULL && lstm->forget_bias == 0 &&
           lstm->cell_clip == 0 && lstm->gate.kind == usual.gate.kind &&
           lstm->candidate.kind == usual.candidate.kind && lstm->squash.kind == usual.squash.kind;
}

static nd_value blank_like(nd_call *c, nd_value model) {
    return nd_new_blank(c, model->dtype, ND_SHAPE_OF(model), NULL);
}

static nd_value bias_of(nd_call *c, const nd_lstm *lstm) {
    nd_value weights = lstm->input_weights;
    return lstm->bias != NULL ? lstm->bias
                              : nd_full(c, nd_integer(c, 0), weights->dtype, 1, weights->shape + 1);
}

/* ---- nd4c's own kernels ---- */

static bool suits_own(const nd_lstm *lstm, const nd_lstm_pass *pass) {
    return is_usual(lstm) && pass->input->count > 0 && lstm->recurrent_weights->count > 0;
}

/* `own` has the three inputs that differ between the kernels. */
static bool try_own(nd_call *c, bool backward, const nd_lstm *lstm, const nd_lstm_pass *pass,
                    nd_lstm_state state, const nd_value *own, nd_operands outputs) {
    nd_lstm_settings settings = {.mask = pass->active != NULL  ? ND_LSTM_HELD
                                         : pass->scale != NULL ? ND_LSTM_SCALED
                                                               : ND_LSTM_UNMASKED};
    memcpy(settings.places, lstm->places, sizeof settings.places);
    nd_value mask = pass->active != NULL ? pass->active : pass->scale;
    static const nd_kernel *const kernels[2][2] = {{&nd_cpu_lstm, &nd_cpu_lstm_gradient},
                                                   {&nd_cuda_lstm, &nd_cuda_lstm_gradient}};
    bool on_gpu = c->device != ND_CPU;
    nd_value weights =
        on_gpu ? nd_dense(c, lstm->recurrent_weights, (const int[]){!backward, backward})
               : lstm->recurrent_weights;
    nd_operands inputs = ND_OPERANDS(
        weights, nd_dense(c, state.output, NULL), nd_dense(c, state.cell, NULL), own[0], own[1],
        own[2], mask != NULL ? nd_dense(c, nd_cast(c, mask, pass->input->dtype), NULL) : NULL);
    inputs.count -= mask == NULL;
    return nd_try_kernel(c, kernels[on_gpu][backward], &settings, sizeof settings, inputs, outputs);
}

bool nd_own_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass) {
    if (!suits_own(lstm, pass)) {
        return false;
    }
    nd_value input = pass->input;
    pass->sums = nd_new_sequence(c, input, lstm->input_weights->shape[1]);
    pass->outputs = nd_new_history(c, input, lstm->recurrent_weights->shape[0]);
    pass->cells = blank_like(c, pass->outputs);
    const nd_value own[] = {input, lstm->input_weights, nd_dense(c, bias_of(c, lstm), NULL)};
    return try_own(c, false, lstm, pass, pass->initial, own,
                   ND_OPERANDS(pass->sums, pass->outputs, pass->cells));
}

bool nd_own_lstm_backward(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                          nd_value gradients, nd_lstm_state *carried, nd_value sums) {
    if (!suits_own(lstm, pass)) {
        return false;
    }
    const nd_value own[] = {nd_dense(c, pass->sums, NULL), nd_dense(c, pass->cells, NULL),
                            nd_dense(c, gradients, NULL)};
    nd_lstm_state initial = {blank_like(c, carried->output), blank_like(c, carried->cell)};
    if (!try_own(c, true, lstm, pass, *carried, own,
                 ND_OPERANDS(sums, initial.output, initial.cell))) {
        return false;
    }
    *carried = initial;
    return true;
}

/* ---- cuDNN ---- */

static bool suits_cudnn(const nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass) {
    return c->device != ND_CPU && is_usual(lstm) && pass->input->shape[0] >= LEAST_STEPS &&
           pass->active == NULL && pass->scale == NULL;
}

/* x in c order, with each part of its last axis moved from one place to another. */
static nd_value move_parts(nd_call *c, nd_value x, const int *from, const int *to) {
    if (memcmp(from, to, ND_LSTM_PARTS * sizeof *from) == 0) {
        return nd_dense(c, x, NULL);
    }
    nd_value moved = blank_like(c, x);
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        nd_assign(c, nd_part(c, moved, to[part], ND_LSTM_PARTS),
                  nd_part(c, x, from[part], ND_LSTM_PARTS));
    }
    return moved;
}

static void move_parameters(nd_call *c, nd_value *operands, const int *from, const int *to) {
    for (int index = ND_LSTM_INPUT_WEIGHTS; index <= ND_LSTM_BIAS; index++) {
        operands[index] = move_parts(c, operands[index], from, to);
    }
}

/* Lists the operands of the forward pass, and gives the history that the outputs go into. */
static nd_value lay_out(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass, nd_value *inputs,
                        nd_value *outputs) {
    const nd_lstm usual = nd_usual_lstm();
    inputs[ND_LSTM_INPUT] = nd_dense(c, pass->input, NULL);
    inputs[ND_LSTM_INPUT_WEIGHTS] = lstm->input_weights;
    inputs[ND_LSTM_RECURRENT_WEIGHTS] = lstm->recurrent_weights;
    inputs[ND_LSTM_BIAS] = bias_of(c, lstm);
    move_parameters(c, inputs, lstm->places, usual.places);
    inputs[ND_LSTM_INITIAL_OUTPUT] = nd_dense(c, pass->initial.output, NULL);
    inputs[ND_LSTM_INITIAL_CELL] = nd_dense(c, pass->initial.cell, NULL);
    nd_value history = nd_start_history(c, pass->input, pass->initial.output);
    outputs[0] = nd_after_steps(c, history);
    outputs[1] = blank_like(c, pass->initial.output);
    outputs[2] = blank_like(c, pass->initial.cell);
    return history;
}

bool nd_vendor_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass) {
    if (!suits_cudnn(c, lstm, pass)) {
        return false;
    }
    nd_value inputs[ND_LSTM_OUTPUTS];
    nd_value outputs[ND_LSTM_RESULTS];
    pass->outputs = lay_out(c, lstm, pass, inputs, outputs);
    pass->final_cell = outputs[ND_LSTM_RESULTS - 1];
    return nd_try_kernel(c, &nd_cudnn_lstm, NULL, 0, (nd_operands){inputs, ND_LSTM_OUTPUTS},
                         (nd_operands){outputs, ND_LSTM_RESULTS});
}

bool nd_vendor_lstm_backward(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                             nd_value gradients, nd_lstm_state final, nd_lstm_gradients *result) {
    if (!suits_cudnn(c, lstm, pass)) {
        return false;
    }
    nd_value inputs[ND_LSTM_OPERANDS];
    nd_value outputs[ND_LSTM_OPERANDS];
    lay_out(c, lstm, pass, inputs, outputs);
    inputs[ND_LSTM_OUTPUTS] = nd_dense(c, gradients, NULL);
    inputs[ND_LSTM_FINAL_OUTPUT] = nd_dense(c, final.output, NULL);
    inputs[ND_LSTM_FINAL_CELL] = nd_dense(c, final.cell, NULL);
    nd_value *found = outputs + ND_LSTM_RESULTS;
    for (int index = 0; index < ND_LSTM_OUTPUTS; index++) {
        found[index] = blank_like(c, inputs[index]);
    }
    if (!nd_try_kernel(c, &nd_cudnn_lstm, NULL, 0, (nd_operands){inputs, ND_LSTM_OPERANDS},
                       (nd_operands){outputs, ND_LSTM_OPERANDS})) {
        return false;
    }
    const nd_lstm usual = nd_usual_lstm();
    move_parameters(c, found, usual.places, lstm->places);
    *result = (nd_lstm_gradients){
        .input = found[ND_LSTM_INPUT],
        .input_weights = found[ND_LSTM_INPUT_WEIGHTS],
        .recurrent_weights = found[ND_LSTM_RECURRENT_WEIGHTS],
        .bias = found[ND_LSTM_BIAS],
        .initial = {found[ND_LSTM_INITIAL_OUTPUT], found[ND_LSTM_INITIAL_CELL]}};
    return true;
}
