/* A storage's packings are a list under one lock. An entry first only counts requests. A kernel
 * holds a reference while it works, so a racing write frees nothing under it. When memory runs
 * short, the copies that no kernel holds are freed, and their entries count anew. */
#include "loops/packings.h"

#include "helpers/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A training step may use its weights twice before it changes them. */
    REQUESTS_BEFORE_PACKING = 3,
    LEAST_BYTES = 4 << 10, /* a smaller tensor is quicker packed than sought */
    MOST_ENTRIES = 512,    /* DL4J keeps all of a network's weights in one storage */
    MOST_GROWTH = 6,       /* of a storage's copies together over its own size */
    MOST_RANK = 5
};

/* It has no padding bytes. */
typedef struct identity {
    const void *data;
    nd_status (*pack)(const void *context, void *packed);
    uint64_t variant;
    size_t bytes;
    int64_t dtype;
    int64_t shape[MOST_RANK];
    int64_t strides[MOST_RANK];
} identity;

struct nd_packing {
    nd_packing *next;
    identity identity;
    int requests;
    bool claimed; /* some thread has made the copy, or is making it */
    atomic_int references;
    void *_Atomic data;
    nd_packing *next_claimed;
    nd_packing **link; /* what points to it among the claimed, or NULL */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static nd_packing *first_claimed; /* of all storages, while each still has it */

static void unlist(nd_packing *entry) {
    if (entry->link == NULL) {
        return;
    }
    *entry->link = entry->next_claimed;
    if (entry->next_claimed != NULL) {
        entry->next_claimed->link = entry->link;
    }
    entry->link = NULL;
}

static void free_idle_copies(void) {
    pthread_mutex_lock(&lock);
    for (nd_packing **link = &first_claimed; *link != NULL;) {
        nd_packing *entry = *link;
        if (entry->references > 1) {
            link = &entry->next_claimed;
            continue;
        }
        unlist(entry);
        nd_memory_free(ND_CPU, entry->identity.bytes, atomic_exchange(&entry->data, NULL));
        entry->claimed = false;
        entry->requests = 0;
    }
    pthread_mutex_unlock(&lock);
}

static void claim(nd_packing *entry) {
    entry->claimed = true;
    entry->next_claimed = first_claimed;
    entry->link = &first_claimed;
    if (first_claimed != NULL) {
        first_claimed->link = &entry->next_claimed;
    }
    first_claimed = entry;
    nd_memory_set_relief(free_idle_copies);
}

/* Finds or adds the entry, and says how many bytes the storage's copies take. */
static nd_packing *find_entry(nd_packings *packings, const identity *wanted, size_t *held) {
    nd_packing *found = NULL;
    int count = 0;
    for (nd_packing *entry = packings->first; entry != NULL; entry = entry->next, count++) {
        *held += entry->claimed ? entry->identity.bytes : 0;
        if (entry->identity.data == wanted->data &&
            memcmp(&entry->identity, wanted, sizeof *wanted) == 0) {
            found = entry;
        }
    }
    if (found == NULL && count < MOST_ENTRIES && (found = malloc(sizeof *found)) != NULL) {
        *found = (nd_packing){.next = packings->first, .identity = *wanted, .references = 1};
        packings->first = found;
    }
    return found;
}

/* Half of the memory is left for what cannot be done without. */
static bool has_room(const nd_packings *packings, size_t held, size_t bytes) {
    return (held + bytes) / MOST_GROWTH <= packings->source_bytes &&
           nd_memory_in_use(ND_CPU) + bytes <= nd_memory_limit(ND_CPU) / 2;
}

static void fill(nd_packing *entry, const nd_packer *packer) {
    void *data = NULL;
    if (nd_memory_allocate(ND_CPU, packer->bytes, &data) != ND_OK) {
        return;
    }
    if (packer->pack(packer->context, data) == ND_OK) {
        entry->data = data;
    } else {
        nd_memory_free(ND_CPU, packer->bytes, data);
    }
}

nd_packing *nd_packing_acquire(const nd_tensor *tensor, const nd_packer *packer) {
    if (tensor->packings == NULL || tensor->rank > MOST_RANK || packer->bytes < LEAST_BYTES) {
        return NULL;
    }
    identity wanted = {.data = tensor->data,
                       .pack = packer->pack,
                       .variant = packer->variant,
                       .bytes = packer->bytes,
                       .dtype = tensor->dtype};
    memcpy(wanted.shape, tensor->shape, (size_t)tensor->rank * sizeof(int64_t));
    memcpy(wanted.strides, tensor->strides, (size_t)tensor->rank * sizeof(int64_t));

    pthread_mutex_lock(&lock);
    size_t held = 0;
    nd_packing *entry = find_entry(tensor->packings, &wanted, &held);
    bool fills = false;
    if (entry != NULL) {
        entry->references++;
        entry->requests += entry->requests < REQUESTS_BEFORE_PACKING;
        fills = !entry->claimed && entry->requests == REQUESTS_BEFORE_PACKING &&
                has_room(tensor->packings, held, packer->bytes);
    }
    if (fills) {
        claim(entry);
    }
    pthread_mutex_unlock(&lock);

    if (fills) {
        fill(entry, packer);
    }
    if (nd_packing_data(entry) == NULL) {
        nd_packing_release(entry);
        return NULL;
    }
    return entry;
}

void *nd_packing_data(const nd_packing *packing) {
    return packing != NULL ? packing->data : NULL;
}

void nd_packing_release(nd_packing *packing) {
    if (packing != NULL && --packing->references == 0) {
        nd_memory_free(ND_CPU, packing->identity.bytes, packing->data);
        free(packing);
    }
}

void nd_packings_drop_all(nd_packings *packings) {
    pthread_mutex_lock(&lock);
    nd_packing *entry = atomic_exchange(&packings->first, NULL);
    for (nd_packing *each = entry; each != NULL; each = each->next) {
        unlist(each);
    }
    pthread_mutex_unlock(&lock);
    while (entry != NULL) {
        nd_packing *next = entry->next;
        nd_packing_release(entry);
        entry = next;
    }
}
