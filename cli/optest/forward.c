/* The forward op of X_bp is X, with the same arguments. An input with "gradient" in its name is an
 * incoming gradient, and the others go to X. The output Y_gradient belongs to the input Y, or else
 * to the forward input at its position. irregular.c has the ops that differ. */
#include "forward.h"

#include "case_edits.h"
#include "irregular.h"

#include <stdio.h>
#include <string.h>

/* The length of the name without its suffix, or 0 if it has none. */
static int stem_length(const char *name) {
    static const char *const suffixes[] = {"_bp", "Bp", "_grad"};
    size_t length = strlen(name);
    for (size_t index = 0; index < sizeof suffixes / sizeof suffixes[0]; index++) {
        size_t suffix = strlen(suffixes[index]);
        if (length > suffix && strcmp(name + length - suffix, suffixes[index]) == 0) {
            return (int)(length - suffix);
        }
    }
    return 0;
}

bool is_gradient(const nd_op *op) {
    return stem_length(nd_op_describe(op).name) > 0;
}

/* An entry of a record's list, without its brackets. Past the end it is the last. */
static phrase name_at(const char *list, int index) {
    phrase name = {""};
    for (int position = 0; position <= index && *(list += strspn(list, " [].")) != '\0';
         position++) {
        int length = (int)strcspn(list, " [].");
        snprintf(name.text, sizeof name.text, "%.*s", length, list);
        list += length;
    }
    return name;
}

/* Of "bias_or_gradient [gradient]" and "inputs_then_gradient...", it is the last that is given. */
static void find_incoming(const char *names, int count, pairing *pair) {
    bool tentative = false;
    for (int input = 0; input < count; input++) {
        phrase name = name_at(names, input);
        if (strstr(name.text, "gradient") == NULL) {
            continue;
        }
        if (tentative || pair->incoming_count == 0) {
            pair->first_incoming = input;
        }
        pair->incoming_count = input - pair->first_incoming + 1;
        tentative = strstr(name.text, "_or_") != NULL || strstr(name.text, "_then_") != NULL;
    }
}

bool pairing_find(const op_case *seed, const nd_op *op, pairing *pair, findings *list) {
    nd_op_description record = nd_op_describe(op);
    *pair = (pairing){.gradient = op, .irregular = irregularity_of(record.name)};
    find_incoming(record.inputs, seed->input_count, pair);
    if (pair->irregular->find_incoming != NULL) {
        pair->irregular->find_incoming(seed, pair);
    }
    phrase stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", stem_length(record.name), record.name);
    const char *name = pair->irregular->forward != NULL ? pair->irregular->forward : stem.text;
    return nd_op_find(name, &pair->forward) == ND_OK || found(list, "%s", nd_last_error());
}

op_case pairing_point(const pairing *pair, const op_case *seed) {
    op_case point = case_copy(seed);
    point.given_outputs = false;
    if (pair->irregular->to_point != NULL) {
        pair->irregular->to_point(&point);
    }
    case_convert_floats(&point, ND_FLOAT64);
    return point;
}

outcome pairing_run_gradient(const pairing *pair, const op_case *point, findings *list) {
    op_case call = case_copy(point);
    if (pair->irregular->to_gradient != NULL) {
        pair->irregular->to_gradient(&call, pair, list);
    }
    outcome got = trial_attempt(&call, pair->gradient, list);
    if (got.status == ND_OK && pair->irregular->from_gradient != NULL) {
        pair->irregular->from_gradient(&got);
    }
    case_free(&call);
    return got;
}

outcome pairing_run_forward(const pairing *pair, const op_case *point, findings *list) {
    op_case call = case_copy(point);
    for (int removed = 0; removed < pair->incoming_count; removed++) {
        case_remove_input(&call, pair->first_incoming);
    }
    if (pair->irregular->to_forward != NULL) {
        pair->irregular->to_forward(&call, point);
    }
    outcome got = trial_attempt(&call, pair->forward, list);
    if (got.status == ND_OK && pair->irregular->from_forward != NULL) {
        pair->irregular->from_forward(&got);
    }
    case_free(&call);
    return got;
}

int pairing_incoming(const pairing *pair, int output) {
    return output < pair->incoming_count ? pair->first_incoming + output : NO_INPUT;
}

static int input_for(const pairing *pair, const op_case *point, int output) {
    nd_op_description record = nd_op_describe(pair->gradient);
    phrase name = name_at(record.outputs, output);
    char *suffix = strstr(name.text, "_gradient");
    if (suffix == NULL) {
        return NO_INPUT;
    }
    *suffix = '\0';
    for (int input = 0; input < point->input_count; input++) {
        if (strcmp(name_at(record.inputs, input).text, name.text) == 0) {
            return input;
        }
    }
    return output < pair->first_incoming ? output : output + pair->incoming_count;
}

int pairing_differentiated(const pairing *pair, const op_case *point, int output) {
    int input = input_for(pair, point, output);
    bool incoming =
        input >= pair->first_incoming && input < pair->first_incoming + pair->incoming_count;
    return input != NO_INPUT && input < point->input_count && !incoming &&
                   is_float(point->inputs[input].dtype)
               ? input
               : NO_INPUT;
}
