/* Runs a loop's program on one tile at a time, a strip for each instruction. Values pass between
 * strips through registers: packed tiles that stay in the L1 cache. An operand that already lies
 * like a register is read and written in place. */
#ifndef ND_LOOPS_CPU_TILE_H
#define ND_LOOPS_CPU_TILE_H

#include "loops/cpu/walk.h"

enum {
    ND_TILE_ELEMENTS = 1024,
    ND_REGISTER_FILE_BYTES = 24 << 10
};

/* Where an instruction's value is kept. */
typedef struct nd_home {
    int16_t slot;    /* its register */
    int8_t operand;  /* or else the operand that it lies in; -1 for none */
    bool persistent; /* its register is its own, so it lasts from tile to tile */
} nd_home;

/* What all threads share. */
typedef struct nd_tile_plan {
    const nd_strips *strips;
    nd_walk walk;
    double work; /* of the whole loop, for nd_parallel_for() */
    int register_bytes;
    nd_home homes[ND_MAX_INSTRUCTIONS];
    nd_spacing spacings[ND_MAX_OPERANDS];
    uint8_t sizes[ND_MAX_OPERANDS];
    bool packed[ND_MAX_OPERANDS]; /* it lies like a register */
} nd_tile_plan;

void nd_tile_plan_make(nd_tile_plan *plan, const nd_loop *loop);

/* One thread's state. */
typedef struct nd_tile_runner {
    _Alignas(64) char registers[ND_REGISTER_FILE_BYTES];
    const nd_tile_plan *plan;
    nd_cursor cursor;
    void *values[ND_MAX_INSTRUCTIONS];
    struct {
        const void *address;
        int rows;
        int columns;
    } loaded[ND_MAX_OPERANDS]; /* what the persistent registers hold */
} nd_tile_runner;

void nd_tile_start(nd_tile_runner *runner, const nd_tile_plan *plan);

/* Runs the program on the tile at the cursor. ND_ACCUMULATE is left to the caller. */
void nd_tile_run(nd_tile_runner *runner);

/* Narrows a packed block of an instruction's values into its operand, at the cursor. */
void nd_tile_store(nd_tile_runner *runner, const nd_instruction *instruction, const void *values,
                   int rows, int columns);

/* Runs a loop that ends in ND_ACCUMULATE. */
nd_status nd_tile_reduce(const nd_tile_plan *plan);

#endif
