/* What the runtime knows about each element type. */
#ifndef ND_HELPERS_DTYPE_H
#define ND_HELPERS_DTYPE_H

#include "nd4c/nd4c.h"

/* X(constant, name, C type in memory, the type that arithmetic on it is done in, that type's name)
 */
#define ND_DTYPES(X)                                        \
    X(ND_BOOL, boolean, uint8_t, ND_INT32, int32)           \
    X(ND_INT8, int8, int8_t, ND_INT32, int32)               \
    X(ND_UINT8, uint8, uint8_t, ND_INT32, int32)            \
    X(ND_INT16, int16, int16_t, ND_INT32, int32)            \
    X(ND_UINT16, uint16, uint16_t, ND_INT32, int32)         \
    X(ND_INT32, int32, int32_t, ND_INT32, int32)            \
    X(ND_UINT32, uint32, uint32_t, ND_INT64, int64)         \
    X(ND_INT64, int64, int64_t, ND_INT64, int64)            \
    X(ND_UINT64, uint64, uint64_t, ND_UINT64, uint64)       \
    X(ND_FLOAT16, float16, uint16_t, ND_FLOAT32, float32)   \
    X(ND_BFLOAT16, bfloat16, uint16_t, ND_FLOAT32, float32) \
    X(ND_FLOAT32, float32, float, ND_FLOAT32, float32)      \
    X(ND_FLOAT64, float64, double, ND_FLOAT64, float64)

/* Sets of types, one bit for each. */
typedef unsigned nd_dtype_set;
#define ND_ONLY(dtype) (1U << (dtype))
#define ND_FLOATS \
    (ND_ONLY(ND_FLOAT16) | ND_ONLY(ND_BFLOAT16) | ND_ONLY(ND_FLOAT32) | ND_ONLY(ND_FLOAT64))
#define ND_UNSIGNED \
    (ND_ONLY(ND_UINT8) | ND_ONLY(ND_UINT16) | ND_ONLY(ND_UINT32) | ND_ONLY(ND_UINT64))
#define ND_INTEGERS \
    (ND_UNSIGNED | ND_ONLY(ND_INT8) | ND_ONLY(ND_INT16) | ND_ONLY(ND_INT32) | ND_ONLY(ND_INT64))
#define ND_NUMBERS (ND_FLOATS | ND_INTEGERS)
#define ND_ANY_TYPE (ND_NUMBERS | ND_ONLY(ND_BOOL))

/* One value of a compute type, in the member of that name. */
typedef union nd_scalar {
    uint64_t uint64;
    int64_t int64;
    int32_t int32;
    double float64;
    float float32;
} nd_scalar;

static inline bool nd_dtype_in(nd_dtype dtype, nd_dtype_set set) {
    return (set & ND_ONLY(dtype)) != 0;
}

static inline bool nd_is_float(nd_dtype dtype) {
    return nd_dtype_in(dtype, ND_FLOATS);
}

/* The type that arithmetic on `dtype` is done in: int32, int64, uint64, float32 or float64. */
nd_dtype nd_compute_type(nd_dtype dtype);

/* ND4J's numbers for the types, as DataType.toInt() gives them. */
int64_t nd_dtype_code(nd_dtype dtype);
/* Finds the bool or number type that has a code. */
bool nd_dtype_from_code(int64_t code, nd_dtype *dtype);

/* The type of a result that mixes two types. A float wins over any integer, as in ND4J. */
nd_dtype nd_promote(nd_dtype first, nd_dtype second);

#endif
