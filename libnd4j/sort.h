/* Stable sorting along an axis. */
#ifndef ND_LIBND4J_SORT_H
#define ND_LIBND4J_SORT_H

#include "libnd4j/compute.h"

/* Both zeros are equal, and so are all NaNs. */
typedef enum nd_sort_order {
    ND_ASCENDING,    /* NaN last */
    ND_DESCENDING,   /* NaN last */
    ND_LARGEST_FIRST /* NaN first, as a maximum would choose it */
} nd_sort_order;

typedef struct nd_sort_mode {
    nd_sort_order order;
    bool with_indices;
    int64_t keep;  /* only this many from the start are wanted; 0 is all */
    int64_t limit; /* a promise that saves passes: x holds integers from 0 to this; 0 is none */
} nd_sort_mode;

typedef struct nd_sorted {
    nd_value values;
    nd_value indices; /* int64: where on the axis each value was. NULL unless asked for. */
} nd_sorted;

nd_sorted nd_sort(nd_call *c, nd_value x, int axis, nd_sort_mode mode);

#endif
