/* The inside of a storage, for the queue and the planner: who holds it, what work is pending on it,
 * and where its bytes are. */
#ifndef ND_LIBND4J_STORAGE_STATE_H
#define ND_LIBND4J_STORAGE_STATE_H

#include "libnd4j/storage.h"
#include "loops/packings.h"

#include <stdatomic.h>

/* The queues that hold work on a storage, one bit for each. The last bits stand for a trace
 * (trace.h) and for the shelf. */
typedef uint64_t nd_queue_set;
#define ND_TRACED ((nd_queue_set)1 << 62)
#define ND_SHELF ((nd_queue_set)1 << 63)

typedef struct nd_failure nd_failure;

struct nd_storage {
    atomic_int owners;
    atomic_int references; /* one for each operand of a node, and one for all the owners */
    _Atomic nd_queue_set readers;
    _Atomic nd_queue_set writers;
    atomic_uint current; /* the devices whose copy is current; none while it was never written */
    const void *_Atomic holder;    /* the thread that is writing or copying it */
    _Atomic int64_t *_Atomic gate; /* of its window, if it ever had one (window.h) */
    _Atomic uint64_t version;
    atomic_bool window_wrote; /* it may have, since the version was last asked for */
    atomic_bool pinned;
    bool borrowed; /* the host's copy is not ours to free */
    bool blank;    /* it need not start as zeros */
    bool lost;     /* its failure left nothing to go back to */
    size_t bytes;
    void *host;
    struct nd_gpu_copies *gpus;    /* NULL until a GPU needs it */
    void (*give_back)(void *loan); /* called when a borrowed copy loses its last owner, if set */
    void *loan;
    struct nd_string *strings; /* of a utf8 array; NULL while they are all empty */
    nd_failure *_Atomic failure;
    const void *maker;          /* the call that made it, until that call ends */
    int results;                /* how many of that call's results lie in it */
    int slot;                   /* 1 + its place in the draft that traces it */
    struct nd_node *recipe;     /* the shelved node that writes it */
    struct nd_link *dependants; /* the shelved nodes that read it */
    nd_packings packings;       /* dropped whenever it is written */
};

/* Whether its contents depend on a stand-in of the trace that made it. */
static inline bool nd_is_traced(const nd_storage *storage) {
    return (storage->writers & ND_TRACED) != 0;
}

/* A storage of any size, which may never be allocated. */
nd_status nd_storage_create_unchecked(size_t bytes, nd_storage **storage);

/* Fails if neither the host nor the thread's device could hold that many bytes. */
nd_status nd_storage_check_size(size_t bytes);

void nd_storage_reference(nd_storage *storage);
void nd_storage_unreference(nd_storage *storage);

/* Gives the device's copy, allocating it if need be, and current if `with_contents`. */
nd_status nd_storage_locate(nd_storage *storage, nd_device device, bool with_contents,
                            void **memory);

/* What a kernel that reads the storage may attach to it, or NULL if that could go stale unseen. */
nd_packings *nd_storage_packings(nd_storage *storage);

/* Notes that the device's copy was written, so that it alone is current. */
void nd_storage_written(nd_storage *storage, nd_device device, bool whole);

#endif
