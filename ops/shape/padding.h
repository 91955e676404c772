/* Borders around an array. */
#ifndef ND_OPS_SHAPE_PADDING_H
#define ND_OPS_SHAPE_PADDING_H

#include "ops/shape/sizes.h"

/* How many positions lie before and after the middle, on each axis. */
typedef struct nd_borders {
    int64_t before[ND_MAX_RANK];
    int64_t after[ND_MAX_RANK];
} nd_borders;

/* Reads a pair from an input for each of `count` axes from `first` on. The rest have no border. */
nd_borders nd_borders_of(nd_call *c, int input, int first, int count);

/* A view of x without its borders. */
nd_value nd_without_borders(nd_call *c, nd_value x, const nd_borders *borders);

/* A new array of x with borders of one value. */
nd_value nd_with_borders(nd_call *c, nd_value x, const nd_borders *borders, nd_value value);

#endif
