/* Finds a queued node that computes what a new one would, and shares its result. */
#include "libnd4j/repeats.h"

#include <string.h>

enum {
    LEAST_ELEMENTS = 1 << 12, /* among the operands; a smaller kernel is quicker run than sought */
    LOOK_BACK = 1024,         /* nodes; one call may queue far more, as an LSTM's steps do */
    MOST_PREPARATIONS = 4     /* how far before a kernel its own call may have laid out an input */
};

static bool same_layout(const nd_array *first, const nd_array *second) {
    return first->source == second->source && first->dtype == second->dtype &&
           first->offset == second->offset &&
           nd_shape_equal(first->rank, first->shape, second->rank, second->shape) &&
           nd_shape_equal(first->rank, first->strides, second->rank, second->strides);
}

/* Whether they do the same to operands of the same shapes. */
static bool same_work(const nd_node *first, const nd_node *second) {
    const nd_array *one = &first->operands[0].array;
    const nd_array *other = &second->operands[0].array;
    if (first->kernel != second->kernel || first->precision != second->precision ||
        first->kind != second->kind || first->formula != second->formula ||
        first->device != second->device || first->count != second->count ||
        first->output_count != second->output_count ||
        first->settings_size != second->settings_size || one->dtype != other->dtype ||
        !nd_shape_equal(one->rank, one->shape, other->rank, other->shape)) {
        return false;
    }
    for (int i = 1; i < first->count; i++) {
        if (!same_layout(&first->operands[i].array, &second->operands[i].array)) {
            return false;
        }
    }
    return first->settings_size == 0 ||
           memcmp(first->settings, second->settings, first->settings_size) == 0;
}

static bool reads_the_same(const nd_node *earlier, const nd_node *later, int operand) {
    const nd_array *input = &earlier->operands[operand].array;
    return input->storage != NULL && input->storage == later->operands[operand].array.storage &&
           !input->storage->pinned && !nd_is_written_from(earlier, input);
}

/* Whether the inputs hold the same values: they are one array, or equal copies of one. */
static bool has_equal_input(const nd_node_list *queue, const nd_node *earlier, const nd_node *later,
                            int operand) {
    if (reads_the_same(earlier, later, operand)) {
        return true;
    }
    const nd_node *first = nd_find_copy_into(earlier->previous, MOST_PREPARATIONS,
                                             earlier->operands[operand].array.storage);
    const nd_node *second =
        nd_find_copy_into(queue->last, MOST_PREPARATIONS, later->operands[operand].array.storage);
    return first != NULL && second != NULL && same_work(first, second) &&
           same_layout(&first->operands[0].array, &second->operands[0].array) &&
           reads_the_same(first, second, 1);
}

static nd_node *find_equal(const nd_node_list *queue, const nd_node *node) {
    nd_node *earlier = queue->last;
    for (int step = 0; step < LOOK_BACK && earlier != NULL; step++, earlier = earlier->previous) {
        bool equal = earlier->kernel == node->kernel && same_work(earlier, node);
        for (int i = 1; i < node->count && equal; i++) {
            equal = has_equal_input(queue, earlier, node, i);
        }
        if (equal) {
            return earlier;
        }
    }
    return NULL;
}

static bool is_candidate(const nd_node *node) {
    if (node->kind != ND_NODE_KERNEL || node->kernel->updates || node->output_count != 1) {
        return false;
    }
    int64_t elements = 0;
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].array.storage == NULL) {
            return false;
        }
        elements += node->operands[i].array.count;
    }
    return elements >= LEAST_ELEMENTS;
}

/* The earlier node writes into a new storage, and both outputs become copies of that. Each copy
 * then fuses with the steps that follow it. */
nd_node *nd_reuse_earlier_result(nd_node_list *queue, nd_queue_set bit, nd_node *node) {
    nd_node *earlier = is_candidate(node) ? find_equal(queue, node) : NULL;
    if (earlier == NULL || !nd_array_is_whole(&earlier->operands[0].array)) {
        return node;
    }
    nd_node *first = nd_node_detour(earlier, earlier->operands[0].array.strides);
    if (first == NULL) {
        return node;
    }
    nd_node_mark(earlier, bit);
    nd_node_mark(first, bit);
    nd_node_list_insert(queue, earlier, first);
    nd_node *second = nd_node_copy_instead(node, &earlier->operands[0].array);
    if (second == NULL) {
        return node;
    }
    nd_node_free(node);
    return second;
}
