/* Sees each sub-array that spans a set of axes as one line of its elements, in c order. */
#ifndef ND_OPS_INDEXING_LINES_H
#define ND_OPS_INDEXING_LINES_H

#include "libnd4j/compute.h"

/* The other axes of x, and then one along the lines. */
nd_value nd_lines_of(nd_call *c, nd_value x, nd_axes axes);

/* The way back, for lines that have the shape of those of x. */
nd_value nd_from_lines(nd_call *c, nd_value lines, nd_value x, nd_axes axes);

#endif
