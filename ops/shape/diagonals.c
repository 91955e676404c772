/* Ops on the diagonals, bands and triangles of matrices, which lie on the last two axes. */
#include "ops/shape/sizes.h"
#include "ops/type_codes.h"

/* A view of the main diagonal of each matrix. */
static nd_value diagonal_of(nd_call *c, nd_value x) {
    int rows = x->rank - 2;
    nd_sizes sizes = nd_sizes_between(c, x, 0, rows + 1);
    sizes.shape[rows] = nd_min(x->shape[rows], x->shape[rows + 1]);
    int64_t strides[ND_MAX_RANK];
    for (int axis = 0; axis <= rows; axis++) {
        strides[axis] = x->strides[axis];
    }
    strides[rows] = sizes.shape[rows] > 1 ? strides[rows] + x->strides[rows + 1] : 1;
    return nd_view(c, x, ND_SHAPE_OF(&sizes), strides, 0);
}

static nd_value diagonal_matrices(nd_call *c, nd_value diagonals) {
    nd_sizes sizes = nd_sizes_of(c, diagonals);
    nd_append_size(c, &sizes, diagonals->shape[diagonals->rank - 1]);
    nd_value matrices = nd_cleared(c, diagonals->dtype, ND_SHAPE_OF(&sizes));
    nd_assign(c, diagonal_of(c, matrices), diagonals);
    return matrices;
}

static void matrix_diag(nd_call *c) {
    nd_return(c, diagonal_matrices(c, nd_input_of_rank(c, 0, 1, ND_MAX_RANK)));
}
ND_OP(matrix_diag, .summary = "Matrices with the given diagonals, and zeros elsewhere.",
      .inputs = "diagonals", .outputs = "matrices");

static void matrix_diag_part(nd_call *c) {
    nd_return(c, diagonal_of(c, nd_input_of_rank(c, 0, 2, ND_MAX_RANK)));
}
ND_OP(matrix_diag_part, .summary = "The main diagonal of each matrix.", .inputs = "matrices",
      .outputs = "diagonals");

static void matrix_set_diag(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, ND_MAX_RANK);
    nd_value result = nd_copy(c, x, NULL);
    nd_value diagonal = diagonal_of(c, result);
    nd_assign(c, diagonal, nd_input_of_shape(c, 1, ND_SHAPE_OF(diagonal)));
    nd_return(c, result);
}
ND_OP(matrix_set_diag, .synonyms = "MatrixSetDiag",
      .summary = "Matrices with their main diagonals replaced.", .inputs = "matrices diagonals",
      .outputs = "output");

static void diag(nd_call *c) {
    nd_value x = c->in[0];
    nd_value matrix = diagonal_matrices(c, nd_reshape(c, x, 1, &x->count));
    bool is_vector = x->rank < 2 || (x->rank == 2 && (x->shape[0] == 1 || x->shape[1] == 1));
    nd_sizes sizes = nd_sizes_of(c, x);
    for (int axis = 0; axis < x->rank; axis++) {
        nd_append_size(c, &sizes, x->shape[axis]);
    }
    nd_return(c, is_vector ? matrix : nd_reshape(c, matrix, ND_SHAPE_OF(&sizes)));
}
ND_OP(diag, .synonyms = "MatrixDiag",
      .summary = "An array of twice the rank with the input on its diagonal; a row or column "
                 "counts as a vector.",
      .inputs = "diagonal", .outputs = "output");

static void diag_part(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, ND_MAX_RANK);
    int half = x->rank / 2;
    nd_require(c, nd_shape_equal(half, x->shape, x->rank - half, x->shape + half),
               "input has shape %s, whose two halves must be equal", ND_SHAPE_TEXT(x));
    int64_t strides[ND_MAX_RANK];
    for (int axis = 0; axis < half; axis++) {
        strides[axis] = x->shape[axis] > 1 ? x->strides[axis] + x->strides[half + axis] : 1;
    }
    nd_return(c, nd_view(c, x, half, x->shape, strides, 0));
}
ND_OP(diag_part, .synonyms = "DiagPart",
      .summary = "The diagonal of an array whose shape is the same list twice.", .inputs = "input",
      .outputs = "diagonal");

static void trace(nd_call *c) {
    nd_value diagonals = diagonal_of(c, nd_input_of_rank(c, 0, 2, ND_MAX_RANK));
    nd_axes last = ND_AXIS(diagonals->rank - 1);
    nd_return(c, nd_cast(c, nd_squeeze(c, nd_sum(c, diagonals, last), last), diagonals->dtype));
}
ND_OP(trace, .summary = "The sum of the main diagonal of each matrix.", .inputs = "matrices",
      .outputs = "traces");

/* Rows, columns and the batch's shape: all the inputs end to end, or else the integer arguments. */
static nd_sizes eye_arguments(nd_call *c, char *order) {
    nd_sizes given = {0};
    *order = 'c';
    for (int input = 0; input < nd_max(c->input_count, 1); input++) {
        nd_integers list = nd_input_or_integers(c, input, 0);
        for (int i = 0; i < list.count; i++) {
            if (given.rank == 0 && (list.values[i] == -'c' || list.values[i] == -'f')) {
                *order = (char)-list.values[i];
            } else {
                nd_append_size(c, &given, list.values[i]);
            }
        }
    }
    nd_require(c, given.rank > 0, "the number of rows is missing");
    return given;
}

static void eye(nd_call *c) {
    char order = 'c';
    nd_sizes given = eye_arguments(c, &order);
    nd_sizes sizes = nd_sizes_from(c, (nd_integers){given.shape + 2, given.rank - 2});
    nd_append_size(c, &sizes, given.shape[0]);
    nd_append_size(c, &sizes, given.shape[given.rank > 1]);
    nd_dtype dtype = ND_FLOAT32;
    if (c->arguments->real_count > 0) {
        double code = nd_real_argument(c, 0);
        nd_require(c, code >= 0 && code <= INT32_MAX, "type_code is %g, which is no type", code);
        dtype = nd_dtype_of_code(c, (int64_t)code);
    }
    nd_value matrices = nd_cleared(c, nd_result_type(c, dtype), ND_SHAPE_OF(&sizes));
    nd_assign(c, diagonal_of(c, matrices), nd_integer(c, 1));
    nd_return_in_order(c, matrices, order);
}
ND_OP(eye,
      .summary = "Identity matrices, of a number of rows and columns, in a batch of any shape.",
      .inputs = "[rows_columns_batch...]", .outputs = "output",
      .integers = "[rows_columns_batch...]", .reals = "[type_code]");

/* Whether each element's column minus its row is from `least` to `most`. */
static nd_value in_band(nd_call *c, int64_t rows, int64_t columns, int64_t least, int64_t most) {
    nd_value distances = nd_view(c, nd_iota(c, 1), ND_SHAPE(rows, columns), (int64_t[]){-1, 1}, 0);
    nd_value above = nd_less_or_equal(c, nd_integer(c, least), distances);
    nd_value below = nd_less_or_equal(c, distances, nd_integer(c, most));
    if (least == INT64_MIN || most == INT64_MAX) {
        return least == INT64_MIN ? below : above;
    }
    return nd_binary(c, ND_F_AND, above, below);
}

/* x with zeros outside a band. A vector stands for each row of a square matrix. */
static nd_value band_of(nd_call *c, nd_value x, int64_t least, int64_t most) {
    int64_t columns = x->shape[x->rank - 1];
    nd_value inside =
        in_band(c, x->rank > 1 ? x->shape[x->rank - 2] : columns, columns, least, most);
    return nd_where(c, inside, x, nd_cast(c, nd_integer(c, 0), x->dtype));
}

static void matrix_band_part(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 2, ND_MAX_RANK);
    int64_t lower = nd_integer_or_input(c, 0, 1);
    int64_t upper = nd_integer_or_input(c, 1, 2);
    nd_return(c, band_of(c, x, lower < 0 ? INT64_MIN : -lower, upper < 0 ? INT64_MAX : upper));
}
ND_OP(matrix_band_part, .synonyms = "band_part",
      .summary = "Keeps a number of diagonals below and above the main one, all if it is negative.",
      .inputs = "matrices [lower] [upper]", .outputs = "output", .integers = "[lower] [upper]",
      .in_place = true);

static void tri(nd_call *c) {
    int64_t rows = nd_integer_within(c, 0, 0, ND_MAX_COUNT);
    nd_value inside =
        in_band(c, rows, nd_integer_or(c, 1, rows), INT64_MIN, nd_integer_or(c, 2, 0));
    nd_return(c, nd_cast(c, inside, nd_dtype_or(c, 0, ND_FLOAT32)));
}
ND_OP(tri, .summary = "A matrix with ones on and below a diagonal.", .outputs = "output",
      .integers = "rows [columns] [diagonal]", .dtypes = "[type]");

static void triu(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_return(c, band_of(c, x, nd_integer_or(c, 0, 0), INT64_MAX));
}
ND_OP(triu, .summary = "Keeps each matrix on and above a diagonal. A vector is every row of one.",
      .inputs = "input", .outputs = "output", .integers = "[diagonal]");

static void triu_bp(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_value gradient = c->in[1];
    if (gradient->rank > 0) { /* SameDiff may pass a loss's gradient as a scalar */
        gradient = x->rank > 1 ? nd_input_of_shape(c, 1, ND_SHAPE_OF(x))
                               : nd_input_of_shape(c, 1, ND_SHAPE(x->count, x->count));
    } else {
        gradient = nd_broadcast(c, gradient, ND_SHAPE_OF(x));
    }
    nd_value kept = band_of(c, gradient, nd_integer_or(c, 0, 0), INT64_MAX);
    if (x->rank == 1) {
        kept = nd_squeeze(c, nd_sum(c, kept, ND_AXIS(0)), ND_AXIS(0));
    }
    nd_return(c, nd_cast(c, kept, x->dtype));
}
ND_OP(triu_bp, .summary = "The gradient of triu.", .inputs = "input gradient",
      .outputs = "input_gradient", .integers = "[diagonal]");
