/* Reads and checks an op's inputs and arguments. Errors use the names in the op's record.
 * Including this file gives an op all that it needs. */
#ifndef ND_OPS_ARGUMENTS_H
#define ND_OPS_ARGUMENTS_H

#include "libnd4j/compute.h"
#include "ops/registry.h"

#include <inttypes.h>
#include <math.h>

/* ---- Arguments by position. The forms without a fallback refuse a missing one. ---- */

int64_t nd_integer_argument(nd_call *c, int index);
int64_t nd_integer_or(const nd_call *c, int index, int64_t fallback);
/* Refuses a value outside [least, most]. */
int64_t nd_integer_within(nd_call *c, int index, int64_t least, int64_t most);
double nd_real_argument(nd_call *c, int index);
/* Refuses NaN too. */
double nd_real_within(nd_call *c, int index, double least, double most);
double nd_real_or(const nd_call *c, int index, double fallback);
bool nd_flag_or(const nd_call *c, int index, bool fallback);
nd_dtype nd_dtype_or(const nd_call *c, int index, nd_dtype fallback);

/* The input, or NULL. */
nd_value nd_optional_input(const nd_call *c, int index);
/* A number that comes as an input of one element, or else as a real argument. */
nd_value nd_input_or_real(nd_call *c, int input, int real);

typedef struct nd_integers {
    const int64_t *values;
    int count;
} nd_integers;

/* The integer arguments from `first` on. */
nd_integers nd_integers_from(const nd_call *c, int first);
/* The elements of an input, computed now. */
nd_integers nd_integers_of(nd_call *c, int input);
/* A list that comes as an input, or else as the integer arguments from `first` on. */
nd_integers nd_input_or_integers(nd_call *c, int input, int first);

/* ---- Axes ---- */

/* An axis of an array of this rank, where -1 is the last. */
int nd_axis(nd_call *c, int64_t axis, int rank);
/* A set of distinct axes. An empty list is all of them, and so is ND4J's marker, INT32_MAX. */
nd_axes nd_axis_set(nd_call *c, nd_integers axes, int rank);

/* ---- Inputs by position. Each gives the input, once it has passed. ---- */

nd_value nd_input_of_rank(nd_call *c, int index, int least, int most);
nd_value nd_input_of_shape(nd_call *c, int index, int rank, const int64_t *shape);
nd_value nd_input_of_type(nd_call *c, int index, nd_dtype_set types);

/* The record's name for an input, for other messages. */
const char *nd_input_name(nd_call *c, int index);

#endif
