/* Lays values out in memory. Views are filled and inspected by index arithmetic here, so that they
 * do not depend on the strided copies that are under test. */
#include "operand.h"

#include "texts.h"

#include <string.h>

enum {
    MARGIN = 3,      /* elements before and after a view; odd, so that it is not aligned */
    JUNK_BYTE = 0x7B /* a large number in every type */
};

static unsigned char junk_byte(nd_dtype dtype) {
    return dtype == ND_BOOL ? 1 : JUNK_BYTE;
}

/* Sets the view's strides and offset, and gives the size of the array that it needs. */
static int64_t plan_view(const tensor *values, layout kind, operand *made) {
    int64_t stride = kind == LAYOUT_PADDED ? 1 : 2;
    int64_t span = 0;
    for (int step = 0; step < values->rank; step++) {
        int axis = values->order == 'f' ? step : values->rank - 1 - step;
        made->strides[axis] = kind == LAYOUT_REVERSED ? -stride : stride;
        span += stride * (values->shape[axis] - 1);
        stride = stride * values->shape[axis] + 1;
    }
    made->offset = kind == LAYOUT_REVERSED ? MARGIN + span : MARGIN;
    return MARGIN + span + 1 + MARGIN;
}

/* The place in `memory` of the view's element number `index`, counted in c order. */
static unsigned char *locate(const operand *made, const tensor *view, const tensor *memory,
                             int64_t index) {
    int64_t position = made->offset;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        position += index % view->shape[axis] * made->strides[axis];
        index /= view->shape[axis];
    }
    return memory->data + (size_t)position * nd_dtype_size(view->dtype);
}

static nd_status create_whole(const tensor *values, char order, nd_array **array) {
    int rank = values->rank == 0 && values->count == 0 ? ND_EMPTY_RANK : values->rank;
    nd_status status = nd_array_create(values->dtype, rank, values->shape, order, array);
    if (status == ND_OK && values->dtype == ND_UTF8) {
        return texts_write(*array, values);
    }
    return status == ND_OK ? nd_array_write(*array, values->data, tensor_bytes(values)) : status;
}

nd_status operand_create(const tensor *values, layout kind, operand *made) {
    *made = (operand){0};
    if (kind == LAYOUT_F) {
        return create_whole(values, 'f', &made->array);
    }
    if (kind == LAYOUT_RECORDED || values->count == 0) {
        return create_whole(values, values->order, &made->array);
    }
    int64_t count = plan_view(values, kind, made);
    tensor memory =
        tensor_like(&(tensor){.rank = 1, .shape = {count}, .count = count}, values->dtype);
    memset(memory.data, junk_byte(values->dtype), tensor_bytes(&memory));
    size_t size = nd_dtype_size(values->dtype);
    for (int64_t index = 0; index < values->count; index++) {
        memcpy(locate(made, values, &memory, index), values->data + (size_t)index * size, size);
    }
    nd_status status = create_whole(&memory, 'c', &made->base);
    tensor_free(&memory);
    if (status != ND_OK) {
        return status;
    }
    return nd_array_view(made->base, values->rank, values->shape, made->strides, made->offset,
                         &made->array);
}

void operand_free(operand *made) {
    nd_array_free(made->array);
    nd_array_free(made->base);
}

nd_status operand_count_strays(const operand *made, int64_t *strays) {
    *strays = 0;
    if (made->base == NULL) {
        return ND_OK;
    }
    tensor view = tensor_outline(made->array);
    tensor memory;
    nd_status status = tensor_read(made->base, &memory);
    size_t size = nd_dtype_size(view.dtype);
    unsigned char junk[sizeof(double)];
    memset(junk, junk_byte(view.dtype), sizeof junk);
    for (int64_t index = 0; index < view.count; index++) {
        memcpy(locate(made, &view, &memory, index), junk, size);
    }
    for (int64_t index = 0; index < memory.count; index++) {
        *strays += memcmp(memory.data + (size_t)index * size, junk, size) != 0;
    }
    tensor_free(&memory);
    return status;
}
