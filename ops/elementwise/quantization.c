/* Fake quantization: floats rounded to the levels that an integer of a few bits could hold. */
#include "ops/arguments.h"

/* The range is moved by less than a step, or up to zero, so that zero is one of the levels. */
static nd_value quantized(nd_call *c, nd_value x, nd_value least, nd_value most) {
    int64_t bits = c->arguments->integer_count > 0 ? nd_integer_within(c, 0, 2, 16) : 8;
    nd_value first = nd_real(c, nd_flag_or(c, 0, false) ? 1 : 0);
    nd_value last = nd_real(c, (double)((1 << bits) - 1));
    least = nd_cast(c, least, x->dtype);
    nd_value step = nd_div(c, nd_sub(c, nd_cast(c, most, x->dtype), least), nd_sub(c, last, first));
    nd_value zero = nd_sub(c, first, nd_div(c, least, step));
    zero = nd_unary(c, ND_F_ROUND, nd_map(c, ND_F_CLAMP, zero, first, last));
    nd_value bottom = nd_mul(c, nd_sub(c, first, zero), step);
    nd_value top = nd_mul(c, nd_sub(c, last, zero), step);
    nd_value steps = nd_div(c, nd_sub(c, nd_map(c, ND_F_CLAMP, x, bottom, top), bottom), step);
    nd_value level = nd_unary(c, ND_F_FLOOR, nd_add(c, steps, nd_real(c, 0.5)));
    /* A range of no width, as a channel of zeros has, holds only zero. */
    return nd_where(c, step, nd_add(c, nd_mul(c, level, step), bottom), nd_real(c, 0));
}

#define QUANTIZATION(function, ...)                                                       \
    ND_OP(function, .outputs = "output", .integers = "[bits]", .flags = "[narrow_range]", \
          .types = ND_FLOATS, .wide = true, .in_place = true, __VA_ARGS__)

static void fake_quant_with_min_max_vars(nd_call *c) {
    nd_value least = nd_input_or_real(c, 1, 0);
    nd_return(c, quantized(c, c->in[0], least, nd_input_or_real(c, 2, 1)));
}
QUANTIZATION(
    fake_quant_with_min_max_vars, .synonyms = "fake_quant_with_min_max_args",
    .summary = "Each element rounded to one of 2^bits levels over a range, 8 bits by default.",
    .inputs = "input [least] [most]", .reals = "[least] [most]");

static void fake_quant_with_min_max_vars_per_channel(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    const int64_t *channels = &x->shape[x->rank - 1];
    nd_value least = nd_input_of_shape(c, 1, 1, channels);
    nd_return(c, quantized(c, x, least, nd_input_of_shape(c, 2, 1, channels)));
}
QUANTIZATION(fake_quant_with_min_max_vars_per_channel,
             .synonyms = "fake_quant_with_min_max_args_per_channel",
             .summary = "Fake quantization with a range for each position along the last axis.",
             .inputs = "input least most");
