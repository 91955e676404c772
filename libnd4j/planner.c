/* One pass backwards over the queue chooses the nodes, and one forwards groups and runs them. */
#include "libnd4j/planner.h"

#include "helpers/memory.h"
#include "libnd4j/banding.h"
#include "libnd4j/forwarding.h"
#include "libnd4j/fusion.h"
#include "libnd4j/postponing.h"
#include "libnd4j/shelf.h"
#include "libnd4j/step.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BUCKETS = 2048,
    OLDEST = 16,     /* flushes that may pass a node over, which bounds the work of scanning it */
    OPEN_GROUPS = 2, /* the second takes small side steps, so that they do not end the first */
    MOST_OVERTAKERS = 8,
    MOST_LINGERING = 384,
    LINGERING_SHARE = 4 /* of the device's memory */
};

typedef struct flush {
    nd_node_list *queue;
    nd_queue_set bit;
    nd_demand demand;
    nd_draft *draft; /* takes the groups, unless it is NULL */
    nd_status status;
    nd_node_list finished; /* freed last, since they lend room to usages */
    nd_node_list shelved;
    nd_banding *band; /* the groups that are closed but have not run, or NULL */
    int overtakers;   /* the nodes that have gone ahead of the first group */
    int lingering;
    size_t lingering_bytes;
    size_t bucket_mask;
    nd_usage *buckets[MOST_BUCKETS];
    nd_group groups[OPEN_GROUPS];
} flush;

static nd_usage *find_usage(flush *f, nd_node_operand *operand) {
    const nd_storage *storage = operand->array.storage;
    nd_usage **bucket = &f->buckets[((uintptr_t)storage / 16) & f->bucket_mask];
    for (nd_usage *usage = *bucket; usage != NULL; usage = usage->next) {
        if (usage->storage == storage) {
            return usage;
        }
    }
    bool wanted = storage == f->demand.target;
    operand->room = (nd_usage){.storage = storage,
                               .next = *bucket,
                               .live = wanted || storage->owners > 0,
                               .run_writers = wanted,
                               .run_readers = wanted && f->demand.writing,
                               .wanted = wanted};
    *bucket = &operand->room;
    return *bucket;
}

static int *count_of(const nd_node *node, int operand) {
    nd_usage *usage = node->operands[operand].usage;
    return operand < node->output_count ? &usage->writes : &usage->reads;
}

static void leave_queue(nd_node *node, nd_queue_set bit) {
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].usage != NULL && --*count_of(node, i) == 0) {
            *nd_node_marks(node, i) &= ~bit;
        }
    }
}

/* Lets go of the storages at once, so that a temporary's memory serves the next step. */
static void finish(flush *f, nd_node *node) {
    leave_queue(node, f->bit);
    for (int i = 0; i < node->count; i++) {
        if (node->operands[i].usage != NULL) {
            nd_storage_unreference(node->operands[i].array.storage);
        }
    }
    nd_node_list_append(&f->finished, node);
}

/* Going backwards: whether anything later can see what the node writes. */
static bool keep_if_live(nd_node *node) {
    bool live = false;
    for (int i = 0; i < node->output_count; i++) {
        live |= node->operands[i].usage != NULL && node->operands[i].usage->live;
    }
    for (int i = 0; i < node->output_count; i++) {
        nd_usage *usage = node->operands[i].usage;
        if (usage != NULL && live) {
            usage->next_write = &node->operands[i];
        } else if (usage != NULL && usage->next_write != NULL) {
            usage->next_write->supersedes = true;
        }
    }
    for (int i = 0; i < node->count && live; i++) {
        if (node->operands[i].usage != NULL) {
            node->operands[i].usage->live = i >= node->output_count || !nd_node_overwrites(node, i);
            node->operands[i].usage->updated |=
                i < node->output_count && node->kind == ND_NODE_KERNEL && node->kernel->updates;
        }
    }
    return live;
}

/* A transposition waits for as long as nothing needs it. Its original takes the copy's memory. */
static bool may_linger(flush *f, const nd_node *node) {
    if ((f->demand.target == NULL && !f->demand.makes_room) || f->lingering == MOST_LINGERING ||
        !nd_is_deferred_transposition(node)) {
        return false;
    }
    f->lingering++;
    f->lingering_bytes += node->operands[0].array.storage->bytes;
    return f->lingering_bytes <= nd_memory_limit(node->device) / LINGERING_SHARE;
}

/* Going backwards: a node runs if it conflicts with the target or with a later node that runs. */
static void select_if_needed(flush *f, nd_node *node) {
    node->selected = (f->demand.target == NULL || node->age++ >= OLDEST) && !may_linger(f, node);
    for (int i = 0; i < node->count; i++) {
        const nd_usage *usage = node->operands[i].usage;
        node->selected |=
            usage != NULL && (i < node->output_count ? usage->run_writers : usage->run_readers);
    }
    for (int i = 0; i < node->count && node->selected; i++) {
        nd_usage *usage = node->operands[i].usage;
        if (usage != NULL) {
            usage->run_writers = true;
            usage->run_readers |= i < node->output_count;
        }
    }
}

static void choose_nodes(flush *f) {
    nd_node_list dead = {0};
    nd_node *previous = NULL;
    for (nd_node *node = f->queue->last; node != NULL; node = previous) {
        previous = node->previous;
        for (int i = 0; i < node->count; i++) {
            nd_node_operand *operand = &node->operands[i];
            operand->usage = operand->array.storage != NULL ? find_usage(f, operand) : NULL;
            if (operand->usage != NULL) {
                ++*count_of(node, i);
            }
        }
        if (keep_if_live(node)) {
            select_if_needed(f, node);
        } else {
            nd_node_list_remove(f->queue, node);
            nd_node_list_append(&dead, node);
        }
    }
    /* Only now are the counts whole. */
    while (dead.first != NULL) {
        nd_node *node = dead.first;
        nd_node_list_remove(&dead, node);
        finish(f, node);
    }
}

/* Runs the group as one step, for these members. Says whether they were dealt with. */
static bool run_step(flush *f, nd_group *group, const nd_member *members, int count) {
    nd_status status = ND_OK;
    if (f->draft != NULL) {
        status = f->status == ND_OK ? nd_draft_add_group(f->draft, group) : f->status;
    } else if (!nd_step_run(group, &status)) {
        return false;
    }
    f->status = status != ND_OK ? status : f->status;
    for (int i = 0; i < count; i++) {
        if (status == ND_OK && members[i].shelved) {
            nd_node_list_append(&f->shelved, members[i].node);
        } else {
            finish(f, members[i].node);
        }
    }
    group->member_count = 0;
    return true;
}

/* `members` may be those of `room`, whose first alone is overwritten. */
static void run_members_apart(flush *f, nd_group *room, const nd_member *members, int count) {
    for (int i = 0; i < count; i++) {
        nd_group_start(room, members[i].node);
        run_step(f, room, room->members, 1);
    }
}

static void run_group(flush *f, nd_group *group) {
    if (!run_step(f, group, group->members, group->member_count)) {
        run_members_apart(f, group, group->members, group->member_count);
    }
}

static void close_band(flush *f) {
    if (f->band == NULL) {
        return;
    }
    int count = 0;
    const nd_member *members = nd_banding_members(f->band, &count);
    nd_group *first = nd_banding_first(f->band);
    nd_node *node = NULL;
    if (count == first->member_count) {
        run_group(f, first);
    } else if ((node = nd_banding_node(f->band)) == NULL) {
        run_members_apart(f, first, members, count);
    } else {
        nd_group_start(first, node);
        first->banded = members;
        first->banded_count = count;
        run_step(f, first, members, count);
        nd_node_free(node);
    }
    free(f->band);
    f->band = NULL;
}

static void close_group(flush *f, nd_group *group) {
    if (f->band != NULL && nd_banding_join(f->band, group)) {
        return;
    }
    if (f->band == NULL || !nd_banding_may_be_overtaken(f->band, group)) {
        close_band(f);
        f->band = nd_banding_start(group);
    }
    if (group->member_count > 0) {
        run_group(f, group);
    }
}

/* Closes the groups from the innermost out to `level`. */
static void close_groups(flush *f, int level) {
    for (int at = OPEN_GROUPS - 1; at >= level; at--) {
        if (f->groups[at].member_count > 0) {
            close_group(f, &f->groups[at]);
        }
    }
}

static bool postpone(flush *f, nd_node *node) {
    if (!nd_is_worth_postponing(node)) {
        return false;
    }
    close_groups(f, 0);
    close_band(f);
    if (!nd_detach_from_writes(node, f->bit)) {
        return false;
    }
    nd_node_list_append(&f->shelved, node);
    return true;
}

static void place(flush *f, nd_node *node) {
    if (nd_group_join(&f->groups[0], node) || postpone(f, node)) {
        return;
    }
    int level = 0;
    if (f->overtakers < MOST_OVERTAKERS && nd_group_may_be_overtaken(&f->groups[0], node)) {
        if (nd_group_join(&f->groups[1], node)) {
            return;
        }
        level = 1;
    }
    f->overtakers = level == 0 ? 0 : f->overtakers + 1;
    close_groups(f, level);
    nd_group_start(&f->groups[level], node);
    if (f->groups[level].complete) {
        close_groups(f, level);
    }
}

/* The caller has filled in what comes before the status. */
static nd_status plan(flush *f) {
    nd_node_list *queue = f->queue;
    f->status = ND_OK;
    f->finished = f->shelved = (nd_node_list){0};
    f->band = NULL;
    f->overtakers = 0;
    f->lingering = 0;
    f->lingering_bytes = 0;
    size_t buckets = 8;
    while (buckets < MOST_BUCKETS && buckets < 2 * (size_t)queue->count) {
        buckets *= 2;
    }
    f->bucket_mask = buckets - 1;
    memset(f->buckets, 0, buckets * sizeof(nd_usage *));
    for (int level = 0; level < OPEN_GROUPS; level++) {
        f->groups[level].member_count = 0;
    }

    choose_nodes(f);
    nd_node *next = NULL;
    for (nd_node *node = queue->first; node != NULL; node = next) {
        next = node->next;
        if (node->selected) {
            nd_node_list_remove(queue, node);
            node->next = next; /* placing it looks ahead */
            place(f, node);
        }
    }
    close_groups(f, 0);
    close_band(f);
    if (f->shelved.first != NULL) {
        nd_shelf_put(&f->shelved, leave_queue, f->bit);
    }
    for (nd_node *node = f->finished.first; node != NULL; node = next) {
        next = node->next;
        free(node);
    }
    return f->status;
}

nd_status nd_plan_and_run(nd_node_list *queue, nd_queue_set bit, nd_demand demand) {
    /* Too large for a JVM thread's stack, or to clear. The queue's lock guards its entry. */
    static flush of_queue[CHAR_BIT * sizeof bit];
    flush *f = &of_queue[__builtin_ctzll(bit)];
    f->queue = queue;
    f->bit = bit;
    f->demand = demand;
    return plan(f);
}

nd_status nd_plan_apart(nd_node_list *nodes, nd_draft *draft) {
    flush *f = malloc(sizeof *f);
    if (f == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    for (nd_node *node = nodes->first; node != NULL; node = node->next) {
        node->was_shelved = true; /* only a queue has a shelf */
    }
    f->queue = nodes;
    f->bit = 0;
    f->demand = (nd_demand){0};
    f->draft = draft;
    nd_status status = plan(f);
    free(f);
    return status;
}
