/* Ops with one fault each, which the checks that nd4c-optest derives must find. They are not
 * registered. */
#include "ops/arguments.h"

/* The slope of x^3 is 3 x^2. */
static void nearly_right_gradient(nd_call *c) {
    nd_value slope = nd_mul(c, nd_mul(c, c->in[0], c->in[0]), nd_real(c, 3.001));
    nd_return(c, nd_mul(c, slope, c->in[1]));
}
const nd_op faulty_gradient = {.name = "cube_bp",
                               .run = nearly_right_gradient,
                               .inputs = "input gradient",
                               .outputs = "input_gradient"};

static void round_each_step(nd_call *c) {
    nd_value large = nd_real(c, 1000);
    nd_return(c, nd_sub(c, nd_add(c, c->in[0], large), large));
}
const nd_op faulty_rounding = {
    .name = "shift", .run = round_each_step, .inputs = "input", .outputs = "output"};

static void hide_name_in_errors(nd_call *c) {
    c->name = nd_integer_argument(c, 0) == INT64_MIN ? "another" : c->name;
    nd_axis(c, nd_integer_argument(c, 0), c->in[0]->rank);
    nd_return(c, c->in[0]);
}
const nd_op faulty_error = {.name = "along",
                            .run = hide_name_in_errors,
                            .inputs = "input",
                            .outputs = "output",
                            .integers = "axis"};

static void trust_argument(nd_call *c) {
    if (nd_integer_argument(c, 0) == -1) {
        __builtin_trap();
    }
    nd_return(c, c->in[0]);
}
const nd_op faulty_crash = {.name = "trusting",
                            .run = trust_argument,
                            .inputs = "input",
                            .outputs = "output",
                            .integers = "size"};
