/* An LSTM's pass over a sequence, in float32 and float64, with sigmoid gates and tanh
 * elsewhere. The CPU's bits do not depend on the number of threads.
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
 *            the gradient for the output after each step         initial output and its cell
 *
 * The states are the initial ones forward, and the gradients for the final ones backward. A mask
 * of [time, batch, 1] may follow the inputs. */
#ifndef ND_LOOPS_PRODUCTS_LSTM_H
#define ND_LOOPS_PRODUCTS_LSTM_H

#include "loops/bodies/lstm_parts.h"
#include "loops/kernel.h"

enum {
    ND_PASS_WEIGHTS,
    ND_PASS_GIVEN_OUTPUT,
    ND_PASS_GIVEN_CELL,
    ND_PASS_INPUT,
    ND_PASS_INPUT_WEIGHTS,
    ND_PASS_BIAS,
    ND_PASS_MASK,
    ND_PASS_SAVED_SUMS = ND_PASS_INPUT,
    ND_PASS_SAVED_CELLS,
    ND_PASS_GRADIENTS
};

/* The outputs. Backward they are gradients, and the states have no time. */
enum {
    ND_PASS_SUMS,
    ND_PASS_OUTPUTS,
    ND_PASS_CELLS
};

/* Whether the operands are as described above. */
bool nd_lstm_pass_fits(const nd_launch *launch, bool backward);

extern const nd_kernel nd_cpu_lstm;
extern const nd_kernel nd_cpu_lstm_gradient;

#endif
