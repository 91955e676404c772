/* Runs one group: decides which results reach memory, finds that memory, and launches. */
#ifndef ND_LIBND4J_STEP_H
#define ND_LIBND4J_STEP_H

#include "libnd4j/fusion.h"

/* Says whether it dealt with the group. If so, either `status` is ND_OK, and the members marked
 * `shelved` have not stored their results and must go on the shelf, or every output is poisoned.
 *
 * It declines, with nothing written, a group of several that lacks memory or reads a failure. Only
 * some of its members may be at fault, so each must then be run as a group of its own. */
bool nd_step_run(nd_group *group, nd_status *status);

#endif
