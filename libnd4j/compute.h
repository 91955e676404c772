/* The primitives that ops are composed of. Each records work and gives a lazy value.
 *
 * Maps in a row are fused, along with a reduction that ends them, and a value that only they use is
 * never stored. So writing a formula step by step costs no memory, however far it broadcasts. */
#ifndef ND_LIBND4J_COMPUTE_H
#define ND_LIBND4J_COMPUTE_H

#include "libnd4j/views.h"
#include "loops/kernel.h"
#include "loops/loop.h"

/* ---- Values from nothing ---- */

/* Literals. They take the type of the operands they meet, except that a real turns integers into
 * floats. Alone they are float64 and int64. */
nd_value nd_real(nd_call *c, double value);
nd_value nd_integer(nd_call *c, int64_t value);

/* A scalar converted to `dtype` and repeated to a shape. It is not stored. */
nd_value nd_full(nd_call *c, nd_value scalar, nd_dtype dtype, int rank, const int64_t *shape);

/* The int64 numbers 0 to count - 1. They are not stored, and views of them are free. */
nd_value nd_iota(nd_call *c, int64_t count);
/* Each element's position along one axis of a shape. */
nd_value nd_coordinate(nd_call *c, int rank, const int64_t *shape, int axis);

/* A copy of host elements, in c order. */
nd_value nd_from_host(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape,
                      const void *elements);

/* A new array of zeros, to fill with nd_assign() or a kernel. `axes` lists the axes as they lie in
 * memory, slowest first; NULL is c order. Zeros that one step overwrites whole cost nothing. */
nd_value nd_new(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape, const int *axes);
/* The same for an op that assigns every element piece by piece: it starts as anything. */
nd_value nd_new_blank(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape, const int *axes);

/* ---- Maps ---- */

/* A formula of operands that broadcast together; those past its arity are NULL. The result has
 * their promoted type, or bool for a test, and the layout of the first that has its whole shape. A
 * formula on floats takes integers to a float type that holds them. */
nd_value nd_map(nd_call *c, nd_formula formula, nd_value x, nd_value y, nd_value z);

#define nd_unary(c, formula, x) nd_map(c, formula, x, NULL, NULL)
#define nd_binary(c, formula, x, y) nd_map(c, formula, x, y, NULL)
#define nd_add(c, x, y) nd_binary(c, ND_F_ADD, x, y)
#define nd_sub(c, x, y) nd_binary(c, ND_F_SUBTRACT, x, y)
#define nd_mul(c, x, y) nd_binary(c, ND_F_MULTIPLY, x, y)
#define nd_div(c, x, y) nd_binary(c, ND_F_DIVIDE, x, y)
#define nd_maximum(c, x, y) nd_binary(c, ND_F_MAXIMUM, x, y)
#define nd_minimum(c, x, y) nd_binary(c, ND_F_MINIMUM, x, y)
#define nd_equal(c, x, y) nd_binary(c, ND_F_EQUAL, x, y)
#define nd_not_equal(c, x, y) nd_binary(c, ND_F_NOT_EQUAL, x, y)
#define nd_less(c, x, y) nd_binary(c, ND_F_LESS, x, y)
#define nd_less_or_equal(c, x, y) nd_binary(c, ND_F_LESS_OR_EQUAL, x, y)
#define nd_where(c, condition, x, y) nd_map(c, ND_F_WHERE, condition, x, y)

/* x in another type; x itself if it has that type. */
nd_value nd_cast(nd_call *c, nd_value x, nd_dtype dtype);
/* x as float32 if it is a narrow float, so that a chain of steps is rounded only at its end. */
nd_value nd_widen(nd_call *c, nd_value x);

/* A new array with the elements of x, its axes in memory as for nd_new(). */
nd_value nd_copy(nd_call *c, nd_value x, const int *axes);
/* x itself if it is stored that way already, and otherwise such a copy. */
nd_value nd_dense(nd_call *c, nd_value x, const int *axes);

/* Writes `source`, broadcast and converted, into `target`: a view of an array that this call made,
 * or of an input where the op's purpose is to change it. The two may overlap. */
void nd_assign(nd_call *c, nd_value target, nd_value source);

/* Gathers: the result at a point is x at that point, except that on each of `axes` the coordinate
 * comes from a list of integer `indices`, one for each such axis in rising order. The indices have
 * the rank of x and broadcast against its other axes. They are clamped into range, never checked.
 */
nd_value nd_take(nd_call *c, nd_value x, nd_axes axes, const nd_value *indices);

/* ---- Reductions ---- */

/* Folds the axes, which stay with size 1 (see nd_squeeze()). A sum or product has the compute type
 * of x, or 64 bits for integers; a maximum or minimum has its type, and refuses to fold nothing. */
nd_value nd_reduce(nd_call *c, nd_reducer reducer, nd_value x, nd_axes axes);

#define nd_sum(c, x, axes) nd_reduce(c, ND_SUM, x, axes)

/* ---- Other kernels ---- */

typedef struct nd_operands {
    const nd_value *values;
    int count;
} nd_operands;

#define ND_OPERANDS(...)                            \
    ((nd_operands){(const nd_value[]){__VA_ARGS__}, \
                   (int)(sizeof((nd_value[]){__VA_ARGS__}) / sizeof(nd_value))})

/* Records the kernel if it accepts the case on the call's device, and says whether it did. The
 * outputs come from nd_new() or nd_copy(). Inputs that are not stored are stored first, in c order.
 */
bool nd_try_kernel(nd_call *c, const nd_kernel *kernel, const void *settings, size_t settings_size,
                   nd_operands inputs, nd_operands outputs);

/* The same for a kernel with no alternative: the call fails if it declines. */
void nd_run_kernel(nd_call *c, const nd_kernel *kernel, const void *settings, size_t settings_size,
                   nd_operands inputs, nd_operands outputs);

/* ---- Reading ---- */

/* Computes x now and gives its elements in c order, as `dtype`, until the call ends. It is for
 * values that decide a shape or an error, and comes before the op writes to any input. */
const void *nd_read(nd_call *c, nd_value x, nd_dtype dtype);

#endif
