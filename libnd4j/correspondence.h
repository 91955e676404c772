/* Pairs the elements of one whole storage with those of another array, so that a view of the first
 * can be swapped for the matching view of the second. */
#ifndef ND_LIBND4J_CORRESPONDENCE_H
#define ND_LIBND4J_CORRESPONDENCE_H

#include "libnd4j/node.h"

/* An offset in the storage is a number whose digits, the lowest first, have these radices. Each
 * digit counts steps of its stride in the counterpart. */
typedef struct nd_correspondence {
    const nd_storage *storage;
    const nd_array *counterpart;
    int digits;
    int64_t radices[ND_MAX_RANK];
    int64_t strides[ND_MAX_RANK];
} nd_correspondence;

/* `whole` is all of its storage, and `counterpart` has its type and shape. */
void nd_correspond(const nd_array *whole, const nd_array *counterpart, nd_correspondence *pairs);

/* Finds the view of the counterpart that stands for a node's operand, with its strides in
 * `strides`. Fails if there is none, or if the node is a kernel that would not accept it. */
bool nd_find_counterpart(const nd_correspondence *pairs, nd_node *node, int operand, nd_array *view,
                         int64_t *strides);

#endif
