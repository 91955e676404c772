/* Layer normalisation: standard scores along some axes, with a gain and a bias for each channel. */
#include "ops/elementwise/broadcasting.h"
#include "ops/linalg/bias.h"
#include "ops/parameters.h"
#include "ops/reduce/moments.h"

typedef struct layer {
    nd_axes axes;
    int channel_axis;
    nd_value gain; /* it broadcasts against the input */
    nd_standardized standardized;
} layer;

static layer read_layer(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    layer l = {.axes = nd_axis_set(c, nd_integers_from(c, 0), x->rank),
               .channel_axis = nd_flag_or(c, 0, true) && x->rank > 1 ? 1 : x->rank - 1};
    l.gain = nd_parameter(c, 1, x, 1, x->shape + l.channel_axis);
    while (l.gain->rank < x->rank - l.channel_axis) {
        l.gain = nd_expand(c, l.gain, 1);
    }
    l.standardized = nd_standardize(c, x, l.axes);
    return l;
}

#define LAYER_NORM_OP(function, ...)                                                          \
    ND_OP(function, .integers = "[axes...]", .flags = "[channels_first]", .types = ND_FLOATS, \
          .wide = true, __VA_ARGS__)

static void layer_norm(nd_call *c) {
    layer l = read_layer(c);
    nd_value output = nd_mul(c, l.standardized.scores, l.gain);
    output = c->input_count > 2 ? nd_add_bias(c, output, l.channel_axis, 2) : output;
    nd_return(c, nd_cast(c, output, c->in[0]->dtype));
}
LAYER_NORM_OP(layer_norm, .inputs = "input gain [bias]", .outputs = "output",
              .summary = "standardize(input) * gain + bias. The channels are axis 1, or else the "
                         "last.");

static void layer_norm_bp(nd_call *c) {
    layer l = read_layer(c);
    nd_value given = nd_incoming_gradient(c, c->input_count - 1, c->in[0]);
    nd_return(c, nd_standardize_gradient(c, l.standardized, nd_mul(c, given, l.gain), l.axes));
    nd_return(c, nd_bias_gradient(c, nd_mul(c, given, l.standardized.scores), l.channel_axis, 1));
    if (c->input_count > 3) {
        nd_return(c, nd_bias_gradient(c, given, l.channel_axis, 2));
    }
}
LAYER_NORM_OP(layer_norm_bp, .summary = "The gradients of layer_norm.",
              .inputs = "input gain bias_or_gradient [gradient]",
              .outputs = "input_gradient gain_gradient [bias_gradient]");
