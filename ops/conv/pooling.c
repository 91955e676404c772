/* The pooling ops: maximum, average and p-norm, and their gradients. */
#include "ops/conv/layer.h"
#include "ops/conv/pool.h"

/* The data of an op's record. */
typedef struct pooling_kind {
    int rank;
    bool averages;
} pooling_kind;

static const pooling_kind maximum_2d = {2, false};
static const pooling_kind maximum_3d = {3, false};
static const pooling_kind average_2d = {2, true};
static const pooling_kind average_3d = {3, true};

typedef struct pooling {
    nd_image_format format;
    nd_value input;
    nd_geometry geometry;
    nd_pooling_kind kind;
} pooling;

static pooling read_pooling(nd_call *c, const pooling_kind *kind) {
    int mode = ND_WINDOW_ARGUMENTS * kind->rank;
    pooling read = {.format = nd_format_argument(c, kind->rank, mode + 2), .kind = ND_POOL_MAXIMUM};
    read.input = nd_image_input(c, read.format, 0);
    /* ND4J pools with same padding when it is asked for causal. */
    bool same = nd_integer_within(c, mode, ND_PAD_GIVEN, ND_PAD_CAUSAL) != ND_PAD_GIVEN;
    read.geometry =
        nd_place_overhanging_window(c, kind->rank, nd_window_arguments(c, kind->rank, NULL, !same),
                                    same ? ND_PAD_SAME : ND_PAD_GIVEN, read.input->shape + 2);
    if (kind->averages) {
        bool counts_padding = nd_integer_within(c, mode + 1, 0, 1) == 1;
        read.kind = counts_padding ? ND_POOL_PADDED_AVERAGE : ND_POOL_AVERAGE;
    }
    return read;
}

static nd_value read_gradient(nd_call *c, const pooling *layer) {
    const int64_t *input = layer->input->shape;
    return nd_gradient_input(
        c, layer->format, 1,
        nd_image_shape_of(input[0], input[1], layer->geometry.rank, layer->geometry.positions));
}

/* ---- Maximum and average ---- */

static void pool(nd_call *c) {
    pooling layer = read_pooling(c, c->op->data);
    nd_return_image(c, layer.format, nd_pool(c, &layer.geometry, layer.kind, layer.input));
}

static void pool_bp(nd_call *c) {
    pooling layer = read_pooling(c, c->op->data);
    nd_value gradient = read_gradient(c, &layer);
    nd_return_image(c, layer.format,
                    nd_pool_gradient(c, &layer.geometry, layer.kind, layer.input, gradient));
}

#define MAXIMUM_OPTIONS "same [unused] [channels_last]"
#define AVERAGE_OPTIONS "same count_padding [channels_last]"
#define FORWARD .inputs = "input", .outputs = "output"
#define BACKWARD .inputs = "input gradient", .outputs = "input_gradient"

ND_OP_AS(maxpool2d, pool, .data = &maximum_2d, .synonyms = "MaxPool MaxPool2D maxpool",
         .summary = "The maximum of each window of an image; NaN if it holds one.", FORWARD,
         .integers = ND_WINDOW_2D MAXIMUM_OPTIONS, .types = ND_NUMBERS);
ND_OP_AS(maxpool2d_bp, pool_bp, .data = &maximum_2d, .synonyms = "MaxPool2D_bp MaxPool_bp",
         .summary = "The gradient of maxpool2d, which goes to each window's first maximum.",
         BACKWARD, .integers = ND_WINDOW_2D MAXIMUM_OPTIONS, .types = ND_NUMBERS);
ND_OP_AS(maxpool3dnew, pool, .data = &maximum_3d,
         .summary = "The maximum of each window of a volume; NaN if it holds one.", FORWARD,
         .integers = ND_WINDOW_3D MAXIMUM_OPTIONS, .types = ND_NUMBERS);
ND_OP_AS(maxpool3dnew_bp, pool_bp, .data = &maximum_3d,
         .summary = "The gradient of maxpool3dnew, which goes to each window's first maximum.",
         BACKWARD, .integers = ND_WINDOW_3D MAXIMUM_OPTIONS, .types = ND_NUMBERS);
ND_OP_AS(avgpool2d, pool, .data = &average_2d, .synonyms = "AvgPool AvgPool2D avgpool",
         .summary = "The average of each window of an image.", FORWARD,
         .integers = ND_WINDOW_2D AVERAGE_OPTIONS, .types = ND_FLOATS);
ND_OP_AS(avgpool2d_bp, pool_bp, .data = &average_2d, .summary = "The gradient of avgpool2d.",
         BACKWARD, .integers = ND_WINDOW_2D AVERAGE_OPTIONS, .types = ND_FLOATS);
ND_OP_AS(avgpool3dnew, pool, .data = &average_3d,
         .summary = "The average of each window of a volume.", FORWARD,
         .integers = ND_WINDOW_3D AVERAGE_OPTIONS, .types = ND_FLOATS);
ND_OP_AS(avgpool3dnew_bp, pool_bp, .data = &average_3d, .summary = "The gradient of avgpool3dnew.",
         BACKWARD, .integers = ND_WINDOW_3D AVERAGE_OPTIONS, .types = ND_FLOATS);

static void max_pool_with_argmax(nd_call *c) {
    pooling layer = read_pooling(c, &maximum_2d);
    nd_dtype dtype = nd_dtype_or(c, 0, ND_INT64);
    nd_require(c, dtype == ND_INT32 || dtype == ND_INT64,
               "index_type is %s, expected int32 or int64", nd_dtype_name(dtype));
    const int64_t *shape = c->in[0]->shape;
    int64_t count = shape[1] * shape[2] * shape[3];
    nd_require(c, dtype == ND_INT64 || count <= INT32_MAX,
               "index_type is int32, which cannot count the %" PRId64 " elements of an image",
               count);
    nd_value labels = nd_reshape(c, nd_iota(c, count), ND_SHAPE(1, shape[1], shape[2], shape[3]));
    labels = layer.format.channels_last ? nd_move_axis(c, labels, 3, 1) : labels;
    nd_value indices = nd_pool_locate(c, &layer.geometry, layer.input, labels);
    indices = nd_where(c, nd_less(c, indices, nd_integer(c, count)), indices, nd_integer(c, -1));
    nd_return_image(c, layer.format, nd_pool(c, &layer.geometry, layer.kind, layer.input));
    nd_return_image(c, layer.format, nd_cast(c, indices, dtype));
}
ND_OP(max_pool_with_argmax,
      .summary = "maxpool2d, and where each maximum lies in its image, counted in c order.",
      .inputs = "input", .outputs = "output indices", .integers = ND_WINDOW_2D MAXIMUM_OPTIONS,
      .dtypes = "[index_type]", .types = ND_NUMBERS);

/* ---- p-norm ---- */

static double read_exponent(nd_call *c) {
    return (double)nd_integer_within(c, 2 * ND_WINDOW_ARGUMENTS + 1, 1, INT32_MAX);
}

static nd_value power(nd_call *c, nd_value x, double exponent) {
    if (exponent == 1) {
        return x;
    }
    if (exponent == 2 || exponent == 0.5) {
        return nd_unary(c, exponent == 2 ? ND_F_SQUARE : ND_F_SQRT, x);
    }
    return nd_binary(c, ND_F_POW, x, nd_real(c, exponent));
}

static nd_value sums_of_powers(nd_call *c, const pooling *layer, double exponent) {
    return nd_pool_sum(c, &layer->geometry,
                       power(c, nd_unary(c, ND_F_ABS, layer->input), exponent));
}

static void pnormpool2d(nd_call *c) {
    pooling layer = read_pooling(c, &maximum_2d);
    double exponent = read_exponent(c);
    nd_return_image(c, layer.format, power(c, sums_of_powers(c, &layer, exponent), 1 / exponent));
}
ND_OP(pnormpool2d, .synonyms = "PnormPool PnormPool2D pnormpool",
      .summary = "The p-norm of each window of an image.", FORWARD,
      .integers = ND_WINDOW_2D "same p [channels_last]", .types = ND_FLOATS, .wide = true);

/* The slope of a norm is sign(x) * (|x| / norm)^(p - 1). */
static void pnormpool2d_bp(nd_call *c) {
    pooling layer = read_pooling(c, &maximum_2d);
    double exponent = read_exponent(c);
    nd_value zero = nd_integer(c, 0);
    nd_value sums = sums_of_powers(c, &layer, exponent);
    nd_value shares = nd_div(c, read_gradient(c, &layer), power(c, sums, 1 - 1 / exponent));
    shares = nd_where(c, nd_equal(c, sums, zero), zero, shares);
    nd_value slopes = nd_mul(c, nd_unary(c, ND_F_SIGN, layer.input),
                             power(c, nd_unary(c, ND_F_ABS, layer.input), exponent - 1));
    nd_return_image(c, layer.format,
                    nd_mul(c, slopes, nd_fold_patches(c, &layer.geometry, shares)));
}
ND_OP(pnormpool2d_bp, .summary = "The gradient of pnormpool2d, which is 0 in a window of zeros.",
      BACKWARD, .integers = ND_WINDOW_2D "same p [channels_last]", .reals = "[unused]",
      .types = ND_FLOATS, .wide = true);
