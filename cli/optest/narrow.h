/* Checks an op in float16 and bfloat16 against itself in float32. */
#ifndef OPTEST_NARROW_H
#define OPTEST_NARROW_H

#include "case.h"

/* False if the seed shows nothing: it has no float input, or is not a valid call in float32. */
bool check_narrow(const op_case *seed, const nd_op *op, findings *list);

#endif
