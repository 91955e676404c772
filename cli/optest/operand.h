/* Gives a case's values to the library as an array with a chosen layout. */
#ifndef OPTEST_OPERAND_H
#define OPTEST_OPERAND_H

#include "tensor.h"

typedef enum layout {
    LAYOUT_RECORDED,
    LAYOUT_F,
    /* The rest are views into a larger array of junk, with their axes in the recorded order. */
    LAYOUT_PADDED,   /* adjacent elements, with a gap after each row */
    LAYOUT_STRIDED,  /* a gap after each element too */
    LAYOUT_REVERSED, /* strided, and every axis runs backwards */
    LAYOUT_COUNT
} layout;

typedef struct operand {
    nd_array *array;
    nd_array *base; /* for a view, the larger array */
    int64_t offset;
    int64_t strides[ND_MAX_RANK];
} operand;

/* The operand is to be freed whatever the status. */
nd_status operand_create(const tensor *values, layout kind, operand *made);
void operand_free(operand *made);

/* Counts the elements around a view that no longer hold their junk. */
nd_status operand_count_strays(const operand *made, int64_t *strays);

#endif
