/* Tests whether a node can run inside a group's loop, and adds it. */
#include "libnd4j/fusion.h"

#include <string.h>

enum {
    NONE = -1
};

/* A node's operands, as strides over some space. */
typedef struct nest {
    int rank;
    int64_t shape[ND_MAX_RANK];
    int64_t strides[ND_MEMBER_OPERANDS][ND_MAX_RANK];
} nest;

/* The operand whose shape is the node's index space. */
static const nd_array *space_of(const nd_node *node) {
    return &node->operands[node->kind == ND_NODE_REDUCE ? 1 : 0].array;
}

/* Lays out the node's axes in an order, without those of size 1 and merged where they can be. */
static void make_nest(const nd_node *node, const int *order, nest *made) {
    const nd_array *space = space_of(node);
    made->rank = 0;
    for (int place = 0; place < space->rank; place++) {
        int axis = order[place];
        int64_t size = space->shape[axis];
        if (size == 1) {
            continue;
        }
        int64_t strides[ND_MEMBER_OPERANDS];
        bool merges = made->rank > 0;
        for (int i = 0; i < node->count; i++) {
            const nd_array *array = &node->operands[i].array;
            strides[i] = array->shape[axis] == 1 ? 0 : array->strides[axis];
            merges = merges && made->strides[i][made->rank - 1] == strides[i] * size;
        }
        if (!merges) {
            made->shape[made->rank++] = 1;
        }
        made->shape[made->rank - 1] *= size;
        for (int i = 0; i < node->count; i++) {
            made->strides[i][made->rank - 1] = strides[i];
        }
    }
}

/* The coarsest shape that both can be cut into, if there is one. They have equally many points. */
static bool find_common_shape(const nd_group *group, const nest *own, int *rank, int64_t *shape) {
    int64_t left[2] = {1, 1};
    int axis[2] = {0, 0};
    for (*rank = 0; axis[0] < group->rank || left[0] > 1; ++*rank) {
        left[0] = left[0] > 1 ? left[0] : group->shape[axis[0]++];
        left[1] = left[1] > 1 || axis[1] == own->rank ? left[1] : own->shape[axis[1]++];
        int64_t size = nd_min(left[0], left[1]);
        if (*rank == ND_MAX_RANK || nd_max(left[0], left[1]) % size != 0) {
            return false;
        }
        shape[*rank] = size;
        left[0] /= size;
        left[1] /= size;
    }
    return true;
}

static void cut_strides(int rank, const int64_t *shape, int64_t *strides, int finer_rank,
                        const int64_t *finer) {
    int64_t cut[ND_MAX_RANK];
    nd_reshape_strides(rank, shape, strides, finer_rank, finer, cut);
    memcpy(strides, cut, (size_t)finer_rank * sizeof *cut);
}

/* Cuts the axes of the group and of the nest until they match. */
static bool align(nd_group *group, nest *own, int operand_count) {
    if (nd_shape_equal(group->rank, group->shape, own->rank, own->shape)) {
        return true;
    }
    int rank = 0;
    int64_t shape[ND_MAX_RANK];
    if (!find_common_shape(group, own, &rank, shape)) {
        return false;
    }
    for (int i = 0; i < operand_count; i++) {
        cut_strides(own->rank, own->shape, own->strides[i], rank, shape);
    }
    for (int i = 0; i < group->view_count && rank != group->rank; i++) {
        cut_strides(group->rank, group->shape, group->views[i].strides, rank, shape);
    }
    group->rank = rank;
    memcpy(group->shape, shape, (size_t)rank * sizeof *shape);
    return true;
}

/* Whether each point has its element's value. It has a reduction's only where that is of rows. */
static bool is_pointwise(const nd_group *group, const nd_node *node, int operand) {
    return !nd_is_fetched(node, operand) &&
           (group->row_length > 0 || node->kind != ND_NODE_REDUCE || operand > 0);
}

static bool is_same(const nd_group *group, const nd_group_view *view, const nd_node *node,
                    int operand, const int64_t *strides) {
    const nd_array *known = &nd_view_operand(view)->array;
    const nd_array *array = &node->operands[operand].array;
    return view->storage == array->storage && known->offset == array->offset &&
           known->dtype == array->dtype && is_pointwise(group, node, operand) &&
           is_pointwise(group, view->node, view->operand) &&
           nd_shape_equal(group->rank, view->strides, group->rank, strides);
}

/* Whether the order of the view's accesses and the operand's matters. */
static bool is_hazard(const nd_group_view *view, const nd_node *node, int operand) {
    const nd_storage *storage = node->operands[operand].array.storage;
    if (storage == NULL || (view->writes == 0 && operand >= node->output_count) ||
        (storage != view->storage && !storage->pinned)) {
        return false;
    }
    return nd_node_touches(node, operand, &nd_view_operand(view)->array) ||
           nd_node_touches(view->node, view->operand, &node->operands[operand].array);
}

static bool is_safe(const nd_group *group, const nd_node *node, const nest *own) {
    for (int operand = 0; operand < node->count; operand++) {
        for (int i = 0; i < group->view_count; i++) {
            const nd_group_view *view = &group->views[i];
            if (is_hazard(view, node, operand) &&
                !is_same(group, view, node, operand, own->strides[operand])) {
                return false;
            }
        }
    }
    return true;
}

/* One for the formula; for each operand, one to get it and three to convert it. */
static int most_instructions(const nd_node *node) {
    return 1 + 4 * node->count;
}

/* Whether the loop stays within its limits, even if every operand of the node is a new one. */
static bool has_room(const nd_group *group, const nd_node *node) {
    int operands = node->count + (group->row_length > 0); /* an index tells the rows apart */
    for (int i = 0; i < group->view_count; i++) {
        const nd_group_view *view = &group->views[i];
        operands += view->loaded || nd_view_is_awaited(view) ||
                    nd_view_operand(view)->array.storage->owners > 0;
    }
    return operands <= ND_MAX_OPERANDS && group->member_count < ND_MAX_MEMBERS &&
           group->view_count + node->count <= ND_MAX_VIEWS &&
           group->constant_count + node->count <= ND_MAX_CONSTANTS &&
           group->instruction_count + most_instructions(node) + operands <= ND_MAX_INSTRUCTIONS;
}

static int find_or_add_view(nd_group *group, const nd_node *node, int operand,
                            const int64_t *strides) {
    for (int i = 0; i < group->view_count; i++) {
        if (is_same(group, &group->views[i], node, operand, strides)) {
            return i;
        }
    }
    nd_group_view *view = &group->views[group->view_count];
    view->node = node;
    view->operand = operand;
    view->storage = node->operands[operand].array.storage;
    view->reads = 0;
    view->writes = 0;
    view->last_writer = NONE;
    view->loaded = operand >= node->output_count;
    memcpy(view->strides, strides, (size_t)group->rank * sizeof *strides);
    group->instruction_count += view->loaded;
    return group->view_count++;
}

/* Whether `next` is a reduction that could share a pass with `fold`, or a map just before one. Any
 * other map is better left to start a group of its own. */
static bool leads_to_fold(const nd_node *fold, const nd_node *next) {
    if (next != NULL && next->selected && next->kind == ND_NODE_MAP) {
        const nd_storage *terms = next->operands[0].array.storage;
        next = next->next != NULL && next->next->kind == ND_NODE_REDUCE &&
                       space_of(next->next)->storage == terms
                   ? next->next
                   : NULL;
    }
    if (next == NULL || !next->selected || next->kind != ND_NODE_REDUCE || fold->device != ND_CPU ||
        next->reducer != fold->reducer) {
        return false;
    }
    const nd_array *totals = &next->operands[0].array;
    const nd_array *known = &fold->operands[0].array;
    return nd_shape_equal(totals->rank, totals->shape, known->rank, known->shape);
}

/* Whether a reduction folds the same axes of the group's space as those in it, if there are any. */
static bool folds_alike(const nd_group *group, const nd_node *node, const nest *own) {
    if (group->fold == NONE || node->kind != ND_NODE_REDUCE) {
        return true;
    }
    const nd_member *fold = &group->members[group->fold];
    bool alike = group->row_length > 0 || node->reducer == fold->node->reducer;
    for (int axis = 0; axis < group->rank; axis++) {
        alike &= (own->strides[0][axis] == 0) == (group->views[fold->views[0]].strides[axis] == 0);
    }
    return alike;
}

/* The length of the rows that a reduction folds, if a GPU can keep one at hand; otherwise 0. */
static int64_t kept_row_length(const nd_group *group, const nd_node *node, const nest *own) {
    int64_t length = 1;
    for (int axis = group->rank - 1; axis >= 0 && own->strides[0][axis] == 0; axis--) {
        length *= group->shape[axis];
    }
    bool only_rows = length * node->operands[0].array.count == space_of(node)->count;
    return node->device != ND_CPU && only_rows && length <= ND_LONGEST_ROW ? length : 0;
}

static void add_member(nd_group *group, nd_node *node, const nest *own, const int *order) {
    nd_member *member = &group->members[group->member_count];
    member->node = node;
    member->shelved = false;
    group->instruction_count++;
    for (int operand = node->count - 1; operand >= 0; operand--) { /* the output comes last */
        const nd_array *array = &node->operands[operand].array;
        /* A value of another type than the formula's may need a test, a cast and a rounding. */
        group->instruction_count += array->dtype != node->compute ? 3 : 0;
        if (array->source == ND_UNIFORM) {
            member->views[operand] = NONE;
            group->constant_count++;
            group->instruction_count++;
            continue;
        }
        member->views[operand] = find_or_add_view(group, node, operand, own->strides[operand]);
        nd_group_view *view = &group->views[member->views[operand]];
        if (operand > 0) {
            view->reads++;
        } else {
            view->writes++;
            view->last_writer = group->member_count;
            group->constant_count +=
                array->dtype == ND_BOOL; /* the zero that it is tested against */
        }
    }
    if (space_of(node)->count == group->space->count) {
        group->space = space_of(node);
        memcpy(group->last_order, order, (size_t)group->space->rank * sizeof *order);
    }
    group->keeps_rows = group->row_length > 0;
    if (node->kind == ND_NODE_REDUCE) {
        group->fold = group->member_count;
        group->row_length = kept_row_length(group, node, own);
        group->complete = group->row_length == 0 && !leads_to_fold(node, node->next);
    }
    group->member_count++;
}

void nd_group_start(nd_group *group, nd_node *node) {
    group->member_count = 0;
    group->banded_count = 0;
    group->view_count = 0;
    group->constant_count = 0;
    group->instruction_count = 0;
    group->fold = NONE;
    group->row_length = 0;
    group->complete = node->kind == ND_NODE_KERNEL;
    if (node->kind == ND_NODE_KERNEL) {
        group->members[group->member_count++] = (nd_member){.node = node};
        return;
    }
    const nd_array *space = space_of(node);
    int order[ND_MAX_RANK] = {0};
    nd_order_axes(space->rank, space->shape, space->strides, order);
    nest own;
    make_nest(node, order, &own);
    group->space = space;
    group->rank = own.rank;
    memcpy(group->shape, own.shape, (size_t)own.rank * sizeof *own.shape);
    add_member(group, node, &own, order);
}

static bool join_in_order(nd_group *group, nd_node *node, const int *order) {
    nest own;
    make_nest(node, order, &own);
    if (space_of(node)->count < group->space->count) { /* its values repeat along the rows */
        for (int i = 0; i < node->count; i++) {
            own.strides[i][own.rank] = 0;
        }
        own.shape[own.rank++] = group->row_length;
    }
    if (!align(group, &own, node->count) || !is_safe(group, node, &own) ||
        !folds_alike(group, node, &own)) {
        return false;
    }
    add_member(group, node, &own, order);
    return true;
}

/* An input that a member writes. */
static const nd_array *find_product(const nd_group *group, const nd_node *node) {
    for (int operand = node->output_count; operand < node->count; operand++) {
        for (int i = 0; i < group->view_count; i++) {
            if (is_hazard(&group->views[i], node, operand)) {
                return &node->operands[operand].array;
            }
        }
    }
    return NULL;
}

/* Whether the node has a value for each of the group's points, or else for each of its rows. */
static bool fits_space(const nd_group *group, const nd_node *node) {
    const nd_array *space = space_of(node);
    return space->count == group->space->count ||
           (group->row_length > 0 && space->count == group->space->count / group->row_length &&
            node->kind != ND_NODE_REDUCE && space->rank < ND_MAX_RANK);
}

bool nd_group_join(nd_group *group, nd_node *node) {
    if (group->member_count == 0 || group->complete || node->kind == ND_NODE_KERNEL ||
        node->device != group->members[0].node->device || !fits_space(group, node) ||
        !has_room(group, node)) {
        return false;
    }
    /* Keeping rows at hand pays only for a node that uses what was made of them. */
    if (group->row_length > 0 && !group->keeps_rows && find_product(group, node) == NULL) {
        return false;
    }
    int order[ND_MAX_RANK] = {0};
    const nd_array *space = space_of(node);
    if (nd_shape_equal(space->rank, space->shape, group->space->rank, group->space->shape)) {
        memcpy(order, group->last_order, (size_t)group->space->rank * sizeof *order);
        if (join_in_order(group, node, order)) {
            return true;
        }
    }
    const nd_array *product = find_product(group, node);
    if (product == NULL) {
        return false;
    }
    nd_order_axes(product->rank, product->shape, product->strides, order);
    return join_in_order(group, node, order);
}

bool nd_group_may_be_overtaken(const nd_group *group, const nd_node *node) {
    if (group->member_count == 0 || group->complete || group->fold != NONE ||
        (node->kind != ND_NODE_KERNEL &&
         space_of(node)->count >= space_of(group->members[0].node)->count)) {
        return false;
    }
    /* Whole storages are compared, since liveness and coherence go by storage. */
    for (int operand = 0; operand < node->count; operand++) {
        const nd_storage *storage = node->operands[operand].array.storage;
        for (int i = 0; i < group->view_count && storage != NULL; i++) {
            const nd_group_view *view = &group->views[i];
            if (is_hazard(view, node, operand) ||
                (nd_view_operand(view)->array.storage == storage &&
                 (view->writes > 0 || operand < node->output_count))) {
                return false;
            }
        }
    }
    return true;
}
