/* Puts borders around an array: of one value, or mirroring its edges. */
#include "ops/shape/padding.h"

typedef enum border_mode {
    CONSTANT,
    REFLECT,  /* the edge is the mirror */
    SYMMETRIC /* the edge is repeated */
} border_mode;

nd_borders nd_borders_of(nd_call *c, int input, int first, int count) {
    nd_integers pairs = nd_integers_of(c, input);
    if (count > 1 || pairs.count != 2 * count) {
        nd_input_of_shape(c, input, ND_SHAPE(count, 2));
    }
    nd_borders borders = {0};
    for (int i = 0; i < pairs.count; i++) {
        nd_require(c, pairs.values[i] >= 0, "%s are %s, but none may be negative",
                   nd_input_name(c, input), nd_format_shape(pairs.count, pairs.values).text);
        (i % 2 == 0 ? borders.before : borders.after)[first + i / 2] = pairs.values[i];
    }
    return borders;
}

static int64_t both_borders(nd_call *c, const nd_borders *borders, int axis) {
    return nd_add_sizes(c, borders->before[axis], borders->after[axis]);
}

/* x without its borders on the axes before `end`. */
static nd_value trim(nd_call *c, nd_value x, const nd_borders *borders, int end) {
    for (int axis = 0; axis < end; axis++) {
        int64_t cut = both_borders(c, borders, axis);
        nd_require(c, cut <= x->shape[axis],
                   "%" PRId64 " positions cannot be cut from axis %d, which has %" PRId64, cut,
                   axis, x->shape[axis]);
        x = nd_slice(c, x, axis, borders->before[axis], x->shape[axis] - cut, 1);
    }
    return x;
}

nd_value nd_without_borders(nd_call *c, nd_value x, const nd_borders *borders) {
    return trim(c, x, borders, x->rank);
}

/* Fills the borders from the last axis to the first, so that corners mirror finished borders. */
static nd_value surround(nd_call *c, nd_value x, const nd_borders *borders, border_mode mode,
                         nd_value value) {
    nd_sizes sizes = nd_sizes_of(c, x);
    for (int axis = 0; axis < x->rank; axis++) {
        sizes.shape[axis] = nd_add_sizes(c, x->shape[axis], both_borders(c, borders, axis));
    }
    if (nd_shape_equal(ND_SHAPE_OF(&sizes), ND_SHAPE_OF(x))) {
        return x;
    }
    nd_value result = nd_new_blank(c, x->dtype, ND_SHAPE_OF(&sizes), NULL);
    nd_assign(c, nd_without_borders(c, result, borders), x);
    int64_t skipped = mode == REFLECT;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        int64_t before = borders->before[axis];
        int64_t after = borders->after[axis];
        int64_t end = before + x->shape[axis];
        int64_t widest = nd_max(x->shape[axis] - skipped, 0);
        nd_require(c, mode == CONSTANT || nd_max(before, after) <= widest,
                   "a border is %" PRId64 " wide, but axis %d of shape %s can mirror only %" PRId64,
                   nd_max(before, after), axis, ND_SHAPE_TEXT(x), widest);
        nd_value band = trim(c, result, borders, axis);
        nd_assign(c, nd_slice(c, band, axis, 0, before, 1),
                  mode == CONSTANT ? value
                                   : nd_slice(c, band, axis, 2 * before - 1 + skipped, before, -1));
        nd_assign(c, nd_slice(c, band, axis, end, after, 1),
                  mode == CONSTANT ? value : nd_slice(c, band, axis, end - 1 - skipped, after, -1));
    }
    return result;
}

nd_value nd_with_borders(nd_call *c, nd_value x, const nd_borders *borders, nd_value value) {
    return surround(c, x, borders, CONSTANT, nd_cast(c, value, x->dtype));
}

static void pad(nd_call *c) {
    nd_value x = c->in[0];
    nd_borders borders = nd_borders_of(c, 1, 0, x->rank);
    border_mode mode = (border_mode)nd_integer_within(c, 0, CONSTANT, SYMMETRIC);
    nd_value value = c->input_count > 2 ? nd_single_input(c, 2) : nd_real(c, nd_real_or(c, 0, 0));
    nd_return(c, surround(c, x, &borders, mode, nd_cast(c, value, x->dtype)));
}
ND_OP(pad,
      .summary = "Adds borders: of one value in mode 0, and mirrored without or with the edge in "
                 "modes 1 and 2.",
      .inputs = "input paddings [value]", .outputs = "output", .integers = "mode",
      .reals = "[value]");

static void mirror_pad(nd_call *c) {
    nd_value x = c->in[0]->rank == 0 && c->in[1]->count > 0 ? nd_expand(c, c->in[0], 0) : c->in[0];
    nd_borders borders = nd_borders_of(c, 1, 0, x->rank);
    nd_return(c, surround(c, x, &borders, nd_integer_argument(c, 0) ? SYMMETRIC : REFLECT, NULL));
}
ND_OP(mirror_pad, .summary = "Adds borders that mirror the array.", .inputs = "input paddings",
      .outputs = "output", .integers = "repeats_edge");
