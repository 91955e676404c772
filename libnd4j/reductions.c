/* Records reductions. */
#include "libnd4j/compute.h"
#include "libnd4j/recording.h"

static nd_dtype result_type(nd_reducer reducer, nd_dtype dtype) {
    if (reducer == ND_MAXIMUM || reducer == ND_MINIMUM) {
        return dtype;
    }
    if (nd_is_float(dtype)) {
        return nd_compute_type(dtype);
    }
    return nd_dtype_in(dtype, ND_UNSIGNED) ? ND_UINT64 : ND_INT64;
}

nd_value nd_reduce(nd_call *c, nd_reducer reducer, nd_value x, nd_axes axes) {
    nd_dtype dtype = result_type(reducer, x->dtype);
    int64_t shape[ND_MAX_RANK];
    int64_t count = 1;
    for (int axis = 0; axis < x->rank; axis++) {
        shape[axis] = axes & ND_AXIS(axis) ? 1 : x->shape[axis];
        count *= shape[axis];
    }
    if (count == x->count) {
        return nd_reshape(c, nd_cast(c, x, dtype), x->rank, shape);
    }
    if (x->count == 0) {
        nd_require(c, reducer == ND_SUM || reducer == ND_PRODUCT,
                   "there is no %s of no elements (shape %s)",
                   reducer == ND_MAXIMUM ? "maximum" : "minimum", ND_SHAPE_TEXT(x));
        return nd_full(c, nd_integer(c, reducer == ND_PRODUCT), dtype, x->rank, shape);
    }
    int order[ND_MAX_RANK];
    nd_order_axes(ND_SHAPE_OF(x), x->strides, order);
    /* A count that fits is made in 32 bits, of which a vector holds twice as many. */
    bool counts = reducer == ND_SUM && x->dtype == ND_BOOL && x->count / count <= INT32_MAX;
    nd_value result = nd_new(c, counts ? ND_INT32 : dtype, x->rank, shape, order);
    nd_node pattern = {.kind = ND_NODE_REDUCE,
                       .device = c->device,
                       .reducer = reducer,
                       .compute = nd_compute_type(result->dtype),
                       .output_count = 1,
                       .count = 2};
    nd_record(c, &pattern, (const nd_value[]){result, x});
    return nd_cast(c, result, dtype);
}
