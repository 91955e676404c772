/* Decides where each value of a program is kept, and writes the passes that put it there. */
#include "loops/cpu/passes.h"

#include "helpers/shape.h"

enum {
    NONE = -1,
    FOR_EVER = ND_MAX_INSTRUCTIONS,
    UNEVEN = INT32_MIN, /* the step of a block that is not one line */
    SCALAR_MOVE_COST = 5,
    WIDE_ROW = 64 /* from here a row is worth a strip of its own */
};

/* Elements of a tile, wherever they are. */
typedef struct block {
    nd_place place;
    int layout;
    int size;
} block;

typedef struct slot {
    int32_t start;
    uint8_t size;
    uint8_t scope;
    uint8_t busy_until;
} slot;

typedef struct writer {
    nd_tile_plan *plan;
    const nd_strips *strips;
    const nd_loop *loop;
    const nd_operation *operations;
    int at; /* the operation in hand */
    int pass_count;
    int slot_count;
    uint8_t read_until[ND_MAX_OPERANDS]; /* the last operation that reads each operand's memory */
    uint8_t written_at[ND_MAX_OPERANDS];
    bool is_loaded[ND_MAX_OPERANDS];
    block values[ND_MAX_INSTRUCTIONS];
    slot slots[ND_MAX_PASSES];
} writer;

/* Whether each row of a tile has totals of its own, which are folded together at the end. */
static bool folds_late(const nd_walk *walk) {
    return walk->folds_rows && (walk->folds_columns || walk->columns < WIDE_ROW);
}

/* Whether all the rows of a tile are folded into one row of totals. */
static bool folds_down(const nd_walk *walk) {
    return walk->folds_rows && !folds_late(walk);
}

/* ---- Registers ---- */

static block register_at(int start, int size, nd_scope scope) {
    return (block){{ND_REGISTERS, start}, scope == ND_ONE_CHUNK ? ND_SINGLE : ND_PACKED, size};
}

/* A register that is never given to another value, so it lasts from tile to tile. */
static block reserve(writer *w, int size, nd_scope scope) {
    int start = w->plan->register_bytes;
    int bytes = w->plan->areas[scope].count * size;
    w->plan->register_bytes += (bytes + ND_CACHE_LINE - 1) & -ND_CACHE_LINE;
    return register_at(start, size, scope);
}

/* A register that none reads after the operation `free_after`, to be kept until `until`. */
static block borrow(writer *w, int size, nd_scope scope, int free_after, int until) {
    slot *found = w->slots;
    slot *end = w->slots + w->slot_count;
    while (found < end &&
           (found->size != size || found->scope != scope || found->busy_until > free_after)) {
        found++;
    }
    if (found == end) {
        *found = (slot){reserve(w, size, scope).place.bytes, (uint8_t)size, (uint8_t)scope, 0};
        w->slot_count++;
    }
    found->busy_until = (uint8_t)until;
    return register_at(found->start, size, scope);
}

static block temporary(writer *w, int size, nd_scope scope) {
    return borrow(w, size, scope, w->at - 1, w->at);
}

/* ---- Operands ---- */

static block operand_block(const writer *w, int operand) {
    return (block){{operand, 0}, operand, w->plan->layouts[operand].size};
}

static int64_t step_of(const writer *w, block elements) {
    return w->plan->layouts[elements.layout].step;
}

static void describe_operand(writer *w, int operand, nd_scope scope) {
    const nd_walk *walk = &w->plan->walk;
    const nd_operand *source = &w->loop->operands[operand];
    nd_area area = w->plan->areas[scope];
    nd_spacing spacing = nd_walk_spacing(walk, source);
    int64_t step = UNEVEN;
    if (area.columns == 1) {
        step = area.rows == 1 ? 1 : spacing.row;
    } else if (area.rows == 1 ||
               spacing.row == spacing.column * w->loop->shape[walk->column_axis]) {
        bool has_gaps = area.rows > 1 && area.columns < w->loop->shape[walk->column_axis];
        step = has_gaps && spacing.column != 0 ? UNEVEN : spacing.column;
    }
    int size = source->data != NULL ? nd_element_size(source->dtype) : 0;
    w->plan->layouts[operand] = (nd_layout){spacing, step, source->start, size};
}

/* Whether the same block of an operand can come under several tiles. */
static bool is_broadcast(const writer *w, int operand) {
    const nd_walk *walk = &w->plan->walk;
    for (int place = 0; place < walk->level_count; place++) {
        if (walk->levels[place].jumps[operand] == 0) {
            return true;
        }
    }
    return false;
}

/* Whether an output is only written, and goes from its register past the cache. */
static bool passes_cache(const writer *w, int operand) {
    return w->plan->passes_cache && w->plan->layouts[operand].step == 1 && !w->is_loaded[operand];
}

/* Where the operation in hand should leave its value: in the operand that it is bound for, if that
 * lies like a register and its old contents are finished with, or else in a register. */
static block home(writer *w, nd_scope scope, int free_after) {
    const nd_operation *operation = &w->operations[w->at];
    int operand = (int)operation->store;
    if (operand != NONE && scope == ND_TILE && w->plan->layouts[operand].step == 1 &&
        (!w->is_loaded[operand] || w->read_until[operand] <= free_after) &&
        !passes_cache(w, operand)) {
        return operand_block(w, operand);
    }
    return borrow(w, nd_element_size(operation->dtype), scope, free_after, operation->last_reader);
}

/* ---- Passes ---- */

static nd_pass *add_pass(writer *w, nd_pass_kind kind, nd_scope scope, block to, block from) {
    nd_pass *pass = &w->plan->passes[w->pass_count++];
    *pass = (nd_pass){.kind = (uint8_t)kind,
                      .scope = (uint8_t)scope,
                      .repeated = from.layout == ND_SINGLE,
                      .to_layout = (uint8_t)to.layout,
                      .from_layout = (uint8_t)from.layout,
                      .size = (uint8_t)from.size,
                      .cost = 1,
                      .out = to.place,
                      .in = {from.place, from.place, from.place},
                      .ahead = to.place};
    return pass;
}

static block convert(writer *w, nd_strip *strip, nd_scope scope, block to, block from) {
    add_pass(w, ND_PASS_STRIP, scope, to, from)->strip = strip;
    return to;
}

static block move(writer *w, nd_scope scope, block to, block from) {
    if (to.place.base == from.place.base && to.place.bytes == from.place.bytes) {
        return to;
    }
    block whole = to;
    whole.layout = to.layout == ND_SINGLE ? ND_PACKED : to.layout;
    if (step_of(w, to) != UNEVEN && step_of(w, from) != UNEVEN) {
        bool is_short = w->plan->areas[scope].count <= ND_CHUNK;
        nd_pass *pass = add_pass(w, ND_PASS_LINE, scope, whole, from);
        pass->line = is_short ? w->strips->move_short_line[to.size] : w->strips->move_line[to.size];
        pass->cost = step_of(w, whole) != 1 || step_of(w, from) > 2 ? SCALAR_MOVE_COST : 2;
    } else {
        add_pass(w, ND_PASS_BLOCK, scope, whole, from)->block = w->strips->move[to.size];
    }
    return to;
}

/* The same elements, lying like a whole register. */
static block packed(writer *w, block elements) {
    return step_of(w, elements) == 1
               ? elements
               : move(w, ND_TILE, temporary(w, elements.size, ND_TILE), elements);
}

static block argument(const writer *w, int number) {
    return w->values[w->operations[w->at].arguments[number]];
}

static nd_scope scope_of_arguments(const writer *w) {
    for (int i = 0; i < w->operations[w->at].arity; i++) {
        if (argument(w, i).layout != ND_SINGLE) {
            return ND_TILE;
        }
    }
    return ND_ONE_CHUNK;
}

static block compute(writer *w, nd_scope scope, block to) {
    const nd_operation *operation = &w->operations[w->at];
    nd_pass *pass = add_pass(w, ND_PASS_STRIP, scope, to, argument(w, 0));
    pass->strip = operation->strip;
    pass->cost += operation->action == ND_APPLY ? nd_formulas[operation->detail].cost / 2 : 0;
    for (int i = 1; i < operation->arity; i++) {
        pass->in[i] = argument(w, i).place;
        pass->repeated |= (uint8_t)((argument(w, i).layout == ND_SINGLE) << i);
    }
    return to;
}

/* ---- Operations ---- */

static block copy_in(writer *w, nd_scope scope, block to, block from) {
    nd_dtype stored = w->loop->operands[from.place.base].dtype;
    if (stored == w->operations[w->at].dtype) {
        return move(w, scope, to, from);
    }
    if (step_of(w, from) != 1) {
        from = move(w, scope, temporary(w, from.size, scope), from);
    }
    return convert(w, w->strips->widen[stored], scope, to, from);
}

static block load(writer *w) {
    const nd_operation *operation = &w->operations[w->at];
    int operand = operation->detail;
    block from = operand_block(w, operand);
    /* Transposing writes a little to each of many rows, which should therefore be a register's. */
    bool is_only_copied =
        operation->readers == 1 && operation->store != NONE && !w->plan->walk.is_crosswise;
    bool is_only_folded = nd_loop_only_folds(w->loop) && folds_down(&w->plan->walk) &&
                          w->plan->layouts[operand].spacing.column == 1;
    if (w->loop->operands[operand].dtype == operation->dtype &&
        (step_of(w, from) == 1 || is_only_copied || is_only_folded) &&
        operation->last_reader <= w->written_at[operand]) {
        w->read_until[operand] = operation->last_reader;
        return from;
    }
    nd_scope scope = step_of(w, from) == 0 ? ND_ONE_CHUNK : ND_TILE;
    w->read_until[operand] = (uint8_t)w->at;
    if (!is_broadcast(w, operand)) {
        return copy_in(w, scope, home(w, scope, w->at - 1), from);
    }
    nd_pass *skip = add_pass(w, ND_PASS_SKIP, scope, from, from);
    int first = w->pass_count;
    block kept = copy_in(w, scope, reserve(w, nd_element_size(operation->dtype), scope), from);
    skip->skipped = (uint8_t)(w->pass_count - first);
    return kept;
}

static block fetch(writer *w) {
    const nd_operation *operation = &w->operations[w->at];
    block from = operand_block(w, operation->detail);
    nd_dtype stored = w->loop->operands[operation->detail].dtype;
    block distances = packed(w, argument(w, 0));
    block to = home(w, ND_TILE, w->at - 1);
    block fetched = stored == operation->dtype ? to : temporary(w, from.size, ND_TILE);
    nd_pass *pass = add_pass(w, ND_PASS_FETCH, ND_TILE, fetched, from);
    pass->fetch = w->strips->fetch[from.size];
    pass->in[1] = distances.place;
    return stored == operation->dtype ? to
                                      : convert(w, w->strips->widen[stored], ND_TILE, to, fetched);
}

static block count(writer *w) {
    block to = home(w, ND_TILE, w->at - 1);
    nd_pass *pass = add_pass(w, ND_PASS_COUNT, ND_TILE, to, to);
    pass->count = w->strips->count[to.size];
    pass->from_layout = w->operations[w->at].detail;
    return to;
}

static block round_trip(writer *w) {
    nd_dtype narrow = w->operations[w->at].detail;
    nd_scope scope = scope_of_arguments(w);
    block narrowed = convert(w, w->strips->narrow[narrow], scope,
                             temporary(w, nd_element_size(narrow), scope), argument(w, 0));
    return convert(w, w->strips->widen[narrow], scope, home(w, scope, w->at), narrowed);
}

/* Writes the argument of a store, or the totals that have taken the place of a fold's. */
static void store(writer *w, nd_scope whole) {
    block to = operand_block(w, w->operations[w->at].detail);
    if (passes_cache(w, to.layout) && scope_of_arguments(w) == ND_TILE) {
        block from = w->operations[w->at].strip == NULL
                         ? packed(w, argument(w, 0))
                         : compute(w, ND_TILE, temporary(w, to.size, ND_TILE));
        add_pass(w, ND_PASS_LAST_MOVE, ND_TILE, to, from)->last_move = w->strips->write_past_cache;
    } else if (w->operations[w->at].strip == NULL) {
        move(w, whole, to, argument(w, 0));
    } else if (step_of(w, to) == 1) {
        compute(w, whole, to);
    } else {
        nd_scope scope = scope_of_arguments(w) == ND_TILE ? whole : ND_ONE_CHUNK;
        move(w, whole, to, compute(w, scope, temporary(w, to.size, scope)));
    }
}

static void add_operation(writer *w) {
    const nd_operation *operation = &w->operations[w->at];
    block *value = &w->values[w->at];
    if (operation->readers == 0 && operation->action != ND_STORE) {
        return;
    }
    switch ((nd_action)operation->action) {
    case ND_LOAD:
        *value = load(w);
        break;
    case ND_FETCH:
        *value = fetch(w);
        break;
    case ND_INDEX:
        *value = count(w);
        break;
    case ND_APPLY:
    case ND_CAST:
        *value = compute(w, scope_of_arguments(w), home(w, scope_of_arguments(w), w->at));
        break;
    case ND_ROUND:
        *value = round_trip(w);
        break;
    case ND_STORE:
        store(w, ND_TILE);
        break;
    case ND_CONSTANT:
    case ND_FOLD_ROW: /* only a GPU is given it */
    case ND_ACCUMULATE:
        break;
    }
}

/* ---- Folds, whose values are their totals ---- */

static nd_scope scope_of_totals(const writer *w) {
    return folds_late(&w->plan->walk) ? ND_ROW_TOTALS : ND_OUTPUTS;
}

static nd_dtype total_type(const writer *w) {
    return nd_total_type(w->loop->reducer, w->operations[w->at].dtype);
}

static void open_fold(writer *w) {
    int operand = w->operations[w->at].detail;
    w->plan->identities[operand] = nd_reducer_identity(w->loop->reducer, total_type(w));
    block totals = w->values[w->at];
    block identity = {{ND_IDENTITIES, operand * (int)sizeof(nd_scalar)}, ND_SINGLE, totals.size};
    move(w, scope_of_totals(w), totals, identity);
}

static void fold_tile(writer *w) {
    const nd_walk *walk = &w->plan->walk;
    const nd_folds *folds = w->operations[w->at].folds;
    block totals = w->values[w->at];
    block values = argument(w, 0);
    bool rows_suit =
        values.layout < ND_PACKED && w->plan->layouts[values.layout].spacing.column == 1;
    values = rows_suit && folds_down(walk) ? values : packed(w, values);
    if (walk->folds_columns) {
        nd_pass *pass = add_pass(w, ND_PASS_ROW_FOLD, ND_TILE, totals, values);
        pass->row_fold = folds->rows;
    } else if (folds_down(walk)) {
        add_pass(w, ND_PASS_COLUMN_FOLD, ND_TILE, totals, values)->column_fold = folds->columns;
    } else {
        convert(w, folds->each, ND_TILE, totals, values);
    }
}

static void gather_fold(writer *w) {
    if (scope_of_totals(w) == ND_ROW_TOTALS) {
        block totals = w->values[w->at];
        add_pass(w, ND_PASS_HALVING, ND_OUTPUTS, totals, totals)->strip =
            w->strips->fold[w->loop->reducer][total_type(w)].each;
    }
}

static void close_fold(writer *w) {
    const nd_operation *operation = &w->operations[w->at];
    block result = w->values[w->at];
    if (total_type(w) != operation->dtype) {
        block to = operand_block(w, operation->detail);
        if (operation->strip != NULL || step_of(w, to) != 1) {
            to = temporary(w, nd_element_size(operation->dtype), ND_OUTPUTS);
        }
        result =
            convert(w, w->strips->cast[total_type(w)][operation->dtype], ND_OUTPUTS, to, result);
    }
    w->values[operation->arguments[0]] = result;
    store(w, ND_OUTPUTS);
}

static void join_fold(writer *w) {
    block totals = w->values[w->at];
    block others = {{ND_OTHER_TOTALS, totals.place.bytes}, ND_PACKED, totals.size};
    convert(w, w->strips->fold[w->loop->reducer][total_type(w)].each, ND_OUTPUTS, totals, others);
}

/* ---- Stages ---- */

static void add_for_folds(writer *w, int first_fold, void (*add)(writer *w)) {
    for (w->at = first_fold; w->at < w->loop->length; w->at++) {
        add(w);
    }
}

static void start_stage(writer *w, nd_stage stage) {
    w->plan->stages[stage] = (uint16_t)w->pass_count;
}

void nd_make_passes(nd_tile_plan *plan, const nd_loop *loop, const nd_operation *operations) {
    writer state;
    writer *w = &state;
    w->plan = plan;
    w->strips = nd_cpu_strips();
    w->loop = loop;
    w->operations = operations;
    w->pass_count = 0;
    w->slot_count = 0;
    plan->register_bytes = 0;
    plan->layouts[ND_PACKED] = (nd_layout){.step = 1};
    plan->layouts[ND_SINGLE] = (nd_layout){.step = 0};
    for (int operand = 0; operand < loop->operand_count; operand++) {
        describe_operand(w, operand, ND_TILE);
        w->read_until[operand] = 0;
        w->written_at[operand] = FOR_EVER;
        w->is_loaded[operand] = false;
    }
    int first_fold = loop->length;
    while (operations[first_fold - 1].action == ND_ACCUMULATE) {
        w->at = --first_fold;
        describe_operand(w, operations[w->at].detail, ND_OUTPUTS);
        w->values[w->at] = reserve(w, nd_element_size(total_type(w)), scope_of_totals(w));
    }
    plan->total_bytes = plan->register_bytes;

    start_stage(w, ND_SETTING_UP);
    for (int at = 0; at < first_fold; at++) {
        int detail = operations[at].detail;
        if (operations[at].action == ND_CONSTANT) {
            int size = nd_element_size(operations[at].dtype);
            block constant = {{ND_CONSTANTS, detail * (int)sizeof(nd_scalar)}, ND_SINGLE, size};
            w->values[at] = move(w, ND_ONE_CHUNK, reserve(w, size, ND_ONE_CHUNK), constant);
        } else if (operations[at].action == ND_STORE) {
            w->written_at[detail] = (uint8_t)at;
        } else if (operations[at].action == ND_LOAD) {
            w->read_until[detail] = (uint8_t)at;
            w->is_loaded[detail] = true;
        }
    }
    start_stage(w, ND_OPENING);
    add_for_folds(w, first_fold, open_fold);
    start_stage(w, ND_EACH_TILE);
    for (w->at = 0; w->at < first_fold; w->at++) {
        add_operation(w);
    }
    add_for_folds(w, first_fold, fold_tile);
    start_stage(w, ND_GATHERING);
    add_for_folds(w, first_fold, gather_fold);
    start_stage(w, ND_CLOSING);
    add_for_folds(w, first_fold, close_fold);
    start_stage(w, ND_JOINING);
    add_for_folds(w, first_fold, join_fold);
    start_stage(w, ND_STAGE_COUNT);
}
