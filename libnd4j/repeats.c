/* Finds a queued node that computes what a new one would, and shares its results. */
#include "libnd4j/repeats.h"

#include "libnd4j/failure.h"

#include <string.h>

enum {
    LEAST_ELEMENTS = 1 << 12, /* among the operands; a smaller kernel is quicker run than sought */
    LOOK_BACK = 1024,         /* nodes; one call may queue far more, as an LSTM's steps do */
    MOST_PREPARATIONS = 8,    /* how far before a node one of its inputs may have been laid out */
    MOST_COPIES = 2           /* from one array to an input: the caller's, and then the op's */
};

static bool same_layout(const nd_array *first, const nd_array *second) {
    return first->source == second->source && first->dtype == second->dtype &&
           first->offset == second->offset &&
           nd_shape_equal(first->rank, first->shape, second->rank, second->shape) &&
           nd_shape_equal(first->rank, first->strides, second->rank, second->strides);
}

/* Whether they do the same to operands of the same shapes. */
static bool same_work(const nd_node *first, const nd_node *second) {
    bool same = first->kernel == second->kernel && first->precision == second->precision &&
                first->kind == second->kind && first->formula == second->formula &&
                first->device == second->device && first->count == second->count &&
                first->output_count == second->output_count &&
                first->settings_size == second->settings_size;
    for (int i = 0; i < first->count && same; i++) {
        const nd_array *one = &first->operands[i].array;
        const nd_array *other = &second->operands[i].array;
        same = i >= first->output_count
                   ? same_layout(one, other)
                   : one->dtype == other->dtype &&
                         nd_shape_equal(one->rank, one->shape, other->rank, other->shape);
    }
    return same && (first->settings_size == 0 ||
                    memcmp(first->settings, second->settings, first->settings_size) == 0);
}

/* A trace's storages do not all bear the marks of their writers, so the list is searched too. */
static bool is_still_zeros(const nd_node_list *queue, const nd_array *array) {
    const nd_storage *storage = array->storage;
    return storage->writers == 0 && storage->current == 0 && !storage->blank && !storage->pinned &&
           !nd_has_failed(storage) && !nd_is_written_from(queue->first, array);
}

/* Whether two nodes that do the same work find the same values in an input. `second` may be the
 * one that is about to join the queue. */
static bool reads_the_same(const nd_node_list *queue, const nd_node *first, const nd_node *second,
                           int operand) {
    const nd_array *one = &first->operands[operand].array;
    const nd_array *other = &second->operands[operand].array;
    if (one->storage == NULL) {
        return one->source == ND_UNIFORM && memcmp(&one->constant, &other->constant,
                                                   nd_dtype_size(nd_compute_type(one->dtype))) == 0;
    }
    if (one->storage != other->storage) {
        return is_still_zeros(queue, one) && is_still_zeros(queue, other);
    }
    return !one->storage->pinned && !nd_is_written_from(first, one) &&
           !nd_is_written_from(second, one);
}

/* The same, or else whether the inputs are equal copies of such values. */
static bool has_equal_input(const nd_node_list *queue, const nd_node *first, const nd_node *second,
                            int operand) {
    for (int copies = 0; !reads_the_same(queue, first, second, operand); copies++, operand = 1) {
        const nd_storage *one = first->operands[operand].array.storage;
        const nd_storage *other = second->operands[operand].array.storage;
        if (copies == MOST_COPIES || one == NULL) {
            return false;
        }
        first = nd_find_copy_into(first->previous, MOST_PREPARATIONS, one);
        second = nd_find_copy_into(copies == 0 ? queue->last : second->previous, MOST_PREPARATIONS,
                                   other);
        if (first == NULL || second == NULL || !same_work(first, second) ||
            !same_layout(&first->operands[0].array, &second->operands[0].array)) {
            return false;
        }
    }
    return true;
}

/* Of the inputs that an equal node must share, the one that the fewest nodes use. NULL if all are
 * copies or zeros. */
static const nd_storage *rarest_input(const nd_node_list *queue, const nd_node *node) {
    const nd_storage *rarest = NULL;
    for (int i = node->output_count; i < node->count; i++) {
        const nd_storage *storage = node->operands[i].array.storage;
        if ((rarest == NULL || storage->references < rarest->references) &&
            (storage->writers != 0 || storage->current != 0) &&
            nd_find_copy_into(queue->last, MOST_PREPARATIONS, storage) == NULL) {
            rarest = storage;
        }
    }
    return rarest;
}

/* The search ends once it has passed every use of the rarest input. */
static nd_node *find_equal(const nd_node_list *queue, const nd_node *node) {
    const nd_storage *rarest = rarest_input(queue, node);
    int uses_left =
        rarest != NULL ? rarest->references - (rarest->owners > 0) - nd_node_uses(node, rarest) : 1;
    nd_node *earlier = queue->last;
    for (int step = 0; step < LOOK_BACK && earlier != NULL && uses_left > 0; step++) {
        bool equal = earlier->kernel == node->kernel && same_work(earlier, node);
        for (int i = node->output_count; i < node->count && equal; i++) {
            equal = has_equal_input(queue, earlier, node, i);
        }
        if (equal) {
            return earlier;
        }
        uses_left -= rarest != NULL ? nd_node_uses(earlier, rarest) : 0;
        earlier = earlier->previous;
    }
    return NULL;
}

static bool is_candidate(const nd_node *node) {
    if (node->kind != ND_NODE_KERNEL || node->kernel->updates || node->output_count == 0) {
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

/* The earlier node writes into a new storage, and its own output becomes a copy of that. Each copy
 * then fuses with the steps that follow it. */
static bool keep_only_result(nd_node_list *queue, nd_queue_set bit, nd_node *earlier) {
    const nd_array *result = &earlier->operands[0].array;
    nd_node *copy = nd_array_is_whole(result) ? nd_node_detour(earlier, result->strides) : NULL;
    if (copy != NULL) {
        nd_node_mark(earlier, bit);
        nd_node_mark(copy, bit);
        nd_node_list_insert(queue, earlier, copy);
    }
    return copy != NULL;
}

/* Several results are shared where they lie, if nothing up to and including `node` changes them. */
static bool are_results_intact(const nd_node *earlier, const nd_node *node) {
    bool intact = true;
    for (int i = 0; i < earlier->output_count && intact; i++) {
        const nd_array *result = &earlier->operands[i].array;
        intact = !result->storage->pinned && !nd_is_written_from(earlier->next, result) &&
                 !nd_is_written_from(node, result);
    }
    return intact;
}

nd_node_list nd_reuse_earlier_results(nd_node_list *queue, nd_queue_set bit, const nd_node *node) {
    nd_node_list copies = {0};
    nd_node *earlier = is_candidate(node) ? find_equal(queue, node) : NULL;
    if (earlier == NULL || !(node->output_count == 1 ? keep_only_result(queue, bit, earlier)
                                                     : are_results_intact(earlier, node))) {
        return copies;
    }
    for (int i = 0; i < node->output_count; i++) {
        nd_node *copy = nd_node_copy_instead(node, i, &earlier->operands[i].array);
        if (copy == NULL) {
            nd_node_list_free(&copies);
            break;
        }
        nd_node_list_append(&copies, copy);
    }
    return copies;
}
