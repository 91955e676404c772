/* The recipes form a graph under one lock. A node is shelved at most once, along with nodes of its
 * own fused group only, so the recursion here is no deeper than a group is long. */
#include "libnd4j/shelf.h"

#include "libnd4j/failure.h"

#include <pthread.h>

enum {
    /* A smaller result stays in the cache, where storing it costs less than keeping its recipe. */
    LEAST_TO_SHELVE = 1 << 14,
    /* A recipe keeps its inputs' storages alive. None may be more than this many times its own. */
    LARGEST_INPUT_KEPT = 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static nd_storage *output_of(const nd_node *node) {
    return node->operands[0].array.storage;
}

bool nd_shelf_admits(const nd_node *node) {
    const nd_node_operand *output = &node->operands[0];
    if (node->was_shelved || output->array.count < LEAST_TO_SHELVE || output->usage->writes > 1 ||
        output_of(node)->current != 0 || nd_has_failed(output_of(node)) ||
        !nd_array_is_whole(&output->array)) {
        return false;
    }
    for (int i = 1; i < node->count; i++) {
        const nd_storage *kept = node->operands[i].array.storage;
        if (kept != NULL &&
            (kept->pinned || kept->bytes / LARGEST_INPUT_KEPT > output_of(node)->bytes)) {
            return false;
        }
    }
    return true;
}

static void link_node(nd_node *node) {
    node->was_shelved = true;
    output_of(node)->recipe = node;
    output_of(node)->writers |= ND_SHELF;
    for (int i = 1; i < node->count; i++) {
        nd_storage *input = node->operands[i].array.storage;
        if (input == NULL) {
            continue;
        }
        nd_link *link = &node->operands[i].link;
        *link = (nd_link){node, input->dependants, &input->dependants};
        if (link->next != NULL) {
            link->next->previous = &link->next;
        }
        input->dependants = link;
        input->readers |= ND_SHELF;
    }
}

static void unlink_node(nd_node *node) {
    for (int i = 1; i < node->count; i++) {
        nd_storage *input = node->operands[i].array.storage;
        if (input == NULL) {
            continue;
        }
        const nd_link *link = &node->operands[i].link;
        *link->previous = link->next;
        if (link->next != NULL) {
            link->next->previous = link->previous;
        }
        if (input->dependants == NULL) {
            input->readers &= ~ND_SHELF;
        }
    }
    output_of(node)->recipe = NULL;
    output_of(node)->writers &= ~ND_SHELF;
}

/* The caller keeps the storage alive. */
static void forget(nd_storage *storage) { /* NOLINT(misc-no-recursion) */
    nd_node *node = storage->recipe;
    if (node == NULL || storage->owners > 0 || storage->dependants != NULL) {
        return;
    }
    unlink_node(node);
    for (int i = 1; i < node->count; i++) {
        if (node->operands[i].array.storage != NULL) {
            forget(node->operands[i].array.storage);
        }
    }
    nd_node_free(node);
}

void nd_shelf_forget(nd_storage *storage) {
    pthread_mutex_lock(&lock);
    forget(storage);
    pthread_mutex_unlock(&lock);
}

void nd_shelf_put(nd_node_list *nodes, void (*leave_queue)(nd_node *node, nd_queue_set bit),
                  nd_queue_set bit) {
    pthread_mutex_lock(&lock);
    for (nd_node *node = nodes->first; node != NULL; node = node->next) {
        link_node(node);
    }
    for (nd_node *node = nodes->first; node != NULL; node = node->next) {
        leave_queue(node, bit);
    }
    /* An owner that left during the flush found no recipe to forget. Forgetting one frees only
     * nodes that come before it in the list. */
    nd_node *next = NULL;
    for (nd_node *node = nodes->first; node != NULL; node = next) {
        next = node->next;
        nd_storage *output = output_of(node);
        nd_storage_reference(output);
        forget(output);
        nd_storage_unreference(output);
    }
    pthread_mutex_unlock(&lock);
}

/* Queues a node after the recipes of its inputs. */
static void requeue(nd_node *node, nd_node_list *queue, /* NOLINT(misc-no-recursion) */
                    nd_queue_set bit) {
    for (int i = 1; i < node->count; i++) {
        const nd_storage *input = node->operands[i].array.storage;
        if (input != NULL && input->recipe != NULL) {
            requeue(input->recipe, queue, bit);
        }
    }
    nd_node_mark(node, bit);
    nd_node_list_append(queue, node);
    unlink_node(node);
}

void nd_shelf_take(nd_storage *storage, bool writing, nd_node_list *queue, nd_queue_set bit) {
    pthread_mutex_lock(&lock);
    nd_node *before = queue->last;
    if (storage->recipe != NULL) {
        requeue(storage->recipe, queue, bit);
    }
    while (writing && storage->dependants != NULL) {
        requeue(storage->dependants->node, queue, bit);
    }
    /* Each of those is now a queued write, which the recipes that read its result must follow. */
    for (nd_node *node = before != NULL ? before->next : queue->first; node != NULL;
         node = node->next) {
        while (output_of(node)->dependants != NULL) {
            requeue(output_of(node)->dependants->node, queue, bit);
        }
    }
    pthread_mutex_unlock(&lock);
}
