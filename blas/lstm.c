/* How cuDNN's LSTM kernel reads a launch. */
#include "blas/lstm.h"

#include "helpers/shape.h"

static bool are_plain(const nd_tensor *tensors, int count, nd_dtype dtype, int64_t most_elements) {
    bool plain = true;
    for (const nd_tensor *t = tensors; t < tensors + count && plain; t++) {
        int64_t elements = 0;
        plain = t->dtype == dtype && nd_has_order(t->rank, t->shape, t->strides, 'c') &&
                nd_shape_count(t->rank, t->shape, &elements) == ND_OK && elements > 0 &&
                elements <= most_elements;
    }
    return plain;
}

bool nd_lstm_is_plain(const nd_launch *launch, nd_dtype dtype, int64_t most_elements) {
    return are_plain(launch->inputs, launch->input_count, dtype, most_elements) &&
           are_plain(launch->outputs, launch->output_count, dtype, most_elements);
}

void nd_lstm_addresses(const nd_launch *launch, void **values, void **gradients) {
    bool backward = launch->input_count == ND_LSTM_OPERANDS;
    for (int index = 0; index < ND_LSTM_OPERANDS; index++) {

        bool is_result = index >= ND_LSTM_OUTPUTS;
        values[index] =
            (is_result ? &launch->outputs[index - ND_LSTM_OUTPUTS] : &launch->inputs[index])->data;
        gradients[index] = NULL;
        if (backward) {
            gradients[index] =
                (is_result ? &launch->inputs[index] : &launch->outputs[ND_LSTM_RESULTS + index])
                    ->data;
        }
    }
}
