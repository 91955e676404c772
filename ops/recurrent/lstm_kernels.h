/* Offers a whole pass of an LSTM to a kernel. Each function says whether it was taken. */
#ifndef ND_OPS_RECURRENT_LSTM_KERNELS_H
#define ND_OPS_RECURRENT_LSTM_KERNELS_H

#include "ops/recurrent/lstm.h"

/* nd4c's own. It fills in the sums and both histories. */
bool nd_own_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass);

/* Fills `sums` with their gradient, and takes `carried` from the gradient for the final state to
 * that for the initial one. */
bool nd_own_lstm_backward(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                          nd_value gradients, nd_lstm_state *carried, nd_value sums);

/* cuDNN's. It fills in the outputs and the final cell. */
bool nd_vendor_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass);

/* It goes forward too, so the pass needs no results. */
bool nd_vendor_lstm_backward(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                             nd_value gradients, nd_lstm_state final, nd_lstm_gradients *result);

#endif
