/* The LSTM and its gradient, which every LSTM op translates to. All values have one float type.
 *
 *     sums   = x input_weights + output recurrent_weights + bias, in four parts
 *     cell   = forget * cell + input * candidate
 *     output = output gate * squash(cell)
 */
#ifndef ND_OPS_RECURRENT_LSTM_H
#define ND_OPS_RECURRENT_LSTM_H

#include "loops/products/lstm.h"
#include "ops/recurrent/activation.h"
#include "ops/recurrent/sequence.h"

enum {
    ND_PEEPHOLES = ND_CANDIDATE
};

typedef struct nd_lstm {
    nd_value input_weights;           /* [features, 4 units] */
    nd_value recurrent_weights;       /* [outputs, 4 units] */
    nd_value bias;                    /* [4 units], or NULL */
    nd_value peepholes[ND_PEEPHOLES]; /* each [units], or all NULL */
    nd_value projection;              /* [units, outputs], or NULL. It has no gradient. */
    int places[ND_LSTM_PARTS];        /* which quarter of the sums each part is */
    nd_activation gate;
    nd_activation candidate;
    nd_activation squash;
    double forget_bias;
    double cell_clip; /* 0 is none */
    double projection_clip;
} nd_lstm;

typedef struct nd_lstm_state {
    nd_value output;
    nd_value cell;
} nd_lstm_state;

/* One pass over a sequence. It has at most one of the masks, which are [time, batch, 1]. */
typedef struct nd_lstm_pass {
    nd_value input;
    nd_lstm_state initial;
    nd_value active; /* where it is false, the state stays as it is */
    nd_value scale;  /* multiplies the new output and cell */

    nd_value outputs; /* a history */
    nd_value final_cell;
    nd_value sums;  /* NULL, as is the next, if a vendor's kernel took the pass */
    nd_value cells; /* a history */
} nd_lstm_pass;

/* What a step works out from its sums and the cell before it. */
typedef struct nd_lstm_step {
    nd_value arguments[ND_LSTM_PARTS]; /* of the activations */
    nd_value parts[ND_LSTM_PARTS];
    nd_value cell;
    nd_value squashed;
    nd_value output;
} nd_lstm_step;

typedef struct nd_lstm_gradients {
    nd_value input;
    nd_value input_weights;
    nd_value recurrent_weights;
    nd_value bias;
    nd_value peepholes; /* [3 units], or NULL */
    nd_lstm_state initial;
} nd_lstm_gradients;

/* An LSTM without weights, with the usual activations and with the parts in the order input,
 * forget, candidate, output. */
nd_lstm nd_usual_lstm(void);

/* Reads three activations from the integer arguments at `first`, and their parameters from the
 * real arguments at `first_real`. */
void nd_read_lstm_activations(nd_call *c, nd_lstm *lstm, int first, int first_real);

/* Splits a vector of [3 units]. */
void nd_set_peepholes(nd_call *c, nd_lstm *lstm, nd_value peepholes);

/* The leading axes are free, so this also gives all the steps of a finished pass at once. */
nd_lstm_step nd_take_lstm_step(nd_call *c, const nd_lstm *lstm, nd_value sums, nd_value cell);

/* Fills in all the results of a pass. */
void nd_step_through_lstm(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass);

/* Fills in at least the outputs and the final cell, with a vendor's kernel if one will. */
void nd_lstm_forward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass);

/* Goes back through a pass, given the gradients for the output after each step and for the final
 * state. It first goes forward, unless the pass has its sums. */
nd_lstm_gradients nd_lstm_backward(nd_call *c, const nd_lstm *lstm, nd_lstm_pass *pass,
                                   nd_value gradients, nd_lstm_state final);

#endif
