/* Builds cuDNN's descriptors, and searches its heuristics for an engine. */
#include "blas/cuda/cudnn_graph.h"

#include "helpers/cache.h"
#include "helpers/commands.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    CANDIDATES = 64, /* engines to consider from each heuristic */
    MAX_NOTES = 32,
    MOST_PROBLEM_WORDS = 128
};

/* An engine may ask for this share of the GPU's memory as workspace. */
static const size_t workspace_divisor = 16;

static nd_status fill(void *descriptor, const nd_cudnn_attribute *attributes) {
    for (const nd_cudnn_attribute *each = attributes; each->count > 0; each++) {
        ND_TRY(ND_CUDNN(cudnnBackendSetAttribute, descriptor, each->name, each->type, each->count,
                        each->values));
    }
    return ND_CUDNN(cudnnBackendFinalize, descriptor);
}

/* Makes a finished descriptor that the caller owns. */
static nd_status make(int kind, const nd_cudnn_attribute *attributes, void **descriptor) {
    ND_TRY(ND_CUDNN(cudnnBackendCreateDescriptor, kind, descriptor));
    nd_status status = fill(*descriptor, attributes);
    if (status != ND_OK) {
        nd_cudnn.cudnnBackendDestroyDescriptor(*descriptor);
    }
    return status;
}

/* An empty descriptor that the graph owns. */
static void *add_descriptor(nd_cudnn_graph *graph, int kind) {
    void *descriptor = NULL;
    if (graph->status == ND_OK && graph->descriptor_count == ND_CUDNN_MAX_DESCRIPTORS) {
        graph->status = nd_fail(ND_UNAVAILABLE, "a graph for cuDNN has too many parts");
    }
    if (graph->status == ND_OK) {
        graph->status = ND_CUDNN(cudnnBackendCreateDescriptor, kind, &descriptor);
    }
    if (graph->status == ND_OK) {
        graph->descriptors[graph->descriptor_count++] = descriptor;
    }
    return descriptor;
}

void *nd_cudnn_describe(nd_cudnn_graph *graph, int kind, const nd_cudnn_attribute *attributes) {
    void *descriptor = add_descriptor(graph, kind);
    if (graph->status == ND_OK) {
        graph->status = fill(descriptor, attributes);
    }
    return descriptor;
}

void *nd_cudnn_describe_operand(nd_cudnn_graph *graph, nd_cudnn_role role, nd_dtype dtype, int rank,
                                const int64_t *shape, const int *axes) {
    int type = nd_cudnn_type(dtype);
    bool is_virtual = role == ND_CUDNN_VIRTUAL;
    bool by_value = role == ND_CUDNN_BY_VALUE;
    graph->reads_host |= by_value;
    int64_t number =
        is_virtual ? ND_CUDNN_MAX_TENSORS + 1 + graph->descriptor_count : ++graph->tensor_count;
    int64_t alignment = ND_CUDNN_ALIGNMENT;
    int64_t strides[ND_MAX_IMAGE_RANK];
    nd_strides_in_order(rank, shape, axes, strides);
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_TENSOR_DATA_TYPE, ND_CUDNN_TYPE_DATA_TYPE, 1, &type},
        {ND_CUDNN_ATTR_TENSOR_DIMENSIONS, ND_CUDNN_TYPE_INT64, rank, shape},
        {ND_CUDNN_ATTR_TENSOR_STRIDES, ND_CUDNN_TYPE_INT64, rank, strides},
        {ND_CUDNN_ATTR_TENSOR_UNIQUE_ID, ND_CUDNN_TYPE_INT64, 1, &number},
        {ND_CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, ND_CUDNN_TYPE_INT64, 1, &alignment},
        {ND_CUDNN_ATTR_TENSOR_IS_VIRTUAL, ND_CUDNN_TYPE_BOOLEAN, 1, &is_virtual},
        {ND_CUDNN_ATTR_TENSOR_IS_BY_VALUE, ND_CUDNN_TYPE_BOOLEAN, 1, &by_value},
        {0}};
    return nd_cudnn_describe(graph, ND_CUDNN_BACKEND_TENSOR_DESCRIPTOR, attributes);
}

/* Reads an attribute, and returns how many values it has, or -1. */
static int64_t get(void *descriptor, int name, int type, int64_t most, void *values) {
    int64_t count = 0;
    if (ND_CUDNN(cudnnBackendGetAttribute, descriptor, name, type, most, &count, values) != ND_OK) {
        return -1;
    }
    return count < most ? count : most;
}

static bool is_acceptable(void *configuration, unsigned refused_notes) {
    void *engine = NULL;
    if (ND_CUDNN(cudnnBackendCreateDescriptor, ND_CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine) !=
        ND_OK) {
        return false;
    }
    int notes[MAX_NOTES];
    int64_t count = -1;
    if (get(configuration, ND_CUDNN_ATTR_ENGINECFG_ENGINE, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
            (void *)&engine) >= 0) {
        count = get(engine, ND_CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, ND_CUDNN_TYPE_NUMERICAL_NOTE,
                    MAX_NOTES, notes);
    }
    nd_cudnn.cudnnBackendDestroyDescriptor(engine);
    unsigned found = 0;
    for (int64_t i = 0; i < count; i++) {
        found |= notes[i] < MAX_NOTES ? 1U << notes[i] : 0;
    }
    return count >= 0 && (found & refused_notes) == 0;
}

/* An engine that a heuristic suggests may still refuse the problem. */
static void try_engine(nd_cudnn_graph *graph, nd_device device, void *handle, void *configuration) {
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_EXECUTION_PLAN_HANDLE, ND_CUDNN_TYPE_HANDLE, 1, (void *)&handle},
        {ND_CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
         (void *)&configuration},
        {0}};
    void *plan = NULL;
    if (make(ND_CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, attributes, &plan) != ND_OK) {
        return;
    }
    if (get(plan, ND_CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, ND_CUDNN_TYPE_INT64, 1,
            &graph->workspace_size) >= 0 &&
        (size_t)graph->workspace_size <= nd_gpu_describe(device)->memory / workspace_divisor) {
        graph->plan = plan;
    } else {
        nd_cudnn.cudnnBackendDestroyDescriptor(plan);
    }
}

/* Fills `configurations` with the engines that a heuristic suggests, best first, and counts them.
 */
static int64_t suggest(nd_cudnn_graph *graph, void *operations, int mode, void **configurations) {
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
         (void *)&operations},
        {ND_CUDNN_ATTR_ENGINEHEUR_MODE, ND_CUDNN_TYPE_HEUR_MODE, 1, &mode},
        {0}};
    for (int i = 0; i < CANDIDATES; i++) {
        configurations[i] = add_descriptor(graph, ND_CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    }
    void *heuristic = add_descriptor(graph, ND_CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    if (graph->status != ND_OK || fill(heuristic, attributes) != ND_OK) {
        return 0;
    }
    return get(heuristic, ND_CUDNN_ATTR_ENGINEHEUR_RESULTS, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR,
               CANDIDATES, (void *)configurations);
}

void nd_cudnn_plan(nd_cudnn_graph *graph, nd_device device, void *const *operations, int count,
                   unsigned refused_notes) {
    static const int modes[] = {ND_CUDNN_HEUR_MODE_A, ND_CUDNN_HEUR_MODE_FALLBACK};
    void *handle = NULL;
    if (graph->status == ND_OK) {
        graph->status = nd_handle_acquire(&nd_cudnn_handles, device, &handle);
    }
    if (graph->status != ND_OK) {
        return;
    }
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_OPERATIONGRAPH_OPS, ND_CUDNN_TYPE_BACKEND_DESCRIPTOR, count,
         (const void *)operations},
        {ND_CUDNN_ATTR_OPERATIONGRAPH_HANDLE, ND_CUDNN_TYPE_HANDLE, 1, (void *)&handle},
        {0}};
    void *whole = nd_cudnn_describe(graph, ND_CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, attributes);
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes && graph->plan == NULL; mode++) {
        void *configurations[CANDIDATES];
        int64_t suggested = suggest(graph, whole, modes[mode], configurations);
        for (int64_t i = 0; i < suggested && graph->plan == NULL; i++) {
            if (is_acceptable(configurations[i], refused_notes)) {
                try_engine(graph, device, handle, configurations[i]);
            }
        }
    }
    nd_handle_release(&nd_cudnn_handles, device);
}

static nd_status execute(const nd_cudnn_graph *graph, void *handle, void *const *addresses,
                         void *workspace) {
    static const int64_t numbers[ND_CUDNN_MAX_TENSORS] = {1, 2, 3, 4, 5, 6, 7, 8};
    const nd_cudnn_attribute attributes[] = {
        {ND_CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, ND_CUDNN_TYPE_VOID_PTR, graph->tensor_count,
         (const void *)addresses},
        {ND_CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ND_CUDNN_TYPE_INT64, graph->tensor_count, numbers},
        {ND_CUDNN_ATTR_VARIANT_PACK_WORKSPACE, ND_CUDNN_TYPE_VOID_PTR, 1, (void *)&workspace},
        {0}};
    void *pack = NULL;
    ND_TRY(make(ND_CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, attributes, &pack));
    nd_status status = ND_CUDNN(cudnnBackendExecute, handle, graph->plan, pack);
    nd_cudnn.cudnnBackendDestroyDescriptor(pack);
    return status;
}

static void destroy(void *object) {
    nd_cudnn_graph *graph = object;
    if (graph->plan != NULL) {
        nd_cudnn.cudnnBackendDestroyDescriptor(graph->plan);
    }
    for (int i = graph->descriptor_count - 1; i >= 0; i--) {
        nd_cudnn.cudnnBackendDestroyDescriptor(graph->descriptors[i]);
    }
    free(graph);
}

/* A problem that cuDNN refuses is cached too, as a graph with no plan. */
static nd_status build(const void *key, size_t key_size, void **object) {
    (void)key_size;
    const nd_cudnn_problem *problem = key;
    /* A lack of memory for the handle may pass, so it must not count as a refusal. */
    void *handle = NULL;
    ND_TRY(nd_handle_acquire(&nd_cudnn_handles, (nd_device)problem->device, &handle));
    nd_handle_release(&nd_cudnn_handles, (nd_device)problem->device);

    nd_cudnn_graph *graph = calloc(1, sizeof *graph);
    if (graph == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "no memory for a plan of cuDNN");
    }
    problem->plan(problem, graph);
    *object = graph;
    return ND_OK;
}

static nd_cache plans = ND_CACHE(1024, build, destroy);

bool nd_cudnn_solves(const nd_cudnn_problem *problem, size_t size) {
    nd_cache_entry *entry = NULL;
    if (nd_cudnn_load() != ND_OK || nd_cache_acquire(&plans, problem, size, &entry) != ND_OK) {
        return false;
    }
    const nd_cudnn_graph *graph = nd_cache_object(entry);
    bool planned = graph->plan != NULL;
    nd_cache_release(&plans, entry);
    return planned;
}

/* A command's arguments. The problem follows them. */
typedef struct order {
    void *addresses[ND_CUDNN_MAX_TENSORS];
    void *workspace;
    size_t problem_size;
} order;

static nd_status run_order(nd_device device, const void *arguments) {
    const order *given = arguments;
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cache_acquire(&plans, given + 1, given->problem_size, &entry));
    void *handle = NULL;
    nd_status status = nd_handle_acquire(&nd_cudnn_handles, device, &handle);
    if (status == ND_OK) {
        status = execute(nd_cache_object(entry), handle, given->addresses, given->workspace);
        nd_handle_release(&nd_cudnn_handles, device);
    }
    nd_cache_release(&plans, entry);
    return status;
}

static nd_status run_plan(const nd_cudnn_graph *graph, const nd_cudnn_problem *problem, size_t size,
                          void *const *addresses) {
    struct {
        order head;
        int64_t problem[MOST_PROBLEM_WORDS];
    } given;
    if (graph->plan == NULL || size > sizeof given.problem) {
        return nd_fail(ND_UNAVAILABLE, "cuDNN has no engine for these shapes and settings");
    }
    nd_device device = (nd_device)problem->device;
    given.head = (order){.problem_size = size};
    memcpy(given.head.addresses, addresses, (size_t)graph->tensor_count * sizeof *addresses);
    memcpy(given.problem, problem, size);
    if (graph->workspace_size > 0) {
        ND_TRY(nd_memory_allocate(device, (size_t)graph->workspace_size, &given.head.workspace));
    }
    nd_status status = graph->reads_host
                           ? run_order(device, &given)
                           : nd_commands_issue(device, run_order, &given, sizeof given.head + size);
    nd_memory_free(device, (size_t)graph->workspace_size, given.head.workspace);
    return status;
}

nd_status nd_cudnn_run(const nd_cudnn_problem *problem, size_t size, void *const *addresses) {
    nd_cache_entry *entry = NULL;
    ND_TRY(nd_cudnn_load());
    ND_TRY(nd_cache_acquire(&plans, problem, size, &entry));
    nd_status status = run_plan(nd_cache_object(entry), problem, size, addresses);
    nd_cache_release(&plans, entry);
    return status;
}
