/* A node is one recorded step: what to compute, from which views, into which. */
#ifndef ND_LIBND4J_NODE_H
#define ND_LIBND4J_NODE_H

#include "libnd4j/array.h"
#include "libnd4j/storage_state.h"
#include "loops/kernel.h"
#include "loops/loop.h"

typedef enum nd_node_kind {
    ND_NODE_MAP,    /* a formula of inputs that have the output's shape */
    ND_NODE_FETCH,  /* the first input, from as much further on as the second says */
    ND_NODE_REDUCE, /* one input, folded along the axes on which the output has size 1 */
    ND_NODE_KERNEL
} nd_node_kind;

/* What one flush knows of one storage. The first operand that it meets lends the room. */
typedef struct nd_usage {
    const nd_storage *storage;
    struct nd_usage *next; /* in its bucket */
    int reads;             /* by operands of nodes that are still queued */
    int writes;
    bool live;        /* going backwards: whether anything may yet see what it holds */
    bool run_writers; /* going backwards: whether earlier writes must run in this flush */
    bool run_readers;
    bool wanted;  /* the host is waiting for it */
    bool updated; /* a kernel reads it through an output, which `reads` does not count */
    /* Going backwards: the output of the next write that is live. */
    struct nd_node_operand *next_write;
} nd_usage;

/* A shelved node's entry in the list of a storage that it reads. */
typedef struct nd_link {
    struct nd_node *node;
    struct nd_link *next;
    struct nd_link **previous;
} nd_link;

typedef struct nd_node_operand {
    nd_array array;  /* with a reference to its storage */
    bool fresh;      /* an output that the node's own call made */
    bool supersedes; /* an output for whose sake an earlier write was dropped */
    nd_usage *usage;
    nd_usage room;
    nd_link link;
} nd_node_operand;

typedef struct nd_node {
    struct nd_node *next;
    struct nd_node *previous;
    nd_node_kind kind;
    const char *op; /* for errors */
    nd_device device;
    int age;          /* the flushes that have passed it over */
    bool selected;    /* it runs in this flush */
    bool was_shelved; /* and so is not shelved again */

    nd_formula formula;
    nd_dtype compute; /* the type that the formula is applied in */
    nd_reducer reducer;
    const nd_kernel *kernel;
    nd_precision precision;
    const void *settings;
    size_t settings_size;
    nd_tensor *tensors; /* room for the kernel's view of the operands */

    int output_count;
    int count;                  /* of outputs and inputs together */
    nd_node_operand operands[]; /* outputs first */
} nd_node;

typedef struct nd_node_list {
    nd_node *first;
    nd_node *last;
    int count;
} nd_node_list;

/* The set that an operand's storage lists the node's queue in. */
static inline _Atomic nd_queue_set *nd_node_marks(const nd_node *node, int operand) {
    nd_storage *storage = node->operands[operand].array.storage;
    return operand < node->output_count ? &storage->writers : &storage->readers;
}

/* Whether the operand is what a fetch takes from, which its indices may reach anywhere in. */
static inline bool nd_is_fetched(const nd_node *node, int operand) {
    return node->kind == ND_NODE_FETCH && operand == 1;
}

static inline bool nd_is_copy(const nd_node *node) {
    return node->kind == ND_NODE_MAP && node->formula == ND_F_COPY;
}

/* How many of the node's operands lie in the storage. */
static inline int nd_node_uses(const nd_node *node, const nd_storage *storage) {
    int uses = 0;
    for (int i = 0; i < node->count; i++) {
        uses += node->operands[i].array.storage == storage;
    }
    return uses;
}

void nd_node_list_append(nd_node_list *list, nd_node *node);
/* `before` is NULL for the front of the list. */
void nd_node_list_insert(nd_node_list *list, nd_node *before, nd_node *node);
void nd_node_list_remove(nd_node_list *list, nd_node *node);
/* Frees the nodes, as nd_node_free() does, and leaves the list empty. */
void nd_node_list_free(nd_node_list *list);

/* Makes a node like `pattern`, with copies of its settings and of the operands, outputs first. The
 * inputs of a map or a fetch are broadcast to the output's shape. Returns NULL if memory runs out.
 */
nd_node *nd_node_create(const nd_node *pattern, const nd_array *const *operands);

/* Marks the node's storages with the bit of the queue that it is joining. */
void nd_node_mark(const nd_node *node, nd_queue_set bit);

/* Points an operand at another view of the same type and shape. */
void nd_node_redirect(nd_node *node, int operand, const nd_array *view);

/* A node that copies `source` to an output of `writer`, or NULL if memory runs out. */
nd_node *nd_node_copy_instead(const nd_node *writer, int output, const nd_array *source);

/* Makes a node whose first output is a whole storage write a new one instead, with these dense
 * strides. Gives the copy that must follow it, or NULL, with nothing changed, if memory runs out.
 */
nd_node *nd_node_detour(nd_node *node, const int64_t *strides);

/* Drops the node's references and frees it. */
void nd_node_free(nd_node *node);

/* Whether running the node may read or write any byte of `view` through one operand. */
bool nd_node_touches(const nd_node *node, int operand, const nd_array *view);

/* Whether the node, or any after it in its list, writes to the view. */
bool nd_is_written_from(const nd_node *node, const nd_array *view);

/* The storage's last writer among the `reach` nodes that end at `last`, if that is a copy into all
 * of it. */
const nd_node *nd_find_copy_into(const nd_node *last, int reach, const nd_storage *storage);

/* Whether the node sets every byte of an output's storage without reading it there. */
bool nd_node_overwrites(const nd_node *node, int output);

/* A kernel node's launch, without data pointers. */
nd_launch nd_node_launch(nd_node *node);

#endif
