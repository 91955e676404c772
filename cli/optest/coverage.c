/* Keeps a count for each op under its address, since numbered ops may share a name. */
#include "coverage.h"

#include <stdio.h>

enum {
    MOST_NUMBERS = 256 /* of one kind */
};

static const char *const kinds[] = {
    "transform_same", "transform_float", "transform_strict", "transform_bool", "transform_any",
    "pairwise",       "pairwise_bool",   "scalar",           "scalar_bool",    "broadcast",
    "broadcast_bool", "reduce_same",     "reduce_float",     "reduce_bool",    "reduce_long",
    "reduce3",        "indexreduce",     "summarystats",     "random"};

static phrase key_of(const nd_op *op) {
    phrase key;
    snprintf(key.text, sizeof key.text, "%p", (const void *)op);
    return key;
}

int coverage_count(const json_t *counts, const nd_op *op) {
    return (int)json_integer_value(json_object_get(counts, key_of(op).text));
}

void coverage_add(json_t *counts, const nd_op *op) {
    json_object_set_new(counts, key_of(op).text, json_integer(coverage_count(counts, op) + 1));
}

void coverage_report(const json_t *counts, bool (*needs_seed)(const nd_op *op), report *results) {
    for (int index = 0; index < nd_op_count(); index++) {
        const nd_op *op = nd_op_at(index);
        if (needs_seed(op) && coverage_count(counts, op) == 0) {
            report_unseeded(results, &(op_case){.op = nd_op_describe(op).name});
        }
    }
    for (size_t kind = 0; kind < sizeof kinds / sizeof kinds[0]; kind++) {
        for (int number = 0; number < MOST_NUMBERS; number++) {
            op_case call = {.kind = kinds[kind], .number = number, .numbered = true};
            const nd_op *op = NULL;
            if (case_find_op(&call, &op) == ND_OK && needs_seed(op) &&
                coverage_count(counts, op) == 0) {
                call.op = nd_op_describe(op).name;
                report_unseeded(results, &call);
            }
        }
    }
}
