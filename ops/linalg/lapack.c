/* Ops of nd4c's own, for the routines of ND4J's Lapack interface that no op of ND4J's matches. */
#include "libnd4j/scatter.h"
#include "ops/linalg/factors.h"
#include "ops/linalg/product.h"

static void lapack_getrf(nd_call *c) {
    nd_lu_factors lu = nd_lu(c, nd_matrices_input(c, 0));
    nd_return_batch(c, lu.packed, 2);
    nd_return_batch(c, lu.swaps, 1);
}
ND_OP(lapack_getrf,
      .summary = "L and U in one matrix, and the row, counted from 1, that each was swapped with.",
      .inputs = "matrices", .outputs = "factors swaps", .types = ND_FLOATS, .wide = true,
      .in_place = true);

static void lapack_getri(nd_call *c) {
    nd_value packed = nd_square_matrices_input(c, 0);
    nd_input_of_type(c, 1, ND_INTEGERS);
    nd_value swaps = nd_input_of_shape(c, 1, c->in[0]->rank - 1, c->in[0]->shape);
    nd_require_indices(c, "swaps", swaps, 1, packed->shape[1]);
    swaps = nd_reshape(c, swaps, ND_SHAPE(packed->shape[0], packed->shape[1], 1));
    nd_lu_factors lu = {packed, nd_cast(c, swaps, ND_INT32), packed};
    nd_return_batch(c, nd_lu_solve(c, lu, NULL), 2);
}
ND_OP(lapack_getri, .summary = "The inverse of each matrix, from the results of lapack_getrf.",
      .inputs = "factors swaps", .outputs = "inverses", .types = ND_FLOATS, .wide = true,
      .in_place = true);

static nd_value transpose_if_upper(nd_call *c, nd_value matrices) {
    return nd_flag_or(c, 0, true) ? matrices : nd_transpose_matrices(c, matrices);
}

static void lapack_potrf(nd_call *c) {
    nd_value matrices = transpose_if_upper(c, nd_square_matrices_input(c, 0));
    nd_return_batch(c, transpose_if_upper(c, nd_cholesky(c, matrices, NULL)), 2);
}
ND_OP(lapack_potrf, .summary = "L of L L^T, or U of U^T U, from that triangle of each matrix.",
      .inputs = "matrices", .flags = "[lower]", .outputs = "factors", .types = ND_FLOATS,
      .wide = true, .in_place = true);

static void lapack_syev(nd_call *c) {
    nd_value matrices = transpose_if_upper(c, nd_square_matrices_input(c, 0));
    nd_eigen_factors factors = nd_symmetric_eigen(c, matrices);
    nd_return_batch(c, factors.values, 1);
    nd_return_batch(c, factors.vectors, 2);
}
ND_OP(lapack_syev,
      .summary = "Rising eigenvalues, and eigenvectors as columns, from one symmetric triangle.",
      .inputs = "matrices", .flags = "[lower]", .outputs = "values vectors", .types = ND_FLOATS,
      .wide = true);
