/* Finds, makes and drops a schedule's plans. The graph's lock guards each schedule's list. */
#include "graph/plans.h"

#include "graph/evaluate.h"
#include "helpers/memory.h"
#include "helpers/settings.h"
#include "libnd4j/failure.h"
#include "libnd4j/queue.h"
#include "libnd4j/signature.h"
#include "libnd4j/trace.h"
#include "libnd4j/window.h"
#include "ops/random/draws.h"

#include <stdlib.h>
#include <string.h>

/* Each plan holds what it folded. Together they may hold these bytes more than twice the latest. */
enum {
    MOST_PLANS = 64,
    SPARE_BYTES = 64 << 20
};

typedef struct nd_known_run {
    struct nd_known_run *next;
    atomic_int owners;
    nd_plan *plan; /* NULL if such a run has none */
    size_t bytes;
    uint64_t version;
    size_t key_bytes;
    int64_t key[];
} nd_known_run;

/* One run, as a plan sees it. An input that was left to its fallback counts as a constant. */
typedef struct request {
    const nd_schedule *schedule;
    const nd_array *const *inputs;
    const nd_array **parameters;
    int parameter_count;
    uint64_t version; /* changes whenever a constant does */
    bool is_exposed;  /* a constant is pinned and may change unseen, or has a failure to report */
    int64_t *key;
    size_t key_bytes;
    size_t block_bytes; /* of the key and the parameters together */
} request;

static bool is_parameter(const request *run, int index) {
    const nd_array *input = run->inputs[index];
    return input != NULL && input != run->schedule->graph->inputs.items[index].port.fallback;
}

static void note_constant(request *run, const nd_array *constant) {
    if (constant->storage != NULL) {
        nd_queue_settle(constant->storage, false);
        run->version += nd_storage_version(constant->storage);
        run->is_exposed |= constant->storage->pinned || nd_has_failed(constant->storage);
    }
}

/* `run->key` is to go back to the pool if this succeeds. */
static bool describe(request *run) {
    const nd_graph *graph = run->schedule->graph;
    nd_device device = ND_CPU;
    size_t words = 1;
    for (int i = 0; i < graph->inputs.count; i++) {
        words += is_parameter(run, i) ? 1 + (size_t)nd_signature_length(run->inputs[i]) : 0;
    }
    run->key_bytes = words * sizeof(int64_t);
    run->block_bytes = run->key_bytes + (size_t)graph->inputs.count * sizeof(nd_array *);
    void *block = NULL;
    if (nd_get_device(&device) != ND_OK ||
        nd_memory_allocate(ND_CPU, run->block_bytes, &block) != ND_OK) {
        return false;
    }
    run->key = block;
    run->parameters = (const nd_array **)(run->key + words);
    int64_t *next = run->key;
    *next++ = (int64_t)device << 32 | nd_get_precision();
    for (int i = 0; i < graph->inputs.count; i++) {
        if (is_parameter(run, i)) {
            if (run->inputs[i]->storage != NULL) {
                nd_queue_settle(run->inputs[i]->storage, false);
            }
            run->parameters[run->parameter_count] = run->inputs[i];
            *next++ = i;
            next = nd_sign(run->parameters, run->parameter_count++, false, next);
        }
        /* Even if it is not used, or runs with and without it would drop each other's plans. */
        const nd_array *fallback = graph->inputs.items[i].port.fallback;
        if (fallback != NULL) {
            note_constant(run, fallback);
        }
    }
    for (int i = 0; i < graph->constants.count; i++) {
        note_constant(run, graph->constants.items[i].array);
    }
    return true;
}

static nd_status evaluate(void *context, const nd_array *const *stand_ins, nd_array_list *results) {
    const request *run = context;
    int count = run->schedule->graph->inputs.count;
    const nd_array **inputs = malloc(((size_t)count + 1) * sizeof(nd_array *));
    if (inputs == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    for (int i = 0; i < count; i++) {
        inputs[i] = is_parameter(run, i) ? *stand_ins++ : run->inputs[i];
    }
    nd_traced_generator spent = {.draws.finished = true}; /* so that any draw ends the trace */
    nd_trace_generator(&spent);
    nd_status status = nd_graph_evaluate(run->schedule, inputs, &spent.state, results);
    nd_trace_generator(NULL);
    free(inputs);
    return status;
}

static void release(nd_known_run *known) {
    if (--known->owners == 0) {
        nd_plan_free(known->plan);
        free(known);
    }
}

static void forget(nd_known_run **link) {
    nd_known_run *known = *link;
    *link = known->next;
    release(known);
}

void nd_forget_plans(nd_schedule *schedule) {
    while (schedule->runs != NULL) {
        forget(&schedule->runs);
    }
}

/* Takes the run that fits out of the list, and drops those whose constants have changed. */
static nd_known_run *take(nd_schedule *schedule, const request *run) {
    for (nd_known_run **link = &schedule->runs; *link != NULL;) {
        nd_known_run *known = *link;
        if (known->plan != NULL && known->version != run->version) {
            forget(link);
        } else if (known->key_bytes == run->key_bytes &&
                   memcmp(known->key, run->key, run->key_bytes) == 0) {
            *link = known->next;
            return known;
        } else {
            link = &known->next;
        }
    }
    return NULL;
}

/* Puts the run at the front of the list, and gives the caller a share in it. */
static void put(nd_schedule *schedule, nd_known_run *latest) {
    latest->next = schedule->runs;
    latest->owners++;
    schedule->runs = latest;
    size_t bytes = 0;
    int count = 1;
    for (nd_known_run **link = &latest->next; *link != NULL;) {
        if (count == MOST_PLANS || bytes + (*link)->bytes > latest->bytes + SPARE_BYTES) {
            forget(link);
        } else {
            count++;
            bytes += (*link)->bytes;
            link = &(*link)->next;
        }
    }
}

static nd_known_run *trace(request *run) {
    nd_known_run *known = malloc(sizeof *known + run->key_bytes);
    if (known == NULL) {
        return NULL;
    }
    nd_traced_function function = {evaluate, run, true, run->parameter_count};
    nd_plan *plan = nd_trace(function, run->parameters, run->parameter_count);
    *known = (nd_known_run){.owners = 1,
                            .plan = plan,
                            .bytes = plan != NULL ? nd_plan_bytes(plan) : 0,
                            .version = run->version,
                            .key_bytes = run->key_bytes};
    memcpy(known->key, run->key, run->key_bytes);
    return known;
}

/* It traces with the lock held, so that threads which meet a new shape together fold only once. */
static nd_known_run *acquire(nd_schedule *schedule, request *run) {
    pthread_mutex_t *lock = &schedule->graph->root->lock;
    pthread_mutex_lock(lock);
    nd_known_run *known = take(schedule, run);
    known = known != NULL ? known : trace(run);
    if (known != NULL) {
        put(schedule, known);
    }
    pthread_mutex_unlock(lock);
    return known;
}

bool nd_run_planned(nd_schedule *schedule, const nd_array *const *inputs, nd_array_list *results) {
    request run = {.schedule = schedule, .inputs = inputs};
    if (nd_is_eager() || !describe(&run)) {
        return false;
    }
    nd_known_run *known = run.is_exposed ? NULL : acquire(schedule, &run);
    nd_status status = ND_OK; /* which it stays, since no input is written */
    bool done = known != NULL && known->plan != NULL &&
                nd_plan_run(known->plan, run.parameters, results, &status);
    if (known != NULL) {
        release(known);
    }
    nd_memory_free(ND_CPU, run.block_bytes, run.key);
    return done;
}
