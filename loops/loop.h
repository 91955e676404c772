/* The map and reduce families. A loop runs one small program at each point of an index space.
 *
 * Transform, scalar, pairwise, broadcast, cast, copy, gather and random kernels are all such
 * programs, and so is any fused chain of them. A program that ends in ND_ACCUMULATE is a reduction.
 * The points may be visited in any order: the planner sees to it that operands which overlap do so
 * only at the same point, and there the program's order holds.
 *
 * On a GPU, a program may instead fold rows of up to ND_LONGEST_ROW points on its way, and go on
 * with their totals. It may then also store one value for each row. */
#ifndef ND_LOOPS_LOOP_H
#define ND_LOOPS_LOOP_H

#include "helpers/dtype.h"
#include "loops/formula.h"

enum {
    ND_MAX_OPERANDS = 16,
    ND_MAX_CONSTANTS = 32,
    ND_MAX_INSTRUCTIONS = 128,
    ND_LONGEST_ROW = 1 << 14
};

/* Each instruction yields one value of a compute type, named by the instruction's position. */
typedef enum nd_action {
    ND_LOAD,      /* operand `detail` at this point, widened */
    ND_FETCH,     /* the same, from as many elements further on as the int64 argument says */
    ND_INDEX,     /* the int64 offset of this point in operand `detail`, plus its `start` */
    ND_CONSTANT,  /* constant `detail` */
    ND_APPLY,     /* formula `detail` of its arguments, which have this instruction's type */
    ND_CAST,      /* the argument, from another compute type */
    ND_ROUND,     /* the argument narrowed to the storage type `detail`, and widened again */
    ND_STORE,     /* narrows the argument into operand `detail`; a bool takes any type's 0 or 1 */
    ND_FOLD_ROW,  /* the argument, folded along the axes on which index `detail` has stride 0 */
    ND_ACCUMULATE /* folds the argument into operand `detail` with the reducer; they come last */
} nd_action;

/* Unused arguments are zero, so equal programs have equal bytes. ND_FOLD_ROW's second is its
 * reducer. */
typedef struct nd_instruction {
    uint8_t action;
    uint8_t dtype;
    uint8_t detail;
    uint8_t arguments[3];
} nd_instruction;

/* Maximum and minimum give NaN if any value is NaN. A float sum is accumulated pairwise or in a
 * wider type. The order of folding depends only on the loop, so a result repeats its bits. */
typedef enum nd_reducer {
    ND_SUM,
    ND_PRODUCT,
    ND_MAXIMUM,
    ND_MINIMUM
} nd_reducer;

/* The type in which values of a compute type are folded. */
static inline nd_dtype nd_total_type(nd_reducer reducer, nd_dtype dtype) {
    return dtype == ND_FLOAT32 && (reducer == ND_SUM || reducer == ND_PRODUCT) ? ND_FLOAT64 : dtype;
}

/* The value of a compute type that a fold starts from. */
nd_scalar nd_reducer_identity(nd_reducer reducer, nd_dtype dtype);

typedef struct nd_operand {
    void *data;    /* the element at the first point; NULL for an index */
    int64_t start; /* an index's value at the first point */
    nd_dtype dtype;
    int64_t strides[ND_MAX_RANK];
} nd_operand;

/* The operand of ND_ACCUMULATE has stride 0 on the axes that are reduced, and is overwritten. A
 * loop for the CPU may have several, which reduce the same axes. */
typedef struct nd_loop {
    int rank;
    int operand_count;
    int constant_count;
    int length;
    nd_reducer reducer;
    int64_t shape[ND_MAX_RANK]; /* no size is 0 */
    nd_instruction program[ND_MAX_INSTRUCTIONS];
    nd_scalar constants[ND_MAX_CONSTANTS];
    nd_operand operands[ND_MAX_OPERANDS];
} nd_loop;

static inline bool nd_loop_reduces(const nd_loop *loop) {
    return loop->program[loop->length - 1].action == ND_ACCUMULATE;
}

/* How many of an instruction's arguments are in use. */
int nd_instruction_arity(const nd_instruction *instruction);

/* Drops axes of size 1, sorts the rest so that the last is the fastest in memory for most operands,
 * and merges neighbours where every operand allows it. At least one axis remains. */
void nd_loop_simplify(nd_loop *loop);

/* Simplifies the loop and runs it on the device that holds its operands. */
nd_status nd_loop_run(nd_device device, nd_loop *loop);

/* How each device walks a simplified loop. */
nd_status nd_cpu_run_loop(const nd_loop *loop);
nd_status nd_cuda_run_loop(nd_device device, const nd_loop *loop);

#endif
