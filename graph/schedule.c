/* Makes schedules, and keeps each graph's recent ones. */
#include "graph/schedule.h"

#include "graph/plans.h"
#include "helpers/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_RECENT = 32
};

static nd_status run_out_of_memory(void) {
    return nd_fail(ND_OUT_OF_MEMORY, "out of memory for the graph's schedule");
}

/* Going backwards, a node runs if any of its results is needed. */
static void choose_nodes(nd_schedule *schedule) {
    const nd_graph *graph = schedule->graph;
    int *first = schedule->nodes + graph->nodes.count;
    for (int position = graph->nodes.count - 1; position >= 0; position--) {
        const nd_linked_node *linked = &graph->nodes.items[graph->order[position]];
        bool runs = false;
        for (int i = 0; i < linked->node.output_count; i++) {
            runs |= nd_schedule_needs(schedule, linked->results[i]);
        }
        if (!runs) {
            continue;
        }
        *--first = graph->order[position];
        schedule->node_count++;
        for (int i = 0; i < linked->use_count; i++) {
            if (linked->uses[i] != ND_ABSENT && !nd_schedule_needs(schedule, linked->uses[i])) {
                schedule->last_uses[linked->uses[i]] = 1;
            }
        }
    }
    memmove(schedule->nodes, first, (size_t)schedule->node_count * sizeof *first);
}

static void find_last_uses(nd_schedule *schedule) {
    size_t use = 0;
    for (int position = 0; position < schedule->node_count; position++) {
        const nd_linked_node *linked = &schedule->graph->nodes.items[schedule->nodes[position]];
        for (int i = 0; i < linked->use_count; i++) {
            int value = linked->uses[i];
            use++;
            if (value != ND_ABSENT && schedule->last_uses[value] != ND_USED_TO_THE_END) {
                schedule->last_uses[value] = use;
            }
        }
        schedule->widest =
            (int)nd_max(schedule->widest, linked->use_count + linked->node.output_count);
    }
}

nd_status nd_schedule_create(const nd_graph *graph, const int *outputs, int count,
                             nd_schedule **schedule) {
    size_t values = (size_t)graph->values.count;
    size_t numbers = (size_t)count + (size_t)graph->nodes.count;
    nd_schedule *made = calloc(1, sizeof *made + values * sizeof(size_t) + numbers * sizeof(int));
    if (made == NULL) {
        return run_out_of_memory();
    }
    made->graph = graph;
    made->owners = 1;
    made->last_uses = (size_t *)(made + 1);
    made->outputs = (int *)(made->last_uses + values);
    made->output_count = count;
    made->nodes = made->outputs + count;
    for (int i = 0; i < count; i++) {
        made->outputs[i] = outputs[i];
        made->last_uses[outputs[i]] = ND_USED_TO_THE_END;
    }
    choose_nodes(made);
    find_last_uses(made);
    *schedule = made;
    return ND_OK;
}

void nd_schedule_release(nd_schedule *schedule) {
    if (--schedule->owners == 0) {
        nd_forget_plans(schedule);
        free(schedule);
    }
}

static void forget_from(nd_schedule **link) {
    while (*link != NULL) {
        nd_schedule *schedule = *link;
        *link = schedule->next;
        nd_schedule_release(schedule);
    }
}

void nd_schedule_forget_all(nd_graph *graph) {
    forget_from(&graph->recent);
}

static bool computes(const nd_schedule *schedule, const int *outputs, int count) {
    return schedule->output_count == count &&
           memcmp(schedule->outputs, outputs, (size_t)count * sizeof *outputs) == 0;
}

/* With the graph locked, brings the schedule to the front of the recent ones. */
static nd_status recall(nd_graph *graph, const int *outputs, int count, nd_schedule **schedule) {
    nd_schedule **link = &graph->recent;
    for (int seen = 1; *link != NULL && !computes(*link, outputs, count); seen++) {
        if (seen == MOST_RECENT) {
            forget_from(link);
        } else {
            link = &(*link)->next;
        }
    }
    if (*link != NULL) {
        *schedule = *link;
        *link = (*schedule)->next;
    } else {
        ND_TRY(nd_schedule_create(graph, outputs, count, schedule));
    }
    (*schedule)->next = graph->recent;
    graph->recent = *schedule;
    (*schedule)->owners++;
    return ND_OK;
}

static nd_status number_outputs(const nd_graph *graph, const char *const *names, int count,
                                int *values) {
    for (int i = 0; i < count; i++) {
        const char *name = names[i] != NULL ? names[i] : "";
        values[i] = nd_name_find(&graph->numbers, name);
        if (values[i] < 0 || graph->values.items[values[i]].origin == ND_UNDEFINED) {
            return nd_fail(ND_INVALID_ARGUMENT, "the graph has no value \"%s\"", name);
        }
    }
    return ND_OK;
}

nd_status nd_schedule_acquire(const nd_graph *graph, const char *const *outputs, int count,
                              nd_schedule **schedule) {
    if (graph == NULL || !graph->finished) {
        return nd_fail(ND_INVALID_ARGUMENT, "the graph is null or not finished");
    }
    if (count < 0) {
        return nd_fail(ND_INVALID_ARGUMENT, "the count of outputs is %d", count);
    }
    if (outputs == NULL) {
        *schedule = graph->declared;
        (*schedule)->owners++;
        return ND_OK;
    }
    int *values = NULL;
    size_t bytes = (size_t)count * sizeof *values;
    ND_TRY(nd_memory_allocate(ND_CPU, bytes, (void **)&values));
    nd_status status = number_outputs(graph, outputs, count, values);
    if (status == ND_OK && computes(graph->declared, values, count)) {
        *schedule = graph->declared;
        (*schedule)->owners++;
    } else if (status == ND_OK) {
        pthread_mutex_lock(&graph->root->lock);
        status = recall(graph->root, values, count, schedule);
        pthread_mutex_unlock(&graph->root->lock);
    }
    nd_memory_free(ND_CPU, bytes, values);
    return status;
}
