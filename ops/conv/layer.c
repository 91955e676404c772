/* Reads and checks the windows and images of ND4J's ops. */
#include "ops/conv/layer.h"

nd_image_format nd_format_argument(nd_call *c, int rank, int index) {
    bool is_set = nd_integer_or(c, index, 0) != 0 && nd_integer_within(c, index, 0, 1) == 1;
    return (nd_image_format){.rank = rank, .channels_last = is_set};
}

nd_window nd_window_arguments(nd_call *c, int rank, const int64_t *kernel, bool pads) {
    nd_window window = {0};
    for (int axis = 0; axis < rank; axis++) {
        if (kernel != NULL && nd_integer_argument(c, axis) == -1) {
            window.size[axis] = kernel[axis];
        } else {
            window.size[axis] = nd_integer_within(c, axis, 1, INT32_MAX);
        }
        window.stride[axis] = nd_integer_within(c, rank + axis, 1, INT32_MAX);
        window.pad_before[axis] = pads ? nd_integer_within(c, 2 * rank + axis, 0, INT32_MAX) : 0;
        window.dilation[axis] = nd_integer_within(c, 3 * rank + axis, 1, INT32_MAX);
    }
    for (int axis = 0; kernel != NULL && axis < rank; axis++) {
        nd_require(c, kernel[axis] >= 1 && kernel[axis] <= INT32_MAX,
                   "the weights have the kernel %s, expected sizes from 1 to %d",
                   nd_format_shape(rank, kernel).text, INT32_MAX);
        nd_require(c, kernel[axis] == window.size[axis],
                   "the weights have the kernel %s but the arguments give %s",
                   nd_format_shape(rank, kernel).text, nd_format_shape(rank, window.size).text);
    }
    return window;
}

nd_value nd_image_input(nd_call *c, nd_image_format format, int index) {
    nd_value image = nd_input_of_rank(c, index, 2 + format.rank, 2 + format.rank);
    return format.channels_last ? nd_move_axis(c, image, image->rank - 1, 1) : image;
}

nd_value nd_gradient_input(nd_call *c, nd_image_format format, int index, nd_image_shape result) {
    int64_t shape[2 + ND_MAX_SPATIAL];
    for (int axis = 0; axis < result.rank; axis++) {
        shape[axis] =
            result.shape[format.channels_last ? nd_channels_last(result.rank)[axis] : axis];
    }
    nd_input_of_type(c, index, ND_FLOATS);
    nd_input_of_shape(c, index, result.rank, shape);
    return nd_image_input(c, format, index);
}

void nd_return_image(nd_call *c, nd_image_format format, nd_value image) {
    nd_return(c, format.channels_last ? nd_move_axis(c, image, 1, image->rank - 1) : image);
}
