/* Writes out a call's op, arguments and the signature of its arrays. */
#include "ops/call_key.h"

#include "libnd4j/signature.h"
#include "libnd4j/small.h"

#include <string.h>

enum {
    MOST_IN_A_LIST = 31, /* so that all counts fit in one word */
    COUNT_BITS = 8
};

/* Two pinned storages may be the same memory, which a signature does not show. */
static bool list_arrays(const nd_arguments *given, nd_call_key *key, int *room) {
    const nd_storage *pinned = NULL;
    key->array_count = given->input_count + given->output_count;
    if (key->array_count > ND_MOST_KEY_ARRAYS) {
        return false;
    }
    for (int i = 0; i < key->array_count; i++) {
        bool is_input = i < given->input_count;
        const nd_array *array =
            is_input ? given->inputs[i] : given->outputs[i - given->input_count];
        if (array == NULL ||
            array->count >= nd_small_limit * (is_input ? ND_SMALL_INPUT_GROWTH : 1)) {
            return false;
        }
        if (array->storage != NULL && array->storage->pinned) {
            if (pinned != NULL && pinned != array->storage) {
                return false;
            }
            pinned = array->storage;
        }
        key->arrays[i] = array;
        *room -= nd_signature_length(array);
    }
    return true;
}

/* Two sums, since one chain of multiplications would take longer than all the rest. */
static uint64_t hash_words(const int64_t *words, int length) {
    uint64_t sum = 0;
    uint64_t weighted = 0;
    for (int i = 0; i < length; i++) {
        sum += (uint64_t)words[i];
        weighted = (weighted << 7 | weighted >> 57) + sum;
    }
    uint64_t hash = (weighted ^ weighted >> 32) * 0x9e3779b97f4a7c15U + sum;
    return (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
}

bool nd_make_call_key(const nd_op *op, const nd_arguments *arguments, bool scalars_vary,
                      nd_call_key *key) {
    const int counts[] = {arguments->input_count, arguments->output_count, arguments->integer_count,
                          arguments->real_count,  arguments->flag_count,   arguments->dtype_count};
    int64_t form = nd_get_precision() << 2 | (arguments->random != NULL) << 1 | scalars_vary;
    int room = ND_MOST_KEY_WORDS - 2;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if ((unsigned)counts[i] > MOST_IN_A_LIST) {
            return false;
        }
        form = form << COUNT_BITS | counts[i];
        room -= counts[i];
    }
    if (!list_arrays(arguments, key, &room) || room < 0) {
        return false;
    }
    int64_t *next = key->words;
    *next++ = (intptr_t)op;
    *next++ = form;
    for (int i = 0; i < key->array_count; i++) {
        next = nd_sign(key->arrays, i, scalars_vary, next);
    }
    for (int i = 0; i < arguments->integer_count; i++) {
        *next++ = arguments->integers[i];
    }
    for (int i = 0; i < arguments->real_count; i++) {
        memcpy(next++, &arguments->reals[i], sizeof *next);
    }
    for (int i = 0; i < arguments->flag_count; i++) {
        *next++ = arguments->flags[i];
    }
    for (int i = 0; i < arguments->dtype_count; i++) {
        *next++ = arguments->dtypes[i];
    }
    key->length = (int)(next - key->words);
    key->hash = hash_words(key->words, key->length);
    return true;
}
