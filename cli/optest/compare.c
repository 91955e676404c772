/* Compares values: integers exactly, floats within their type's tolerance. */
#include "compare.h"

#include <math.h>
#include <stdio.h>

static const tolerance tolerances[ND_DTYPE_COUNT] = {
    [ND_FLOAT64] = {1e-6, 1e-8},
    [ND_FLOAT32] = {1e-4, 1e-5},
    [ND_FLOAT16] = {1e-2, 4e-3},
    [ND_BFLOAT16] = {4e-2, 2e-2},
};

tolerance tolerance_for(const tensor *expected, nd_dtype dtype) {
    if (!is_float(dtype)) {
        return (tolerance){0};
    }
    double scale = 1;
    for (int64_t index = 0; index < expected->count; index++) {
        double size = fabs(tensor_real(expected, index));
        if (isfinite(size) && size > scale) {
            scale = size;
        }
    }
    return (tolerance){tolerances[dtype].relative, tolerances[dtype].absolute * scale};
}

bool reals_match(double expected, double got, tolerance allowed) {
    if (isnan(expected)) {
        return isnan(got);
    }
    if (isinf(expected)) {
        return got == expected;
    }
    return fabs(got - expected) <= allowed.relative * fabs(expected) + allowed.absolute;
}

bool compare_elements(const char *what, const tensor *expected, const tensor *got,
                      tolerance allowed, findings *list) {
    bool all_match = true;
    for (int64_t index = 0; index < expected->count; index++) {
        bool match =
            is_float(expected->dtype)
                ? reals_match(tensor_real(expected, index), tensor_real(got, index), allowed)
                : tensor_integer(expected, index) == tensor_integer(got, index);
        if (!match) {
            all_match = found(list, "%s at %s: expected %s, got %s", what,
                              tensor_position_text(expected, index).text,
                              tensor_element_text(expected, index).text,
                              tensor_element_text(got, index).text);
        }
    }
    return all_match;
}

bool compare_output(int output, const tensor *expected, const tensor *got, findings *list) {
    char what[32];
    snprintf(what, sizeof what, "output %d", output);
    return compare_elements(what, expected, got, tolerance_for(expected, expected->dtype), list);
}
