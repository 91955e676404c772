/* Arithmetic on shapes and strides. Strides count elements, and may be negative or zero. */
#ifndef ND_HELPERS_SHAPE_H
#define ND_HELPERS_SHAPE_H

#include "nd4c/nd4c.h"

/* A set of axes, one bit for each. */
typedef uint32_t nd_axes;
#define ND_AXIS(axis) ((nd_axes)1 << (axis))

static inline nd_axes nd_all_axes(int rank) {
    return (nd_axes)(((uint64_t)1 << rank) - 1);
}

static inline int64_t nd_min(int64_t first, int64_t second) {
    return first < second ? first : second;
}

static inline int64_t nd_max(int64_t first, int64_t second) {
    return first > second ? first : second;
}

/* The quotient rounded up, of a count by a positive divisor. */
static inline int64_t nd_divide_up(int64_t count, int64_t divisor) {
    return count / divisor + (count % divisor != 0);
}

/* The most elements that a shape may have, which keeps sizes in bytes far from overflow. */
#define ND_MAX_COUNT ((int64_t)1 << 56)

/* The number of elements. Fails on a rank or size out of range. */
nd_status nd_shape_count(int rank, const int64_t *shape, int64_t *count);

bool nd_shape_equal(int rank, const int64_t *shape, int other_rank, const int64_t *other);

/* Strides without gaps, in order 'c' or 'f'. */
void nd_dense_strides(int rank, const int64_t *shape, char order, int64_t *strides);

/* Strides without gaps, for axes that lie in memory as `axes` lists them, slowest first. */
void nd_strides_in_order(int rank, const int64_t *shape, const int *axes, int64_t *strides);

/* Lists the axes from the largest stride to the smallest. Ties, axes of size 1 and axes of stride 0
 * keep their places. */
void nd_order_axes(int rank, const int64_t *shape, const int64_t *strides, int *axes);

/* Whether the strides are nd_dense_strides(order), on the axes longer than 1. */
bool nd_has_order(int rank, const int64_t *shape, const int64_t *strides, char order);

/* Whether the elements fill one block of memory, forwards, with the axes in any order. */
bool nd_is_dense(int rank, const int64_t *shape, const int64_t *strides);

/* Whether no two elements can share an address, judged by each stride clearing the smaller ones. */
bool nd_is_unaliased(int rank, const int64_t *shape, const int64_t *strides);

/* The least and greatest offset of an element from the first, in a shape that has elements.
 * Returns false if they overflow. */
bool nd_extent(int rank, const int64_t *shape, const int64_t *strides, int64_t *low, int64_t *high);

/* Finds strides under which `new_shape` visits the same elements in the same c order, if any do. */
bool nd_reshape_strides(int rank, const int64_t *shape, const int64_t *strides, int new_rank,
                        const int64_t *new_shape, int64_t *new_strides);

/* A list of numbers as "[2,3]", for messages: `nd_format_shape(rank, shape).text`. */
typedef struct nd_shape_text {
    char text[200];
} nd_shape_text;

nd_shape_text nd_format_shape(int rank, const int64_t *shape);

#endif
