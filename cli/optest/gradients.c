/* A gradient op gives the gradient of one number, the sum of the forward outputs weighted by the
 * incoming gradients. For each input, its product with a random direction must be that number's
 * central difference along the direction. All of it is in float64. */
#include "gradients.h"

#include "case_edits.h"
#include "forward.h"
#include "noise.h"

#include <float.h>
#include <math.h>

enum {
    ATTEMPTS = 4
};

static const double step = 1e-6;
static const double relative_tolerance = 1e-6;
static const double jitter = 0.05;

typedef struct experiment {
    op_case call; /* the point at which the gradient is taken */
    const pairing *pair;
    noise source;
    findings *list;
} experiment;

typedef struct sum {
    double value;
    double size; /* of its terms together, which bounds its rounding error */
} sum;

static void add_term(sum *total, double term) {
    total->value += term;
    total->size += fabs(term);
}

/* Moves every element off ties and kinks. It goes toward zero, and zero goes up, so that what was
 * positive or a probability stays so. */
static void shake(tensor *values, noise *source) {
    for (int64_t index = 0; index < values->count; index++) {
        double value = tensor_real(values, index);
        double share = noise_between(source, jitter / 10, jitter);
        tensor_set_real(values, index, value == 0 ? share : value * (1 - share));
    }
}

static void fill_with_noise(tensor *values, noise *source) {
    for (int64_t index = 0; index < values->count; index++) {
        double size = noise_between(source, 0.5, 1.5);
        tensor_set_real(values, index, noise_between(source, -1, 1) < 0 ? -size : size);
    }
}

/* With no incoming gradient, as for a loss, the weights of the first output are ones. */
static sum weigh_outputs(const experiment *test, const outcome *got) {
    const pairing *pair = test->pair;
    sum total = {0};
    for (int output = 0; output < got->count; output++) {
        int input = pairing_incoming(pair, output);
        const tensor *weights = input != NO_INPUT ? &test->call.inputs[input] : NULL;
        const tensor *values = &got->outputs[output];
        if (weights == NULL && (pair->incoming_count > 0 || output > 0)) {
            continue;
        }
        if (weights != NULL && weights->count != values->count && weights->count != 1) {
            return (sum){NAN, NAN};
        }
        for (int64_t index = 0; index < values->count; index++) {
            double weight = weights != NULL ? tensor_real(weights, index % weights->count) : 1;
            add_term(&total, weight * tensor_real(values, index));
        }
    }
    return total;
}

/* The weighted sum with one input moved by `distance` along `direction`. NaN if there is none. */
static sum objective(const experiment *test, int input, const tensor *direction, double distance) {
    op_case moved = case_copy(&test->call);
    tensor *values = &moved.inputs[input];
    for (int64_t index = 0; index < values->count; index++) {
        double change = distance * tensor_real(direction, index);
        tensor_set_real(values, index, tensor_real(values, index) + change);
    }
    outcome got = pairing_run_forward(test->pair, &moved, test->list);
    sum total = got.status == ND_OK ? weigh_outputs(test, &got) : (sum){NAN, NAN};
    outcome_free(&got);
    case_free(&moved);
    return total;
}

/* False if the differences cannot be trusted: over a kink, two steps give different slopes. */
static bool compare_slopes(experiment *test, int output, const tensor *gradient, int input) {
    tensor direction = tensor_like(&test->call.inputs[input], ND_FLOAT64);
    fill_with_noise(&direction, &test->source);
    sum claimed = {0};
    for (int64_t index = 0; index < direction.count; index++) {
        add_term(&claimed, tensor_real(gradient, index) * tensor_real(&direction, index));
    }
    sum ahead = objective(test, input, &direction, step);
    double slope = (ahead.value - objective(test, input, &direction, -step).value) / (2 * step);
    double coarse = (objective(test, input, &direction, 4 * step).value -
                     objective(test, input, &direction, -4 * step).value) /
                    (8 * step);
    tensor_free(&direction);
    double scale = isfinite(claimed.size) ? fmax(claimed.size, fabs(slope)) : fabs(slope);
    double allowed = relative_tolerance * scale + 16 * DBL_EPSILON * ahead.size / step;
    if (!(fabs(slope - coarse) <= allowed) || !isfinite(allowed)) {
        return false;
    }
    if (!(fabs(slope - claimed.value) <= allowed)) {
        found(test->list, "output %d gives a slope of %.10g for input %d, but it is %.10g", output,
              claimed.value, input, slope);
    }
    return true;
}

/* False unless there is a gradient to check, and each one could be checked. */
static bool compare_gradients(experiment *test, const outcome *got) {
    int checked = 0;
    bool smooth = true;
    for (int output = 0; output < got->count; output++) {
        int input = pairing_differentiated(test->pair, &test->call, output);
        if (input == NO_INPUT || test->call.inputs[input].count == 0) {
            continue;
        }
        const tensor *gradient = &got->outputs[output];
        if (gradient->count != test->call.inputs[input].count) {
            found(test->list, "output %d is %s, but input %d is %s", output,
                  tensor_type_text(gradient).text, input,
                  tensor_type_text(&test->call.inputs[input]).text);
        } else {
            smooth = compare_slopes(test, output, gradient, input) && smooth;
        }
        checked++;
    }
    return checked > 0 && smooth;
}

static bool check_near_seed(experiment *test) {
    op_case *call = &test->call;
    for (int output = 0; output < call->input_count; output++) {
        int input = pairing_differentiated(test->pair, call, output);
        if (input != NO_INPUT) {
            shake(&call->inputs[input], &test->source);
        }
        input = pairing_incoming(test->pair, output);
        if (input != NO_INPUT) {
            fill_with_noise(&call->inputs[input], &test->source);
        }
    }
    outcome got = pairing_run_gradient(test->pair, call, test->list);
    bool checked =
        got.status == ND_OK ? compare_gradients(test, &got) : found(test->list, "%s", got.error);
    outcome_free(&got);
    return checked;
}

bool check_gradients(const op_case *seed, const nd_op *op, findings *list) {
    pairing pair;
    if (seed->numbered || !is_gradient(op) || !pairing_find(seed, op, &pair, list)) {
        return false;
    }
    list->run = "finite differences";
    bool checked = false;
    for (int attempt = 0; attempt < ATTEMPTS && !checked && list->count == 0; attempt++) {
        experiment test = {pairing_point(&pair, seed), &pair, {(uint64_t)attempt}, list};
        checked = check_near_seed(&test);
        case_free(&test.call);
    }
    return checked;
}
