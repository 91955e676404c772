/* Batch normalisation: (x - mean) / sqrt(variance + epsilon) * scale + offset, by channel. */
#include "blas/cuda/batch_norm.h"
#include "blas/window.h"
#include "ops/parameters.h"
#include "ops/reduce/statistics.h"

#include <math.h>

/* Each array has the input's rank, and size 1 on the axes that are not channels. */
typedef struct normalization {
    nd_value input;
    nd_axes batch; /* those other axes */
    nd_value mean;
    nd_value variance;
    nd_value scale; /* this and the offset may be NULL */
    nd_value offset;
    double epsilon;
} normalization;

/* An input with a number for each channel, which is a vector if one axis has the channels. */
static nd_value read_channels(nd_call *c, const normalization *n, int input, const char *name) {
    nd_value x = n->input;
    int64_t shape[ND_MAX_RANK];
    for (int axis = 0; axis < x->rank; axis++) {
        shape[axis] = n->batch & ND_AXIS(axis) ? 1 : x->shape[axis];
    }
    nd_axes channels = nd_all_axes(x->rank) & ~n->batch;
    nd_value values =
        __builtin_popcount(channels) == 1
            ? nd_named_parameter(c, input, name, x, 1, shape + __builtin_ctz(channels))
            : nd_named_parameter(c, input, name, x, x->rank, shape);
    return nd_reshape(c, values, x->rank, shape);
}

static nd_value inverse_deviation(nd_call *c, const normalization *n) {
    return nd_unary(c, ND_F_RSQRT, nd_add(c, n->variance, nd_real(c, n->epsilon)));
}

static nd_value slope(nd_call *c, const normalization *n) {
    nd_value inverse = inverse_deviation(c, n);
    return n->scale != NULL ? nd_mul(c, inverse, n->scale) : inverse;
}

static nd_value normalize(nd_call *c, const normalization *n) {
    nd_value factor = slope(c, n);
    nd_value output = nd_mul(c, nd_sub(c, n->input, n->mean), factor);
    return n->offset != NULL ? nd_add(c, output, n->offset) : output;
}

/* ---- On cuDNN ---- */

enum {
    CUDNN_RESULTS = 3
};

/* Offers the kernel `images` values shaped like the input, and then values for each channel. Its
 * results are one of the first kind and two of the second. */
static bool try_cudnn(nd_call *c, const normalization *n, const nd_kernel *kernel, int images,
                      nd_operands given, nd_value results[CUDNN_RESULTS]) {
    nd_value x = n->input;
    nd_axes channels = nd_all_axes(x->rank) & ~n->batch;
    if (c->device == ND_CPU || x->rank != 4 || x->count == 0 || n->scale == NULL ||
        n->offset == NULL || __builtin_popcount(channels) != 1) {
        return false;
    }
    int axis = __builtin_ctz(channels);
    const int *layout = nd_channels_last(x->rank);
    nd_value *inputs = nd_scratch(c, (size_t)given.count, sizeof(nd_value));
    for (int index = 0; index < given.count; index++) {
        nd_value input = given.values[index];
        inputs[index] = index < images ? nd_dense(c, nd_move_axis(c, input, axis, 1), layout)
                                       : nd_dense(c, nd_squeeze(c, input, n->batch), NULL);
    }
    nd_value outputs[CUDNN_RESULTS] = {nd_new_blank(c, x->dtype, ND_SHAPE_OF(inputs[0]), layout)};
    results[0] = nd_move_axis(c, outputs[0], 1, axis);
    for (int index = 1; index < CUDNN_RESULTS; index++) {
        results[index] = nd_new_blank(c, x->dtype, ND_SHAPE_OF(n->scale), NULL);
        outputs[index] = nd_squeeze(c, results[index], n->batch);
    }
    return nd_try_kernel(c, kernel, &n->epsilon, sizeof n->epsilon,
                         (nd_operands){inputs, given.count}, (nd_operands){outputs, CUDNN_RESULTS});
}

/* ---- With the input's own statistics ---- */

/* Fills in the mean and the variance, and gives the output. */
static nd_value measure_and_normalize(nd_call *c, normalization *n) {
    nd_value results[CUDNN_RESULTS];
    if (try_cudnn(c, n, &nd_cudnn_batch_norm, 1, ND_OPERANDS(n->input, n->scale, n->offset),
                  results)) {
        nd_value padded = nd_div(c, nd_real(c, 1), nd_mul(c, results[2], results[2]));
        n->mean = results[1];
        n->variance = nd_maximum(c, nd_sub(c, padded, nd_real(c, n->epsilon)), nd_real(c, 0));
        return results[0];
    }
    n->mean = nd_mean(c, n->input, n->batch);
    n->variance = nd_variance(c, n->input, n->batch, false);
    return normalize(c, n);
}

static void batchnorm_training(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_axes channels = nd_axis_set(c, nd_integers_from(c, 0), x->rank);
    normalization n = {
        .input = x, .batch = nd_all_axes(x->rank) & ~channels, .epsilon = nd_real_argument(c, 0)};
    n.scale = read_channels(c, &n, 1, "scale");
    n.offset = read_channels(c, &n, 2, "offset");
    nd_return(c, measure_and_normalize(c, &n));
    nd_return(c, nd_reshape(c, n.mean, ND_SHAPE_OF(c->in[1])));
    nd_return(c, nd_reshape(c, n.variance, ND_SHAPE_OF(c->in[1])));
}
ND_OP(
    batchnorm_training,
    .summary = "batchnorm by the input's own mean and uncorrected variance, which it also returns.",
    .inputs = "input scale offset", .outputs = "output mean variance",
    .integers = "channel_axes...", .reals = "epsilon", .types = ND_FLOATS, .wide = true);

/* ---- With given statistics ---- */

static normalization read_normalization(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_integers listed = nd_integers_from(c, 2);
    nd_axes channels = listed.count > 0 ? nd_axis_set(c, listed, x->rank) : ND_AXIS(x->rank - 1);
    normalization n = {
        .input = x, .batch = nd_all_axes(x->rank) & ~channels, .epsilon = nd_real_argument(c, 0)};
    int next = 1;
    n.mean = read_channels(c, &n, next++, "mean");
    n.variance = read_channels(c, &n, next++, "variance");
    n.scale = nd_integer_argument(c, 0) != 0 ? read_channels(c, &n, next++, "scale") : NULL;
    n.offset = nd_integer_argument(c, 1) != 0 ? read_channels(c, &n, next, "offset") : NULL;
    return n;
}

#define BATCHNORM_OP(function, ...)                                                           \
    ND_OP(function, .integers = "has_scale has_offset [channel_axes...]", .reals = "epsilon", \
          .types = ND_FLOATS, .wide = true, __VA_ARGS__)

static void batchnorm(nd_call *c) {
    normalization n = read_normalization(c);
    nd_return(c, normalize(c, &n));
}
BATCHNORM_OP(batchnorm,
             .summary = "(input - mean) / sqrt(variance + epsilon) * scale + offset, by channel.",
             .inputs = "input mean variance [scale] [offset]", .outputs = "output");

/* Gives the gradients for the input, the scale and the offset. `centred` says that the mean is
 * known to be the input's. */
static void go_backward(nd_call *c, const normalization *n, nd_value given, bool centred,
                        nd_value gradients[CUDNN_RESULTS]) {
    nd_value x = n->input;
    nd_value inverse = inverse_deviation(c, n);
    if (centred && try_cudnn(c, n, &nd_cudnn_batch_norm_gradient, 2,
                             ND_OPERANDS(x, given, n->scale, n->mean, inverse), gradients)) {
        return;
    }
    nd_value count = nd_real(c, (double)nd_folded_count(x, n->batch));
    nd_value offset = nd_sum(c, given, n->batch);
    nd_value scale =
        nd_mul(c, nd_sum(c, nd_mul(c, nd_sub(c, x, n->mean), given), n->batch), inverse);
    nd_value centre = centred ? n->mean : nd_mean(c, x, n->batch);
    nd_value shift = nd_div(c, offset, count);
    nd_value stretch = nd_div(c, nd_mul(c, scale, inverse), count);
    nd_value factor = slope(c, n);
    nd_value shared = nd_add(c, nd_mul(c, nd_sub(c, x, centre), stretch), shift);
    gradients[0] = nd_mul(c, nd_sub(c, given, shared), factor);
    gradients[1] = scale;
    gradients[2] = offset;
}

static void batchnorm_bp(nd_call *c) {
    normalization n = read_normalization(c);
    nd_value x = n.input;
    int position = 3 + (n.scale != NULL) + (n.offset != NULL);
    /* SameDiff sends a scale and an offset even where it does not apply them. */
    position = (int)nd_max(position, c->input_count - 1);
    nd_value given = nd_named_parameter(c, position, "gradient", x, ND_SHAPE_OF(x));
    nd_value gradients[CUDNN_RESULTS];
    go_backward(c, &n, given, nd_flag_or(c, 0, false), gradients);
    nd_return(c, gradients[0]);
    nd_value zeros = nd_full(c, nd_integer(c, 0), x->dtype, ND_SHAPE_OF(c->in[1]));
    nd_return(c, zeros);
    nd_return(c, zeros);
    if (n.scale != NULL) {
        nd_return(c, nd_reshape(c, gradients[1], ND_SHAPE_OF(zeros)));
    }
    if (n.offset != NULL) {
        nd_return(c, nd_reshape(c, gradients[2], ND_SHAPE_OF(zeros)));
    }
}
BATCHNORM_OP(batchnorm_bp,
             .summary = "The gradients of batchnorm where the mean and variance are the input's "
                        "own. Their share is part of the input's gradient, so theirs are zero.",
             .inputs = "input mean variance [scale] [offset] gradient",
             .flags = "[mean_is_measured]",
             .outputs = "input_gradient mean_gradient variance_gradient [scale_gradient] "
                        "[offset_gradient]");

/* ---- TensorFlow's form ---- */

static const double usual_epsilon = 0.001;
static const double least_epsilon = 1.001e-5;

static void fused_batch_norm(nd_call *c) {
    nd_value x = nd_widen(c, nd_input_of_rank(c, 0, 4, 4));
    normalization n = {.input = x,
                       .batch = nd_all_axes(4) & ~ND_AXIS(nd_integer_argument(c, 0) != 0 ? 1 : 3),
                       .epsilon = fmax(nd_real_or(c, 0, usual_epsilon), least_epsilon)};
    n.scale = read_channels(c, &n, 1, "scale");
    n.offset = read_channels(c, &n, 2, "offset");
    nd_value statistics[2];
    if (nd_integer_argument(c, 1) != 0) {
        double count = (double)nd_folded_count(x, n.batch);
        n.mean = nd_mean(c, x, n.batch);
        n.variance = nd_variance(c, x, n.batch, false);
        statistics[0] = n.mean;
        statistics[1] = nd_mul(c, n.variance, nd_real(c, count / fmax(count - 1, 1)));
    } else {
        n.mean = read_channels(c, &n, 3, "mean");
        n.variance = read_channels(c, &n, 4, "variance");
        statistics[0] = nd_full(c, nd_integer(c, 0), x->dtype, ND_SHAPE_OF(n.mean));
        statistics[1] = statistics[0];
    }
    nd_return(c, nd_cast(c, normalize(c, &n), c->in[0]->dtype));
    nd_dtype dtype = nd_input_of_type(c, 1, ND_FLOATS)->dtype;
    for (int index = 0; index < 2; index++) {
        nd_return(c, nd_cast(c, nd_squeeze(c, statistics[index], n.batch), dtype));
    }
}
ND_OP(fused_batch_norm,
      .summary = "Batch normalisation of images. In training it also returns the batch's mean and "
                 "unbiased variance, and otherwise zeros.",
      .inputs = "input scale offset [mean variance]", .outputs = "output batch_mean batch_variance",
      .integers = "channels_first training", .reals = "[epsilon]", .types = ND_FLOATS);
