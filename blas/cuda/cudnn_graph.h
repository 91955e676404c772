/* Describes a computation to cuDNN's graph API, picks an engine for it and runs it. */
#ifndef ND_BLAS_CUDA_CUDNN_GRAPH_H
#define ND_BLAS_CUDA_CUDNN_GRAPH_H

#include "blas/cuda/cudnn.h"

enum {
    ND_CUDNN_MAX_DESCRIPTORS = 160,
    ND_CUDNN_MAX_TENSORS = 8,
    ND_CUDNN_ALIGNMENT = 16 /* of every tensor's address, in bytes */
};

/* Starts as zeros. The first failure sticks, so the steps need no checks between them. */
typedef struct nd_cudnn_graph {
    nd_status status;
    void *descriptors[ND_CUDNN_MAX_DESCRIPTORS];
    int descriptor_count;
    int tensor_count;
    void *plan; /* NULL until an engine is found */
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

/* The descriptor of a dense image with its channels last. */
void *nd_cudnn_describe_image(nd_cudnn_graph *graph, nd_dtype dtype, int rank,
                              const int64_t *shape);

/* Plans `operation` on the best engine by cuDNN's heuristics that has none of `refused_notes`, a
 * set of numerical notes with one bit for each. */
void nd_cudnn_plan(nd_cudnn_graph *graph, nd_device device, void *operation,
                   unsigned refused_notes);

/* Runs the plan. `addresses` are the tensors' in the order in which they were described. */
nd_status nd_cudnn_execute(const nd_cudnn_graph *graph, nd_device device, void *const *addresses);

void nd_cudnn_graph_clear(nd_cudnn_graph *graph);

#endif
