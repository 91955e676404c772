/* Decides where each value of a program is kept while it runs on a tile. */
#include "loops/cpu/tile.h"

#include "helpers/shape.h"

#include <string.h>

enum {
    NONE = -1,
    STAGING_REGISTERS = 1,
    CACHE_LINE = 64
};

typedef struct uses {
    int16_t last[ND_MAX_INSTRUCTIONS]; /* the last instruction that reads each value */
    int16_t load[ND_MAX_OPERANDS];     /* the instruction that loads each operand */
    int16_t write[ND_MAX_OPERANDS];    /* the instruction that writes it */
} uses;

static void find_uses(const nd_loop *loop, uses *found) {
    memset(found->load, NONE, sizeof found->load);
    memset(found->write, NONE, sizeof found->write);
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        found->last[at] = (int16_t)at;
        for (int i = nd_instruction_arity(instruction) - 1; i >= 0; i--) {
            found->last[instruction->arguments[i]] = (int16_t)at;
        }
        if (instruction->action == ND_LOAD) {
            found->load[instruction->detail] = (int16_t)at;
        } else if (instruction->action == ND_STORE) {
            found->write[instruction->detail] = (int16_t)at;
        }
    }
}

/* Constants repeat from tile to tile, and so does an operand that is broadcast along some axis. */
static bool is_persistent(const nd_loop *loop, const nd_instruction *instruction) {
    if (instruction->action != ND_LOAD) {
        return instruction->action == ND_CONSTANT;
    }
    for (int axis = 0; axis < loop->rank; axis++) {
        if (loop->operands[instruction->detail].strides[axis] == 0) {
            return true;
        }
    }
    return false;
}

/* Gives each value a register, reusing those whose values are finished with. A value never shares
 * one with its arguments, whose elements may be of another size. Returns how many it took. */
static int assign_registers(nd_tile_plan *plan, const nd_loop *loop, const uses *used) {
    int16_t busy_until[ND_MAX_INSTRUCTIONS + STAGING_REGISTERS];
    int count = STAGING_REGISTERS;
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        bool persistent = is_persistent(loop, instruction);
        int slot = 0;
        if (instruction->action != ND_STORE && instruction->action != ND_ACCUMULATE) {
            slot = persistent ? count : STAGING_REGISTERS;
            while (slot < count && busy_until[slot] >= at) {
                slot++;
            }
            count += slot == count;
            busy_until[slot] = (int16_t)(persistent ? loop->length : used->last[at]);
        }
        plan->homes[at] = (nd_home){(int16_t)slot, NONE, persistent};
    }
    return count;
}

static bool lies_like_register(const nd_tile_plan *plan, int operand, nd_dtype dtype) {
    return plan->packed[operand] && plan->walk.loop->operands[operand].dtype == dtype;
}

/* Moves values out of their registers and into their operands, where that spares a copy and no
 * value is overwritten before its last use. */
static void work_in_place(nd_tile_plan *plan, const nd_loop *loop, uses *used) {
    for (int operand = 0; operand < loop->operand_count; operand++) {
        int load = used->load[operand];
        if (used->write[operand] != NONE) {
            int value = loop->program[used->write[operand]].arguments[0];
            const nd_instruction *source = &loop->program[value];
            if ((source->action == ND_APPLY || source->action == ND_CAST) &&
                plan->homes[value].operand == NONE &&
                lies_like_register(plan, operand, source->dtype) &&
                (load == NONE || used->last[load] <= value)) {
                plan->homes[value].operand = (int8_t)operand;
                used->write[operand] = (int16_t)value;
            }
        }
        if (load != NONE && lies_like_register(plan, operand, loop->program[load].dtype) &&
            (used->write[operand] == NONE || used->last[load] <= used->write[operand])) {
            plan->homes[load].operand = (int8_t)operand;
        }
    }
}

void nd_tile_plan_make(nd_tile_plan *plan, const nd_loop *loop) {
    plan->strips = nd_cpu_strips();
    uses used;
    find_uses(loop, &used);
    int registers = assign_registers(plan, loop, &used);

    int widest = sizeof(float);
    int cost = 0;
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        widest = (int)nd_max(widest, (int64_t)nd_dtype_size(instruction->dtype));
        cost += instruction->action == ND_APPLY ? nd_formulas[instruction->detail].cost : 1;
    }
    plan->work = cost;
    for (int axis = 0; axis < loop->rank; axis++) {
        plan->work *= (double)loop->shape[axis];
    }

    plan->register_bytes = ND_REGISTER_FILE_BYTES / registers / CACHE_LINE * CACHE_LINE;
    nd_walk *walk = &plan->walk;
    nd_walk_plan(walk, loop, (int)nd_min(plan->register_bytes / widest, ND_TILE_ELEMENTS));
    bool whole_rows = walk->columns == loop->shape[walk->column_axis];
    for (int operand = 0; operand < loop->operand_count; operand++) {
        nd_spacing spacing = nd_walk_spacing(walk, operand);
        plan->spacings[operand] = spacing;
        plan->sizes[operand] = (uint8_t)nd_dtype_size(loop->operands[operand].dtype);
        plan->packed[operand] = spacing.column == 1 &&
                                (walk->rows == 1 || (whole_rows && spacing.row == walk->columns));
    }
    work_in_place(plan, loop, &used);
}
