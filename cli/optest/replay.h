/* Decides which calls a case is put through. */
#ifndef OPTEST_REPLAY_H
#define OPTEST_REPLAY_H

#include "case.h"

/* Runs the case as recorded, and then with other layouts if `variations`. It stops at the first run
 * that fails. */
bool replay(const op_case *call, const nd_op *op, bool variations, findings *list);

#endif
