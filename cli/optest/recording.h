/* Writes calls and what they gave as a case file, so that another front end can be held to them. */
#ifndef OPTEST_RECORDING_H
#define OPTEST_RECORDING_H

#include "trial.h"

#include <stdio.h>

/* Adds a line, unless no case can state the call. `note` says how the call came about. */
void recording_add(FILE *file, const op_case *call, const outcome *got, const char *note);

#endif
