/* The cross product of vectors in three dimensions. */
#include "ops/arguments.h"

static void cross(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_value y = nd_input_of_shape(c, 1, ND_SHAPE_OF(x));
    int last = x->rank - 1;
    nd_require(c, x->shape[last] == 3, "x has shape %s, but its last size must be 3",
               ND_SHAPE_TEXT(x));
    nd_value product = nd_new_blank(c, nd_promote(x->dtype, y->dtype), ND_SHAPE_OF(x), NULL);
    for (int component = 0; component < 3; component++) {
        int next = (component + 1) % 3;
        int previous = (component + 2) % 3;
        nd_value ahead = nd_mul(c, nd_select(c, x, last, next), nd_select(c, y, last, previous));
        nd_value behind = nd_mul(c, nd_select(c, x, last, previous), nd_select(c, y, last, next));
        nd_assign(c, nd_select(c, product, last, component), nd_sub(c, ahead, behind));
    }
    nd_return(c, product);
}
ND_OP(cross, .summary = "The cross products of vectors of three elements, along the last axis.",
      .inputs = "x y", .outputs = "product", .types = ND_NUMBERS, .wide = true);
