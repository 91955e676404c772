/* Brings inputs to one batch of matrices and results back, and picks parts of matrices. */
#include "ops/linalg/matrices.h"

#include "ops/reduce/positions.h"

#include <float.h>
#include <string.h>

nd_value nd_matrices_input(nd_call *c, int index) {
    nd_input_of_type(c, index, ND_FLOATS);
    nd_value x = nd_input_of_rank(c, index, 2, ND_MAX_RANK);
    int64_t batch = 0;
    nd_check(c, nd_shape_count(x->rank - 2, x->shape, &batch));
    return nd_reshape(c, x, ND_SHAPE(batch, x->shape[x->rank - 2], x->shape[x->rank - 1]));
}

nd_value nd_square_matrices_input(nd_call *c, int index) {
    nd_value matrices = nd_matrices_input(c, index);
    nd_require(c, matrices->shape[1] == matrices->shape[2],
               "%s has shape %s, expected its last two axes to be square", nd_input_name(c, index),
               ND_SHAPE_TEXT(c->in[index]));
    return matrices;
}

void nd_return_batch(nd_call *c, nd_value batch, int kept) {
    int leading = c->in[0]->rank - 2;
    int64_t shape[ND_MAX_RANK + 1];
    memcpy(shape, c->in[0]->shape, (size_t)leading * sizeof *shape);
    memcpy(shape + leading, batch->shape + 1, (size_t)kept * sizeof *shape);
    nd_return(c, nd_reshape(c, nd_dense(c, batch, NULL), leading + kept, shape));
}

void nd_refuse_matrices(nd_call *c, nd_value faulty, const char *fault) {
    if (c->inferring || faulty->count == 0) {
        return;
    }
    const int64_t *first = nd_read(c, nd_first_true(c, faulty, nd_all_axes(3)), ND_INT64);
    nd_require(c, *first < 0, "matrix %" PRId64 " of input %s is %s", *first,
               ND_SHAPE_TEXT(c->in[0]), fault);
}

nd_value nd_any_in_matrix(nd_call *c, nd_value tests) {
    if (tests->count == 0) {
        return nd_new(c, ND_BOOL, ND_SHAPE(tests->shape[0], 1, 1), NULL);
    }
    return nd_reduce(c, ND_MAXIMUM, tests, ND_MATRIX_AXES);
}

nd_value nd_is_finite_matrix(nd_call *c, nd_value matrices) {
    nd_value flaws = nd_unary(c, ND_F_NOT, nd_unary(c, ND_F_IS_FINITE, matrices));
    return nd_unary(c, ND_F_NOT, nd_any_in_matrix(c, flaws));
}

nd_value nd_diagonal_number(nd_call *c, int64_t rows, int64_t columns) {
    return nd_sub(c, nd_coordinate(c, ND_SHAPE(1, rows, columns), 2),
                  nd_coordinate(c, ND_SHAPE(1, rows, columns), 1));
}

nd_value nd_identities(nd_call *c, nd_value like, int64_t rows, int64_t columns) {
    nd_value ones = nd_equal(c, nd_diagonal_number(c, rows, columns), nd_integer(c, 0));
    return nd_broadcast(c, nd_cast(c, ones, like->dtype), ND_SHAPE(like->shape[0], rows, columns));
}

nd_value nd_diagonals(nd_call *c, nd_value matrices) {
    const int64_t *strides = matrices->strides;
    int64_t length = nd_min(matrices->shape[1], matrices->shape[2]);
    return nd_view(c, matrices, ND_SHAPE(matrices->shape[0], length, 1),
                   (const int64_t[]){strides[0], length > 1 ? strides[1] + strides[2] : 1, 1}, 0);
}

nd_value nd_triangles(nd_call *c, nd_value matrices, bool lower) {
    nd_value number = nd_diagonal_number(c, matrices->shape[1], matrices->shape[2]);
    nd_value zero = nd_integer(c, 0);
    return nd_where(c, lower ? nd_less(c, zero, number) : nd_less(c, number, zero), zero, matrices);
}

double nd_epsilon(nd_dtype dtype) {
    static const double gaps[ND_DTYPE_COUNT] = {[ND_FLOAT16] = 0x1p-10,
                                                [ND_BFLOAT16] = 0x1p-7,
                                                [ND_FLOAT32] = FLT_EPSILON,
                                                [ND_FLOAT64] = DBL_EPSILON};
    return gaps[dtype];
}

nd_dtype nd_type_as_given(const nd_call *c) {
    return c->in[0]->dtype == ND_FLOAT32 ? c->float32_results : c->in[0]->dtype;
}
