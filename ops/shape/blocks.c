/* Ops that move blocks of an image's pixels to its batch or its channels, and back. */
#include "ops/shape/padding.h"

/* The sides of a block, on the axes after the batch's, and the borders of the image. */
typedef struct blocking {
    nd_sizes sides;
    int64_t pixels;
    nd_borders borders;
} blocking;

static blocking read_blocking(nd_call *c, nd_integers sides, int borders_input) {
    nd_input_of_rank(c, 0, sides.count + 1, ND_MAX_RANK);
    blocking blocks = {.sides = nd_sizes_from(c, sides), .pixels = 1};
    for (int i = 0; i < sides.count; i++) {
        nd_require(c, sides.values[i] >= 1, "the block is %s, but its sides must be at least 1",
                   ND_SHAPE_TEXT(&blocks.sides));
        blocks.pixels = nd_multiply_sizes(c, blocks.pixels, sides.values[i]);
    }
    blocks.borders = nd_borders_of(c, borders_input, 1, sides.count);
    return blocks;
}

static blocking square_blocking(nd_call *c) {
    nd_input_of_rank(c, 0, 4, 4);
    int64_t side = nd_integer_within(c, 0, 1, INT32_MAX);
    return read_blocking(c, (nd_integers){(int64_t[]){side, side}, 2}, 1);
}

static int64_t divide_evenly(nd_call *c, nd_value x, int axis, int64_t divisor) {
    nd_require(c, x->shape[axis] % divisor == 0,
               "axis %d of shape %s must be a multiple of %" PRId64, axis, ND_SHAPE_TEXT(x),
               divisor);
    return x->shape[axis] / divisor;
}

/* An image seen as [place in the block..., batch, block..., others...]. */
static nd_value by_place_in_block(nd_call *c, nd_value image, const nd_sizes *sides) {
    for (int i = 0; i < sides->rank; i++) {
        int axis = 2 * i + 1;
        nd_sizes split = nd_sizes_between(c, image, 0, axis);
        nd_append_size(c, &split, divide_evenly(c, image, axis, sides->shape[i]));
        nd_append_size(c, &split, sides->shape[i]);
        for (int later = axis + 1; later < image->rank; later++) {
            nd_append_size(c, &split, image->shape[later]);
        }
        image = nd_move_axis(c, nd_reshape(c, image, ND_SHAPE_OF(&split)), axis + 1, i);
    }
    return image;
}

static void move_space_to_batch(nd_call *c, const blocking *blocks) {
    nd_value image = nd_with_borders(c, c->in[0], &blocks->borders, nd_integer(c, 0));
    nd_sizes sizes = nd_sizes_of(c, image);
    sizes.shape[0] = nd_multiply_sizes(c, sizes.shape[0], blocks->pixels);
    for (int i = 0; i < blocks->sides.rank; i++) {
        sizes.shape[i + 1] = divide_evenly(c, image, i + 1, blocks->sides.shape[i]);
    }
    nd_return(c, nd_reshape(c, by_place_in_block(c, image, &blocks->sides), ND_SHAPE_OF(&sizes)));
}

static void move_batch_to_space(nd_call *c, const blocking *blocks) {
    nd_value x = c->in[0];
    nd_sizes sizes = nd_sizes_of(c, x);
    sizes.shape[0] = divide_evenly(c, x, 0, blocks->pixels);
    for (int i = 0; i < blocks->sides.rank; i++) {
        sizes.shape[i + 1] = nd_multiply_sizes(c, sizes.shape[i + 1], blocks->sides.shape[i]);
    }
    nd_value image = nd_new_blank(c, x->dtype, ND_SHAPE_OF(&sizes), NULL);
    nd_value places = by_place_in_block(c, image, &blocks->sides);
    nd_assign(c, places, nd_reshape(c, x, ND_SHAPE_OF(places)));
    nd_return(c, nd_without_borders(c, image, &blocks->borders));
}

static void space_to_batch(nd_call *c) {
    blocking blocks = square_blocking(c);
    move_space_to_batch(c, &blocks);
}
ND_OP(space_to_batch,
      .summary =
          "Pads images with channels last, and makes an image of each place in a square block.",
      .inputs = "input paddings", .outputs = "output", .integers = "block_size");

static void batch_to_space(nd_call *c) {
    blocking blocks = square_blocking(c);
    move_batch_to_space(c, &blocks);
}
ND_OP(batch_to_space, .summary = "The inverse of space_to_batch.", .inputs = "input crops",
      .outputs = "output", .integers = "block_size");

static void space_to_batch_nd(nd_call *c) {
    blocking blocks = read_blocking(c, nd_integers_of(c, 1), 2);
    move_space_to_batch(c, &blocks);
}
ND_OP(space_to_batch_nd, .summary = "space_to_batch for a block of any shape and rank.",
      .inputs = "input block_shape paddings", .outputs = "output");

static void batch_to_space_nd(nd_call *c) {
    blocking blocks = read_blocking(c, nd_integers_of(c, 1), 2);
    move_batch_to_space(c, &blocks);
}
ND_OP(batch_to_space_nd, .summary = "The inverse of space_to_batch_nd.",
      .inputs = "input block_shape crops", .outputs = "output");

/* Copies between a shallow image, and a deep one whose channels are a block's row, its column and
 * a shallow channel. */
static void exchange_depth(nd_call *c, bool deepens) {
    nd_value x = nd_input_of_rank(c, 0, 4, 4);
    int64_t side = nd_integer_within(c, 0, 1, INT32_MAX);
    int channel_axis = nd_integer_argument(c, 1) == 1 ? 3 : 1;
    nd_sizes sizes = nd_sizes_of(c, x);
    for (int axis = 1; axis < 4; axis++) {
        int64_t factor = axis == channel_axis ? side * side : side;
        sizes.shape[axis] = (axis == channel_axis) == deepens
                                ? nd_multiply_sizes(c, x->shape[axis], factor)
                                : divide_evenly(c, x, axis, factor);
    }
    nd_value result = nd_new_blank(c, x->dtype, ND_SHAPE_OF(&sizes), NULL);
    nd_value deep = nd_move_axis(c, deepens ? result : x, channel_axis, 3);
    nd_value shallow = nd_move_axis(c, deepens ? x : result, channel_axis, 3);
    const int64_t *blocks = deep->shape;
    int64_t channels = shallow->shape[3];
    deep = nd_reshape(c, deep, ND_SHAPE(blocks[0], blocks[1], blocks[2], side, side, channels));
    deep = nd_move_axis(c, deep, 3, 2);
    shallow = nd_reshape(c, shallow, ND_SHAPE_OF(deep));
    nd_assign(c, deepens ? deep : shallow, deepens ? shallow : deep);
    nd_return(c, result);
}

static void space_to_depth(nd_call *c) {
    exchange_depth(c, true);
}
ND_OP(space_to_depth, .summary = "Makes each square block of pixels the channels of one pixel.",
      .inputs = "input", .outputs = "output", .integers = "block_size channels_last");

static void depth_to_space(nd_call *c) {
    exchange_depth(c, false);
}
ND_OP(depth_to_space, .summary = "The inverse of space_to_depth.", .inputs = "input",
      .outputs = "output", .integers = "block_size channels_last");
