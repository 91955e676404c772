/* The ways in which a call can be wrong. */
#ifndef OPTEST_DAMAGES_H
#define OPTEST_DAMAGES_H

#include "case.h"

/* Receives a damaged call, borrowed, and what was done to it. */
typedef void damage_visitor(void *context, const op_case *call, const char *damage);

/* Visits copies of a valid call, each with one thing changed. The seed's outputs are those that the
 * op gives. The same seed always gets the same damages. */
void damages_visit(const op_case *seed, damage_visitor *visit, void *context);

#endif
