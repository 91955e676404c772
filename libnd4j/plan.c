/* Runs a plan: finds its regions, takes its steps, and hands out its results. */
#include "helpers/memory.h"
#include "helpers/status.h"
#include "libnd4j/failure.h"
#include "libnd4j/plan_state.h"
#include "libnd4j/queue.h"

#include <stdlib.h>

enum {
    REGIONS_ON_STACK = 16,
    BYTES_ON_STACK = 2048,
    BYTES_OF_A_STEP = 1024
};

typedef struct run {
    const nd_plan *plan;
    const nd_array *const *arrays;
    nd_array_list *results;
    char **bases;       /* of the regions */
    nd_tensor *tensors; /* room for any kernel's */
    char *stack;        /* for few temporaries on the host */
} run;

static bool is_on_stack(const nd_region *region) {
    return region->device == ND_CPU && region->bytes <= BYTES_ON_STACK;
}

static bool is_overwritten(const nd_region *region, const nd_storage *storage) {
    return !region->needs_contents && region->bytes == storage->bytes;
}

/* Whether no parameter has queued work to wait for, or a failure to report. */
static bool is_unhindered(const nd_plan *plan, const nd_array *const *arrays) {
    for (int i = 0; i < plan->region_count; i++) {
        const nd_region *region = &plan->regions[i];
        nd_storage *storage =
            region->kind == ND_REGION_PARAMETER ? arrays[region->index]->storage : NULL;
        if (storage != NULL &&
            (nd_conflicts(storage, region->written) != 0 || nd_has_failed(storage))) {
            return false;
        }
    }
    return true;
}

static nd_status find_parameter(const nd_region *region, const nd_array *array, void **memory) {
    nd_storage *storage = array->storage;
    if (storage == NULL) {
        *memory = (void *)&array->constant;
        return ND_OK;
    }
    ND_TRY(nd_storage_locate(storage, region->device, !is_overwritten(region, storage), memory));
    *memory =
        (char *)*memory + array->offset * (int64_t)nd_dtype_size(array->dtype) + region->start;
    return ND_OK;
}

static nd_status find_region(const run *r, const nd_region *region, void **memory) {
    switch (region->kind) {
    case ND_REGION_PARAMETER:
        return find_parameter(region, r->arrays[region->index], memory);
    case ND_REGION_RESULT: /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has one */
        return nd_storage_locate(r->results->arrays[region->index]->storage, region->device, false,
                                 memory);
    case ND_REGION_CONSTANT:
        return nd_storage_locate(region->constant, region->device, true, memory);
    default:
        *memory = r->stack;
        return is_on_stack(region) ? ND_OK
                                   : nd_memory_allocate(region->device, region->bytes, memory);
    }
}

static nd_status make_results(const nd_array_list *described, nd_array_list *results) {
    results->arrays = malloc((size_t)described->count * sizeof(nd_array *));
    if (results->arrays == NULL) {
        return ND_OUT_OF_MEMORY;
    }
    for (; results->count < described->count; results->count++) {
        nd_array *result = NULL;
        ND_TRY(nd_array_keep(described->arrays[results->count], &result));
        results->arrays[results->count] = result;
        size_t bytes = (size_t)result->count * nd_dtype_size(result->dtype);
        if (bytes > 0 && nd_storage_create_unchecked(bytes, &result->storage) != ND_OK) {
            results->count++;
            return ND_OUT_OF_MEMORY;
        }
    }
    return ND_OK;
}

static void *address_of(const run *r, nd_place place) {
    return place.region < 0 ? NULL : r->bases[place.region] + place.offset;
}

static struct nd_packings *packings_of(const run *r, nd_place place) {
    const nd_region *region = place.region >= 0 ? &r->plan->regions[place.region] : NULL;
    if (region == NULL || region->written) {
        return NULL;
    }
    nd_storage *storage =
        region->kind == ND_REGION_PARAMETER ? r->arrays[region->index]->storage : region->constant;
    return storage != NULL ? nd_storage_packings(storage) : NULL;
}

static nd_status take_step(const run *r, const nd_plan_step *step) {
    if (step->loop != NULL) {
        void *data[ND_MAX_OPERANDS];
        for (int i = 0; i < step->count; i++) {
            data[i] = address_of(r, step->places[i]);
        }
        return nd_prepared_run(step->loop, data);
    }
    nd_launch launch = step->launch;
    for (int i = 0; i < step->count; i++) {
        r->tensors[i] = launch.outputs[i];
        r->tensors[i].data = address_of(r, step->places[i]);
        r->tensors[i].packings = packings_of(r, step->places[i]);
    }
    launch.outputs = r->tensors;
    launch.inputs = r->tensors + launch.output_count;
    return step->kernel->run(&launch);
}

static nd_storage *written_storage(const run *r, const nd_region *region) {
    if (!region->written) {
        return NULL;
    }
    return region->kind == ND_REGION_RESULT ? r->results->arrays[region->index]->storage
                                            : r->arrays[region->index]->storage;
}

/* What the steps wrote before one failed is neither the old contents nor the new. */
static nd_status poison_writes(const run *r, const char *op, nd_status status) {
    nd_failure *failure = nd_failure_create(op, status);
    for (int i = 0; i < r->plan->region_count; i++) {
        nd_storage *storage = written_storage(r, &r->plan->regions[i]);
        if (storage != NULL) {
            nd_failure_spread(failure, storage, true);
        }
    }
    status = nd_failure_describe(failure);
    nd_failure_release(failure);
    return status;
}

static nd_status take_every_step(const void *context) {
    const run *r = context;
    for (int i = 0; i < r->plan->step_count; i++) {
        ND_TRY(take_step(r, &r->plan->steps[i]));
    }
    return ND_OK;
}

static bool take_steps(const run *r, nd_status *status) {
    const nd_plan *plan = r->plan;
    nd_observer *observer = nd_step_observer;
    if (plan->replays != NULL && observer == NULL) {
        nd_gpu_work work = {take_every_step, r, (void *const *)r->bases};
        return nd_replays_run(plan->replays, work) == ND_OK;
    }
    for (int i = 0; i < plan->step_count; i++) {
        const nd_plan_step *step = &plan->steps[i];
        if (observer != NULL) {
            observer->before(observer, step->label.device);
        }
        nd_status taken = take_step(r, step);
        if (observer != NULL) {
            observer->after(observer, &step->label);
        }
        if (taken != ND_OK) {
            if (i > plan->first_write) {
                *status = poison_writes(r, step->label.ops[0], taken);
            }
            return i > plan->first_write;
        }
    }
    return true;
}

static void note_writes(const run *r) {
    for (int i = 0; i < r->plan->region_count; i++) {
        nd_storage *storage = written_storage(r, &r->plan->regions[i]);
        if (storage != NULL) {
            nd_storage_written(storage, r->plan->regions[i].device, false);
        }
    }
}

static bool find_regions_and_run(const run *r, nd_status *status) {
    const nd_plan *plan = r->plan;
    int found = 0;
    while (found < plan->region_count &&
           find_region(r, &plan->regions[found], (void **)&r->bases[found]) == ND_OK) {
        found++;
    }
    bool dealt_with = found == plan->region_count && take_steps(r, status);
    if (dealt_with && *status == ND_OK) {
        note_writes(r);
    }
    for (int i = 0; i < found; i++) {
        const nd_region *region = &plan->regions[i];
        if (region->kind == ND_REGION_TEMPORARIES && !is_on_stack(region)) {
            nd_memory_free(region->device, region->bytes, r->bases[i]);
        }
    }
    return dealt_with;
}

bool nd_plan_run(const nd_plan *plan, const nd_array *const *arrays, nd_array_list *results,
                 nd_status *status) {
    if (!is_unhindered(plan, arrays)) {
        return false;
    }
    _Alignas(64) char stack[BYTES_ON_STACK];
    char *bases[REGIONS_ON_STACK];
    nd_tensor tensors[ND_MAX_OPERANDS];
    nd_array_list made = {0};
    run r = {plan, arrays, &made, bases, tensors, stack};
    void *lists = NULL;
    size_t list_bytes =
        (size_t)plan->most_operands * sizeof *tensors + (size_t)plan->region_count * sizeof *bases;
    if (plan->region_count > REGIONS_ON_STACK || plan->most_operands > ND_MAX_OPERANDS) {
        if (nd_memory_allocate(ND_CPU, list_bytes, &lists) != ND_OK) {
            return false;
        }
        r.tensors = lists;
        r.bases = (char **)(r.tensors + plan->most_operands);
    }
    *status = ND_OK;
    bool dealt_with = (plan->results.count == 0 || make_results(&plan->results, &made) == ND_OK) &&
                      find_regions_and_run(&r, status);
    if (made.arrays != NULL && (!dealt_with || *status != ND_OK || results == NULL)) {
        nd_array_list_free(&made);
    }
    if (results != NULL) {
        *results = made;
    }
    if (lists != NULL) {
        nd_memory_free(ND_CPU, list_bytes, lists);
    }
    return dealt_with;
}

size_t nd_plan_bytes(const nd_plan *plan) {
    size_t bytes = 0;
    for (int i = 0; i < plan->step_count; i++) {
        bytes += BYTES_OF_A_STEP + plan->steps[i].launch.settings_size;
    }
    for (int i = 0; i < plan->region_count; i++) {
        const nd_storage *constant = plan->regions[i].constant;
        bytes += constant != NULL && constant->owners == 0 ? constant->bytes : 0;
    }
    return bytes;
}

void nd_plan_free(nd_plan *plan) {
    if (plan == NULL) {
        return;
    }
    for (int i = 0; i < plan->step_count; i++) {
        if (plan->steps[i].loop != NULL) {
            nd_prepared_free(plan->steps[i].loop);
        }
        free(plan->steps[i].places);
    }
    for (int i = 0; i < plan->region_count; i++) {
        if (plan->regions[i].constant != NULL) {
            nd_storage_unreference(plan->regions[i].constant);
        }
    }
    nd_replays_free(plan->replays);
    nd_array_list_free(&plan->results);
    free(plan->regions);
    free(plan->steps);
    free(plan);
}
