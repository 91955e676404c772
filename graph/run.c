/* A run from the public API: binds named inputs, checks them, evaluates, and waits. */
#include "graph/evaluate.h"
#include "graph/plans.h"
#include "helpers/cache.h"
#include "helpers/memory.h"
#include "libnd4j/failure.h"
#include "libnd4j/queue.h"

#include <stdio.h>
#include <string.h>

static nd_status refuse_name(const nd_graph *graph, const char *name) {
    char names[ND_MESSAGE_SIZE] = "none";
    size_t length = 0;
    for (int i = 0; i < graph->inputs.count && length < sizeof names; i++) {
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i > 0 ? ", " : "",
                                   graph->inputs.items[i].port.name);
    }
    return nd_fail(ND_INVALID_ARGUMENT, "the graph has no input \"%s\" (its inputs are: %s)", name,
                   names);
}

static nd_status check_input(const nd_graph_port *port, const nd_array *array) {
    if (!port->any_dtype && array->dtype != port->dtype) {
        return nd_fail(ND_INVALID_ARGUMENT, "the input \"%s\" is %s, but must be %s", port->name,
                       nd_dtype_name(array->dtype), nd_dtype_name(port->dtype));
    }
    bool fits = port->rank == ND_ANY_RANK || port->rank == array->rank;
    for (int axis = 0; fits && axis < port->rank; axis++) {
        fits = port->shape[axis] == ND_ANY_SIZE || port->shape[axis] == array->shape[axis];
    }
    if (!fits) {
        return nd_fail(ND_INVALID_ARGUMENT,
                       "the input \"%s\" has shape %s, but must have %s, where -1 is any size",
                       port->name, ND_SHAPE_TEXT(array), ND_SHAPE_TEXT(port));
    }
    return ND_OK;
}

/* Fills `bound`, which has a NULL for each of the graph's inputs. */
static nd_status bind_inputs(const nd_schedule *schedule, const nd_named_array *inputs, int count,
                             const nd_array **bound) {
    const nd_graph *graph = schedule->graph;
    for (int i = 0; i < count; i++) {
        const char *name = inputs[i].name;
        if (name == NULL) {
            name = i < graph->inputs.count ? graph->inputs.items[i].port.name : "";
        }
        int value = nd_name_find(&graph->numbers, name);
        if (value < 0 || graph->values.items[value].origin != ND_FROM_INPUT) {
            return refuse_name(graph, name);
        }
        int index = graph->values.items[value].index;
        if (inputs[i].array == NULL || bound[index] != NULL) {
            return nd_fail(ND_INVALID_ARGUMENT, "the input \"%s\" is %s", name,
                           bound[index] != NULL ? "given twice" : "null");
        }
        ND_TRY(check_input(&graph->inputs.items[index].port, inputs[i].array));
        bound[index] = inputs[i].array;
    }
    for (int index = 0; index < graph->inputs.count; index++) {
        const nd_linked_port *input = &graph->inputs.items[index];
        if (!nd_schedule_needs(schedule, input->value)) {
            bound[index] = NULL;
        } else if (bound[index] == NULL && input->port.fallback == NULL) {
            return nd_fail(ND_INVALID_ARGUMENT, "the input \"%s\" is missing", input->port.name);
        } else if (bound[index] == NULL) {
            bound[index] = input->port.fallback;
        }
    }
    return ND_OK;
}

/* Leaves nothing of the run queued or shelved, whether it succeeded or not. */
static nd_status evaluate_and_wait(nd_schedule *schedule, const nd_array *const *inputs,
                                   nd_random *random, nd_array_list *results) {
    nd_status status = nd_run_planned(schedule, inputs, results)
                           ? ND_OK
                           : nd_graph_evaluate(schedule, inputs, random, results);
    if (status != ND_OK) {
        char reason[ND_MESSAGE_SIZE];
        snprintf(reason, sizeof reason, "%s", nd_last_error());
        nd_queue_drain_own();
        return nd_fail(status, "%s", reason);
    }
    status = nd_queue_drain_own();
    for (int i = 0; i < results->count && status == ND_OK; i++) {
        nd_storage *storage = results->arrays[i]->storage;
        if (storage != NULL) {
            nd_queue_settle(storage, false);
            status = nd_has_failed(storage) ? nd_failure_report(storage) : ND_OK;
        }
    }
    if (status != ND_OK) {
        nd_array_list_free(results);
    }
    return status;
}

nd_status nd_graph_run_with(const nd_graph *graph, const nd_named_array *inputs, int input_count,
                            const char *const *outputs, int output_count, nd_random *random,
                            nd_array_list *results) {
    if (results == NULL || input_count < 0 || (inputs == NULL && input_count > 0)) {
        return nd_fail(ND_INVALID_ARGUMENT, "a run needs a list of inputs and one for its results");
    }
    *results = (nd_array_list){0};
    nd_schedule *schedule = NULL;
    ND_TRY(nd_schedule_acquire(graph, outputs, output_count, &schedule));
    const nd_array **bound = NULL;
    size_t bytes = (size_t)graph->inputs.count * sizeof(nd_array *);
    nd_status status = nd_memory_allocate(ND_CPU, bytes, (void **)&bound);
    if (status == ND_OK) {
        memset(bound, 0, bytes);
        status = bind_inputs(schedule, inputs, input_count, bound);
    }
    if (status == ND_OK) {
        status = evaluate_and_wait(schedule, bound, random, results);
    }
    nd_memory_free(ND_CPU, bytes, bound);
    nd_schedule_release(schedule);
    return status;
}

nd_status nd_graph_run(const nd_graph *graph, const nd_named_array *inputs, int input_count,
                       const char *const *outputs, int output_count, nd_array_list *results) {
    /* Each run in a process draws from a stream of its own. */
    static _Atomic uint64_t runs;
    uint64_t run = runs++;
    nd_random random = {nd_hash_bytes((uint64_t[]){run, 0}, 2 * sizeof run),
                        nd_hash_bytes((uint64_t[]){run, 1}, 2 * sizeof run)};
    return nd_graph_run_with(graph, inputs, input_count, outputs, output_count, &random, results);
}
