/* The summary of an array that ND4J's inspectArray() and its profiler show. */
#include "ops/indexing/indices.h"
#include "ops/reduce/statistics.h"

static nd_value count_of(nd_call *c, nd_value condition) {
    return nd_sum(c, nd_cast(c, condition, ND_INT64), ND_AXIS(0));
}

static void inspect(nd_call *c) {
    nd_value x = nd_cast(c, nd_vector_of(c, c->in[0]), ND_FLOAT64);
    nd_value zero = nd_real(c, 0);
    const nd_value facts[] = {
        nd_reduce_or(c, ND_MINIMUM, x, ND_AXIS(0), 0),
        nd_reduce_or(c, ND_MAXIMUM, x, ND_AXIS(0), 0),
        nd_mean(c, x, ND_AXIS(0)),
        nd_standard_deviation(c, x, ND_AXIS(0), false),
        count_of(c, nd_less(c, zero, x)),
        count_of(c, nd_less(c, x, zero)),
        count_of(c, nd_equal(c, x, zero)),
        count_of(c, nd_unary(c, ND_F_IS_INF, x)),
        count_of(c, nd_unary(c, ND_F_IS_NAN, x)),
    };
    const int64_t count = sizeof facts / sizeof(nd_value);
    nd_value summary = nd_new_blank(c, ND_FLOAT64, ND_SHAPE(count), NULL);
    for (int64_t fact = 0; fact < count; fact++) {
        nd_assign(c, nd_slice(c, summary, 0, fact, 1, 1), facts[fact]);
    }
    nd_return(c, summary);
}
ND_OP(inspect,
      .summary = "The minimum, maximum, mean and uncorrected standard deviation, then how many "
                 "elements are positive, negative, zero, infinite and NaN.",
      .inputs = "input", .outputs = "summary");
