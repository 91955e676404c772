/* Runs each pass of a convolution on a vendor's kernel, or else as products of patches. */
#include "ops/conv/convolve.h"

#include "ops/conv/winograd.h"
#include "ops/linalg/product.h"

#include <string.h>

enum {
    /* Patches are stored for a product in pieces of about this many elements, which fit a cache. */
    CPU_PIECE = 1 << 18,
    GPU_PIECE = 1 << 23,
    /* Of an image's pixels to its result's, for repeats_of(). */
    MOST_SHRINKING = 8,
    /* So few channels fill a vector register badly, and loops should run along the pixels. */
    FEW_CHANNELS = 4
};

enum {
    IMAGE,
    WEIGHTS,
    RESULT,
    TENSORS
};

/* A pass reads two of a convolution's tensors, and gives the third. */
static const struct {
    int first;
    int second;
    int output;
} roles[] = {[ND_CONVOLVE] = {IMAGE, WEIGHTS, RESULT},
             [ND_INPUT_GRADIENT] = {RESULT, WEIGHTS, IMAGE},
             [ND_WEIGHTS_GRADIENT] = {IMAGE, RESULT, WEIGHTS}};

typedef struct convolution {
    nd_convolution_pass pass;
    nd_geometry geometry;
    int groups;
    nd_value tensors[TENSORS];
} convolution;

/* ---- As matrix products ---- */

static bool has_few_channels(const convolution *job) {
    return job->tensors[WEIGHTS]->shape[1] <= FEW_CHANNELS;
}

/* Whether each window is one pixel of the image, and with `all` each pixel a window. */
static bool is_pointwise(const convolution *job, bool all) {
    const nd_geometry *geometry = &job->geometry;
    bool pointwise = true;
    for (int axis = 0; axis < geometry->rank; axis++) {
        pointwise &= geometry->window.size[axis] == 1 && geometry->window.pad_before[axis] == 0 &&
                     geometry->window.pad_after[axis] <= 0 &&
                     (!all || geometry->positions[axis] == geometry->image[axis]);
    }
    return pointwise;
}

/* [batch, channels, positions..., taps...] as one matrix for each group, with a row for each window
 * and a column for each tap and channel. A result, which has no taps, is taken the same way. */
static nd_value as_rows(nd_call *c, const convolution *job, nd_value x) {
    int64_t shape[3 + 2 * ND_MAX_SPATIAL] = {x->shape[0], job->groups, x->shape[1] / job->groups};
    int64_t rows = x->shape[0];
    for (int axis = 2; axis < x->rank; axis++) {
        shape[axis + 1] = x->shape[axis];
        rows *= axis < 2 + job->geometry.rank ? x->shape[axis] : 1;
    }
    nd_value grouped = nd_reshape(c, x, x->rank + 1, shape);
    grouped = nd_move_axis(c, nd_move_axis(c, grouped, 2, x->rank), 1, 0);
    int64_t columns = x->count / rows / job->groups;
    int row_axes = 1 + job->geometry.rank;
    if (x->rank == 1 + row_axes || !has_few_channels(job)) {
        return nd_reshape(c, grouped, ND_SHAPE(job->groups, rows, columns));
    }
    for (int axis = 0; axis < row_axes; axis++) {
        grouped = nd_move_axis(c, grouped, 1, x->rank);
    }
    return nd_transpose_matrices(c, nd_reshape(c, grouped, ND_SHAPE(job->groups, columns, rows)));
}

/* The inverse, for a value that has `channels` and either taps or none. */
static nd_value from_rows(nd_call *c, const convolution *job, nd_value rows, int64_t channels,
                          bool has_taps) {
    const nd_geometry *geometry = &job->geometry;
    int64_t shape[3 + 2 * ND_MAX_SPATIAL] = {job->groups, job->tensors[RESULT]->shape[0]};
    int last = 2;
    for (int axis = 0; axis < geometry->rank; axis++) {
        shape[last++] = geometry->positions[axis];
    }
    for (int axis = 0; has_taps && axis < geometry->rank; axis++) {
        shape[last++] = geometry->window.size[axis];
    }
    shape[last] = channels / job->groups;
    nd_value grouped = nd_move_axis(c, nd_reshape(c, rows, last + 1, shape), 0, last - 1);
    shape[last] = channels;
    return nd_move_axis(c, nd_reshape(c, grouped, last, shape + 1), last - 1, 1);
}

/* The gradient of the patches, as rows. With few channels, the windows lie next to each other. */
static nd_value patches_gradient(nd_call *c, const convolution *job, nd_value filters) {
    nd_value rows = as_rows(c, job, job->tensors[RESULT]);
    if (!has_few_channels(job)) {
        return nd_matmul(c, rows, filters);
    }
    return nd_transpose_matrices(
        c, nd_matmul(c, nd_transpose_matrices(c, filters), nd_transpose_matrices(c, rows)));
}

/* The pass's output tensor. */
static nd_value multiply_patches(nd_call *c, const convolution *job) {
    nd_value image = job->tensors[IMAGE];
    nd_value result = job->tensors[RESULT];
    int last = image->rank - 1;
    nd_value weights = nd_move_axis(c, job->tensors[WEIGHTS], 1, last);
    const int64_t filters[] = {job->groups, weights->shape[0] / job->groups,
                               weights->count / weights->shape[0]};
    if (job->pass == ND_INPUT_GRADIENT) {
        nd_value rows = patches_gradient(c, job, nd_reshape(c, weights, 3, filters));
        return is_pointwise(job, true)
                   ? from_rows(c, job, rows, image->shape[1], false)
                   : nd_fold_patches(c, &job->geometry,
                                     from_rows(c, job, rows, image->shape[1], true));
    }
    nd_value rows = as_rows(c, job, nd_patches(c, &job->geometry, image, nd_integer(c, 0)));
    if (job->pass == ND_CONVOLVE) {
        rows = nd_matmul(c, rows, nd_transpose_matrices(c, nd_reshape(c, weights, 3, filters)));
        return from_rows(c, job, rows, result->shape[1], false);
    }
    rows = nd_matmul(c, nd_transpose_matrices(c, as_rows(c, job, result)), rows);
    return nd_move_axis(c, nd_reshape(c, rows, ND_SHAPE_OF(weights)), last, 1);
}

static void add_product(nd_call *c, const convolution *job) {
    nd_value target = job->tensors[roles[job->pass].output];
    nd_assign(c, target, nd_add(c, target, multiply_patches(c, job)));
}

/* The part of a convolution that has only some of its images. */
static convolution with_images(nd_call *c, convolution job, int64_t first, int64_t count) {
    job.tensors[IMAGE] = nd_slice(c, job.tensors[IMAGE], 0, first, count, 1);
    job.tensors[RESULT] = nd_slice(c, job.tensors[RESULT], 0, first, count, 1);
    return job;
}

/* The part that has only some of its taps along an axis. */
static convolution with_taps(nd_call *c, convolution job, int axis, int64_t first, int64_t count) {
    job.tensors[WEIGHTS] = nd_slice(c, job.tensors[WEIGHTS], 2 + axis, first, count, 1);
    job.geometry.window.size[axis] = count;
    job.geometry.window.pad_before[axis] -= first * job.geometry.window.dilation[axis];
    return job;
}

/* Adds the pass in pieces: runs of images, and where one is too large, runs of its taps. */
static void add_pieces(nd_call *c, const convolution *job) {
    const nd_geometry *geometry = &job->geometry;
    double patches = (double)job->tensors[IMAGE]->shape[1];
    for (int axis = 0; axis < geometry->rank; axis++) {
        patches *= (double)geometry->positions[axis] * (double)geometry->window.size[axis];
    }
    /* Each piece goes through all its weights, so it must not be smaller than they are. */
    double most =
        (double)nd_max(c->device == ND_CPU ? CPU_PIECE : GPU_PIECE, job->tensors[WEIGHTS]->count);
    int64_t batch = job->tensors[IMAGE]->shape[0];
    int64_t images = nd_max(1, (int64_t)(most / patches));
    int64_t taps[ND_MAX_SPATIAL];
    int64_t pieces = nd_divide_up(batch, images);
    for (int axis = 0; axis < geometry->rank; axis++) {
        int64_t size = geometry->window.size[axis];
        patches /= (double)size;
        taps[axis] = nd_min(size, nd_max(1, (int64_t)(most / patches)));
        patches *= (double)taps[axis];
        pieces *= nd_divide_up(size, taps[axis]);
    }
    for (int64_t index = 0; index < pieces; index++) {
        convolution piece = *job;
        int64_t rest = index;
        for (int axis = 0; axis < geometry->rank; axis++) {
            int64_t size = geometry->window.size[axis];
            int64_t first = rest % nd_divide_up(size, taps[axis]) * taps[axis];
            rest /= nd_divide_up(size, taps[axis]);
            piece = with_taps(c, piece, axis, first, nd_min(taps[axis], size - first));
        }
        piece = with_images(c, piece, rest * images, nd_min(images, batch - rest * images));
        add_product(c, &piece);
    }
}

/* ---- On a vendor's kernel ---- */

/* A tensor as the vendors take it. They have no convolution over one axis, so it gets a second. */
static nd_value for_vendors(nd_call *c, const convolution *job, int role) {
    nd_value x = job->tensors[role];
    x = x->rank == 3 ? nd_expand(c, x, 2) : x;
    bool is_output = role == roles[job->pass].output;
    /* oneDNN reorders weights itself, from any dense layout. */
    bool is_reordered = role == WEIGHTS && c->device == ND_CPU && x->source == ND_STORED &&
                        nd_is_dense(x->rank, x->shape, x->strides);
    return is_output || is_reordered ? x : nd_dense(c, x, nd_channels_last(x->rank));
}

static bool try_vendor(nd_call *c, const convolution *job) {
    const nd_window *window = &job->geometry.window;
    nd_convolution_settings settings = {*window, job->pass, job->groups};
    if (job->geometry.rank == 1) {
        settings.window = (nd_window){.size = {1, window->size[0]},
                                      .stride = {1, window->stride[0]},
                                      .dilation = {1, window->dilation[0]},
                                      .pad_before = {0, window->pad_before[0]},
                                      .pad_after = {0, window->pad_after[0]}};
    }
    /* oneDNN's input gradient runs along the channels however few they are. */
    bool is_wasteful = c->device == ND_CPU && job->pass == ND_INPUT_GRADIENT && job->groups == 1 &&
                       has_few_channels(job);
    return !is_wasteful && nd_suits_vendors(&job->geometry) &&
           nd_try_kernel(c, c->device == ND_CPU ? &nd_onednn_convolution : &nd_cudnn_convolution,
                         &settings, sizeof settings,
                         ND_OPERANDS(for_vendors(c, job, roles[job->pass].first),
                                     for_vendors(c, job, roles[job->pass].second)),
                         ND_OPERANDS(for_vendors(c, job, roles[job->pass].output)));
}

/* ---- The passes ---- */

/* A product could read a single image with its channels first. But it would then transpose it, and
 * so would any queued copy that made it from one with its channels last. */
static convolution with_channels_last(nd_call *c, convolution job) {
    for (int role = 0; role < TENSORS && is_pointwise(&job, true); role++) {
        nd_value x = job.tensors[role];
        if (role != WEIGHTS && role != roles[job.pass].output && x->shape[1] > FEW_CHANNELS) {
            job.tensors[role] = nd_dense(c, x, nd_channels_last(x->rank));
        }
    }
    return job;
}

/* The CPU's products are faster than its vendor's convolution. NULL if the pass is not one. */
static nd_value try_own_kernels(nd_call *c, const convolution *job) {
    if (is_pointwise(job, job->pass == ND_INPUT_GRADIENT)) {
        const convolution laid_out = with_channels_last(c, *job);
        return multiply_patches(c, &laid_out);
    }
    return nd_try_winograd(c, &job->geometry, job->pass, job->tensors[roles[job->pass].first],
                           job->tensors[roles[job->pass].second]);
}

/* The job's output tensor is a new image, whose type the others are converted to. */
static nd_value run_pass(nd_call *c, convolution job) {
    nd_value output = job.tensors[roles[job.pass].output];
    nd_dtype dtype = output->dtype;
    for (int role = 0; role < TENSORS; role++) {
        if (job.tensors[role]->count == 0) {
            return output;
        }
        job.tensors[role] = nd_cast(c, job.tensors[role], dtype);
    }
    nd_value own = c->device == ND_CPU && job.groups == 1 ? try_own_kernels(c, &job) : NULL;
    if (own != NULL) {
        return own;
    }
    if (try_vendor(c, &job)) {
        return output;
    }
    for (int role = 0; role < TENSORS; role++) {
        job.tensors[role] = nd_widen(c, job.tensors[role]);
    }
    output = nd_new(c, nd_compute_type(dtype), ND_SHAPE_OF(output), nd_channels_last(output->rank));
    job.tensors[roles[job.pass].output] = output;
    if (output->dtype == dtype || !try_vendor(c, &job)) {
        add_pieces(c, &job);
    }
    return nd_cast(c, output, dtype);
}

/* Vendors' depthwise kernels take one output channel for each input channel. So where each has
 * several, the input is repeated that many times, unless the output is far smaller than it. */
static int repeats_of(const nd_geometry *geometry, int groups, int64_t inputs, int64_t outputs) {
    double shrinking = 1;
    for (int axis = 0; axis < geometry->rank; axis++) {
        shrinking *= (double)geometry->image[axis] / (double)nd_max(1, geometry->positions[axis]);
    }
    bool repeats = groups > 1 && inputs == groups && outputs > groups && outputs <= INT32_MAX &&
                   shrinking <= MOST_SHRINKING;
    return repeats ? (int)(outputs / groups) : 1;
}

static nd_value with_repeated_channels(nd_call *c, nd_value image, int repeats) {
    if (repeats == 1) {
        return image;
    }
    int64_t shape[3 + ND_MAX_SPATIAL];
    int last = image->rank - 1;
    image = nd_move_axis(c, image, 1, last);
    memcpy(shape, image->shape, (size_t)image->rank * sizeof *shape);
    shape[last + 1] = repeats;
    image = nd_broadcast(c, nd_expand(c, image, last + 1), last + 2, shape);
    shape[last] *= repeats;
    return nd_move_axis(c, nd_reshape(c, image, last + 1, shape), last, 1);
}

nd_value nd_convolve(nd_call *c, const nd_geometry *geometry, int groups, nd_value input,
                     nd_value weights) {
    int repeats = repeats_of(geometry, groups, input->shape[1], weights->shape[0]);
    nd_value result = nd_new_image(
        c, nd_promote(input->dtype, weights->dtype),
        nd_image_shape_of(input->shape[0], weights->shape[0], geometry->rank, geometry->positions));
    input = with_repeated_channels(c, input, repeats);
    return run_pass(
        c, (convolution){ND_CONVOLVE, *geometry, groups * repeats, {input, weights, result}});
}

nd_value nd_convolve_input_gradient(nd_call *c, const nd_geometry *geometry, int groups,
                                    nd_value gradient, nd_value weights) {
    int64_t channels = weights->shape[1] * groups;
    int repeats = repeats_of(geometry, groups, channels, weights->shape[0]);
    nd_value image = nd_new_image(
        c, nd_promote(gradient->dtype, weights->dtype),
        nd_image_shape_of(gradient->shape[0], channels * repeats, geometry->rank, geometry->image));
    image = run_pass(
        c,
        (convolution){ND_INPUT_GRADIENT, *geometry, groups * repeats, {image, weights, gradient}});
    if (repeats == 1) {
        return image;
    }
    nd_value copies = nd_windows(c, image, 1, repeats, repeats, 1);
    nd_axes last = ND_AXIS(image->rank);
    return nd_cast(c, nd_squeeze(c, nd_sum(c, copies, last), last), image->dtype);
}

nd_value nd_convolve_weights_gradient(nd_call *c, const nd_geometry *geometry, int groups,
                                      nd_value input, nd_value gradient) {
    int repeats = repeats_of(geometry, groups, input->shape[1], gradient->shape[1]);
    nd_value weights = nd_new_image(c, nd_promote(input->dtype, gradient->dtype),
                                    nd_image_shape_of(gradient->shape[1], input->shape[1] / groups,
                                                      geometry->rank, geometry->window.size));
    input = with_repeated_channels(c, input, repeats);
    return run_pass(
        c, (convolution){
               ND_WEIGHTS_GRADIENT, *geometry, groups * repeats, {input, weights, gradient}});
}
