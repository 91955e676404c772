/* Fusing a small call with its neighbours gains less than queueing it costs. So on the CPU it runs
 * at once, unless it would have to wait for queued work. */
#ifndef ND_LIBND4J_SMALL_H
#define ND_LIBND4J_SMALL_H

#include "libnd4j/node.h"

/* A small call's operands have fewer elements than this. It is 0 to make tests use the queue. */
extern int64_t nd_small_limit;

/* A kernel's input, such as weights, may be so many times larger, since nothing fuses with it. */
enum {
    ND_SMALL_INPUT_GROWTH = 16
};

bool nd_is_small(const nd_node_list *nodes);

/* Whether no queued work must come before any of the nodes. */
bool nd_is_unhindered(const nd_node_list *nodes);

/* Runs the nodes apart from every queue, and empties the list. A failure poisons their outputs. */
void nd_run_at_once(nd_node_list *nodes);

#endif
