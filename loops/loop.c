/* Brings a loop to its simplest form, and hands it to a device. */
#include "loops/loop.h"

#include <math.h>
#include <stdlib.h>

int nd_instruction_arity(const nd_instruction *instruction) {
    switch ((nd_action)instruction->action) {
    case ND_LOAD:
    case ND_INDEX:
    case ND_CONSTANT:
        return 0;
    case ND_APPLY:
        return nd_formulas[instruction->detail].arity;
    default:
        return 1;
    }
}

nd_scalar nd_reducer_identity(nd_reducer reducer, nd_dtype dtype) {
    static const double identities[] = {
        [ND_SUM] = 0, [ND_PRODUCT] = 1, [ND_MAXIMUM] = -INFINITY, [ND_MINIMUM] = INFINITY};
    if (dtype == ND_UINT64 && reducer == ND_MAXIMUM) {
        return (nd_scalar){.uint64 = 0};
    }
    /* The cast saturates, so an infinity becomes an integer type's extreme. */
    return nd_scalar_cast((nd_scalar){.float64 = identities[reducer]}, ND_FLOAT64, dtype);
}

static void copy_axis(nd_loop *loop, int to, int from) {
    loop->shape[to] = loop->shape[from];
    for (int i = 0; i < loop->operand_count; i++) {
        loop->operands[i].strides[to] = loop->operands[i].strides[from];
    }
}

static void swap_axes(nd_loop *loop, int first, int second) {
    int64_t size = loop->shape[first];
    loop->shape[first] = loop->shape[second];
    loop->shape[second] = size;
    for (int i = 0; i < loop->operand_count; i++) {
        int64_t *strides = loop->operands[i].strides;
        int64_t stride = strides[first];
        strides[first] = strides[second];
        strides[second] = stride;
    }
}

/* Positive if more operands in memory have the smaller stride on `outer`, negative if more have it
 * on `inner`. A reduction's output is touched seldom, so it has no vote. */
static int votes_to_swap(const nd_loop *loop, int outer, int inner) {
    int unheard = nd_loop_reduces(loop) ? loop->program[loop->length - 1].detail : -1;
    int votes = 0;
    for (int i = 0; i < loop->operand_count; i++) {
        int64_t outer_stride = llabs(loop->operands[i].strides[outer]);
        int64_t inner_stride = llabs(loop->operands[i].strides[inner]);
        if (i != unheard && loop->operands[i].data != NULL && outer_stride != 0 &&
            inner_stride != 0) {
            votes += (outer_stride < inner_stride) - (outer_stride > inner_stride);
        }
    }
    return votes;
}

static void sort_axes(nd_loop *loop) {
    for (int axis = 1; axis < loop->rank; axis++) {
        int at = axis;
        for (int outer = axis - 1; outer >= 0; outer--) {
            int votes = votes_to_swap(loop, outer, at);
            if (votes < 0) {
                break;
            }
            if (votes > 0) {
                swap_axes(loop, outer, at);
                at = outer;
            }
        }
    }
}

static bool can_merge(const nd_loop *loop, int outer, int inner) {
    for (int i = 0; i < loop->operand_count; i++) {
        const int64_t *strides = loop->operands[i].strides;
        if (strides[outer] != strides[inner] * loop->shape[inner]) {
            return false;
        }
    }
    return true;
}

void nd_loop_simplify(nd_loop *loop) {
    int rank = 0;
    for (int axis = 0; axis < loop->rank; axis++) {
        if (loop->shape[axis] != 1) {
            copy_axis(loop, rank++, axis);
        }
    }
    if (rank == 0) {
        loop->rank = 1;
        loop->shape[0] = 1;
        for (int i = 0; i < loop->operand_count; i++) {
            loop->operands[i].strides[0] = 1;
        }
        return;
    }
    loop->rank = rank;
    sort_axes(loop);
    int last = 0;
    for (int axis = 1; axis < rank; axis++) {
        int64_t merged_size = can_merge(loop, last, axis) ? loop->shape[last--] : 1;
        copy_axis(loop, ++last, axis);
        loop->shape[last] *= merged_size;
    }
    loop->rank = last + 1;
}

nd_status nd_loop_run(nd_device device, nd_loop *loop) {
    nd_loop_simplify(loop);
    return device == ND_CPU ? nd_cpu_run_loop(loop) : nd_cuda_run_loop(device, loop);
}
