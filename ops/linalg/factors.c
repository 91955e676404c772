/* Lays matrices out as the vendors' kernels need them, and keeps from them what they cannot take.
 */
#include "ops/linalg/factors.h"

#include "blas/lapack.h"
#include "libnd4j/bodies.h"
#include "ops/linalg/product.h"

#include <math.h>

#define ND_BODY_FILE "loops/bodies/permutation.h"
#include "loops/bodies/instances.h"
ND_BODY(permutation, permutation_settings);

#define BY_COLUMNS ND_ORDER(0, 2, 1)
#define NONE ((nd_operands){NULL, 0})

enum {
    /* cuSOLVER launches many kernels for each such matrix, which costs more than the host's work.
     */
    FEWEST_ELEMENTS_FOR_GPU = 64 * 64
};

/* ---- Running a kernel ---- */

static nd_value new_matrices(nd_call *c, nd_value like, int64_t rows, int64_t columns) {
    return nd_new(c, like->dtype, ND_SHAPE(like->shape[0], rows, columns), BY_COLUMNS);
}

static bool suits_host(nd_routine routine, nd_value matrices) {
    bool has_batch_routine =
        routine == ND_LU || routine == ND_CHOLESKY || routine == ND_TRIANGULAR_SOLVE;
    return !has_batch_routine && matrices->shape[0] > 1 &&
           matrices->shape[1] * matrices->shape[2] < FEWEST_ELEMENTS_FOR_GPU &&
           nd_lapack_load() == ND_OK;
}

/* Overwrites `matrices`, and gives the fact of whether the routine succeeded. */
static nd_value run_routine(nd_call *c, nd_factorisation_settings settings, nd_value matrices,
                            nd_operands inputs, nd_operands others) {
    nd_value info = nd_new(c, ND_INT32, ND_SHAPE(matrices->shape[0], 1, 1), NULL);
    nd_value list[2 + ND_OTHER_OPERANDS] = {matrices, info};
    nd_operands outputs = {list, 2};
    for (int index = 0; index < others.count; index++) {
        list[outputs.count++] = others.values[index];
    }
    bool done = matrices->count == 0 || c->inferring;
    if (!done && c->device != ND_CPU && !suits_host((nd_routine)settings.routine, matrices)) {
        done = nd_try_kernel(c, &nd_cusolver_factorisation, &settings, sizeof settings, inputs,
                             outputs);
    }
    if (!done) {
        nd_check(c, nd_lapack_load());
        done =
            nd_try_kernel(c, &nd_lapack_factorisation, &settings, sizeof settings, inputs, outputs);
    }
    nd_require(c, done, "matrices of %s are too large for LAPACK's 32-bit sizes",
               nd_format_shape(2, matrices->shape + 1).text);
    return nd_equal(c, info, nd_integer(c, 0));
}

static nd_value factorise(nd_call *c, nd_routine routine, nd_value matrices, nd_operands others) {
    return run_routine(c, (nd_factorisation_settings){.routine = routine}, matrices, NONE, others);
}

/* A copy to factorise, in which a matrix that is not finite has become the identity. */
typedef struct finite_copy {
    nd_value matrices;
    nd_value was_finite;
} finite_copy;

static finite_copy copy_finite(nd_call *c, nd_value matrices) {
    nd_value finite = nd_is_finite_matrix(c, matrices);
    nd_value identities = nd_identities(c, matrices, matrices->shape[1], matrices->shape[2]);
    return (finite_copy){nd_copy(c, nd_where(c, finite, matrices, identities), BY_COLUMNS), finite};
}

/* Gives the fact of whether the factors mean anything. */
static nd_value iterate(nd_call *c, nd_routine routine, finite_copy copy, nd_operands others) {
    return nd_binary(c, ND_F_AND, copy.was_finite, factorise(c, routine, copy.matrices, others));
}

static nd_value or_nan(nd_call *c, nd_value valid, nd_value factors) {
    return nd_where(c, valid, factors, nd_real(c, NAN));
}

/* ---- Elimination ---- */

nd_lu_factors nd_lu(nd_call *c, nd_value matrices) {
    int64_t least = nd_min(matrices->shape[1], matrices->shape[2]);
    nd_lu_factors lu = {nd_copy(c, matrices, BY_COLUMNS),
                        nd_new(c, ND_INT32, ND_SHAPE(matrices->shape[0], least, 1), NULL),
                        matrices};
    factorise(c, ND_LU, lu.packed, ND_OPERANDS(lu.swaps));
    /* cuBLAS pivots past a NaN, and may leave no trace of it. */
    nd_value has_nan = nd_any_in_matrix(c, nd_unary(c, ND_F_IS_NAN, matrices));
    lu.packed = nd_where(c, has_nan, nd_real(c, NAN), lu.packed);
    return lu;
}

nd_value nd_lu_permutation(nd_call *c, nd_lu_factors lu) {
    int64_t batch = lu.packed->shape[0];
    permutation_settings settings = {lu.packed->shape[1]};
    nd_value rows = nd_new(c, ND_INT32, ND_SHAPE(batch, settings.rows, 1), NULL);
    nd_body_work work = {ND_FLOAT32, rows->count > 0 ? batch : 0, 10 * (double)settings.rows};
    nd_run_body(c, &permutation_body, work, &settings, ND_OPERANDS(lu.swaps), ND_OPERANDS(rows));
    return rows;
}

static void solve_in_place(nd_call *c, nd_value triangles, nd_triangle part, nd_value sides) {
    run_routine(c, (nd_factorisation_settings){ND_TRIANGULAR_SOLVE, part}, sides,
                ND_OPERANDS(nd_dense(c, triangles, BY_COLUMNS)), NONE);
}

nd_value nd_triangular_solve(nd_call *c, nd_value triangles, nd_triangle part, nd_value sides) {
    nd_value solutions = nd_copy(c, sides, BY_COLUMNS);
    solve_in_place(c, triangles, part, solutions);
    return solutions;
}

/* A pivot is what is left after subtracting products of L and U. If it is within their rounding
 * error, none of its digits is known. No scaling of rows or columns changes that. */
static nd_value has_lost_pivot(nd_call *c, nd_value packed) {
    int64_t size = packed->shape[1];
    nd_value products = nd_unary(c, ND_F_ABS, nd_mul(c, packed, nd_transpose_matrices(c, packed)));
    nd_value zero = nd_integer(c, 0);
    nd_value below = nd_less(c, nd_diagonal_number(c, size, size), zero);
    nd_value subtracted = nd_sum(c, nd_where(c, below, products, zero), ND_AXIS(2));
    nd_value noise = nd_mul(c, subtracted, nd_real(c, 2 * nd_epsilon(packed->dtype)));
    nd_value pivots = nd_unary(c, ND_F_ABS, nd_diagonals(c, packed));
    return nd_any_in_matrix(c, nd_less_or_equal(c, pivots, noise));
}

nd_value nd_lu_solve(nd_call *c, nd_lu_factors lu, nd_value sides) {
    int64_t size = lu.packed->shape[1];
    nd_value singular =
        nd_binary(c, ND_F_AND, has_lost_pivot(c, lu.packed), nd_is_finite_matrix(c, lu.source));
    nd_refuse_matrices(c, singular, "singular, expected an invertible one");
    nd_value rows = nd_lu_permutation(c, lu);
    if (sides == NULL) {
        sides = nd_cast(c, nd_equal(c, rows, nd_iota(c, size)), lu.packed->dtype);
    } else if (sides->count > 0) {
        sides = nd_take(c, sides, ND_AXIS(1), &rows);
    }
    nd_value solutions =
        nd_triangular_solve(c, lu.packed, (nd_triangle){.lower = true, .unit = true}, sides);
    solve_in_place(c, lu.packed, (nd_triangle){.lower = false}, solutions);
    return solutions;
}

nd_value nd_cholesky(nd_call *c, nd_value matrices, nd_value *failed) {
    finite_copy copy = copy_finite(c, nd_triangles(c, matrices, true));
    nd_value indefinite = nd_unary(c, ND_F_NOT, factorise(c, ND_CHOLESKY, copy.matrices, NONE));
    if (failed == NULL) {
        nd_refuse_matrices(c, indefinite, "not positive definite");
    } else {
        *failed = indefinite;
    }
    return nd_triangles(c, or_nan(c, copy.was_finite, copy.matrices), true);
}

/* ---- Orthogonal factors ---- */

nd_qr_factors nd_qr(nd_call *c, nd_value matrices, bool full) {
    int64_t rows = matrices->shape[1];
    int64_t least = nd_min(rows, matrices->shape[2]);
    int64_t width = full ? rows : least;
    if (matrices->count == 0) {
        return (nd_qr_factors){nd_identities(c, matrices, rows, width),
                               new_matrices(c, matrices, width, matrices->shape[2])};
    }
    nd_value packed = nd_copy(c, matrices, BY_COLUMNS);
    nd_value scales = new_matrices(c, matrices, least, 1);
    factorise(c, ND_REFLECTORS, packed, ND_OPERANDS(scales));
    nd_value q = new_matrices(c, matrices, rows, width);
    nd_assign(c, nd_slice(c, q, 2, 0, least, 1), nd_slice(c, packed, 2, 0, least, 1));
    run_routine(c, (nd_factorisation_settings){.routine = ND_ORTHONORMAL}, q, ND_OPERANDS(scales),
                NONE);
    return (nd_qr_factors){q, nd_triangles(c, nd_slice(c, packed, 1, 0, width, 1), false)};
}

nd_svd_factors nd_svd(nd_call *c, nd_value matrices, nd_singular_vectors vectors) {
    int64_t rows = matrices->shape[1];
    int64_t columns = matrices->shape[2];
    if (rows < columns) {
        nd_svd_factors tall = nd_svd(c, nd_transpose_matrices(c, matrices), vectors);
        return (nd_svd_factors){tall.values, tall.right, tall.left};
    }
    finite_copy copy = copy_finite(c, matrices);
    nd_value values = new_matrices(c, matrices, columns, 1);
    if (vectors == ND_NO_VECTORS) {
        nd_value valid = iterate(c, ND_SVD, copy, ND_OPERANDS(values));
        return (nd_svd_factors){.values = or_nan(c, valid, values)};
    }
    int64_t width = vectors == ND_FULL_VECTORS ? rows : columns;
    nd_value left = columns > 0 ? new_matrices(c, matrices, rows, width)
                                : nd_identities(c, matrices, rows, width);
    nd_value right = new_matrices(c, matrices, columns, columns);
    nd_value valid = iterate(c, ND_SVD, copy, ND_OPERANDS(values, left, right));
    return (nd_svd_factors){or_nan(c, valid, values), or_nan(c, valid, left),
                            or_nan(c, valid, nd_transpose_matrices(c, right))};
}

/* ---- Eigenvalues ---- */

nd_eigen_factors nd_symmetric_eigen(nd_call *c, nd_value matrices) {
    finite_copy copy = copy_finite(c, nd_triangles(c, matrices, true));
    nd_value values = new_matrices(c, matrices, matrices->shape[1], 1);
    nd_value valid = iterate(c, ND_SYMMETRIC_EIGEN, copy, ND_OPERANDS(values));
    return (nd_eigen_factors){or_nan(c, valid, values), or_nan(c, valid, copy.matrices)};
}

nd_eigen_factors nd_eigen(nd_call *c, nd_value matrices) {
    int64_t size = matrices->shape[1];
    nd_value values = new_matrices(c, matrices, size, 2);
    nd_value vectors = new_matrices(c, matrices, size, size);
    nd_value valid = iterate(c, ND_EIGEN, copy_finite(c, matrices), ND_OPERANDS(values, vectors));
    return (nd_eigen_factors){or_nan(c, valid, values), or_nan(c, valid, vectors)};
}

nd_value nd_square_root(nd_call *c, nd_value matrices) {
    finite_copy copy = copy_finite(c, nd_cast(c, matrices, ND_FLOAT64));
    nd_value basis = new_matrices(c, copy.matrices, matrices->shape[1], matrices->shape[1]);
    nd_value valid = iterate(c, ND_SCHUR_ROOT, copy, ND_OPERANDS(basis));
    nd_value half = nd_matmul(c, basis, copy.matrices);
    return or_nan(c, valid, nd_matmul(c, half, nd_transpose_matrices(c, basis)));
}
