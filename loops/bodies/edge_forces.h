/* The attraction between neighbours in t-SNE. */
#ifndef ND_LOOPS_BODIES_EDGE_FORCES_H
#define ND_LOOPS_BODIES_EDGE_FORCES_H

typedef struct edge_settings {
    int64_t rows; /* the points that have edges */
} edge_settings;

#endif

/* One point. in: a sparse matrix as int32 row starts, int32 columns and weights; points
 * [count, dimensions]. out: the forces, dense. */
ND_INLINE void F(edge_forces)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const edge_settings *settings, int64_t index) {
    int64_t dimensions = out[0].shape[1];
    T *force = &ND_AT(T, out[0], index);
    for (int64_t axis = 0; axis < dimensions; axis++) {
        force[axis] = 0;
    }
    if (index >= settings->rows) {
        return;
    }
    int64_t end = ND_AT(int32_t, in[0], index + 1);
    for (int64_t edge = ND_AT(int32_t, in[0], index); edge < end; edge++) {
        int64_t other = ND_AT(int32_t, in[1], edge);
        T spread = 1;
        for (int64_t axis = 0; axis < dimensions; axis++) {
            spread += F(square)(ND_AT(T, in[3], index, axis) - ND_AT(T, in[3], other, axis));
        }
        T pull = ND_AT(T, in[2], edge) / spread;
        for (int64_t axis = 0; axis < dimensions; axis++) {
            force[axis] += pull * (ND_AT(T, in[3], index, axis) - ND_AT(T, in[3], other, axis));
        }
    }
}
