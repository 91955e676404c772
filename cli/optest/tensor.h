/* An array's values in host memory. Elements are converted here and not by the library, so that a
 * fault in the library's casts cannot hide itself. */
#ifndef OPTEST_TENSOR_H
#define OPTEST_TENSOR_H

#include "nd4c/nd4c.h"

typedef struct tensor {
    nd_dtype dtype;
    int rank;
    int64_t shape[ND_MAX_RANK];
    int64_t count;       /* 0 for an empty array, whose rank may be 0 too */
    char order;          /* the layout to give the array */
    unsigned char *data; /* always in c order */
} tensor;

/* Text that is returned by value, for use as an argument of printf. */
typedef struct phrase {
    char text[ND_MAX_RANK * 21 + 32];
} phrase;

/* Zeros with the shape and order of `model`. */
tensor tensor_like(const tensor *model, nd_dtype dtype);
/* The values of a float tensor in another float type. */
tensor tensor_cast(const tensor *source, nd_dtype dtype);
/* Changes the type of a float tensor, and leaves any other alone. */
void tensor_convert_floats(tensor *values, nd_dtype dtype);
tensor tensor_copy(const tensor *source);
void tensor_free(tensor *values);
void tensors_free(tensor *list, int count);

/* The type and shape of `array`, with no data. */
tensor tensor_outline(const nd_array *array);
/* A copy of `array`, to be freed whatever the status. */
nd_status tensor_read(const nd_array *array, tensor *values);

bool is_float(nd_dtype dtype);
size_t tensor_bytes(const tensor *values);
/* Whether type, shape and emptiness are the same. */
bool tensors_agree(const tensor *first, const tensor *second);

double tensor_real(const tensor *values, int64_t index);
/* An element of an integer or bool tensor. A uint64 keeps its bits. */
int64_t tensor_integer(const tensor *values, int64_t index);
/* These cast as C does. Floats round to the nearest, and integers wrap. */
void tensor_set_real(tensor *values, int64_t index, double value);
void tensor_set_integer(tensor *values, int64_t index, int64_t value);

/* "float32[2,3]", "[1,0]" and "2.5". */
phrase tensor_type_text(const tensor *values);
phrase tensor_position_text(const tensor *values, int64_t index);
phrase tensor_element_text(const tensor *values, int64_t index);

#endif
