/* The gradient ops whose forward call does not follow from the names in their records. */
#ifndef OPTEST_IRREGULAR_H
#define OPTEST_IRREGULAR_H

#include "forward.h"

/* The functions edit a copy of a call, or its results, after the regular rules. Any member may be
 * NULL. */
typedef struct irregularity {
    const char *op;
    const char *forward;
    void (*find_incoming)(const op_case *seed, pairing *pair);
    void (*to_point)(op_case *seed);
    void (*to_gradient)(op_case *call, const pairing *pair, findings *list);
    void (*to_forward)(op_case *call, const op_case *point);
    void (*from_gradient)(outcome *got);
    void (*from_forward)(outcome *got);
} irregularity;

/* It ends with an entry that has no op. */
extern const irregularity recurrent_irregularities[];

/* For a regular op, every member is NULL. */
const irregularity *irregularity_of(const char *op);

#endif
