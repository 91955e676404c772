/* Finishes a graph: connects its bodies to the values around them, and orders its nodes. */
#include "graph/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static nd_status check_supported(nd_graph *graph) {
    int count = graph->unsupported.count;
    if (count == 0) {
        return ND_OK;
    }
    size_t room = 1;
    for (int i = 0; i < count; i++) {
        room += strlen(", ") + strlen(graph->unsupported.items[i]);
    }
    char *list = nd_graph_allocate(graph, room, 1);
    if (list == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    size_t length = 0;
    for (int i = 0; i < count; i++) {
        length += (size_t)snprintf(list + length, room - length, "%s%s", i > 0 ? ", " : "",
                                   graph->unsupported.items[i]);
    }
    return nd_fail(ND_UNAVAILABLE, "unsupported op%s: %s", count > 1 ? "s" : "", list);
}

/* A body captures a value that it does not define. `user` is NULL for a declared output. */
static nd_status resolve(nd_graph *graph, int number, const nd_graph_node *user) {
    if (number == ND_ABSENT || graph->values.items[number].origin != ND_UNDEFINED) {
        return ND_OK;
    }
    nd_graph_value *value = &graph->values.items[number];
    if (graph->outer != NULL) {
        value->origin = ND_FROM_OUTSIDE;
        value->index = graph->captures.count;
        return ND_APPEND(graph, graph->captures, number);
    }
    if (user == NULL) {
        return nd_fail(ND_INVALID_ARGUMENT, "nothing defines the output \"%s\"", value->name);
    }
    return nd_fail(ND_INVALID_ARGUMENT, "node \"%s\" (%s) uses \"%s\", which nothing defines",
                   user->name, user->type, value->name);
}

/* The node uses whatever its body captures. */
static nd_status use_captures(nd_graph *graph, nd_linked_node *linked, const nd_graph *body) {
    int *uses = nd_graph_allocate(graph, (size_t)linked->use_count + (size_t)body->captures.count,
                                  sizeof *uses);
    if (uses == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    linked->uses = memcpy(uses, linked->uses, (size_t)linked->use_count * sizeof *uses);
    for (int i = 0; i < body->captures.count; i++) {
        const char *name = body->values.items[body->captures.items[i]].name;
        ND_TRY(nd_graph_intern(graph, name, &uses[linked->use_count++]));
    }
    return ND_OK;
}

/* A node's place in the search for an order. */
typedef struct visit {
    enum {
        UNSEEN,
        OPEN,
        PLACED
    } state;
    int next_use;
    int user; /* the open node that waits for this one, or -1 */
} visit;

/* Depth first from each node in turn, so nodes that are in order already stay as they are. */
static nd_status place_nodes(nd_graph *graph, visit *visits) {
    int placed = 0;
    for (int first = 0; first < graph->nodes.count; first++) {
        if (visits[first].state != UNSEEN) {
            continue;
        }
        visits[first] = (visit){.state = OPEN, .user = -1};
        for (int at = first; at >= 0;) {
            const nd_linked_node *linked = &graph->nodes.items[at];
            if (visits[at].next_use == linked->use_count) {
                visits[at].state = PLACED;
                graph->order[placed++] = at;
                at = visits[at].user;
                continue;
            }
            int used = linked->uses[visits[at].next_use++];
            const nd_graph_value *value = used != ND_ABSENT ? &graph->values.items[used] : NULL;
            if (value == NULL || value->origin != ND_FROM_NODE) {
                continue;
            }
            if (visits[value->index].state == OPEN) {
                return nd_fail(ND_INVALID_ARGUMENT,
                               "the graph has a cycle: node \"%s\" (%s) uses \"%s\", which depends "
                               "on that node",
                               linked->node.name, linked->node.type, value->name);
            }
            if (visits[value->index].state == UNSEEN) {
                visits[value->index] = (visit){.state = OPEN, .user = at};
                at = value->index;
            }
        }
    }
    return ND_OK;
}

static nd_status order_nodes(nd_graph *graph) {
    size_t count = (size_t)graph->nodes.count;
    graph->order = nd_graph_allocate(graph, count, sizeof *graph->order);
    visit *visits = calloc(count + 1, sizeof *visits);
    nd_status status = graph->order != NULL && visits != NULL
                           ? place_nodes(graph, visits)
                           : nd_fail(ND_OUT_OF_MEMORY, "out of memory for the graph");
    free(visits);
    return status;
}

static void release_schedule(void *schedule) {
    nd_schedule_release(schedule);
}

static nd_status schedule_outputs(nd_graph *graph) {
    int *values = nd_graph_allocate(graph, (size_t)graph->outputs.count, sizeof *values);
    if (values == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    for (int i = 0; i < graph->outputs.count; i++) {
        values[i] = graph->outputs.items[i].value;
        ND_TRY(resolve(graph, values[i], NULL));
    }
    ND_TRY(nd_schedule_create(graph, values, graph->outputs.count, &graph->declared));
    return nd_graph_adopt(graph, graph->declared, release_schedule);
}

/* It recurses once for each level of nesting, which nd_graph_create_body() bounds. */
// NOLINTNEXTLINE(misc-no-recursion)
static nd_status finish(nd_graph *graph) {
    graph->closed = true;
    for (int i = 0; i < graph->nodes.count; i++) {
        nd_linked_node *linked = &graph->nodes.items[i];
        for (int which = 0; which < ND_MOST_BODIES; which++) {
            nd_graph *body = linked->node.bodies[which];
            if (body != NULL) {
                ND_TRY(body->finished ? ND_OK : finish(body));
                ND_TRY(use_captures(graph, linked, body));
            }
        }
        for (int use = 0; use < linked->use_count; use++) {
            ND_TRY(resolve(graph, linked->uses[use], &linked->node));
        }
    }
    ND_TRY(order_nodes(graph));
    ND_TRY(schedule_outputs(graph));
    graph->finished = true;
    return ND_OK;
}

nd_status nd_graph_finish(nd_graph *graph) {
    if (graph == NULL || graph->closed) {
        return nd_fail(ND_INVALID_ARGUMENT, "the graph is null, or has been finished before");
    }
    ND_TRY(check_supported(graph));
    return finish(graph);
}
