/* Checks that an op survives wrong calls. */
#ifndef OPTEST_DAMAGED_H
#define OPTEST_DAMAGED_H

#include "case.h"

/* False if the seed is too large to be worth it. A seed that the op refuses is a failure, unless it
 * expects an error. */
bool check_damaged(const op_case *seed, const nd_op *op, findings *list);

#endif
