/* Each group becomes a step as it joins. The units are the greatest common divisor of the steps'
 * extents, so each newcomer may coarsen them, and all the steps are then checked again. */
#include "libnd4j/banding.h"

#include "helpers/memory.h"
#include "libnd4j/banding_state.h"
#include "libnd4j/failure.h"
#include "libnd4j/step.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_ELEMENTS = 1 << 15,    /* of a first step; less stays in the cache anyway */
    LEAST_OF_A_KERNEL = 1 << 13, /* its threads leave the result in their own caches */
    LONGEST_FOLD = 1 << 14,      /* a longer row may be folded in parts, which depend on the cut */
    UNITS_FOR_BALANCE = 16,      /* for each thread, from which one more does not matter */
    WORKING_BYTES = 16 << 20     /* more than a thread's steps take for themselves */
};

static const nd_node *last_node(const nd_group *group) {
    return group->members[group->member_count - 1].node;
}

static int64_t size_of(const nd_group *group) {
    const nd_node *node = last_node(group);
    return node->count == 0 ? 0 : node->operands[node->kind == ND_NODE_REDUCE].array.count;
}

static int find_share(const nd_banding *band, const nd_storage *storage) {
    for (int index = 0; index < band->share_count; index++) {
        if (band->shares[index].first->storage == storage) {
            return index;
        }
    }
    return ND_NO_SHARE;
}

/* ---- A group as a step ---- */

/* Both give the number of uses, or 0 if the step cannot be cut. */
static int state_kernel(nd_node *node, nd_band_step *step, nd_use *uses) {
    nd_launch launch = nd_node_launch(node);
    for (int i = node->output_count; i < node->count; i++) {
        const nd_usage *usage = node->operands[i].usage;
        if (usage != NULL && usage->next_write == NULL) { /* unchanged, so its packing may last */
            node->tensors[i].packings = &node->operands[i].array.storage->packings;
        }
    }
    if (node->kernel->cut == NULL || !node->kernel->cut(&launch, &step->launch.cut)) {
        return 0;
    }
    step->kernel = node->kernel;
    step->extent = launch.outputs->shape[step->launch.cut.axes[0]];
    step->launch.precision = node->precision;
    step->launch.count = node->count;
    for (int i = 0; i < node->count; i++) {
        const nd_array *array = &node->operands[i].array;
        uses[i] = nd_kernel_use(node, i);
        step->launch.tensors[i].rank = array->rank;
        step->launch.tensors[i].dtype = array->dtype;
        memcpy(step->launch.tensors[i].shape, array->shape, (size_t)array->rank * sizeof(int64_t));
        memcpy(step->launch.tensors[i].strides, array->strides,
               (size_t)array->rank * sizeof(int64_t));
    }
    return node->count;
}

/* Whether a reduction folds each row, and nothing else. Then no cut changes its bits. */
static bool folds_rows(const nd_loop *loop) {
    const int64_t *strides = loop->operands[loop->program[loop->length - 1].detail].strides;
    bool only_rows = loop->rank > 1 && loop->shape[loop->rank - 1] <= LONGEST_FOLD;
    for (int axis = 0; axis < loop->rank - 1; axis++) {
        only_rows &= strides[axis] != 0;
    }
    return only_rows;
}

static int state_loop(nd_group *group, nd_band_step *step, nd_use *uses) {
    nd_loop *loop = &step->loop;
    nd_step_make_loop(group, loop, uses);
    for (int i = 0; i < loop->operand_count; i++) {
        loop->operands[i].data = uses[i].array->storage; /* only whether it is NULL matters yet */
    }
    nd_loop_simplify(loop);
    step->kernel = NULL;
    step->extent = loop->shape[0];
    return !nd_loop_reduces(loop) || folds_rows(loop) ? loop->operand_count : 0;
}

static bool is_fetched(const nd_band_step *step, int operand) {
    for (int at = 0; step->kernel == NULL && at < step->loop.length; at++) {
        if (step->loop.program[at].action == ND_FETCH && step->loop.program[at].detail == operand) {
            return true;
        }
    }
    return false;
}

/* Adds the uses of the step that comes next. */
static bool add_uses(nd_banding *band, const nd_use *uses, int count) {
    int next = (int)band->whole.step_count;
    for (int i = 0; i < count; i++) {
        const nd_array *array = uses[i].array;
        int index = array->storage != NULL ? find_share(band, array->storage) : ND_NO_SHARE;
        if (array->storage != NULL && index == ND_NO_SHARE) {
            if (band->share_count == ND_MOST_BAND_SHARES || array->storage->pinned ||
                nd_has_failed(array->storage)) {
                return false;
            }
            index = band->share_count++;
            band->shares[index] = (nd_share){.first = array, .made = true, .first_step = next};
        }
        band->uses[next][i].array = array;
        band->uses[next][i].share = index;
        if (index != ND_NO_SHARE) {
            nd_share *used = &band->shares[index];
            used->written = used->written == NULL && uses[i].written ? array : used->written;
            used->made &= used->first_step < next || uses[i].whole;
            used->scattered |= is_fetched(&band->steps[next], i);
            used->last_step = next;
        }
    }
    return true;
}

/* ---- Whether the steps can be cut alike ---- */

/* Widens the share's span by one operand's. */
static void measure(nd_share *used, const nd_band_step *step, int operand, const nd_array *array,
                    int64_t units) {
    bool is_loop = step->kernel == NULL;
    int rank = is_loop ? step->loop.rank : array->rank;
    int axis = is_loop ? 0 : step->launch.cut.axes[operand];
    int64_t shape[ND_MAX_RANK];
    memcpy(shape, is_loop ? step->loop.shape : array->shape, (size_t)rank * sizeof *shape);
    if (axis != ND_UNCUT) {
        shape[axis] /= units;
    }
    int64_t low = 0;
    int64_t high = 0;
    nd_extent(rank, shape, is_loop ? step->loop.operands[operand].strides : array->strides, &low,
              &high);
    int64_t size = (int64_t)nd_dtype_size(array->dtype);
    int64_t stride = step->extent / units * nd_band_stride(step, operand) * size;
    used->unit_stride = used->low == INT64_MAX || used->unit_stride == stride ? stride : 0;
    used->low = nd_min(used->low, (array->offset + low) * size);
    used->high = nd_max(used->high, (array->offset + high + 1) * size);
}

static bool keeps_units_apart(nd_banding *band, int step_count, int64_t units) {
    for (int index = 0; index < band->share_count; index++) {
        band->shares[index].low = INT64_MAX;
        band->shares[index].high = 0;
    }
    for (int at = 0; at < step_count; at++) {
        for (int i = 0; i < nd_band_operand_count(&band->steps[at]); i++) {
            if (band->uses[at][i].share != ND_NO_SHARE) {
                measure(&band->shares[band->uses[at][i].share], &band->steps[at], i,
                        band->uses[at][i].array, units);
            }
        }
    }
    for (int index = 0; index < band->share_count; index++) {
        const nd_share *used = &band->shares[index];
        if (used->written != NULL && used->first_step < used->last_step &&
            (used->scattered || used->high - used->low > used->unit_stride)) {
            return false;
        }
    }
    return true;
}

int64_t nd_banding_least_units(const nd_banding *band, int step_count, int64_t units) {
    int64_t least = 0;
    for (int at = 0; at < step_count; at++) {
        const nd_band_step *step = &band->steps[at];
        if (step->kernel != NULL && step->launch.cut.least > 1) {
            least = nd_max(least, nd_divide_up(step->launch.cut.least, step->extent / units));
        }
    }
    return least;
}

static bool busies_all_threads(const nd_banding *band, int step_count, int64_t units) {
    int64_t threads = nd_get_threads();
    return units > 1 && units >= nd_banding_least_units(band, step_count, units) * threads &&
           (units % threads == 0 || units >= UNITS_FOR_BALANCE * threads);
}

/* A band cannot be undone half way, so it is not used where memory is near its limit. */
static bool has_room(const nd_banding *band) {
    size_t bytes = nd_memory_in_use(ND_CPU) + (size_t)nd_get_threads() * WORKING_BYTES;
    int outputs = 0;
    for (int index = 0; index < band->share_count; index++) {
        const nd_storage *storage = band->shares[index].first->storage;
        bytes += storage->host == NULL ? storage->bytes : 0;
        outputs += band->shares[index].written != NULL;
    }
    return outputs <= ND_MAX_OPERANDS && bytes <= nd_memory_limit(ND_CPU);
}

static int64_t common_divisor(int64_t first, int64_t second) {
    while (second != 0) {
        int64_t rest = first % second;
        first = second;
        second = rest;
    }
    return first;
}

/* Adds the group if the band stays valid. */
static bool add_step(nd_banding *band, nd_group *group) {
    int next = (int)band->whole.step_count;
    nd_band_step *step = &band->steps[next];
    nd_node *node = group->members[0].node;
    nd_use uses[ND_MAX_OPERANDS];
    int count = node->kind == ND_NODE_KERNEL ? state_kernel(node, step, uses)
                                             : state_loop(group, step, uses);
    if (count == 0) {
        return false;
    }
    int64_t units = common_divisor(step->extent, band->whole.units);
    int share_count = band->share_count;
    nd_share before[ND_MOST_BAND_SHARES];
    memcpy(before, band->shares, (size_t)share_count * sizeof *before);
    if (!busies_all_threads(band, next + 1, units) || !add_uses(band, uses, count) ||
        !keeps_units_apart(band, next + 1, units) || !has_room(band)) {
        memcpy(band->shares, before, (size_t)share_count * sizeof *before);
        band->share_count = share_count;
        return false;
    }
    band->whole.units = units;
    band->whole.step_count++;
    memcpy(band->members + band->member_count, group->members,
           (size_t)group->member_count * sizeof *group->members);
    band->member_count += group->member_count;
    return true;
}

/* ---- Which groups are worth it ---- */

nd_banding *nd_banding_start(nd_group *group) {
    const nd_node *last = last_node(group);
    int64_t least = last->kind == ND_NODE_KERNEL ? LEAST_OF_A_KERNEL : LEAST_ELEMENTS;
    if (last->device != ND_CPU || size_of(group) < least || last->operands[0].usage == NULL ||
        last->operands[0].usage->reads == 0 ||
        (last->kind == ND_NODE_KERNEL && last->kernel->cut == NULL)) {
        return NULL;
    }
    nd_banding *band = malloc(sizeof *band);
    if (band == NULL) {
        return NULL;
    }
    band->member_count = 0;
    band->share_count = 0;
    band->whole = (nd_band){0};
    if (!add_step(band, group)) {
        free(band);
        return NULL;
    }
    band->first = *group;
    group->member_count = 0;
    return band;
}

/* Whether the group reads what the band writes or, with `in_any_way`, has another hazard with it.
 * Whole storages are compared, as in nd_group_may_be_overtaken(). */
static bool depends_on(const nd_banding *band, const nd_group *group, bool in_any_way) {
    for (int position = 0; position < group->member_count; position++) {
        const nd_node *node = group->members[position].node;
        for (int i = in_any_way ? 0 : node->output_count; i < node->count; i++) {
            int index = find_share(band, node->operands[i].array.storage);
            if (index != ND_NO_SHARE &&
                (band->shares[index].written != NULL || i < node->output_count)) {
                return true;
            }
        }
    }
    return false;
}

/* Whether it has an intermediate for the shelf, which takes none whose input is yet to be made. */
static bool would_shelve(const nd_group *group) {
    for (int i = 0; i < group->view_count; i++) {
        const nd_group_view *view = &group->views[i];
        if (!view->loaded && view->reads > 0 && view->storage->owners > 0 &&
            !nd_view_is_awaited(view)) {
            return true;
        }
    }
    return false;
}

bool nd_banding_join(nd_banding *band, nd_group *group) {
    const nd_node *last = last_node(group);
    if (last->device != ND_CPU || !depends_on(band, group, false) || would_shelve(group)) {
        return false;
    }
    /* A result that is larger than its input should also be used up in its band, so it needs room.
     */
    bool grows = last->kind == ND_NODE_KERNEL &&
                 size_of(group) > last->operands[last->output_count].array.count;
    if (band->whole.step_count >= (grows ? ND_MOST_BAND_STEPS / 4 : ND_MOST_BAND_STEPS) ||
        band->member_count + group->member_count > ND_MOST_BAND_MEMBERS || !add_step(band, group)) {
        return false;
    }
    group->member_count = 0;
    return true;
}

bool nd_banding_may_be_overtaken(const nd_banding *band, const nd_group *group) {
    return size_of(group) < LEAST_ELEMENTS && !depends_on(band, group, true);
}

nd_group *nd_banding_first(nd_banding *band) {
    return &band->first;
}

const nd_member *nd_banding_members(const nd_banding *band, int *count) {
    *count = band->member_count;
    return band->members;
}
