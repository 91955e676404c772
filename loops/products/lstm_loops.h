/* The functions of nd_lstm_strips for one type. lstm_strips.c includes this once for each, as TYPE.
 *
 * Each activation has a loop of its own, since the processor overlaps only short rounds. */
#define OF_TYPE(name) ND_PASTE(name##_, TYPE)
#define REAL OF_TYPE(nd)

#include "loops/bodies/lstm_unit.h"

typedef struct OF_TYPE(step) {
    REAL parts[ND_LSTM_PARTS][ND_LSTM_MOST_UNITS];
    REAL cell[ND_LSTM_MOST_UNITS];
    REAL squashed[ND_LSTM_MOST_UNITS];
} OF_TYPE(step);

static void OF_TYPE(take_step)(const nd_lstm_units *units, OF_TYPE(step) *restrict step) {
    int count = units->count;
    for (int gate = 0; gate < ND_CANDIDATE; gate++) {
        const REAL *sums = (const REAL *)units->sums + units->parts[gate];
#pragma omp simd
        for (int at = 0; at < count; at++) {
            step->parts[gate][at] = OF_TYPE(nd_sigmoid)(sums[at]);
        }
    }
    const REAL *sums = (const REAL *)units->sums + units->parts[ND_CANDIDATE];
    const REAL *before = units->cell_before;
#pragma omp simd
    for (int at = 0; at < count; at++) {
        step->parts[ND_CANDIDATE][at] = OF_TYPE(nd_tanh)(sums[at]);
        step->cell[at] = step->parts[ND_FORGET_GATE][at] * before[at] +
                         step->parts[ND_INPUT_GATE][at] * step->parts[ND_CANDIDATE][at];
    }
#pragma omp simd
    for (int at = 0; at < count; at++) {
        step->squashed[at] = OF_TYPE(nd_tanh)(step->cell[at]);
    }
}

static void OF_TYPE(forward)(const nd_lstm_units *units, const void *bias, void *output,
                             void *cell) {
    int count = units->count;
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        REAL *sums = (REAL *)units->sums + units->parts[part];
        const REAL *added = (const REAL *)bias + units->parts[part];
#pragma omp simd
        for (int at = 0; at < count; at++) {
            sums[at] += added[at];
        }
    }
    OF_TYPE(step) step;
    OF_TYPE(take_step)(units, &step);
    REAL scale = (REAL)units->scale;
#pragma omp simd
    for (int at = 0; at < count; at++) {
        ((REAL *)output)[at] = step.parts[ND_OUTPUT_GATE][at] * step.squashed[at] * scale;
        ((REAL *)cell)[at] = step.cell[at] * scale;
    }
}

static void OF_TYPE(backward)(const nd_lstm_units *units, const void *given, void *output,
                              void *cell, void *sums_gradient) {
    OF_TYPE(step) step;
    OF_TYPE(take_step)(units, &step);
    int count = units->count;
    REAL scale = (REAL)units->scale;
    const REAL *before = units->cell_before;
    REAL *to_input = (REAL *)sums_gradient + units->parts[ND_INPUT_GATE];
    REAL *to_forget = (REAL *)sums_gradient + units->parts[ND_FORGET_GATE];
    REAL *to_output = (REAL *)sums_gradient + units->parts[ND_OUTPUT_GATE];
    REAL *to_candidate = (REAL *)sums_gradient + units->parts[ND_CANDIDATE];
#pragma omp simd
    for (int at = 0; at < count; at++) {
        const REAL parts[] = {step.parts[0][at], step.parts[1][at], step.parts[2][at],
                              step.parts[3][at]};
        REAL sums[ND_LSTM_PARTS];
        REAL of_output = (((REAL *)output)[at] + ((const REAL *)given)[at]) * scale;
        ((REAL *)cell)[at] = OF_TYPE(nd_undo_lstm_unit)(
            parts, before[at], step.squashed[at], of_output, ((REAL *)cell)[at] * scale, sums);
        to_input[at] = sums[ND_INPUT_GATE];
        to_forget[at] = sums[ND_FORGET_GATE];
        to_output[at] = sums[ND_OUTPUT_GATE];
        to_candidate[at] = sums[ND_CANDIDATE];
        ((REAL *)output)[at] = 0;
    }
}

#undef OF_TYPE
#undef REAL
#undef TYPE
