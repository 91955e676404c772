/* Checks that an op survives wrong calls. */
#ifndef OPTEST_DAMAGED_H
#define OPTEST_DAMAGED_H

#include "case.h"

/* Always true: every valid call can be damaged, and a seed that is refused is a failure. */
bool check_damaged(const op_case *seed, const nd_op *op, findings *list);

#endif
