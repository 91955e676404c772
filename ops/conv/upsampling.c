/* Upsampling by repeating each pixel, and its gradient. */
#include "ops/conv/layer.h"
#include "ops/indexing/indices.h"

static const int plane = 2;
static const int volume = 3;

/* The first spatial axis. Unlike the other ops on images, these have channels last by default. */
static int first_spatial(const nd_call *c, int argument) {
    return nd_integer_or(c, argument, 0) != 0 ? 2 : 1;
}

static void upsampling(nd_call *c) {
    int rank = *(const int *)c->op->data;
    nd_value image = nd_input_of_rank(c, 0, 2 + rank, 2 + rank);
    int first = first_spatial(c, rank);
    /* An axis at a time from the last, so that the larger copies move the longer runs. */
    for (int axis = first + rank - 1; axis >= first; axis--) {
        int64_t most = ND_MAX_COUNT / nd_max(1, image->shape[axis]);
        int64_t factor = nd_integer_within(c, axis - first, 1, most);
        nd_sizes repeated = nd_replace_axes(c, image, axis + 1, 0, ND_SHAPE(factor));
        nd_sizes merged = nd_replace_axes(c, image, axis, 1, ND_SHAPE(image->shape[axis] * factor));
        image = nd_broadcast(c, nd_expand(c, image, axis + 1), ND_SHAPE_OF(&repeated));
        image = nd_reshape(c, image, ND_SHAPE_OF(&merged));
    }
    nd_return(c, image);
}
ND_OP_AS(upsampling2d, upsampling, .data = &plane, .synonyms = "upsampling",
         .summary = "Repeats each pixel of an image.", .inputs = "input", .outputs = "output",
         .integers = "factor_height factor_width [channels_first]");
ND_OP_AS(upsampling3d, upsampling, .data = &volume, .summary = "Repeats each voxel of a volume.",
         .inputs = "input", .outputs = "output",
         .integers = "factor_depth factor_height factor_width [channels_first]");

/* The shapes give the factors. SameDiff sends them too, before the format. */
static void upsampling_bp(nd_call *c) {
    int rank = *(const int *)c->op->data;
    nd_value input = nd_input_of_rank(c, 0, 2 + rank, 2 + rank);
    nd_value gradient = nd_input_of_rank(c, 1, 2 + rank, 2 + rank);
    nd_input_of_type(c, 1, ND_FLOATS);
    int first = first_spatial(c, c->arguments->integer_count > rank ? rank : 0);
    int64_t split[2 + 2 * ND_MAX_SPATIAL];
    int count = 0;
    nd_axes repeats = 0;
    for (int axis = 0; axis < 2 + rank; axis++) {
        int64_t size = input->shape[axis];
        int64_t factor = 1;
        split[count++] = size;
        if (axis >= first && axis < first + rank) {
            factor = size == 0 ? 1 : nd_max(1, gradient->shape[axis] / size);
            repeats |= ND_AXIS(count);
            split[count++] = factor;
        }
        nd_require(
            c, gradient->shape[axis] == size * factor,
            "gradient has shape %s, expected an upsampling of the input's %s with channels %s",
            ND_SHAPE_TEXT(gradient), ND_SHAPE_TEXT(input), first == 1 ? "last" : "first");
    }
    nd_value sums = nd_sum(c, nd_reshape(c, gradient, count, split), repeats);
    nd_return(c, nd_cast(c, nd_squeeze(c, sums, repeats), gradient->dtype));
}
ND_OP_AS(upsampling2d_bp, upsampling_bp, .data = &plane, .synonyms = "upsampling_bp",
         .summary = "The gradient of upsampling2d.", .inputs = "input gradient",
         .outputs = "input_gradient", .integers = "[channels_first]");
ND_OP_AS(upsampling3d_bp, upsampling_bp, .data = &volume,
         .summary = "The gradient of upsampling3d.", .inputs = "input gradient",
         .outputs = "input_gradient", .integers = "[channels_first]");
