/* The one way by which utf8 arrays reach an op. */
#ifndef ND_OPS_STRINGS_ADMISSION_H
#define ND_OPS_STRINGS_ADMISSION_H

#include "libnd4j/strings.h"
#include "ops/arguments.h"

/* Whether an input or an output is utf8. */
bool nd_involves_strings(const nd_arguments *arguments);

/* Runs the function of such a call, or refuses an op that has no meaning on strings. The function
 * finds int64 in the place of utf8, so a numeric primitive never meets a string. */
void nd_run_on_strings(nd_call *c);

/* The input as the caller gave it, which may be utf8. */
nd_value nd_original_input(const nd_call *c, int input);

/* The elements in c order of an input that must be utf8. */
const nd_string *nd_strings_of(nd_call *c, int input);
/* The same for one that must have one element. */
nd_string nd_single_string(nd_call *c, int input);

#endif
