/* What an LSTM does to each unit between its products, compiled once for each instruction set. */
#ifndef ND_LOOPS_PRODUCTS_LSTM_STRIPS_H
#define ND_LOOPS_PRODUCTS_LSTM_STRIPS_H

#include "loops/products/lstm.h"

enum {
    ND_LSTM_MOST_UNITS = 64 /* in one call */
};

/* Some units of one example at one step. Each pointer is to the first of them. */
typedef struct nd_lstm_units {
    int count;
    const int64_t *parts; /* where each lies in the sums, the bias and the sums' gradient */
    double scale;
    void *sums;
    const void *cell_before;
} nd_lstm_units;

typedef struct nd_lstm_strips {
    /* Adds the bias to the sums, and writes the new state. */
    void (*forward)(const nd_lstm_units *units, const void *bias, void *output, void *cell);
    /* `output` and `cell` are the gradients that later steps gave to the new state. It replaces
     * them with this step's for the old one, but for the recurrent product's share. */
    void (*backward)(const nd_lstm_units *units, const void *given, void *output, void *cell,
                     void *sums_gradient);
} nd_lstm_strips;

/* Each has float32 and then float64. */
extern const nd_lstm_strips nd_lstm_strips_baseline[2];
extern const nd_lstm_strips nd_lstm_strips_avx2[2];
extern const nd_lstm_strips nd_lstm_strips_avx512[2];

#endif
