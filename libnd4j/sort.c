/* Records sorts. Long rows take a radix sort, least digit first. Each pass counts the digits in
 * every piece of a row, scans the counts, and moves each piece to the places that the scan gave. */
#include "libnd4j/sort.h"

#include "libnd4j/bodies.h"
#include "libnd4j/scan.h"

#define ND_BODY_FILE "loops/cpu/sort.h"
#include "loops/bodies/instances.h"

ND_CPU_BODY(sort_insert, sort_settings);
ND_CPU_BODY(sort_row, sort_settings);
ND_CPU_BODY(sort_count, sort_settings);
ND_CPU_BODY(sort_move, sort_settings);
ND_GPU_BODY(sort_rank, "loops/cuda/sort.cuh", sort_settings);
ND_GPU_BODY(sort_block, "loops/cuda/sort.cuh", sort_settings, .threads = SORT_BLOCK);
ND_GPU_BODY(sort_count_warp, "loops/cuda/sort.cuh", sort_settings);
ND_GPU_BODY(sort_move_warp, "loops/cuda/sort.cuh", sort_settings);

enum {
    WARP = 32,
    MOST_RANKED = 128,
    GPU_PIECE = 1024,
    CPU_PIECE = 1 << 16
};

/* `dtype` is the type of the elements before they were widened to their compute type. */
static sort_settings settings_for(nd_dtype dtype, nd_sort_mode mode) {
    sort_settings settings = {.flip = mode.order == ND_ASCENDING ? 0 : UINT64_MAX,
                              .nan_key = mode.order == ND_LARGEST_FIRST ? 0 : UINT64_MAX,
                              .with_indices = mode.with_indices};
    int bits = 8 * (int)nd_dtype_size(dtype);
    if (nd_is_float(dtype)) {
        bits = dtype == ND_FLOAT64 ? 64 : 32;
        settings.infinity = bits == 64 ? nd_bits_float64(INFINITY) : nd_bits_float32(INFINITY);
    } else if (mode.limit > 0) {
        bits = (int)nd_min(bits, 64 - __builtin_clzll((uint64_t)mode.limit));
    } else if (nd_dtype_in(dtype, ND_INTEGERS & ~ND_UNSIGNED)) {
        settings.bias = (uint64_t)1 << (bits - 1);
    }
    settings.passes = nd_divide_up(bits, SORT_DIGIT_BITS);
    return settings;
}

static nd_sorted new_rows(nd_call *c, nd_value x, int64_t length, const sort_settings *settings) {
    return (nd_sorted){
        nd_new(c, x->dtype, ND_SHAPE(x->shape[0], length), NULL),
        nd_new(c, ND_INT64, ND_SHAPE(x->shape[0], settings->with_indices ? length : 0), NULL)};
}

/* The work of `count` indices that share the elements of x. */
static nd_body_work work_on(nd_value x, int64_t count) {
    nd_dtype same_size = nd_dtype_size(x->dtype) == sizeof(float) ? ND_FLOAT32 : ND_FLOAT64;
    return (nd_body_work){same_size, count, 20.0 * (double)x->count / (double)count};
}

static nd_sorted sort_in_passes(nd_call *c, nd_value x, sort_settings settings) {
    bool on_cpu = c->device == ND_CPU;
    settings.piece = on_cpu ? CPU_PIECE : GPU_PIECE;
    int64_t rows = x->shape[0];
    int64_t pieces = nd_divide_up(x->shape[1], settings.piece);
    nd_body_work work = work_on(x, rows * pieces * (on_cpu ? 1 : WARP));
    nd_sorted from = {x, x};
    for (; settings.pass < settings.passes; settings.pass++) {
        nd_value counts = nd_new(c, ND_INT64, ND_SHAPE(rows, SORT_DIGITS, pieces), NULL);
        nd_run_body(c, on_cpu ? &sort_count_body : &sort_count_warp_body, work, &settings,
                    ND_OPERANDS(from.values), ND_OPERANDS(counts));
        nd_value places = nd_scan(c, nd_reshape(c, counts, ND_SHAPE(rows, SORT_DIGITS * pieces)), 1,
                                  (nd_scan_mode){.reducer = ND_SUM, .exclusive = true});
        places = nd_reshape(c, places, ND_SHAPE_OF(counts));
        nd_sorted to = new_rows(c, x, x->shape[1], &settings);
        nd_run_body(c, on_cpu ? &sort_move_body : &sort_move_warp_body, work, &settings,
                    ND_OPERANDS(from.values, from.indices, places),
                    ND_OPERANDS(to.values, to.indices));
        from = to;
    }
    return from;
}

/* x is [rows, length], dense. The result's rows have at least `keep` elements. */
static nd_sorted sort_rows(nd_call *c, nd_value x, int64_t keep, sort_settings settings) {
    int64_t rows = x->shape[0];
    int64_t length = x->shape[1];
    bool on_cpu = c->device == ND_CPU;
    if (on_cpu ? keep <= SORT_MOST_INSERTED : length <= MOST_RANKED) {
        nd_sorted to = new_rows(c, x, on_cpu ? keep : length, &settings);
        nd_run_body(c, on_cpu ? &sort_insert_body : &sort_rank_body,
                    work_on(x, on_cpu ? rows : x->count), &settings, ND_OPERANDS(x),
                    ND_OPERANDS(to.values, to.indices));
        return to;
    }
    if (!on_cpu && length <= (int64_t)SORT_BLOCK * SORT_BLOCK_ELEMENTS) {
        nd_sorted to = new_rows(c, x, length, &settings);
        nd_run_body(c, &sort_block_body, work_on(x, rows * SORT_BLOCK), &settings, ND_OPERANDS(x),
                    ND_OPERANDS(to.values, to.indices));
        return to;
    }
    if (!on_cpu || (length > CPU_PIECE && 2 * rows <= nd_get_threads())) {
        return sort_in_passes(c, x, settings);
    }
    nd_sorted to = new_rows(c, x, length, &settings);
    nd_sorted room = new_rows(c, x, length, &settings);
    nd_run_body(c, &sort_row_body, work_on(x, rows), &settings, ND_OPERANDS(x),
                ND_OPERANDS(to.values, to.indices, room.values, room.indices));
    return to;
}

/* The start of each row, back in the shape of `moved`, whose last axis was `axis`. */
static nd_value restore(nd_call *c, nd_value rows, nd_value moved, int axis) {
    int last = moved->rank - 1;
    nd_value kept = nd_slice(c, rows, 1, 0, moved->shape[last], 1);
    return nd_move_axis(c, nd_reshape(c, kept, ND_SHAPE_OF(moved)), last, axis);
}

nd_sorted nd_sort(nd_call *c, nd_value x, int axis, nd_sort_mode mode) {
    nd_require(c, axis >= 0 && axis < x->rank, "axis %d does not exist at rank %d", axis, x->rank);
    int64_t length = x->shape[axis];
    int64_t keep = mode.keep > 0 ? nd_min(mode.keep, length) : length;
    nd_value kept = nd_slice(c, x, axis, 0, keep, 1);
    if (x->count == 0) {
        return (nd_sorted){kept, mode.with_indices ? nd_cast(c, kept, ND_INT64) : NULL};
    }
    nd_value rows = nd_cast(c, nd_move_axis(c, x, axis, x->rank - 1), nd_compute_type(x->dtype));
    rows = nd_reshape(c, nd_dense(c, rows, NULL), ND_SHAPE(x->count / length, length));
    nd_sorted sorted = sort_rows(c, rows, keep, settings_for(x->dtype, mode));
    nd_value moved = nd_move_axis(c, kept, axis, x->rank - 1);
    return (nd_sorted){nd_cast(c, restore(c, sorted.values, moved, axis), x->dtype),
                       mode.with_indices ? restore(c, sorted.indices, moved, axis) : NULL};
}
