/* ND4J's Condition objects, as tests on each element. */
#ifndef ND_OPS_CONDITIONS_CONDITIONS_H
#define ND_OPS_CONDITIONS_CONDITIONS_H

#include "libnd4j/compute.h"

/* The numbers are those of ND4J's Conditions.ConditionMode. */
typedef enum nd_condition {
    ND_IS_NEAR,
    ND_IS_FAR,
    ND_IS_LESS,
    ND_IS_GREATER,
    ND_IS_AT_MOST,
    ND_IS_AT_LEAST,
    ND_SIZE_IS_LESS,
    ND_SIZE_IS_GREATER,
    ND_IS_INFINITE,
    ND_IS_NAN,
    ND_SIZE_IS_EQUAL,
    ND_IS_NOT_EQUAL,
    ND_SIZE_IS_AT_LEAST,
    ND_SIZE_IS_AT_MOST,
    ND_IS_FINITE,
    ND_IS_NOT_FINITE,
    ND_CONDITION_COUNT
} nd_condition;

/* The condition with this number, which ND4J passes as a real. Any other refuses the call. */
nd_condition nd_condition_numbered(nd_call *c, double number);

/* Whether each element of x stands in that relation to y. Near is at most `epsilon` away. */
nd_value nd_meets(nd_call *c, nd_value x, nd_condition condition, nd_value y, double epsilon);

#endif
