/* A tracer keeps the nodes that depend on a stand-in in a list of its own, which the planner
 * drafts. Their outputs bear the mark ND_TRACED among their writers, and so can never be read. */
#include "libnd4j/trace.h"

#include "libnd4j/compute.h"
#include "libnd4j/draft.h"
#include "libnd4j/failure.h"
#include "libnd4j/planner.h"
#include "libnd4j/queue.h"
#include "libnd4j/recording.h"
#include "libnd4j/rewrites.h"
#include "libnd4j/stand_ins.h"

#include <stdlib.h>

enum {
    MOST_NODES = 4096,        /* the planner drafts the list when it is this long */
    ALWAYS_FOLDED = 64 << 10, /* bytes of results */
    MOST_GROWTH = 4           /* larger ones may have this many times their inputs' bytes */
};

struct nd_tracer {
    bool folds;
    nd_status status;
    nd_draft *draft;
    nd_node_list nodes;
    nd_array_list checks; /* what range checks write, so that the planner keeps them */
};

static _Thread_local nd_tracer *thread_tracer;

nd_tracer *nd_thread_tracer(void) {
    return thread_tracer;
}

/* A broadcast is not folded, since a loop would otherwise never have stored it. */
static bool can_fold(const nd_node *node) {
    size_t read = 0;
    size_t written = 0;
    for (int i = 0; i < node->count; i++) {
        const nd_storage *storage = node->operands[i].array.storage;
        if (storage == NULL) {
            continue;
        }
        bool is_output = i < node->output_count;
        if ((nd_conflicts(storage, is_output) & ND_TRACED) != 0 || storage->pinned ||
            (is_output && !node->operands[i].fresh)) {
            return false;
        }
        bool is_piece = is_output && !nd_node_overwrites(node, i);
        if (is_piece && storage->bytes > ALWAYS_FOLDED) {
            return false;
        }
        *(is_output ? &written : &read) += storage->bytes;
    }
    return written <= ALWAYS_FOLDED || written / MOST_GROWTH <= read;
}

/* Computes what a storage that is not traced holds, since the plan starts from that. */
static void settle(nd_tracer *tracer, nd_storage *storage) {
    nd_queue_settle(storage, false);
    if (nd_has_failed(storage) || storage->pinned) {
        tracer->status = ND_UNAVAILABLE;
    }
}

static void take(nd_tracer *tracer, nd_node *node) {
    for (int i = node->count - 1; i >= 0; i--) {
        nd_node_operand *operand = &node->operands[i];
        nd_storage *storage = operand->array.storage;
        if (storage == NULL || nd_is_traced(storage)) {
            continue;
        }
        bool is_output = i < node->output_count;
        settle(tracer, storage);
        if (operand->fresh) { /* or else other threads may see it */
            *nd_node_marks(node, i) |= ND_TRACED;
        } else if (is_output) {
            tracer->status = ND_UNAVAILABLE;
        }
    }
    if (tracer->folds) {
        nd_append_improved(&tracer->nodes, 0, node);
    } else {
        nd_node_list_append(&tracer->nodes, node);
    }
}

void nd_tracer_submit(nd_tracer *tracer, nd_node_list *nodes) {
    while (nodes->first != NULL) {
        nd_node *node = nodes->first;
        nd_node_list_remove(nodes, node);
        if (tracer->folds && can_fold(node)) {
            nd_node_list one = {0};
            nd_node_list_append(&one, node);
            nd_queue_submit(&one);
        } else {
            take(tracer, node);
        }
    }
}

static void draft_nodes(nd_tracer *tracer) {
    if (tracer->status == ND_OK) {
        tracer->status = nd_plan_apart(&tracer->nodes, tracer->draft);
    }
}

nd_status nd_tracer_end_call(nd_tracer *tracer) {
    if (tracer->nodes.count >= MOST_NODES) {
        draft_nodes(tracer);
    }
    return tracer->status;
}

nd_plan *nd_trace(nd_traced_function function, const nd_array *const *arrays, int count) {
    nd_device device = ND_CPU;
    if (thread_tracer != NULL || nd_get_device(&device) != ND_OK) {
        return NULL;
    }
    nd_tracer tracer = {.folds = function.folds, .draft = nd_draft_create(device)};
    if (tracer.draft == NULL) {
        return NULL;
    }
    nd_array_list stand_ins = {0};
    nd_array_list results = {0};
    tracer.status =
        nd_make_stand_ins(tracer.draft, arrays, count, function.first_varying, &stand_ins);
    if (tracer.status == ND_OK) {
        thread_tracer = &tracer;
        nd_status status =
            function.run(function.context, (const nd_array *const *)stand_ins.arrays, &results);
        thread_tracer = NULL;
        tracer.status = status != ND_OK ? status : tracer.status;
    }
    for (int i = 0; i < results.count; i++) {
        nd_storage *storage = results.arrays[i]->storage;
        if (storage != NULL && !nd_is_traced(storage)) {
            settle(&tracer, storage);
        }
    }
    draft_nodes(&tracer);
    nd_plan *plan = nd_draft_finish(tracer.draft, tracer.status == ND_OK ? &results : NULL);
    nd_node_list_free(&tracer.nodes);
    nd_array_list_free(&tracer.checks);
    nd_array_list_free(&results);
    nd_array_list_free(&stand_ins);
    return plan;
}

/* Whether the value depends on a stand-in, as far as the call has been recorded. */
static bool depends_on_stand_in(nd_call *c, nd_value x) {
    if (thread_tracer == NULL || x->storage == NULL) {
        return false;
    }
    nd_submit_recorded(c);
    return nd_is_traced(x->storage);
}

void nd_wish_to_know(nd_call *c, nd_value scalar) {
    if (thread_tracer != NULL && !thread_tracer->folds && depends_on_stand_in(c, scalar)) {
        nd_check(c, nd_fail(ND_UNAVAILABLE, "a traced scalar has no value"));
    }
}

static nd_status check_range(const nd_launch *launch) {
    const int64_t *range = launch->settings;
    const int64_t *values = launch->inputs->data;
    bool inside = true;
    for (int64_t i = 0; i < launch->inputs->shape[0]; i++) {
        inside &= values[i] >= range[0] && values[i] <= range[1];
    }
    return inside ? ND_OK : nd_fail(ND_INVALID_ARGUMENT, "an index is out of range");
}

/* A graph's node may write only to arrays that it made, so each check has its own. */
static nd_value new_check(nd_call *c, nd_array_list *checks) {
    nd_value check = nd_new_blank(c, ND_BOOL, ND_SHAPE(1), NULL);
    nd_array **kept = realloc(checks->arrays, ((size_t)checks->count + 1) * sizeof(nd_array *));
    if (kept == NULL) {
        nd_check(c, nd_fail(ND_OUT_OF_MEMORY, "out of memory for a range check"));
    } else {
        checks->arrays = kept;
        nd_check(c, nd_array_keep(check, &kept[checks->count]));
        checks->count++;
    }
    return check;
}

bool nd_check_in_plan(nd_call *c, nd_value values, int64_t least, int64_t most) {
    static const nd_kernel range_check = {"range check", .run = check_range, .updates = true,
                                          .on_host = true};
    if (!depends_on_stand_in(c, values)) {
        return false;
    }
    /* A parameter is most likely on the host, and a GPU then need not be waited for. */
    nd_device device = c->device;
    c->device = values->storage->slot != 0 ? ND_CPU : device;
    nd_value list = nd_dense(c, nd_cast(c, values, ND_INT64), NULL);
    c->device = device;
    const int64_t range[] = {least, most};
    nd_run_kernel(c, &range_check, range, sizeof range,
                  ND_OPERANDS(nd_reshape(c, list, ND_SHAPE(list->count))),
                  ND_OPERANDS(new_check(c, &thread_tracer->checks)));
    return true;
}
