/* Convolution and pooling on vendor libraries, over two or three spatial axes.
 *
 * Images have the shape [batch, channels, spatial...] and weights [output channels, input channels
 * of a group, spatial...]. All are dense with axis 1 fastest in memory (channels last), which both
 * vendors prefer. All have one float type and no size is 0. */
#ifndef ND_BLAS_WINDOW_H
#define ND_BLAS_WINDOW_H

#include "loops/kernel.h"

enum {
    ND_MAX_SPATIAL = 3
};

/* The axes of an image or of weights of rank 3 to 5 as they lie in memory, slowest first. */
static inline const int *nd_channels_last(int rank) {
    static const int orders[][2 + ND_MAX_SPATIAL] = {{0, 2, 1}, {0, 2, 3, 1}, {0, 2, 3, 4, 1}};
    return orders[rank - 3];
}

int64_t nd_image_count(const nd_tensor *image);

/* Whether an image, or each operand of a launch, is dense with its channels last. A kernel must
 * check, since it is also offered outputs in the caller's layout. */
bool nd_is_dense_image(const nd_tensor *image);
bool nd_has_dense_images(const nd_launch *launch);

/* How a window moves over an image. Entries past the spatial rank are zero. */
typedef struct nd_window {
    int64_t size[ND_MAX_SPATIAL];
    int64_t stride[ND_MAX_SPATIAL];
    int64_t dilation[ND_MAX_SPATIAL]; /* 1 is none */
    int64_t pad_before[ND_MAX_SPATIAL];
    int64_t pad_after[ND_MAX_SPATIAL];
} nd_window;

/* Each pass has one output, so that the planner can drop a gradient that nothing reads. */
typedef enum nd_convolution_pass {
    ND_CONVOLVE,        /* input, weights -> output */
    ND_INPUT_GRADIENT,  /* output gradient, weights -> input gradient */
    ND_WEIGHTS_GRADIENT /* input, output gradient -> weights gradient */
} nd_convolution_pass;

typedef struct nd_convolution_settings {
    nd_window window;
    nd_convolution_pass pass;
    int groups;
} nd_convolution_settings;

extern const nd_kernel nd_onednn_convolution;
extern const nd_kernel nd_cudnn_convolution;

typedef enum nd_pooling_kind {
    ND_POOL_MAXIMUM,       /* NaN if the window holds one; the gradient goes to the first maximum */
    ND_POOL_AVERAGE,       /* over the elements inside the image */
    ND_POOL_PADDED_AVERAGE /* over the whole window */
} nd_pooling_kind;

typedef enum nd_pooling_pass {
    ND_POOL,         /* input -> output */
    ND_POOL_GRADIENT /* input, output gradient -> input gradient */
} nd_pooling_pass;

typedef struct nd_pooling_settings {
    nd_window window;
    nd_pooling_pass pass;
    nd_pooling_kind kind;
} nd_pooling_settings;

/* The operand of a pooling launch that has one element for each window. */
const nd_tensor *nd_pooled_operand(const nd_launch *launch);

extern const nd_kernel nd_onednn_pooling;
extern const nd_kernel nd_cudnn_average_pooling;
extern const nd_kernel nd_cuda_max_pooling;

#endif
