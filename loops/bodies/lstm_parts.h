/* The parts of an LSTM's step, and its settings, in text for both devices. */
#ifndef ND_LOOPS_BODIES_LSTM_PARTS_H
#define ND_LOOPS_BODIES_LSTM_PARTS_H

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

#endif
