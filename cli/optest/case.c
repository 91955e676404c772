/* Turns a case's JSON into arguments and arrays, and refuses what is damaged. */
#include "case.h"

#include "allocate.h"
#include "noise.h"
#include "texts.h"

#include <limits.h>
#include <nettle/base64.h>
#include <string.h>

typedef struct parser {
    op_case *call;
    findings *damage;
    noise source;
} parser;

/* Reads one entry of a list into `item`. False if it is not of the list's type. */
typedef bool item_reader(parser *state, json_t *entry, void *item);

static bool read_integer(parser *state, json_t *entry, void *item) {
    (void)state;
    *(int64_t *)item = json_integer_value(entry);
    return json_is_integer(entry);
}

static bool read_flag(parser *state, json_t *entry, void *item) {
    (void)state;
    *(bool *)item = json_is_true(entry);
    return json_is_boolean(entry);
}

/* A number, or a string for one that JSON lacks: "NaN", "Inf", "-Inf". */
static bool read_real(parser *state, json_t *entry, void *item) {
    (void)state;
    if (!json_is_string(entry)) {
        *(double *)item = json_number_value(entry);
        return json_is_number(entry);
    }
    char *end = NULL;
    *(double *)item = strtod(json_string_value(entry), &end);
    return end != json_string_value(entry) && *end == '\0';
}

static bool read_dtype(parser *state, json_t *entry, void *item) {
    (void)state;
    return json_is_string(entry) && nd_dtype_find(json_string_value(entry), item) == ND_OK;
}

/* A new list of the entries under `key`, with room for one more. An absent list is empty. */
static void *read_list(parser *state, json_t *object, const char *key, item_reader *read,
                       size_t item_size, int *count) {
    json_t *list = json_object_get(object, key);
    if (list != NULL && !json_is_array(list)) {
        found(state->damage, "\"%s\" is not a list", key);
    }
    *count = (int)json_array_size(list);
    char *items = allocate((size_t)*count + 1, item_size);
    for (size_t index = 0; index < (size_t)*count; index++) {
        if (!read(state, json_array_get(list, index), items + index * item_size)) {
            found(state->damage, "entry %d of \"%s\" is not valid", (int)index, key);
        }
    }
    return items;
}

/* Stores a JSON number or boolean, cast to the tensor's type. */
static bool store_number(json_t *entry, tensor *values, int64_t index) {
    double real = 0;
    if (json_is_integer(entry)) {
        tensor_set_integer(values, index, json_integer_value(entry));
    } else if (json_is_boolean(entry)) {
        tensor_set_integer(values, index, json_is_true(entry));
    } else if (read_real(NULL, entry, &real)) {
        tensor_set_real(values, index, real);
    } else {
        return false;
    }
    return true;
}

/* `list` holds every element, or is one number for them all. */
static bool read_values(parser *state, json_t *list, tensor *values) {
    if (json_is_array(list) && (int64_t)json_array_size(list) != values->count) {
        return found(state->damage, "\"values\" has %d entries for %s", (int)json_array_size(list),
                     tensor_type_text(values).text);
    }
    *values = tensor_like(values, values->dtype);
    int64_t listed = json_is_array(list) || values->count == 0 ? values->count : 1;
    for (int64_t index = 0; index < listed; index++) {
        json_t *entry = json_is_array(list) ? json_array_get(list, (size_t)index) : list;
        bool valid = store_number(entry, values, index);
        if (valid && !is_float(values->dtype) && !json_is_boolean(entry)) {
            valid = json_is_integer(entry) &&
                    json_integer_value(entry) == tensor_integer(values, index);
        }
        if (!valid) {
            return found(state->damage, "the value at %s is not of type %s",
                         tensor_position_text(values, index).text, nd_dtype_name(values->dtype));
        }
    }
    size_t bytes = tensor_bytes(values);
    for (size_t done = (size_t)listed * nd_dtype_size(values->dtype); done < bytes; done *= 2) {
        memcpy(values->data + done, values->data, done < bytes - done ? done : bytes - done);
    }
    return true;
}

static bool read_strings(parser *state, json_t *list, tensor *values) {
    if ((int64_t)json_array_size(list) != values->count) {
        return found(state->damage, "%d strings came for %s", (int)json_array_size(list),
                     tensor_type_text(values).text);
    }
    *values = tensor_like(values, ND_UTF8);
    for (int64_t index = 0; index < values->count; index++) {
        const char *text = json_string_value(json_array_get(list, (size_t)index));
        if (text == NULL) {
            return found(state->damage, "the value at %s is not a string",
                         tensor_position_text(values, index).text);
        }
        tensor_set_integer(values, index, text_number(text, strlen(text)));
    }
    return true;
}

static bool read_data(parser *state, const char *text, tensor *values) {
    size_t length = strlen(text);
    size_t bytes = BASE64_DECODE_LENGTH(length);
    values->data = allocate(bytes, 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &bytes, values->data, length, text) ||
        !base64_decode_final(&decoder)) {
        return found(state->damage, "\"data\" is not base64");
    }
    return bytes == tensor_bytes(values) ||
           found(state->damage, "\"data\" has %lld bytes, but %s takes %lld", (long long)bytes,
                 tensor_type_text(values).text, (long long)tensor_bytes(values));
}

static bool read_shape(parser *state, json_t *shape, bool empty, tensor *values) {
    if (!json_is_array(shape) || json_array_size(shape) > ND_MAX_RANK) {
        return found(state->damage, "\"shape\" is not a list of at most %d sizes", ND_MAX_RANK);
    }
    values->rank = (int)json_array_size(shape);
    values->count = empty && values->rank == 0 ? 0 : 1;
    for (int axis = 0; axis < values->rank; axis++) {
        int64_t *size = &values->shape[axis];
        if (!read_integer(state, json_array_get(shape, (size_t)axis), size) || *size < 0 ||
            __builtin_mul_overflow(values->count, *size, &values->count) ||
            values->count > INT64_MAX / (int64_t)sizeof(double)) {
            return found(state->damage, "size %d of \"shape\" is not valid", axis);
        }
    }
    return !empty || values->count == 0 ||
           found(state->damage, "%s is marked \"empty\"", tensor_type_text(values).text);
}

/* In a seed, a shape alone is a float32 array of numbers between 0.1 and 0.9. */
static bool read_arbitrary(parser *state, json_t *shape, tensor *values) {
    *values = (tensor){.order = 'c'};
    if (!read_shape(state, shape, false, values)) {
        return false;
    }
    *values = tensor_like(values, ND_FLOAT32);
    for (int64_t index = 0; index < values->count; index++) {
        tensor_set_real(values, index, noise_between(&state->source, 0.1, 0.9));
    }
    return true;
}

static bool read_tensor(parser *state, json_t *entry, void *item) {
    tensor *values = item;
    if (state->call->is_seed && json_is_array(entry)) {
        return read_arbitrary(state, entry, values);
    }
    json_t *dtype = NULL;
    json_t *shape = NULL;
    json_t *list = NULL;
    json_t *data = NULL;
    const char *order = "c";
    int empty = 0;
    json_error_t error;
    if (json_unpack_ex(entry, &error, 0, "{s:o, s:o, s?s, s?b, s?o, s?o}", "dtype", &dtype, "shape",
                       &shape, "order", &order, "empty", &empty, "values", &list, "data",
                       &data) != 0) {
        return found(state->damage, "%s", error.text);
    }
    if (!read_dtype(state, dtype, &values->dtype)) {
        return found(state->damage, "\"dtype\" does not name a type");
    }
    if (strcmp(order, "c") != 0 && strcmp(order, "f") != 0) {
        return found(state->damage, "\"order\" is \"%s\", not \"c\" or \"f\"", order);
    }
    values->order = order[0];
    if (!read_shape(state, shape, empty, values)) {
        return false;
    }
    if (values->dtype == ND_UTF8) {
        return read_strings(state, list != NULL ? list : data, values);
    }
    if (list != NULL) {
        return read_values(state, list, values);
    }
    if (json_is_string(data) || values->count == 0) {
        return read_data(state, json_is_string(data) ? json_string_value(data) : "", values);
    }
    return found(state->damage, "the array has no \"values\" and no base64 \"data\"");
}

static bool read_alias(parser *state, json_t *entry, void *item) {
    json_t *alias = json_object_get(entry, "alias");
    json_int_t input = json_integer_value(alias);
    bool valid = json_is_integer(alias) && input >= 0 && input < state->call->input_count;
    *(int *)item = valid ? (int)input : NO_ALIAS;
    return alias == NULL || valid || found(state->damage, "\"alias\" is not the index of an input");
}

static void read_arrays(parser *state, json_t *object) {
    op_case *call = state->call;
    call->inputs = read_list(state, object, "in", read_tensor, sizeof(tensor), &call->input_count);
    call->outputs =
        read_list(state, object, "out", read_tensor, sizeof(tensor), &call->output_count);
    if (state->damage->count > 0) {
        return;
    }
    call->aliases = read_list(state, object, "out", read_alias, sizeof(int), &call->output_count);
    for (int output = 0; output < call->output_count; output++) {
        int input = call->aliases[output];
        if (input != NO_ALIAS && !tensors_agree(&call->inputs[input], &call->outputs[output])) {
            found(state->damage, "output %d differs in type or shape from its \"alias\"", output);
        }
    }
}

static void read_arguments(parser *state, json_t *object) {
    op_case *call = state->call;
    call->integers = read_list(state, object, call->numbered ? "axes" : "i", read_integer,
                               sizeof(int64_t), &call->integer_count);
    call->reals = read_list(state, object, call->numbered ? "extra" : "t", read_real,
                            sizeof(double), &call->real_count);
    call->flags = read_list(state, object, "b", read_flag, sizeof(bool), &call->flag_count);
    call->dtypes = read_list(state, object, "d", read_dtype, sizeof(nd_dtype), &call->dtype_count);

    int word_count = 0;
    int64_t *words = read_list(state, object, "rng", read_integer, sizeof(int64_t), &word_count);
    call->draws = word_count > 0;
    if (word_count == 2) {
        call->random = (nd_random){.root = (uint64_t)words[0], .node = (uint64_t)words[1]};
    } else if (call->draws) {
        found(state->damage, "\"rng\" is not [root state, node state]");
    }
    free(words);
}

/* Puts a numbered op's flags and scalar where nd_op_find_numbered() says that they go. */
static void translate_numbered(parser *state, bool keep_axes, bool all_pairs, json_t *scalar) {
    op_case *call = state->call;
    bool corrected = call->flag_count > 0 && call->flags[0];
    call->flag_count = 2;
    call->flags = allocated(realloc(call->flags, 2 * sizeof(bool)));
    call->flags[0] = keep_axes;
    call->flags[1] = all_pairs || corrected;
    if (scalar == NULL) {
        return;
    }
    if (call->input_count != 1) {
        found(state->damage, "\"scalar\" goes with one input, not %d", call->input_count);
        return;
    }
    tensor *operand = &call->inputs[call->input_count++];
    *operand = tensor_like(&(tensor){.count = 1, .order = 'c'}, call->inputs[0].dtype);
    if (!store_number(scalar, operand, 0)) {
        found(state->damage, "\"scalar\" is not a number");
    }
}

/* regcomp() copies what a + or a count repeats, so nested ones take exponential time and memory. */
static bool is_small_pattern(const char *pattern) {
    enum {
        MOST_LENGTH = 200,
        MOST_PLUSES = 4
    };
    int pluses = 0;
    for (const char *at = pattern; *at != '\0'; at++) {
        pluses += *at == '+';
    }
    return strlen(pattern) <= MOST_LENGTH && pluses <= MOST_PLUSES && strchr(pattern, '{') == NULL;
}

bool case_parse(json_t *object, op_case *call, findings *damage) {
    *call = (op_case){.kind = "custom"};
    parser state = {call, damage, {0}};
    json_int_t number = -1;
    int given = 0;
    int zeroed = 0;
    int keep_axes = 0;
    int all_pairs = 0;
    const char *refusal = NULL;
    json_error_t error;
    if (json_unpack_ex(object, &error, 0, "{s:s, s?s, s?I, s?b, s?b, s?b, s?b, s?s}", "op",
                       &call->op, "kind", &call->kind, "num", &number, "given_out", &given,
                       "zeroed", &zeroed, "keep_dims", &keep_axes, "all_pairs", &all_pairs, "error",
                       &refusal) != 0) {
        return found(damage, "%s", error.text);
    }
    call->numbered = strcmp(call->kind, "custom") != 0;
    if (call->numbered && (number < 0 || number > INT_MAX)) {
        return found(damage, "a case of kind %s needs the op's \"num\"", call->kind);
    }
    if (refusal != NULL && !is_small_pattern(refusal)) {
        return found(damage, "\"error\" has over 200 characters, over 4 of +, or a {");
    }
    if (refusal != NULL &&
        regcomp(&call->refusal_pattern, refusal, REG_EXTENDED | REG_NOSUB) != 0) {
        return found(damage, "\"error\" is not a regular expression: %s", refusal);
    }
    call->refusal = refusal;
    call->number = (int)number;
    call->given_outputs = given || call->numbered;
    call->zeroed = zeroed;
    call->is_seed = json_object_get(object, "seeds") != NULL;
    read_arrays(&state, object);
    read_arguments(&state, object);
    if (call->numbered) {
        translate_numbered(&state, keep_axes, all_pairs, json_object_get(object, "scalar"));
    }
    return damage->count == 0;
}

void case_free(op_case *call) {
    tensors_free(call->inputs, call->input_count);
    tensors_free(call->outputs, call->output_count);
    free(call->aliases);
    free(call->integers);
    free(call->reals);
    free(call->flags);
    free(call->dtypes);
    if (call->refusal != NULL) {
        regfree(&call->refusal_pattern);
    }
}

nd_status case_find_op(const op_case *call, const nd_op **op) {
    return call->numbered ? nd_op_find_numbered(call->kind, call->number, op)
                          : nd_op_find(call->op, op);
}
