/* Ops on sparse arrays, which are lists of coordinates and values. */
#include "ops/indexing/indices.h"

static void compat_sparse_to_dense(nd_call *c) {
    nd_value given = nd_input_of_type(c, 0, ND_INTEGERS);
    nd_integers shape = nd_integers_of(c, 1);
    nd_value values = nd_vector_of(c, c->in[2]);
    nd_value dense = nd_new(c, values->dtype, shape.count, shape.values, NULL);
    nd_require(c, given->count == values->count * dense->rank,
               "coordinates has shape %s, but must hold %d for each of %" PRId64 " values",
               ND_SHAPE_TEXT(given), dense->rank, values->count);
    nd_value rows = nd_reshape(c, given, ND_SHAPE(values->count, dense->rank));
    nd_value positions = nd_full(c, nd_integer(c, 0), ND_INT64, ND_SHAPE_OF(values));
    for (int axis = 0; axis < dense->rank; axis++) {
        nd_value column = nd_cast(c, nd_select(c, rows, 1, axis), ND_INT64);
        nd_require_indices(c, "coordinates", column, 0, dense->shape[axis] - 1);
        positions = nd_add(c, nd_mul(c, positions, nd_integer(c, dense->shape[axis])), column);
    }
    if (c->input_count > 3) {
        nd_require(c, c->in[3]->count == 1, "default has shape %s, but must have one element",
                   ND_SHAPE_TEXT(c->in[3]));
        nd_assign(c, dense, nd_full(c, c->in[3], dense->dtype, 0, NULL));
    }
    nd_scatter(c, ND_SCATTER_ASSIGN, nd_vector_of(c, dense), 1, positions, values);
    nd_return(c, dense);
}
ND_OP(compat_sparse_to_dense,
      .summary = "An array with values at coordinates, and elsewhere a default or zero.",
      .inputs = "coordinates shape values [default]", .outputs = "dense");
