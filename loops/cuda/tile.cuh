/* Walks a map whose operands disagree on the fastest axis, in square tiles of the last two axes.
 *
 * The operands in ND_TRANSPOSED are read and written at the mirror image of each thread's points,
 * which is coalesced for them. Their elements change threads through shared memory. */
#include "loops/cuda/points.cuh"

constexpr int rows_at_once = ND_THREADS / ND_SIDE;
static_assert(ND_VECTOR == 1 && rows_at_once * ND_GROUPS == ND_SIDE, "the lanes must cover a tile");

struct nd_tile : nd_points {
    nd_points mirrored;
};

/* Rows are one element too long, which spreads a column over the banks. */
__shared__ uint64_t exchange[(ND_SIDE * (ND_SIDE + 1) * ND_TRANSPOSED_SIZE + 7) / 8];

template <class Element> ND_INLINE nd_lanes<Element> nd_transpose(nd_lanes<Element> elements) {
    auto tile = (Element(*)[ND_SIDE + 1]) exchange;
    unsigned row = threadIdx.x / ND_SIDE;
    unsigned column = threadIdx.x % ND_SIDE;
    __syncthreads();
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        tile[row + group * rows_at_once][column] = elements.at[group];
    }
    __syncthreads();
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        elements.at[group] = tile[column][row + group * rows_at_once];
    }
    return elements;
}

template <int operand, class Element> ND_INLINE nd_lanes<Element> nd_load(const nd_tile &tile) {
    if constexpr ((ND_TRANSPOSED >> operand) & 1) {
        return nd_transpose(nd_load<operand, Element>(tile.mirrored));
    } else {
        return nd_load<operand, Element>((const nd_points &)tile);
    }
}

template <int operand, class Element>
ND_INLINE void nd_store(const nd_tile &tile, const nd_lanes<Element> &elements) {
    if constexpr ((ND_TRANSPOSED >> operand) & 1) {
        nd_store<operand>(tile.mirrored, nd_transpose(elements));
    } else {
        nd_store<operand>((const nd_points &)tile, elements);
    }
}

ND_INLINE void nd_program(const nd_tile &points);

ND_INLINE void nd_hold(nd_points &points, int group, nd_place plane, nd_count row,
                       nd_count column) {
    const nd_axis &rows = points.parameters.axes[ND_RANK - 2];
    const nd_axis &columns = points.parameters.axes[ND_RANK - 1];
    points.live[group] = row < (nd_count)rows.size && column < (nd_count)columns.size;
    points.places[group] = nd_move(nd_move(plane, rows, row), columns, column);
}

extern "C" __global__ void __launch_bounds__(ND_THREADS)
    nd_tiled_map(const nd_parameters parameters) {
    unsigned tiles_down = (unsigned)((parameters.axes[ND_RANK - 2].size + ND_SIDE - 1) / ND_SIDE);
    unsigned tiles_across = (unsigned)((parameters.axes[ND_RANK - 1].size + ND_SIDE - 1) / ND_SIDE);
    unsigned band = blockIdx.x / tiles_across;
    nd_count left = (nd_count)(blockIdx.x % tiles_across) * ND_SIDE;
    nd_count top = (nd_count)(ND_RANK == 2 ? band : band % tiles_down) * ND_SIDE;
    nd_place plane = nd_locate<0, ND_RANK - 2>(parameters, {}, band / tiles_down);

    nd_tile tile = {{parameters}, {parameters}};
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        unsigned slow = threadIdx.x / ND_SIDE + group * rows_at_once;
        unsigned fast = threadIdx.x % ND_SIDE;
        nd_hold(tile, group, plane, top + slow, left + fast);
        nd_hold(tile.mirrored, group, plane, top + fast, left + slow);
    }
    nd_program(tile);
}
