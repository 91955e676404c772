/* ND4J's numbers for the element types. */
#include "ops/type_codes.h"

#include <inttypes.h>

static const int64_t type_codes[ND_DTYPE_COUNT] = {
    [ND_BOOL] = 1,    [ND_FLOAT16] = 3, [ND_FLOAT32] = 5,   [ND_FLOAT64] = 6, [ND_INT8] = 7,
    [ND_INT16] = 8,   [ND_INT32] = 9,   [ND_INT64] = 10,    [ND_UINT8] = 11,  [ND_UINT16] = 12,
    [ND_UINT32] = 13, [ND_UINT64] = 14, [ND_BFLOAT16] = 17,
};

nd_dtype nd_dtype_of_code(nd_call *c, int64_t code) {
    for (nd_dtype each = ND_BOOL; each < ND_DTYPE_COUNT; each++) {
        if (type_codes[each] == code) {
            return each;
        }
    }
    nd_refuse(c, "type_code is %" PRId64 ", but must be ND4J's code for bool or a number", code);
}
