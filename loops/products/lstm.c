/* Takes an LSTM's steps tile by tile: some units of some examples. A tile adds the recurrent
 * product to its sums and goes on to their activations while they are in the cache.
 *
 * The recurrent weights are packed once for all steps, as a square matrix for each part. If there
 * are enough examples, each thread takes its own through the whole sequence. Otherwise the threads
 * share the units, and meet after every step. */
#include "loops/products/lstm.h"

#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/status.h"
#include "helpers/threads.h"
#include "loops/packings.h"
#include "loops/products/lstm_strips.h"
#include "loops/products/panels.h"
#include "loops/products/product.h"

#include <string.h>

enum {
    MOST_ROWS = 8 * ND_STRIP_ROWS,
    LEAST_OWN_ROWS = 2 * ND_STRIP_ROWS /* with fewer, a thread would wait for the weights */
};

typedef struct tile {
    int64_t row;
    int rows;
    int64_t unit;
    int units;
    int64_t next_unit; /* of the tile that its thread is likely to take next */
} tile;

typedef struct job {
    const nd_launch *launch;
    const nd_lstm_settings *settings;
    const nd_panels *panels;
    const nd_lstm_strips *strips;
    bool backward;
    int64_t steps;
    int64_t batch;
    int64_t units;
    int64_t parts[ND_LSTM_PARTS];
    const char *packed;
    int64_t tiles_down;
    int64_t tiles_across;
    int tile_units;
} job;

/* ---- The packed weights: by part, by block of the depth, and then by panel ---- */

static int depth_from(const job *j, int64_t step) {
    return (int)nd_min(j->panels->depth, j->units - step);
}

/* `line` runs through the depth of all parts. */
static int64_t packed_offset(const job *j, int64_t line, int64_t unit) {
    int64_t padded = nd_divide_up(j->units, j->panels->width) * j->panels->width;
    return (line * padded + unit * depth_from(j, line % j->units)) * j->panels->size;
}

static void pack_parts(void *context, int64_t first, int64_t last) {
    const job *j = context;
    const nd_tensor *weights = &j->launch->inputs[ND_PASS_WEIGHTS];
    nd_spacing spacing = {weights->strides[j->backward], weights->strides[!j->backward]};
    for (int64_t part = first; part < last; part++) {
        for (int64_t step = 0; step < j->units; step += j->panels->depth) {
            int64_t start = part * j->units * weights->strides[1] + step * spacing.row;
            j->panels->pack(depth_from(j, step), (int)j->units,
                            (char *)j->packed + packed_offset(j, part * j->units + step, 0),
                            (const char *)weights->data + start * j->panels->size, spacing);
        }
    }
}

static nd_status pack(const void *context, void *packed) {
    job j = *(const job *)context;
    j.packed = packed;
    nd_parallel_for(ND_LSTM_PARTS, ND_LSTM_PARTS * (double)j.units * (double)j.units, pack_parts,
                    &j);
    return ND_OK;
}

/* ---- One step of one tile ---- */

/* An example's unit at a time. An operand with no time has only time 0. */
static char *address_of(const job *j, const nd_tensor *tensor, int64_t time, int64_t row,
                        int64_t unit) {
    int64_t offset = (time * j->batch + row) * tensor->shape[tensor->rank - 1] + unit;
    return (char *)tensor->data + offset * j->panels->size;
}

/* Forward, adds the outputs times each part's weights to that part of the sums. Backward, adds each
 * part of the sums' gradient times its transposed weights to the outputs' gradient. */
static void multiply(const job *j, const tile *t, int64_t time) {
    const nd_tensor *left = &j->launch->outputs[j->backward ? ND_PASS_SUMS : ND_PASS_OUTPUTS];
    const nd_tensor *out = &j->launch->outputs[j->backward ? ND_PASS_OUTPUTS : ND_PASS_SUMS];
    int64_t lines = ND_LSTM_PARTS * j->units;
    nd_block_product block = {.rows = t->rows,
                              .columns = t->units,
                              .adds = true,
                              .left_stride = left->shape[left->rank - 1],
                              .out_stride = out->shape[out->rank - 1]};
    for (int64_t line = 0; line < lines; line += block.depth) {
        int64_t step = line % j->units;
        block.depth = depth_from(j, step);
        block.left = address_of(j, left, time, t->row, j->backward ? line : step);
        block.out = j->backward ? address_of(j, out, 0, t->row, t->unit)
                                : address_of(j, out, time, t->row, line - step + t->unit);
        block.panels = j->packed + packed_offset(j, line, t->unit);
        int64_t next = (line + block.depth) % lines;
        int64_t unit = next > 0 ? t->unit : t->next_unit;
        block.ahead = (nd_lookahead){
            j->packed + packed_offset(j, next, unit),
            j->packed + packed_offset(j, next, nd_min(unit + j->tile_units, j->units))};
        j->panels->multiply(&block);
    }
}

/* Fetches the tile's units of each part of an example, so that the activations hide the wait. */
static void prefetch(const job *j, const tile *t, const nd_tensor *tensor, int64_t time,
                     int64_t row) {
    for (int64_t part = 0; part < tensor->shape[2] && row < t->row + t->rows; part += j->units) {
        const char *first = address_of(j, tensor, time, row, part + t->unit);
        for (int at = 0; at < t->units * j->panels->size; at += ND_CACHE_LINE) {
            __builtin_prefetch(first + at, 0, 2);
        }
    }
}

static double mask_at(const job *j, int64_t time, int64_t row) {
    if (j->settings->mask == ND_LSTM_UNMASKED) {
        return 1;
    }
    const nd_tensor *mask = &j->launch->inputs[ND_PASS_MASK];
    const void *value = address_of(j, mask, time, row, 0);
    return mask->dtype == ND_FLOAT32 ? *(const float *)value : *(const double *)value;
}

static nd_lstm_units units_of(const job *j, const tile *t, int64_t time, int64_t row) {
    const nd_launch *launch = j->launch;
    const nd_tensor *sums =
        j->backward ? &launch->inputs[ND_PASS_SAVED_SUMS] : &launch->outputs[ND_PASS_SUMS];
    const nd_tensor *cells =
        j->backward ? &launch->inputs[ND_PASS_SAVED_CELLS] : &launch->outputs[ND_PASS_CELLS];
    return (nd_lstm_units){.count = t->units,
                           .parts = j->parts,
                           .scale = mask_at(j, time, row),
                           .sums = address_of(j, sums, time, row, t->unit),
                           .cell_before = address_of(j, cells, time, row, t->unit)};
}

static bool is_held(const job *j, const nd_lstm_units *units) {
    return j->settings->mask == ND_LSTM_HELD && units->scale == 0;
}

static void step_forward(const job *j, const tile *t, int64_t time) {
    const nd_tensor *out = j->launch->outputs;
    const char *bias = address_of(j, &j->launch->inputs[ND_PASS_BIAS], 0, 0, t->unit);
    size_t bytes = (size_t)t->units * (size_t)j->panels->size;
    multiply(j, t, time);
    for (int64_t row = t->row; row < t->row + t->rows; row++) {
        prefetch(j, t, &out[ND_PASS_OUTPUTS], time + 1, row);
        prefetch(j, t, &out[ND_PASS_CELLS], time + 1, row);
        nd_lstm_units units = units_of(j, t, time, row);
        char *output = address_of(j, &out[ND_PASS_OUTPUTS], time + 1, row, t->unit);
        char *cell = address_of(j, &out[ND_PASS_CELLS], time + 1, row, t->unit);
        j->strips->forward(&units, bias, output, cell);
        if (is_held(j, &units)) {
            memcpy(output, address_of(j, &out[ND_PASS_OUTPUTS], time, row, t->unit), bytes);
            memcpy(cell, units.cell_before, bytes);
        }
    }
}

/* A step that was held passes its gradients on, with those that were given to it. */
static void pass_held_step(const job *j, int count, const char *given, char *output, char *sums) {
    nd_dtype dtype = j->launch->outputs->dtype;
    nd_cpu_strips()->apply[ND_F_ADD][dtype](count, output, output, given, NULL, (nd_pace){0});
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        memset(sums + j->parts[part] * j->panels->size, 0, (size_t)count * (size_t)j->panels->size);
    }
}

/* The product needs all units of the later step, so it opens the round of the earlier one. Time -1
 * has only that. */
static void step_backward(const job *j, const tile *t, int64_t time) {
    const nd_tensor *out = j->launch->outputs;
    if (time + 1 < j->steps) {
        multiply(j, t, time + 1);
    }
    for (int64_t row = t->row; row < t->row + t->rows && time >= 0; row++) {
        prefetch(j, t, &out[ND_PASS_SUMS], time, row);
        for (int input = ND_PASS_SAVED_SUMS; input <= ND_PASS_GRADIENTS; input++) {
            prefetch(j, t, &j->launch->inputs[input], time, row + 1);
        }
        nd_lstm_units units = units_of(j, t, time, row);
        const char *given =
            address_of(j, &j->launch->inputs[ND_PASS_GRADIENTS], time, row, t->unit);
        char *output = address_of(j, &out[ND_PASS_OUTPUTS], 0, row, t->unit);
        char *sums = address_of(j, &out[ND_PASS_SUMS], time, row, t->unit);
        if (is_held(j, &units)) {
            pass_held_step(j, t->units, given, output, sums);
        } else {
            j->strips->backward(&units, given, output,
                                address_of(j, &out[ND_PASS_CELLS], 0, row, t->unit), sums);
        }
    }
}

/* ---- Sharing the tiles ---- */

/* Every other round goes through the tiles backwards, and so starts with the weights that the last
 * one left in the cache. Tiles are numbered across first. */
static void take_round(void *context, int64_t round, int64_t first, int64_t last) {
    const job *j = context;
    int64_t direction = round % 2 == 0 ? 1 : -1;
    int64_t index = direction > 0 ? first : last - 1;
    for (; index >= first && index < last; index += direction) {
        int64_t down = index / j->tiles_across;
        int64_t next = nd_min(nd_max(index + direction, first), last - 1);
        tile t = {.row = j->batch * down / j->tiles_down,
                  .unit = index % j->tiles_across * j->tile_units,
                  .next_unit = next % j->tiles_across * j->tile_units};
        t.rows = (int)(j->batch * (down + 1) / j->tiles_down - t.row);
        t.units = (int)nd_min(j->tile_units, j->units - t.unit);
        if (j->backward) {
            step_backward(j, &t, j->steps - 1 - round);
        } else {
            step_forward(j, &t, round);
        }
    }
}

static int64_t round_count(const job *j) {
    return j->steps + j->backward;
}

static void take_examples(void *context, int64_t first, int64_t last) {
    const job *j = context;
    for (int64_t down = first; down < last; down++) {
        for (int64_t round = 0; round < round_count(j); round++) {
            take_round(context, round, down * j->tiles_across, (down + 1) * j->tiles_across);
        }
    }
}

static void cut_units(job *j, int64_t shares) {
    int width = j->panels->width;
    int64_t tiles = nd_divide_up(nd_divide_up(j->units, ND_LSTM_MOST_UNITS), shares) * shares;
    j->tile_units = (int)nd_divide_up(nd_divide_up(j->units, tiles), width) * width;
    j->tiles_across = nd_divide_up(j->units, j->tile_units);
}

static void take_all_steps(job *j) {
    /* Few examples are limited by reading the weights. */
    double step_work = (double)nd_max(j->batch, ND_STRIP_ROWS) * ND_LSTM_PARTS * (double)j->units *
                       (double)j->units / ND_MULTIPLY_ADDS_IN_OPERATION;
    bool by_examples = j->batch >= (int64_t)LEAST_OWN_ROWS * nd_get_threads();
    int threads = nd_team_acquire(by_examples ? step_work * (double)j->steps : step_work);
    if (by_examples || threads == 1) {
        j->tiles_down = nd_divide_up(j->batch, (int64_t)MOST_ROWS * threads) * threads;
        cut_units(j, 1);
        nd_team_share(threads, j->tiles_down, take_examples, j);
    } else {
        cut_units(j, threads);
        j->tiles_down = nd_max(nd_divide_up(j->batch, MOST_ROWS),
                               nd_min(threads / j->tiles_across, j->batch / ND_STRIP_ROWS));
        nd_team_share_rounds(threads, round_count(j), j->tiles_down * j->tiles_across, take_round,
                             j);
    }
    nd_team_release(threads);
}

/* ---- The kernels ---- */

static nd_status run_pass(const nd_launch *launch, bool backward) {
    const nd_tensor *sums = &launch->outputs[ND_PASS_SUMS];
    job j = {.launch = launch,
             .settings = launch->settings,
             .panels = nd_panels_of(sums->dtype),
             .strips = &ND_FOR_THIS_CPU(nd_lstm_strips)[sums->dtype == ND_FLOAT64],
             .backward = backward,
             .steps = sums->shape[0],
             .batch = sums->shape[1],
             .units = sums->shape[2] / ND_LSTM_PARTS};
    for (int part = 0; part < ND_LSTM_PARTS; part++) {
        j.parts[part] = j.settings->places[part] * j.units;
    }
    size_t state_bytes = (size_t)(j.batch * j.units * j.panels->size);
    memcpy(launch->outputs[ND_PASS_OUTPUTS].data, launch->inputs[ND_PASS_GIVEN_OUTPUT].data,
           state_bytes);
    memcpy(launch->outputs[ND_PASS_CELLS].data, launch->inputs[ND_PASS_GIVEN_CELL].data,
           state_bytes);

    nd_packer packer = {pack, &j, backward, (size_t)packed_offset(&j, sums->shape[2], 0)};
    nd_packing *kept = nd_packing_acquire(&launch->inputs[ND_PASS_WEIGHTS], &packer);
    void *packed = nd_packing_data(kept);
    if (kept == NULL) {
        ND_TRY(nd_memory_allocate(ND_CPU, packer.bytes, &packed));
        pack(&j, packed);
    }
    j.packed = packed;
    take_all_steps(&j);
    if (kept == NULL) {
        nd_memory_free(ND_CPU, packer.bytes, packed);
    }
    nd_packing_release(kept);
    return ND_OK;
}

/* A sequence in c order as one matrix. */
static nd_tensor as_rows(const nd_tensor *sequence, int64_t shape[2], int64_t strides[2]) {
    shape[0] = sequence->shape[0] * sequence->shape[1];
    shape[1] = strides[0] = sequence->shape[2];
    strides[1] = 1;
    return (nd_tensor){sequence->data, sequence->dtype, 2, shape, strides, NULL};
}

static nd_status run_forward(const nd_launch *launch) {
    int64_t shapes[2][2];
    int64_t strides[2][2];
    const nd_tensor factors[] = {as_rows(&launch->inputs[ND_PASS_INPUT], shapes[0], strides[0]),
                                 launch->inputs[ND_PASS_INPUT_WEIGHTS]};
    const nd_tensor sums = as_rows(&launch->outputs[ND_PASS_SUMS], shapes[1], strides[1]);
    ND_TRY(nd_cpu_product.run(&(nd_launch){.device = ND_CPU,
                                           .inputs = factors,
                                           .input_count = 2,
                                           .outputs = &sums,
                                           .output_count = 1}));
    return run_pass(launch, false);
}

static nd_status run_backward(const nd_launch *launch) {
    return run_pass(launch, true);
}

bool nd_lstm_pass_fits(const nd_launch *launch, bool backward) {
    nd_dtype dtype = launch->outputs->dtype;
    bool fits = dtype == ND_FLOAT32 || dtype == ND_FLOAT64;
    for (int index = 0; index < launch->input_count + launch->output_count && fits; index++) {
        const nd_tensor *t = index < launch->input_count
                                 ? &launch->inputs[index]
                                 : &launch->outputs[index - launch->input_count];
        bool is_factor = index == ND_PASS_INPUT_WEIGHTS && !backward;
        fits = t->dtype == dtype &&
               (is_factor
                    ? t->shape[0] == 1 || t->strides[0] == 1 || t->strides[1] == 1
                    : index == ND_PASS_WEIGHTS || nd_has_order(t->rank, t->shape, t->strides, 'c'));
    }
    return fits;
}

static bool accepts_forward(const nd_launch *launch) {
    return launch->device == ND_CPU && nd_lstm_pass_fits(launch, false);
}

static bool accepts_backward(const nd_launch *launch) {
    return launch->device == ND_CPU && nd_lstm_pass_fits(launch, true);
}

const nd_kernel nd_cpu_lstm = {.name = "lstm", .accepts = accepts_forward, .run = run_forward};
const nd_kernel nd_cpu_lstm_gradient = {
    .name = "lstm_gradient", .accepts = accepts_backward, .run = run_backward};
