/* Runs a loop on a GPU: packs its kernel's parameters, and folds a split reduction's parts. */
#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "loops/cuda/walk.h"

enum {
    MAX_WORDS = ND_MAX_PARAMETER_SIZE / 8
};

/* The words of nd_parameters in points.cuh. The list has room for the largest loop. */
typedef struct word_list {
    int count;
    uint64_t words[2 * MAX_WORDS];
} word_list;

static void add(word_list *list, uint64_t word) {
    list->words[list->count++] = word;
}

/* The multiplier and shift with which n / divisor is (high 32 bits of n * multiplier + n) >> shift,
 * for n below 2^31 (Granlund and Montgomery, 1994). */
static uint64_t divider(uint64_t divisor) {
    uint64_t shift = divisor > 1 ? 64 - (uint64_t)__builtin_clzll(divisor - 1) : 0;
    uint64_t multiplier = ((((uint64_t)1 << shift) - divisor) << 32) / divisor + 1;
    return shift << 32 | multiplier;
}

static void pack(nd_device device, const nd_loop *loop, const nd_cuda_walk *walk, void *partials,
                 word_list *list) {
    list->count = 0;
    add(list, (uint64_t)walk->kept_count);
    add(list, (uint64_t)walk->reduced_count);
    add(list, (uint64_t)walk->team);
    add(list, (uintptr_t)partials);
    add(list, walk->folds_partials ? (uintptr_t)nd_gpu_counters(device) : 0);
    for (int i = 0; i < loop->operand_count; i++) {
        const nd_operand *operand = &loop->operands[i];
        add(list, operand->data != NULL ? (uintptr_t)operand->data : (uint64_t)operand->start);
    }
    for (int i = 0; i < loop->constant_count; i++) {
        add(list, loop->constants[i].uint64);
    }
    for (int position = 0; position < loop->rank; position++) {
        int axis = walk->axes[position];
        add(list, (uint64_t)loop->shape[axis]);
        add(list, walk->structure.wide ? 0 : divider((uint64_t)loop->shape[axis]));
        for (int i = 0; i < loop->operand_count; i++) {
            add(list, (uint64_t)loop->operands[i].strides[axis]);
        }
    }
}

static nd_status launch(nd_device device, const nd_loop *loop, const nd_cuda_walk *walk,
                        void *partials) {
    word_list list;
    pack(device, loop, walk, partials, &list);
    if (list.count > MAX_WORDS) {
        return nd_fail(ND_INVALID_ARGUMENT,
                       "%d arrays of shape %s have too many separate axes for one GPU kernel",
                       loop->operand_count, nd_format_shape(loop->rank, loop->shape).text);
    }
    size_t size =
        offsetof(nd_cuda_walk_structure, program) + (size_t)loop->length * sizeof *loop->program;
    return nd_cuda_launch_generated(
        device, nd_cuda_walk_write, (nd_bytes){&walk->structure, size}, &walk->grid,
        (nd_bytes){list.words, (size_t)list.count * sizeof *list.words});
}

/* Reduces the partial results, which lie as [rows of blocks, kept axes...], into the output. A loop
 * with no axis to spare for the rows would have had no reduced axis to split. */
static nd_status fold_partials(nd_device device, const nd_loop *loop, const nd_cuda_walk *first,
                               void *partials) {
    uint8_t dtype = (uint8_t)nd_cuda_walk_total_type(&first->structure);
    const nd_operand *output = &loop->operands[loop->program[loop->length - 1].detail];
    nd_loop second = {.rank = 1 + first->structure.kept_rank,
                      .operand_count = 2,
                      .length = 2,
                      .reducer = loop->reducer,
                      .shape = {first->grid.blocks[1]},
                      .program = {{ND_LOAD, dtype, 0, {0}}, {ND_ACCUMULATE, dtype, 1, {0}}},
                      .operands = {{.data = partials, .dtype = dtype},
                                   {.data = output->data, .dtype = output->dtype}}};
    for (int axis = 1; axis < second.rank; axis++) {
        second.shape[axis] = loop->shape[first->axes[axis - 1]];
        second.operands[1].strides[axis] = output->strides[first->axes[axis - 1]];
    }
    nd_dense_strides(second.rank, second.shape, 'c', second.operands[0].strides);
    nd_cuda_walk walk;
    nd_cuda_walk_choose(&second, 0, &walk);
    return launch(device, &second, &walk, NULL);
}

nd_status nd_cuda_run_loop(nd_device device, const nd_loop *loop) {
    ND_TRY(nd_gpu_use(device));
    nd_cuda_walk walk;
    nd_cuda_walk_choose(loop, nd_gpu_describe(device)->multiprocessors, &walk);
    if (walk.grid.blocks[1] <= 1) {
        return launch(device, loop, &walk, NULL);
    }
    size_t bytes = (size_t)(walk.grid.blocks[1] * walk.kept_count) *
                   nd_dtype_size(nd_cuda_walk_total_type(&walk.structure));
    void *partials = NULL;
    ND_TRY(nd_memory_allocate(device, bytes, &partials));
    nd_status status = launch(device, loop, &walk, partials);
    if (status == ND_OK && !walk.folds_partials) {
        status = fold_partials(device, loop, &walk, partials);
    }
    nd_memory_free(device, bytes, partials);
    return status;
}
