/* Regions of images with channels last: patches, crops and outlines. A box is its top, left, bottom
 * and right, where 0 is the first pixel and 1 the last. */
#include "libnd4j/bodies.h"
#include "libnd4j/scatter.h"
#include "ops/conv/layer.h"
#include "ops/reduce/statistics.h"

#define ND_BODY_FILE "loops/bodies/outline.h"
#include "loops/bodies/instances.h"

ND_BODY(outline_row, outline_settings, .updates = true);

static void extract_image_patches(nd_call *c) {
    nd_value image = nd_image_input(c, (nd_image_format){.rank = 2, .channels_last = true}, 0);
    nd_window window = {0};
    for (int axis = 0; axis < 2; axis++) {
        window.size[axis] = nd_integer_within(c, axis, 1, INT32_MAX);
        window.stride[axis] = nd_integer_within(c, 2 + axis, 1, INT32_MAX);
        window.dilation[axis] = nd_integer_within(c, 4 + axis, 1, INT32_MAX);
    }
    nd_padding padding = nd_integer_argument(c, 6) != 0 ? ND_PAD_SAME : ND_PAD_GIVEN;
    nd_geometry geometry = nd_place_window(c, 2, window, padding, image->shape + 2);
    nd_value patches = nd_move_axis(c, nd_patches(c, &geometry, image, nd_integer(c, 0)), 1, 5);
    int64_t depth = 0;
    nd_check(c, nd_shape_count(3, patches->shape + 3, &depth));
    const int64_t *shape = patches->shape;
    nd_return(c, nd_reshape(c, patches, ND_SHAPE(shape[0], shape[1], shape[2], depth)));
}
ND_OP(extract_image_patches,
      .summary = "Every window of an image with channels last, flattened into the channels.",
      .inputs = "image", .outputs = "patches",
      .integers = "height width stride_height stride_width rate_height rate_width same");

/* ---- Crops ---- */

/* Where the crops' pixels lie on one side of the image, as [boxes, height, 1, 1] or
 * [boxes, 1, width, 1]. */
typedef struct samples {
    nd_value inside;
    nd_value below; /* or the nearest */
    nd_value above;
    nd_value fraction;
} samples;

static samples sample_side(nd_call *c, nd_value boxes, int side, int64_t size, bool nearest) {
    double last = (double)(c->in[0]->shape[1 + side] - 1);
    nd_value from = nd_with_trailing_axes(c, nd_select(c, boxes, 1, side), 4);
    nd_value to = nd_with_trailing_axes(c, nd_select(c, boxes, 1, 2 + side), 4);
    nd_value place = nd_mul(c, nd_add(c, from, to), nd_real(c, last / 2));
    if (size > 1) {
        int64_t shape[4] = {1, 1, 1, 1};
        shape[1 + side] = size;
        nd_value span = nd_mul(c, nd_sub(c, to, from), nd_real(c, last));
        nd_value step = nd_div(c, span, nd_real(c, (double)(size - 1)));
        nd_value steps = nd_cast(c, nd_coordinate(c, 4, shape, 1 + side), boxes->dtype);
        place = nd_add(c, nd_mul(c, from, nd_real(c, last)), nd_mul(c, steps, step));
    }
    place = nd_cast(c, place, ND_FLOAT32); /* as in ND4J, where it decides what is inside */
    nd_value below = nd_unary(c, nearest ? ND_F_ROUND : ND_F_FLOOR, place);
    nd_value clamped = nd_map(c, ND_F_CLAMP, place, nd_real(c, 0), nd_real(c, last));
    return (samples){nd_equal(c, place, clamped), nd_cast(c, below, ND_INT64),
                     nd_cast(c, nd_unary(c, ND_F_CEIL, place), ND_INT64), nd_sub(c, place, below)};
}

static nd_value pixels_at(nd_call *c, nd_value images, nd_value rows, nd_value columns) {
    return nd_take(c, c->in[0], nd_all_axes(3), (nd_value[]){images, rows, columns});
}

static nd_value between(nd_call *c, nd_value from, nd_value to, nd_value fraction) {
    return nd_add(c, from, nd_mul(c, nd_sub(c, to, from), fraction));
}

static nd_value along_rows(nd_call *c, nd_value images, nd_value rows, samples columns) {
    return between(c, nd_as_real(c, pixels_at(c, images, rows, columns.below)),
                   nd_as_real(c, pixels_at(c, images, rows, columns.above)), columns.fraction);
}

static void crop_and_resize(nd_call *c) {
    nd_value image = nd_input_of_rank(c, 0, 4, 4);
    nd_require(c, image->shape[1] > 0 && image->shape[2] > 0,
               "images have shape %s, expected a height and width of at least 1",
               ND_SHAPE_TEXT(image));
    int64_t count = nd_input_of_rank(c, 1, 2, 2)->shape[0];
    nd_value boxes = nd_as_real(c, nd_input_of_shape(c, 1, ND_SHAPE(count, 4)));
    nd_require(c, c->in[2]->count == count,
               "image_indices has %" PRId64 " elements for %" PRId64 " boxes", c->in[2]->count,
               count);
    nd_integers size = nd_integers_of(c, 3);
    nd_require(c, size.count == 2 && size.values[0] > 0 && size.values[1] > 0,
               "size is %s, expected a height and width of at least 1",
               nd_format_shape((int)nd_min(size.count, ND_MAX_RANK), size.values).text);
    if (count == 0) {
        nd_return(c, nd_new(c, image->dtype,
                            ND_SHAPE(0, size.values[0], size.values[1], image->shape[3]), NULL));
        return;
    }
    nd_value images = nd_reshape(c, nd_cast(c, c->in[2], ND_INT64), ND_SHAPE(count, 1, 1, 1));
    nd_require_indices(c, "image_indices", images, 0, image->shape[0] - 1);
    bool nearest = c->arguments->integer_count > 0 && nd_integer_within(c, 0, 0, 1) == 1;
    samples rows = sample_side(c, boxes, 0, size.values[0], nearest);
    samples columns = sample_side(c, boxes, 1, size.values[1], nearest);
    nd_value crops = nearest ? pixels_at(c, images, rows.below, columns.below)
                             : between(c, along_rows(c, images, rows.below, columns),
                                       along_rows(c, images, rows.above, columns), rows.fraction);
    nd_value outside = nd_cast(c, nd_real(c, nd_real_or(c, 0, 0)), image->dtype);
    nd_value inside = nd_binary(c, ND_F_AND, rows.inside, columns.inside);
    nd_return(c, nd_where(c, inside, nd_cast(c, crops, image->dtype), outside));
}
ND_OP(crop_and_resize,
      .summary = "Cuts boxes out of images, all to one size. Methods: 0 bilinear, 1 nearest.",
      .inputs = "images boxes image_indices size", .outputs = "crops", .integers = "[method]",
      .reals = "[outside_value]", .types = ND_NUMBERS);

/* ---- Outlines ---- */

/* The given colours, with 1 for a channel that they lack, or else TensorFlow's. */
static nd_value read_palette(nd_call *c, nd_value images) {
    static const float usual[][3] = {{1, 1, 0},       {0, 0, 1},       {1, 0, 0},    {0, 1, 0},
                                     {0.5F, 0, 0.5F}, {0.5F, 0.5F, 0}, {0.5F, 0, 0}, {0, 0, 0.5F},
                                     {0, 1, 1},       {1, 0, 1}};
    int64_t channels = images->shape[3];
    nd_value colours = nd_optional_input(c, 2);
    if (colours != NULL && colours->count > 0) {
        nd_input_of_rank(c, 2, 2, 2);
    } else if (channels == 1) {
        colours = nd_full(c, nd_real(c, 1), ND_FLOAT32, ND_SHAPE(1, 1));
    } else {
        colours = nd_from_host(c, ND_FLOAT32, ND_SHAPE(sizeof usual / sizeof usual[0], 3), usual);
    }
    nd_value ones = nd_full(c, nd_real(c, 1), images->dtype, ND_SHAPE(colours->shape[0], channels));
    nd_value palette = nd_copy(c, ones, NULL);
    int64_t given = nd_min(channels, colours->shape[1]);
    nd_assign(c, nd_slice(c, palette, 1, 0, given, 1), nd_slice(c, colours, 1, 0, given, 1));
    return palette;
}

static void draw_bounding_boxes(nd_call *c) {
    nd_value images = nd_input_of_rank(c, 0, 4, 4);
    const int64_t *shape = images->shape;
    outline_settings settings = {nd_input_of_rank(c, 1, 3, 3)->shape[1]};
    nd_value boxes = nd_input_of_shape(c, 1, ND_SHAPE(shape[0], settings.boxes, 4));
    if (images->count == 0 || boxes->count == 0) {
        nd_return(c, images);
        return;
    }
    const int64_t ends[] = {shape[1] - 1, shape[2] - 1, shape[1] - 1, shape[2] - 1};
    nd_value last = nd_from_host(c, ND_INT64, ND_SHAPE(4), ends);
    nd_value corners = nd_cast(c, nd_mul(c, nd_cast(c, boxes, ND_FLOAT32), last), ND_INT64);
    /* One pixel outside hides an edge as well as any distance does. */
    corners = nd_map(c, ND_F_CLAMP, corners, nd_integer(c, -1), nd_add(c, last, nd_integer(c, 1)));
    nd_value drawn = nd_copy(c, images, NULL);
    nd_body_work work = {drawn->dtype, shape[0] * shape[1], 20.0 * (double)settings.boxes};
    nd_run_body(c, &outline_row_body, work, &settings,
                ND_OPERANDS(corners, read_palette(c, images)), ND_OPERANDS(drawn));
    nd_return(c, drawn);
}
ND_OP(draw_bounding_boxes,
      .summary = "Draws the outlines of boxes on images, taking the colours in turn.",
      .inputs = "images boxes [colours]", .outputs = "drawn", .types = ND_FLOATS, .wide = true,
      .in_place = true);
