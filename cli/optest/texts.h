/* A utf8 tensor holds a 64-bit number for each string, the same for equal strings. So it is laid
 * out and compared as integers are, and only its way into and out of an array differs. */
#ifndef OPTEST_TEXTS_H
#define OPTEST_TEXTS_H

#include "tensor.h"

int64_t text_number(const char *bytes, size_t length);
/* A number that no string has yet, such as junk, is given one. */
const char *text_of(int64_t number);

nd_status texts_write(nd_array *array, const tensor *values);
/* `values` has the array's shape, and room for its elements. */
nd_status texts_read(const nd_array *array, tensor *values);

#endif
