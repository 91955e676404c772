/* An LSTM's pass over a sequence on the CPU, in float32 and float64, with sigmoid gates and tanh
 * elsewhere. The bits do not depend on the number of threads.
 *
 * All operands have one type and no size is 0. The recurrent weights may have any strides, the
 * input weights have an axis of stride 1, and the rest lie in c order. A history is
 * [time + 1, batch, units], and begins with the initial state.
 *
 *            inputs                                              outputs
 * both       recurrent weights [units, 4 units],
 *            two states [batch, units], an output and a cell
 * forward    input [time, batch, features],                      sums [time, batch, 4 units],
 *            input weights [features, 4 units], bias [4 units]   the histories of outputs and cells
 * backward   the sums, the history of cells,                     the gradients for the sums, the
 *            the gradient for the output after each step         initial output and the initial
 * cell
 *
 * The states are the initial ones forward, and the gradients for the final ones backward. A mask
 * of [time, batch, 1] may follow the inputs. */
#ifndef ND_LOOPS_PRODUCTS_LSTM_H
#define ND_LOOPS_PRODUCTS_LSTM_H

#include "loops/kernel.h"

/* The gates with peepholes come first, in the order of lstmLayer's peephole weights. */
enum {
    ND_INPUT_GATE,
    ND_FORGET_GATE,
    ND_OUTPUT_GATE,
    ND_CANDIDATE,
    ND_LSTM_PARTS
};

typedef enum nd_lstm_mask {
    ND_LSTM_UNMASKED,
    ND_LSTM_SCALED, /* the mask multiplies the new output and cell */
    ND_LSTM_HELD    /* where the mask is 0, the state stays as it is; elsewhere it is 1 */
} nd_lstm_mask;

typedef struct nd_lstm_settings {
    int places[ND_LSTM_PARTS]; /* which quarter of the sums each part is */
    nd_lstm_mask mask;
} nd_lstm_settings;

extern const nd_kernel nd_cpu_lstm;
extern const nd_kernel nd_cpu_lstm_gradient;

#endif
