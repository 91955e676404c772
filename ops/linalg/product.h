/* The matrix product, for any op to build on. */
#ifndef ND_OPS_LINALG_PRODUCT_H
#define ND_OPS_LINALG_PRODUCT_H

#include "libnd4j/compute.h"

/* [..., m, k] times [..., k, n] gives [..., m, n], where the leading axes broadcast. The operands
 * may have any strides and any numeric types, and the result has their promoted type. Narrow floats
 * are accumulated in float32. A depth k of 0 gives zeros. */
nd_value nd_matmul(nd_call *c, nd_value a, nd_value b);

/* The last two axes swapped. */
nd_value nd_transpose_matrices(nd_call *c, nd_value x);

#endif
