/* The gradient ops whose forward call does not follow from the names in their records. */
#ifndef OPTEST_IRREGULAR_H
#define OPTEST_IRREGULAR_H

#include "forward.h"

/* Each function edits a copy, after the regular rules. Any member may be NULL. */
typedef struct irregularity {
    const char *op;
    const char *forward;
    void (*to_point)(op_case *seed);
    void (*to_gradient)(op_case *call, const pairing *pair, findings *list);
    void (*to_forward)(op_case *call, const op_case *point);
} irregularity;

/* For a regular op, every member is NULL. */
const irregularity *irregularity_of(const char *op);

#endif
