/* Multiplies each pixel's three channels by a matrix. */
#ifndef ND_LOOPS_BODIES_COLOUR_MIX_H
#define ND_LOOPS_BODIES_COLOUR_MIX_H

enum {
    COLOURS = 3
};

typedef struct colour_matrix {
    int64_t row_count; /* 1 or 3 */
    double rows[COLOURS][COLOURS];
} colour_matrix;

#endif

ND_INLINE T F(weigh_colours)(const double *weights, T first, T second, T third) {
    return (T)weights[0] * first + (T)weights[1] * second + (T)weights[2] * third;
}

/* in: [outer, 3, inner]. out: [outer, rows, inner]. */
ND_INLINE void F(mix_colours)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const colour_matrix *matrix, int64_t index) {
    int64_t place = in[0].shape[2] > 1 ? nd_split_index(&index, in[0].shape[2]) : 0;
    T first = ND_AT(T, in[0], index, 0, place);
    T second = ND_AT(T, in[0], index, 1, place);
    T third = ND_AT(T, in[0], index, 2, place);
    ND_AT(T, out[0], index, 0, place) = F(weigh_colours)(matrix->rows[0], first, second, third);
    if (matrix->row_count == COLOURS) {
        ND_AT(T, out[0], index, 1, place) = F(weigh_colours)(matrix->rows[1], first, second, third);
        ND_AT(T, out[0], index, 2, place) = F(weigh_colours)(matrix->rows[2], first, second, third);
    }
}
