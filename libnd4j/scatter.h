/* Writing at indices, and finding them. */
#ifndef ND_LIBND4J_SCATTER_H
#define ND_LIBND4J_SCATTER_H

#include "libnd4j/compute.h"
#include "loops/bodies/combiner.h"

/* Combines updates into `target`, which is as for nd_assign(). Each of the integer `indices` names
 * a sub-array by its position in c order over the first `leading` axes, and one that is out of
 * range is skipped. The updates broadcast to the shape of the indices followed by that of a
 * sub-array.
 *
 * Repeated indices combine in their order, in the target's compute type. A GPU groups the terms of
 * long sums, the same way each time. For sums that must stay accurate however long they are, give
 * a float64 target: float32 updates are widened as they are read. */
void nd_scatter(nd_call *c, nd_combiner combiner, nd_value target, int leading, nd_value indices,
                nd_value updates);

/* Assigns, where no index in range repeats. That spares a GPU a sort. */
void nd_scatter_distinct(nd_call *c, nd_value target, int leading, nd_value indices,
                         nd_value updates);

/* Refuses the call unless every index is from `least` to `most`. It computes them now, so it comes
 * before anything is written. `name` is what the message calls them. */
void nd_require_indices(nd_call *c, const char *name, nd_value indices, int64_t least,
                        int64_t most);

/* The int64 positions in c order of the elements that are not zero. It computes how many now. */
nd_value nd_nonzero(nd_call *c, nd_value x);

#endif
