/* Values made from nothing, and the way between values and the host's memory. */
#include "libnd4j/compute.h"
#include "libnd4j/recording.h"

#include <string.h>

static nd_value literal(nd_call *c, nd_dtype dtype, nd_scalar value) {
    nd_array scalar = nd_array_scalar(dtype, value);
    scalar.weak = true;
    return nd_arena_copy(c, &scalar);
}

nd_value nd_real(nd_call *c, double value) {
    return literal(c, ND_FLOAT64, (nd_scalar){.float64 = value});
}

nd_value nd_integer(nd_call *c, int64_t value) {
    return literal(c, ND_INT64, (nd_scalar){.int64 = value});
}

nd_value nd_full(nd_call *c, nd_value scalar, nd_dtype dtype, int rank, const int64_t *shape) {
    static const int64_t zeros[ND_MAX_RANK];
    return nd_view(c, nd_cast(c, nd_reshape(c, scalar, 0, zeros), dtype), rank, shape, zeros, 0);
}

nd_value nd_coordinate(nd_call *c, int rank, const int64_t *shape, int axis) {
    nd_require(c, axis >= 0 && axis < rank && rank <= ND_MAX_RANK,
               "axis %d does not exist at rank %d", axis, rank);
    int64_t strides[ND_MAX_RANK] = {0};
    strides[axis] = 1;
    nd_array origin = nd_array_scalar(ND_INT64, (nd_scalar){0});
    origin.source = ND_COUNTED;
    return nd_view(c, &origin, rank, shape, strides, 0);
}

nd_value nd_iota(nd_call *c, int64_t count) {
    return nd_coordinate(c, ND_SHAPE(count), 0);
}

nd_value nd_new(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape, const int *axes) {
    int64_t count = 0;
    int64_t strides[ND_MAX_RANK];
    nd_storage *storage = NULL;
    if (rank != ND_EMPTY_RANK) {
        nd_check(c, nd_shape_count(rank, shape, &count));
    }
    if (count > 0) {
        if (axes != NULL) {
            nd_strides_in_order(rank, shape, axes, strides);
        } else {
            nd_dense_strides(rank, shape, 'c', strides);
        }
        /* Its place in the list comes first, so that nothing can fail while no one owns it. */
        nd_pointers *made = &c->recording->made;
        nd_pointers_add(c, made, NULL);
        made->count--;
        nd_check(c, nd_storage_create_unchecked((size_t)count * nd_dtype_size(dtype), &storage));
        storage->maker = c->recording;
        made->items[made->count++] = storage;
    }
    nd_array array;
    nd_check(c, nd_array_describe(storage, dtype, rank, shape, strides, 0, &array));
    return nd_arena_copy(c, &array);
}

nd_value nd_new_blank(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape, const int *axes) {
    nd_value array = nd_new(c, dtype, rank, shape, axes);
    if (array->storage != NULL) {
        array->storage->blank = true;
    }
    return array;
}

nd_value nd_from_host(nd_call *c, nd_dtype dtype, int rank, const int64_t *shape,
                      const void *elements) {
    nd_value array = nd_new(c, dtype, rank, shape, NULL);
    if (array->storage != NULL) {
        void *memory = NULL;
        nd_check(c, nd_storage_host(array->storage, ND_OVERWRITE, &memory));
        memcpy(memory, elements, array->storage->bytes);
    }
    return array;
}

const void *nd_read(nd_call *c, nd_value x, nd_dtype dtype) {
    if (x->count == 0) {
        return nd_scratch(c, 1, nd_dtype_size(dtype));
    }
    const nd_storage *source = x->storage;
    if (source == NULL || x->dtype != dtype || !nd_has_order(ND_SHAPE_OF(x), x->strides, 'c')) {
        /* What is on the host already, or nowhere, is put in order there. */
        bool on_host = source == NULL || (source->maker == NULL && source->writers == 0 &&
                                          (source->current & (1U << ND_CPU)) != 0);
        nd_device device = c->device;
        c->device = on_host ? ND_CPU : device;
        nd_value copy = nd_new(c, dtype, ND_SHAPE_OF(x), NULL);
        nd_assign(c, copy, x);
        x = copy;
        c->device = device;
    }
    nd_submit_recorded(c);
    size_t size = nd_dtype_size(dtype);
    void *memory = NULL;
    nd_check(
        c, nd_storage_read(x->storage, (size_t)x->offset * size, (size_t)x->count * size, &memory));
    return memory;
}
