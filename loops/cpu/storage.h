/* The strips between each stored type and its compute type. Part of strips.c. */

#define STORAGE_STRIPS(dtype, name, stored, compute_dtype, compute) \
    STRIP(nd_widen_##name, 1, stored, nd_##compute, 1)              \
    STRIP(nd_narrow_##name, 1, nd_##compute, stored, 1)
ND_DTYPES(STORAGE_STRIPS)

/* ---- 16-bit floats by hand, since gcc vectorises float16 not at all and bfloat16 badly ---- */

#ifdef __F16C__
typedef uint32_t words __attribute__((vector_size(32)));

/* Of the bits of a float32, giving a bfloat16 in the upper half: for a number, and for NaN. */
#define ROUNDED_TO_BFLOAT16(bits) ((bits) + 0x7fff + ((bits) >> 16 & 1))
#define QUIET(bits) ((bits) | 0x400000)

ND_INLINE __m256 widen_eight_float16(__m128i elements) {
    return _mm256_cvtph_ps(elements);
}

ND_INLINE __m128i narrow_eight_float16(__m256 values) {
    return _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
}

/* Each half of a vector has all eight, and takes its four. */
ND_INLINE __m256 widen_eight_bfloat16(__m128i elements) {
    const words places = {0x01008080, 0x03028080, 0x05048080, 0x07068080,
                          0x09088080, 0x0b0a8080, 0x0d0c8080, 0x0f0e8080};
    return (__m256)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(elements), (__m256i)places);
}

ND_INLINE __m128i narrow_eight_bfloat16(__m256 values) {
    words bits = (words)values;
    __m256 is_nan = _mm256_cmp_ps(values, values, _CMP_UNORD_Q);
    words chosen =
        (words)_mm256_blendv_ps((__m256)ROUNDED_TO_BFLOAT16(bits), (__m256)QUIET(bits), is_nan);
    __m256i halves = (__m256i)(chosen >> 16);
    return _mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

/* A load that spans two recent stores must wait for them, so these are as wide as other strips. */
#ifdef __AVX512F__
typedef uint32_t more_words __attribute__((vector_size(64)));

ND_INLINE void widen_sixteen_float16(float *to, const uint16_t *from) {
    _mm512_storeu_ps(to, _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from)));
}

ND_INLINE void narrow_sixteen_float16(uint16_t *to, const float *from) {
    _mm256_storeu_si256((void *)to,
                        _mm512_cvtps_ph(_mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
}

ND_INLINE void widen_sixteen_bfloat16(float *to, const uint16_t *from) {
    more_words halves = (more_words)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
    _mm512_storeu_ps(to, (__m512)(halves << 16));
}

ND_INLINE void narrow_sixteen_bfloat16(uint16_t *to, const float *from) {
    __m512 values = _mm512_loadu_ps(from);
    more_words bits = (more_words)values;
    __mmask16 is_nan = _mm512_cmp_ps_mask(values, values, _CMP_UNORD_Q);
    more_words chosen = (more_words)_mm512_mask_blend_ps(is_nan, (__m512)ROUNDED_TO_BFLOAT16(bits),
                                                         (__m512)QUIET(bits));
    _mm256_storeu_si256((void *)to, _mm512_cvtepi32_epi16((__m512i)(chosen >> 16)));
}

#define BY_SIXTEENS(function)          \
    for (; i + 16 <= count; i += 16) { \
        function(to + i, from + i);    \
    }
#else
#define BY_SIXTEENS(function)
#endif

#define BY_EIGHTS(name, type, in, result, load, store)                                         \
    ND_INLINE void name##_eights_##type(int count, const chunk *at) {                          \
        const in *from = at->x;                                                                \
        result *to = at->out;                                                                  \
        int i = 0;                                                                             \
        BY_SIXTEENS(name##_sixteen_##type)                                                     \
        for (; i + 8 <= count; i += 8) {                                                       \
            store((void *)(to + i), name##_eight_##type(load((const void *)(from + i))));      \
        }                                                                                      \
        if (i < count) {                                                                       \
            nd_##name##_##type##_strip(count - i, to + i, from + i, NULL, NULL, (nd_pace){0}); \
        }                                                                                      \
    }                                                                                          \
    IN_CHUNKS(name##_by_hand_##type, name##_eights_##type, 1, in, result, true)

BY_EIGHTS(widen, float16, uint16_t, float, _mm_loadu_si128, _mm256_storeu_ps)
BY_EIGHTS(widen, bfloat16, uint16_t, float, _mm_loadu_si128, _mm256_storeu_ps)
BY_EIGHTS(narrow, float16, float, uint16_t, _mm256_loadu_ps, _mm_storeu_si128)
BY_EIGHTS(narrow, bfloat16, float, uint16_t, _mm256_loadu_ps, _mm_storeu_si128)

#define nd_widen_float16_strip widen_by_hand_float16
#define nd_widen_bfloat16_strip widen_by_hand_bfloat16
#define nd_narrow_float16_strip narrow_by_hand_float16
#define nd_narrow_bfloat16_strip narrow_by_hand_bfloat16
#endif
