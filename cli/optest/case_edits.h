/* Derives other calls from a case. */
#ifndef OPTEST_CASE_EDITS_H
#define OPTEST_CASE_EDITS_H

#include "case.h"

/* A copy without aliases or an expected error. Each list has room for one more entry, zeroed. */
op_case case_copy(const op_case *call);

/* These change a copy. */
void case_convert_floats(op_case *call, nd_dtype dtype);
void case_set_outputs(op_case *call, const tensor *outputs, int count);
void case_remove_input(op_case *call, int input);

#endif
