/* Records scans. Where there are too few lanes to keep a device busy, the axis is cut into pieces:
 * their totals are reduced and scanned first, and then each piece starts from its own. */
#include "libnd4j/scan.h"

#include "libnd4j/bodies.h"

#define ND_BODY_FILE "loops/bodies/scan.h"
#define ND_BODY_INTEGERS
#include "loops/bodies/instances.h"

enum {
    WARP = 32,
    BLOCK = 512,
    VECTOR = 4,
    CPU_INDICES = 64,
    CPU_PIECE = 1 << 16,
    GPU_INDICES = 1 << 16,
    GPU_STEPS = 32
};

ND_NUMBER_BODY(scan_lane, scan_settings);
ND_GPU_BODY(scan_warp, "loops/cuda/scan.cuh", scan_settings);
ND_GPU_BODY(scan_block, "loops/cuda/scan.cuh", scan_settings, .threads = BLOCK);

#undef ND_BODY_FILE
#define ND_BODY_FILE "loops/cpu/scan.h"
#include "loops/bodies/instances.h" /* NOLINT(readability-duplicate-include) */

ND_CPU_NUMBER_BODY(scan_pair, scan_settings);
ND_CPU_NUMBER_BODY(scan_lanes, scan_settings);

typedef struct walk {
    const nd_body *body;
    int64_t indices; /* for each piece */
    int64_t piece;
    bool takes_narrow_floats;
} walk;

/* It depends on the shape and the kind of device alone, so that a result repeats its bits. */
static walk choose_walk(nd_device device, const int64_t shape[3], bool in_order) {
    walk chosen = {&scan_lane_body, shape[0] * shape[2], GPU_STEPS, false};
    if (device == ND_CPU) {
        chosen.body = &scan_pair_body;
        chosen.piece = CPU_PIECE / nd_min(shape[2], SCAN_LANES);
        if (shape[2] >= VECTOR) {
            chosen.body = &scan_lanes_body;
            chosen.indices = shape[0] * nd_divide_up(shape[2], SCAN_LANES);
        }
    } else if (shape[2] == 1 && shape[1] >= WARP && !in_order) {
        chosen = (walk){&scan_warp_body, shape[0] * WARP, (int64_t)GPU_STEPS * WARP, true};
    } else if (shape[2] >= WARP / 2 && shape[2] <= INT32_MAX && shape[1] >= BLOCK / 4 &&
               !in_order) {
        chosen =
            (walk){&scan_block_body, shape[0] * nd_divide_up(shape[2], WARP) * BLOCK, BLOCK, true};
    }
    int64_t wanted = device == ND_CPU ? CPU_INDICES : GPU_INDICES;
    int64_t pieces = in_order ? 1 : nd_divide_up(wanted, chosen.indices);
    chosen.piece *= nd_divide_up(nd_divide_up(shape[1], pieces), chosen.piece);
    return chosen;
}

/* The totals up to the end of each piece but the last. */
static nd_value carries(nd_call *c, nd_value x, const scan_settings *settings, nd_reducer reducer) {
    int64_t step = settings->reverse ? -x->strides[1] : x->strides[1];
    const int64_t strides[] = {x->strides[0], step * settings->piece, step, x->strides[2]};
    nd_value pieces =
        nd_view(c, x, ND_SHAPE(x->shape[0], settings->pieces - 1, settings->piece, x->shape[2]),
                strides, settings->reverse ? (x->shape[1] - 1) * x->strides[1] : 0);
    nd_dtype total = nd_is_float(x->dtype) ? ND_FLOAT64 : x->dtype;
    nd_value totals = nd_reduce(c, reducer, nd_cast(c, pieces, total), ND_AXIS(2));
    totals = nd_cast(c, nd_squeeze(c, totals, ND_AXIS(2)), total);
    return nd_scan(c, totals, 1, (nd_scan_mode){.reducer = reducer});
}

/* x is [outer, length, inner]. The result has its type or its compute type. */
static nd_value scan_middle(nd_call *c, nd_value x, nd_scan_mode mode) {
    /* A piece of a product could overflow after a zero, and give NaN where the product is 0. */
    bool in_order = mode.reducer == ND_PRODUCT && nd_is_float(x->dtype);
    walk chosen = choose_walk(c->device, x->shape, in_order);
    nd_dtype compute = nd_compute_type(x->dtype);
    bool stays_narrow = chosen.takes_narrow_floats && nd_is_float(x->dtype) && x->dtype != compute;
    x = stays_narrow ? x : nd_cast(c, x, compute);
    bool takes_any_strides = chosen.body == &scan_pair_body && x->source == ND_STORED;
    x = takes_any_strides ? x : nd_dense(c, x, NULL);
    scan_settings settings = {chosen.piece,
                              nd_divide_up(x->shape[1], chosen.piece),
                              mode.reducer == ND_PRODUCT,
                              mode.exclusive,
                              mode.reverse,
                              0};
    if (stays_narrow) {
        settings.narrow = x->dtype == ND_FLOAT16 ? SCAN_FLOAT16 : SCAN_BFLOAT16;
    }
    nd_value starts = settings.pieces > 1 ? carries(c, x, &settings, mode.reducer) : x;
    nd_value result = nd_new(c, x->dtype, ND_SHAPE_OF(x), NULL);
    int64_t count =
        nd_divide_up(chosen.indices * settings.pieces, chosen.body == &scan_pair_body ? 2 : 1);
    nd_run_body(c, chosen.body,
                (nd_body_work){compute, count, 4.0 * (double)x->count / (double)count}, &settings,
                ND_OPERANDS(x, starts), ND_OPERANDS(result));
    return result;
}

nd_value nd_scan(nd_call *c, nd_value x, int axis, nd_scan_mode mode) {
    nd_require(c, axis >= 0 && axis < x->rank, "axis %d does not exist at rank %d", axis, x->rank);
    nd_dtype dtype = nd_is_float(x->dtype) ? x->dtype : nd_compute_type(x->dtype);
    if (x->count == 0) {
        return nd_cast(c, x, dtype);
    }
    int order[ND_MAX_RANK];
    int places[ND_MAX_RANK];
    nd_order_axes(ND_SHAPE_OF(x), x->strides, order);
    nd_value ordered = nd_permute(c, x, order);
    int64_t outer = 1;
    for (int place = 0; order[place] != axis; place++) {
        outer *= ordered->shape[place];
    }
    for (int place = 0; place < x->rank; place++) {
        places[order[place]] = place;
    }
    int64_t length = x->shape[axis];
    nd_value flat = nd_reshape(c, ordered, ND_SHAPE(outer, length, x->count / outer / length));
    nd_value totals = nd_cast(c, scan_middle(c, flat, mode), dtype);
    return nd_permute(c, nd_reshape(c, totals, ND_SHAPE_OF(ordered)), places);
}
