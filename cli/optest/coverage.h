/* Counts the seeds that each op has been checked from, and finds the ops that have had none. */
#ifndef OPTEST_COVERAGE_H
#define OPTEST_COVERAGE_H

#include "report.h"

/* `counts` is a JSON object, which only these functions use. */
int coverage_count(const json_t *counts, const nd_op *op);
void coverage_add(json_t *counts, const nd_op *op);

/* Reports a failure for each op, declarable or numbered, that `needs_seed` and has had none. */
void coverage_report(const json_t *counts, bool (*needs_seed)(const nd_op *op), report *results);

#endif
