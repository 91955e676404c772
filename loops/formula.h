/* The table of scalar formulas: their numbers, and what the planner needs to know of each. */
#ifndef ND_LOOPS_FORMULA_H
#define ND_LOOPS_FORMULA_H

#include "helpers/dtype.h"
#include "loops/formulas/list.h"

typedef enum nd_formula {
#define ND_FORMULA_NUMBER(constant, name, arity, result, cost) ND_F_##constant,
    ND_FORMULAS(ND_FORMULA_NUMBER)
#undef ND_FORMULA_NUMBER
    ND_FORMULA_COUNT
} nd_formula;

typedef struct nd_formula_facts {
    const char *name;
    int arity;
    int cost;           /* in additions */
    bool is_test;       /* it gives 1 or 0, and its result is stored as bool */
    nd_dtype_set types; /* the compute types that it is defined on */
} nd_formula_facts;

extern const nd_formula_facts nd_formulas[ND_FORMULA_COUNT];

/* ---- Single values, computed on the host just as a loop would ---- */

/* Reads one element of a storage type as a value of its compute type. */
nd_scalar nd_scalar_load(nd_dtype dtype, const void *element);

/* The value that an array of type `to` would hold after assigning one of type `from`. Both are
 * given in their compute types. */
nd_scalar nd_scalar_cast(nd_scalar value, nd_dtype from, nd_dtype to);

/* A formula of as many arguments as its arity, on a compute type that it is defined on. */
nd_scalar nd_scalar_apply(nd_formula formula, nd_dtype dtype, const nd_scalar arguments[3]);

#endif
