/* A fixed set of queues, dealt to threads in turn. Threads that share one take turns at its lock,
 * and a queue outlives its threads, so nothing is lost or leaked when one exits. */
#include "libnd4j/queue.h"

#include "helpers/commands.h"
#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/settings.h"
#include "helpers/status.h"
#include "libnd4j/planner.h"
#include "libnd4j/rewrites.h"
#include "libnd4j/shelf.h"

#include <pthread.h>

/* A queue is run when it holds this many nodes, or this share of its device's memory. All are run
 * when together they hold a larger share, since an idle thread never runs its own. */
enum {
    QUEUE_COUNT = 62,
    MOST_NODES = 1024,
    MEMORY_SHARE = 16,
    JOINT_MEMORY_SHARE = 4
};

typedef struct queue {
    _Alignas(64) pthread_mutex_t lock;
    nd_queue_set bit;
    nd_node_list nodes;
    atomic_size_t bytes; /* of the storages that may be alive only for the sake of its nodes */
    atomic_bool full;
} queue;

static queue queues[QUEUE_COUNT];
static atomic_bool jointly_full;

__attribute__((constructor)) static void start_queues(void) {
    for (int i = 0; i < QUEUE_COUNT; i++) {
        pthread_mutex_init(&queues[i].lock, NULL);
        queues[i].bit = (nd_queue_set)1 << i;
    }
}

static queue *own_queue(void) {
    static atomic_uint threads;
    static _Thread_local queue *own;
    if (own == NULL) {
        own = &queues[threads++ % QUEUE_COUNT];
    }
    return own;
}

static nd_status flush(queue *which, nd_demand demand) {
    pthread_mutex_lock(&which->lock);
    unsigned gpus = which->nodes.first != NULL ? nd_chosen_gpus() : 0;
    nd_status status = nd_plan_and_run(&which->nodes, which->bit, demand);
    which->bytes = 0; /* what stays was recorded since, or ages out within a few flushes */
    which->full = false;
    pthread_mutex_unlock(&which->lock);
    for (; gpus != 0; gpus &= gpus - 1) {
        nd_commands_submit(__builtin_ctz(gpus)); /* a failure stays with the device */
    }
    return status;
}

/* A failure stays in the storages that it poisons, so its status can be dropped here. */
static void flush_each(nd_queue_set set, nd_storage *target, bool writing) {
    for (set &= ~ND_SHELF; set != 0; set &= set - 1) {
        flush(&queues[__builtin_ctzll(set)], (nd_demand){target, writing, false});
    }
}

/* With the thread's own queue locked, brings any shelved work that conflicts with the access into
 * it. Returns the other queues that conflict. */
static nd_queue_set gather(queue *own, nd_storage *storage, bool writing) {
    nd_queue_set conflicts = nd_conflicts(storage, writing);
    while (conflicts & ND_SHELF) {
        nd_shelf_take(storage, writing, &own->nodes, own->bit);
        conflicts = nd_conflicts(storage, writing);
    }
    return conflicts & ~own->bit;
}

void nd_queue_settle(nd_storage *storage, bool writing) {
    for (nd_queue_set set = nd_conflicts(storage, writing); set != 0;
         set = nd_conflicts(storage, writing)) {
        if (set & ND_SHELF) {
            queue *own = own_queue();
            pthread_mutex_lock(&own->lock);
            gather(own, storage, writing);
            pthread_mutex_unlock(&own->lock);
        }
        flush_each(set, storage, writing);
    }
}

/* Clears the way for a node, with the thread's own queue locked. No thread holds two queues' locks,
 * so it lets go while another queue runs, and then starts again. */
static void clear_the_way(queue *own, const nd_node *node) {
    int operand = 0;
    while (operand < node->count) {
        nd_storage *storage = node->operands[operand].array.storage;
        bool writing = operand < node->output_count;
        nd_queue_set others = storage != NULL ? gather(own, storage, writing) : 0;
        operand++;
        if (others != 0) {
            pthread_mutex_unlock(&own->lock);
            flush_each(others, storage, writing);
            pthread_mutex_lock(&own->lock);
            operand = 0;
        }
    }
}

/* Counts the storages that a node brings into the queue. One that its call made takes no memory
 * before it runs, unless the host has filled it. */
static void count_memory(queue *own, const nd_node *node) {
    size_t added = 0;
    for (int i = 0; i < node->count; i++) {
        const nd_storage *storage = node->operands[i].array.storage;
        if (storage != NULL && (!node->operands[i].fresh || storage->current != 0) &&
            (nd_conflicts(storage, true) & own->bit) == 0) {
            added += storage->bytes;
        }
    }
    if (added == 0) {
        return;
    }
    size_t bytes = own->bytes + added;
    atomic_store_explicit(&own->bytes, bytes, memory_order_relaxed);
    size_t limit = nd_memory_limit(node->device);
    if (bytes > limit / MEMORY_SHARE) {
        own->full = true;
    } else if (bytes > limit / JOINT_MEMORY_SHARE / QUEUE_COUNT) {
        size_t total = 0;
        for (int i = 0; i < QUEUE_COUNT; i++) {
            total += queues[i].bytes;
        }
        if (total > limit / JOINT_MEMORY_SHARE) {
            jointly_full = true;
        }
    }
}

void nd_queue_submit(nd_node_list *nodes) {
    queue *own = own_queue();
    pthread_mutex_lock(&own->lock);
    while (nodes->first != NULL) {
        nd_node *node = nodes->first;
        clear_the_way(own, node);
        nd_node_list_remove(nodes, node);
        count_memory(own, node);
        nd_append_improved(&own->nodes, own->bit, node);
    }
    if (own->nodes.count >= MOST_NODES) {
        own->full = true;
    }
    pthread_mutex_unlock(&own->lock);
}

nd_status nd_queue_end_call(void) {
    queue *own = own_queue();
    if (nd_is_eager()) {
        return flush(own, (nd_demand){0});
    }
    if (jointly_full && atomic_exchange(&jointly_full, false)) {
        nd_queue_flush_all();
    } else if (own->full) {
        flush(own, (nd_demand){.makes_room = true});
    }
    return ND_OK;
}

nd_status nd_queue_flush_all(void) {
    nd_status result = ND_OK;
    for (int i = 0; i < QUEUE_COUNT; i++) {
        nd_status status = flush(&queues[i], (nd_demand){0});
        result = status != ND_OK ? status : result;
    }
    return result;
}

static nd_status wait_for_gpus(void) {
    for (unsigned gpus = nd_chosen_gpus(); gpus != 0; gpus &= gpus - 1) {
        ND_TRY(nd_gpu_wait(__builtin_ctz(gpus)));
    }
    return ND_OK;
}

nd_status nd_queue_finish_own(void) {
    nd_device device = ND_CPU;
    ND_TRY(flush(own_queue(), (nd_demand){0}));
    ND_TRY(nd_get_device(&device));
    return device != ND_CPU ? nd_gpu_wait(device) : ND_OK;
}

nd_status nd_queue_drain_own(void) {
    flush(own_queue(), (nd_demand){0});
    return wait_for_gpus();
}

nd_status nd_synchronize(void) {
    ND_TRY(nd_queue_flush_all());
    return wait_for_gpus();
}
