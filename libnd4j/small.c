/* Tells small calls from the rest, and runs them. */
#include "libnd4j/small.h"

#include "libnd4j/planner.h"
#include "libnd4j/queue.h"

enum {
    MOST_NODES = 256
};

int64_t nd_small_limit = 1 << 12;

bool nd_is_small(const nd_node_list *nodes) {
    bool small = nodes->count <= MOST_NODES;
    for (const nd_node *node = nodes->first; node != NULL && small; node = node->next) {
        small = node->device == ND_CPU;
        for (int i = 0; i < node->count; i++) {
            bool feeds_kernel = node->kind == ND_NODE_KERNEL && i >= node->output_count;
            small &= node->operands[i].array.count <
                     nd_small_limit * (feeds_kernel ? ND_SMALL_INPUT_GROWTH : 1);
        }
    }
    return small;
}

bool nd_is_unhindered(const nd_node_list *nodes) {
    for (const nd_node *node = nodes->first; node != NULL; node = node->next) {
        for (int i = 0; i < node->count; i++) {
            const nd_storage *storage = node->operands[i].array.storage;
            if (storage != NULL && nd_conflicts(storage, i < node->output_count) != 0) {
                return false;
            }
        }
    }
    return true;
}

void nd_run_at_once(nd_node_list *nodes) {
    nd_plan_apart(nodes, NULL);
    if (nodes->first != NULL) { /* the planner had no room */
        nd_queue_submit(nodes);
    }
}
