/* Runs a loop's program tile by tile. */
#include "loops/cpu/tile.h"

#include "helpers/threads.h"

#include <string.h>

/* Register 0 holds elements of a storage type on their way in or out. */
static void *staging(nd_tile_runner *runner) {
    return runner->registers;
}

static void *address_of(const nd_tile_runner *runner, int operand) {
    const nd_tile_plan *plan = runner->plan;
    char *data = plan->walk.loop->operands[operand].data;
    return data + runner->cursor.offsets[operand] * plan->sizes[operand];
}

void nd_tile_start(nd_tile_runner *runner, const nd_tile_plan *plan) {
    const nd_loop *loop = plan->walk.loop;
    runner->plan = plan;
    for (int at = 0; at < loop->length; at++) {
        const nd_instruction *instruction = &loop->program[at];
        runner->values[at] =
            runner->registers + (ptrdiff_t)plan->homes[at].slot * plan->register_bytes;
        if (instruction->action == ND_CONSTANT) {
            plan->strips->move[nd_dtype_size(instruction->dtype)](
                1, plan->walk.rows * plan->walk.columns, runner->values[at], (nd_spacing){0, 1},
                &loop->constants[instruction->detail], (nd_spacing){0, 0});
        } else if (instruction->action == ND_LOAD) {
            runner->loaded[instruction->detail].address = NULL;
        }
    }
}

/* Whether the operand's register still holds this tile. If not, notes that it is about to. */
static bool still_loaded(nd_tile_runner *runner, int operand) {
    const nd_cursor *tile = &runner->cursor;
    const void *address = address_of(runner, operand);
    bool same = runner->loaded[operand].address == address &&
                runner->loaded[operand].rows == tile->rows &&
                runner->loaded[operand].columns == tile->columns;
    runner->loaded[operand].address = address;
    runner->loaded[operand].rows = tile->rows;
    runner->loaded[operand].columns = tile->columns;
    return same;
}

static void load(nd_tile_runner *runner, const nd_instruction *instruction, void *values) {
    const nd_tile_plan *plan = runner->plan;
    int operand = instruction->detail;
    int rows = runner->cursor.rows;
    int columns = runner->cursor.columns;
    nd_dtype stored = plan->walk.loop->operands[operand].dtype;
    bool widens = stored != instruction->dtype;
    const void *source = address_of(runner, operand);
    void *gathered = widens ? staging(runner) : values;
    if (instruction->action == ND_FETCH) {
        plan->strips->fetch[plan->sizes[operand]](rows, columns, gathered, source,
                                                  plan->spacings[operand],
                                                  runner->values[instruction->arguments[0]]);
        source = gathered;
    } else if (!widens || !plan->packed[operand]) {
        plan->strips->move[plan->sizes[operand]](rows, columns, gathered, (nd_spacing){columns, 1},
                                                 source, plan->spacings[operand]);
        source = gathered;
    }
    if (widens) {
        plan->strips->widen[stored](rows * columns, values, source, NULL, NULL);
    }
}

void nd_tile_store(nd_tile_runner *runner, const nd_instruction *instruction, const void *values,
                   int rows, int columns) {
    const nd_tile_plan *plan = runner->plan;
    int operand = instruction->detail;
    nd_dtype stored = plan->walk.loop->operands[operand].dtype;
    void *target = address_of(runner, operand);
    if (stored != instruction->dtype) {
        void *narrowed = plan->packed[operand] ? target : staging(runner);
        nd_strip *narrow = stored == ND_BOOL ? plan->strips->truth[instruction->dtype]
                                             : plan->strips->narrow[stored];
        narrow(rows * columns, narrowed, values, NULL, NULL);
        values = narrowed;
    }
    if (values != target) {
        plan->strips->move[plan->sizes[operand]](rows, columns, target, plan->spacings[operand],
                                                 values, (nd_spacing){columns, 1});
    }
}

static void run_instruction(nd_tile_runner *runner, int at) {
    const nd_tile_plan *plan = runner->plan;
    const nd_strips *strips = plan->strips;
    const nd_loop *loop = plan->walk.loop;
    const nd_instruction *instruction = &loop->program[at];
    const uint8_t *arguments = instruction->arguments;
    const nd_cursor *tile = &runner->cursor;
    int count = tile->rows * tile->columns;
    int detail = instruction->detail;
    nd_home home = plan->homes[at];
    void **values = runner->values;
    if (home.operand >= 0) {
        values[at] = address_of(runner, home.operand);
    }
    switch ((nd_action)instruction->action) {
    case ND_LOAD:
        if (home.operand < 0 && !(home.persistent && still_loaded(runner, detail))) {
            load(runner, instruction, values[at]);
        }
        break;
    case ND_FETCH:
        load(runner, instruction, values[at]);
        break;
    case ND_INDEX:
        strips->count(tile->rows, tile->columns, values[at],
                      loop->operands[detail].start + tile->offsets[detail], plan->spacings[detail]);
        break;
    case ND_APPLY:
        strips->apply[detail][instruction->dtype](count, values[at], values[arguments[0]],
                                                  values[arguments[1]], values[arguments[2]]);
        break;
    case ND_CAST:
        strips->cast[loop->program[arguments[0]].dtype][instruction->dtype](
            count, values[at], values[arguments[0]], NULL, NULL);
        break;
    case ND_ROUND:
        strips->narrow[detail](count, staging(runner), values[arguments[0]], NULL, NULL);
        strips->widen[detail](count, values[at], staging(runner), NULL, NULL);
        break;
    case ND_STORE:
        nd_tile_store(runner, instruction, values[arguments[0]], tile->rows, tile->columns);
        break;
    case ND_CONSTANT:
    case ND_ACCUMULATE:
        break;
    }
}

void nd_tile_run(nd_tile_runner *runner) {
    int length = runner->plan->walk.loop->length;
    for (int at = 0; at < length; at++) {
        run_instruction(runner, at);
    }
}

static void map_tiles(void *context, int64_t first, int64_t last) {
    const nd_tile_plan *plan = context;
    nd_tile_runner runner;
    nd_tile_start(&runner, plan);
    nd_cursor_seek(&runner.cursor, &plan->walk, first);
    for (int64_t tile = first; tile < last; tile++) {
        nd_tile_run(&runner);
        nd_cursor_advance(&runner.cursor, &plan->walk);
    }
}

/* Whether all the operands have one narrow type, and every instruction can work on that. */
static bool needs_no_widening(const nd_loop *loop) {
    nd_dtype stored = loop->operands[0].dtype;
    bool suits = stored != nd_compute_type(stored);
    for (int at = 0; at < loop->length && suits; at++) {
        const nd_instruction *instruction = &loop->program[at];
        suits = instruction->action == ND_APPLY
                    ? nd_cpu_strips()->apply[instruction->detail][stored] != NULL
                    : (instruction->action == ND_LOAD || instruction->action == ND_STORE) &&
                          loop->operands[instruction->detail].dtype == stored;
    }
    return suits;
}

nd_status nd_cpu_run_loop(const nd_loop *loop) {
    nd_loop narrow;
    if (needs_no_widening(loop)) {
        narrow = *loop;
        for (int at = 0; at < loop->length; at++) {
            narrow.program[at].dtype = (uint8_t)loop->operands[0].dtype;
        }
        loop = &narrow;
    }
    nd_tile_plan plan;
    nd_tile_plan_make(&plan, loop);
    if (nd_loop_reduces(loop)) {
        return nd_tile_reduce(&plan);
    }
    nd_parallel_for(plan.walk.tiles, plan.work, map_tiles, &plan);
    return ND_OK;
}
