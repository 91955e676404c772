/* ND4J's numbers for the element types, which some ops take among their integers. */
#ifndef ND_OPS_TYPE_CODES_H
#define ND_OPS_TYPE_CODES_H

#include "libnd4j/call.h"

/* The type with this code. Any other code refuses the call. */
nd_dtype nd_dtype_of_code(nd_call *c, int64_t code);

#endif
