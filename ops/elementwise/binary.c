/* Arithmetic, comparisons, logic and bit operations on two arrays that broadcast together. A
 * comparison gives bools, and any other result has the type of the first array. */
#include "libnd4j/bodies.h"
#include "ops/arguments.h"
#include "ops/elementwise/broadcasting.h"
#include "ops/numbered/pairs.h"

#define ND_BODY_FILE "loops/bodies/shift.h"
#include "loops/bodies/instances.h"

ND_VECTOR_BODY(shift_bits, shift_settings);

/* A formula, perhaps of y and x, or else a function of several steps. */
typedef struct operation {
    nd_formula formula;
    bool reversed;
    nd_pair_function *steps;
} operation;

static nd_value apply(nd_call *c, nd_value x, nd_value y) {
    const operation *row = c->op->data;
    if (row->steps != NULL) {
        return row->steps(c, x, y);
    }
    return nd_binary(c, row->formula, row->reversed ? y : x, row->reversed ? x : y);
}

/* To ND4J a 1 x 1 matrix is a scalar, which leaves a vector a vector. */
static nd_value operand(nd_call *c, int index) {
    nd_value input = c->in[index];
    nd_value other = c->in[1 - index];
    bool is_scalar = input->rank == 2 && input->count == 1 && other->rank == 1 && other->count > 1;
    return is_scalar ? nd_reshape(c, input, 0, NULL) : input;
}

static void run_converting(nd_call *c) {
    nd_value z = apply(c, operand(c, 0), operand(c, 1));
    nd_return(c, nd_given_output(c, 0) != NULL ? z : nd_cast(c, z, c->in[0]->dtype));
}

static void run_arithmetic(nd_call *c) {
    c->keeps_fractions = nd_is_float(c->in[0]->dtype);
    run_converting(c);
}

static void run_bitwise(nd_call *c) {
    nd_value y = nd_input_of_type(c, 1, c->op->types);
    nd_return(c, apply(c, c->in[0], nd_cast(c, y, c->in[0]->dtype)));
}

static void run_comparison(nd_call *c) {
    nd_return(c, apply(c, c->in[0], c->in[1]));
}

static nd_value only_element(nd_call *c, int index) {
    nd_value input = c->in[index];
    nd_require(c, input->count == 1, "%s has shape %s, but must have one element",
               nd_input_name(c, index), ND_SHAPE_TEXT(input));
    return nd_reshape(c, input, 0, NULL);
}

static void run_scalar_comparison(nd_call *c) {
    nd_value x = only_element(c, 0);
    nd_return(c, apply(c, x, only_element(c, 1)));
}

static nd_value replacement(nd_call *c, nd_value x, nd_value y) {
    return nd_broadcast_with(c, y, x);
}

static nd_value quotient_or_zero(nd_call *c, nd_value x, nd_value y) {
    return nd_where(c, y, nd_div(c, x, y), nd_integer(c, 0));
}

static nd_value truncated_quotient(nd_call *c, nd_value x, nd_value y) {
    return nd_unary(c, ND_F_TRUNC, nd_div(c, nd_widen(c, x), nd_widen(c, y)));
}

static nd_value squared_difference(nd_call *c, nd_value x, nd_value y) {
    return nd_unary(c, ND_F_SQUARE, nd_sub(c, nd_widen(c, x), nd_widen(c, y)));
}

static nd_value modulus(nd_call *c, nd_value x, nd_value y) {
    return nd_binary(c, nd_is_float(x->dtype) ? ND_F_FLOOR_MOD : ND_F_FMOD, x, y);
}

static nd_value reversed_whole_modulus(nd_call *c, nd_value x, nd_value y) {
    return nd_binary(c, ND_F_FMOD, nd_unary(c, ND_F_TRUNC, y), nd_unary(c, ND_F_TRUNC, x));
}

/* The same bits with no sign, which would otherwise spread when a narrow type is widened. */
static nd_value as_unsigned(nd_call *c, nd_value x) {
    static const nd_dtype by_size[] = {
        [1] = ND_UINT8, [2] = ND_UINT16, [4] = ND_UINT32, [8] = ND_UINT64};
    return nd_cast(c, x, by_size[nd_dtype_size(x->dtype)]);
}

static nd_value rotated_by_maps(nd_call *c, nd_value x, nd_value y) {
    int64_t width = 8 * (int64_t)nd_dtype_size(x->dtype);
    /* uint32 would be computed in 64 bits. */
    nd_value bits = width == 32 ? nd_cast(c, x, ND_INT32) : as_unsigned(c, x);
    nd_value count =
        nd_binary(c, ND_F_BIT_AND, nd_cast(c, y, bits->dtype), nd_integer(c, width - 1));
    nd_value high = nd_binary(c, ND_F_SHIFT_LEFT, bits, count);
    nd_value low =
        nd_binary(c, ND_F_SHIFT_RIGHT_LOGICAL, bits, nd_sub(c, nd_integer(c, width), count));
    return nd_cast(c, nd_binary(c, ND_F_BIT_OR, high, low), x->dtype);
}

static nd_value shifted(nd_call *c, nd_value x, nd_value y, shift_settings how) {
    bool in_step = x->count > 0 && nd_has_order(ND_SHAPE_OF(x), x->strides, 'c') &&
                   y->count == x->count && y->rank == x->rank &&
                   nd_broadcast_with(c, x, y)->count == x->count;
    if (x->dtype != ND_UINT32 || !in_step) {
        return how.cyclic ? rotated_by_maps(c, x, how.leftward ? y : nd_unary(c, ND_F_NEGATE, y))
                          : nd_binary(c, how.leftward ? ND_F_SHIFT_LEFT : ND_F_SHIFT_RIGHT, x, y);
    }
    nd_value words = nd_reshape(c, x, ND_SHAPE(x->count));
    nd_value counts = nd_reshape(c, y, ND_SHAPE(x->count));
    nd_value result = nd_new(c, x->dtype, ND_SHAPE(x->count), NULL);
    /* The body takes only its width from the type. */
    nd_run_body(c, &shift_bits_body, (nd_body_work){ND_FLOAT32, x->count, 4}, &how,
                ND_OPERANDS(words, counts), ND_OPERANDS(result));
    return nd_reshape(c, result, ND_SHAPE_OF(x));
}

static nd_value shifted_left(nd_call *c, nd_value x, nd_value y) {
    return shifted(c, x, y, (shift_settings){.leftward = true});
}

static nd_value shifted_right(nd_call *c, nd_value x, nd_value y) {
    return shifted(c, x, y, (shift_settings){.leftward = false});
}

static nd_value rotated_left(nd_call *c, nd_value x, nd_value y) {
    return shifted(c, x, y, (shift_settings){.leftward = true, .cyclic = true});
}

static nd_value rotated_right(nd_call *c, nd_value x, nd_value y) {
    return shifted(c, x, y, (shift_settings){.cyclic = true});
}

#define FORMULA(name) (&(const operation){.formula = ND_F_##name})
#define REVERSED(name) (&(const operation){.formula = ND_F_##name, .reversed = true})
#define STEPS(function) (&(const operation){.steps = (function)})

#define OPERATION(op_name, other_names, how, text, ...)                                 \
    {                                                                                   \
        .name = (op_name), .synonyms = (other_names), .data = (how), .summary = (text), \
        .inputs = "x y", .outputs = "z", __VA_ARGS__                                    \
    }
#define ARITHMETIC(...) OPERATION(__VA_ARGS__, .run = run_arithmetic)
#define ON_FLOATS(...) OPERATION(__VA_ARGS__, .run = run_arithmetic, .types = ND_FLOATS)
#define BITWISE(...) OPERATION(__VA_ARGS__, .run = run_bitwise, .types = ND_INTEGERS)
#define COMPARISON(...) OPERATION(__VA_ARGS__, .run = run_comparison)
#define OF_SCALARS(...) OPERATION(__VA_ARGS__, .run = run_scalar_comparison, .in_place = true)

static const nd_op operations[] = {
    ARITHMETIC("add", NULL, FORMULA(ADD), "x + y."),
    ARITHMETIC("subtract", "Sub sub", FORMULA(SUBTRACT), "x - y."),
    ARITHMETIC("reversesubtract", "RSub", REVERSED(SUBTRACT), "y - x."),
    ARITHMETIC("squaredsubtract", "squareddifference", STEPS(squared_difference), "(x - y)^2."),
    ARITHMETIC("multiply", "Mul", FORMULA(MULTIPLY), "x * y."),
    ARITHMETIC("divide", "Div", FORMULA(DIVIDE), "x / y. Integers round toward zero."),
    ARITHMETIC("reversedivide", "RDiv", REVERSED(DIVIDE), "y / x. Integers round toward zero."),
    ARITHMETIC("divide_no_nan", NULL, STEPS(quotient_or_zero), "x / y, and 0 where y is 0."),
    ARITHMETIC("floordiv", NULL, FORMULA(FLOOR_DIVIDE), "x / y, rounded down."),
    ARITHMETIC("truncatediv", NULL, STEPS(truncated_quotient), "x / y, rounded toward zero."),
    ARITHMETIC("floormod", NULL, FORMULA(FLOOR_MOD), "The remainder of x / y, with the sign of y."),
    ARITHMETIC("mod", NULL, STEPS(modulus),
               "The remainder of x / y, with the sign of y for floats and of x for integers."),
    ARITHMETIC("reversemod", NULL, STEPS(reversed_whole_modulus),
               "The remainder of trunc(y) / trunc(x), with the sign of y."),
    ARITHMETIC("Pow", NULL, STEPS(nd_power), "x to the power y."),
    ARITHMETIC("maximum", NULL, FORMULA(MAXIMUM), "The greater of x and y, or NaN if either is."),
    ARITHMETIC("minimum", NULL, FORMULA(MINIMUM), "The lesser of x and y, or NaN if either is."),
    OPERATION("assign", "copy set", STEPS(replacement),
              "y, in the type of x and the shape of both.", .run = run_converting),
    ARITHMETIC("boolean_and", NULL, FORMULA(AND), "Whether both x and y are true."),
    ARITHMETIC("boolean_or", NULL, FORMULA(OR), "Whether x or y is true."),
    ARITHMETIC("boolean_xor", NULL, FORMULA(XOR), "Whether just one of x and y is true."),

    ON_FLOATS("realdiv", "RealDiv", FORMULA(DIVIDE), "x / y, of floats."),
    ON_FLOATS("tf_atan2", NULL, FORMULA(ATAN2),
              "The angle of the point with ordinate x and abscissa y."),

    BITWISE("bitwise_and", NULL, FORMULA(BIT_AND), "The bits that are set in both x and y."),
    BITWISE("bitwise_or", NULL, FORMULA(BIT_OR), "The bits that are set in x or y."),
    BITWISE("bitwise_xor", NULL, FORMULA(BIT_XOR), "The bits in which x and y differ."),
    BITWISE("shift_bits", NULL, STEPS(shifted_left), "x shifted left by y bits."),
    BITWISE("rshift_bits", NULL, STEPS(shifted_right), "x shifted right by y bits, with its sign."),
    BITWISE("cyclic_shift_bits", NULL, STEPS(rotated_left), "x rotated left by y bits."),
    BITWISE("cyclic_rshift_bits", NULL, STEPS(rotated_right), "x rotated right by y bits."),

    COMPARISON("equals", "equal", FORMULA(EQUAL), "x == y."),
    COMPARISON("not_equals", NULL, FORMULA(NOT_EQUAL), "x != y."),
    COMPARISON("less", NULL, FORMULA(LESS), "x < y."),
    COMPARISON("less_equal", NULL, FORMULA(LESS_OR_EQUAL), "x <= y."),
    COMPARISON("greater", NULL, REVERSED(LESS), "x > y."),
    COMPARISON("greater_equal", NULL, REVERSED(LESS_OR_EQUAL), "x >= y."),

    OF_SCALARS("eq_scalar", "Equals", FORMULA(EQUAL), "x == y, of two scalars."),
    OF_SCALARS("neq_scalar", "NotEquals notequals", FORMULA(NOT_EQUAL), "x != y, of two scalars."),
    OF_SCALARS("lt_scalar", NULL, FORMULA(LESS), "x < y, of two scalars."),
    OF_SCALARS("lte_scalar", "LessOrEquals lessorequals", FORMULA(LESS_OR_EQUAL),
               "x <= y, of two scalars."),
    OF_SCALARS("gt_scalar", NULL, REVERSED(LESS), "x > y, of two scalars."),
    OF_SCALARS("gte_scalar", "GreaterOrEquals greaterOrEquals", REVERSED(LESS_OR_EQUAL),
               "x >= y, of two scalars."),
};
ND_OP_TABLE(operations);

static void bits_hamming_distance(nd_call *c) {
    nd_value x = c->in[0];
    nd_value y = nd_input_of_type(c, 1, ND_ONLY(x->dtype));
    nd_require(c, y->count == x->count, "y has shape %s, but must have as many elements as x (%s)",
               ND_SHAPE_TEXT(y), ND_SHAPE_TEXT(x));
    y = y->count > 0 ? nd_reshape(c, y, ND_SHAPE_OF(x)) : x;
    nd_value counts = nd_unary(c, ND_F_POPCOUNT, as_unsigned(c, nd_binary(c, ND_F_BIT_XOR, x, y)));
    nd_axes all = nd_all_axes(x->rank);
    nd_return(c, nd_cast(c, nd_squeeze(c, nd_sum(c, counts, all), all), ND_INT64));
}
ND_OP(bits_hamming_distance, .summary = "The number of bits in which two arrays differ.",
      .inputs = "x y", .outputs = "distance", .types = ND_INTEGERS, .in_place = true);

static void axpy(nd_call *c) {
    nd_value y = nd_input_of_shape(c, 1, ND_SHAPE_OF(c->in[0]));
    nd_value alpha =
        c->input_count > 2 ? nd_input_or_real(c, 2, 0) : nd_real(c, nd_real_or(c, 0, 1));
    nd_return(c, nd_cast(c, nd_add(c, nd_mul(c, c->in[0], alpha), y), c->in[0]->dtype));
}
ND_OP(axpy, .summary = "alpha * x + y, where alpha is 1 by default.", .inputs = "x y [alpha]",
      .outputs = "z", .reals = "[alpha]", .types = ND_FLOATS, .wide = true);
