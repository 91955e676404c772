/* Conversions between types, without branches, for both devices.
 *
 *   nd_widen_S    an element of storage type S to its compute type, exactly
 *   nd_narrow_S   back again: floats round to nearest even, integers wrap
 *   nd_C_to_D     compute type C to compute type D: floats truncate, saturate and take NaN to 0 */
#ifndef ND_LOOPS_FORMULAS_CONVERSIONS_H
#define ND_LOOPS_FORMULAS_CONVERSIONS_H

#include "loops/formulas/prelude.h"

#define ND_PLAIN_STORAGE(name, stored, computed)         \
    ND_INLINE computed nd_widen_##name(stored element) { \
        return (computed)element;                        \
    }                                                    \
    ND_INLINE stored nd_narrow_##name(computed value) {  \
        return (stored)value;                            \
    }

ND_PLAIN_STORAGE(int8, int8_t, int32_t)
ND_PLAIN_STORAGE(uint8, uint8_t, int32_t)
ND_PLAIN_STORAGE(int16, int16_t, int32_t)
ND_PLAIN_STORAGE(uint16, uint16_t, int32_t)
ND_PLAIN_STORAGE(int32, int32_t, int32_t)
ND_PLAIN_STORAGE(uint32, uint32_t, int64_t)
ND_PLAIN_STORAGE(int64, int64_t, int64_t)
ND_PLAIN_STORAGE(uint64, uint64_t, uint64_t)
ND_PLAIN_STORAGE(float32, float, float)
ND_PLAIN_STORAGE(float64, double, double)

ND_INLINE int32_t nd_widen_boolean(uint8_t element) {
    return element != 0;
}

ND_INLINE uint8_t nd_narrow_boolean(int32_t value) {
    return value != 0;
}

ND_INLINE float nd_widen_bfloat16(uint16_t element) {
    return nd_from_bits_float32((uint32_t)element << 16);
}

ND_INLINE uint16_t nd_narrow_bfloat16(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(pair) : "f"(value));
    return (uint16_t)pair;
#else
    uint32_t bits = nd_bits_float32(value);
    uint32_t rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    uint32_t quiet_nan = bits | 0x400000U;
    return (uint16_t)((value != value ? quiet_nan : rounded) >> 16);
#endif
}

#ifdef __CUDACC_RTC__
ND_INLINE float nd_widen_float16(uint16_t element) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(element));
    return value;
}

ND_INLINE uint16_t nd_narrow_float16(float value) {
    uint16_t element;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(element) : "f"(value));
    return element;
}
#else
ND_INLINE float nd_widen_float16(uint16_t element) {
    uint32_t sign = (uint32_t)(element & 0x8000U) << 16;
    uint32_t magnitude = element & 0x7fffU;
    uint32_t rebias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
    uint32_t normal = (magnitude << 13) + rebias;
    uint32_t subnormal = nd_bits_float32((float)(int32_t)magnitude * 0x1p-24F);
    return nd_from_bits_float32(sign | (magnitude < 0x400U ? subnormal : normal));
}

ND_INLINE uint16_t nd_narrow_float16(float value) {
    uint32_t bits = nd_bits_float32(value);
    uint32_t magnitude = bits & 0x7fffffffU;
    /* The last bit of a number near 0.5 is worth 2^-24, so the addition does the rounding. */
    uint32_t subnormal = nd_bits_float32(nd_from_bits_float32(magnitude) + 0.5F) - 0x3f000000U;
    uint32_t normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    uint32_t finite = magnitude < 0x38800000U ? subnormal : normal;
    uint32_t special = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    return (uint16_t)(((bits >> 16) & 0x8000U) | (magnitude >= 0x47800000U ? special : finite));
}
#endif

#define ND_PLAIN_CAST(from, to)                              \
    ND_INLINE nd_##to nd_##from##_to_##to(nd_##from value) { \
        return (nd_##to)value;                               \
    }

#define ND_INTEGER_CASTS(from)   \
    ND_PLAIN_CAST(from, int32)   \
    ND_PLAIN_CAST(from, int64)   \
    ND_PLAIN_CAST(from, uint64)  \
    ND_PLAIN_CAST(from, float32) \
    ND_PLAIN_CAST(from, float64)

ND_INTEGER_CASTS(int32)
ND_INTEGER_CASTS(int64)
ND_INTEGER_CASTS(uint64)

/* `limit` is one more than `most`, a power of two that both float types hold exactly. */
#define ND_SATURATING_CAST(from, to, limit, most)                                    \
    ND_INLINE nd_##to nd_##from##_to_##to(nd_##from value) {                         \
        nd_##from above = value > -(nd_##from)(limit) ? value : -(nd_##from)(limit); \
        nd_##to inside = (nd_##to)(value < (nd_##from)(limit) ? above : 0);          \
        return value >= (nd_##from)(limit) ? (most) : inside;                        \
    }

/* A negative value wraps, as it does on its way to the narrower unsigned types. */
#define ND_REAL_CASTS(from)                                                         \
    ND_PLAIN_CAST(from, float32)                                                    \
    ND_PLAIN_CAST(from, float64)                                                    \
    ND_SATURATING_CAST(from, int32, 2147483648.0, 2147483647)                       \
    ND_SATURATING_CAST(from, int64, 9223372036854775808.0, 9223372036854775807LL)   \
    ND_INLINE uint64_t nd_##from##_to_uint64(nd_##from value) {                     \
        if (value >= (nd_##from)18446744073709551616.0) {                           \
            return ~0ULL;                                                           \
        }                                                                           \
        return value > 0 ? (uint64_t)value : (uint64_t)nd_##from##_to_int64(value); \
    }

ND_REAL_CASTS(float32)
ND_REAL_CASTS(float64)

#endif
