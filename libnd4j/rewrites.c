/* Takes an arriving node through each rewrite in turn. */
#include "libnd4j/rewrites.h"

#include "libnd4j/failure.h"
#include "libnd4j/forwarding.h"
#include "libnd4j/repeats.h"

/* An input of one element whose value the host knows becomes a constant, and so needs no upload. */
static void inline_known_scalar(nd_array *input) {
    nd_storage *storage = input->storage;
    if (storage == NULL || storage->writers != 0 || (storage->current & (1U << ND_CPU)) == 0 ||
        nd_has_failed(storage)) {
        return;
    }
    for (int axis = 0; axis < input->rank; axis++) {
        if (input->shape[axis] > 1 && input->strides[axis] != 0) {
            return;
        }
    }
    size_t place = (size_t)input->offset * nd_dtype_size(input->dtype);
    input->constant = nd_scalar_load(input->dtype, (const char *)storage->host + place);
    input->source = ND_UNIFORM;
    input->storage = NULL;
    nd_storage_unreference(storage);
}

static void append(nd_node_list *list, nd_queue_set bit, nd_node *node) {
    for (int i = node->output_count; i < node->count && node->kind == ND_NODE_MAP; i++) {
        inline_known_scalar(&node->operands[i].array);
    }
    nd_node_mark(node, bit);
    nd_node_list_append(list, node);
}

void nd_append_improved(nd_node_list *list, nd_queue_set bit, nd_node *node) {
    nd_read_past_copies(list, node);
    nd_node *copy = nd_defer_transposition(node);
    nd_node_list instead = nd_reuse_earlier_results(list, bit, node);
    if (instead.first == NULL) {
        append(list, bit, node);
    } else {
        nd_node_free(node);
    }
    while (instead.first != NULL) {
        nd_node *next = instead.first;
        nd_node_list_remove(&instead, next);
        append(list, bit, next);
    }
    if (copy != NULL) {
        append(list, bit, copy);
    }
}
