/* Greyscale dilation, from mathematical morphology. */
#include "ops/conv/layer.h"

#include <math.h>

enum {
    /* Elements that make up for the cost of starting a loop on the CPU. */
    LONG_LOOP = 128
};

/* Reads [1, height, width, 1] from an input, or else from the integer arguments at `first`. */
static void read_steps(nd_call *c, const char *name, int input, int first, int64_t *steps) {
    nd_integers list = nd_input_or_integers(c, input, first);
    nd_require(c, list.count == 4 || (list.count > 4 && input >= c->input_count),
               "%s have %d elements, expected 4", name, list.count);
    for (int axis = 0; axis < 2; axis++) {
        steps[axis] = list.values[1 + axis];
        nd_require(c,
                   steps[axis] >= 1 && steps[axis] <= INT32_MAX && list.values[axis ? 3 : 0] == 1,
                   "%s are %s, expected [1,height,width,1] with sizes from 1 to %d", name,
                   nd_format_shape(4, list.values).text, INT32_MAX);
    }
}

static void dilation2d(nd_call *c) {
    const nd_image_format format = {.rank = 2, .channels_last = true};
    nd_value input = nd_image_input(c, format, 0);
    nd_value weights = nd_input_of_rank(c, 1, 3, 3);
    nd_input_of_type(c, 1, ND_FLOATS);
    nd_require(c, weights->shape[2] == input->shape[1],
               "weights have %" PRId64 " channels but the input has %" PRId64
               " (input %s, weights %s)",
               weights->shape[2], input->shape[1], ND_SHAPE_TEXT(c->in[0]), ND_SHAPE_TEXT(weights));
    nd_window window = {.size = {weights->shape[0], weights->shape[1]}};
    nd_require(c,
               nd_min(window.size[0], window.size[1]) >= 1 &&
                   nd_max(window.size[0], window.size[1]) <= INT32_MAX,
               "weights have shape %s, expected a height and width from 1 to %d",
               ND_SHAPE_TEXT(weights), INT32_MAX);
    read_steps(c, "rates", 2, 1, window.dilation);
    read_steps(c, "strides", 3, 5, window.stride);
    nd_padding padding = (nd_padding)nd_integer_within(c, 0, ND_PAD_GIVEN, ND_PAD_SAME);
    nd_geometry geometry = nd_place_window(c, 2, window, padding, input->shape + 2);
    input = nd_cast(c, input, nd_promote(input->dtype, weights->dtype));
    nd_value heights = nd_expand(c, nd_expand(c, nd_move_axis(c, weights, 2, 0), 1), 1);
    if (c->device == ND_CPU && input->shape[1] < LONG_LOOP && window.stride[1] == 1 &&
        nd_tap_count(&geometry) <= (double)(input->shape[0] * input->shape[2])) {
        /* With the weights repeated along a row, one loop runs over its pixels and channels. They
         * take no more room than the input. */
        heights = nd_broadcast(
            c, heights,
            ND_SHAPE(input->shape[1], 1, geometry.positions[1], window.size[0], window.size[1]));
        heights = nd_copy(c, heights, ND_ORDER(3, 4, 1, 2, 0));
    }
    nd_value sums = nd_add(c, nd_patches(c, &geometry, input, nd_real(c, -INFINITY)), heights);
    nd_axes taps = nd_tap_axes(&geometry);
    nd_return_image(c, format, nd_squeeze(c, nd_reduce(c, ND_MAXIMUM, sums, taps), taps));
}
ND_OP(dilation2d,
      .summary = "The maximum of input + weights over each window of an image with channels last.",
      .inputs = "input weights [rates] [strides]", .outputs = "output",
      .integers = "same [rates_then_strides...]", .types = ND_NUMBERS);
