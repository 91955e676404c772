/* A bounded map from keys of plain bytes to costly objects, such as compiled kernels and vendor
 * primitives. It drops the entry that was used longest ago. Any thread may use it. */
#ifndef ND_HELPERS_CACHE_H
#define ND_HELPERS_CACHE_H

#include "nd4c/nd4c.h"

#include <pthread.h>

enum {
    ND_CACHE_BUCKETS = 512
};

typedef struct nd_cache_entry nd_cache_entry;

typedef struct nd_cache {
    int capacity;
    /* Makes the object for a key. It runs unlocked, so threads may build at the same time. */
    nd_status (*build)(const void *key, size_t key_size, void **object);
    void (*destroy)(void *object);
    pthread_mutex_t lock;
    int count;
    uint64_t clock;
    nd_cache_entry *buckets[ND_CACHE_BUCKETS];
} nd_cache;

#define ND_CACHE(most, builder, destroyer)                              \
    {                                                                   \
        .capacity = (most), .build = (builder), .destroy = (destroyer), \
        .lock = PTHREAD_MUTEX_INITIALIZER                               \
    }

/* Finds or builds the entry for a key, whose padding must be zero. The entry's object lives at
 * least until nd_cache_release(). */
nd_status nd_cache_acquire(nd_cache *cache, const void *key, size_t key_size,
                           nd_cache_entry **entry);
void *nd_cache_object(const nd_cache_entry *entry);
void nd_cache_release(nd_cache *cache, nd_cache_entry *entry);

/* A 64-bit hash of plain bytes. */
uint64_t nd_hash_bytes(const void *bytes, size_t size);

#endif
