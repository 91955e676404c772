/* Runs an op's function, and either queues all that it recorded or throws it away. */
#include "helpers/settings.h"
#include "libnd4j/compute.h"
#include "libnd4j/queue.h"
#include "libnd4j/recording.h"
#include "libnd4j/small.h"
#include "libnd4j/trace.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CHUNK = 4 << 10,
    LATER_CHUNK = 32 << 10,
    ALIGNMENT = 16
};

struct nd_chunk {
    struct nd_chunk *next;
    _Alignas(ALIGNMENT) char space[];
};

static _Noreturn void escape(nd_call *c, nd_status status) {
    /* The call's own work may have failed in an nd_read(), and is then named already. */
    size_t length = strlen(c->name);
    if (strncmp(nd_last_error(), c->name, length) != 0 || nd_last_error()[length] != ':') {
        nd_set_error("%s: %s", c->name, nd_last_error());
    }
    c->recording->status = status;
    longjmp(c->recording->escape, 1);
}

void nd_refuse(nd_call *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    nd_set_error_list(format, arguments);
    va_end(arguments);
    escape(c, ND_INVALID_ARGUMENT);
}

void nd_check(nd_call *c, nd_status status) {
    if (status != ND_OK) {
        escape(c, status);
    }
}

static _Noreturn void run_out_of_memory(nd_call *c) {
    escape(c, nd_fail(ND_OUT_OF_MEMORY, "out of memory while recording the call"));
}

void *nd_arena_take(nd_call *c, size_t bytes) {
    nd_recording *recording = c->recording;
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > recording->free_bytes) {
        size_t size = bytes > LATER_CHUNK ? bytes : LATER_CHUNK;
        struct nd_chunk *chunk = malloc(sizeof *chunk + size);
        if (chunk == NULL) {
            run_out_of_memory(c);
        }
        chunk->next = recording->chunks;
        recording->chunks = chunk;
        recording->free_space = chunk->space;
        recording->free_bytes = size;
    }
    void *taken = recording->free_space;
    recording->free_space += bytes;
    recording->free_bytes -= bytes;
    return taken;
}

void *nd_scratch(nd_call *c, size_t count, size_t size) {
    if (size != 0 && count > (size_t)ND_MAX_COUNT / size) {
        run_out_of_memory(c);
    }
    return memset(nd_arena_take(c, count * size), 0, count * size);
}

void nd_pointers_add(nd_call *c, nd_pointers *list, const void *item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 4 + 4;
        const void **items = nd_arena_take(c, (size_t)list->capacity * sizeof *items);
        for (int i = 0; i < list->count; i++) {
            items[i] = list->items[i];
        }
        list->items = items;
    }
    list->items[list->count++] = item;
}

nd_array *nd_arena_copy(nd_call *c, const nd_array *array) {
    nd_array *copy = nd_arena_take(c, sizeof *copy + 2 * (size_t)array->rank * sizeof(int64_t));
    nd_array_copy(array, copy, (int64_t *)(copy + 1));
    return copy;
}

nd_node *nd_record(nd_call *c, nd_node *pattern, const nd_value *operands) {
    for (int i = 0; i < pattern->count; i++) {
        if (operands[i]->storage != NULL && operands[i]->storage->pinned) {
            nd_pointers_add(c, &c->recording->pinned, operands[i]->storage);
        }
    }
    pattern->op = c->name;
    nd_node *node = nd_node_create(pattern, operands);
    if (node == NULL) {
        run_out_of_memory(c);
    }
    nd_node_list_append(&c->recording->nodes, node);
    return node;
}

static void submit(nd_tracer *tracer, nd_node_list *nodes) {
    if (tracer != NULL) {
        nd_tracer_submit(tracer, nodes);
    } else if (nodes->first != NULL) {
        nd_queue_submit(nodes);
    }
}

void nd_submit_recorded(nd_call *c) {
    submit(nd_thread_tracer(), &c->recording->nodes);
}

/* Records the call and hands out its results. It is apart from its caller so that no local variable
 * is live across the jump. */
static void record(nd_call *c, void (*body)(nd_call *c), nd_array_list *results) {
    if (setjmp(c->recording->escape) != 0) {
        return;
    }
    nd_check(c, nd_get_device(&c->device));
    body(c);
    nd_deliver_results(c);
    const nd_pointers *values = &c->recording->results;
    if (results == NULL || values->count == 0) {
        return;
    }
    results->arrays = malloc((size_t)values->count * sizeof(nd_array *));
    if (results->arrays == NULL) {
        run_out_of_memory(c);
    }
    for (; results->count < values->count; results->count++) {
        nd_value value = values->items[results->count];
        nd_array **handle = &results->arrays[results->count];
        if (c->inferring && value->count > 0) {
            /* Not the value's own storage, which may be half written by an nd_read(). */
            char order = nd_has_order(ND_SHAPE_OF(value), value->strides, 'c') ? 'c' : 'f';
            nd_check(c, nd_array_create(value->dtype, ND_SHAPE_OF(value), order, handle));
        } else {
            nd_check(c, nd_array_keep(value, handle));
        }
    }
}

/* It comes before anything runs, so that the planner sees them as dead. */
static void release_temporaries(const nd_recording *recording) {
    for (int i = 0; i < recording->made.count; i++) {
        nd_storage *storage = (nd_storage *)recording->made.items[i];
        storage->maker = NULL;
        nd_storage_release(storage);
    }
}

/* Drops what was recorded, or runs it, or hands it to the tracer or the queue. */
static nd_status conclude(nd_call *c) {
    nd_recording *recording = c->recording;
    nd_node_list *nodes = &recording->nodes;
    c->is_small = nd_is_small(nodes);
    if (recording->status != ND_OK || c->inferring) {
        nd_node_list_free(nodes);
        release_temporaries(recording);
        return recording->status;
    }
    nd_tracer *tracer = nd_thread_tracer();
    if (c->is_small && nodes->first != NULL && tracer == NULL && !nd_is_eager() &&
        nd_is_unhindered(nodes)) {
        release_temporaries(recording);
        nd_run_at_once(nodes);
        return ND_OK;
    }
    submit(tracer, nodes);
    release_temporaries(recording);
    return tracer != NULL ? nd_tracer_end_call(tracer) : nd_queue_end_call();
}

/* Work on an array whose address is known must be done by the end of its call. */
static nd_status finish_pinned(const nd_recording *recording, nd_status status) {
    for (int i = 0; i < recording->pinned.count; i++) {
        void *memory = NULL;
        nd_status settled = nd_storage_pin((nd_storage *)recording->pinned.items[i], &memory);
        status = status == ND_OK ? settled : status;
    }
    return status;
}

nd_status nd_call_run(nd_call *c, void (*body)(nd_call *c), nd_array_list *results) {
    static const nd_arguments none;
    _Alignas(ALIGNMENT) char space[FIRST_CHUNK];
    nd_recording recording;
    recording.status = ND_OK;
    recording.nodes = (nd_node_list){0};
    recording.made = recording.pinned = recording.results = (nd_pointers){0};
    recording.free_space = space;
    recording.free_bytes = sizeof space;
    recording.chunks = NULL;
    c->recording = &recording;
    c->arguments = c->arguments != NULL ? c->arguments : &none;
    c->in = c->arguments->inputs;
    c->input_count = c->arguments->input_count;
    c->float32_results = ND_FLOAT32;
    if (results != NULL) {
        *results = (nd_array_list){0};
    }

    record(c, body, results);
    nd_status status = finish_pinned(&recording, conclude(c));

    if (status != ND_OK && results != NULL) {
        nd_array_list_free(results);
    }
    while (recording.chunks != NULL) {
        struct nd_chunk *chunk = recording.chunks;
        recording.chunks = chunk->next;
        free(chunk);
    }
    c->recording = NULL;
    return status;
}
