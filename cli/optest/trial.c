/* Sets up one call, makes it, and checks its outputs and the memory that it should leave alone. */
#include "trial.h"

#include "allocate.h"
#include "compare.h"
#include "factors.h"

#include <math.h>
#include <string.h>

/* The arrays of a call. Both lists hold the inputs and then the given outputs. */
typedef struct stage {
    const op_case *call;
    const trial *plan;
    operand *operands; /* an output that is an input has none of its own */
    const nd_array **arrays;
    int count;
    nd_array_list results;
    const nd_array *const *outputs; /* after the call: given, or the op's own */
    int output_count;
} stage;

static bool succeeded(nd_status status, findings *list) {
    return status == ND_OK || found(list, "%s", nd_last_error());
}

/* Values that are wrong at every position, so that an element left unwritten cannot pass. Floats
 * are NaN where they can be, which also shows an op that scales what its output held. */
static tensor junk_for(const tensor *expected) {
    tensor junk = tensor_like(expected, expected->dtype);
    for (int64_t index = 0; index < junk.count; index++) {
        if (is_float(junk.dtype)) {
            tensor_set_real(&junk, index, isnan(tensor_real(expected, index)) ? 1 : NAN);
        } else {
            int64_t right = tensor_integer(expected, index);
            tensor_set_integer(&junk, index, junk.dtype == ND_BOOL ? !right : ~right);
        }
    }
    return junk;
}

static nd_status add_operand(stage *scene, int slot, const tensor *values) {
    int shift = scene->plan->mixed ? slot : 0;
    layout kind = (layout)(((int)scene->plan->layout + shift) % LAYOUT_COUNT);
    nd_status status = operand_create(values, kind, &scene->operands[slot]);
    scene->arrays[slot] = scene->operands[slot].array;
    return status;
}

static nd_status add_output(stage *scene, int output) {
    const op_case *call = scene->call;
    const int *aliases = scene->plan->aliases;
    int slot = call->input_count + output;
    if (aliases != NULL && aliases[output] != NO_ALIAS) {
        scene->arrays[slot] = scene->arrays[aliases[output]];
        return ND_OK;
    }
    const tensor *expected = &call->outputs[output];
    tensor start = call->zeroed ? tensor_like(expected, expected->dtype) : junk_for(expected);
    nd_status status = add_operand(scene, slot, &start);
    tensor_free(&start);
    return status;
}

static nd_status stage_create(const op_case *call, const trial *plan, stage *scene) {
    int count = call->input_count + (plan->outputs == OUTPUTS_GIVEN ? call->output_count : 0);
    *scene = (stage){.call = call,
                     .plan = plan,
                     .operands = allocate((size_t)count, sizeof(operand)),
                     .arrays = allocate((size_t)count, sizeof(nd_array *)),
                     .count = count};
    nd_status status = ND_OK;
    for (int slot = 0; slot < count && status == ND_OK; slot++) {
        status = slot < call->input_count ? add_operand(scene, slot, &call->inputs[slot])
                                          : add_output(scene, slot - call->input_count);
    }
    return status;
}

static void stage_free(stage *scene) {
    nd_array_list_free(&scene->results);
    for (int slot = 0; slot < scene->count; slot++) {
        operand_free(&scene->operands[slot]);
    }
    free(scene->operands);
    free(scene->arrays);
}

static nd_status call_op(stage *scene, const nd_op *op) {
    const op_case *call = scene->call;
    nd_random random = call->random;
    int given = scene->count - call->input_count;
    nd_arguments arguments = {.inputs = scene->arrays,
                              .input_count = call->input_count,
                              .outputs = given > 0 ? scene->arrays + call->input_count : NULL,
                              .output_count = given,
                              .integers = call->integers,
                              .integer_count = call->integer_count,
                              .reals = call->reals,
                              .real_count = call->real_count,
                              .flags = call->flags,
                              .flag_count = call->flag_count,
                              .dtypes = call->dtypes,
                              .dtype_count = call->dtype_count,
                              .random = &random};
    nd_status status = scene->plan->outputs == OUTPUTS_INFERRED
                           ? nd_op_infer(op, &arguments, &scene->results)
                           : nd_op_run(op, &arguments, given > 0 ? NULL : &scene->results);
    scene->outputs = given > 0 ? arguments.outputs : (const nd_array *const *)scene->results.arrays;
    scene->output_count = given > 0 ? given : scene->results.count;
    return status;
}

/* `*got` is to be freed whatever the status. */
static nd_status read_outputs(const stage *scene, tensor **got) {
    *got = allocate((size_t)scene->output_count, sizeof(tensor));
    nd_status status = ND_OK;
    for (int output = 0; output < scene->output_count && status == ND_OK; output++) {
        status = tensor_read(scene->outputs[output], &(*got)[output]);
    }
    return status;
}

static bool check_shapes(const stage *scene, findings *list) {
    const op_case *call = scene->call;
    if (scene->output_count != call->output_count) {
        return found(list, "expected %d outputs, got %d", call->output_count, scene->output_count);
    }
    bool agree = true;
    for (int output = 0; output < call->output_count; output++) {
        tensor got = tensor_outline(scene->outputs[output]);
        if (!tensors_agree(&call->outputs[output], &got)) {
            agree =
                found(list, "output %d: expected %s, got %s", output,
                      tensor_type_text(&call->outputs[output]).text, tensor_type_text(&got).text);
        }
    }
    return agree;
}

static bool check_values(const op_case *call, const tensor *got, findings *list) {
    factor_check *check_factors = factor_check_for(call);
    if (check_factors != NULL) {
        return check_factors(call, got, list);
    }
    bool match = true;
    for (int output = 0; output < call->output_count; output++) {
        match = compare_output(output, &call->outputs[output], &got[output], list) && match;
    }
    return match;
}

static bool check_outputs(const stage *scene, findings *list) {
    tensor *got = NULL;
    bool right = succeeded(read_outputs(scene, &got), list) && check_values(scene->call, got, list);
    tensors_free(got, scene->output_count);
    return right;
}

static bool is_output(const stage *scene, int input) {
    for (int slot = scene->call->input_count; slot < scene->count; slot++) {
        if (scene->arrays[slot] == scene->arrays[input]) {
            return true;
        }
    }
    return false;
}

static bool check_input_unchanged(const stage *scene, int input, findings *list) {
    char what[32];
    snprintf(what, sizeof what, "input %d was changed", input);
    tensor now;
    bool same = succeeded(tensor_read(scene->arrays[input], &now), list) &&
                compare_elements(what, &scene->call->inputs[input], &now, (tolerance){0}, list);
    tensor_free(&now);
    return same;
}

static bool check_side_effects(const stage *scene, findings *list) {
    int input_count = scene->call->input_count;
    for (int slot = 0; slot < scene->count; slot++) {
        bool is_input = slot < input_count;
        if (is_input && !scene->plan->may_change_inputs && !is_output(scene, slot) &&
            !check_input_unchanged(scene, slot, list)) {
            return false;
        }
        int64_t strays = 0;
        if (!succeeded(operand_count_strays(&scene->operands[slot], &strays), list)) {
            return false;
        }
        if (strays > 0) {
            return found(list, "%lld elements outside %s %d were written", (long long)strays,
                         is_input ? "input" : "output", is_input ? slot : slot - input_count);
        }
    }
    return true;
}

/* A mistake that shows only in the values may be reported when the outputs are read. */
static bool check_refusal(stage *scene, const nd_op *op, findings *list) {
    const op_case *call = scene->call;
    nd_status status = call_op(scene, op);
    tensor *got = NULL;
    if (status == ND_OK) {
        status = read_outputs(scene, &got);
        tensors_free(got, scene->output_count);
    }
    if (status == ND_OK) {
        return found(list, "expected an error that matches /%s/, got none", call->refusal);
    }
    return regexec(&call->refusal_pattern, nd_last_error(), 0, NULL, 0) == 0 ||
           found(list, "expected an error that matches /%s/, got: %s", call->refusal,
                 nd_last_error());
}

static bool check_results(stage *scene, const nd_op *op, findings *list) {
    return succeeded(call_op(scene, op), list) && check_shapes(scene, list) &&
           (scene->plan->outputs == OUTPUTS_INFERRED || check_outputs(scene, list));
}

bool trial_run(const op_case *call, const nd_op *op, const trial *plan, findings *list) {
    list->run = plan->name;
    stage scene;
    bool passed = succeeded(stage_create(call, plan, &scene), list) &&
                  (call->refusal != NULL ? check_refusal(&scene, op, list)
                                         : check_results(&scene, op, list)) &&
                  check_side_effects(&scene, list);
    stage_free(&scene);
    return passed;
}

tensor *trial_compute(const op_case *call, const nd_op *op, const trial *plan, findings *list) {
    list->run = plan->name;
    stage scene;
    tensor *got = NULL;
    if (succeeded(stage_create(call, plan, &scene), list) && succeeded(call_op(&scene, op), list) &&
        check_shapes(&scene, list) && !succeeded(read_outputs(&scene, &got), list)) {
        tensors_free(got, scene.output_count);
        got = NULL;
    }
    stage_free(&scene);
    return got;
}

outcome trial_attempt(const op_case *call, const nd_op *op, findings *list) {
    trial plan = {.outputs = call->given_outputs ? OUTPUTS_GIVEN : OUTPUTS_OWN,
                  .aliases = call->aliases};
    stage scene;
    outcome got = {.status = stage_create(call, &plan, &scene)};
    bool staged = got.status == ND_OK;
    if (staged && (got.status = call_op(&scene, op)) == ND_OK) {
        got.count = scene.output_count;
        got.status = read_outputs(&scene, &got.outputs);
    }
    if (got.status != ND_OK) {
        snprintf(got.error, sizeof got.error, "%s", nd_last_error());
    }
    if (got.status != ND_OK && staged) {
        check_side_effects(&scene, list);
    }
    stage_free(&scene);
    return got;
}

void outcome_free(outcome *got) {
    tensors_free(got->outputs, got->count);
}
