/* Moves all uses of a temporary to the same elements of another array. */
#include "libnd4j/redirection.h"

#include "libnd4j/correspondence.h"
#include "libnd4j/failure.h"
#include "libnd4j/recording.h"

/* How many other nodes may lie between one that uses a result and the next, or the call's end. */
enum {
    LOOK_BACK = 32
};

/* `in_place` excuses a map that reads the very view. */
static bool touches(const nd_node *node, const nd_array *view, bool in_place) {
    for (int i = 0; i < node->count; i++) {
        if (nd_node_touches(node, i, view) &&
            !(in_place && node->kind == ND_NODE_MAP &&
              nd_array_same_view(&node->operands[i].array, view))) {
            return true;
        }
    }
    return false;
}

/* The first user finds the output unchanged, so it may read all but what it writes. */
static bool can_redirect(const nd_correspondence *pairs, nd_node *node, bool is_first) {
    nd_value output = pairs->counterpart;
    for (int operand = 0; operand < node->count; operand++) {
        if (node->operands[operand].array.storage != pairs->storage) {
            continue;
        }
        int64_t strides[ND_MAX_RANK];
        nd_array view;
        if (!nd_find_counterpart(pairs, node, operand, &view, strides) ||
            touches(node, is_first ? &view : output, is_first)) {
            return false;
        }
        /* Pieces rely on no zeros only if the temporary is blank, and do not clear a failure. */
        bool fills = operand < node->output_count && nd_node_overwrites(node, operand);
        if (is_first && !fills && (!pairs->storage->blank || nd_has_failed(output->storage))) {
            return false;
        }
    }
    return true;
}

/* The first node that uses the temporary, if all that do can be redirected. */
static nd_node *first_user(const nd_correspondence *pairs, nd_node *node) {
    int left = pairs->storage->references - 1; /* one is its owner's */
    for (int others = 0; node != NULL && others < LOOK_BACK; node = node->previous) {
        int uses = nd_node_uses(node, pairs->storage);
        left -= uses;
        others = uses == 0 ? others + 1 : 0;
        if (uses == 0 ? touches(node, pairs->counterpart, false)
                      : !can_redirect(pairs, node, left == 0)) {
            return NULL;
        }
        if (uses > 0 && left == 0) {
            return node;
        }
    }
    return NULL;
}

bool nd_redirect(nd_call *c, nd_value result, nd_value output) {
    /* What nd_read() has already run cannot be moved. */
    if (result->storage->current != 0) {
        return false;
    }
    nd_correspondence pairs;
    nd_correspond(result, output, &pairs);
    nd_node *first = first_user(&pairs, c->recording->nodes.last);
    for (nd_node *node = first; node != NULL; node = node->next) {
        for (int operand = 0; operand < node->count; operand++) {
            int64_t strides[ND_MAX_RANK];
            nd_array view;
            if (node->operands[operand].array.storage == pairs.storage &&
                nd_find_counterpart(&pairs, node, operand, &view, strides)) {
                nd_node_redirect(node, operand, &view);
            }
        }
    }
    return first != NULL;
}
