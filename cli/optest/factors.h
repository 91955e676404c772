/* Checks for ops whose outputs are not unique: svd, qr and eig. */
#ifndef OPTEST_FACTORS_H
#define OPTEST_FACTORS_H

#include "case.h"

/* `got` has the types and shapes of the case's outputs. */
typedef bool factor_check(const op_case *call, const tensor *got, findings *list);

/* The check of the case's factors, or NULL if its outputs are to be compared by value. */
factor_check *factor_check_for(const op_case *call);

#endif
