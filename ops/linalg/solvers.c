/* The ops that solve systems of linear equations, exactly or by least squares. */
#include "ops/linalg/factors.h"
#include "ops/linalg/product.h"

#include <float.h>
#include <math.h>

/* A X = B, in one type. */
typedef struct equations {
    nd_value matrices;
    nd_value sides;
} equations;

static equations equations_of(nd_call *c, nd_value matrices) {
    nd_value sides = nd_matrices_input(c, 1);
    nd_value a = c->in[0];
    nd_value b = c->in[1];
    nd_require(c, nd_shape_equal(a->rank - 1, a->shape, b->rank - 1, b->shape),
               "right_sides have shape %s, expected that of matrices %s on all axes but the last",
               ND_SHAPE_TEXT(b), ND_SHAPE_TEXT(a));
    nd_dtype dtype = nd_promote(a->dtype, b->dtype);
    return (equations){nd_cast(c, matrices, dtype), nd_cast(c, sides, dtype)};
}

static nd_value transpose_if(nd_call *c, bool adjoint, nd_value matrices) {
    return adjoint ? nd_transpose_matrices(c, matrices) : matrices;
}

/* ---- Square systems ---- */

static void solve(nd_call *c) {
    equations given = equations_of(c, nd_square_matrices_input(c, 0));
    nd_lu_factors lu = nd_lu(c, transpose_if(c, nd_flag_or(c, 0, false), given.matrices));
    nd_return_batch(c, nd_lu_solve(c, lu, given.sides), 2);
}
ND_OP(solve, .summary = "Solves A X = B, or A^T X = B.", .inputs = "matrices right_sides",
      .flags = "[adjoint]", .outputs = "solutions", .types = ND_FLOATS, .wide = true);

static void matrix_inverse(nd_call *c) {
    nd_return_batch(c, nd_lu_solve(c, nd_lu(c, nd_square_matrices_input(c, 0)), NULL), 2);
}
ND_OP(matrix_inverse, .summary = "The inverse of each matrix.", .inputs = "matrices",
      .outputs = "inverses", .types = ND_FLOATS, .wide = true, .in_place = true);

static void triangular_solve(nd_call *c) {
    equations given = equations_of(c, nd_square_matrices_input(c, 0));
    bool adjoint = nd_flag_or(c, 1, false);
    nd_triangle part = {.lower = nd_flag_or(c, 0, true) != adjoint};
    nd_value zeros = nd_equal(c, nd_diagonals(c, given.matrices), nd_integer(c, 0));
    nd_refuse_matrices(c, nd_any_in_matrix(c, zeros), "singular, expected no 0 on its diagonal");
    nd_value triangles = transpose_if(c, adjoint, given.matrices);
    nd_return_batch(c, nd_triangular_solve(c, triangles, part, given.sides), 2);
}
ND_OP(triangular_solve, .summary = "Solves T X = B, or T^T X = B, for one triangle T of a matrix.",
      .inputs = "matrices right_sides", .flags = "[lower] [adjoint]", .outputs = "solutions",
      .types = ND_FLOATS, .wide = true);

/* ---- Least squares, in float64 ---- */

/* The shortest solution, whatever the rank. Singular values that are only rounding count as 0. */
static nd_value solve_by_svd(nd_call *c, equations given, double ridge) {
    nd_svd_factors svd = nd_svd(c, given.matrices, ND_THIN_VECTORS);
    double side = (double)nd_max(given.matrices->shape[1], given.matrices->shape[2]);
    double noise = fmax(side * DBL_EPSILON, nd_epsilon(c->in[0]->dtype));
    nd_value cutoff = nd_mul(c, nd_slice(c, svd.values, 1, 0, 1, 1), nd_real(c, noise));
    nd_value divisors = nd_add(c, svd.values, nd_div(c, nd_real(c, ridge), svd.values));
    nd_value projected = nd_matmul(c, nd_transpose_matrices(c, svd.left), given.sides);
    nd_value weights = nd_where(c, nd_less_or_equal(c, svd.values, cutoff), nd_integer(c, 0),
                                nd_div(c, projected, divisors));
    return nd_matmul(c, svd.right, weights);
}

/* Whether elimination kept enough of each diagonal, which the normal equations may not. */
static bool is_well_conditioned(nd_call *c, nd_value gram, nd_value factor, nd_value failed) {
    nd_value pivots = nd_unary(c, ND_F_SQUARE, nd_diagonals(c, factor));
    nd_value least = nd_mul(c, nd_diagonals(c, gram), nd_real(c, 1e-5));
    nd_value kept = nd_less(c, nd_maximum(c, least, nd_real(c, DBL_MIN / DBL_EPSILON)), pivots);
    nd_value lost = nd_binary(c, ND_F_OR, failed, nd_unary(c, ND_F_NOT, kept));
    return c->inferring ||
           *(const int64_t *)nd_read(c, nd_sum(c, lost, nd_all_axes(3)), ND_INT64) == 0;
}

/* Solves (A^T A + ridge I) X = A^T B, or the smaller system of a wide A. NULL if that is unsafe. */
static nd_value solve_normal_equations(nd_call *c, equations given, double ridge) {
    nd_value a = given.matrices;
    nd_value transposed = nd_transpose_matrices(c, a);
    bool wide = a->shape[1] < a->shape[2];
    nd_value gram = wide ? nd_matmul(c, a, transposed) : nd_matmul(c, transposed, a);
    nd_value identities = nd_identities(c, gram, gram->shape[1], gram->shape[2]);
    gram = nd_add(c, gram, nd_mul(c, identities, nd_real(c, ridge)));
    nd_value failed = NULL;
    nd_value factor = nd_cholesky(c, gram, &failed);
    if (!is_well_conditioned(c, gram, factor, failed)) {
        return NULL;
    }
    nd_value x = wide ? given.sides : nd_matmul(c, transposed, given.sides);
    x = nd_triangular_solve(c, factor, (nd_triangle){.lower = true}, x);
    x = nd_triangular_solve(c, nd_transpose_matrices(c, factor), (nd_triangle){.lower = false}, x);
    return wide ? nd_matmul(c, transposed, x) : x;
}

/* As in ND4J and TensorFlow, only the fast way is regularised. */
static void least_squares(nd_call *c) {
    equations given = equations_of(c, nd_matrices_input(c, 0));
    bool fast = nd_flag_or(c, 0, true);
    double ridge = fast ? nd_real_or(c, 0, 0) : 0;
    nd_require(c, ridge >= 0 && isfinite(ridge),
               "l2_regularizer is %g, expected a finite number that is not negative", ridge);
    if (given.matrices->count == 0 || given.sides->count == 0) {
        nd_return(c, nd_view(c, c->in[0], ND_EMPTY_RANK, NULL, NULL, 0));
        return;
    }
    given =
        (equations){nd_cast(c, given.matrices, ND_FLOAT64), nd_cast(c, given.sides, ND_FLOAT64)};
    nd_value solutions = fast ? solve_normal_equations(c, given, ridge) : NULL;
    if (solutions == NULL) {
        solutions = solve_by_svd(c, given, ridge);
    }
    nd_return_batch(c, nd_cast(c, solutions, c->in[0]->dtype), 2);
}

#define LEAST_SQUARES                                                                           \
    .summary = "The shortest X that minimises |A X - B|^2, plus l2_regularizer |X|^2 if fast.", \
    .inputs = "matrices right_sides", .reals = "[l2_regularizer]", .flags = "[fast]",           \
    .outputs = "solutions", .types = ND_FLOATS, .wide = true

ND_OP_AS(lstsq, least_squares, .synonyms = "MatrixSolveLs", LEAST_SQUARES);
ND_OP_AS(solve_ls, least_squares, LEAST_SQUARES);
