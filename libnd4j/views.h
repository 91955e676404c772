/* Values that look at another's elements in a new way. They compute and copy nothing, except where
 * nd_reshape() must. Axes count from 0, and anything out of range refuses the call. */
#ifndef ND_LIBND4J_VIEWS_H
#define ND_LIBND4J_VIEWS_H

#include "libnd4j/call.h"

/* A rank and a shape, as two arguments: nd_reshape(c, x, ND_SHAPE(rows, columns)). */
#define ND_SHAPE(...) \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((const int64_t[]){__VA_ARGS__})

/* The rank and shape of a value, as two arguments. */
#define ND_SHAPE_OF(value) (value)->rank, (value)->shape

/* A list of axes: nd_permute(c, x, ND_ORDER(0, 2, 3, 1)). */
#define ND_ORDER(...) ((const int[]){__VA_ARGS__})

/* Any view. `offset` counts from the first element of x. `rank` may be ND_EMPTY_RANK. */
nd_value nd_view(nd_call *c, nd_value x, int rank, const int64_t *shape, const int64_t *strides,
                 int64_t offset);

/* The same elements in c order under a new shape, copied only if the strides demand it. */
nd_value nd_reshape(nd_call *c, nd_value x, int rank, const int64_t *shape);

/* Axis i of the result is axis axes[i] of x. */
nd_value nd_permute(nd_call *c, nd_value x, const int *axes);
nd_value nd_move_axis(nd_call *c, nd_value x, int from, int to);
/* All axes reversed. */
nd_value nd_transpose(nd_call *c, nd_value x);

/* `count` positions along an axis, from `start` in steps of `step`, which may be negative. */
nd_value nd_slice(nd_call *c, nd_value x, int axis, int64_t start, int64_t count, int64_t step);
/* One position along an axis, which goes. */
nd_value nd_select(nd_call *c, nd_value x, int axis, int64_t position);

/* Adds an axis of size 1, which becomes `axis`. */
nd_value nd_expand(nd_call *c, nd_value x, int axis);
/* Removes axes of size 1. */
nd_value nd_squeeze(nd_call *c, nd_value x, nd_axes axes);

/* Repeats x to a shape, by NumPy's rule. */
nd_value nd_broadcast(nd_call *c, nd_value x, int rank, const int64_t *shape);

/* A window that slides along an axis. That axis counts the window's positions, and a new last axis
 * runs through its `size` elements, `dilation` apart. */
nd_value nd_windows(nd_call *c, nd_value x, int axis, int64_t size, int64_t stride,
                    int64_t dilation);

#endif
