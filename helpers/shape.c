/* Arithmetic on shapes and strides. */
#include "helpers/shape.h"

#include "helpers/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

nd_status nd_shape_count(int rank, const int64_t *shape, int64_t *count) {
    if (rank < 0 || rank > ND_MAX_RANK) {
        return nd_fail(ND_INVALID_ARGUMENT, "rank %d is outside 0 to %d", rank, ND_MAX_RANK);
    }
    int64_t product = 1; /* of the sizes other than 0, so that strides cannot overflow either */
    bool empty = false;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0) {
            return nd_fail(ND_INVALID_ARGUMENT, "shape %s has a negative size",
                           nd_format_shape(rank, shape).text);
        }
        empty |= shape[axis] == 0;
        if (__builtin_mul_overflow(product, nd_max(shape[axis], 1), &product) ||
            product > ND_MAX_COUNT) {
            return nd_fail(ND_INVALID_ARGUMENT, "shape %s has more than 2^56 elements",
                           nd_format_shape(rank, shape).text);
        }
    }
    *count = empty ? 0 : product;
    return ND_OK;
}

bool nd_shape_equal(int rank, const int64_t *shape, int other_rank, const int64_t *other) {
    if (rank != other_rank) {
        return false;
    }
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] != other[axis]) {
            return false;
        }
    }
    return true;
}

void nd_dense_strides(int rank, const int64_t *shape, char order, int64_t *strides) {
    int64_t stride = 1;
    for (int step = 0; step < rank; step++) {
        int axis = order == 'f' ? step : rank - 1 - step;
        strides[axis] = stride;
        stride *= nd_max(shape[axis], 1);
    }
}

void nd_strides_in_order(int rank, const int64_t *shape, const int *axes, int64_t *strides) {
    int64_t stride = 1;
    for (int place = rank - 1; place >= 0; place--) {
        strides[axes[place]] = stride;
        stride *= nd_max(shape[axes[place]], 1);
    }
}

void nd_order_axes(int rank, const int64_t *shape, const int64_t *strides, int *axes) {
    int places[ND_MAX_RANK]; /* of the axes that move */
    int moving = 0;
    for (int axis = 0; axis < rank; axis++) {
        axes[axis] = axis;
        if (shape[axis] == 1 || strides[axis] == 0) {
            continue;
        }
        places[moving] = axis;
        int at = moving++;
        for (; at > 0 && llabs(strides[axes[places[at - 1]]]) < llabs(strides[axis]); at--) {
            axes[places[at]] = axes[places[at - 1]];
        }
        axes[places[at]] = axis;
    }
}

bool nd_has_order(int rank, const int64_t *shape, const int64_t *strides, char order) {
    int64_t expected = 1;
    for (int step = 0; step < rank; step++) {
        int axis = order == 'f' ? step : rank - 1 - step;
        if (shape[axis] > 1 && strides[axis] != expected) {
            return false;
        }
        expected *= nd_max(shape[axis], 1);
    }
    return true;
}

/* Each round extends the dense run by the axes that continue it, and most layouts need few. */
bool nd_is_dense(int rank, const int64_t *shape, const int64_t *strides) {
    int64_t run = 1;
    int left = 0;
    for (int axis = 0; axis < rank; axis++) {
        left += shape[axis] > 1;
    }
    for (int before = 0; left > 0 && left != before;) {
        before = left;
        for (int axis = rank - 1; axis >= 0; axis--) {
            if (strides[axis] == run && shape[axis] > 1) {
                run *= shape[axis];
                left--;
            }
        }
    }
    return left == 0;
}

bool nd_is_unaliased(int rank, const int64_t *shape, const int64_t *strides) {
    if (nd_is_dense(rank, shape, strides)) {
        return true;
    }
    int axes[ND_MAX_RANK] = {0};
    nd_order_axes(rank, shape, strides, axes);
    int64_t reach = 0;
    for (int place = rank - 1; place >= 0; place--) {
        int axis = axes[place];
        if (shape[axis] <= 1) {
            continue;
        }
        if (llabs(strides[axis]) <= reach) {
            return false;
        }
        reach += llabs(strides[axis]) * (shape[axis] - 1);
    }
    return true;
}

bool nd_extent(int rank, const int64_t *shape, const int64_t *strides, int64_t *low,
               int64_t *high) {
    *low = 0;
    *high = 0;
    for (int axis = 0; axis < rank; axis++) {
        int64_t reach = 0;
        int64_t *end = strides[axis] < 0 ? low : high;
        if (__builtin_mul_overflow(strides[axis], shape[axis] - 1, &reach) ||
            __builtin_add_overflow(*end, reach, end)) {
            return false;
        }
    }
    return true;
}

/* Walks both shapes from the fastest axis. The old axes form evenly spaced runs, and each new axis
 * must be cut from within one run. */
bool nd_reshape_strides(int rank, const int64_t *shape, const int64_t *strides, int new_rank,
                        const int64_t *new_shape, int64_t *new_strides) {
    int axis = rank - 1;
    int64_t left = 1; /* the positions of the run that are not yet given out */
    int64_t stride = 1;
    for (int new_axis = new_rank - 1; new_axis >= 0; new_axis--) {
        int64_t size = new_shape[new_axis];
        for (; left % size != 0; axis--) {
            if (axis < 0) {
                return false;
            }
            if (shape[axis] == 1) {
                continue;
            }
            if (left == 1) {
                stride = strides[axis];
            } else if (strides[axis] != stride * left) {
                return false;
            }
            left *= shape[axis];
        }
        new_strides[new_axis] = stride;
        stride *= size;
        left /= size;
    }
    return true;
}

nd_shape_text nd_format_shape(int rank, const int64_t *shape) {
    enum {
        LONGEST_NUMBER = 28
    }; /* with its comma, and the ending */
    nd_shape_text result = {"["};
    size_t length = 1;
    int axis = 0;
    for (; axis < rank && length + LONGEST_NUMBER < sizeof result.text; axis++) {
        length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64,
                                   axis > 0 ? "," : "", shape[axis]);
    }
    snprintf(result.text + length, sizeof result.text - length, axis < rank ? ",...]" : "]");
    return result;
}
