/* The ops that give a matrix's factors, and the determinants that follow from them. */
#include "ops/linalg/factors.h"
#include "ops/linalg/product.h"

#include <math.h>

/* ND4J's numbers for the types of a permutation. */
enum {
    ND4J_INT32 = 9,
    ND4J_INT64 = 10
};

static nd_value magnitude(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_ABS, x);
}

/* ---- LU ---- */

static void lu(nd_call *c) {
    int64_t type = nd_integer_or(c, 0, ND4J_INT32);
    nd_require(c, type == ND4J_INT32 || type == ND4J_INT64,
               "permutation_type is %" PRId64 ", expected 9 for int32 or 10 for int64", type);
    nd_lu_factors factors = nd_lu(c, nd_square_matrices_input(c, 0));
    nd_value rows = nd_lu_permutation(c, factors);
    nd_return_batch(c, factors.packed, 2);
    nd_return_batch(c, nd_cast(c, rows, type == ND4J_INT32 ? ND_INT32 : ND_INT64), 1);
}
ND_OP(lu, .summary = "L and U in one matrix, and the row of the input that each row of L U is.",
      .inputs = "matrices", .integers = "[permutation_type]", .outputs = "factors permutation",
      .types = ND_FLOATS, .wide = true);

static nd_value wide_diagonals(nd_call *c, nd_value matrices) {
    return nd_cast(c, nd_diagonals(c, matrices), ND_FLOAT64);
}

static nd_value log_of_product(nd_call *c, nd_value vectors) {
    return nd_sum(c, nd_unary(c, ND_F_LOG, magnitude(c, vectors)), ND_AXIS(1));
}

static void return_facts(nd_call *c, nd_value facts) {
    nd_return_batch(c, nd_cast(c, facts, c->in[0]->dtype), 0);
}

static void matrix_determinant(nd_call *c) {
    nd_lu_factors factors = nd_lu(c, nd_square_matrices_input(c, 0));
    nd_value pivots = wide_diagonals(c, factors.packed);
    nd_value rows = nd_coordinate(c, ND_SHAPE_OF(pivots), 1);
    nd_value stayed = nd_equal(c, factors.swaps, nd_add(c, rows, nd_integer(c, 1)));
    pivots = nd_where(c, stayed, pivots, nd_unary(c, ND_F_NEGATE, pivots));
    nd_value product = nd_reduce(c, ND_PRODUCT, pivots, ND_AXIS(1));
    /* Logarithms are less exact, but do not overflow or underflow on the way. */
    nd_value sign = nd_reduce(c, ND_PRODUCT, nd_unary(c, ND_F_SIGN, pivots), ND_AXIS(1));
    nd_value rough = nd_mul(c, sign, nd_unary(c, ND_F_EXP, log_of_product(c, pivots)));
    nd_value agree = nd_less(c, magnitude(c, nd_sub(c, product, rough)),
                             nd_mul(c, magnitude(c, rough), nd_real(c, 1e-9)));
    return_facts(c, nd_where(c, agree, product, rough));
}
ND_OP(matrix_determinant, .summary = "The determinant of each matrix.", .inputs = "matrices",
      .outputs = "determinants", .types = ND_FLOATS, .wide = true);

static void log_matrix_determinant(nd_call *c) {
    nd_value packed = nd_lu(c, nd_square_matrices_input(c, 0)).packed;
    return_facts(c, log_of_product(c, wide_diagonals(c, packed)));
}
ND_OP(log_matrix_determinant, .summary = "The logarithm of each determinant's absolute value.",
      .inputs = "matrices", .outputs = "logarithms", .types = ND_FLOATS, .wide = true);

/* ---- Cholesky ---- */

/* The triangles may differ by rounding, judged against the diagonal that bounds their elements. */
static nd_value symmetric_input(nd_call *c) {
    nd_value matrices = nd_square_matrices_input(c, 0);
    double tolerance = sqrt(fmax(nd_epsilon(nd_type_as_given(c)), nd_epsilon(ND_FLOAT32)));
    nd_value roots = nd_unary(c, ND_F_SQRT, magnitude(c, nd_diagonals(c, matrices)));
    nd_value allowed =
        nd_mul(c, nd_mul(c, roots, nd_real(c, tolerance)), nd_transpose_matrices(c, roots));
    nd_value gaps = magnitude(c, nd_sub(c, matrices, nd_transpose_matrices(c, matrices)));
    nd_value differs =
        nd_binary(c, ND_F_AND, nd_less(c, allowed, gaps), nd_unary(c, ND_F_IS_FINITE, gaps));
    nd_refuse_matrices(c, nd_any_in_matrix(c, differs), "not symmetric");
    return matrices;
}

static void cholesky(nd_call *c) {
    nd_return_batch(c, nd_cholesky(c, symmetric_input(c), NULL), 2);
}
ND_OP(cholesky, .summary = "The lower triangle L of each positive definite matrix L L^T.",
      .inputs = "matrices", .outputs = "factors", .types = ND_FLOATS, .wide = true,
      .in_place = true);

static void logdet(nd_call *c) {
    nd_value roots = wide_diagonals(c, nd_cholesky(c, symmetric_input(c), NULL));
    return_facts(c, nd_mul(c, log_of_product(c, roots), nd_real(c, 2)));
}
ND_OP(logdet, .summary = "The logarithm of each positive definite matrix's determinant.",
      .inputs = "matrices", .outputs = "logarithms", .types = ND_FLOATS, .wide = true);

/* ---- Orthogonal factors ---- */

static void qr(nd_call *c) {
    nd_qr_factors factors = nd_qr(c, nd_matrices_input(c, 0), nd_flag_or(c, 0, false));
    nd_return_batch(c, factors.q, 2);
    nd_return_batch(c, factors.r, 2);
}
ND_OP(qr, .summary = "Each matrix as orthonormal columns times an upper triangle.",
      .inputs = "matrices", .flags = "[full]", .outputs = "orthonormal triangular",
      .types = ND_FLOATS, .wide = true);

/* ND4J sends the two choices as integers or as flags. The switch number picks an algorithm there.
 */
static void svd(nd_call *c) {
    bool as_flags = c->arguments->flag_count >= 2;
    bool full = as_flags ? nd_flag_or(c, 0, false) : nd_integer_argument(c, 0) != 0;
    bool vectors = as_flags ? nd_flag_or(c, 1, false) : nd_integer_argument(c, 1) != 0;
    nd_singular_vectors width = full ? ND_FULL_VECTORS : ND_THIN_VECTORS;
    nd_svd_factors factors = nd_svd(c, nd_matrices_input(c, 0), vectors ? width : ND_NO_VECTORS);
    nd_return_batch(c, factors.values, 1);
    if (vectors) {
        nd_return_batch(c, factors.left, 2);
        nd_return_batch(c, factors.right, 2);
    }
}
ND_OP(svd, .summary = "Each matrix as left diag(values) right^T, with falling values.",
      .inputs = "matrices", .integers = "[full] [vectors] [switch_number]",
      .flags = "[full] [vectors]", .outputs = "values [left] [right]", .types = ND_FLOATS,
      .wide = true);

/* ---- Eigenvalues ---- */

/* The two columns of a conjugate pair hold the real and imaginary parts of its first vector. */
static nd_value complex_vectors(nd_call *c, nd_eigen_factors factors) {
    int64_t size = factors.vectors->shape[1];
    nd_value imaginary = nd_expand(c, nd_slice(c, factors.values, 2, 1, 1, 1), 1);
    nd_value is_second = nd_cast(c, nd_less(c, imaginary, nd_integer(c, 0)), ND_INT64);
    nd_value first = nd_sub(c, nd_coordinate(c, ND_SHAPE(1, 1, size, 1), 2), is_second);
    nd_value part = nd_iota(c, 2);
    nd_value columns = nd_add(c, first, part);
    nd_value parts = nd_take(c, nd_expand(c, factors.vectors, 3), ND_AXIS(2), &columns);
    return nd_where(c, nd_equal(c, part, nd_integer(c, 0)), parts,
                    nd_mul(c, parts, nd_unary(c, ND_F_SIGN, imaginary)));
}

static void eig(nd_call *c) {
    nd_value matrices = nd_square_matrices_input(c, 0);
    nd_eigen_factors factors = nd_eigen(c, matrices);
    nd_return_batch(c, factors.values, 2);
    nd_return_batch(c, complex_vectors(c, factors), 3);
}
ND_OP(eig,
      .summary = "Eigenvalues, and unit eigenvectors as columns. The last axis is real, imaginary.",
      .inputs = "matrices", .outputs = "values vectors", .types = ND_FLOATS, .wide = true,
      .on_host = true);

/* A root counts if its square is the matrix, give or take the rounding of the input or the work. */
static void sqrtm(nd_call *c) {
    nd_value matrices = nd_cast(c, nd_square_matrices_input(c, 0), ND_FLOAT64);
    nd_value roots = nd_square_root(c, matrices);
    double tolerance = fmax(16 * nd_epsilon(nd_type_as_given(c)), 1e-9);
    nd_value errors = magnitude(c, nd_sub(c, nd_matmul(c, roots, roots), matrices));
    nd_value allowed = nd_mul(c, magnitude(c, matrices), nd_real(c, tolerance));
    nd_value is_root =
        nd_less_or_equal(c, nd_sum(c, errors, ND_MATRIX_AXES), nd_sum(c, allowed, ND_MATRIX_AXES));
    nd_refuse_matrices(
        c, nd_binary(c, ND_F_AND, nd_is_finite_matrix(c, matrices), nd_unary(c, ND_F_NOT, is_root)),
        "without a real principal square root");
    nd_return_batch(c, nd_cast(c, roots, c->in[0]->dtype), 2);
}
ND_OP(sqrtm, .summary = "The principal square root of each matrix.", .inputs = "matrices",
      .outputs = "roots", .types = ND_FLOATS, .wide = true, .on_host = true);
