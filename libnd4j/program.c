/* Turns a group of fused nodes into the program of a loop. */
#include "libnd4j/program.h"

#include <string.h>

enum {
    NONE = -1
};

typedef struct builder {
    const nd_group *group;
    nd_loop *loop;
    const nd_group_view **views;
    int rows; /* the operand that tells them apart */
    struct {
        int operand;
        int value;    /* what the view holds at this point of the program */
        bool rounded; /* or else a store has yet to narrow it */
    } state[ND_MAX_VIEWS];
} builder;

static int emit(builder *b, nd_action action, nd_dtype dtype, int detail, const int arguments[3]) {
    b->loop->program[b->loop->length] =
        (nd_instruction){(uint8_t)action,
                         (uint8_t)dtype,
                         (uint8_t)detail,
                         {(uint8_t)arguments[0], (uint8_t)arguments[1], (uint8_t)arguments[2]}};
    return b->loop->length++;
}

static int emit_unary(builder *b, nd_action action, nd_dtype dtype, int detail, int argument) {
    return emit(b, action, dtype, detail, (const int[3]){argument});
}

static int emit_constant(builder *b, nd_dtype dtype, nd_scalar value) {
    b->loop->constants[b->loop->constant_count] = value;
    return emit_unary(b, ND_CONSTANT, dtype, b->loop->constant_count++, 0);
}

static int emit_cast(builder *b, int value, nd_dtype dtype) {
    return b->loop->program[value].dtype == dtype ? value : emit_unary(b, ND_CAST, dtype, 0, value);
}

static const nd_array *array_of(const builder *b, int view) {
    return &nd_view_operand(&b->group->views[view])->array;
}

static int operand_of(builder *b, int view) {
    if (b->state[view].operand == NONE) {
        b->state[view].operand = b->loop->operand_count++;
        nd_operand *operand = &b->loop->operands[b->state[view].operand];
        operand->data = NULL;
        operand->start = array_of(b, view)->source == ND_COUNTED ? array_of(b, view)->offset : 0;
        operand->dtype = array_of(b, view)->dtype;
        memcpy(operand->strides, b->group->views[view].strides,
               (size_t)b->group->rank * sizeof(int64_t));
        b->views[b->state[view].operand] = &b->group->views[view];
    }
    return b->state[view].operand;
}

/* An input's value in a compute type. */
static int read_input(builder *b, const nd_member *member, int operand, nd_dtype dtype) {
    const nd_array *array = &member->node->operands[operand].array;
    int view = member->views[operand];
    if (view == NONE) {
        return emit_constant(b, dtype, nd_scalar_cast(array->constant, array->dtype, dtype));
    }
    nd_dtype compute = nd_compute_type(array->dtype);
    int *value = &b->state[view].value;
    if (*value == NONE) {
        nd_action action = array->source == ND_COUNTED ? ND_INDEX : ND_LOAD;
        *value = emit_unary(b, action, compute, operand_of(b, view), 0);
    } else if (!b->state[view].rounded) {
        *value = emit_unary(b, ND_ROUND, compute, (int)array->dtype, *value);
    }
    b->state[view].rounded = true;
    return b->loop->program[*value].dtype == dtype
               ? *value
               : emit_cast(b, emit_cast(b, *value, compute), dtype);
}

/* `source` is a type that holds the value exactly. */
static void write_output(builder *b, int view, int value, nd_dtype source) {
    nd_dtype dtype = array_of(b, view)->dtype;
    if (dtype == ND_BOOL && source != ND_BOOL) {
        nd_dtype compute = b->loop->program[value].dtype;
        int zero = emit_constant(b, compute, (nd_scalar){0});
        value = emit(b, ND_APPLY, compute, ND_F_NOT_EQUAL, (const int[3]){value, zero});
    }
    /* A 1 or 0 is right in any type, so it stays in the one that its reader most likely wants. */
    b->state[view].value = dtype == ND_BOOL ? value : emit_cast(b, value, nd_compute_type(dtype));
    b->state[view].rounded = dtype == source || dtype == ND_BOOL || dtype == nd_compute_type(dtype);
}

static void add_map(builder *b, const nd_member *member) {
    const nd_node *node = member->node;
    int arguments[3] = {0};
    for (int operand = 1; operand < node->count; operand++) {
        arguments[operand - 1] = read_input(b, member, operand, node->compute);
    }
    if (node->formula == ND_F_COPY) {
        write_output(b, member->views[0], arguments[0], node->operands[1].array.dtype);
        return;
    }
    int value = emit(b, ND_APPLY, node->compute, (int)node->formula, arguments);
    write_output(b, member->views[0], value,
                 nd_formulas[node->formula].is_test ? ND_BOOL : node->compute);
}

static void add_fetch(builder *b, const nd_member *member) {
    int distance = read_input(b, member, 2, ND_INT64);
    int source = member->views[1];
    int value = emit_unary(b, ND_FETCH, member->node->compute, operand_of(b, source), distance);
    write_output(b, member->views[0], value, array_of(b, source)->dtype);
}

static void add_row_fold(builder *b, const nd_member *member) {
    const nd_node *node = member->node;
    if (b->rows == NONE) {
        b->rows = b->loop->operand_count++;
        b->views[b->rows] = NULL;
        b->loop->operands[b->rows] = (nd_operand){.dtype = ND_INT64};
        memcpy(b->loop->operands[b->rows].strides, b->group->views[member->views[0]].strides,
               (size_t)b->group->rank * sizeof(int64_t));
    }
    const int arguments[3] = {read_input(b, member, 1, node->compute), (int)node->reducer};
    write_output(b, member->views[0], emit(b, ND_FOLD_ROW, node->compute, b->rows, arguments),
                 node->compute);
}

void nd_program_build(const nd_group *group, const bool *stored, nd_loop *loop,
                      const nd_group_view **views) {
    builder b;
    b.group = group;
    b.loop = loop;
    b.views = views;
    b.rows = NONE;
    for (int view = 0; view < group->view_count; view++) {
        b.state[view].operand = NONE;
        b.state[view].value = NONE;
    }
    loop->rank = group->rank;
    memcpy(loop->shape, group->shape, (size_t)group->rank * sizeof *group->shape);
    loop->operand_count = 0;
    loop->constant_count = 0;
    loop->length = 0;

    int terms[ND_MAX_MEMBERS];
    for (int position = 0; position < group->member_count; position++) {
        const nd_member *member = &group->members[position];
        terms[position] = NONE;
        if (member->node->kind == ND_NODE_MAP) {
            add_map(&b, member);
        } else if (member->node->kind == ND_NODE_FETCH) {
            add_fetch(&b, member);
        } else if (group->keeps_rows) {
            add_row_fold(&b, member);
        } else {
            terms[position] = read_input(&b, member, 1, member->node->compute);
        }
    }
    /* Stores come after all loads, which lets a device move several points at a time. */
    for (int view = 0; view < group->view_count; view++) {
        int value = b.state[view].value;
        if (stored[view] && value != NONE) {
            emit_unary(&b, ND_STORE, loop->program[value].dtype, operand_of(&b, view), value);
        }
    }
    loop->reducer = ND_SUM;
    for (int position = 0; position < group->member_count; position++) {
        const nd_member *member = &group->members[position];
        if (terms[position] != NONE) {
            loop->reducer = member->node->reducer;
            emit_unary(&b, ND_ACCUMULATE, member->node->compute, operand_of(&b, member->views[0]),
                       terms[position]);
        }
    }
}
