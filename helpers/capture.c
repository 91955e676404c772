/* Each device has a second stream that only ever captures, for one thread at a time. */
#include "helpers/capture.h"

#include "helpers/commands.h"
#include "helpers/cuda/driver.h"
#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/status.h"

#include <stdlib.h>

/* A block of the device's memory, or else a cache's entry. */
typedef struct kept {
    struct kept *next;
    void *block;
    size_t bytes;
    bool lent;
    nd_cache *cache;
    nd_cache_entry *entry;
} kept;

struct nd_capture {
    nd_device device;
    void *executable;
    kept *things;
    bool lost_one; /* there was no memory to keep an entry */
};

static pthread_mutex_t in_use[ND_MAX_DEVICES];
static void *streams[ND_MAX_DEVICES];
static _Thread_local nd_capture *current;

__attribute__((constructor)) static void start_locks(void) {
    for (int device = 0; device < ND_MAX_DEVICES; device++) {
        pthread_mutex_init(&in_use[device], NULL);
    }
}

static nd_status fail_for_memory(void) {
    return nd_fail(ND_OUT_OF_MEMORY, "no memory to capture a GPU's work");
}

/* The relaxed mode lets every thread allocate and load kernels meanwhile. */
static nd_status start_capturing(nd_device device) {
    if (streams[device] == NULL) {
        ND_TRY(ND_DRIVER(cuStreamCreate, &streams[device], ND_CU_STREAM_NON_BLOCKING));
    }
    return ND_DRIVER(cuStreamBeginCapture_v2, streams[device], ND_CU_STREAM_CAPTURE_MODE_RELAXED);
}

nd_status nd_capture_begin(nd_device device) {
    if (current != NULL) {
        return nd_fail(ND_INVALID_ARGUMENT, "the thread is already capturing a GPU's work");
    }
    ND_TRY(nd_gpu_use(device));
    ND_TRY(nd_commands_suspend(device));
    nd_capture *capture = calloc(1, sizeof *capture);
    if (capture == NULL) {
        nd_commands_resume(device);
        return fail_for_memory();
    }
    capture->device = device;
    pthread_mutex_lock(&in_use[device]);
    nd_status status = start_capturing(device);
    if (status == ND_OK) {
        current = capture;
    } else {
        pthread_mutex_unlock(&in_use[device]);
        nd_commands_resume(device);
        free(capture);
    }
    return status;
}

nd_status nd_capture_end(nd_status work, nd_capture **capture) {
    nd_capture *made = current;
    current = NULL;
    void *graph = NULL;
    int ended = nd_driver.cuStreamEndCapture(streams[made->device], &graph);
    pthread_mutex_unlock(&in_use[made->device]);
    nd_commands_resume(made->device);
    nd_status status = work == ND_OK ? nd_driver_check(ended, "cuStreamEndCapture") : work;
    if (status == ND_OK) {
        status = made->lost_one
                     ? fail_for_memory()
                     : ND_DRIVER(cuGraphInstantiateWithFlags, &made->executable, graph, 0);
    }
    if (graph != NULL) {
        nd_driver.cuGraphDestroy(graph);
    }
    if (status != ND_OK) {
        nd_capture_free(made);
    }
    *capture = status == ND_OK ? made : NULL;
    return status;
}

nd_status nd_capture_replay(nd_capture *capture) {
    ND_TRY(nd_gpu_use(capture->device));
    ND_TRY(nd_commands_submit(capture->device));
    return ND_DRIVER(cuGraphLaunch, capture->executable, nd_gpu_stream(capture->device));
}

void nd_capture_free(nd_capture *capture) {
    if (capture == NULL) {
        return;
    }
    if (capture->executable != NULL && nd_gpu_wait(capture->device) == ND_OK) {
        nd_driver.cuGraphExecDestroy(capture->executable);
    }
    kept *next = NULL;
    for (kept *thing = capture->things; thing != NULL; thing = next) {
        next = thing->next;
        if (thing->entry != NULL) {
            nd_cache_release(thing->cache, thing->entry);
        }
        nd_memory_free(capture->device, thing->bytes, thing->block);
        free(thing);
    }
    free(capture);
}

void *nd_capture_stream(nd_device device) {
    return current != NULL && current->device == device ? streams[device] : NULL;
}

static kept *add_thing(void) {
    kept *thing = calloc(1, sizeof *thing);
    if (thing != NULL) {
        thing->next = current->things;
        current->things = thing;
    }
    return thing;
}

nd_status nd_capture_lend(size_t bytes, void **block) {
    kept *best = NULL;
    for (kept *thing = current->things; thing != NULL; thing = thing->next) {
        bool fits = thing->block != NULL && !thing->lent && thing->bytes >= bytes;
        best = fits && (best == NULL || thing->bytes < best->bytes) ? thing : best;
    }
    if (best == NULL) {
        best = add_thing();
        if (best == NULL) {
            return fail_for_memory();
        }
        nd_capture *capture = current;
        current = NULL; /* so that this request reaches the pool */
        nd_status status = nd_memory_allocate(capture->device, bytes, &best->block);
        current = capture;
        ND_TRY(status);
        best->bytes = bytes;
    }
    best->lent = true;
    *block = best->block;
    return ND_OK;
}

bool nd_capture_take_back(void *block) {
    for (kept *thing = current->things; thing != NULL; thing = thing->next) {
        if (thing->block == block) {
            thing->lent = false;
            return true;
        }
    }
    return false;
}

bool nd_capture_keep(nd_cache *cache, nd_cache_entry *entry) {
    if (current == NULL) {
        return false;
    }
    kept *thing = add_thing();
    if (thing == NULL) {
        current->lost_one = true;
        return false;
    }
    thing->cache = cache;
    thing->entry = entry;
    return true;
}
