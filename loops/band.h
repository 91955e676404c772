/* A band is a series of loops and kernels that the CPU runs block by block, so that each step finds
 * in the cache what the one before has made.
 *
 * Every step is cut along one axis into the same number of units, and what a step writes in one
 * unit no step touches in another. A thread takes a block of units through all the steps. A value
 * that is not needed after the band has no memory of its own. */
#ifndef ND_LOOPS_BAND_H
#define ND_LOOPS_BAND_H

#include "loops/kernel.h"
#include "loops/loop.h"

enum {
    ND_BAND_SCRATCH = -1,
    ND_BAND_NOWHERE = -2
};

/* Where the first element of a step's operand lies. */
typedef struct nd_band_place {
    int tensor;         /* of the launch, outputs first; or one of the two above */
    int64_t offset;     /* in bytes: from that tensor's first element, or from `unit_start` */
    int64_t unit_start; /* in the scratch: the bytes before it, for each unit of a block */
} nd_band_place;

typedef struct nd_band_step {
    const nd_kernel *kernel; /* NULL for a loop */
    int64_t extent;          /* of the axis that is cut, a multiple of the units */
    nd_band_place places[ND_MAX_OPERANDS];
    union {
        nd_loop loop; /* simplified, and cut along its first axis */
        struct {
            nd_cut cut;
            nd_precision precision;
            int count; /* of operands: one output, and then the inputs */
            struct {
                int rank;
                nd_dtype dtype;
                int64_t shape[ND_MAX_RANK];
                int64_t strides[ND_MAX_RANK];
            } tensors[ND_MOST_CUT_OPERANDS];
        } launch;
    };
} nd_band_step;

/* As a launch's settings, it is followed by its steps. */
typedef struct nd_band {
    int64_t units;
    int64_t block_units;  /* about how many a block should have */
    int64_t unit_scratch; /* in bytes */
    int64_t step_count;
} nd_band;

extern const nd_kernel nd_cpu_band;

/* How far an operand moves, in elements, from one position on the axis that is cut to the next. */
int64_t nd_band_stride(const nd_band_step *step, int operand);

#endif
