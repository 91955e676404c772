/* Includes the file ND_BODY_FILE once for each type: float32 and float64, and where
 * ND_BODY_INTEGERS is defined, int32, int64 and uint64 too. It has T, F(name), WIDTH and UNSIGNED
 * as in loops/formulas/instances.h, and
 *   TOTAL           the type that long sums of T are kept in
 *   F_TOTAL(name)   the function `name` for that type */
#include "loops/bodies/tensor.h"
#include "loops/formulas/instances.h"

#define T ND_PASTE(nd_, TYPE_NAME)
#define F(name) ND_PASTE(nd_##name##_, TYPE_NAME)
#define TOTAL ND_PASTE(nd_, TOTAL_NAME)
#define F_TOTAL(name) ND_PASTE(nd_##name##_, TOTAL_NAME)
#define UNSIGNED ND_PASTE(ND_PASTE(uint, WIDTH), _t)

/* NOLINTBEGIN(readability-duplicate-include) */
#ifdef __CUDACC_RTC__
#define TYPE_NAME ND_BODY_TYPE
#define TOTAL_NAME ND_BODY_TOTAL
#define WIDTH ND_BODY_WIDTH
#include ND_BODY_FILE
#else

#define TOTAL_NAME float64
#define TYPE_NAME float32
#define WIDTH 32
#include ND_BODY_FILE
#undef TYPE_NAME
#undef WIDTH

#define TYPE_NAME float64
#define WIDTH 64
#include ND_BODY_FILE
#undef TYPE_NAME
#undef TOTAL_NAME

#ifdef ND_BODY_INTEGERS
#define TOTAL_NAME TYPE_NAME
#define TYPE_NAME int64
#include ND_BODY_FILE
#undef TYPE_NAME

#define TYPE_NAME uint64
#include ND_BODY_FILE
#undef TYPE_NAME
#undef WIDTH

#define TYPE_NAME int32
#define WIDTH 32
#include ND_BODY_FILE
#endif

#endif
/* NOLINTEND(readability-duplicate-include) */

#undef TYPE_NAME
#undef TOTAL_NAME
#undef WIDTH
#undef T
#undef F
#undef TOTAL
#undef F_TOTAL
#undef UNSIGNED
