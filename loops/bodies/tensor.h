/* The arrays as a body sees them. Like a body, this text is for both devices. */
#ifndef ND_LOOPS_BODIES_TENSOR_H
#define ND_LOOPS_BODIES_TENSOR_H

#include "loops/formulas/prelude.h"

enum {
    ND_BODY_RANK = 6,
    ND_BODY_TENSORS = 12
};

/* Axes past the array's rank have size 1 and stride 0. An empty array has no data. */
typedef struct nd_body_tensor {
    void *data;
    int64_t shape[ND_BODY_RANK];
    int64_t strides[ND_BODY_RANK];
} nd_body_tensor;

typedef struct nd_body_frame {
    int64_t count;
    nd_body_tensor inputs[ND_BODY_TENSORS];
    nd_body_tensor outputs[ND_BODY_TENSORS];
} nd_body_frame;

ND_INLINE int64_t nd_body_offset(const nd_body_tensor *tensor, int64_t first, int64_t second,
                                 int64_t third, int64_t fourth, int64_t fifth, int64_t sixth) {
    const int64_t *strides = tensor->strides;
    return first * strides[0] + second * strides[1] + third * strides[2] + fourth * strides[3] +
           fifth * strides[4] + sixth * strides[5];
}

#define ND_BODY_OFFSET(tensor, first, second, third, fourth, fifth, sixth, ...) \
    nd_body_offset(&(tensor), first, second, third, fourth, fifth, sixth)

/* An element, to read or to write: ND_AT(T, in[0], row, column). Coordinates left out are 0. */
#define ND_AT(type, tensor, ...) \
    (((type *)(tensor).data)[ND_BODY_OFFSET(tensor, __VA_ARGS__, 0, 0, 0, 0, 0, 0)])

/* Splits the fastest coordinate off an index, whose axis has `size` positions. Dividing in 32 bits
 * is several times faster. */
ND_INLINE int64_t nd_split_index(int64_t *index, int64_t size) {
    int64_t whole = *index;
    *index =
        ((whole | size) >> 32) == 0 ? (int64_t)((uint32_t)whole / (uint32_t)size) : whole / size;
    return whole - *index * size;
}

#endif
