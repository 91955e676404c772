/* The shelf keeps recipes for the intermediates of fused chains, and for postponed kernels.
 *
 * The JVM never says that the sum in a.add(b).mul(c) is dead, but storing it would undo the gain of
 * fusion. So its node is shelved instead, and its storage stays unallocated. The node goes back
 * into a queue if its result is used or an input is about to change, and is dropped with the
 * storage's last owner. No shelved node reads a storage that a queued node writes. */
#ifndef ND_LIBND4J_SHELF_H
#define ND_LIBND4J_SHELF_H

#include "libnd4j/node.h"

/* Whether the storages of a node with one output, in a flush, suit the shelf. The caller sees to
 * it that nothing queued reads the output or writes an input. */
bool nd_shelf_admits(const nd_node *node);

/* Shelves the nodes of a list. `leave_queue` is called for each once the shelf has marked its
 * storages, so that no other thread ever finds them unmarked. */
void nd_shelf_put(nd_node_list *nodes, void (*leave_queue)(nd_node *node, nd_queue_set bit),
                  nd_queue_set bit);

/* Moves the nodes that conflict with an access to the storage into a queue, in a valid order. */
void nd_shelf_take(nd_storage *storage, bool writing, nd_node_list *queue, nd_queue_set bit);

/* Drops the recipe of a storage that has lost its owners, unless another recipe reads it. */
void nd_shelf_forget(nd_storage *storage);

#endif
