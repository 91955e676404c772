/* A linear map of each pixel's three channels.
 *
 *   in[0]    [pixels, 3]
 *   out[0]   [pixels, 1 or 3], dense */
#ifndef ND_LOOPS_BODIES_COLOUR_MIX_H
#define ND_LOOPS_BODIES_COLOUR_MIX_H

typedef struct colour_matrix {
    int64_t row_count; /* 1 or 3 */
    double rows[3][3];
} colour_matrix;
#endif

ND_INLINE T F(colour_weigh)(const double *weights, T first, T second, T third) {
    return first * (T)weights[0] + second * (T)weights[1] + third * (T)weights[2];
}

ND_INLINE void F(colour_mix)(const nd_body_tensor *in, const nd_body_tensor *out,
                             const colour_matrix *matrix, int64_t pixel) {
    T first = ND_AT(T, in[0], pixel, 0);
    T second = ND_AT(T, in[0], pixel, 1);
    T third = ND_AT(T, in[0], pixel, 2);
    T *mixed = (T *)out[0].data + pixel * matrix->row_count;
    mixed[0] = F(colour_weigh)(matrix->rows[0], first, second, third);
    if (matrix->row_count > 1) {
        mixed[1] = F(colour_weigh)(matrix->rows[1], first, second, third);
        mixed[2] = F(colour_weigh)(matrix->rows[2], first, second, third);
    }
}
