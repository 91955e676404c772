/* Checks that an op survives wrong calls. */
#ifndef OPTEST_DAMAGED_H
#define OPTEST_DAMAGED_H

#include "case.h"

#include <stdio.h>

/* False if the seed is too large to be worth it. A seed that the op refuses is a failure, unless it
 * expects an error. The calls are written to `record`, unless it is NULL. */
bool check_damaged(const op_case *seed, const nd_op *op, FILE *record, findings *list);

#endif
