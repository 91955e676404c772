/* The convolution ops: plain, transposed, depthwise, pointwise and separable, and their gradients.
 */
#include "ops/conv/convolve.h"
#include "ops/conv/layer.h"
#include "ops/linalg/bias.h"

typedef enum variety {
    PLAIN,
    TRANSPOSED, /* the input gradient of the plain convolution that has the same weights */
    DEPTHWISE,  /* each input channel has output channels of its own */
    POINTWISE   /* plain, with a kernel of 1 whatever the arguments say */
} variety;

typedef enum weights_format {
    KERNEL_IN_OUT,
    OUT_IN_KERNEL,
    OUT_KERNEL_IN
} weights_format;

/* The data of an op's record. */
typedef struct layer_kind {
    int rank;
    variety variety;
} layer_kind;

#define KIND(rank, variety) (&(const layer_kind){rank, variety})

typedef struct layer {
    nd_image_format images;
    weights_format weights;
} layer;

/* One set of weights, placed on an input. */
typedef struct filter {
    variety variety;
    nd_geometry geometry;
    int groups;
    nd_value given;   /* [out, in, kernel...]; out is the multiplier if it is depthwise */
    nd_value weights; /* as nd_convolve() takes them */
    nd_image_shape output;
} filter;

/* ---- Arguments ---- */

static layer read_layer(nd_call *c) {
    const layer_kind *kind = c->op->data;
    int first = kind->variety == POINTWISE ? 0 : ND_WINDOW_ARGUMENTS * kind->rank + 1;
    layer read = {.images = nd_format_argument(c, kind->rank, first)};
    if (nd_integer_or(c, first + 1, KERNEL_IN_OUT) != KERNEL_IN_OUT) {
        read.weights = (weights_format)nd_integer_within(c, first + 1, 0, OUT_KERNEL_IN);
    }
    return read;
}

static nd_value read_weights(nd_call *c, layer options, int index) {
    int last = options.images.rank + 1;
    nd_input_of_type(c, index, ND_FLOATS);
    nd_value weights = nd_input_of_rank(c, index, last + 1, last + 1);
    if (options.weights == KERNEL_IN_OUT) {
        weights = nd_move_axis(c, weights, last, 0);
    }
    return options.weights == OUT_IN_KERNEL ? weights : nd_move_axis(c, weights, last, 1);
}

static void return_weights(nd_call *c, layer options, nd_value weights) {
    int last = weights->rank - 1;
    if (options.weights != OUT_IN_KERNEL) {
        weights = nd_move_axis(c, weights, 1, last);
    }
    nd_return(c, options.weights == KERNEL_IN_OUT ? nd_move_axis(c, weights, 0, last) : weights);
}

static nd_geometry place_kernel(nd_call *c, variety kind, nd_value weights, const int64_t *input) {
    int rank = weights->rank - 2;
    const int64_t *kernel = weights->shape + 2;
    if (kind == POINTWISE) {
        nd_window point = {.size = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
        nd_require(c, nd_shape_equal(rank, kernel, 2, point.size),
                   "the pointwise weights have the kernel %s, expected [1,1]",
                   nd_format_shape(rank, kernel).text);
        return nd_place_window(c, rank, point, ND_PAD_SAME, input);
    }
    nd_padding padding = (nd_padding)nd_integer_within(
        c, ND_WINDOW_ARGUMENTS * rank, 0, kind == TRANSPOSED ? ND_PAD_SAME : ND_PAD_CAUSAL);
    nd_window window = nd_window_arguments(c, rank, kernel, padding == ND_PAD_GIVEN);
    if (kind != TRANSPOSED) {
        return nd_place_overhanging_window(c, rank, window, padding, input);
    }
    int64_t image[ND_MAX_SPATIAL];
    for (int axis = 0; axis < rank; axis++) {
        int64_t stride = window.stride[axis];
        nd_require(c, input[axis] <= ND_MAX_COUNT / stride,
                   "the output of the image %s is too large", nd_format_shape(rank, input).text);
        image[axis] = input[axis] * stride;
        if (padding == ND_PAD_GIVEN) {
            image[axis] += nd_window_extent(&window, axis) - stride - 2 * window.pad_before[axis];
            nd_require(c, image[axis] >= 1 && image[axis] <= ND_MAX_COUNT,
                       "the output has size %" PRId64 " on spatial axis %d, expected 1 to %" PRId64,
                       image[axis], axis, ND_MAX_COUNT);
        }
    }
    return nd_place_window(c, rank, window, padding, image);
}

/* The weights in input `index`, placed on an image of the shape `input`. */
static filter read_filter(nd_call *c, layer options, variety kind, int index,
                          const int64_t *input) {
    nd_value given = read_weights(c, options, index);
    int rank = options.images.rank;
    bool is_transposed = kind == TRANSPOSED;
    int64_t channels = given->shape[is_transposed ? 0 : 1];
    nd_require(c, channels == input[1],
               "%s of shape %s are for %" PRId64 " channels but the input has %" PRId64,
               nd_input_name(c, index), ND_SHAPE_TEXT(c->in[index]), channels, input[1]);
    filter read = {.variety = kind,
                   .geometry = place_kernel(c, kind, given, input + 2),
                   .groups = 1,
                   .given = given,
                   .weights = given};
    if (kind == DEPTHWISE) {
        nd_require(c, channels >= 1 && channels <= INT32_MAX,
                   "the input has %" PRId64 " channels, expected 1 to %d", channels, INT32_MAX);
        nd_image_shape shape =
            nd_image_shape_of(channels * given->shape[0], 1, rank, given->shape + 2);
        read.groups = (int)channels;
        read.weights = nd_reshape(c, nd_move_axis(c, given, 1, 0), shape.rank, shape.shape);
    }
    read.output = nd_image_shape_of(input[0], read.weights->shape[is_transposed ? 1 : 0], rank,
                                    is_transposed ? read.geometry.image : read.geometry.positions);
    return read;
}

/* ---- One filter, forwards and backwards ---- */

/* Takes an image through a filter, or its gradient back through it. */
static nd_value apply(nd_call *c, const filter *used, nd_value x, bool backwards) {
    if (backwards == (used->variety == TRANSPOSED)) {
        return nd_convolve(c, &used->geometry, used->groups, x, used->weights);
    }
    return nd_convolve_input_gradient(c, &used->geometry, used->groups, x, used->weights);
}

/* In the shape of `used->given`. */
static nd_value weights_gradient(nd_call *c, const filter *used, nd_value input,
                                 nd_value gradient) {
    bool swaps = used->variety == TRANSPOSED;
    nd_value result = nd_convolve_weights_gradient(
        c, &used->geometry, used->groups, swaps ? gradient : input, swaps ? input : gradient);
    if (used->variety != DEPTHWISE) {
        return result;
    }
    nd_value by_channel = nd_move_axis(c, used->given, 1, 0);
    return nd_move_axis(c, nd_reshape(c, result, ND_SHAPE_OF(by_channel)), 0, 1);
}

/* ---- Ops with one filter ---- */

static void convolution(nd_call *c) {
    const layer_kind *kind = c->op->data;
    layer options = read_layer(c);
    nd_value input = nd_image_input(c, options.images, 0);
    filter used = read_filter(c, options, kind->variety, 1, input->shape);
    nd_value output = apply(c, &used, input, false);
    nd_return_image(c, options.images, c->input_count > 2 ? nd_add_bias(c, output, 1, 2) : output);
}

static void convolution_bp(nd_call *c) {
    const layer_kind *kind = c->op->data;
    layer options = read_layer(c);
    nd_value input = nd_image_input(c, options.images, 0);
    filter used = read_filter(c, options, kind->variety, 1, input->shape);
    nd_value gradient = nd_gradient_input(c, options.images, c->input_count - 1, used.output);
    nd_return_image(c, options.images, apply(c, &used, gradient, true));
    return_weights(c, options, weights_gradient(c, &used, input, gradient));
    if (c->input_count > 3) {
        nd_return(c, nd_bias_gradient(c, gradient, 1, 2));
    }
}

#define FORMATS "padding_mode [channels_last] [weights_format]"

#define CONVOLUTION_OPS(op, rank, variety, text)                                                   \
    ND_OP_AS(op, convolution, .data = KIND(rank, variety), .summary = (text),                      \
             .inputs = "input weights [bias]", .outputs = "output",                                \
             .integers = ND_WINDOW_##rank##D FORMATS, .types = ND_NUMBERS);                        \
    ND_OP_AS(op##_bp, convolution_bp, .data = KIND(rank, variety),                                 \
             .summary = "The gradients of " #op ". Without a bias, the gradient takes its place.", \
             .inputs = "input weights bias_or_gradient [gradient]",                                \
             .outputs = "input_gradient weights_gradient [bias_gradient]",                         \
             .integers = ND_WINDOW_##rank##D FORMATS, .types = ND_NUMBERS)

CONVOLUTION_OPS(conv1d, 1, PLAIN, "Convolves sequences, with valid, same or causal padding.");
CONVOLUTION_OPS(conv2d, 2, PLAIN, "Convolves images, with valid, same or causal padding.");
CONVOLUTION_OPS(conv3dnew, 3, PLAIN, "Convolves volumes, with valid, same or causal padding.");
CONVOLUTION_OPS(deconv2d, 2, TRANSPOSED, "The transposed convolution of images.");
CONVOLUTION_OPS(deconv3d, 3, TRANSPOSED, "The transposed convolution of volumes.");
CONVOLUTION_OPS(depthwise_conv2d, 2, DEPTHWISE, "Convolves each channel with kernels of its own.");

ND_OP_AS(pointwise_conv2d, convolution, .data = KIND(2, POINTWISE),
         .summary = "Mixes the channels at each pixel: a convolution with a 1x1 kernel.",
         .inputs = "input weights [bias]", .outputs = "output",
         .integers = "[channels_last] [weights_format]", .types = ND_NUMBERS);

static void conv2d_input_bp(nd_call *c) {
    layer options = read_layer(c);
    nd_integers sizes = nd_integers_of(c, 0);
    nd_require(c, sizes.count == 4, "input_shape has %d elements, expected 4", sizes.count);
    int64_t count = 0;
    nd_check(c, nd_shape_count(sizes.count, sizes.values, &count));
    int64_t shape[4];
    for (int axis = 0; axis < sizes.count; axis++) {
        shape[options.images.channels_last ? nd_channels_last(4)[axis] : axis] = sizes.values[axis];
    }
    filter used = read_filter(c, options, PLAIN, 1, shape);
    nd_value gradient = nd_gradient_input(c, options.images, 2, used.output);
    nd_return_image(c, options.images, apply(c, &used, gradient, true));
}
ND_OP(conv2d_input_bp, .data = KIND(2, PLAIN),
      .summary = "The gradient of conv2d for an input of which only the shape is given.",
      .inputs = "input_shape weights gradient", .outputs = "input_gradient",
      .integers = ND_WINDOW_2D FORMATS);
ND_OP_AS(deconv2d_tf, conv2d_input_bp, .data = KIND(2, PLAIN),
         .summary = "The transposed convolution of images, to a given shape.",
         .inputs = "input_shape weights image", .outputs = "output",
         .integers = ND_WINDOW_2D FORMATS);

/* ---- Separable convolution: depthwise, then optionally pointwise ---- */

/* Weights are told from a bias by their rank. */
static bool has_pointwise(const nd_call *c, int index) {
    return c->input_count > index + 1 || (c->input_count > index && c->in[index]->rank == 4);
}

static void sconv2d(nd_call *c) {
    layer options = read_layer(c);
    nd_value image = nd_image_input(c, options.images, 0);
    filter depthwise = read_filter(c, options, DEPTHWISE, 1, image->shape);
    image = apply(c, &depthwise, image, false);
    int next = 2;
    if (has_pointwise(c, next)) {
        filter pointwise = read_filter(c, options, POINTWISE, next++, image->shape);
        image = apply(c, &pointwise, image, false);
    }
    nd_return_image(c, options.images,
                    c->input_count > next ? nd_add_bias(c, image, 1, next) : image);
}
ND_OP(sconv2d, .data = KIND(2, DEPTHWISE),
      .summary = "A depthwise convolution, then a pointwise one if it has weights.",
      .inputs = "input depthwise_weights [pointwise_weights] [bias]", .outputs = "output",
      .integers = ND_WINDOW_2D FORMATS, .types = ND_NUMBERS);

static void sconv2d_bp(nd_call *c) {
    layer options = read_layer(c);
    nd_value input = nd_image_input(c, options.images, 0);
    filter depthwise = read_filter(c, options, DEPTHWISE, 2, input->shape);
    int next = 3;
    bool mixes = has_pointwise(c, next);
    filter last =
        mixes ? read_filter(c, options, POINTWISE, next++, depthwise.output.shape) : depthwise;
    nd_value gradient = nd_gradient_input(c, options.images, 1, last.output);
    nd_value inner = mixes ? apply(c, &last, gradient, true) : gradient;
    nd_return_image(c, options.images, apply(c, &depthwise, inner, true));
    return_weights(c, options, weights_gradient(c, &depthwise, input, inner));
    if (mixes) {
        nd_value between = apply(c, &depthwise, input, false);
        return_weights(c, options, weights_gradient(c, &last, between, gradient));
    }
    if (c->input_count > next) {
        nd_return(c, nd_bias_gradient(c, gradient, 1, next));
    }
}
ND_OP(sconv2d_bp, .data = KIND(2, DEPTHWISE), .summary = "The gradients of sconv2d.",
      .inputs = "input gradient depthwise_weights [pointwise_weights] [bias]",
      .outputs = "input_gradient depthwise_gradient [pointwise_gradient] [bias_gradient]",
      .integers = ND_WINDOW_2D FORMATS, .types = ND_NUMBERS);
