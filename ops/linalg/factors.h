/* Factorisations for ops to build on. They take and give the batches of matrices.h, in float32 or
 * float64, with any strides and sizes. Apart from QR, the solves and an infinity in LU, where
 * arithmetic decides, a matrix that holds NaN or an infinity has factors of NaN. So has one whose
 * iteration fails. */
#ifndef ND_OPS_LINALG_FACTORS_H
#define ND_OPS_LINALG_FACTORS_H

#include "blas/factorisation.h"
#include "ops/linalg/matrices.h"

typedef struct nd_lu_factors {
    nd_value packed; /* L below the diagonal, whose own is ones, and U */
    nd_value swaps;  /* int32: the row, counted from 1, that each row was swapped with in turn */
    nd_value source; /* what was factorised, which is not called singular unless it is finite */
} nd_lu_factors;

nd_lu_factors nd_lu(nd_call *c, nd_value matrices);

/* int32: row i of L U is this row of the matrix. */
nd_value nd_lu_permutation(nd_call *c, nd_lu_factors lu);

/* Solves A X = B, or inverts A if `sides` is NULL. A singular A refuses the call. */
nd_value nd_lu_solve(nd_call *c, nd_lu_factors lu, nd_value sides);

/* Solves T X = B. */
nd_value nd_triangular_solve(nd_call *c, nd_value triangles, nd_triangle part, nd_value sides);

/* L, from the lower triangles. A matrix that is not positive definite refuses the call, or if
 * `failed` is not NULL, is marked there. */
nd_value nd_cholesky(nd_call *c, nd_value matrices, nd_value *failed);

typedef struct nd_qr_factors {
    nd_value q; /* square if `full`, and otherwise with min(rows, columns) columns */
    nd_value r;
} nd_qr_factors;

nd_qr_factors nd_qr(nd_call *c, nd_value matrices, bool full);

typedef enum nd_singular_vectors {
    ND_NO_VECTORS,
    ND_THIN_VECTORS,
    ND_FULL_VECTORS
} nd_singular_vectors;

/* A = left diag(values) right^T, with falling values. */
typedef struct nd_svd_factors {
    nd_value values;
    nd_value left;
    nd_value right;
} nd_svd_factors;

nd_svd_factors nd_svd(nd_call *c, nd_value matrices, nd_singular_vectors vectors);

/* As ND_SYMMETRIC_EIGEN and ND_EIGEN give them. */
typedef struct nd_eigen_factors {
    nd_value values;
    nd_value vectors;
} nd_eigen_factors;

nd_eigen_factors nd_symmetric_eigen(nd_call *c, nd_value matrices);
nd_eigen_factors nd_eigen(nd_call *c, nd_value matrices);

/* In float64. Where no real root exists, the result's square is not the matrix. */
nd_value nd_square_root(nd_call *c, nd_value matrices);

#endif
