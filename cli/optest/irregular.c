/* How each irregular gradient op is related to its forward op. */
#include "irregular.h"

#include "allocate.h"
#include "case_edits.h"

#include <string.h>

/* ---- conv2d_input_bp is given only the input's shape. Its result is the same at any input. ----
 */

static void make_input_of_shape(op_case *seed) {
    tensor *sizes = &seed->inputs[0];
    tensor outline = {.rank = (int)sizes->count, .count = 1, .order = 'c'};
    for (int axis = 0; axis < outline.rank; axis++) {
        outline.shape[axis] = (int64_t)tensor_real(sizes, axis);
        outline.count *= outline.shape[axis];
    }
    tensor_free(sizes);
    *sizes = tensor_like(&outline, ND_FLOAT64);
}

static void give_shape_of_input(op_case *call, const pairing *pair, findings *list) {
    (void)pair;
    (void)list;
    tensor *input = &call->inputs[0];
    tensor outline = {.rank = 1, .shape = {input->rank}, .count = input->rank, .order = 'c'};
    tensor sizes = tensor_like(&outline, ND_INT64);
    memcpy(sizes.data, input->shape, tensor_bytes(&sizes));
    tensor_free(input);
    *input = sizes;
}

/* ---- reduce_dot_bp has no forward op of its own: it is the sum of x * y. ---- */

static void multiply_inputs(op_case *call, const op_case *point) {
    for (int64_t index = 0; index < point->inputs[0].count; index++) {
        tensor_set_real(&call->inputs[0], index,
                        tensor_real(&point->inputs[0], index) *
                            tensor_real(&point->inputs[1], index));
    }
    case_remove_input(call, 1);
}

/* ---- An upsampling's gradient takes the factors from the shapes. ---- */

static void add_factors(op_case *call, const op_case *point) {
    const tensor *input = &point->inputs[0];
    int axes = input->rank - 2;
    bool channels_first = point->integer_count > 0 && point->integers[0] != 0;
    call->integer_count = axes + 1;
    free(call->integers);
    call->integers = allocate((size_t)call->integer_count, sizeof(int64_t));
    for (int index = 0; index < axes; index++) {
        int axis = index + (channels_first ? 2 : 1);
        call->integers[index] = point->inputs[1].shape[axis] / input->shape[axis];
    }
    call->integers[axes] = channels_first;
}

/* ---- batchnorm_bp is the gradient where the mean and the variance are the input's own. ---- */

static bool holds_channels(const op_case *call, int axis) {
    int rank = call->inputs[0].rank;
    for (int index = 2; index < call->integer_count; index++) {
        if ((call->integers[index] + rank) % rank == axis) {
            return true;
        }
    }
    return call->integer_count <= 2 && axis == rank - 1;
}

static int64_t channel_of(const op_case *call, int64_t index) {
    const tensor *input = &call->inputs[0];
    int64_t channel = 0;
    int64_t stride = 1;
    for (int axis = input->rank - 1; axis >= 0; index /= input->shape[axis--]) {
        if (holds_channels(call, axis)) {
            channel += index % input->shape[axis] * stride;
            stride *= input->shape[axis];
        }
    }
    return channel;
}

static void use_own_statistics(op_case *call) {
    const tensor *input = &call->inputs[0];
    double *mean = memset(call->inputs[1].data, 0, tensor_bytes(&call->inputs[1]));
    double *variance = memset(call->inputs[2].data, 0, tensor_bytes(&call->inputs[2]));
    double share = (double)call->inputs[1].count / (double)input->count;
    for (int64_t index = 0; index < input->count; index++) {
        mean[channel_of(call, index)] += share * tensor_real(input, index);
    }
    for (int64_t index = 0; index < input->count; index++) {
        double deviation = tensor_real(input, index) - mean[channel_of(call, index)];
        variance[channel_of(call, index)] += share * deviation * deviation;
    }
}

static void find_last(const op_case *seed, pairing *pair) {
    pair->first_incoming = seed->input_count - 1;
    pair->incoming_count = 1;
}

static void own_statistics_for_gradient(op_case *call, const pairing *pair, findings *list) {
    (void)pair;
    (void)list;
    use_own_statistics(call);
}

static void own_statistics_for_forward(op_case *call, const op_case *point) {
    (void)point;
    use_own_statistics(call);
}

/* ---- Attention's forward op has one more integer, which asks for the weights too. ---- */

static void ask_for_no_weights(op_case *call, const op_case *point) {
    (void)point;
    call->integers[1] = 0;
    call->integer_count = 2;
}

/* ---- Alpha dropout is, but for a constant, dropout of the input times keep times scale. ---- */

static void scale_input(op_case *call, const op_case *point) {
    for (int64_t index = 0; index < point->inputs[0].count; index++) {
        tensor_set_real(&call->inputs[0], index,
                        tensor_real(&point->inputs[0], index) * point->reals[0] * point->reals[1]);
    }
}

/* ---- With its flag, concat_bp has the axis as an input after the gradient. ---- */

static void find_before_axis(const op_case *seed, pairing *pair) {
    pair->first_incoming -= seed->flag_count > 0 && seed->flags[0];
}

/* ---- SameDiff sends cumsum_bp a 0 before `reverse`: see docs/differences.md. ---- */

static void read_as_samediff_sends(op_case *call, const op_case *point) {
    const int64_t *sent = point->integers;
    if (point->integer_count > 3 && sent[1] == 0 && (sent[2] == 0 || sent[2] == 1)) {
        memcpy(call->integers + 1, sent + 2, (size_t)(--call->integer_count - 1) * sizeof *sent);
    }
}

static const irregularity irregularities[] = {
    {"alpha_dropout_bp", .forward = "dropout", .to_forward = scale_input},
    {"dot_product_attention_bp", .to_forward = ask_for_no_weights},
    {"multi_head_dot_product_attention_bp", .to_forward = ask_for_no_weights},
    {"concat_bp", .find_incoming = find_before_axis},
    {"cumsum_bp", .to_forward = read_as_samediff_sends},
    {"batchnorm_bp", .find_incoming = find_last, .to_gradient = own_statistics_for_gradient,
     .to_forward = own_statistics_for_forward},
    {"conv2d_input_bp", .forward = "conv2d", .to_point = make_input_of_shape,
     .to_gradient = give_shape_of_input},
    {"reduce_dot_bp", .forward = "reduce_sum", .to_forward = multiply_inputs},
    {"upsampling2d_bp", .to_forward = add_factors},
    {"upsampling3d_bp", .to_forward = add_factors},
    {0},
};

static const irregularity *search(const irregularity *entry, const char *op) {
    while (entry->op != NULL && strcmp(entry->op, op) != 0) {
        entry++;
    }
    return entry;
}

const irregularity *irregularity_of(const char *op) {
    const irregularity *entry = search(irregularities, op);
    return entry->op != NULL ? entry : search(recurrent_irregularities, op);
}
