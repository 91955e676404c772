/* Moves the writes into a temporary to the same elements of another array. */
#include "libnd4j/redirection.h"

#include "libnd4j/failure.h"
#include "libnd4j/recording.h"
#include "libnd4j/views.h"

/* How many other nodes may lie between one that writes a result and the next, or the call's end. */
enum {
    LOOK_BACK = 32
};

/* Where the elements of a temporary go. An offset in it is a number whose digits, the lowest first,
 * have these radices, and each digit counts steps of its stride in the output. */
typedef struct destination {
    const nd_storage *temporary;
    nd_value output;
    int digits;
    int64_t radices[ND_MAX_RANK];
    int64_t strides[ND_MAX_RANK];
} destination;

/* Neighbouring axes that are one run in the output too make one digit. */
static void find_destination(nd_value result, nd_value output, destination *to) {
    int axes[ND_MAX_RANK];
    nd_order_axes(ND_SHAPE_OF(result), result->strides, axes);
    to->temporary = result->storage;
    to->output = output;
    to->digits = 0;
    for (int place = result->rank - 1; place >= 0; place--) {
        int64_t size = result->shape[axes[place]];
        int64_t stride = output->strides[axes[place]];
        int last = to->digits - 1;
        if (last >= 0 && stride == to->strides[last] * to->radices[last]) {
            to->radices[last] *= size;
        } else if (size > 1) {
            to->radices[to->digits] = size;
            to->strides[to->digits++] = stride;
        }
    }
}

/* Finds the view of the output that stands for a view of the temporary, with its strides in
 * `strides`. There is one if no digit carries between the view's first element and any other. */
static bool translate(const destination *to, nd_array *view, int64_t *strides) {
    int64_t offset = to->output->offset;
    int64_t weight = 1;
    for (int axis = 0; axis < view->rank; axis++) {
        strides[axis] = 0;
    }
    for (int digit = 0; digit < to->digits; weight *= to->radices[digit++]) {
        int64_t radix = to->radices[digit];
        int64_t first = view->offset / weight % radix;
        int64_t least = first;
        int64_t most = first;
        for (int axis = 0; axis < view->rank; axis++) {
            if (view->shape[axis] > 1) {
                int64_t step = (view->offset + view->strides[axis]) / weight % radix - first;
                *(step < 0 ? &least : &most) += step * (view->shape[axis] - 1);
                strides[axis] += step * to->strides[digit];
            }
        }
        if (least < 0 || most >= radix) {
            return false;
        }
        offset += first * to->strides[digit];
    }
    /* Vendor libraries look at the strides of axes of size 1 too. */
    for (int axis = 0; axis < view->rank; axis++) {
        strides[axis] = view->shape[axis] > 1 ? strides[axis] : view->strides[axis];
    }
    view->storage = to->output->storage;
    view->offset = offset;
    view->strides = strides;
    return true;
}

/* The first operand in the temporary, or -1. */
static int operand_in(const nd_node *node, const nd_storage *temporary) {
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].array.storage == temporary) {
            return i;
        }
    }
    return -1;
}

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

/* The first of the writers finds the output unchanged, so it may read all but what it writes. */
static bool can_redirect(const destination *to, nd_node *node, int operand, bool is_first) {
    int64_t strides[ND_MAX_RANK];
    nd_array view = node->operands[operand].array;
    if (operand >= node->output_count || view.dtype != to->output->dtype ||
        !translate(to, &view, strides) || touches(node, is_first ? &view : to->output, is_first)) {
        return false;
    }
    /* Pieces rely on no zeros only if the temporary is blank, and do not clear a failure. */
    if (is_first && !nd_node_overwrites(node, operand) &&
        (!to->temporary->blank || nd_has_failed(to->output->storage))) {
        return false;
    }
    if (node->kind != ND_NODE_KERNEL || node->kernel->accepts == NULL) {
        return true;
    }
    nd_launch launch = nd_node_launch(node);
    node->tensors[operand].strides = strides;
    return node->kernel->accepts(&launch);
}

/* The first node that writes the temporary, if all its users can be redirected. */
static nd_node *first_writer(const destination *to, nd_node *node) {
    int users = to->temporary->references - 1; /* one is its owner's */
    for (int others = 0; node != NULL && others < LOOK_BACK; node = node->previous) {
        int operand = operand_in(node, to->temporary);
        others = operand < 0 ? others + 1 : 0;
        if (operand < 0 ? touches(node, to->output, false)
                        : !can_redirect(to, node, operand, --users == 0)) {
            return NULL;
        }
        if (operand >= 0 && users == 0) {
            return node;
        }
    }
    return NULL;
}

bool nd_redirect(nd_call *c, nd_value result, nd_value output) {
    destination to;
    find_destination(result, output, &to);
    nd_node *first = first_writer(&to, c->recording->nodes.last);
    for (nd_node *node = first; node != NULL; node = node->next) {
        int operand = operand_in(node, to.temporary);
        if (operand >= 0) {
            int64_t strides[ND_MAX_RANK];
            nd_array view = node->operands[operand].array;
            translate(&to, &view, strides);
            nd_node_redirect(node, operand, &view);
        }
    }
    return first != NULL;
}
