/* Describes a computation to cuDNN's graph API, picks an engine for it and runs it. */
#ifndef ND_BLAS_CUDA_CUDNN_GRAPH_H
#define ND_BLAS_CUDA_CUDNN_GRAPH_H

#include "blas/cuda/cudnn.h"

enum {
    ND_CUDNN_MAX_DESCRIPTORS = 176,
    ND_CUDNN_MAX_TENSORS = 8
};

/* Starts as zeros. The first failure sticks, so the steps need no checks between them. */
typedef struct nd_cudnn_graph {
    nd_status status;
    void *descriptors[ND_CUDNN_MAX_DESCRIPTORS];
    int descriptor_count;
    int tensor_count;
    bool reads_host; /* it has a tensor by value, and so cannot be a command */
    void *plan;      /* NULL until an engine is found */
    int64_t workspace_size;
} nd_cudnn_graph;

typedef struct nd_cudnn_attribute {
    int name;
    int type;
    int64_t count;
    const void *values;
} nd_cudnn_attribute;

/* A finished descriptor, which the graph owns. `attributes` ends with a count of 0. */
void *nd_cudnn_describe(nd_cudnn_graph *graph, int kind, const nd_cudnn_attribute *attributes);

typedef enum nd_cudnn_role {
    ND_CUDNN_STORED,   /* in the GPU's memory */
    ND_CUDNN_BY_VALUE, /* one number in the host's */
    ND_CUDNN_VIRTUAL   /* passed from one operation to the next, with no address */
} nd_cudnn_role;

/* The descriptor of a dense tensor. `axes` lists its axes as they lie in memory, slowest first. */
void *nd_cudnn_describe_operand(nd_cudnn_graph *graph, nd_cudnn_role role, nd_dtype dtype, int rank,
                                const int64_t *shape, const int *axes);

/* Plans the operations on the best engine by cuDNN's heuristics that has none of `refused_notes`, a
 * set of numerical notes with one bit for each. */
void nd_cudnn_plan(nd_cudnn_graph *graph, nd_device device, void *const *operations, int count,
                   unsigned refused_notes);

/* The start of a kernel's statement of its problem. The whole, which has no padding and is `size`
 * bytes long, is the key of a cached plan. */
typedef struct nd_cudnn_problem {
    /* Describes the computation, and calls nd_cudnn_plan(). */
    void (*plan)(const struct nd_cudnn_problem *problem, nd_cudnn_graph *graph);
    int64_t device;
} nd_cudnn_problem;

/* Whether cuDNN is present and has an engine for the problem. */
bool nd_cudnn_solves(const nd_cudnn_problem *problem, size_t size);

/* `addresses` are the tensors' in the order in which they were described. */
nd_status nd_cudnn_run(const nd_cudnn_problem *problem, size_t size, void *const *addresses);

#endif
