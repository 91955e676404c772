/* Nodes, each in one allocation with its operands, their shapes and its settings. */
#include "libnd4j/node.h"

#include "libnd4j/window.h"

#include <stdlib.h>
#include <string.h>

void nd_node_list_insert(nd_node_list *list, nd_node *before, nd_node *node) {
    nd_node **link = before != NULL ? &before->next : &list->first;
    node->next = *link;
    node->previous = before;
    *link = node;
    *(node->next != NULL ? &node->next->previous : &list->last) = node;
    list->count++;
}

void nd_node_list_append(nd_node_list *list, nd_node *node) {
    nd_node_list_insert(list, list->last, node);
}

void nd_node_list_remove(nd_node_list *list, nd_node *node) {
    *(node->previous != NULL ? &node->previous->next : &list->first) = node->next;
    *(node->next != NULL ? &node->next->previous : &list->last) = node->previous;
    node->next = node->previous = NULL;
    list->count--;
}

/* Copies `source`, broadcast to the shape of `shaped`, with its lists in `room`. */
static void copy_operand(nd_array *copy, const nd_array *source, const nd_array *shaped,
                         int64_t *room) {
    int rank = shaped->rank;
    for (int axis = 0, from = source->rank - rank; axis < rank; axis++, from++) {
        room[axis] = shaped->shape[axis];
        bool repeats = from < 0 || source->shape[from] != shaped->shape[axis];
        room[rank + axis] = repeats ? 0 : source->strides[from];
    }
    *copy = *source;
    copy->rank = rank;
    copy->count = shaped->count;
    copy->shape = room;
    copy->strides = room + rank;
    if (copy->storage != NULL) {
        nd_storage_reference(copy->storage);
    }
}

nd_node *nd_node_create(const nd_node *pattern, const nd_array *const *operands) {
    bool broadcasts = pattern->kind == ND_NODE_MAP || pattern->kind == ND_NODE_FETCH;
    size_t count = (size_t)pattern->count;
    size_t tensors = pattern->kind == ND_NODE_KERNEL ? count : 0;
    size_t words = 0;
    for (size_t i = 0; i < count; i++) {
        words += 2 * (size_t)operands[broadcasts ? 0 : i]->rank;
    }
    nd_node *node =
        malloc(sizeof *node + count * sizeof *node->operands + tensors * sizeof *node->tensors +
               words * sizeof(int64_t) + pattern->settings_size);
    if (node == NULL) {
        return NULL;
    }
    *node = *pattern;
    node->tensors = (nd_tensor *)(node->operands + count);
    int64_t *room = (int64_t *)(node->tensors + tensors);
    for (size_t i = 0; i < count; i++) {
        nd_array *copy = &node->operands[i].array;
        copy_operand(copy, operands[i], operands[broadcasts ? 0 : i], room);
        node->operands[i].fresh = copy->storage != NULL && copy->storage->maker != NULL;
        node->operands[i].supersedes = false;
        room += 2 * (ptrdiff_t)copy->rank;
    }
    if (pattern->settings_size > 0) {
        node->settings = memcpy(room, pattern->settings, pattern->settings_size);
    }
    return node;
}

void nd_node_mark(const nd_node *node, nd_queue_set bit) {
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].array.storage != NULL && (~*nd_node_marks(node, i) & bit) != 0) {
            *nd_node_marks(node, i) |= bit;
            nd_window_close(node->operands[i].array.storage);
        }
    }
}

void nd_node_redirect(nd_node *node, int operand, const nd_array *view) {
    nd_array *array = &node->operands[operand].array;
    nd_storage *old = array->storage;
    copy_operand(array, view, view, (int64_t *)array->shape);
    node->operands[operand].fresh = view->storage->maker != NULL;
    nd_storage_unreference(old);
}

nd_node *nd_node_copy_instead(const nd_node *writer, int output, const nd_array *source) {
    nd_node pattern = {.kind = ND_NODE_MAP,
                       .op = writer->op,
                       .device = writer->device,
                       .formula = ND_F_COPY,
                       .compute = nd_compute_type(source->dtype),
                       .output_count = 1,
                       .count = 2};
    return nd_node_create(&pattern,
                          (const nd_array *const[]){&writer->operands[output].array, source});
}

nd_node *nd_node_detour(nd_node *node, const int64_t *strides) {
    nd_array stop = node->operands[0].array;
    stop.strides = strides;
    if (nd_storage_create_unchecked(stop.storage->bytes, &stop.storage) != ND_OK) {
        return NULL;
    }
    nd_node *copy = nd_node_copy_instead(node, 0, &stop);
    if (copy != NULL) {
        copy->operands[0].supersedes = node->operands[0].supersedes;
        nd_node_redirect(node, 0, &stop);
    }
    nd_storage_release(stop.storage);
    return copy;
}

void nd_node_free(nd_node *node) {
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].array.storage != NULL) {
            nd_storage_unreference(node->operands[i].array.storage);
        }
    }
    free(node);
}

void nd_node_list_free(nd_node_list *list) {
    nd_node *next = NULL;
    for (nd_node *node = list->first; node != NULL; node = next) {
        next = node->next;
        nd_node_free(node);
    }
    *list = (nd_node_list){0};
}

bool nd_node_touches(const nd_node *node, int operand, const nd_array *view) {
    const nd_array *array = &node->operands[operand].array;
    if (nd_is_fetched(node, operand) && view->storage != NULL) {
        /* It may reach anywhere in its storage, and so in any that wraps the same memory. */
        return array->storage == view->storage || (array->storage->pinned && view->storage->pinned);
    }
    return nd_array_overlaps(array, view);
}

bool nd_is_written_from(const nd_node *node, const nd_array *view) {
    for (; node != NULL; node = node->next) {
        for (int i = 0; i < node->output_count; i++) {
            if (nd_node_touches(node, i, view)) {
                return true;
            }
        }
    }
    return false;
}

const nd_node *nd_find_copy_into(const nd_node *last, int reach, const nd_storage *storage) {
    for (int step = 0; step < reach && last != NULL; step++, last = last->previous) {
        for (int i = 0; i < last->output_count; i++) {
            if (last->operands[i].array.storage == storage) {
                return nd_is_copy(last) && nd_node_overwrites(last, 0) ? last : NULL;
            }
        }
    }
    return NULL;
}

bool nd_node_overwrites(const nd_node *node, int output) {
    return (node->kind != ND_NODE_KERNEL || !node->kernel->updates) &&
           nd_array_is_whole(&node->operands[output].array);
}

nd_launch nd_node_launch(nd_node *node) {
    for (int i = 0; i < node->count; i++) {
        const nd_array *array = &node->operands[i].array;
        node->tensors[i] = (nd_tensor){.dtype = array->dtype,
                                       .rank = array->rank,
                                       .shape = array->shape,
                                       .strides = array->strides};
    }
    return (nd_launch){.device = node->device,
                       .settings = node->settings,
                       .settings_size = node->settings_size,
                       .inputs = node->tensors + node->output_count,
                       .input_count = node->count - node->output_count,
                       .outputs = node->tensors,
                       .output_count = node->output_count,
                       .precision = node->precision};
}
