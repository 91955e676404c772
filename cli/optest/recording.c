/* The reverse of case.c, in the format that docs/testing.md describes. */
#include "recording.h"

#include "allocate.h"
#include "texts.h"

#include <math.h>
#include <nettle/base64.h>

/* Gives the entry for one item of a list. */
typedef json_t *item_writer(const void *item);

static json_t *write_list(const void *items, int64_t count, item_writer *write, size_t item_size) {
    json_t *list = allocated(json_array());
    for (size_t index = 0; index < (size_t)count; index++) {
        json_array_append_new(list, allocated(write((const char *)items + index * item_size)));
    }
    return list;
}

static json_t *write_integer(const void *item) {
    return json_integer(*(const int64_t *)item);
}

static json_t *write_real(const void *item) {
    double value = *(const double *)item;
    if (isinf(value)) {
        return json_string(value > 0 ? "Infinity" : "-Infinity");
    }
    return isnan(value) ? json_string("NaN") : json_real(value);
}

static json_t *write_flag(const void *item) {
    return json_boolean(*(const bool *)item);
}

static json_t *write_dtype(const void *item) {
    return json_string(nd_dtype_name(*(const nd_dtype *)item));
}

static json_t *write_text(const void *item) {
    return json_string(text_of(*(const int64_t *)item));
}

static json_t *write_data(const tensor *values) {
    if (values->dtype == ND_UTF8) {
        return write_list(values->data, values->count, write_text, sizeof(int64_t));
    }
    size_t length = BASE64_ENCODE_RAW_LENGTH(tensor_bytes(values));
    char *text = allocate(length, 1);
    base64_encode_raw(text, tensor_bytes(values), values->data);
    json_t *data = json_stringn(text, length);
    free(text);
    return data;
}

static json_t *write_tensor(const void *item) {
    const tensor *values = item;
    return json_pack("{s:o, s:o, s:s, s:b, s:o}", "dtype", write_dtype(&values->dtype), "shape",
                     write_list(values->shape, values->rank, write_integer, sizeof(int64_t)),
                     "order", values->order == 'f' ? "f" : "c", "empty", values->count == 0, "data",
                     write_data(values));
}

static json_t *write_outputs(const op_case *call, const outcome *got) {
    bool refused = got->status != ND_OK;
    int given = call->given_outputs ? call->output_count : 0;
    json_t *list = write_list(refused ? call->outputs : got->outputs, refused ? given : got->count,
                              write_tensor, sizeof(tensor));
    for (int output = 0; call->aliases != NULL && output < given; output++) {
        if (call->aliases[output] != NO_ALIAS) {
            json_object_set_new(json_array_get(list, (size_t)output), "alias",
                                json_integer(call->aliases[output]));
        }
    }
    return list;
}

static bool can_be_stated(const op_case *call) {
    bool possible = !call->numbered || call->flag_count == 2;
    for (int index = 0; index < call->dtype_count; index++) {
        possible &= call->dtypes[index] != ND_DTYPE_COUNT;
    }
    return possible;
}

void recording_add(FILE *file, const op_case *call, const outcome *got, const char *note) {
    if (!can_be_stated(call)) {
        return;
    }
    json_t *line =
        allocated(json_pack("{s:s, s:s, s:i, s:s, s:b, s:b, s:[I, I]}", "op", call->op, "kind",
                            call->kind, "num", call->number, "note", note, "given_out",
                            call->given_outputs && call->output_count > 0, "zeroed", call->zeroed,
                            "rng", (json_int_t)call->random.root, (json_int_t)call->random.node));
    json_object_set_new(line, "in",
                        write_list(call->inputs, call->input_count, write_tensor, sizeof(tensor)));
    json_object_set_new(line, "out", write_outputs(call, got));
    json_object_set_new(
        line, call->numbered ? "axes" : "i",
        write_list(call->integers, call->integer_count, write_integer, sizeof(int64_t)));
    json_object_set_new(line, call->numbered ? "extra" : "t",
                        write_list(call->reals, call->real_count, write_real, sizeof(double)));
    json_object_set_new(line, "d",
                        write_list(call->dtypes, call->dtype_count, write_dtype, sizeof(nd_dtype)));
    if (call->numbered) {
        json_object_set_new(line, "keep_dims", write_flag(&call->flags[0]));
        json_object_set_new(line, "all_pairs", write_flag(&call->flags[1]));
    } else {
        json_object_set_new(line, "b",
                            write_list(call->flags, call->flag_count, write_flag, sizeof(bool)));
    }
    if (got->status != ND_OK) {
        json_object_set_new(line, "error", json_string("."));
    }
    json_dumpf(line, file, JSON_COMPACT);
    fputc('\n', file);
    json_decref(line);
}
