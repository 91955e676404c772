/* Factorisations of a batch of matrices on vendor libraries.
 *
 * Every operand is [batch,rows,columns], has elements, and is dense with contiguous columns. Reals
 * are all float32 or all float64. Output 0 holds the matrices A, [batch,m,n], and is overwritten.
 * Output 1 is int32 [batch,1,1], starts as zeros, and receives LAPACK's `info`. k is min(m,n).
 *
 *   routine               A becomes             other operands
 *   ND_LU                 L - I + U             output int32 [k,1]: the row, counted from 1, that
 *                                               each row was swapped with
 *   ND_CHOLESKY           L, below junk         it reads the lower triangle
 *   ND_REFLECTORS         R, above reflectors   output [k,1]: the reflectors' scales
 *   ND_ORTHONORMAL        Q, from reflectors    input: those scales, at most n <= m of them
 *   ND_SVD                junk                  outputs [n,1] and, or not, U [m,n or m] and
 *                                               V^T [n,n], where m >= n
 *   ND_SYMMETRIC_EIGEN    the vectors           output [n,1], rising; it reads the lower triangle
 *   ND_EIGEN              junk                  outputs [n,2], real and imaginary, and the vectors
 *                                               [n,n], a conjugate pair's as its two parts
 *   ND_SCHUR_ROOT         R, in float64         output Z [n,n]: Z R Z^T is the square root of A, if
 *                                               it has a real one
 *   ND_TRIANGULAR_SOLVE   T^-1 A                input T [m,m]
 *
 * The routines that iterate, from ND_SVD to ND_SCHUR_ROOT, must be given finite numbers. */
#ifndef ND_BLAS_FACTORISATION_H
#define ND_BLAS_FACTORISATION_H

#include "loops/kernel.h"

typedef enum nd_routine {
    ND_LU,
    ND_CHOLESKY,
    ND_REFLECTORS,
    ND_ORTHONORMAL,
    ND_SVD,
    ND_SYMMETRIC_EIGEN,
    ND_EIGEN,
    ND_SCHUR_ROOT,
    ND_TRIANGULAR_SOLVE,
    ND_ROUTINE_COUNT
} nd_routine;

/* Which part of a matrix is read. */
typedef struct nd_triangle {
    bool lower;
    bool unit; /* the diagonal counts as ones */
} nd_triangle;

typedef struct nd_factorisation_settings {
    uint8_t routine;
    nd_triangle triangle; /* of T */
} nd_factorisation_settings;

extern const nd_kernel nd_lapack_factorisation;
extern const nd_kernel nd_cusolver_factorisation;

/* ---- For the kernels ---- */

enum {
    ND_OTHER_OPERANDS = 3
};

/* One matrix of a launch's batch. */
typedef struct nd_factorisation {
    nd_routine routine;
    nd_triangle triangle;
    nd_dtype dtype;
    int rows;
    int columns;
    int least; /* of those two */
    void *matrix;
    int *info;
    void *others[ND_OTHER_OPERANDS]; /* NULL where there is none */
    int scale_count;                 /* for ND_ORTHONORMAL */
    int left_columns;                /* of U, or 0 */
} nd_factorisation;

/* Whether the operands lie as they must, with sizes that the libraries' 32-bit integers hold. */
bool nd_factorisation_fits(const nd_launch *launch);

nd_factorisation nd_factorisation_at(const nd_launch *launch, int64_t index);

#endif
