/* A layer's parameters: inputs whose shapes follow from its data, and their gradients. */
#ifndef ND_OPS_PARAMETERS_H
#define ND_OPS_PARAMETERS_H

#include "ops/arguments.h"

/* An input that must have this shape, in the type of `data`. */
nd_value nd_parameter(nd_call *c, int index, nd_value data, int rank, const int64_t *shape);

/* The same where flags decide which inputs come, so that the record cannot name it by position. */
nd_value nd_named_parameter(nd_call *c, int index, const char *name, nd_value data, int rank,
                            const int64_t *shape);

/* The gradient of the matrix in `x * matrix`, as one product over all leading axes. */
nd_value nd_matrix_gradient(nd_call *c, nd_value x, nd_value gradient);

/* The gradient of a vector that is added along the last axis. */
nd_value nd_vector_gradient(nd_call *c, nd_value gradient);

#endif
