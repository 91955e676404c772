/* Copies whole rows at indices, which is quicker on the CPU than fetching each element.
 *
 *   in[0]    [outer, size, inner], dense along inner
 *   in[1]    [count] of int64: positions along size, which are clamped into range
 *   out[0]   [outer, count, inner], dense */
#ifndef ND_LOOPS_CPU_ROWS_H
#define ND_LOOPS_CPU_ROWS_H

typedef struct rows_settings {
    int64_t element_size; /* T is not used */
} rows_settings;
#endif

/* An index is a row of the output. */
ND_INLINE void F(copy_row)(const nd_body_tensor *in, const nd_body_tensor *out,
                           const rows_settings *settings, int64_t index) {
    int64_t bytes = out[0].shape[2] * settings->element_size;
    char *to = (char *)out[0].data + index * bytes;
    int64_t position = nd_split_index(&index, out[0].shape[1]);
    int64_t row = nd_clamp_int64(ND_AT(int64_t, in[1], position), 0, in[0].shape[1] - 1);
    int64_t offset = index * in[0].strides[0] + row * in[0].strides[1];
    memcpy(to, (const char *)in[0].data + offset * settings->element_size, (size_t)bytes);
}
