/* Ops that make an array of one value. */
#include "ops/shape/sizes.h"
#include "ops/type_codes.h"

#include <float.h>

static void return_like_input(nd_call *c, nd_value value, nd_dtype dtype) {
    nd_value x = c->in[0];
    int rank = nd_is_rankless(x) ? ND_EMPTY_RANK : x->rank;
    nd_return_in_order(c, nd_full(c, value, dtype, rank, x->shape), nd_order_of(x));
}

static void zeros_as(nd_call *c) {
    return_like_input(c, nd_integer(c, 0), nd_dtype_or(c, 0, c->in[0]->dtype));
}
ND_OP(zeros_as, .synonyms = "zeros_like zeroslike", .summary = "Zeros in the shape of an array.",
      .inputs = "input", .outputs = "output", .dtypes = "[type]");

static void ones_as(nd_call *c) {
    return_like_input(c, nd_integer(c, 1), nd_dtype_or(c, 0, c->in[0]->dtype));
}
ND_OP(ones_as, .summary = "Ones in the shape of an array.", .inputs = "input", .outputs = "output",
      .dtypes = "[type]");

/* The first real, integer or flag, and the type that it has unless one is asked for. */
static nd_value value_argument(nd_call *c, nd_dtype *dtype) {
    const nd_arguments *given = c->arguments;
    if (given->real_count == 0 && given->integer_count > 0) {
        *dtype = ND_INT32;
        return nd_integer(c, given->integers[0]);
    }
    if (given->real_count == 0 && given->flag_count > 0) {
        *dtype = ND_BOOL;
        return nd_integer(c, given->flags[0]);
    }
    *dtype = ND_FLOAT32;
    return nd_real(c, nd_real_argument(c, 0));
}

static void fill_as(nd_call *c) {
    nd_dtype unused = ND_FLOAT32;
    nd_value value = c->input_count > 1 ? nd_single_input(c, 1) : value_argument(c, &unused);
    return_like_input(c, value, c->in[0]->dtype);
}
ND_OP(fill_as, .synonyms = "fill_like filllike", .summary = "One value in the shape of an array.",
      .inputs = "input [value]", .outputs = "output", .integers = "[value]", .reals = "[value]",
      .flags = "[value]", .in_place = true);

static void fill(nd_call *c) {
    nd_sizes sizes = nd_sizes_from(c, nd_integers_of(c, 0));
    nd_dtype dtype = c->in[c->input_count - 1]->dtype;
    nd_value value = c->input_count > 1 ? nd_single_input(c, 1) : value_argument(c, &dtype);
    nd_return(c, nd_full(c, value, nd_result_type(c, dtype), ND_SHAPE_OF(&sizes)));
}
ND_OP(fill, .summary = "One value in a given shape.", .inputs = "shape [value]",
      .outputs = "output", .integers = "[value]", .reals = "[value]", .flags = "[value]");

static void create(nd_call *c) {
    nd_sizes sizes = nd_sizes_from(c, nd_integers_of(c, 0));
    nd_dtype dtype = c->arguments->integer_count > 1
                         ? nd_dtype_of_code(c, nd_integer_argument(c, 1))
                         : nd_dtype_or(c, 0, ND_FLOAT32);
    nd_return_in_order(c, nd_full(c, nd_integer(c, 0), dtype, ND_SHAPE_OF(&sizes)),
                       nd_order_argument(c, 0));
}
ND_OP(create, .summary = "Zeros in a given shape, order and type.", .inputs = "shape",
      .outputs = "output", .integers = "order [type_code]", .dtypes = "[type]");

/* As in ND4J, the least is the least positive normal number, except in bfloat16. */
static double float_limit(nd_dtype dtype, bool greatest) {
    static const double limits[ND_DTYPE_COUNT][2] = {[ND_FLOAT16] = {0x1p-14, 0x1.ffcp15},
                                                     [ND_BFLOAT16] = {-0x1.fep127, 0x1.fep127},
                                                     [ND_FLOAT32] = {FLT_MIN, FLT_MAX},
                                                     [ND_FLOAT64] = {DBL_MIN, DBL_MAX}};
    return limits[dtype][greatest];
}

static int64_t integer_limit(nd_dtype dtype, bool greatest) {
    if (dtype == ND_BOOL || nd_dtype_in(dtype, ND_UNSIGNED)) {
        return greatest ? -1 : 0; /* all bits, once it is converted */
    }
    int64_t most = INT64_MAX >> (64 - 8 * nd_dtype_size(dtype));
    return greatest ? most : -most - 1;
}

static void min_max_datatype(nd_call *c) {
    nd_dtype dtype = nd_dtype_of_code(c, nd_integer_argument(c, 0));
    bool greatest = nd_integer_within(c, 1, 0, 1) == 1;
    nd_value limit = nd_is_float(dtype) ? nd_real(c, float_limit(dtype, greatest))
                                        : nd_integer(c, integer_limit(dtype, greatest));
    nd_return(c, nd_cast(c, limit, dtype));
}
ND_OP(min_max_datatype,
      .summary = "A type's greatest value or its least, which for floats other than bfloat16 is "
                 "the least positive normal one.",
      .outputs = "limit", .integers = "type_code is_greatest");
