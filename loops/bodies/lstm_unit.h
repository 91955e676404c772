/* The gradient of one unit's step in an LSTM, in text for both devices. It is included for each
 * type REAL, whose functions are named by OF_TYPE(). */

/* Takes the gradients for the new output and cell to those for the sums, and gives that for the old
 * cell. `parts` are past their activations, and `squashed` is the new cell's tanh. */
ND_INLINE REAL OF_TYPE(nd_undo_lstm_unit)(const REAL parts[ND_LSTM_PARTS], REAL old_cell,
                                          REAL squashed, REAL of_output, REAL of_cell,
                                          REAL sums[ND_LSTM_PARTS]) {
    REAL input = parts[ND_INPUT_GATE];
    REAL forget = parts[ND_FORGET_GATE];
    REAL gate = parts[ND_OUTPUT_GATE];
    REAL candidate = parts[ND_CANDIDATE];
    of_cell += of_output * gate * (1 - squashed * squashed);
    sums[ND_INPUT_GATE] = of_cell * candidate * (input * (1 - input));
    sums[ND_FORGET_GATE] = of_cell * old_cell * (forget * (1 - forget));
    sums[ND_OUTPUT_GATE] = of_output * squashed * (gate * (1 - gate));
    sums[ND_CANDIDATE] = of_cell * input * (1 - candidate * candidate);
    return of_cell * forget;
}
