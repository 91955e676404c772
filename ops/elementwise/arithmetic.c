/* Arithmetic on two arrays that broadcast together. The result has the type of the first. */
#include "ops/arguments.h"
#include "ops/numbered/pairs.h"

/* A formula, perhaps of y and x, or else a function of several steps. */
typedef struct operation {
    nd_formula formula;
    bool reversed;
    nd_pair_function *steps;
} operation;

static void run_operation(nd_call *c) {
    const operation *row = c->op->data;
    nd_value x = c->in[0];
    nd_value y = c->in[1];
    nd_value first = row->reversed ? y : x;
    nd_value second = row->reversed ? x : y;
    nd_value z = row->steps ? row->steps(c, x, y) : nd_binary(c, row->formula, first, second);
    nd_return(c, nd_given_output(c, 0) ? z : nd_cast(c, z, x->dtype));
}

#define FORMULA(name) (&(const operation){.formula = ND_F_##name})
#define REVERSED(name) (&(const operation){.formula = ND_F_##name, .reversed = true})
#define STEPS(function) (&(const operation){.steps = (function)})

#define OPERATION(op_name, other_names, how, text)                                         \
    {                                                                                      \
        .name = (op_name), .synonyms = (other_names), .run = run_operation, .data = (how), \
        .summary = (text), .inputs = "x y", .outputs = "z"                                 \
    }

static const nd_op operations[] = {
    OPERATION("add", NULL, FORMULA(ADD), "x + y."),
    OPERATION("subtract", "Sub sub", FORMULA(SUBTRACT), "x - y."),
    OPERATION("reversesubtract", "RSub", REVERSED(SUBTRACT), "y - x."),
    OPERATION("multiply", "Mul", FORMULA(MULTIPLY), "x * y."),
    OPERATION("divide", "Div", FORMULA(DIVIDE), "x / y. Integers round toward zero."),
    OPERATION("reversedivide", "RDiv", REVERSED(DIVIDE), "y / x. Integers round toward zero."),
    OPERATION("assign", "copy set", STEPS(nd_second), "y, in the type of x and the shape of both."),
};
ND_OP_TABLE(operations);
