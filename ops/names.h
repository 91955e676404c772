/* Reads a record's lists of names, such as "input weights [bias]" and "arrays...". */
#ifndef ND_OPS_NAMES_H
#define ND_OPS_NAMES_H

#include "libnd4j/call.h"

typedef struct nd_name_counts {
    int least;
    int most;
} nd_name_counts;

/* How many entries a constant list asks for and allows. NULL is an empty list. */
nd_name_counts nd_count_names(const char *list);

/* The name of an entry, or else `kind` and its position, as in "input 3". */
const char *nd_name_at(nd_call *c, const char *list, int index, const char *kind);

#endif
