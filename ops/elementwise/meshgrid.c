/* Grids of coordinates. */
#include "ops/arguments.h"

static void meshgrid(nd_call *c) {
    int rank = c->input_count;
    nd_require(c, rank <= ND_MAX_RANK, "%d inputs came, but it takes at most %d", rank,
               ND_MAX_RANK);
    bool swaps = rank > 1 && nd_integer_or(c, 0, 1) != 0;
    int axes[ND_MAX_RANK];
    int64_t grid[ND_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        axes[i] = swaps && i < 2 ? 1 - i : i;
        grid[axes[i]] = c->in[i]->count;
    }
    for (int i = 0; i < rank; i++) {
        int64_t line[ND_MAX_RANK];
        for (int axis = 0; axis < rank; axis++) {
            line[axis] = axis == axes[i] ? grid[axis] : 1;
        }
        nd_return(c, nd_broadcast(c, nd_reshape(c, c->in[i], rank, line), rank, grid));
    }
}
ND_OP(meshgrid,
      .summary = "Each list of coordinates repeated over their grid. The first two axes are "
                 "swapped unless cartesian is 0.",
      .inputs = "coordinates...", .outputs = "grids...", .integers = "[cartesian]");
