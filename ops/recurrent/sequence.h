/* What the recurrent ops share. A sequence is [time, batch, features], in the order in which its
 * steps are taken, so other formats and the backward direction are views. A history is a sequence
 * with one more step: the initial state, and then the state after each step. */
#ifndef ND_OPS_RECURRENT_SEQUENCE_H
#define ND_OPS_RECURRENT_SEQUENCE_H

#include "ops/parameters.h"

typedef enum nd_sequence_format {
    ND_TIME_BATCH_FEATURES,
    ND_BATCH_TIME_FEATURES,
    ND_BATCH_FEATURES_TIME
} nd_sequence_format;

/* An array of rank 3 as a sequence, and back. */
nd_value nd_from_format(nd_call *c, nd_value x, nd_sequence_format format);
nd_value nd_to_format(nd_call *c, nd_value sequence, nd_sequence_format format);

nd_value nd_reverse_time(nd_call *c, nd_value sequence);

/* How many steps to take to fill a sequence: none if it has no elements, however long it is. */
int64_t nd_step_count(nd_value sequence);

/* The [batch, features] of one step. */
nd_value nd_at(nd_call *c, nd_value sequence, int64_t step);

/* One of `count` equal parts of the last axis. */
nd_value nd_part(nd_call *c, nd_value x, int64_t index, int64_t count);

/* A sequence with the time and batch of another, for its maker to fill. */
nd_value nd_new_sequence(nd_call *c, nd_value model, int64_t features);

/* A history for `sequence` that holds nothing yet, and one that holds only its initial state. */
nd_value nd_new_history(nd_call *c, nd_value sequence, int64_t features);
nd_value nd_start_history(nd_call *c, nd_value sequence, nd_value initial);
nd_value nd_before_steps(nd_call *c, nd_value history);
nd_value nd_after_steps(nd_call *c, nd_value history);
nd_value nd_final_state(nd_call *c, nd_value history);

nd_value nd_zero_state(nd_call *c, nd_value sequence, int64_t features);

/* Weights that every step multiplies by, laid out once as the product likes them. */
nd_value nd_step_weights(nd_call *c, nd_value sequence, nd_value weights);

/* Reads each example's length from an input, which must be from 0 to `longest`, and gives the
 * [time, batch, 1] of whether a step is within it. */
nd_value nd_active_steps(nd_call *c, int input, nd_value sequence, int64_t longest);

/* x where `active` holds or is NULL, and otherwise zero. */
nd_value nd_if_active(nd_call *c, nd_value active, nd_value x);

/* The first value at the steps that are active, and the second at the others. */
nd_value nd_unless_idle(nd_call *c, nd_value active, int64_t step, nd_value value, nd_value idle);

/* Two arrays of one rank, side by side along an axis. */
nd_value nd_side_by_side(nd_call *c, nd_value first, nd_value second, int axis);

#endif
