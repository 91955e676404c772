/* The numbered ops on each element of one array: the five transform kinds. */
#include "ops/activations/activations.h"
#include "ops/numbered/operands.h"
#include "ops/numbered/pairs.h"

/* A formula, or else a function of several steps. */
typedef struct transform {
    nd_formula formula;
    nd_value (*steps)(nd_call *c, nd_value x);
} transform;

static nd_value apply(nd_call *c, nd_value x) {
    const transform *row = c->op->data;
    return row->steps ? row->steps(c, x) : nd_unary(c, row->formula, x);
}

static void run_same(nd_call *c) {
    nd_return_z(c, apply(c, nd_widen(c, nd_elementwise_input(c, 0))), c->in[0]->dtype);
}

static void run_real(nd_call *c) {
    nd_return_z(c, apply(c, nd_real_for_z(c, nd_elementwise_input(c, 0))), nd_real_result_type(c));
}

static void run_test(nd_call *c) {
    nd_return_z(c, apply(c, nd_elementwise_input(c, 0)), ND_BOOL);
}

/* INDArray.assign(), which also repeats a source that broadcasts to z. */
static void run_assign(nd_call *c) {
    nd_value x = c->in[0];
    nd_value z = nd_given_output(c, 0);
    bool repeats = z && x->count > 0 && x->count < z->count;
    nd_return(c, repeats ? nd_broadcast(c, x, ND_SHAPE_OF(z)) : nd_elementwise_input(c, 0));
}

static void run_compare_and_set(nd_call *c) {
    nd_value x = nd_elementwise_input(c, 0);
    nd_value set = nd_cast(c, nd_real(c, nd_real_argument(c, 1)), x->dtype);
    nd_return_z(c, nd_where(c, nd_meets_arguments(c, x, 2), set, x), x->dtype);
}

static nd_value one_minus(nd_call *c, nd_value x) {
    return nd_sub(c, nd_integer(c, 1), x);
}

static nd_value times_one_minus(nd_call *c, nd_value x) {
    return nd_mul(c, x, one_minus(c, x));
}

static nd_value reciprocal(nd_call *c, nd_value x) {
    return nd_div(c, nd_integer(c, 1), x);
}

static nd_value tan_derivative(nd_call *c, nd_value x) {
    return reciprocal(c, nd_unary(c, ND_F_SQUARE, nd_unary(c, ND_F_COS, x)));
}

/* Limits k x to ND4J's cutoff. */
static nd_value stabilize(nd_call *c, nd_value x) {
    const double cutoff = 3.79297773665;
    double k = nd_real_argument(c, 0);
    double bound = cutoff / (k < 0 ? -k : k);
    return nd_map(c, ND_F_CLAMP, x, nd_real(c, -bound), nd_real(c, bound));
}

static nd_value set_range(nd_call *c, nd_value x) {
    double least = nd_real_argument(c, 0);
    double most = nd_real_argument(c, 1);
    nd_value inside = nd_equal(c, x, nd_map(c, ND_F_CLAMP, x, nd_real(c, least), nd_real(c, most)));
    nd_value fraction = least == 0 && most == 1 ? nd_unary(c, ND_F_SIGMOID, x) : x;
    nd_value steps = nd_unary(c, ND_F_FLOOR, nd_mul(c, fraction, nd_real(c, most - least)));
    return nd_where(c, inside, x, nd_add(c, steps, nd_real(c, least)));
}

static nd_value matches(nd_call *c, nd_value x) {
    return nd_meets_arguments(c, x, 1);
}

static nd_value is_false(nd_call *c, nd_value x) {
    return nd_unary(c, ND_F_NOT, nd_truth(c, x));
}

#define FORMULA(name) (&(const transform){.formula = ND_F_##name})
#define STEPS(function) (&(const transform){.steps = (function)})

#define SAME(number, name, how) \
    ND_NUMBERED("transform_same", number, name, run_same, .inputs = "x", .data = (how))
#define REAL(number, name, how) \
    ND_NUMBERED("transform_float", number, name, run_real, .inputs = "x", .data = (how))
#define STRICTLY_WITH(number, name, how, real_names)                                      \
    ND_NUMBERED("transform_strict", number, name, run_real, .inputs = "x", .data = (how), \
                .reals = (real_names))
#define STRICTLY(number, name, how) STRICTLY_WITH(number, name, how, NULL)
#define TEST(number, name, how, real_names)                                             \
    ND_NUMBERED("transform_bool", number, name, run_test, .inputs = "x", .data = (how), \
                .reals = (real_names))

static const nd_op transforms[] = {
    ND_NUMBERED("transform_any", 0, "old_assign", run_assign, .inputs = "x"),

    SAME(0, "abs", FORMULA(ABS)),
    SAME(1, "sign", FORMULA(SIGN)),
    SAME(3, "neg", FORMULA(NEGATE)),
    SAME(4, "round", FORMULA(ROUND)),
    SAME(5, "timesoneminus", STEPS(times_one_minus)),
    SAME(6, "cube", STEPS(nd_cube)),
    SAME(7, "oneminus", STEPS(one_minus)),
    SAME(11, "Reciprocal", STEPS(reciprocal)),
    SAME(12, "square", FORMULA(SQUARE)),
    ND_NUMBERED("transform_same", 13, "cas", run_compare_and_set, .inputs = "x",
                .reals = "compare set epsilon mode"),
    SAME(17, "ceil", FORMULA(CEIL)),
    SAME(18, "floor", FORMULA(FLOOR)),

    REAL(1, "sqrt", FORMULA(SQRT)),
    REAL(3, "rsqrt", FORMULA(RSQRT)),

    STRICTLY(4, "_tanhderivative", STEPS(nd_tanh_derivative)),
    STRICTLY(5, "hardtanhderivative", STEPS(nd_hard_tanh_derivative)),
    STRICTLY(6, "_sigmoidderivative", STEPS(nd_sigmoid_derivative)),
    STRICTLY(7, "softsignderivative", STEPS(nd_softsign_derivative)),
    STRICTLY(8, "tanderivative", STEPS(tan_derivative)),
    STRICTLY(9, "seluderivative", STEPS(nd_selu_derivative)),
    STRICTLY(10, "hard_sigmoidderivative", STEPS(nd_hard_sigmoid_derivative)),
    STRICTLY(11, "rational_tanh_derivative", STEPS(nd_rational_tanh_derivative)),
    STRICTLY(12, "rectified_tanh_derivative", STEPS(nd_rectified_tanh_derivative)),
    STRICTLY(13, "_swishderivative", STEPS(nd_swish_derivative)),
    STRICTLY_WITH(19, "stabilize", STEPS(stabilize), "k"),
    STRICTLY(21, "cubederivative", STEPS(nd_cube_derivative)),
    STRICTLY(22, "cos", FORMULA(COS)),
    STRICTLY(23, "exp", FORMULA(EXP)),
    STRICTLY(24, "log", FORMULA(LOG)),
    STRICTLY_WITH(25, "setrange", STEPS(set_range), "min max"),
    STRICTLY(26, "sigmoid", FORMULA(SIGMOID)),
    STRICTLY(27, "sin", FORMULA(SIN)),
    STRICTLY(28, "softplus", FORMULA(SOFTPLUS)),
    STRICTLY(29, "tanh", FORMULA(TANH)),
    STRICTLY(30, "acos", FORMULA(ACOS)),
    STRICTLY(31, "asin", FORMULA(ASIN)),
    STRICTLY(32, "atan", FORMULA(ATAN)),
    STRICTLY(33, "hardtanh", STEPS(nd_hard_tanh)),
    STRICTLY(34, "softsign", STEPS(nd_softsign)),
    STRICTLY(36, "hard_sigmoid", STEPS(nd_hard_sigmoid)),
    STRICTLY(37, "rational_tanh", STEPS(nd_rational_tanh)),
    STRICTLY(38, "rectified_tanh", STEPS(nd_rectified_tanh)),
    STRICTLY(39, "sinh", FORMULA(SINH)),
    STRICTLY(40, "cosh", FORMULA(COSH)),
    STRICTLY(41, "tan", FORMULA(TAN)),
    STRICTLY(42, "selu", STEPS(nd_selu)),
    STRICTLY(43, "swish", STEPS(nd_swish)),
    STRICTLY(44, "log1p", FORMULA(LOG1P)),
    STRICTLY(45, "erf", FORMULA(ERF)),
    STRICTLY(46, "acosh", FORMULA(ACOSH)),
    STRICTLY(47, "asinh", FORMULA(ASINH)),
    STRICTLY(48, "rint", FORMULA(RINT)),
    STRICTLY(49, "logsigmoid", STEPS(nd_log_sigmoid)),
    STRICTLY(50, "erfc", FORMULA(ERFC)),
    STRICTLY(51, "expm1", FORMULA(EXPM1)),
    STRICTLY(52, "atanh", FORMULA(ATANH)),
    STRICTLY(53, "gelu", STEPS(nd_sigmoid_gelu)),
    STRICTLY(54, "_geluderivative", STEPS(nd_sigmoid_gelu_derivative)),
    STRICTLY(55, "precise_gelu", STEPS(nd_tanh_gelu)),
    STRICTLY(56, "_precise_geluderivative", STEPS(nd_tanh_gelu_derivative)),
    STRICTLY(57, "mish", STEPS(nd_mish)),
    STRICTLY(58, "_mishderivative", STEPS(nd_mish_derivative)),

    TEST(1, "isinf", FORMULA(IS_INF), NULL),
    TEST(2, "isnan", FORMULA(IS_NAN), NULL),
    TEST(3, "isfinite", FORMULA(IS_FINITE), NULL),
    TEST(5, "match_condition_transform", STEPS(matches), "compare epsilon mode"),
    TEST(7, "bool_not", FORMULA(NOT), NULL),
    TEST(10, "not", STEPS(is_false), "[false]"),
};
ND_OP_TABLE(transforms);
