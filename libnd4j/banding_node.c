/* Makes a band into one kernel node, and finds each of its storages a place. */
#include "libnd4j/banding_state.h"

#include <stdlib.h>
#include <string.h>

enum {
    NO_OPERAND = -1,
    BLOCK_BYTES = 96 << 10, /* of the largest operand, so that a few fit the L2 cache */
    LONG_BLOCK_BYTES = 2 << 20
};

/* Whether the band makes the storage, and nothing else will ever look at it. */
static bool is_transient(const nd_banding *band, const nd_share *used) {
    const nd_storage *storage = used->first->storage;
    const nd_usage *usage = NULL;
    int uses = 0;
    for (int position = 0; position < band->member_count; position++) {
        const nd_node *node = band->members[position].node;
        for (int i = 0; i < node->count; i++) {
            if (node->operands[i].array.storage == storage) {
                usage = node->operands[i].usage;
                uses += band->members[position].shelved ? 0 : 1;
            }
        }
    }
    return used->made && used->first_step < used->last_step && storage->owners == 0 &&
           usage != NULL && !usage->wanted && usage->reads + usage->writes == uses;
}

/* Gives a transient the room of one that is finished with, or else new room. */
static void place_in_scratch(nd_banding *band, nd_share *used) {
    for (nd_share *earlier = band->shares; earlier < used; earlier++) {
        if (earlier->place.tensor == ND_BAND_SCRATCH && earlier->last_step < used->first_step &&
            earlier->unit_stride == used->unit_stride) {
            used->place = earlier->place;
            earlier->last_step = ND_MOST_BAND_STEPS; /* its room is no longer its to give */
            return;
        }
    }
    used->place = (nd_band_place){ND_BAND_SCRATCH, 0, band->whole.unit_scratch};
    band->whole.unit_scratch +=
        nd_divide_up(used->unit_stride, sizeof(double)) * (int64_t)sizeof(double);
}

/* The one operand by which a step reaches a share, or NO_OPERAND if it has none or several. */
static int only_operand(const nd_banding *band, int at, const nd_share *used) {
    int found = NO_OPERAND;
    int count = 0;
    for (int i = 0; i < nd_band_operand_count(&band->steps[at]); i++) {
        if (band->uses[at][i].share == used - band->shares) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : NO_OPERAND;
}

/* Whether each point of a loop has the same place in the storages of two operands. */
static bool lie_alike(const nd_banding *band, int at, int one, int other) {
    const nd_loop *loop = &band->steps[at].loop;
    const nd_array *first = band->uses[at][one].array;
    const nd_array *second = band->uses[at][other].array;
    return first->dtype == second->dtype && first->offset == second->offset &&
           first->storage->bytes == second->storage->bytes &&
           memcmp(loop->operands[one].strides, loop->operands[other].strides,
                  (size_t)loop->rank * sizeof(int64_t)) == 0;
}

static bool stores(const nd_loop *loop, int operand) {
    for (int at = 0; at < loop->length; at++) {
        if (loop->program[at].action == ND_STORE && loop->program[at].detail == operand) {
            return true;
        }
    }
    return false;
}

/* The values stay the same, since a program's stores come after all its loads. */
static void move_loads(nd_loop *loop, int from, int to) {
    for (int at = 0; at < loop->length; at++) {
        if (loop->program[at].action == ND_LOAD && loop->program[at].detail == from) {
            loop->program[at].detail = (uint8_t)to;
        }
    }
}

/* Puts a transient in an output that its last step makes of it point by point, if there is one. The
 * output's memory is then fetched while the transient is computed, and not in a pass by itself. */
static bool place_in_output(nd_banding *band, nd_share *used) {
    int at = used->last_step;
    nd_loop *loop = &band->steps[at].loop;
    int from = only_operand(band, at, used);
    if (band->steps[at].kernel != NULL || from == NO_OPERAND || stores(loop, from)) {
        return false;
    }
    for (nd_share *output = used + 1; output < band->shares + band->share_count; output++) {
        bool is_free = output->place.tensor >= 0 && output->made && output->first_step == at;
        int to = is_free ? only_operand(band, at, output) : NO_OPERAND;
        if (to != NO_OPERAND && stores(loop, to) && lie_alike(band, at, from, to)) {
            move_loads(loop, from, to);
            band->uses[at][from].share = ND_NO_SHARE;
            used->place = output->place;
            output->first_step = used->first_step; /* so it is no longer free */
            return true;
        }
    }
    return false;
}

static nd_band_place place_operand(const nd_array *array, const nd_array **operands, int *count) {
    operands[*count] = array;
    return (nd_band_place){(*count)++, -array->offset * (int64_t)nd_dtype_size(array->dtype), 0};
}

/* Lists the node's operands. A storage whose old contents matter is among the inputs. */
static void place_shares(nd_banding *band, const nd_array **operands, nd_node *pattern) {
    nd_share *end = band->shares + band->share_count;
    for (nd_share *used = band->shares; used < end; used++) {
        used->place.tensor = ND_BAND_NOWHERE;
        if (used->written != NULL && !is_transient(band, used)) {
            used->place = place_operand(used->written, operands, &pattern->count);
        }
    }
    for (nd_share *used = band->shares; used < end; used++) {
        bool is_homeless = used->written != NULL && used->place.tensor == ND_BAND_NOWHERE;
        if (is_homeless && !place_in_output(band, used)) {
            place_in_scratch(band, used);
        }
    }
    pattern->output_count = pattern->count;
    for (nd_share *used = band->shares; used < end; used++) {
        if (!used->made) {
            nd_band_place place = place_operand(used->first, operands, &pattern->count);
            used->place = used->written == NULL ? place : used->place;
        }
    }
}

/* Whether the steps after the first only work on one value for each of its rows, as the division in
 * a mean does. Then there is nothing to keep in the cache. */
static bool only_finishes_rows(const nd_banding *band) {
    bool only = band->steps[0].kernel == NULL && nd_loop_reduces(&band->steps[0].loop);
    for (int at = 1; at < band->whole.step_count && only; at++) {
        const nd_band_step *step = &band->steps[at];
        only =
            step->kernel == NULL && step->loop.rank == 1 && step->extent == band->steps[0].extent;
    }
    return only;
}

static void place_steps(nd_banding *band) {
    int64_t widest = 1;
    for (int at = 0; at < band->whole.step_count; at++) {
        nd_band_step *step = &band->steps[at];
        for (int i = 0; i < nd_band_operand_count(step); i++) {
            const nd_array *array = band->uses[at][i].array;
            step->places[i] = (nd_band_place){.tensor = ND_BAND_NOWHERE};
            if (band->uses[at][i].share != ND_NO_SHARE) {
                const nd_share *used = &band->shares[band->uses[at][i].share];
                step->places[i] = used->place;
                step->places[i].offset += array->offset * (int64_t)nd_dtype_size(array->dtype);
                widest = nd_max(widest, llabs(used->unit_stride));
            }
        }
    }
    int64_t least = nd_banding_least_units(band, (int)band->whole.step_count, band->whole.units);
    int64_t bytes = only_finishes_rows(band) ? LONG_BLOCK_BYTES : BLOCK_BYTES;
    band->whole.block_units = nd_max(nd_divide_up(bytes, widest), 2 * least);
}

nd_node *nd_banding_node(nd_banding *band) {
    nd_node pattern = {.kind = ND_NODE_KERNEL,
                       .op = band->members[0].node->op,
                       .device = ND_CPU,
                       .kernel = &nd_cpu_band,
                       .settings = &band->whole,
                       .settings_size = sizeof band->whole +
                                        (size_t)band->whole.step_count * sizeof *band->steps};
    const nd_array *operands[2 * ND_MOST_BAND_SHARES];
    place_shares(band, operands, &pattern);
    place_steps(band);
    return nd_node_create(&pattern, operands);
}
