/* Steps on a batch of matrices, [batch,rows,columns]. A vector is a matrix of one column, and a
 * fact about each matrix is [batch,1,1], so that all of them broadcast together. */
#ifndef ND_OPS_LINALG_MATRICES_H
#define ND_OPS_LINALG_MATRICES_H

#include "ops/arguments.h"

#define ND_MATRIX_AXES (ND_AXIS(1) | ND_AXIS(2))

/* An input of floats as a batch, its leading axes merged. */
nd_value nd_matrices_input(nd_call *c, int index);
nd_value nd_square_matrices_input(nd_call *c, int index);

/* Returns a batch in c order, with the leading axes of the first input and then `kept` axes of its
 * own: 2 for matrices, 1 for vectors and 0 for facts. */
void nd_return_batch(nd_call *c, nd_value batch, int kept);

/* Refuses the call if a fact is true of any matrix of the first input, which it computes now. The
 * message is "matrix 3 of input [4,2,2] is `fault`". */
void nd_refuse_matrices(nd_call *c, nd_value faulty, const char *fault);

/* Facts about the bools, or the numbers, of each matrix. */
nd_value nd_any_in_matrix(nd_call *c, nd_value tests);
nd_value nd_is_finite_matrix(nd_call *c, nd_value matrices);

/* The column of each element of a matrix less its row, as [1,rows,columns]. */
nd_value nd_diagonal_number(nd_call *c, int64_t rows, int64_t columns);

/* Identity matrices of the type and count of `like`. */
nd_value nd_identities(nd_call *c, nd_value like, int64_t rows, int64_t columns);

/* The main diagonals, as vectors. */
nd_value nd_diagonals(nd_call *c, nd_value matrices);

/* The diagonal and what lies on one side of it, with zeros on the other. */
nd_value nd_triangles(nd_call *c, nd_value matrices, bool lower);

/* The gap between 1 and the next number of a float type. */
double nd_epsilon(nd_dtype dtype);

/* The type that the first input had before a `.wide` op widened it. */
nd_dtype nd_type_as_given(const nd_call *c);

#endif
