/* Rounds a seed's floats to a narrow type, and runs the op on those values in that type and in
 * float32. The results must agree within the narrow type's tolerance. */
#include "narrow.h"

#include "case_edits.h"
#include "compare.h"
#include "factors.h"
#include "trial.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_among(const nd_op *op, const char *const *names) {
    while (*names != NULL && strcmp(*names, nd_op_describe(op).name) != 0) {
        names++;
    }
    return *names != NULL;
}

/* These results are no function of the inputs' values. The first two are about how floats are
 * stored. The rest round their random draws to the type before they compare them. */
static const char *const exempt[] = {"bitcast",
                                     "hashcode",
                                     "probablistic_merge",
                                     "distribution_binomial",
                                     "distribution_binomial_ex",
                                     NULL};

/* These compare elements with a real argument in the elements' type, so it is rounded too. */
static const char *const with_thresholds[] = {"match_condition", "match_condition_transform",
                                              "encode_bitmap", "encode_threshold", NULL};

static void round_reals(op_case *call, nd_dtype dtype) {
    tensor number = tensor_like(&(tensor){.count = 1}, dtype);
    for (int index = 0; index < call->real_count; index++) {
        tensor_set_real(&number, 0, call->reals[index]);
        call->reals[index] = tensor_real(&number, 0);
    }
    tensor_free(&number);
}

static bool has_float_input(const op_case *call) {
    for (int input = 0; input < call->input_count; input++) {
        if (is_float(call->inputs[input].dtype)) {
            return true;
        }
    }
    return false;
}

/* The float32 results in a narrow type. The lowest and highest float32, as for the maximum of an
 * empty segment, stand for that type's own. */
static void narrow_results(tensor *values, nd_dtype dtype) {
    for (int64_t index = 0; index < values->count && nd_dtype_size(dtype) == 2; index++) {
        double value = tensor_real(values, index);
        if (fabs(value) == FLT_MAX) {
            tensor_set_real(values, index,
                            copysign(dtype == ND_FLOAT16 ? 65504 : 0x1.FEp127, value));
        }
    }
    tensor_convert_floats(values, dtype);
}

static bool compare_results(op_case *narrow, const outcome *right, const outcome *got,
                            nd_dtype dtype, findings *list) {
    if (got->count != right->count) {
        return found(list, "expected %d outputs, got %d", right->count, got->count);
    }
    case_set_outputs(narrow, right->outputs, right->count);
    for (int output = 0; output < got->count; output++) {
        tensor *expected = &narrow->outputs[output];
        if (is_float(got->outputs[output].dtype)) {
            narrow_results(expected, got->outputs[output].dtype);
        }
        if (!tensors_agree(expected, &got->outputs[output])) {
            return found(list, "output %d: expected %s, got %s", output,
                         tensor_type_text(expected).text,
                         tensor_type_text(&got->outputs[output]).text);
        }
    }
    factor_check *check_factors = factor_check_for(narrow);
    if (check_factors != NULL) {
        return check_factors(narrow, got->outputs, list);
    }
    for (int output = 0; output < got->count; output++) {
        const tensor *expected = &narrow->outputs[output];
        char what[32];
        snprintf(what, sizeof what, "output %d", output);
        compare_elements(what, expected, &got->outputs[output], tolerance_for(expected, dtype),
                         list);
    }
    return list->count == 0;
}

static bool check_type(const op_case *seed, const nd_op *op, nd_dtype dtype, findings *list) {
    list->run = nd_dtype_name(dtype);
    op_case narrow = case_copy(seed);
    case_convert_floats(&narrow, dtype);
    if (is_among(op, with_thresholds)) {
        round_reals(&narrow, dtype);
    }
    op_case wide = case_copy(&narrow);
    case_convert_floats(&wide, ND_FLOAT32);
    outcome right = trial_attempt(&wide, op, list);
    outcome got = trial_attempt(&narrow, op, list);
    bool applies = right.status == ND_OK;
    if (applies && got.status != ND_OK) {
        found(list, "%s", got.error);
    } else if (applies) {
        compare_results(&narrow, &right, &got, dtype, list);
    }
    outcome_free(&right);
    outcome_free(&got);
    case_free(&wide);
    case_free(&narrow);
    return applies;
}

bool check_narrow(const op_case *seed, const nd_op *op, findings *list) {
    if (!has_float_input(seed) || is_among(op, exempt)) {
        return false;
    }
    bool applies = check_type(seed, op, ND_FLOAT16, list);
    return list->count > 0 || check_type(seed, op, ND_BFLOAT16, list) || applies;
}
