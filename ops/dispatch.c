/* Runs an op: the checks that its record implies, and then its function. */
#include "ops/invocation.h"
#include "ops/names.h"
#include "ops/shortcuts.h"
#include "ops/strings/admission.h"

/* Gives the most that there may be. */
static int require_enough(nd_call *c, const char *names, int count, const char *kind) {
    nd_require(c, count >= 0, "the count of %ss is %d", kind, count);
    nd_name_counts counts = nd_count_names(names);
    nd_require(c, count >= counts.least, "%s is missing (the %ss are: %s; %d came)",
               nd_name_at(c, names, count, kind), kind, names, count);
    return counts.most;
}

static void check_arguments(nd_call *c) {
    const nd_op *op = c->op;
    const nd_arguments *given = c->arguments;
    int most_inputs = require_enough(c, op->inputs, given->input_count, "input");
    require_enough(c, op->integers, given->integer_count, "integer argument");
    require_enough(c, op->reals, given->real_count, "real argument");
    require_enough(c, op->flags, given->flag_count, "flag");
    require_enough(c, op->dtypes, given->dtype_count, "type argument");
    nd_require(c, given->input_count <= most_inputs, "%d inputs came, but it takes: %s",
               given->input_count, op->inputs != NULL ? op->inputs : "none");
    for (int i = 0; i < given->input_count; i++) {
        nd_require(c, given->inputs[i] != NULL, "%s is null", nd_input_name(c, i));
    }
    for (int i = 0; i < given->output_count; i++) {
        nd_require(c, given->outputs[i] != NULL, "%s is null",
                   nd_name_at(c, op->outputs, i, "output"));
    }
    for (int i = 0; i < given->dtype_count; i++) {
        nd_require(c, (unsigned)given->dtypes[i] < ND_DTYPE_COUNT,
                   "%s is %s, but must be bool or a number",
                   nd_name_at(c, op->dtypes, i, "type argument"), nd_dtype_name(given->dtypes[i]));
    }
    if (op->types != 0 && given->input_count > 0) {
        nd_input_of_type(c, 0, op->types);
    }
}

static void widen_inputs(nd_call *c) {
    nd_dtype narrow = c->in[0]->dtype;
    if (narrow != ND_FLOAT16 && narrow != ND_BFLOAT16) {
        return;
    }
    nd_value *wide = nd_scratch(c, (size_t)c->input_count, sizeof(nd_value));
    for (int i = 0; i < c->input_count; i++) {
        wide[i] = nd_widen(c, c->in[i]);
    }
    c->in = wide;
    c->float32_results = narrow;
}

void nd_check_and_run(nd_call *c) {
    check_arguments(c);
    if (nd_involves_strings(c->arguments)) {
        nd_run_on_strings(c);
        return;
    }
    if (c->op->wide && c->input_count > 0) {
        widen_inputs(c);
    }
    c->keeps_fractions = c->op->types == ND_FLOATS;
    c->op->run(c);
}

static nd_status dispatch(const nd_op *op, const nd_arguments *arguments, bool inferring,
                          nd_array_list *results) {
    if (op == NULL || arguments == NULL) {
        return nd_fail(ND_INVALID_ARGUMENT, "the op or its arguments are null");
    }
    nd_status status = ND_OK;
    if (!inferring && nd_take_shortcut(op, arguments, results, &status)) {
        return status;
    }
    nd_random before = arguments->random != NULL ? *arguments->random : (nd_random){0};
    nd_call call = {.name = op->name, .op = op, .arguments = arguments, .inferring = inferring};
    status = nd_call_run(&call, nd_check_and_run, results);
    if (arguments->random != NULL && (status != ND_OK || inferring)) {
        *arguments->random = before;
    }
    return status;
}

nd_status nd_op_run(const nd_op *op, const nd_arguments *arguments, nd_array_list *results) {
    return dispatch(op, arguments, false, results);
}

nd_status nd_op_infer(const nd_op *op, const nd_arguments *arguments, nd_array_list *results) {
    return dispatch(op, arguments, true, results);
}
