/* The life of a storage, and the coherence of its copies. A copy, once allocated, stays until the
 * storage goes, so threads that race on an array may see stale values but never freed memory. */
#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/settings.h"
#include "helpers/status.h"
#include "libnd4j/failure.h"
#include "libnd4j/hold.h"
#include "libnd4j/queue.h"
#include "libnd4j/shelf.h"
#include "libnd4j/strings.h"
#include "libnd4j/window.h"

#include <stdlib.h>
#include <string.h>

enum {
    BYTES_FOR_A_FETCH = 128 << 10 /* that would cross the bus in the time that starting one takes */
};

typedef struct nd_gpu_copies {
    void *blocks[ND_MAX_DEVICES];
    size_t spent; /* on fetching parts of one version, in bytes */
    uint64_t spent_on;
} nd_gpu_copies;

nd_status nd_storage_create_unchecked(size_t bytes, nd_storage **storage) {
    *storage = malloc(sizeof **storage);
    if (*storage == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "out of memory for an array");
    }
    **storage =
        (nd_storage){.owners = 1, .references = 1, .bytes = bytes, .packings.source_bytes = bytes};
    return ND_OK;
}

nd_status nd_storage_check_size(size_t bytes) {
    nd_device device = ND_CPU;
    ND_TRY(nd_get_device(&device));
    return bytes <= nd_memory_limit(ND_CPU) ? ND_OK : nd_memory_check_size(device, bytes);
}

nd_status nd_storage_create(size_t bytes, nd_storage **storage) {
    ND_TRY(nd_storage_check_size(bytes));
    return nd_storage_create_unchecked(bytes, storage);
}

nd_status nd_storage_wrap(void *memory, size_t bytes, nd_storage **storage) {
    ND_TRY(nd_storage_create_unchecked(bytes, storage));
    (*storage)->host = memory;
    (*storage)->borrowed = true;
    (*storage)->pinned = true;
    (*storage)->current = 1U << ND_CPU;
    return ND_OK;
}

void nd_storage_reference(nd_storage *storage) {
    atomic_fetch_add_explicit(&storage->references, 1, memory_order_relaxed);
}

void nd_storage_unreference(nd_storage *storage) {
    if (--storage->references > 0) {
        return;
    }
    nd_failure_clear(storage);
    nd_packings_drop(&storage->packings);
    if (!storage->borrowed) {
        nd_memory_free(ND_CPU, storage->bytes, storage->host);
    }
    for (nd_device gpu = 1; storage->gpus != NULL && gpu < ND_MAX_DEVICES; gpu++) {
        nd_memory_free(gpu, storage->bytes, storage->gpus->blocks[gpu]);
    }
    nd_storage_free_strings(storage);
    free(storage->gpus);
    free(storage);
}

void nd_storage_retain(nd_storage *storage) {
    storage->owners++;
}

void nd_storage_release(nd_storage *storage) {
    if (--storage->owners > 0) {
        return;
    }
    if (storage->writers & ND_SHELF) {
        nd_shelf_forget(storage);
    }
    if (storage->give_back != NULL) {
        storage->give_back(storage->loan);
    }
    nd_storage_unreference(storage);
}

size_t nd_storage_size(const nd_storage *storage) {
    return storage->bytes;
}

static nd_status allocate(nd_storage *storage, nd_device device, void **memory) {
    if (device != ND_CPU && storage->gpus == NULL) {
        storage->gpus = calloc(1, sizeof *storage->gpus);
        if (storage->gpus == NULL) {
            return nd_fail(ND_OUT_OF_MEMORY, "out of memory for an array");
        }
    }
    void **copy = device == ND_CPU ? &storage->host : &storage->gpus->blocks[device];
    if (*copy == NULL) {
        ND_TRY(nd_memory_allocate(device, storage->bytes, copy));
    }
    *memory = *copy;
    return ND_OK;
}

static nd_status fill_with_zeros(const nd_storage *storage, nd_device device, void *memory) {
    if (storage->blank) {
        return ND_OK;
    }
    if (device != ND_CPU) {
        return nd_gpu_zero(device, memory, storage->bytes);
    }
    memset(memory, 0, storage->bytes);
    return ND_OK;
}

/* Bytes pass from one GPU to another by way of the host. */
static nd_status bring_up_to_date(nd_storage *storage, nd_device device, void *memory) {
    unsigned current = storage->current;
    if (current == 0) {
        ND_TRY(fill_with_zeros(storage, device, memory));
    } else if ((current & (1U << device)) == 0) {
        if ((current & (1U << ND_CPU)) == 0) {
            nd_device source = __builtin_ctz(current);
            void *host = NULL;
            ND_TRY(allocate(storage, ND_CPU, &host));
            ND_TRY(nd_gpu_download(source, host, storage->gpus->blocks[source], storage->bytes));
            storage->current |= 1U << ND_CPU;
        }
        if (device != ND_CPU) {
            nd_window_close(storage);
            ND_TRY(nd_gpu_upload(device, memory, storage->host, storage->bytes));
        }
    }
    if (!storage->pinned) { /* or the host's copy can change unseen, and no other stays current */
        storage->current |= 1U << device;
    }
    return ND_OK;
}

nd_status nd_storage_locate(nd_storage *storage, nd_device device, bool with_contents,
                            void **memory) {
    if (storage->current & (1U << device)) {
        *memory = device == ND_CPU ? storage->host : storage->gpus->blocks[device];
        return ND_OK;
    }
    bool was_held = nd_holds(storage);
    nd_hold(storage);
    nd_status status = allocate(storage, device, memory);
    if (status == ND_OK && with_contents) {
        status = bring_up_to_date(storage, device, *memory);
    }
    if (!was_held) {
        nd_let_go(storage);
    }
    return status;
}

nd_packings *nd_storage_packings(nd_storage *storage) {
    nd_window_end_writes(storage);
    return storage->pinned ? NULL : &storage->packings;
}

/* Of two writes at once only one may be counted, but not before both are done. */
static void count_write(nd_storage *storage) {
    atomic_store_explicit(&storage->version, storage->version + 1, memory_order_release);
}

void nd_storage_written(nd_storage *storage, nd_device device, bool whole) {
    atomic_store_explicit(&storage->current, 1U << device, memory_order_release);
    nd_packings_drop(&storage->packings);
    count_write(storage);
    if (whole) {
        nd_failure_clear(storage);
    }
}

/* Runs the work that the access depends on. */
static nd_status make_way(nd_storage *storage, nd_access access) {
    nd_queue_set conflicts = nd_conflicts(storage, access != ND_READ);
    if (conflicts & ND_TRACED) {
        return nd_fail(ND_UNAVAILABLE, "a traced array has no values");
    }
    if (conflicts != 0) {
        nd_queue_settle(storage, access != ND_READ);
    }
    if (access != ND_OVERWRITE && nd_has_failed(storage)) {
        /* What depends on the failed op must be skipped before the failure counts as told. */
        nd_queue_flush_all();
        return nd_failure_report(storage);
    }
    return ND_OK;
}

static nd_status access_host(nd_storage *storage, nd_access access, bool holding, void **memory) {
    ND_TRY(make_way(storage, access));
    if (holding) {
        nd_hold(storage);
    }
    nd_status status = nd_storage_locate(storage, ND_CPU, access != ND_OVERWRITE, memory);
    if (status != ND_OK) {
        nd_let_go(storage);
    } else if (access != ND_READ) {
        nd_storage_written(storage, ND_CPU, access == ND_OVERWRITE);
    }
    return status;
}

nd_status nd_storage_host(nd_storage *storage, nd_access access, void **memory) {
    return access_host(storage, access, false, memory);
}

/* Parts are fetched alone until they have cost as much as the whole would. The host's copy takes
 * them, though it stays out of date. The caller holds the storage. */
static nd_status fetch_part(nd_storage *storage, size_t offset, size_t bytes, void **host) {
    unsigned current = storage->current;
    if (current == 0 || (current & (1U << ND_CPU)) != 0) {
        return nd_storage_locate(storage, ND_CPU, true, host);
    }
    nd_gpu_copies *gpus = storage->gpus;
    gpus->spent =
        (gpus->spent_on == storage->version ? gpus->spent : 0) + BYTES_FOR_A_FETCH + bytes;
    gpus->spent_on = storage->version;
    bool whole = gpus->spent >= storage->bytes;
    ND_TRY(nd_storage_locate(storage, ND_CPU, whole, host));
    nd_device source = __builtin_ctz(current);
    return whole ? ND_OK
                 : nd_gpu_download(source, (char *)*host + offset,
                                   (char *)gpus->blocks[source] + offset, bytes);
}

nd_status nd_storage_read(nd_storage *storage, size_t offset, size_t bytes, void **memory) {
    ND_TRY(make_way(storage, ND_READ));
    void *host = NULL;
    if (storage->current & (1U << ND_CPU)) {
        host = storage->host;
    } else {
        nd_hold(storage);
        nd_status status = fetch_part(storage, offset, bytes, &host);
        nd_let_go(storage);
        ND_TRY(status);
    }
    *memory = (char *)host + offset;
    return ND_OK;
}

nd_status nd_storage_begin_write(nd_storage *storage, nd_access access, void **memory) {
    return access_host(storage, access, nd_chosen_gpus() != 0, memory);
}

void nd_storage_end_write(nd_storage *storage) {
    nd_packings_drop(&storage->packings); /* another thread may have packed half of the write */
    count_write(storage);
    nd_let_go(storage);
}

nd_status nd_storage_pin(nd_storage *storage, void **memory) {
    ND_TRY(nd_storage_begin_write(storage, ND_UPDATE, memory));
    storage->pinned = true;
    nd_storage_end_write(storage);
    return ND_OK;
}
