/* Indices whose last axis holds coordinates along the leading axes of an array. */
#ifndef ND_OPS_INDEXING_COORDINATES_H
#define ND_OPS_INDEXING_COORDINATES_H

#include "ops/indexing/indices.h"

typedef struct nd_coordinates {
    int leading;        /* how many axes they index */
    nd_value positions; /* over those axes in c order; the shape of the input less its last axis */
    nd_sizes taken;     /* that shape, and then the other axes of the array */
} nd_coordinates;

/* Checks an input of coordinates into x. */
nd_coordinates nd_coordinates_input(nd_call *c, int input, nd_value x);

#endif
