/* A whole LSTM on cuDNN: sigmoid gates and tanh elsewhere, with the weights in the order
 * input, forget, candidate, output. There are no settings.
 *
 * Forward, the inputs are the operands below that come before ND_LSTM_OUTPUTS, and the outputs are
 * the rest. To go backward too, add the gradients for the outputs as further inputs, and those for
 * the inputs as further outputs. All have one type, and lie in c order. */
#ifndef ND_BLAS_LSTM_H
#define ND_BLAS_LSTM_H

#include "loops/kernel.h"

enum {
    ND_LSTM_INPUT,             /* [time, batch, features] */
    ND_LSTM_INPUT_WEIGHTS,     /* [features, 4 units] */
    ND_LSTM_RECURRENT_WEIGHTS, /* [units, 4 units] */
    ND_LSTM_BIAS,              /* [4 units] */
    ND_LSTM_INITIAL_OUTPUT,    /* [batch, units], as are the other states */
    ND_LSTM_INITIAL_CELL,
    ND_LSTM_OUTPUTS, /* [time, batch, units] */
    ND_LSTM_FINAL_OUTPUT,
    ND_LSTM_FINAL_CELL,
    ND_LSTM_OPERANDS,
    ND_LSTM_RESULTS = ND_LSTM_OPERANDS - ND_LSTM_OUTPUTS
};

/* Whether every operand has the type, lies in c order, and has from 1 to so many elements. */
bool nd_lstm_is_plain(const nd_launch *launch, nd_dtype dtype, int64_t most_elements);

/* Lists the addresses of the ND_LSTM_OPERANDS and of their gradients, which are NULL forward. */
void nd_lstm_addresses(const nd_launch *launch, void **values, void **gradients);

extern const nd_kernel nd_cudnn_lstm;

#endif
