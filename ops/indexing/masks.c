/* Ops that find or pick the elements where a condition holds. */
#include "libnd4j/scan.h"
#include "ops/conditions/conditions.h"
#include "ops/indexing/indices.h"

/* One coordinate of each position in x. */
static nd_value coordinate_of(nd_call *c, nd_value x, nd_value positions, int axis) {
    int64_t strides[ND_MAX_RANK];
    nd_dense_strides(ND_SHAPE_OF(x), 'c', strides);
    if (axis < x->rank - 1) {
        positions = nd_div(c, positions, nd_integer(c, strides[axis]));
    }
    return axis > 0 ? nd_binary(c, ND_F_FMOD, positions, nd_integer(c, x->shape[axis])) : positions;
}

/* x where the condition holds and y elsewhere. A condition that does not have their shape has one
 * element for each position of their first axis. */
static nd_value pick(nd_call *c) {
    nd_value condition = c->in[0];
    nd_value x = c->in[1];
    nd_value y = nd_input_of_shape(c, 2, ND_SHAPE_OF(x));
    if (!nd_shape_equal(ND_SHAPE_OF(condition), ND_SHAPE_OF(x))) {
        nd_require(c, x->rank > 0 && condition->count == x->shape[0],
                   "condition has shape %s, expected that of x, %s, or of its first axis",
                   ND_SHAPE_TEXT(condition), ND_SHAPE_TEXT(x));
        condition = nd_vector_of(c, condition);
        while (condition->rank < x->rank) {
            condition = nd_expand(c, condition, 1);
        }
    }
    return nd_where(c, condition, x, nd_cast(c, y, x->dtype));
}

/* The true positions. Where there are none, it returns ND4J's answer, the empty array, from the op
 * and gives NULL. */
static nd_value find_true(nd_call *c) {
    nd_require(c, c->input_count == 1, "x came without y");
    nd_value positions = nd_nonzero(c, c->in[0]);
    if (positions->count == 0) {
        nd_return(c, nd_new(c, ND_INT64, ND_EMPTY_RANK, NULL, NULL));
        return NULL;
    }
    return positions;
}

static void where(nd_call *c) {
    if (c->input_count == 3) {
        nd_return(c, pick(c));
        return;
    }
    nd_value condition = c->in[0];
    nd_value positions = find_true(c);
    if (positions != NULL) {
        nd_value table =
            nd_new_blank(c, ND_INT64, ND_SHAPE(positions->count, condition->rank), NULL);
        for (int axis = 0; axis < condition->rank; axis++) {
            nd_assign(c, nd_select(c, table, 1, axis),
                      coordinate_of(c, condition, positions, axis));
        }
        nd_return(c, table);
    }
}
ND_OP_AS(Where, where,
         .summary = "x where the condition holds and y elsewhere; without them, a row of "
                    "coordinates for each true element.",
         .inputs = "condition [x] [y]", .outputs = "output");

/* x with its marked elements replaced by a scalar y, or by the elements of y one after another. */
static nd_value replace_marked(nd_call *c, nd_value marks, nd_value x, nd_value y) {
    y = nd_vector_of(c, nd_cast(c, y, x->dtype));
    if (x->count == 0) {
        return x;
    }
    if (y->count == 1) {
        return nd_where(c, marks, nd_select(c, y, 0, 0), x);
    }
    nd_value counted = nd_cast(c, nd_cast(c, nd_vector_of(c, marks), ND_BOOL), ND_INT64);
    if (!c->inferring && y->count < x->count) {
        const int64_t *count = nd_read(c, nd_sum(c, counted, ND_AXIS(0)), ND_INT64);
        nd_require(c, *count <= y->count,
                   "y has %" PRId64 " elements, but the condition holds for %" PRId64, y->count,
                   *count);
    }
    if (y->count == 0) {
        return x;
    }
    nd_value before = nd_scan(c, counted, 0, (nd_scan_mode){.reducer = ND_SUM, .exclusive = true});
    return nd_where(c, marks, nd_gather(c, y, 0, nd_reshape(c, before, ND_SHAPE_OF(x))), x);
}

static void where_np(nd_call *c) {
    nd_value condition = c->in[0];
    if (c->input_count == 3) {
        bool marks_elements = nd_shape_equal(ND_SHAPE_OF(condition), ND_SHAPE_OF(c->in[1]));
        nd_return(c, marks_elements ? replace_marked(c, condition, c->in[1], c->in[2]) : pick(c));
        return;
    }
    nd_value positions = find_true(c);
    for (int axis = 0; positions != NULL && axis < nd_max(condition->rank, 1); axis++) {
        nd_return(c, coordinate_of(c, condition, positions, axis));
    }
}
ND_OP(where_np,
      .summary = "x with its true elements taken in turn from y; without them, the coordinates of "
                 "the true elements, one output an axis.",
      .inputs = "condition [x] [y]", .outputs = "outputs...");

static void choose(nd_call *c) {
    nd_value x = c->in[0];
    nd_value y = c->input_count > 1 ? c->in[1] : nd_real(c, nd_real_argument(c, 0));
    if (x->rank == 0 && y->count > 1) {
        y = x;
        x = c->in[1];
    }
    nd_require(c, y->count == 1 || y->count == x->count,
               "other has shape %s, expected one element or as many as the input, %s",
               ND_SHAPE_TEXT(y), ND_SHAPE_TEXT(x));
    nd_condition condition = nd_condition_numbered(c, (double)nd_integer_argument(c, 0));
    x = nd_vector_of(c, x);
    y = y->rank > 0 ? nd_vector_of(c, y) : y;
    nd_value positions = nd_nonzero(c, nd_meets(c, x, condition, y, 1e-5));
    nd_return(c, nd_gather(c, x, 0, positions));
    nd_return(c, nd_cast(c, nd_integer(c, positions->count), ND_INT64));
}
ND_OP(choose, .summary = "The elements that meet a condition against a number or another array.",
      .inputs = "input [other]", .outputs = "chosen count", .integers = "condition",
      .reals = "[other]", .types = ND_NUMBERS);
