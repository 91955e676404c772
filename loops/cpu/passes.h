/* Turns a loop's program into passes over a tile. */
#ifndef ND_LOOPS_CPU_PASSES_H
#define ND_LOOPS_CPU_PASSES_H

#include "loops/cpu/tile_plan.h"

/* A program as it will be run. An instruction may have taken in the one that gave its argument,
 * which is then read by none. */
typedef struct nd_operation {
    uint8_t action;
    uint8_t dtype;
    uint8_t detail;
    uint8_t arity;
    uint8_t arguments[3];
    uint8_t readers;
    uint8_t last_reader;
    int8_t store;          /* an operand that it is stored in as it is, or -1 */
    nd_strip *strip;       /* that computes it, or that narrows it for a store */
    const nd_folds *folds; /* that take its argument into its totals, if it accumulates */
} nd_operation;

/* Chooses each instruction's strip. */
void nd_choose_operations(const nd_loop *loop, nd_operation *operations);

/* Fills in the passes and the registers of a plan that has its walk and extents. */
void nd_make_passes(nd_tile_plan *plan, const nd_loop *loop, const nd_operation *operations);

static inline int nd_element_size(nd_dtype dtype) {
#define ND_SIZE_ENTRY(dtype, name, stored, ...) [dtype] = sizeof(stored),
    static const uint8_t sizes[ND_DTYPE_COUNT] = {ND_DTYPES(ND_SIZE_ENTRY)};
#undef ND_SIZE_ENTRY
    return sizes[dtype];
}

#endif
