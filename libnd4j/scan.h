/* Running sums and products. */
#ifndef ND_LIBND4J_SCAN_H
#define ND_LIBND4J_SCAN_H

#include "libnd4j/compute.h"

typedef struct nd_scan_mode {
    nd_reducer reducer; /* ND_SUM or ND_PRODUCT */
    bool exclusive;     /* an element is left out of its own total */
    bool reverse;       /* totals run from the end of the axis */
} nd_scan_mode;

/* The result has the shape of x. Integers wrap in their compute type. Floats keep their type, and
 * are accumulated in float64. */
nd_value nd_scan(nd_call *c, nd_value x, int axis, nd_scan_mode mode);

#endif
