/* Conversion of elements on their way between Java and a storage. */
#ifndef ND_JVM_ELEMENTS_H
#define ND_JVM_ELEMENTS_H

#include "helpers/dtype.h"

/* Converts `count` elements as the runtime's casts do. The two ranges do not overlap. */
void nd_jni_convert(nd_dtype from, const void *source, nd_dtype to, void *target, size_t count);

#endif
