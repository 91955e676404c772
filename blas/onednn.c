/* Loads oneDNN, and builds, caches and runs plans of its primitives. */
#include "blas/onednn.h"

#include "helpers/cache.h"
#include "helpers/cuda/once.h"
#include "helpers/library.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"
#include "loops/packings.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Slots that only a plan knows: a reordered copy of each operand, and the scratchpad. */
    SLOT_REORDERED = ND_ONEDNN_SLOTS,
    SLOT_PACKED = SLOT_REORDERED + ND_SLOT_SECOND,
    SLOT_SCRATCHPAD = SLOT_REORDERED + ND_ONEDNN_OPERANDS,
    SLOT_COUNT,
    MOST_STEPS = 2 * (1 + ND_ONEDNN_OPERANDS),
    MOST_PLANS = 1024,
    ALIGNMENT = 64,
    ONLY_ASKING = 0 /* as a number of threads: the plan is never run, so nothing is compiled */
};

typedef struct step {
    dnnl_primitive_desc_t descriptor;
    dnnl_primitive_t primitive;
    int arguments[SLOT_COUNT];
} step;

struct nd_onednn_plan {
    nd_onednn_problem problem;
    nd_onednn_layouts layouts;
    step steps[MOST_STEPS];
    int step_count;
    size_t sizes[SLOT_COUNT]; /* in bytes */
    const step *packing;      /* the reorder of the second operand, or NULL */
    uint64_t packed_layout;   /* a hash, so that plans with one layout share a kept copy */
};

/* ---- The library ---- */

nd_onednn_library nd_onednn;

static nd_status start(void) {
    static const char *const files[] = {"libdnnl.so.3", "dnnl.dll", NULL};
#define SYMBOL(name) {"dnnl_" #name, (void *)&nd_onednn.name},
    const nd_symbol symbols[] = {ND_ONEDNN_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    if (!nd_threads_start()) {
        return nd_fail(ND_UNAVAILABLE, "oneDNN needs libgomp. Run `apt-get install libgomp1`");
    }
    if (nd_library_load(files, NULL, symbols, sizeof symbols / sizeof *symbols) != ND_OK) {
        return nd_fail(ND_UNAVAILABLE,
                       "%s. Put an OpenMP build of oneDNN 3 beside nd4c's library, as "
                       "`./buildnativeoperations.sh` does",
                       nd_last_error());
    }
    bool started = nd_onednn.engine_create(&nd_onednn.engine, dnnl_cpu, 0) == dnnl_success &&
                   nd_onednn.primitive_attr_create(&nd_onednn.attributes) == dnnl_success &&
                   nd_onednn.primitive_attr_set_scratchpad_mode(
                       nd_onednn.attributes, dnnl_scratchpad_mode_user) == dnnl_success;
    return started ? ND_OK : nd_fail(ND_UNAVAILABLE, "oneDNN has no engine for this CPU");
}

nd_status nd_onednn_load(void) {
    static nd_once once = ND_ONCE;
    return nd_once_run(&once, start);
}

/* `action` is what was to be done to a primitive, such as "run". */
static nd_status status_of(dnnl_status_t status, const char *action) {
    if (status == dnnl_success) {
        return ND_OK;
    }
    if (status == dnnl_out_of_memory) {
        return nd_fail(ND_OUT_OF_MEMORY, "oneDNN has no memory to %s a primitive", action);
    }
    return nd_fail(ND_DEVICE_ERROR, "oneDNN could not %s a primitive (status %d)", action,
                   (int)status);
}

/* ---- Stating a problem ---- */

bool nd_onednn_describe_image(const nd_tensor *image, nd_onednn_operand *operand) {
    operand->rank = image->rank;
    nd_strides_in_order(image->rank, image->shape, nd_channels_last(image->rank), operand->strides);
    for (int axis = 0; axis < image->rank; axis++) {
        operand->shape[axis] = image->shape[axis];
    }
    return nd_is_dense_image(image);
}

double nd_onednn_count(const nd_onednn_operand *operand) {
    double count = 1;
    for (int axis = 0; axis < operand->rank; axis++) {
        count *= (double)operand->shape[axis];
    }
    return count;
}

nd_onednn_window nd_onednn_window_of(const nd_window *window) {
    nd_onednn_window counted = {0};
    for (int axis = 0; axis < ND_MAX_SPATIAL; axis++) {
        counted.size[axis] = window->size[axis];
        counted.stride[axis] = window->stride[axis];
        counted.gap[axis] = window->dilation[axis] - 1;
        counted.before[axis] = window->pad_before[axis];
        counted.after[axis] = window->pad_after[axis];
    }
    return counted;
}

/* ---- Building a plan ---- */

/* The layout that a primitive wants for a DNNL_ARG_. */
static const_dnnl_memory_desc_t layout_of(const_dnnl_primitive_desc_t descriptor, int argument) {
    return nd_onednn.primitive_desc_query_md(descriptor, dnnl_query_exec_arg_md, argument);
}

/* Appends a step, and makes room in each slot that it uses. */
static void append(nd_onednn_plan *plan, step added) {
    added.arguments[SLOT_SCRATCHPAD] = DNNL_ARG_SCRATCHPAD;
    for (int slot = ND_ONEDNN_OPERANDS; slot < SLOT_COUNT; slot++) {
        if (added.arguments[slot] == 0) {
            continue;
        }
        size_t size =
            nd_onednn.memory_desc_get_size(layout_of(added.descriptor, added.arguments[slot]));
        if (size == 0) {
            added.arguments[slot] = 0;
        } else if (size > plan->sizes[slot]) {
            plan->sizes[slot] = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        }
    }
    plan->steps[plan->step_count++] = added;
}

static dnnl_status_t hash_layout(const_dnnl_memory_desc_t layout, uint64_t *hash) {
    size_t size = 0;
    dnnl_status_t status = nd_onednn.memory_desc_get_blob(NULL, &size, layout);
    uint8_t *blob = status == dnnl_success ? calloc(size, 1) : NULL;
    if (blob == NULL) {
        return status == dnnl_success ? dnnl_out_of_memory : status;
    }
    status = nd_onednn.memory_desc_get_blob(blob, &size, layout);
    *hash = nd_hash_bytes(blob, size);
    free(blob);
    return status;
}

/* Appends the reorder between an operand and its copy in the layout `chosen`. */
static dnnl_status_t append_reorder(nd_onednn_plan *plan, int operand,
                                    const_dnnl_memory_desc_t chosen) {
    bool is_output = operand == ND_SLOT_OUTPUT;
    const_dnnl_memory_desc_t given = plan->layouts.given[operand];
    step reorder = {0};
    reorder.arguments[operand] = is_output ? DNNL_ARG_TO : DNNL_ARG_FROM;
    reorder.arguments[SLOT_REORDERED + operand] = is_output ? DNNL_ARG_FROM : DNNL_ARG_TO;
    dnnl_status_t status = nd_onednn.reorder_primitive_desc_create(
        &reorder.descriptor, is_output ? chosen : given, nd_onednn.engine,
        is_output ? given : chosen, nd_onednn.engine, nd_onednn.attributes);
    if (status != dnnl_success) {
        return status;
    }
    append(plan, reorder);
    if (operand != ND_SLOT_SECOND) {
        return status;
    }
    plan->packing = &plan->steps[plan->step_count - 1];
    return hash_layout(chosen, &plan->packed_layout);
}

/* Moves a descriptor on to its first implementation that is fit, and not a reference. */
static dnnl_status_t choose(const nd_onednn_problem *problem, dnnl_primitive_desc_t descriptor) {
    dnnl_status_t status = dnnl_success;
    while (status == dnnl_success) {
        const char *name = NULL;
        status =
            nd_onednn.primitive_desc_query(descriptor, dnnl_query_impl_info_str, 0, (void *)&name);
        if (status != dnnl_success || (strstr(name, "ref") == NULL &&
                                       !(problem->is_unfit && problem->is_unfit(problem, name)))) {
            break;
        }
        status = nd_onednn.primitive_desc_next_impl(descriptor);
    }
    /* What oneDNN offers depends on the threads. If a problem was accepted, the last will do. */
    bool must_run = problem->threads != ONLY_ASKING;
    return status == dnnl_last_impl_reached && must_run ? dnnl_success : status;
}

dnnl_status_t nd_onednn_add(nd_onednn_plan *plan, dnnl_primitive_desc_t descriptor,
                            const int arguments[ND_ONEDNN_SLOTS]) {
    step added = {.descriptor = descriptor};
    memcpy(added.arguments, arguments, ND_ONEDNN_SLOTS * sizeof(int));
    dnnl_status_t status = choose(&plan->problem, descriptor);
    for (int operand = 0; operand < ND_ONEDNN_OPERANDS && status == dnnl_success; operand++) {
        if (arguments[operand] == 0) {
            continue;
        }
        const_dnnl_memory_desc_t chosen = layout_of(descriptor, arguments[operand]);
        if (!nd_onednn.memory_desc_equal(chosen, plan->layouts.given[operand])) {
            added.arguments[operand] = 0;
            added.arguments[SLOT_REORDERED + operand] = arguments[operand];
            status = operand == ND_SLOT_OUTPUT ? status : append_reorder(plan, operand, chosen);
        }
    }
    if (status != dnnl_success) {
        nd_onednn.primitive_desc_destroy(descriptor);
        return status;
    }
    append(plan, added);
    int output = added.arguments[SLOT_REORDERED + ND_SLOT_OUTPUT];
    return output == 0 ? status
                       : append_reorder(plan, ND_SLOT_OUTPUT, layout_of(descriptor, output));
}

static dnnl_status_t describe_operands(const nd_onednn_problem *problem,
                                       nd_onednn_layouts *layouts) {
    static const dnnl_data_type_t types[ND_DTYPE_COUNT] = {
        [ND_FLOAT16] = dnnl_f16, [ND_BFLOAT16] = dnnl_bf16, [ND_FLOAT32] = dnnl_f32};
    dnnl_data_type_t type = types[problem->dtype];
    dnnl_status_t status = dnnl_success;
    for (int index = 0; index < ND_ONEDNN_OPERANDS && status == dnnl_success; index++) {
        const nd_onednn_operand *operand = &problem->operands[index];
        status = nd_onednn.memory_desc_create_with_strides(
            &layouts->given[index], (int)operand->rank, operand->shape, type, operand->strides);
        if (status == dnnl_success) {
            status =
                nd_onednn.memory_desc_create_with_tag(&layouts->any[index], (int)operand->rank,
                                                      operand->shape, type, dnnl_format_tag_any);
        }
    }
    return status;
}

static void destroy_plan(void *object) {
    nd_onednn_plan *plan = object;
    if (plan == NULL) {
        return;
    }
    for (int index = 0; index < plan->step_count; index++) {
        nd_onednn.primitive_destroy(plan->steps[index].primitive);
        nd_onednn.primitive_desc_destroy(plan->steps[index].descriptor);
    }
    for (int index = 0; index < ND_ONEDNN_OPERANDS; index++) {
        nd_onednn.memory_desc_destroy(plan->layouts.given[index]);
        nd_onednn.memory_desc_destroy(plan->layouts.any[index]);
    }
    free(plan);
}

/* For a problem that is only asked about, the plan NULL is the answer "no". */
static nd_status build_plan(const void *key, size_t key_size, void **object) {
    nd_onednn_plan *plan = calloc(1, sizeof *plan);
    if (plan == NULL) {
        return status_of(dnnl_out_of_memory, "build");
    }
    const nd_onednn_problem *problem = memcpy(&plan->problem, key, key_size);
    dnnl_status_t status = describe_operands(problem, &plan->layouts);
    if (status == dnnl_success) {
        status = problem->compose(problem, &plan->layouts, plan);
    }
    bool runs = problem->threads != ONLY_ASKING;
    for (int index = 0; runs && index < plan->step_count && status == dnnl_success; index++) {
        step *current = &plan->steps[index];
        status = nd_onednn.primitive_create(&current->primitive, current->descriptor);
    }
    if (status != dnnl_success) {
        destroy_plan(plan);
        plan = NULL;
    }
    *object = plan;
    return runs || status == dnnl_out_of_memory ? status_of(status, "build") : ND_OK;
}

static nd_cache plans = ND_CACHE(MOST_PLANS, build_plan, destroy_plan);

static nd_onednn_task start_task(const nd_launch *launch) {
    return (nd_onednn_task){.data = {launch->inputs[0].data,
                                     launch->inputs[launch->input_count - 1].data,
                                     launch->outputs[0].data}};
}

nd_onednn_task nd_onednn_task_of(const nd_launch *launch, nd_onednn_statement *state) {
    nd_onednn_task task = start_task(launch);
    state(launch, &task);
    return task;
}

bool nd_onednn_accepts(const nd_launch *launch, nd_onednn_statement *state) {
    nd_onednn_task task = start_task(launch);
    if (launch->device != ND_CPU || !state(launch, &task)) {
        return false;
    }
    nd_onednn_problem *problem = &task.problem;
    problem->threads = ONLY_ASKING;
    nd_cache_entry *entry = NULL;
    if (problem->dtype == ND_FLOAT64 || nd_onednn_load() != ND_OK ||
        nd_cache_acquire(&plans, problem, sizeof *problem, &entry) != ND_OK) {
        return false;
    }
    bool solves = nd_cache_object(entry) != NULL;
    nd_cache_release(&plans, entry);
    return solves;
}

/* ---- Running a plan ---- */

/* A plan with memory for each of its slots. */
typedef struct job {
    const nd_onednn_plan *plan;
    dnnl_stream_t stream;
    void *slots[SLOT_COUNT];
} job;

static nd_status run_step(const job *bound, const step *current) {
    dnnl_exec_arg_t given[SLOT_COUNT] = {{0}};
    int count = 0;
    dnnl_status_t status = dnnl_success;
    for (int slot = 0; slot < SLOT_COUNT && status == dnnl_success; slot++) {
        int argument = current->arguments[slot];
        if (argument != 0) {
            given[count] = (dnnl_exec_arg_t){.arg = argument};
            status = nd_onednn.memory_create(&given[count++].memory,
                                             layout_of(current->descriptor, argument),
                                             nd_onednn.engine, bound->slots[slot]);
        }
    }
    if (status == dnnl_success) {
        status = nd_onednn.primitive_execute(current->primitive, bound->stream, count, given);
    }
    if (status == dnnl_success) {
        status = nd_onednn.stream_wait(bound->stream);
    }
    for (int index = 0; index < count; index++) {
        nd_onednn.memory_destroy(given[index].memory);
    }
    return status_of(status, "run");
}

static nd_status pack(const void *context, void *packed) {
    job bound = *(const job *)context;
    bound.slots[SLOT_PACKED] = packed;
    return run_step(&bound, bound.plan->packing);
}

static nd_status run_steps(job *bound, const nd_tensor *weights) {
    const nd_onednn_plan *plan = bound->plan;
    nd_packing *kept = NULL;
    if (weights != NULL && plan->packing != NULL) {
        kept = nd_packing_acquire(
            weights, &(nd_packer){pack, bound, plan->packed_layout, plan->sizes[SLOT_PACKED]});
    }
    if (kept != NULL) {
        bound->slots[SLOT_PACKED] = nd_packing_data(kept);
    }
    nd_status status = ND_OK;
    for (int index = 0; index < plan->step_count && status == ND_OK; index++) {
        if (kept == NULL || &plan->steps[index] != plan->packing) {
            status = run_step(bound, &plan->steps[index]);
        }
    }
    nd_packing_release(kept);
    return status;
}

static nd_status run_plan(const nd_onednn_plan *plan, void *const *data, const nd_tensor *weights) {
    size_t bytes = ALIGNMENT;
    for (int slot = ND_ONEDNN_OPERANDS; slot < SLOT_COUNT; slot++) {
        bytes += plan->sizes[slot];
    }
    void *block = NULL;
    ND_TRY(nd_memory_allocate(ND_CPU, bytes, &block));
    job bound = {.plan = plan};
    char *next = block;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        bound.slots[slot] = slot < ND_ONEDNN_OPERANDS ? data[slot] : next;
        next += plan->sizes[slot];
    }
    nd_status status = status_of(
        nd_onednn.stream_create(&bound.stream, nd_onednn.engine, dnnl_stream_default_flags), "run");
    if (status == ND_OK) {
        status = run_steps(&bound, weights);
    }
    nd_onednn.stream_destroy(bound.stream);
    nd_memory_free(ND_CPU, bytes, block);
    return status;
}

nd_status nd_onednn_run(nd_onednn_task task) {
    nd_onednn_problem *problem = &task.problem;
    /* A primitive divides its work among the threads that there are when it is built. */
    problem->threads = nd_team_acquire(task.work);
    nd_cache_entry *entry = NULL;
    nd_status status = nd_cache_acquire(&plans, problem, sizeof *problem, &entry);
    if (status == ND_OK) {
        status = run_plan(nd_cache_object(entry), task.data, task.weights);
        nd_cache_release(&plans, entry);
    }
    nd_team_release(problem->threads);
    return status;
}
