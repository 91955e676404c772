/* Computes a repeated kernel once. DL4J issues every forward product and LSTM again in
 * backpropagation, by which time it has overwritten a product's first result in place. */
#ifndef ND_LIBND4J_REPEATS_H
#define ND_LIBND4J_REPEATS_H

#include "libnd4j/node.h"

/* Takes a node that is about to join a locked queue, and is in no list. Gives the copies to append
 * in its place, from the results of an equal node in the queue, or else none. */
nd_node_list nd_reuse_earlier_results(nd_node_list *queue, nd_queue_set bit, const nd_node *node);

#endif
