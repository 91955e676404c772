/* The rules by which a result matches what was expected. */
#ifndef OPTEST_COMPARE_H
#define OPTEST_COMPARE_H

#include "findings.h"
#include "tensor.h"

/* A float may be off by relative * |expected| + absolute. */
typedef struct tolerance {
    double relative;
    double absolute;
} tolerance;

/* The tolerance for values like `expected` that were computed in `dtype`. */
tolerance tolerance_for(const tensor *expected, nd_dtype dtype);
bool reals_match(double expected, double got, tolerance allowed);

/* Compares tensors of one shape, element by element. `what` starts each finding. */
bool compare_elements(const char *what, const tensor *expected, const tensor *got,
                      tolerance allowed, findings *list);
/* The same for an op's output, with the tolerance of its type. */
bool compare_output(int output, const tensor *expected, const tensor *got, findings *list);

#endif
