/* Corrects the expectations of the cases that are listed as known differences. */
#include "known.h"

#include "case_edits.h"
#include "trial.h"

#include <string.h>

static const char *text_of(json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static bool add_entry(void *entries, place where, json_t *entry, findings *damage) {
    (void)where;
    json_error_t error;
    if (json_unpack_ex(entry, &error, JSON_VALIDATE_ONLY, "{s:s, s:i, s:s, s:s, s?{*}, s?s !}",
                       "file", "line", "op", "proof", "replace", "derive") != 0) {
        return found(damage, "%s", error.text);
    }
    const char *derive = text_of(entry, "derive");
    bool replaces = json_object_get(entry, "replace") != NULL;
    if (derive != NULL ? replaces || strcmp(derive, "float64") != 0 : !replaces) {
        return found(damage, "an entry has either \"replace\" or \"derive\": \"float64\"");
    }
    return json_array_append(entries, entry) == 0 || found(damage, "out of memory");
}

bool known_load(const char *path, json_t *entries) {
    return lines_of_file(path, add_entry, entries);
}

/* Whether `name` is the last part of `path`, compressed or not. */
static bool names_file(const char *name, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *last = slash != NULL ? slash + 1 : path;
    size_t length = strlen(name);
    return strncmp(last, name, length) == 0 &&
           (last[length] == '\0' || strcmp(last + length, ".gz") == 0);
}

json_t *known_find(json_t *entries, place where) {
    for (size_t index = 0; index < json_array_size(entries); index++) {
        json_t *entry = json_array_get(entries, index);
        if (json_integer_value(json_object_get(entry, "line")) == where.line &&
            names_file(text_of(entry, "file"), where.file)) {
            return entry;
        }
    }
    return NULL;
}

bool known_amend(json_t *entry, json_t *object, findings *damage) {
    if (!json_equal(json_object_get(entry, "op"), json_object_get(object, "op"))) {
        return found(damage, "the known difference for this line is about another op, %s",
                     text_of(entry, "op"));
    }
    json_t *replacements = json_object_get(entry, "replace");
    return replacements == NULL || json_object_update(object, replacements) == 0 ||
           found(damage, "out of memory");
}

bool known_derive(json_t *entry, op_case *call, const nd_op *op, findings *list) {
    if (json_object_get(entry, "derive") == NULL) {
        return true;
    }
    op_case wide = case_copy(call);
    case_convert_floats(&wide, ND_FLOAT64);
    trial plan = {.name = "in float64", .outputs = OUTPUTS_GIVEN, .aliases = call->aliases};
    tensor *right = trial_compute(&wide, op, &plan, list);
    case_free(&wide);
    if (right == NULL) {
        return false;
    }
    for (int output = 0; output < call->output_count; output++) {
        tensor *expected = &call->outputs[output];
        for (int64_t index = 0; is_float(expected->dtype) && index < expected->count; index++) {
            tensor_set_real(expected, index, tensor_real(&right[output], index));
        }
    }
    tensors_free(right, call->output_count);
    return true;
}
