/* The functions of two operands that numbered ops apply and that are not single formulas. */
#ifndef ND_OPS_NUMBERED_PAIRS_H
#define ND_OPS_NUMBERED_PAIRS_H

#include "libnd4j/compute.h"

typedef nd_value nd_pair_function(nd_call *c, nd_value x, nd_value y);

/* y, under the shape of both. */
nd_pair_function nd_second;
/* Whichever is further from zero, or nearer to it. A tie gives y. */
nd_pair_function nd_larger_in_size, nd_smaller_in_size;
nd_pair_function nd_replace_nan;
/* x^y, without the general formula where y is known to be 1 or 2. */
nd_pair_function nd_power, nd_power_derivative;
/* The logarithm of x to the base y. */
nd_pair_function nd_logarithm;
/* Equal to within ND4J's fixed tolerance. */
nd_pair_function nd_nearly_equal;
/* |x - y| / (|x| + |y|), and 0 where they are equal. */
nd_pair_function nd_relative_error;

/* ---- These also read the op's real arguments. ---- */

/* Whether x differs from the value that counts as false: the first argument, or zero. */
nd_value nd_truth(nd_call *c, nd_value x);
nd_pair_function nd_both_true, nd_either_true, nd_one_true;

nd_pair_function nd_scale_and_add;
/* Whether the relative error passes the first argument, and the absolute one reaches any second. */
nd_pair_function nd_error_exceeds;
/* Whether x stands to y in the relation that the arguments give. */
nd_pair_function nd_pair_meets;
/* y where x, or where y, meets the condition, and x elsewhere. */
nd_pair_function nd_replace_where_x_meets, nd_replace_where_y_meets;

#endif
