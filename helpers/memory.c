/* One pool of blocks for each device. Fresh memory costs page faults on the host and a wait on a
 * GPU, so freed blocks are kept by size class, within two bounds: a share of the device, and half
 * as much again as was ever in use. */
#include "helpers/memory.h"

#include "helpers/capture.h"
#include "helpers/gpu.h"
#include "helpers/settings.h"
#include "helpers/slabs.h"
#include "helpers/status.h"
#include "helpers/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

enum {
    JUNK = 0x7b,
    MOST_JUNK = 16 << 20
};
#endif

/* Sizes go in steps of 64 bytes up to 1024, then in eight steps to each doubling. */
enum {
    SMALLEST = ND_SLAB_UNIT,
    STEP_BITS = 3,
    CLASS_COUNT = 64 << STEP_BITS,
    ALWAYS_KEPT = 32 << 20
};

typedef struct size_class {
    void **blocks;
    int count;
    int capacity;
    size_t size;
    uint64_t last_used;
} size_class;

typedef struct pool {
    pthread_mutex_t lock;
    atomic_size_t in_use;
    atomic_size_t limit;
    size_t most_in_use;
    size_t kept;
    uint64_t clock;
    size_class classes[CLASS_COUNT];
} pool;

static pool pools[ND_MAX_DEVICES];
static size_t host_size;
static void (*_Atomic relieve_host)(void);

__attribute__((constructor)) static void start_pools(void) {
    host_size = nd_system_memory_size("/sys/fs/cgroup");
    for (int device = 0; device < ND_MAX_DEVICES; device++) {
        pthread_mutex_init(&pools[device].lock, NULL);
    }
}

static bool is_device(nd_device device) {
    return device >= 0 && device < ND_MAX_DEVICES;
}

size_t nd_memory_in_use(nd_device device) {
    return is_device(device) ? pools[device].in_use : 0;
}

void nd_set_memory_limit(nd_device device, size_t bytes) {
    if (is_device(device)) {
        pools[device].limit = bytes;
    }
}

size_t nd_memory_limit(nd_device device) {
    size_t size = device == ND_CPU ? host_size : nd_gpu_describe(device)->memory;
    size_t limit = pools[device].limit;
    return limit != 0 && limit < size ? limit : size;
}

void nd_memory_set_relief(void (*relieve)(void)) {
    relieve_host = relieve;
}

static nd_status fail_to_allocate(nd_device device, size_t bytes) {
    return nd_fail(ND_OUT_OF_MEMORY, "cannot allocate %zu bytes on %s: %zu are in use, of %zu",
                   bytes, nd_device_name(device).text, nd_memory_in_use(device),
                   nd_memory_limit(device));
}

nd_status nd_memory_check_size(nd_device device, size_t bytes) {
    return bytes <= nd_memory_limit(device) ? ND_OK : fail_to_allocate(device, bytes);
}

static size_class *class_of(pool *from, size_t bytes) {
    size_t units = bytes == 0 ? 0 : (bytes - 1) / SMALLEST;
    int shift = 63 - __builtin_clzll(units | (1U << STEP_BITS)) - STEP_BITS;
    size_class *found = &from->classes[((size_t)shift << STEP_BITS) + (units >> shift)];
    found->size = (((units >> shift) + 1) << shift) * SMALLEST;
    found->last_used = ++from->clock;
    return found;
}

/* AddressSanitizer needs a gap around each block. */
static bool lies_in_slab(size_t size) {
#ifdef __SANITIZE_ADDRESS__
    (void)size;
    return false;
#else
    return size <= ND_SLAB_LARGEST;
#endif
}

static void give_back(nd_device device, size_t size, void *block) {
    if (device != ND_CPU) {
        nd_gpu_free(device, block);
    } else if (lies_in_slab(size)) {
        nd_slab_return(size, block);
    } else {
        nd_system_free(block);
    }
}

/* Gives back the blocks of the classes that were used longest ago. */
static void keep_at_most(nd_device device, size_t bytes) {
    pool *from = &pools[device];
    while (from->kept > bytes) {
        size_class *oldest = from->classes;
        for (size_class *each = from->classes; each < from->classes + CLASS_COUNT; each++) {
            if (each->count > 0 && (oldest->count == 0 || each->last_used < oldest->last_used)) {
                oldest = each;
            }
        }
        while (oldest->count > 0 && from->kept > bytes) {
            give_back(device, oldest->size, oldest->blocks[--oldest->count]);
            from->kept -= oldest->size;
        }
    }
}

static nd_status take_fresh(nd_device device, size_t size, void **block) {
    if (device != ND_CPU) {
        return nd_gpu_allocate(device, size, block);
    }
    *block = lies_in_slab(size) ? nd_slab_take(size) : nd_system_allocate(size);
    return *block != NULL ? ND_OK : ND_OUT_OF_MEMORY;
}

static nd_status take(nd_device device, size_class *wanted, void **block) {
    pool *from = &pools[device];
    size_t in_use = from->in_use + wanted->size;
    size_t limit = nd_memory_limit(device);
    if (in_use > limit) {
        return ND_OUT_OF_MEMORY;
    }
    if (wanted->count > 0) {
        *block = wanted->blocks[--wanted->count];
        from->kept -= wanted->size;
    } else {
        size_t most = in_use > from->most_in_use ? in_use : from->most_in_use;
        size_t ceiling = most + most / 2 + ALWAYS_KEPT;
        keep_at_most(device, (ceiling < limit ? ceiling : limit) - in_use);
        if (take_fresh(device, wanted->size, block) != ND_OK) {
            keep_at_most(device, 0);
            ND_TRY(take_fresh(device, wanted->size, block));
        }
    }
    from->in_use = in_use;
    if (in_use > from->most_in_use) {
        from->most_in_use = in_use;
    }
    return ND_OK;
}

/* Tells AddressSanitizer that only the first `used` bytes of a block may be touched. To it, the
 * rest of the size class and the blocks that are kept would otherwise look valid. The used bytes
 * start as junk, so that an element that no kernel writes shows in the tests. */
static void mark_used(nd_device device, void *block, size_t used, size_t size) {
#ifdef __SANITIZE_ADDRESS__
    if (device == ND_CPU) {
        ASAN_POISON_MEMORY_REGION(block, size);
        ASAN_UNPOISON_MEMORY_REGION(block, used);
        memset(block, JUNK, used < MOST_JUNK ? used : MOST_JUNK);
    }
#else
    (void)device, (void)block, (void)used, (void)size;
#endif
}

nd_status nd_memory_allocate(nd_device device, size_t bytes, void **block) {
    if (device != ND_CPU && nd_capture_stream(device) != NULL) {
        return nd_capture_lend(bytes, block);
    }
    ND_TRY(nd_memory_check_size(device, bytes));
    pool *from = &pools[device];
    if (device == ND_CPU && from->in_use + bytes > nd_memory_limit(device) / 4 * 3 &&
        relieve_host != NULL) {
        relieve_host();
    }
    pthread_mutex_lock(&from->lock);
    size_class *wanted = class_of(from, bytes);
    nd_status status = take(device, wanted, block);
    if (status == ND_OK) {
        mark_used(device, *block, bytes, wanted->size);
    }
    pthread_mutex_unlock(&from->lock);
    return status == ND_OUT_OF_MEMORY ? fail_to_allocate(device, bytes) : status;
}

static bool has_room(size_class *list) {
    if (list->count < list->capacity) {
        return true;
    }
    enum {
        MOST_BLOCKS = 1 << 14
    };
    int capacity = list->capacity * 2 + 8;
    void **blocks =
        capacity < MOST_BLOCKS ? realloc(list->blocks, (size_t)capacity * sizeof *blocks) : NULL;
    if (blocks == NULL) {
        return false;
    }
    list->blocks = blocks;
    list->capacity = capacity;
    return true;
}

/* The host takes the warmest block next. A GPU takes the lowest, so that work which repeats itself
 * repeats its addresses, and can be replayed (helpers/commands.h). */
static void add_block(size_class *list, void *block, bool in_order) {
    int first = in_order ? 0 : list->count;
    for (int end = list->count; first < end;) {
        int middle = first + (end - first) / 2;
        if ((uintptr_t)list->blocks[middle] > (uintptr_t)block) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    if (first < list->count) {
        memmove(list->blocks + first + 1, list->blocks + first,
                (size_t)(list->count - first) * sizeof block);
    }
    list->blocks[first] = block;
    list->count++;
}

void nd_memory_free(nd_device device, size_t bytes, void *block) {
    if (block == NULL ||
        (device != ND_CPU && nd_capture_stream(device) != NULL && nd_capture_take_back(block))) {
        return;
    }
    pool *to = &pools[device];
    pthread_mutex_lock(&to->lock);
    size_class *list = class_of(to, bytes);
    to->in_use -= list->size;
    if (has_room(list)) {
        mark_used(device, block, 0, list->size);
        add_block(list, block, device != ND_CPU);
        to->kept += list->size;
        keep_at_most(device, nd_memory_limit(device) / (device == ND_CPU ? 16 : 2));
    } else {
        give_back(device, list->size, block);
    }
    pthread_mutex_unlock(&to->lock);
}
