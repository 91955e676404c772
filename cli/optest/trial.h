/* One call of a case's op, and the checks of what it did. */
#ifndef OPTEST_TRIAL_H
#define OPTEST_TRIAL_H

#include "case.h"
#include "operand.h"

typedef enum trial_outputs {
    OUTPUTS_INFERRED, /* only the shape query */
    OUTPUTS_OWN,      /* the op makes them */
    OUTPUTS_GIVEN
} trial_outputs;

typedef struct trial {
    const char *name;
    const int *aliases; /* for each given output, the input that it is; NULL for none */
    trial_outputs outputs;
    layout layout;
    bool mixed; /* each array takes the layout after that of the one before */
    bool may_change_inputs;
} trial;

bool trial_run(const op_case *call, const nd_op *op, const trial *plan, findings *list);

/* Makes the call and gives its outputs unchecked, as many as the case has. NULL on a failure. */
tensor *trial_compute(const op_case *call, const nd_op *op, const trial *plan, findings *list);

/* What a call gave: outputs, or else the error from the call or from reading them. */
typedef struct outcome {
    nd_status status;
    char error[FINDING_SIZE];
    tensor *outputs;
    int count;
} outcome;

/* Makes the call, with outputs of its own unless the case gives them, and expects nothing of the
 * results. It is a finding if the call fails and an input has changed. */
outcome trial_attempt(const op_case *call, const nd_op *op, findings *list);
void outcome_free(outcome *got);

#endif
