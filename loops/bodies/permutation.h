/* Applies the row swaps of an LU factorisation, one matrix for each index. The input is int32
 * [batch,swaps,1] and counts from 1. The output is int32 [batch,rows,1]: where each row came from.
 * A swap that is out of range is skipped. */
#ifndef ND_LOOPS_BODIES_PERMUTATION_H
#define ND_LOOPS_BODIES_PERMUTATION_H
typedef struct permutation_settings {
    int64_t rows;
} permutation_settings;
#endif

ND_INLINE void F(permutation)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const permutation_settings *settings, int64_t index) {
    for (int64_t row = 0; row < settings->rows; row++) {
        ND_AT(int32_t, out[0], index, row) = (int32_t)row;
    }
    for (int64_t row = 0; row < in[0].shape[1]; row++) {
        int64_t other = (int64_t)ND_AT(int32_t, in[0], index, row) - 1;
        if (other >= 0 && other < settings->rows) {
            int32_t source = ND_AT(int32_t, out[0], index, other);
            ND_AT(int32_t, out[0], index, other) = ND_AT(int32_t, out[0], index, row);
            ND_AT(int32_t, out[0], index, row) = source;
        }
    }
}
