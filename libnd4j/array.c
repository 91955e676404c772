/* Descriptions of arrays, and how two of them relate in memory. */
#include "libnd4j/array.h"

#include "helpers/status.h"
#include "libnd4j/storage_state.h"

#include <inttypes.h>
#include <stdlib.h>

static nd_status check_inside(const nd_array *array, int64_t length) {
    int64_t low = 0;
    int64_t high = 0;
    if (array->offset < 0 || !nd_extent(array->rank, array->shape, array->strides, &low, &high) ||
        low < -array->offset || high >= length - array->offset) {
        return nd_fail(ND_INVALID_ARGUMENT,
                       "a view of shape %s with strides %s at offset %" PRId64
                       " reaches outside its buffer of %" PRId64 " elements",
                       ND_SHAPE_TEXT(array), nd_format_shape(array->rank, array->strides).text,
                       array->offset, length);
    }
    return ND_OK;
}

/* The count of a view that plainly lies within `length` elements, or else 0. Every operand from
 * Java comes this way, so it takes one pass, over numbers that are too small to overflow. */
static int64_t plain_count(int rank, const int64_t *shape, const int64_t *strides, int64_t offset,
                           size_t length) {
    enum {
        PLAIN_BITS = 28
    };
    uint64_t count = 1;
    uint64_t last = (uint64_t)offset;
    uint64_t all_bits = last;
    for (int axis = 0; axis < rank; axis++) {
        uint64_t steps = (uint64_t)shape[axis] - 1;
        count *= steps + 1;
        last += steps * (uint64_t)strides[axis];
        all_bits |= steps | (uint64_t)strides[axis] | count;
    }
    return all_bits >> PLAIN_BITS == 0 && last < length ? (int64_t)count : 0;
}

nd_status nd_array_describe(nd_storage *storage, nd_dtype dtype, int rank, const int64_t *shape,
                            const int64_t *strides, int64_t offset, nd_array *array) {
    static const int64_t zeros[ND_MAX_RANK];
    size_t size = nd_dtype_size(dtype);
    if (size == 0) {
        return nd_fail(ND_INVALID_ARGUMENT, "%d is not an element type", (int)dtype);
    }
    *array = (nd_array){.source = ND_UNIFORM, .dtype = dtype, .shape = zeros, .strides = zeros};
    if (rank == ND_EMPTY_RANK) {
        return ND_OK;
    }
    size_t length = storage != NULL ? storage->bytes >> __builtin_ctzll(size) : 0;
    if (length > 0 && rank >= 0 && rank <= ND_MAX_RANK) {
        array->count = plain_count(rank, shape, strides, offset, length);
    }
    bool is_plain = array->count > 0;
    if (!is_plain) {
        ND_TRY(nd_shape_count(rank, shape, &array->count));
    }
    if (rank > 0) {
        array->rank = rank;
        array->shape = shape;
    }
    if (array->count == 0) {
        return ND_OK; /* so no array without elements has a storage */
    }
    array->source = ND_STORED;
    array->storage = storage;
    array->offset = offset;
    array->strides = rank > 0 ? strides : zeros;
    return is_plain ? ND_OK : check_inside(array, (int64_t)length);
}

nd_array nd_array_scalar(nd_dtype dtype, nd_scalar value) {
    static const int64_t none[1];
    return (nd_array){.source = ND_UNIFORM,
                      .dtype = dtype,
                      .count = 1,
                      .shape = none,
                      .strides = none,
                      .constant = value};
}

void nd_array_copy(const nd_array *array, nd_array *copy, int64_t *room) {
    for (int axis = 0; axis < array->rank; axis++) {
        room[axis] = array->shape[axis];
        room[array->rank + axis] = array->strides[axis];
    }
    *copy = *array;
    copy->shape = room;
    copy->strides = room + array->rank;
}

nd_status nd_array_keep(const nd_array *array, nd_array **handle) {
    nd_array *kept = malloc(sizeof *kept + 2 * (size_t)array->rank * sizeof(int64_t));
    if (kept == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "out of memory for an array");
    }
    int64_t *room = (int64_t *)(kept + 1);
    nd_array_copy(array, kept, room);
    kept->weak = false;
    if (array->count == 0) {
        nd_dense_strides(array->rank, array->shape, 'c', room + array->rank);
    }
    if (kept->storage != NULL) {
        nd_storage_retain(kept->storage);
    }
    *handle = kept;
    return ND_OK;
}

bool nd_array_same_view(const nd_array *first, const nd_array *second) {
    if (first->storage == NULL || first->storage != second->storage ||
        first->dtype != second->dtype || first->offset != second->offset ||
        !nd_shape_equal(first->rank, first->shape, second->rank, second->shape)) {
        return false;
    }
    for (int axis = 0; axis < first->rank; axis++) {
        if (first->shape[axis] > 1 && first->strides[axis] != second->strides[axis]) {
            return false;
        }
    }
    return true;
}

typedef struct byte_range {
    int64_t start;
    int64_t end;
} byte_range;

static byte_range range_of(const nd_array *array, int64_t base) {
    int64_t size = (int64_t)nd_dtype_size(array->dtype);
    int64_t low = 0;
    int64_t high = 0;
    nd_extent(array->rank, array->shape, array->strides, &low, &high);
    return (byte_range){base + (array->offset + low) * size,
                        base + (array->offset + high + 1) * size};
}

bool nd_array_overlaps(const nd_array *first, const nd_array *second) {
    if (first->storage == NULL || second->storage == NULL) {
        return false;
    }
    int64_t distance = 0;
    if (first->storage != second->storage) {
        /* Memory whose address has escaped may have been wrapped again. */
        if (!first->storage->pinned || !second->storage->pinned) {
            return false;
        }
        distance = (intptr_t)second->storage->host - (intptr_t)first->storage->host;
    }
    byte_range one = range_of(first, 0);
    byte_range other = range_of(second, distance);
    return one.start < other.end && other.start < one.end;
}

bool nd_array_is_whole(const nd_array *array) {
    return array->storage != NULL && array->offset == 0 &&
           (size_t)array->count * nd_dtype_size(array->dtype) == array->storage->bytes &&
           nd_is_dense(array->rank, array->shape, array->strides);
}
