/* ND4J's numbers for the element types. */
#include "ops/type_codes.h"

#include <inttypes.h>

nd_dtype nd_dtype_of_code(nd_call *c, int64_t code) {
    nd_dtype dtype = ND_BOOL;
    if (nd_dtype_from_code(code, &dtype)) {
        return dtype;
    }
    nd_refuse(c, "type_code is %" PRId64 ", but must be ND4J's code for bool or a number", code);
}
