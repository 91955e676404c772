/* The LAPACK routines of OpenBLAS, loaded at run time by their Fortran names. */
#ifndef ND_BLAS_LAPACK_H
#define ND_BLAS_LAPACK_H

#include "nd4c/nd4c.h"

/* Reals are `void *`, so that one prototype serves both precisions. Fortran takes the length of
 * each option after all other arguments. */
#define ND_LAPACK_ROUTINES(X)                                                                      \
    X(getrf, (const int *m, const int *n, void *a, const int *a_leading, int *swaps, int *info))   \
    X(potrf,                                                                                       \
      (const char *triangle, const int *n, void *a, const int *a_leading, int *info, size_t))      \
    X(geqrf, (const int *m, const int *n, void *a, const int *a_leading, void *scales, void *work, \
              const int *work_count, int *info))                                                   \
    X(orgqr, (const int *m, const int *n, const int *k, void *a, const int *a_leading,             \
              const void *scales, void *work, const int *work_count, int *info))                   \
    X(gesdd,                                                                                       \
      (const char *vectors, const int *m, const int *n, void *a, const int *a_leading,             \
       void *values, void *left, const int *left_leading, void *right, const int *right_leading,   \
       void *work, const int *work_count, int *integers, int *info, size_t))                       \
    X(syevd, (const char *vectors, const char *triangle, const int *n, void *a,                    \
              const int *a_leading, void *values, void *work, const int *work_count,               \
              int *integers, const int *integer_count, int *info, size_t, size_t))                 \
    X(geev, (const char *left_vectors, const char *right_vectors, const int *n, void *a,           \
             const int *a_leading, void *real, void *imaginary, void *left,                        \
             const int *left_leading, void *right, const int *right_leading, void *work,           \
             const int *work_count, int *info, size_t, size_t))                                    \
    X(gees, (const char *vectors, const char *sort, void *select, const int *n, void *a,           \
             const int *a_leading, int *selected, void *real, void *imaginary, void *z,            \
             const int *z_leading, void *work, const int *work_count, int *integers, int *info,    \
             size_t, size_t))                                                                      \
    X(trsyl, (const char *a_form, const char *b_form, const int *sign, const int *m, const int *n, \
              const void *a, const int *a_leading, const void *b, const int *b_leading, void *c,   \
              const int *c_leading, void *scale, int *info, size_t, size_t))                       \
    X(trsm, (const char *side, const char *triangle, const char *form, const char *diagonal,       \
             const int *m, const int *n, const void *alpha, const void *a, const int *a_leading,   \
             void *b, const int *b_leading, size_t, size_t, size_t, size_t))

#define ND_LAPACK_MEMBER(name, parameters) void(*name) parameters;

typedef struct nd_lapack_table {
    ND_LAPACK_ROUTINES(ND_LAPACK_MEMBER)
} nd_lapack_table;

nd_status nd_lapack_load(void);

/* The routines for float32 or float64, once nd_lapack_load() has succeeded. */
const nd_lapack_table *nd_lapack(nd_dtype dtype);

#endif
