/* How every numbered op treats x, y and z. ND4J pairs arrays by their lengths alone, in c order. */
#ifndef ND_OPS_NUMBERED_OPERANDS_H
#define ND_OPS_NUMBERED_OPERANDS_H

#include "ops/arguments.h"

/* One row of a table of numbered ops. The rest of the arguments are fields of its record. */
#define ND_NUMBERED(op_kind, op_number, op_name, function, ...)                                 \
    {                                                                                           \
        .kind = op_kind, .number = op_number, .name = op_name, .run = function, .outputs = "z", \
        __VA_ARGS__                                                                             \
    }

/* x under the shape of `model`, which must have as many elements. The names are for the error. */
nd_value nd_shaped_like(nd_call *c, nd_value x, const char *name, nd_value model,
                        const char *model_name);

/* Input 0 or 1 of an elementwise op, under the shape of z, or else of x. */
nd_value nd_elementwise_input(nd_call *c, int index);

/* y under a shape that broadcasts against x: its elements lie along these axes of x. */
nd_value nd_laid_along(nd_call *c, nd_value y, const char *name, nd_value x, nd_axes axes);

/* The axes of x that the integer arguments name. */
nd_axes nd_numbered_axes(nd_call *c, nd_value x);

/* Input 0 or 1 of a reduction. ND4J's empty array becomes a vector, which has an axis to fold. */
nd_value nd_reduction_input(nd_call *c, int index);

/* x as reals that are at least as precise as z. */
nd_value nd_real_for_z(nd_call *c, nd_value x);

/* The type of a real result where no z is given: that of x if it is a float, or else float64. */
nd_dtype nd_real_result_type(const nd_call *c);

/* Whether each element of x meets the condition that the real arguments give: the value to compare
 * with comes first, and epsilon and the mode come last, from `epsilon_index`. */
nd_value nd_meets_arguments(nd_call *c, nd_value x, int epsilon_index);

/* Hands back z: in the given output, whatever its shape and type, or else as `dtype`. */
void nd_return_z(nd_call *c, nd_value z, nd_dtype dtype);

/* The same for a fold of `axes`, which go unless the first flag keeps them. */
void nd_return_folded(nd_call *c, nd_value z, nd_axes axes, nd_dtype dtype);

#endif
