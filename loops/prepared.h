/* A loop that is worked out once and then run many times, on other memory each time. */
#ifndef ND_LOOPS_PREPARED_H
#define ND_LOOPS_PREPARED_H

#include "loops/loop.h"

typedef struct nd_prepared nd_prepared;

/* Simplifies the loop, and does all else that does not depend on where its operands lie. Of each
 * operand's `data`, it matters only whether it is NULL. The loop is not needed afterwards. */
nd_status nd_loop_prepare(nd_device device, nd_loop *loop, nd_prepared **prepared);

/* Gives the bits that nd_loop_run() would, with data[i] as the first element of operand i. Many
 * threads may run one prepared loop at once. */
nd_status nd_prepared_run(const nd_prepared *prepared, void *const *data);

void nd_prepared_free(nd_prepared *prepared);

#endif
