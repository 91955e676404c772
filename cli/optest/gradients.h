/* Checks a gradient op against finite differences of its forward op. */
#ifndef OPTEST_GRADIENTS_H
#define OPTEST_GRADIENTS_H

#include "case.h"

/* False if the seed shows nothing: its op is no gradient, its inputs are empty or not floats, or
 * the forward op is not finite and smooth near them. */
bool check_gradients(const op_case *seed, const nd_op *op, findings *list);

#endif
