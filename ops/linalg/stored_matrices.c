/* Ops of nd4c's own, between whole matrices and the triangles and bands that BLAS stores. */
#include "libnd4j/scatter.h"
#include "ops/linalg/matrices.h"

typedef enum storage_form {
    IN_PLACE, /* element (i,j) is at (i,j) */
    BANDED,   /* at (above + i - j, j) */
    PACKED    /* a vector holds one triangle, column by column */
} storage_form;

/* Where element (row, column) of a triangle lies when packed. */
static nd_value packed_position(nd_call *c, nd_value packed, int64_t size, bool lower, nd_value row,
                                nd_value column) {
    int64_t count = size * (size + 1) / 2;
    nd_require(c, packed->count == count,
               "stored has %" PRId64 " elements, expected %" PRId64 " for a triangle of %" PRId64
               " rows",
               packed->count, count, size);
    nd_value factor = lower ? nd_sub(c, nd_integer(c, 2 * size - 1), column)
                            : nd_add(c, column, nd_integer(c, 1));
    return nd_add(c, row, nd_div(c, nd_mul(c, column, factor), nd_integer(c, 2)));
}

static nd_value take_packed(nd_call *c, nd_value packed, nd_value positions) {
    return nd_take(c, nd_reshape(c, packed, ND_SHAPE(packed->count, 1)), ND_AXIS(0), &positions);
}

static nd_value take_banded(nd_call *c, int64_t below, int64_t above, nd_value row,
                            nd_value column) {
    nd_value band = nd_input_of_rank(c, 0, 2, 2);
    nd_require(c, band->shape[0] > below + above && band->shape[1] == column->shape[1],
               "stored has shape %s, expected at least %" PRId64 " rows, and %" PRId64 " columns",
               ND_SHAPE_TEXT(band), below + above + 1, column->shape[1]);
    nd_value indices[] = {nd_add(c, nd_sub(c, row, column), nd_integer(c, above)), column};
    return nd_take(c, band, ND_AXIS(0) | ND_AXIS(1), indices);
}

static void blas_unpack(nd_call *c) {
    storage_form form = (storage_form)nd_integer_within(c, 0, IN_PLACE, PACKED);
    int64_t rows = nd_integer_within(c, 1, 0, INT32_MAX);
    int64_t columns = nd_integer_within(c, 2, 0, INT32_MAX);
    int64_t below = nd_integer_within(c, 3, 0, INT32_MAX);
    int64_t above = nd_integer_within(c, 4, 0, INT32_MAX);
    bool symmetric = nd_flag_or(c, 0, false);
    nd_require(c, (!symmetric && form != PACKED) || (rows == columns && nd_min(below, above) == 0),
               "a symmetric or packed matrix must be square, with below or above 0");
    nd_value row = nd_coordinate(c, ND_SHAPE(rows, columns), 0);
    nd_value column = nd_coordinate(c, ND_SHAPE(rows, columns), 1);
    nd_value number = nd_sub(c, column, row);
    nd_value matrix = NULL;
    if (form == IN_PLACE) {
        matrix = nd_input_of_shape(c, 0, ND_SHAPE(rows, columns));
    } else if (form == BANDED) {
        matrix = take_banded(c, below, above, row, column);
    } else {
        nd_value positions = packed_position(c, c->in[0], rows, below > 0, row, column);
        matrix = take_packed(c, c->in[0], positions);
    }
    nd_value zero = nd_integer(c, 0);
    nd_value inside = nd_binary(c, ND_F_AND, nd_less_or_equal(c, nd_integer(c, -below), number),
                                nd_less_or_equal(c, number, nd_integer(c, above)));
    matrix = nd_where(c, inside, matrix, zero);
    if (symmetric) {
        matrix = nd_where(c, inside, matrix, nd_transpose(c, matrix));
    }
    if (nd_flag_or(c, 1, false)) {
        matrix = nd_where(c, nd_equal(c, number, zero), nd_integer(c, 1), matrix);
    }
    nd_return(c, matrix);
}
ND_OP(
    blas_unpack,
    .summary = "The matrix whose diagonals are stored in place (form 0), banded (1) or packed (2).",
    .inputs = "stored", .integers = "form rows columns below above",
    .flags = "[symmetric] [unit_diagonal]", .outputs = "matrix", .types = ND_FLOATS);

static void blas_pack(nd_call *c) {
    nd_value stored = c->in[0];
    int64_t size = nd_input_of_rank(c, 1, 2, 2)->shape[0];
    nd_value matrix = nd_cast(c, nd_input_of_shape(c, 1, ND_SHAPE(size, size)), stored->dtype);
    bool lower = nd_flag_or(c, 0, true);
    nd_value row = nd_coordinate(c, ND_SHAPE(size, size), 0);
    nd_value column = nd_coordinate(c, ND_SHAPE(size, size), 1);
    nd_value outside = lower ? nd_less(c, row, column) : nd_less(c, column, row);
    if (!nd_flag_or(c, 1, false)) {
        nd_return(c, nd_where(c, outside, nd_input_of_shape(c, 0, ND_SHAPE(size, size)), matrix));
        return;
    }
    nd_value positions = packed_position(c, stored, size, lower, row, column);
    nd_value packed = nd_new(c, stored->dtype, ND_SHAPE(stored->count), NULL);
    nd_scatter_distinct(c, packed, 1, nd_where(c, outside, nd_integer(c, -1), positions), matrix);
    nd_return(c, nd_reshape(c, packed, ND_SHAPE_OF(stored)));
}
ND_OP(blas_pack, .summary = "A stored triangle, in place or packed, replaced by that of a matrix.",
      .inputs = "stored matrix", .flags = "[lower] [packed]", .outputs = "updated",
      .types = ND_FLOATS, .in_place = true);
