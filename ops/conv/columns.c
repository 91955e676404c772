/* Images to columns of patches, [batch, channels, taps..., positions...], and back. */
#include "ops/conv/layer.h"

static const nd_image_format channels_first = {.rank = 2};

/* Takes patches to columns, and columns to patches. */
static nd_value swap_taps(nd_call *c, nd_value x) {
    return nd_permute(c, x, ND_ORDER(0, 1, 4, 5, 2, 3));
}

/* The padding mode only counts the positions: the caller gives the padding in every mode. */
static nd_geometry read_geometry(nd_call *c, nd_value image) {
    nd_window window = nd_window_arguments(c, 2, NULL, true);
    nd_padding padding =
        (nd_padding)nd_integer_within(c, 2 * ND_WINDOW_ARGUMENTS, ND_PAD_GIVEN, ND_PAD_CAUSAL);
    nd_geometry geometry = nd_place_overhanging_window(c, 2, window, padding, image->shape + 2);
    geometry.window = window;
    return geometry;
}

static void im2col(nd_call *c) {
    nd_value image = nd_image_input(c, channels_first, 0);
    nd_geometry geometry = read_geometry(c, image);
    nd_return(c, swap_taps(c, nd_patches(c, &geometry, image, nd_real(c, nd_real_or(c, 0, 0)))));
}
ND_OP(im2col, .summary = "Every window of an image, as [batch, channels, kernel..., positions...].",
      .inputs = "image", .outputs = "columns", .integers = ND_WINDOW_2D "padding_mode",
      .reals = "[padding_value]", .types = ND_NUMBERS);

static void return_folded(nd_call *c, const nd_geometry *geometry, nd_value columns) {
    nd_return(c, nd_cast(c, nd_fold_patches(c, geometry, swap_taps(c, columns)), columns->dtype));
}

static void im2col_bp(nd_call *c) {
    nd_value image = nd_image_input(c, channels_first, 0);
    nd_geometry geometry = read_geometry(c, image);
    const int64_t *kernel = geometry.window.size;
    nd_input_of_type(c, 1, ND_NUMBERS);
    nd_value gradient =
        nd_input_of_shape(c, 1,
                          ND_SHAPE(image->shape[0], image->shape[1], kernel[0], kernel[1],
                                   geometry.positions[0], geometry.positions[1]));
    return_folded(c, &geometry, gradient);
}
ND_OP(im2col_bp, .summary = "The gradient of im2col.", .inputs = "image gradient",
      .outputs = "image_gradient", .integers = ND_WINDOW_2D "padding_mode", .types = ND_NUMBERS);

static void col2im(nd_call *c) {
    nd_value columns = nd_input_of_rank(c, 0, 6, 6);
    nd_geometry geometry = {.rank = 2};
    for (int axis = 0; axis < 2; axis++) {
        geometry.window.size[axis] = columns->shape[2 + axis];
        geometry.positions[axis] = columns->shape[4 + axis];
        nd_require(c,
                   geometry.window.size[axis] >= 1 &&
                       nd_max(geometry.window.size[axis], geometry.positions[axis]) <= INT32_MAX,
                   "columns have shape %s, expected a kernel of at least 1 and sizes up to %d",
                   ND_SHAPE_TEXT(columns), INT32_MAX);
        geometry.window.stride[axis] = nd_integer_within(c, axis, 1, INT32_MAX);
        geometry.window.pad_before[axis] = nd_integer_within(c, 2 + axis, 0, INT32_MAX);
        geometry.image[axis] = nd_integer_within(c, 4 + axis, 0, INT32_MAX);
        geometry.window.dilation[axis] = nd_integer_within(c, 6 + axis, 1, INT32_MAX);
    }
    return_folded(c, &geometry, columns);
}
ND_OP(col2im,
      .summary = "Adds columns like those of im2col into an image, each where it came from.",
      .inputs = "columns", .outputs = "image",
      .integers = "stride_height stride_width pad_height pad_width height width dilation_height "
                  "dilation_width [unused]",
      .types = ND_NUMBERS);
