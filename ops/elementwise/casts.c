/* Conversions between element types. */
#include "ops/arguments.h"
#include "ops/type_codes.h"

static nd_dtype target_type(nd_call *c) {
    if (c->arguments->integer_count == 0 && c->arguments->dtype_count > 0) {
        return c->arguments->dtypes[0];
    }
    if (c->arguments->integer_count == 0 && nd_given_output(c, 0) != NULL) {
        return nd_given_output(c, 0)->dtype;
    }
    return nd_dtype_of_code(c, nd_integer_argument(c, 0));
}

static void cast(nd_call *c) {
    nd_return(c, nd_cast(c, c->in[0], target_type(c)));
}
ND_OP(cast, .synonyms = "Cast",
      .summary = "The input in another type, given as ND4J's code or as a type.", .inputs = "input",
      .outputs = "output", .integers = "[type_code]", .dtypes = "[type]");

static void convert(nd_call *c) {
    nd_return(c, nd_cast(c, c->in[0], *(const nd_dtype *)c->op->data));
}

#define CONVERSION(op_name, dtype, text)                                             \
    {                                                                                \
        .name = (op_name), .run = convert, .data = &(const nd_dtype){dtype},         \
        .summary = "The input as " text ".", .inputs = "input", .outputs = "output", \
        .in_place = true                                                             \
    }

static const nd_op conversions[] = {
    CONVERSION("to_double", ND_FLOAT64, "float64"),
    CONVERSION("to_float32", ND_FLOAT32, "float32"),
    CONVERSION("to_float16", ND_FLOAT16, "float16"),
    CONVERSION("to_int32", ND_INT32, "int32"),
    CONVERSION("to_int64", ND_INT64, "int64"),
    CONVERSION("to_uint32", ND_UINT32, "uint32"),
    CONVERSION("to_uint64", ND_UINT64, "uint64"),
};
ND_OP_TABLE(conversions);
