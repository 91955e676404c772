/* Chooses the strip for each instruction of a program, and one for two where there is such. */
#include "loops/cpu/passes.h"

/* Whether all the operands have one narrow type, and every instruction can work on that. */
static bool needs_no_widening(const nd_strips *strips, const nd_loop *loop) {
    nd_dtype stored = loop->operands[0].dtype;
    bool suits = stored != loop->program[0].dtype;
    for (int at = 0; at < loop->length && suits; at++) {
        const nd_instruction *instruction = &loop->program[at];
        suits = instruction->action == ND_APPLY
                    ? strips->apply[instruction->detail][stored] != NULL
                    : (instruction->action == ND_LOAD || instruction->action == ND_STORE) &&
                          loop->operands[instruction->detail].dtype == stored;
    }
    return suits;
}

static nd_strip *own_strip(const nd_strips *strips, const nd_loop *loop,
                           const nd_operation *operations, const nd_operation *operation) {
    if (operation->action == ND_APPLY) {
        return strips->apply[operation->detail][operation->dtype];
    }
    if (operation->action == ND_CAST) {
        return strips->cast[operations[operation->arguments[0]].dtype][operation->dtype];
    }
    if (operation->action != ND_STORE && operation->action != ND_ACCUMULATE) {
        return NULL;
    }
    nd_dtype stored = loop->operands[operation->detail].dtype;
    if (stored == operation->dtype) {
        return NULL;
    }
    return stored == ND_BOOL ? strips->truth[operation->dtype] : strips->narrow[stored];
}

/* The strip that does the work of `outer` and of the formula that gives one of its arguments. */
static nd_strip *joint_strip(const nd_strips *strips, const nd_operation *outer, int side,
                             const nd_operation *inner) {
    if (outer->action == ND_APPLY) {
        bool listed = outer->detail <= ND_F_SQUARE && side < 2 && inner->detail <= ND_F_MULTIPLY;
        return listed ? strips->pair[outer->detail][side][inner->detail][inner->dtype] : NULL;
    }
    if (outer->action == ND_CAST && outer->dtype == ND_INT32) {
        return strips->test_to_int32[inner->detail][inner->dtype];
    }
    if (outer->action == ND_STORE && outer->strip == strips->truth[inner->dtype]) {
        return strips->test_to_bool[inner->detail][inner->dtype];
    }
    return NULL;
}

/* Whether it is a formula that has one reader, and has taken in no other. */
static bool is_free_formula(const nd_strips *strips, const nd_operation *operation) {
    return operation->action == ND_APPLY && operation->readers == 1 &&
           operation->strip == strips->apply[operation->detail][operation->dtype];
}

static void take_in_argument(const nd_strips *strips, nd_operation *operations,
                             nd_operation *outer) {
    for (int side = 0; side < outer->arity; side++) {
        nd_operation *inner = &operations[outer->arguments[side]];
        nd_strip *joint =
            is_free_formula(strips, inner) ? joint_strip(strips, outer, side, inner) : NULL;
        if (joint != NULL) {
            outer->strip = joint;
            outer->arguments[2] = outer->arguments[1 - side];
            outer->arguments[0] = inner->arguments[0];
            outer->arguments[1] = inner->arguments[1];
            outer->arity += inner->arity - 1;
            inner->readers = 0;
            inner->arity = 0;
            return;
        }
    }
}

/* An index that is only wanted in 32 bits is counted in them. */
static void narrow_index(nd_operation *operations, nd_operation *cast) {
    nd_operation *index = &operations[cast->arguments[0]];
    if (index->action == ND_INDEX && index->dtype == ND_INT64 && index->readers == 1) {
        cast->action = ND_INDEX;
        cast->detail = index->detail;
        cast->arity = 0;
        cast->strip = NULL;
        index->readers = 0;
    }
}

/* Where strips can fold it so, an argument that is only folded stays in its stored type, or has its
 * formula taken in. */
static void choose_folds(const nd_strips *strips, const nd_loop *loop, nd_operation *operations,
                         nd_operation *fold) {
    nd_operation *inner = &operations[fold->arguments[0]];
    if (inner->action == ND_LOAD && inner->readers == 1) {
        nd_dtype stored = loop->operands[inner->detail].dtype;
        inner->dtype = strips->fold[loop->reducer][stored].rows != NULL ? stored : inner->dtype;
    }
    fold->folds = &strips->fold[loop->reducer][inner->dtype];
    if (loop->reducer == ND_SUM && is_free_formula(strips, inner) && inner->detail <= ND_F_SQUARE &&
        strips->sum_of[inner->detail][inner->dtype].rows != NULL) {
        fold->folds = &strips->sum_of[inner->detail][inner->dtype];
        fold->arguments[0] = inner->arguments[0];
        inner->readers = 0;
        inner->arity = 0;
    }
}

void nd_choose_operations(const nd_loop *loop, nd_operation *operations) {
    const nd_strips *strips = nd_cpu_strips();
    bool narrow = needs_no_widening(strips, loop);
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        nd_operation *operation = &operations[at];
        operation->action = instruction->action;
        operation->dtype = narrow ? (uint8_t)loop->operands[0].dtype : instruction->dtype;
        operation->detail = instruction->detail;
        operation->arity = (uint8_t)nd_instruction_arity(instruction);
        operation->readers = 0;
        operation->last_reader = (uint8_t)at;
        operation->store = -1;
        for (int i = 0; i < 3; i++) {
            operation->arguments[i] = instruction->arguments[i];
        }
        for (int i = 0; i < operation->arity; i++) {
            uint8_t *readers = &operations[instruction->arguments[i]].readers;
            *readers += *readers < UINT8_MAX;
        }
        operation->strip = own_strip(strips, loop, operations, operation);
    }
    for (int at = 0; at < loop->length; at++) {
        nd_operation *operation = &operations[at];
        if (operation->action == ND_CAST && operation->dtype == ND_INT32) {
            narrow_index(operations, operation);
        }
        if (operation->action == ND_ACCUMULATE) {
            choose_folds(strips, loop, operations, operation);
        }
        if (operation->strip != NULL) {
            take_in_argument(strips, operations, operation);
        }
        for (int i = 0; i < operation->arity; i++) {
            operations[operation->arguments[i]].last_reader = (uint8_t)at;
        }
        if (operation->action == ND_STORE && operation->strip == NULL) {
            operations[operation->arguments[0]].store = (int8_t)operation->detail;
        }
    }
}
