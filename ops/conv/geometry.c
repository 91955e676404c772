/* Places windows on images, and builds the views and gathers that relate their taps to pixels. */
#include "ops/conv/geometry.h"

#include <inttypes.h>

enum {
    /* Padding is stored if an axis grows to at most twice its size and this much. */
    PADDING_ALLOWANCE = 16,
    /* On the CPU, a step for each tap beats one gather, up to this many taps of this many windows
     * or more. */
    MOST_STEPS = 256,
    WINDOWS_WORTH_A_STEP = 256
};

/* ---- Sizes ---- */

/* The pixels from the first tap of the first window to the last of the last. */
static int64_t span(const nd_geometry *geometry, int axis) {
    return (geometry->positions[axis] - 1) * geometry->window.stride[axis] +
           nd_window_extent(&geometry->window, axis);
}

nd_geometry nd_place_window(nd_call *c, int rank, nd_window window, nd_padding padding,
                            const int64_t *image) {
    nd_geometry geometry = {.rank = rank, .window = window};
    for (int axis = 0; axis < rank; axis++) {
        int64_t extent = nd_window_extent(&window, axis);
        int64_t *before = &geometry.window.pad_before[axis];
        geometry.image[axis] = image[axis];
        if (padding == ND_PAD_GIVEN) {
            int64_t padded = image[axis] + 2 * *before;
            nd_require(c, extent <= padded,
                       "the kernel spans %" PRId64 " on spatial axis %d, expected at most the "
                       "padded image's %" PRId64 " (image %s, kernel %s, dilation %s)",
                       extent, axis, padded, nd_format_shape(rank, image).text,
                       nd_format_shape(rank, window.size).text,
                       nd_format_shape(rank, window.dilation).text);
            geometry.positions[axis] = (padded - extent) / window.stride[axis] + 1;
            geometry.window.pad_after[axis] = *before;
        } else {
            geometry.positions[axis] = nd_divide_up(image[axis], window.stride[axis]);
            int64_t excess = span(&geometry, axis) - image[axis];
            *before = padding == ND_PAD_SAME ? excess / 2 : extent - 1;
            geometry.window.pad_after[axis] = nd_max(0, excess - *before);
        }
    }
    return geometry;
}

nd_geometry nd_place_overhanging_window(nd_call *c, int rank, nd_window window, nd_padding padding,
                                        const int64_t *image) {
    int64_t sizes[ND_MAX_SPATIAL] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int64_t lack = nd_window_extent(&window, axis) - 2 * window.pad_before[axis] - image[axis];
        bool overhangs =
            padding == ND_PAD_GIVEN && image[axis] > 0 && lack > 0 && lack < window.stride[axis];
        sizes[axis] = image[axis] + (overhangs ? lack : 0);
    }
    nd_geometry geometry = nd_place_window(c, rank, window, padding, sizes);
    for (int axis = 0; axis < rank; axis++) {
        geometry.image[axis] = image[axis];
        geometry.window.pad_after[axis] += sizes[axis] - image[axis];
    }
    return geometry;
}

nd_image_shape nd_image_shape_of(int64_t first, int64_t second, int rank, const int64_t *sizes) {
    nd_image_shape image = {2 + rank, {first, second}};
    for (int axis = 0; axis < rank; axis++) {
        image.shape[2 + axis] = sizes[axis];
    }
    return image;
}

nd_value nd_new_image(nd_call *c, nd_dtype dtype, nd_image_shape shape) {
    return nd_new(c, dtype, shape.rank, shape.shape, nd_channels_last(shape.rank));
}

static bool is_near_image(const nd_geometry *geometry, int axis, int64_t size) {
    return size <= 2 * geometry->image[axis] + PADDING_ALLOWANCE;
}

bool nd_suits_vendors(const nd_geometry *geometry) {
    const nd_window *window = &geometry->window;
    bool suits = true;
    for (int axis = 0; axis < geometry->rank; axis++) {
        int64_t before = window->pad_before[axis];
        int64_t after = window->pad_after[axis];
        suits &=
            before >= 0 && nd_max(before, after) < nd_window_extent(window, axis) &&
            is_near_image(geometry, axis, before + geometry->image[axis] + after) &&
            is_near_image(geometry, axis, nd_max(window->stride[axis], window->dilation[axis]));
    }
    return suits;
}

double nd_tap_count(const nd_geometry *geometry) {
    double taps = 1;
    for (int axis = 0; axis < geometry->rank; axis++) {
        taps *= (double)geometry->window.size[axis];
    }
    return taps;
}

nd_axes nd_tap_axes(const nd_geometry *geometry) {
    return nd_all_axes(geometry->rank) << (2 + geometry->rank);
}

/* ---- Coordinates ---- */

nd_value nd_with_trailing_axes(nd_call *c, nd_value x, int rank) {
    while (x->rank < rank) {
        x = nd_expand(c, x, x->rank);
    }
    return x;
}

/* The numbers first + i * step for i below `count`, along one axis of the patches' rank. */
static nd_value progression(nd_call *c, const nd_geometry *geometry, int along, int64_t count,
                            int64_t first, int64_t step) {
    int64_t shape[2 + 2 * ND_MAX_SPATIAL];
    int rank = 2 + 2 * geometry->rank;
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = axis == along ? count : 1;
    }
    nd_value steps = nd_mul(c, nd_coordinate(c, rank, shape, along), nd_integer(c, step));
    return nd_add(c, steps, nd_integer(c, first));
}

static nd_value is_below(nd_call *c, nd_value index, int64_t count) {
    return nd_binary(c, ND_F_AND, nd_less_or_equal(c, nd_integer(c, 0), index),
                     nd_less(c, index, nd_integer(c, count)));
}

/* `all` is NULL at first. */
static nd_value and_also(nd_call *c, nd_value all, nd_value condition) {
    return all == NULL ? condition : nd_binary(c, ND_F_AND, all, condition);
}

/* ---- From windows to pixels ---- */

/* Positions from `first` up to `end`, which may be none. */
static nd_value range(nd_call *c, nd_value x, int axis, int64_t first, int64_t end) {
    return nd_slice(c, x, axis, first == end ? 0 : first, end - first, 1);
}

/* The pixels that the windows span: a view of the image, or a copy if any is padding. */
static nd_value spanned(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill) {
    nd_image_shape padded =
        nd_image_shape_of(image->shape[0], image->shape[1], geometry->rank, geometry->image);
    int64_t starts[ND_MAX_SPATIAL] = {0};
    for (int axis = 0; axis < geometry->rank; axis++) {
        int64_t before = geometry->window.pad_before[axis];
        int64_t size = span(geometry, axis);
        int64_t first = nd_min(nd_max(0, -before), geometry->image[axis]);
        starts[axis] = nd_min(nd_max(0, before), size);
        padded.shape[2 + axis] = size;
        int64_t count = nd_min(geometry->image[axis] - first, size - starts[axis]);
        image = range(c, image, 2 + axis, first, first + count);
    }
    if (nd_shape_equal(padded.rank, padded.shape, ND_SHAPE_OF(image))) {
        return image;
    }
    int order[2 + ND_MAX_SPATIAL];
    nd_order_axes(image->rank, image->shape, image->strides, order);
    nd_value copy = nd_new_blank(c, image->dtype, padded.rank, padded.shape, order);
    nd_value inside = copy;
    for (int axis = 2; axis < image->rank; axis++) {
        int64_t start = starts[axis - 2];
        int64_t end = start + image->shape[axis];
        nd_assign(c, range(c, inside, axis, 0, start), fill);
        nd_assign(c, range(c, inside, axis, end, padded.shape[axis]), fill);
        inside = range(c, inside, axis, start, end);
    }
    nd_assign(c, inside, image);
    return copy;
}

/* Patches as a gather, which stores no padding. If `trims`, each window has only as many taps as
 * can lie in the image, among them all of its own that do. */
static nd_value gathered(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill,
                         bool trims) {
    const nd_window *window = &geometry->window;
    int rank = geometry->rank;
    nd_value pixels[ND_MAX_SPATIAL];
    nd_value inside = NULL;
    for (int axis = 0; axis < rank; axis++) {
        int64_t dilation = window->dilation[axis];
        int64_t taps = window->size[axis];
        nd_value start = progression(c, geometry, 2 + axis, geometry->positions[axis],
                                     -window->pad_before[axis], window->stride[axis]);
        if (trims) {
            taps = nd_min(taps, nd_divide_up(geometry->image[axis], dilation));
            nd_value skipped =
                nd_div(c, nd_sub(c, nd_integer(c, dilation - 1), start), nd_integer(c, dilation));
            skipped = nd_minimum(c, nd_maximum(c, skipped, nd_integer(c, 0)),
                                 nd_integer(c, window->size[axis] - taps));
            start = nd_add(c, start, nd_mul(c, skipped, nd_integer(c, dilation)));
        }
        pixels[axis] =
            nd_add(c, start, progression(c, geometry, 2 + rank + axis, taps, 0, dilation));
        inside = and_also(c, inside, is_below(c, pixels[axis], geometry->image[axis]));
    }
    nd_value taken =
        nd_take(c, nd_with_trailing_axes(c, image, 2 + 2 * rank), nd_all_axes(rank) << 2, pixels);
    return nd_where(c, inside, taken, nd_full(c, fill, image->dtype, 0, NULL));
}

static nd_value patches(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill,
                        bool trims) {
    const nd_window *window = &geometry->window;
    int64_t shape[2 + 2 * ND_MAX_SPATIAL] = {image->shape[0], image->shape[1]};
    bool is_compact = true;
    for (int axis = 0; axis < geometry->rank; axis++) {
        shape[2 + axis] = geometry->positions[axis];
        shape[2 + geometry->rank + axis] = trims ? 1 : window->size[axis];
        is_compact &= is_near_image(geometry, axis, span(geometry, axis));
    }
    if (image->count == 0) {
        return nd_full(c, fill, image->dtype, 2 + 2 * geometry->rank, shape);
    }
    if (!is_compact) {
        return gathered(c, geometry, image, fill, trims);
    }
    image = spanned(c, geometry, image, fill);
    for (int axis = 0; axis < geometry->rank; axis++) {
        image = nd_windows(c, image, 2 + axis, window->size[axis], window->stride[axis],
                           window->dilation[axis]);
    }
    return image;
}

nd_value nd_patches(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value fill) {
    return patches(c, geometry, image, fill, false);
}

nd_value nd_trimmed_patches(nd_call *c, const nd_geometry *geometry, nd_value image,
                            nd_value fill) {
    return patches(c, geometry, image, fill, true);
}

/* ---- From pixels to windows ---- */

/* One of the two counters in pixel = position * stride + tap * dilation. */
typedef struct counter {
    int64_t count;
    int64_t step;
    nd_value *index;
} counter;

/* How many values of `own` can meet one pixel, whatever the other counter is. */
static int64_t candidates(counter own, counter other) {
    return nd_min(own.count, (other.count - 1) * other.step / own.step + 1);
}

nd_cover nd_cover_of(nd_call *c, const nd_geometry *geometry) {
    const nd_window *window = &geometry->window;
    int rank = geometry->rank;
    nd_cover cover = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        counter position = {geometry->positions[axis], window->stride[axis], &cover.indices[axis]};
        counter tap = {window->size[axis], window->dilation[axis], &cover.indices[rank + axis]};
        /* Try the counter with fewer candidates, down from its last, and solve for the other. */
        bool by_position = candidates(position, tap) <= candidates(tap, position);
        counter tried = by_position ? position : tap;
        counter solved = by_position ? tap : position;
        nd_value pixel =
            progression(c, geometry, 2 + axis, geometry->image[axis], window->pad_before[axis], 1);
        nd_value last = nd_minimum(c, nd_div(c, pixel, nd_integer(c, tried.step)),
                                   nd_integer(c, tried.count - 1));
        *tried.index = nd_add(
            c, last, progression(c, geometry, 2 + rank + axis, candidates(tried, solved), 0, -1));
        nd_value rest = nd_sub(c, pixel, nd_mul(c, *tried.index, nd_integer(c, tried.step)));
        *solved.index = nd_div(c, rest, nd_integer(c, solved.step));
        nd_value holds = nd_equal(c, nd_mul(c, *solved.index, nd_integer(c, solved.step)), rest);
        holds = and_also(c, holds, is_below(c, *tried.index, tried.count));
        holds = and_also(c, holds, is_below(c, *solved.index, solved.count));
        cover.holds = and_also(c, cover.holds, holds);
    }
    return cover;
}

nd_value nd_cover_take(nd_call *c, const nd_cover *cover, nd_value x) {
    nd_axes axes = nd_all_axes(x->rank - 2) << 2;
    return nd_take(c, nd_with_trailing_axes(c, x, 2 + 2 * cover->rank), axes, cover->indices);
}

nd_value nd_cover_sum(nd_call *c, const nd_cover *cover, nd_value terms) {
    nd_axes axes = nd_all_axes(cover->rank) << (2 + cover->rank);
    return nd_squeeze(c, nd_sum(c, nd_where(c, cover->holds, terms, nd_integer(c, 0)), axes), axes);
}

/* Adds one tap of every window, a count in c order, to the pixels that it falls on. */
static void add_tap(nd_call *c, const nd_geometry *geometry, nd_value image, nd_value x,
                    int64_t tap) {
    const nd_window *window = &geometry->window;
    bool has_taps = x->rank > image->rank;
    for (int axis = geometry->rank - 1; axis >= 0; axis--) {
        int64_t stride = window->stride[axis];
        int64_t own = tap % window->size[axis];
        tap /= window->size[axis];
        int64_t start = own * window->dilation[axis] - window->pad_before[axis];
        int64_t first = nd_divide_up(nd_max(0, -start), stride);
        int64_t end = nd_min(geometry->positions[axis],
                             nd_divide_up(nd_max(0, geometry->image[axis] - start), stride));
        if (first >= end) {
            return;
        }
        x = range(c, has_taps ? nd_select(c, x, x->rank - 1, own) : x, 2 + axis, first, end);
        image = nd_slice(c, image, 2 + axis, start + first * stride, end - first, stride);
    }
    nd_assign(c, image, nd_add(c, image, x));
}

nd_value nd_fold_patches(nd_call *c, const nd_geometry *geometry, nd_value x) {
    nd_image_shape shape =
        nd_image_shape_of(x->shape[0], x->shape[1], geometry->rank, geometry->image);
    if (x->count == 0) {
        return nd_new_image(c, x->dtype, shape);
    }
    double taps = nd_tap_count(geometry);
    double windows = (double)x->count / (x->rank > shape.rank ? taps : 1);
    if (c->device != ND_CPU || taps > MOST_STEPS || windows < WINDOWS_WORTH_A_STEP) {
        nd_cover cover = nd_cover_of(c, geometry);
        return nd_cover_sum(c, &cover, nd_cover_take(c, &cover, x));
    }
    int order[2 + ND_MAX_SPATIAL];
    nd_order_axes(shape.rank, x->shape, x->strides, order);
    nd_value image = nd_new(c, nd_compute_type(x->dtype), shape.rank, shape.shape, order);
    for (int64_t tap = 0; tap < (int64_t)taps; tap++) {
        add_tap(c, geometry, image, x, tap);
    }
    return image;
}
