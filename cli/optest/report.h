/* What the runner prints: each failure or a line for each op, and the totals. */
#ifndef OPTEST_REPORT_H
#define OPTEST_REPORT_H

#include "case.h"
#include "lines.h"

typedef struct report {
    json_t *by_op; /* for a summary, each op's tally; NULL to show failures as they come */
    int passed;
    int failed;
    int left_out;
    int corrected;
} report;

/* Counts a case, as passed if there are no findings. */
void report_case(report *results, place where, const op_case *call, const findings *list);
/* Counts a failure for an op that no case has checked. */
void report_unseeded(report *results, const op_case *call);
void report_totals(const report *results);

#endif
