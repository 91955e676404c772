/* Computes a repeated kernel once. DL4J issues every forward product again in backpropagation, by
 * which time it has overwritten the first result in place. */
#ifndef ND_LIBND4J_REPEATS_H
#define ND_LIBND4J_REPEATS_H

#include "libnd4j/node.h"

/* Takes a node that is about to join a locked queue, and gives the node to append: the same one, or
 * a copy from an equal node in the queue, whose result is then kept for it. */
nd_node *nd_reuse_earlier_result(nd_node_list *queue, nd_queue_set bit, nd_node *node);

#endif
