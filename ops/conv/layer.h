/* Reads the arguments that ND4J's ops on images share, and takes images to and from its formats. */
#ifndef ND_OPS_CONV_LAYER_H
#define ND_OPS_CONV_LAYER_H

#include "ops/arguments.h"
#include "ops/conv/geometry.h"

/* The names of the integer arguments that nd_window_arguments() reads. */
#define ND_WINDOW_1D "kernel stride pad dilation "
#define ND_WINDOW_2D                                                              \
    "kernel_height kernel_width stride_height stride_width pad_height pad_width " \
    "dilation_height dilation_width "
#define ND_WINDOW_3D                                                                   \
    "kernel_depth kernel_height kernel_width stride_depth stride_height stride_width " \
    "pad_depth pad_height pad_width dilation_depth dilation_height dilation_width "

/* The number of those arguments for each spatial axis. */
enum {
    ND_WINDOW_ARGUMENTS = 4
};

/* How an op's images are given: [batch, channels, spatial...] or [batch, spatial..., channels]. */
typedef struct nd_image_format {
    int rank; /* of space */
    bool channels_last;
} nd_image_format;

/* The format whose channels come last if the optional integer argument `index` is 1. */
nd_image_format nd_format_argument(nd_call *c, int rank, int index);

/* The window in the first integer arguments. If the op's weights give a `kernel`, its arguments
 * must agree or be -1. Padding is read only if `pads`, since ND4J leaves it unset otherwise. */
nd_window nd_window_arguments(nd_call *c, int rank, const int64_t *kernel, bool pads);

/* An input with its channels as axis 1. */
nd_value nd_image_input(nd_call *c, nd_image_format format, int index);

/* The same for the gradient of a result, which is a float and has that result's shape. */
nd_value nd_gradient_input(nd_call *c, nd_image_format format, int index, nd_image_shape result);

/* Hands back an image in the op's format. */
void nd_return_image(nd_call *c, nd_image_format format, nd_value image);

#endif
