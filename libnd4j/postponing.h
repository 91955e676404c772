/* Spares a kernel whose result nothing has asked for, and which would run only because a small
 * input is about to change. It keeps a copy of that input, and goes on the shelf.
 *
 * SameDiff records the gradient of a network's input, holds on to it without ever reading it, and
 * then updates the first layer's weights. */
#ifndef ND_LIBND4J_POSTPONING_H
#define ND_LIBND4J_POSTPONING_H

#include "libnd4j/node.h"

/* For a node whose turn it is in a flush, and whose `next` is still the one after it. */
bool nd_is_worth_postponing(const nd_node *node);

/* Once all earlier nodes have run, points such a node at copies of the inputs that the queue with
 * this bit will write. Says whether it can now be shelved. If not, it can still be run. */
bool nd_detach_from_writes(nd_node *node, nd_queue_set bit);

#endif
