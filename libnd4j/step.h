/* Runs one group: decides which results reach memory, finds that memory, and launches. */
#ifndef ND_LIBND4J_STEP_H
#define ND_LIBND4J_STEP_H

#include "libnd4j/fusion.h"

/* On success, the members marked `shelved` have not stored their results and must go on the shelf.
 * On failure, every output is poisoned. */
nd_status nd_step_run(nd_group *group);

#endif
