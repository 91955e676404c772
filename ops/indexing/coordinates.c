/* Checks coordinates, and turns them into positions. */
#include "ops/indexing/coordinates.h"

nd_coordinates nd_coordinates_input(nd_call *c, int input, nd_value x) {
    nd_input_of_type(c, input, ND_NUMBERS);
    nd_value lists = nd_cast(c, nd_input_of_rank(c, input, 1, ND_MAX_RANK), ND_INT64);
    int last = lists->rank - 1;
    nd_require(c, lists->shape[last] <= x->rank,
               "%s have shape %s, but their last size must be at most the rank of shape %s",
               nd_input_name(c, input), ND_SHAPE_TEXT(lists), ND_SHAPE_TEXT(x));
    int leading = (int)lists->shape[last];
    nd_value positions = nd_full(c, nd_integer(c, 0), ND_INT64, last, lists->shape);
    for (int axis = 0; axis < leading; axis++) {
        nd_value coordinate = nd_select(c, lists, last, axis);
        nd_require_indices(c, nd_input_name(c, input), coordinate, 0, x->shape[axis] - 1);
        positions = nd_add(c, nd_mul(c, positions, nd_integer(c, x->shape[axis])), coordinate);
    }
    return (nd_coordinates){leading, positions,
                            nd_replace_axes(c, x, 0, leading, ND_SHAPE_OF(positions))};
}
