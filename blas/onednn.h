/* What the oneDNN kernels share: the library's functions, and plans of primitives.
 *
 * A kernel states its problem as plain bytes, which are the key of a cached plan. A plan holds the
 * primitives, and the reorders to and from the layouts that they choose. It owns no working memory,
 * so threads may run it at the same time. */
#ifndef ND_BLAS_ONEDNN_H
#define ND_BLAS_ONEDNN_H

#include "blas/window.h"

#include <oneapi/dnnl/dnnl.h>

#define ND_ONEDNN_FUNCTIONS(X)                            \
    X(version)                                            \
    X(convolution_backward_data_primitive_desc_create)    \
    X(convolution_backward_weights_primitive_desc_create) \
    X(convolution_forward_primitive_desc_create)          \
    X(engine_create)                                      \
    X(lrn_backward_primitive_desc_create)                 \
    X(lrn_forward_primitive_desc_create)                  \
    X(matmul_primitive_desc_create)                       \
    X(memory_create)                                      \
    X(memory_desc_create_with_strides)                    \
    X(memory_desc_create_with_tag)                        \
    X(memory_desc_destroy)                                \
    X(memory_desc_equal)                                  \
    X(memory_desc_get_blob)                               \
    X(memory_desc_get_size)                               \
    X(memory_destroy)                                     \
    X(pooling_backward_primitive_desc_create)             \
    X(pooling_forward_primitive_desc_create)              \
    X(primitive_attr_create)                              \
    X(primitive_attr_set_scratchpad_mode)                 \
    X(primitive_create)                                   \
    X(primitive_desc_destroy)                             \
    X(primitive_desc_next_impl)                           \
    X(primitive_desc_query)                               \
    X(primitive_desc_query_md)                            \
    X(primitive_destroy)                                  \
    X(primitive_execute)                                  \
    X(reorder_primitive_desc_create)                      \
    X(stream_create)                                      \
    X(stream_destroy)                                     \
    X(stream_wait)

typedef struct nd_onednn_library {
#define ND_ONEDNN_POINTER(name) __typeof__(dnnl_##name) *(name);
    ND_ONEDNN_FUNCTIONS(ND_ONEDNN_POINTER)
#undef ND_ONEDNN_POINTER
    dnnl_engine_t engine;
    dnnl_primitive_attr_t attributes; /* for every primitive */
} nd_onednn_library;

extern nd_onednn_library nd_onednn;

/* Loads the library on first use. A failure gives the reason and the cure. */
nd_status nd_onednn_load(void);

/* The memory that a primitive's arguments can be bound to. */
enum {
    ND_SLOT_FIRST, /* the inputs */
    ND_SLOT_SECOND,
    ND_SLOT_OUTPUT,
    ND_ONEDNN_OPERANDS,
    ND_SLOT_DISCARDED = ND_ONEDNN_OPERANDS, /* a result that nothing reads */
    ND_SLOT_WORKSPACE,                      /* what one primitive leaves for the next */
    ND_ONEDNN_SLOTS
};

typedef struct nd_onednn_operand {
    int64_t rank; /* 0 if there is no such operand */
    dnnl_dims_t shape;
    dnnl_dims_t strides;
} nd_onednn_operand;

/* A window as oneDNN counts it. */
typedef struct nd_onednn_window {
    dnnl_dims_t size;
    dnnl_dims_t stride;
    dnnl_dims_t gap; /* the dilation less one */
    dnnl_dims_t before;
    dnnl_dims_t after;
} nd_onednn_window;

/* Each operand as it lies in memory, and with its layout left for the primitive to choose. */
typedef struct nd_onednn_layouts {
    dnnl_memory_desc_t given[ND_ONEDNN_OPERANDS];
    dnnl_memory_desc_t any[ND_ONEDNN_OPERANDS];
} nd_onednn_layouts;

typedef struct nd_onednn_plan nd_onednn_plan;

/* It has no padding bytes. */
typedef struct nd_onednn_problem {
    /* Adds the primitives that solve the problem, with nd_onednn_add(). */
    dnnl_status_t (*compose)(const struct nd_onednn_problem *problem,
                             const nd_onednn_layouts *layouts, nd_onednn_plan *plan);
    /* Whether to pass over the implementation of this name. NULL if any will do. */
    bool (*is_unfit)(const struct nd_onednn_problem *problem, const char *name);
    nd_onednn_operand operands[ND_ONEDNN_OPERANDS];
    nd_window window;
    float coefficients[4]; /* of the algorithm */
    nd_dtype dtype;
    int pass;
    dnnl_alg_kind_t algorithm;
    int threads; /* set by the functions below */
} nd_onednn_problem;

/* Describes an image as dense with its channels last, and says whether that is how it lies. */
bool nd_onednn_describe_image(const nd_tensor *image, nd_onednn_operand *operand);

/* The number of elements. */
double nd_onednn_count(const nd_onednn_operand *operand);

nd_onednn_window nd_onednn_window_of(const nd_window *window);

/* Adds a primitive, and takes over its descriptor. `arguments` gives the DNNL_ARG_ that each slot
 * is bound to, or 0. While a problem is only asked about, it fails if oneDNN has nothing fit but a
 * reference implementation. */
dnnl_status_t nd_onednn_add(nd_onednn_plan *plan, dnnl_primitive_desc_t descriptor,
                            const int arguments[ND_ONEDNN_SLOTS]);

/* A launch as oneDNN takes it. */
typedef struct nd_onednn_task {
    nd_onednn_problem problem;
    void *data[ND_ONEDNN_OPERANDS];
    const nd_tensor *weights; /* the second operand, if its reordered copy is worth keeping */
    double work;              /* as for nd_team_acquire() */
} nd_onednn_task;

/* Fills in a task, and says whether the launch suits the kernel. The task starts with the data of
 * the first and last inputs and of the output, and no weights. */
typedef bool nd_onednn_statement(const nd_launch *launch, nd_onednn_task *task);

/* Whether the launch suits, and oneDNN is present and has a tuned implementation. */
bool nd_onednn_accepts(const nd_launch *launch, nd_onednn_statement *state);

/* For a launch that was accepted. */
nd_onednn_task nd_onednn_task_of(const nd_launch *launch, nd_onednn_statement *state);
nd_status nd_onednn_run(nd_onednn_task task);

#endif
