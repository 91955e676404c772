/* Checks a layer's parameters, and sums their gradients. */
#include "ops/parameters.h"

#include "ops/linalg/product.h"

nd_value nd_named_parameter(nd_call *c, int index, const char *name, nd_value data, int rank,
                            const int64_t *shape) {
    nd_value input = nd_optional_input(c, index);
    nd_require(c, input != NULL, "%s is missing (it is input %d, and %d came)", name, index,
               c->input_count);
    nd_require(c, nd_shape_equal(ND_SHAPE_OF(input), rank, shape) && (rank > 0 || input->count > 0),
               "%s has shape %s, but must have shape %s", name, ND_SHAPE_TEXT(input),
               nd_format_shape(rank, shape).text);
    return nd_cast(c, input, data->dtype);
}

nd_value nd_parameter(nd_call *c, int index, nd_value data, int rank, const int64_t *shape) {
    return nd_cast(c, nd_input_of_shape(c, index, rank, shape), data->dtype);
}

static nd_value as_rows(nd_call *c, nd_value x) {
    int last = x->rank - 1;
    int64_t rows = 0;
    nd_check(c, nd_shape_count(last, x->shape, &rows));
    return nd_reshape(c, x, ND_SHAPE(rows, x->shape[last]));
}

nd_value nd_matrix_gradient(nd_call *c, nd_value x, nd_value gradient) {
    return nd_matmul(c, nd_transpose(c, as_rows(c, x)), as_rows(c, gradient));
}

nd_value nd_vector_gradient(nd_call *c, nd_value gradient) {
    nd_axes leading = nd_all_axes(gradient->rank - 1);
    return nd_squeeze(c, nd_sum(c, gradient, leading), leading);
}
