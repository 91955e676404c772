/* Finds the queued copies that a new node need not read, and the transpositions that it need not
 * do. */
#include "libnd4j/forwarding.h"

#include "libnd4j/correspondence.h"

enum {
    LEAST_ELEMENTS = 1 << 12, /* a smaller copy is quicker run than sought */
    REACH = 2048              /* enough to get from a layer's gradient back to its input */
};

static int fastest_axis(const nd_array *array) {
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (array->shape[axis] > 1 && array->strides[axis] == 1) {
            return axis;
        }
    }
    return -1;
}

/* A reduction has no layout to keep, and neither has a map that can take a detour. */
static bool lies_as_well(const nd_node *node, const nd_array *copy, const nd_array *original) {
    int axis = fastest_axis(original);
    return axis == fastest_axis(copy) || node->kind == ND_NODE_REDUCE ||
           (node->kind == ND_NODE_MAP &&
            (nd_node_overwrites(node, 0) || axis == fastest_axis(&node->operands[0].array)));
}

static bool collides_with_outputs(const nd_node *node, const nd_array *view) {
    for (int i = 0; i < node->output_count; i++) {
        const nd_array *output = &node->operands[i].array;
        if (nd_array_overlaps(output, view) &&
            !(node->kind == ND_NODE_MAP && nd_array_same_view(output, view))) {
            return true;
        }
    }
    return false;
}

static void read_past_copy(const nd_node_list *queue, nd_node *node, int operand) {
    const nd_array *input = &node->operands[operand].array;
    if (input->storage == NULL || input->count < LEAST_ELEMENTS || input->storage->writers == 0 ||
        input->storage->pinned) {
        return;
    }
    const nd_node *copy = nd_find_copy_into(queue->last, REACH, input->storage);
    if (copy == NULL) {
        return;
    }
    const nd_array *original = &copy->operands[1].array;
    if (original->storage == NULL || original->storage->pinned ||
        original->dtype != copy->operands[0].array.dtype || copy->device != node->device ||
        !nd_is_dense(original->rank, original->shape, original->strides) ||
        (original->storage->writers != 0 && nd_is_written_from(copy, original))) {
        return;
    }
    nd_correspondence pairs;
    nd_correspond(&copy->operands[0].array, original, &pairs);
    int64_t strides[ND_MAX_RANK];
    nd_array view;
    if (nd_find_counterpart(&pairs, node, operand, &view, strides) &&
        lies_as_well(node, input, &view) && !collides_with_outputs(node, &view)) {
        nd_node_redirect(node, operand, &view);
    }
}

void nd_read_past_copies(const nd_node_list *queue, nd_node *node) {
    for (int operand = node->output_count; operand < node->count; operand++) {
        read_past_copy(queue, node, operand);
    }
}

/* A layout other than c or f order was chosen for a vendor's kernel, and will be wanted again. */
static int weight_of(const nd_array *input) {
    bool plain = nd_has_order(input->rank, input->shape, input->strides, 'c') ||
                 nd_has_order(input->rank, input->shape, input->strides, 'f');
    return plain ? 2 : 3;
}

/* A dense input that lies across the output, if those that do outweigh those that lie along it. */
static const nd_array *find_better_layout(const nd_node *node) {
    const nd_array *better = NULL;
    int votes = 0;
    for (int i = 1; i < node->count; i++) {
        const nd_array *input = &node->operands[i].array;
        if (input->storage != NULL && nd_is_dense(input->rank, input->shape, input->strides)) {
            bool across = fastest_axis(input) != fastest_axis(&node->operands[0].array);
            votes += across ? weight_of(input) : -weight_of(input);
            better = across ? input : better;
        }
    }
    return votes > 0 ? better : NULL;
}

nd_node *nd_defer_transposition(nd_node *node) {
    const nd_array *output = &node->operands[0].array;
    if (node->kind != ND_NODE_MAP || output->count < LEAST_ELEMENTS ||
        (node->formula == ND_F_COPY && output->dtype == node->operands[1].array.dtype)) {
        return NULL;
    }
    const nd_array *model = find_better_layout(node);
    return model != NULL && nd_node_overwrites(node, 0) ? nd_node_detour(node, model->strides)
                                                        : NULL;
}

bool nd_is_deferred_transposition(const nd_node *node) {
    if (!nd_is_copy(node)) {
        return false;
    }
    const nd_array *copy = &node->operands[0].array;
    const nd_array *original = &node->operands[1].array;
    return copy->count >= LEAST_ELEMENTS && nd_array_is_whole(copy) &&
           nd_array_is_whole(original) && original->storage->owners == 0 &&
           copy->dtype == original->dtype && fastest_axis(copy) != fastest_axis(original);
}
