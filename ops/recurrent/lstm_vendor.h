/* Offers a whole pass of an LSTM to a vendor's kernel. Each function says whether it was taken. */
#ifndef ND_OPS_RECURRENT_LSTM_VENDOR_H
#define ND_OPS_RECURRENT_LSTM_VENDOR_H

#include "ops/recurrent/lstm.h"

bool nd_vendor_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass);

/* It goes forward too, so the pass needs no results. */
bool nd_vendor_lstm_backward(nd_call *c, const nd_lstm *lstm, const nd_lstm_pass *pass,
                             nd_value gradients, nd_lstm_state final, nd_lstm_gradients *result);

#endif
