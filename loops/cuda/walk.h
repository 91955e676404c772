/* Chooses how a GPU walks a loop: which kernel, and on what grid. */
#ifndef ND_LOOPS_CUDA_WALK_H
#define ND_LOOPS_CUDA_WALK_H

#include "loops/cuda/launch.h"
#include "loops/loop.h"

typedef enum nd_cuda_walk_kind {
    ND_CUDA_MAP,
    ND_CUDA_TILES,
    ND_CUDA_ROWS,
    ND_CUDA_INNER_REDUCTION, /* the fastest axis is reduced */
    ND_CUDA_OUTER_REDUCTION
} nd_cuda_walk_kind;

/* All that decides a kernel's text. It holds no size, address or constant. The .cuh files say what
 * the walks do with it. */
typedef struct nd_cuda_walk_structure {
    uint16_t threads;
    uint16_t repeated;   /* operands, one bit each, that give a vector's lanes one element */
    uint16_t transposed; /* operands that pass through a tile */
    uint16_t per_row;    /* operands that are stored once for each row */
    uint8_t kind;
    uint8_t wide; /* indices need 64 bits */
    uint8_t vector;
    uint8_t groups;
    uint8_t side; /* of a tile */
    uint8_t rank;
    uint8_t kept_rank;
    uint8_t reducer;
    uint8_t operand_count;
    uint8_t constant_count;
    uint8_t length;
    uint8_t dtypes[ND_MAX_OPERANDS];
    nd_instruction program[ND_MAX_INSTRUCTIONS];
} nd_cuda_walk_structure;

typedef struct nd_cuda_walk {
    nd_cuda_walk_structure structure;
    nd_cuda_grid grid;     /* a reduction with more than one row of blocks leaves partial results */
    int axes[ND_MAX_RANK]; /* the loop's axes in the kernel's order */
    int64_t kept_count;
    int64_t reduced_count;
    int64_t team;
    bool folds_partials; /* its last block does, so that no second launch has to */
} nd_cuda_walk;

/* With `multiprocessors` 0, a reduction is never split. */
void nd_cuda_walk_choose(const nd_loop *loop, int multiprocessors, nd_cuda_walk *walk);

/* The type in which a reduction keeps its totals and its partial results. */
nd_dtype nd_cuda_walk_total_type(const nd_cuda_walk_structure *structure);

/* The nd_cuda_writer for an nd_cuda_walk_structure. */
const char *nd_cuda_walk_write(const void *structure, nd_cuda_source *source);

#endif
