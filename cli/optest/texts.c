/* The strings that have been met, which last as long as the program, and their packed form. */
#include "texts.h"

#include "allocate.h"

#include <inttypes.h>
#include <string.h>

typedef struct entry {
    struct entry *older;
    int64_t number;
    size_t length;
    char bytes[];
} entry;

static entry *newest;

static const entry *add(int64_t number, const char *bytes, size_t length) {
    entry *added = allocate(sizeof *added + length + 1, 1);
    *added = (entry){newest, number, length};
    memcpy(added->bytes, bytes, length);
    newest = added;
    return added;
}

int64_t text_number(const char *bytes, size_t length) {
    static int64_t numbered;
    if (length == 0) {
        return 0;
    }
    for (const entry *each = newest; each != NULL; each = each->older) {
        if (each->length == length && memcmp(each->bytes, bytes, length) == 0) {
            return each->number;
        }
    }
    return add(++numbered, bytes, length)->number;
}

const char *text_of(int64_t number) {
    if (number == 0) {
        return "";
    }
    for (const entry *each = newest; each != NULL; each = each->older) {
        if (each->number == number) {
            return each->bytes;
        }
    }
    char junk[32];
    int length = snprintf(junk, sizeof junk, "(junk %" PRId64 ")", number);
    return add(number, junk, (size_t)length)->bytes;
}

static size_t offsets_size(const tensor *values) {
    return (size_t)(values->count + 1) * sizeof(int64_t);
}

nd_status texts_write(nd_array *array, const tensor *values) {
    size_t bytes = offsets_size(values);
    for (int64_t index = 0; index < values->count; index++) {
        bytes += strlen(text_of(tensor_integer(values, index)));
    }
    int64_t *offsets = allocate(bytes + 1, 1);
    char *text = (char *)offsets + offsets_size(values);
    for (int64_t index = 0; index < values->count; index++) {
        const char *string = text_of(tensor_integer(values, index));
        size_t length = strlen(string);
        memcpy(text + offsets[index], string, length + 1);
        offsets[index + 1] = offsets[index] + (int64_t)length;
    }
    nd_status status = nd_array_write(array, offsets, bytes);
    free(offsets);
    return status;
}

nd_status texts_read(const nd_array *array, tensor *values) {
    size_t bytes = 0;
    nd_status status = nd_array_bytes(array, &bytes);
    int64_t *offsets = allocate(bytes, 1);
    if (status == ND_OK) {
        status = nd_array_read(array, offsets, bytes);
    }
    for (int64_t index = 0; index < values->count && status == ND_OK; index++) {
        const char *string = (char *)offsets + offsets_size(values) + offsets[index];
        size_t length = (size_t)(offsets[index + 1] - offsets[index]);
        tensor_set_integer(values, index, text_number(string, length));
    }
    free(offsets);
    return status;
}
