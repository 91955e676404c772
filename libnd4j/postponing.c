/* Copies go by whole storages, as the shelf's hazards do. */
#include "libnd4j/postponing.h"

#include "helpers/status.h"
#include "libnd4j/failure.h"
#include "libnd4j/shelf.h"

#include <string.h>

static nd_storage *storage_of(const nd_node *node, int operand) {
    return node->operands[operand].array.storage;
}

/* Whether copying the input costs less than storing the result would. */
static bool is_small(const nd_node *node, int input) {
    return storage_of(node, input)->bytes <= storage_of(node, 0)->bytes / 2;
}

static bool is_unread(const nd_node *node) {
    const nd_usage *usage = node->operands[0].usage;
    return usage != NULL && usage->reads == 0 && !usage->wanted && nd_node_overwrites(node, 0);
}

bool nd_is_worth_postponing(const nd_node *node) {
    if (node->kind != ND_NODE_KERNEL || node->device != ND_CPU || node->output_count != 1 ||
        !is_unread(node) || !nd_shelf_admits(node)) {
        return false;
    }
    for (int i = 1; i < node->count; i++) {
        const nd_node_operand *input = &node->operands[i];
        if (input->usage != NULL && input->usage->writes > 0 && is_small(node, i) &&
            nd_is_written_from(node->next, &input->array)) {
            return true;
        }
    }
    return false;
}

static nd_status copy_storage(nd_storage *original, nd_storage *copy) {
    void *from = NULL;
    void *to = NULL;
    ND_TRY(nd_storage_locate(original, ND_CPU, true, &from));
    ND_TRY(nd_storage_locate(copy, ND_CPU, false, &to));
    memcpy(to, from, original->bytes);
    nd_storage_written(copy, ND_CPU, true);
    return ND_OK;
}

static bool read_a_copy(nd_node *node, int input, nd_queue_set bit) {
    nd_node_operand *operand = &node->operands[input];
    nd_storage *original = operand->array.storage;
    nd_array copy = operand->array;
    if (nd_storage_create_unchecked(original->bytes, &copy.storage) != ND_OK) {
        return false;
    }
    bool copied = copy_storage(original, copy.storage) == ND_OK;
    if (copied) {
        if (--operand->usage->reads == 0) {
            original->readers &= ~bit;
        }
        operand->usage = NULL;
        nd_node_redirect(node, input, &copy);
    }
    nd_storage_release(copy.storage);
    return copied;
}

bool nd_detach_from_writes(nd_node *node, nd_queue_set bit) {
    for (int i = 1; i < node->count; i++) {
        const nd_usage *usage = node->operands[i].usage;
        if (usage != NULL &&
            (nd_has_failed(usage->storage) ||
             (usage->writes > 0 && !(is_small(node, i) && read_a_copy(node, i, bit))))) {
            return false;
        }
    }
    return true;
}
