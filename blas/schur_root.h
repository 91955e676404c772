/* The square root of a matrix in real Schur form. */
#ifndef ND_BLAS_SCHUR_ROOT_H
#define ND_BLAS_SCHUR_ROOT_H

/* Replaces what LAPACK's dgees left by its principal root. A negative eigenvalue counts as 0, so
 * the caller must square the result to learn whether a real root exists. */
void nd_schur_root(double *matrix, int size);

#endif
