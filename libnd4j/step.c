/* Runs one group: decides which results reach memory, finds that memory, and launches. */
#include "libnd4j/step.h"

#include "helpers/status.h"
#include "libnd4j/failure.h"
#include "libnd4j/program.h"
#include "libnd4j/shelf.h"
#include "libnd4j/writes.h"

#include <string.h>

_Thread_local nd_observer *nd_step_observer;

/* Whether a member's node could be run later instead, to the same effect. `at_hand` says, for each
 * view that earlier members write, whether it will be in memory or can be shelved too. */
static bool can_shelve(const nd_group *group, int position, const bool *at_hand) {
    const nd_member *member = &group->members[position];
    const nd_node *node = member->node;
    const nd_group_view *result = &group->views[member->views[0]];
    if (node->kind != ND_NODE_MAP || result->loaded || result->reads == 0 ||
        nd_view_is_awaited(result) || !nd_shelf_admits(node)) {
        return false;
    }
    for (int i = 1; i < node->count; i++) {
        const nd_usage *usage = node->operands[i].usage;
        if (usage == NULL) {
            continue;
        }
        const nd_group_view *input = &group->views[member->views[i]];
        bool stays_as_it_is = usage->writes == input->writes && input->last_writer < position;
        if (!stays_as_it_is || (input->writes > 0 && !at_hand[member->views[i]])) {
            return false;
        }
    }
    return true;
}

/* A result is stored if queued work or the host awaits it. If only a handle can reach it, it is
 * shelved where it can be, with whatever unstored results it is made from. */
static void choose_stores(nd_group *group, bool *stored) {
    bool reachable[ND_MAX_VIEWS];
    bool shelvable[ND_MAX_VIEWS];
    bool at_hand[ND_MAX_VIEWS];
    for (int i = 0; i < group->view_count; i++) {
        stored[i] = reachable[i] = shelvable[i] = at_hand[i] = false;
    }
    for (int position = 0; position < group->member_count; position++) {
        const nd_member *member = &group->members[position];
        int i = member->views[0];
        const nd_group_view *view = &group->views[i];
        if (view->last_writer == position) {
            reachable[i] = nd_view_operand(view)->array.storage->owners > 0;
            shelvable[i] = can_shelve(group, position, at_hand);
            stored[i] = nd_view_is_awaited(view) || (reachable[i] && !shelvable[i]) ||
                        (member->node->kind == ND_NODE_REDUCE && !group->keeps_rows);
            at_hand[i] = stored[i] || shelvable[i];
        }
    }
    for (int position = group->member_count - 1; position >= 0; position--) {
        nd_member *member = &group->members[position];
        member->shelved = reachable[member->views[0]] && shelvable[member->views[0]];
        for (int i = 1; i < member->node->count && member->shelved; i++) {
            if (member->views[i] >= 0) {
                reachable[member->views[i]] = true;
            }
        }
    }
}

void nd_step_make_loop(nd_group *group, nd_loop *loop, nd_use *uses) {
    bool stored[ND_MAX_VIEWS];
    choose_stores(group, stored);
    const nd_group_view *views[ND_MAX_OPERANDS];
    nd_program_build(group, stored, loop, views);
    for (int i = 0; i < loop->operand_count; i++) {
        if (views[i] == NULL) {
            static const nd_array nowhere = {.source = ND_COUNTED, .dtype = ND_INT64};
            uses[i] = (nd_use){&nowhere, false, false};
            continue;
        }
        const nd_array *array = &nd_view_operand(views[i])->array;
        bool written = stored[views[i] - group->views];
        uses[i] =
            (nd_use){array, written, written && !views[i]->loaded && nd_array_is_whole(array)};
    }
}

nd_use nd_kernel_use(const nd_node *node, int operand) {
    bool written = operand < node->output_count;
    return (nd_use){&node->operands[operand].array, written,
                    written && nd_node_overwrites(node, operand)};
}

/* Finds an input's memory, and lists an output for nd_writes_begin(). */
static nd_status locate(nd_use use, nd_writes *writes, void **data) {
    if (use.array->storage == NULL) {
        return ND_OK;
    }
    if (!use.written) {
        return nd_array_locate(use.array, writes->device, true, data);
    }
    writes->items[writes->count++] = (nd_write){use.array, use.whole, data};
    return ND_OK;
}

/* `begun` is set once a failure could leave some of the results written. */
static nd_status run_loop(nd_group *group, bool *begun) {
    nd_loop loop;
    nd_use uses[ND_MAX_OPERANDS];
    nd_step_make_loop(group, &loop, uses);
    nd_writes writes;
    writes.device = group->members[0].node->device;
    writes.count = 0;
    for (int i = 0; i < loop.operand_count; i++) {
        ND_TRY(locate(uses[i], &writes, &loop.operands[i].data));
    }
    ND_TRY(nd_writes_begin(&writes));
    *begun = writes.device != ND_CPU; /* the CPU can fail only before its first tile */
    return nd_writes_end(&writes, nd_loop_run(writes.device, &loop));
}

static nd_status run_kernel(nd_node *node) {
    nd_launch launch = nd_node_launch(node);
    nd_writes writes;
    writes.device = node->device;
    writes.count = 0;
    for (int i = 0; i < node->count; i++) {
        nd_use use = nd_kernel_use(node, i);
        ND_TRY(locate(use, &writes, &node->tensors[i].data));
        if (!use.written && use.array->storage != NULL && use.array->storage->owners > 0) {
            node->tensors[i].packings = nd_storage_packings(use.array->storage);
        }
    }
    ND_TRY(nd_writes_begin(&writes));
    return nd_writes_end(&writes, node->kernel->run(&launch));
}

/* The members whose work the group does, which for a band are not its own. */
static const nd_member *members_behind(const nd_group *group, int *count) {
    *count = group->banded_count > 0 ? group->banded_count : group->member_count;
    return group->banded_count > 0 ? group->banded : group->members;
}

nd_step_label nd_label_of(const nd_group *group) {
    const nd_node *last = group->members[group->member_count - 1].node;
    nd_step_label label = {.device = last->device,
                           .kernel = last->kind == ND_NODE_KERNEL ? last->kernel->name : "loop"};
    int count = 0;
    const nd_member *members = members_behind(group, &count);
    for (int i = 0; i < count && label.op_count < ND_MOST_LABELLED_OPS; i++) {
        const char *op = members[i].node->op;
        int known = 0;
        while (known < label.op_count && strcmp(label.ops[known], op) != 0) {
            known++;
        }
        label.ops[known] = op;
        label.op_count += known == label.op_count;
    }
    return label;
}

static nd_failure *find_failed_input(const nd_group *group) {
    for (int position = 0; position < group->member_count; position++) {
        const nd_node *node = group->members[position].node;
        for (int i = node->output_count; i < node->count; i++) {
            nd_storage *storage = node->operands[i].array.storage;
            nd_failure *failure = storage != NULL ? nd_failure_of(storage) : NULL;
            if (failure != NULL) {
                return failure;
            }
        }
    }
    return NULL;
}

/* A band may fail half way, which leaves neither the old contents nor the new. */
static void poison_outputs(const nd_group *group, nd_failure *failure) {
    int count = 0;
    const nd_member *members = members_behind(group, &count);
    for (int position = 0; position < count; position++) {
        const nd_node *node = members[position].node;
        for (int i = 0; i < node->output_count; i++) {
            const nd_node_operand *output = &node->operands[i];
            nd_storage *storage = output->array.storage;
            if (storage != NULL) {
                nd_failure_spread(failure, storage,
                                  group->banded_count > 0 || output->fresh || output->supersedes ||
                                      storage->current == 0);
            }
        }
    }
}

bool nd_step_run(nd_group *group, nd_status *status) {
    nd_node *last = group->members[group->member_count - 1].node;
    nd_failure *failure = find_failed_input(group);
    bool begun = false;
    if (failure == NULL) {
        nd_observer *observer = nd_step_observer;
        if (observer != NULL) {
            observer->before(observer, last->device);
        }
        *status = last->kind == ND_NODE_KERNEL ? run_kernel(last) : run_loop(group, &begun);
        if (observer != NULL) {
            nd_step_label label = nd_label_of(group);
            observer->after(observer, &label);
        }
        if (*status == ND_OK) {
            return true;
        }
        failure = nd_failure_create(last->op, *status);
    }
    bool declines = !begun && group->member_count > 1;
    if (!declines) {
        poison_outputs(group, failure);
        *status = nd_failure_describe(failure);
    }
    nd_failure_release(failure);
    return !declines;
}
