/* Running sums and products, and their gradients. */
#include "libnd4j/bodies.h"
#include "libnd4j/scan.h"
#include "ops/arguments.h"
#include "ops/indexing/lines.h"

#define ND_BODY_FILE "loops/bodies/product_gradient.h"
#include "loops/bodies/instances.h"

#include <string.h>

ND_BODY(product_gradient, product_gradient_settings);

static nd_scan_mode mode_of(nd_call *c, nd_reducer reducer) {
    return (nd_scan_mode){reducer, nd_integer_argument(c, 0) != 0, nd_integer_argument(c, 1) != 0};
}

/* ND4J's classes send their list of axes once for each axis in it. */
static nd_integers sent_once(nd_integers axes) {
    for (int count = 2; count <= ND_MAX_RANK; count++) {
        if (count * count == axes.count &&
            memcmp(axes.values, axes.values + count,
                   (size_t)(axes.count - count) * sizeof(int64_t)) == 0) {
            return (nd_integers){axes.values, count};
        }
    }
    return axes;
}

static nd_axes axes_of(nd_call *c, bool as_input, int first) {
    nd_integers axes = as_input ? nd_integers_of(c, 1) : sent_once(nd_integers_from(c, first));
    return nd_axis_set(c, axes, c->in[0]->rank);
}

static nd_value scan_lines(nd_call *c, nd_value lines, nd_scan_mode mode) {
    return nd_scan(c, lines, lines->rank - 1, mode);
}

static void accumulate(nd_call *c, nd_reducer reducer) {
    nd_value x = c->in[0];
    nd_axes axes = axes_of(c, c->input_count > 1, 2);
    nd_value totals = scan_lines(c, nd_lines_of(c, x, axes), mode_of(c, reducer));
    nd_return(c, nd_cast(c, nd_from_lines(c, totals, x, axes), x->dtype));
}

#define SCAN_INTEGERS "exclusive reverse [axes...]"

static void cumsum(nd_call *c) {
    accumulate(c, ND_SUM);
}
ND_OP(cumsum, .summary = "Running sums along the axes, or through the whole array in c order.",
      .inputs = "input [axes]", .outputs = "sums", .integers = SCAN_INTEGERS, .types = ND_NUMBERS,
      .in_place = true);

static void cumprod(nd_call *c) {
    accumulate(c, ND_PRODUCT);
}
ND_OP(cumprod, .summary = "Running products along the axes, or through the whole array in c order.",
      .inputs = "input [axes]", .outputs = "products", .integers = SCAN_INTEGERS,
      .types = ND_NUMBERS, .in_place = true);

/* For each element, the sum over the totals that it is part of. */
static nd_value sum_backwards(nd_call *c, nd_value lines, nd_scan_mode forward) {
    return scan_lines(c, nd_widen(c, lines),
                      (nd_scan_mode){ND_SUM, forward.exclusive, !forward.reverse});
}

static nd_value product_gradient(nd_call *c, nd_value x, nd_value gradient, nd_scan_mode mode) {
    if (x->count == 0) {
        return x;
    }
    nd_dtype dtype = nd_is_float(x->dtype) ? nd_compute_type(x->dtype) : ND_FLOAT64;
    dtype = nd_promote(dtype, gradient->dtype);
    int64_t length = x->shape[x->rank - 1];
    int64_t lines = x->count / length;
    nd_value factors = nd_reshape(c, nd_cast(c, x, dtype), ND_SHAPE(lines, length));
    gradient = nd_reshape(c, nd_cast(c, gradient, dtype), ND_SHAPE(lines, length));
    nd_value result = nd_new(c, dtype, ND_SHAPE(lines, length), NULL);
    nd_value products = nd_new(c, ND_FLOAT64, ND_SHAPE(lines, length), NULL);
    nd_run_body(c, &product_gradient_body, (nd_body_work){dtype, lines, 20.0 * (double)length},
                &(product_gradient_settings){mode.exclusive, mode.reverse},
                ND_OPERANDS(factors, gradient), ND_OPERANDS(result, products));
    return nd_reshape(c, result, ND_SHAPE_OF(x));
}

static void accumulate_backwards(nd_call *c, nd_reducer reducer) {
    nd_value x = c->in[0];
    bool axes_came = c->input_count > 2;
    nd_scan_mode mode = mode_of(c, reducer);
    /* SameDiff sends cumsum_bp a 0 for `reverse`, and the real one at the head of the axes. */
    int64_t head = nd_integer_or(c, 2, 0);
    bool shifted = reducer == ND_SUM && c->arguments->integer_count > 3 && !mode.reverse &&
                   (head == 0 || head == 1);
    mode.reverse = shifted ? head == 1 : mode.reverse;
    nd_axes axes = axes_of(c, axes_came, shifted ? 3 : 2);
    nd_value gradient = c->in[c->input_count - 1];
    nd_require(c, gradient->count == x->count, "the gradient has shape %s, but the input has %s",
               ND_SHAPE_TEXT(gradient), ND_SHAPE_TEXT(x));
    gradient = nd_lines_of(c, x->count > 0 ? nd_reshape(c, gradient, ND_SHAPE_OF(x)) : x, axes);
    nd_value lines = reducer == ND_SUM
                         ? sum_backwards(c, gradient, mode)
                         : product_gradient(c, nd_lines_of(c, x, axes), gradient, mode);
    nd_return(c, nd_cast(c, nd_from_lines(c, lines, x, axes), x->dtype));
    if (axes_came) {
        nd_return(c, nd_full(c, nd_integer(c, 1), c->in[1]->dtype, ND_SHAPE_OF(c->in[1])));
    }
}

#define SCAN_GRADIENT                                                                  \
    .inputs = "input axes_or_gradient [gradient]", .outputs = "input_gradient [ones]", \
    .integers = SCAN_INTEGERS, .types = ND_NUMBERS

static void cumsum_bp(nd_call *c) {
    accumulate_backwards(c, ND_SUM);
}
ND_OP(cumsum_bp, .summary = "The gradient of cumsum.", SCAN_GRADIENT, .in_place = true);

static void cumprod_bp(nd_call *c) {
    accumulate_backwards(c, ND_PRODUCT);
}
ND_OP(cumprod_bp, .summary = "The gradient of cumprod.", SCAN_GRADIENT);
