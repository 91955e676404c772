/* Gets an op's results to its caller: into the outputs that were given, or as new arrays. */
#include "libnd4j/compute.h"
#include "libnd4j/recording.h"
#include "libnd4j/redirection.h"
#include "libnd4j/strings.h"

#include <stdlib.h>

static bool is_temporary(const nd_call *c, nd_value value) {
    return value->storage != NULL && value->storage->maker == c->recording;
}

nd_value nd_given_output(const nd_call *c, int index) {
    return index < c->arguments->output_count ? c->arguments->outputs[index] : NULL;
}

void nd_return(nd_call *c, nd_value result) {
    nd_value output = nd_given_output(c, c->recording->results.count);
    if (result->dtype == ND_FLOAT32 && (output == NULL || output->dtype != ND_FLOAT32)) {
        result = nd_cast(c, result, c->float32_results);
    }
    if (is_temporary(c, result)) {
        result->storage->results++;
    }
    nd_pointers_add(c, &c->recording->results, result);
}

/* The output, seen in the result's shape. */
static nd_value conform(nd_call *c, int index, nd_value result) {
    nd_value output = c->arguments->outputs[index];
    bool truncates =
        c->keeps_fractions && nd_is_float(result->dtype) && !nd_is_float(output->dtype);
    nd_require(c, !truncates && (output->dtype == ND_UTF8) == (result->dtype == ND_UTF8),
               "output %d is %s, but the result is %s", index, nd_dtype_name(output->dtype),
               nd_dtype_name(result->dtype));
    if (output->count == result->count &&
        (output->count == 0 || nd_shape_equal(ND_SHAPE_OF(output), ND_SHAPE_OF(result)))) {
        return output;
    }
    bool agrees = output->count == result->count;
    for (int axis = 0, other = 0; agrees && axis < result->rank; axis++) {
        if (result->shape[axis] != 1) {
            while (output->shape[other] == 1) {
                other++;
            }
            agrees = output->shape[other++] == result->shape[axis];
        }
    }
    nd_require(c, agrees, "output %d has shape %s, but the result has shape %s", index,
               nd_is_rankless(output) ? "(empty)" : ND_SHAPE_TEXT(output), ND_SHAPE_TEXT(result));
    return nd_reshape(c, output, ND_SHAPE_OF(result));
}

static bool write_directly(nd_call *c, nd_value result, nd_value output) {
    return is_temporary(c, result) && result->dtype == output->dtype && nd_array_is_whole(result) &&
           !output->storage->pinned && result->storage->results == 1 &&
           nd_redirect(c, result, output);
}

/* Arrays can overlap only if this is the same for both. */
static uintptr_t memory_key(nd_value array) {
    return array->storage != NULL && array->storage->pinned ? 1 : (uintptr_t)array->storage;
}

static int compare_keys(const void *first, const void *second) {
    uintptr_t one = *(const uintptr_t *)first;
    uintptr_t other = *(const uintptr_t *)second;
    return (one > other) - (one < other);
}

/* Copies each result that an earlier output would overwrite. The keys spare thousands of results a
 * comparison with thousands of outputs. */
static void protect_results(nd_call *c) {
    nd_pointers *results = &c->recording->results;
    size_t count = (size_t)results->count;
    uintptr_t *keys = NULL;
    for (int i = 1; i < results->count; i++) {
        nd_value result = results->items[i];
        if (result->storage == NULL || is_temporary(c, result)) {
            continue;
        }
        if (keys == NULL) {
            keys = nd_arena_take(c, count * sizeof *keys);
            for (int other = 0; other < results->count; other++) {
                keys[other] = memory_key(c->arguments->outputs[other]);
            }
            qsort(keys, count, sizeof *keys, compare_keys);
        }
        uintptr_t key = memory_key(result);
        bool may_overlap = bsearch(&key, keys, count, sizeof *keys, compare_keys) != NULL;
        for (int other = 0; may_overlap && other < i; other++) {
            if (nd_array_overlaps(result, c->arguments->outputs[other])) {
                results->items[i] = nd_copy(c, result, NULL);
                break;
            }
        }
    }
}

static int order_of_starts(nd_value one, nd_value other) {
    uintptr_t storages[] = {(uintptr_t)one->storage, (uintptr_t)other->storage};
    int order = compare_keys(&storages[0], &storages[1]);
    return order != 0 ? order : (one->offset > other->offset) - (one->offset < other->offset);
}

static int compare_starts(const void *first, const void *second) {
    return order_of_starts(*(const nd_value *)first, *(const nd_value *)second);
}

/* An array that is given for two results could hold only one. Results that already lie in their
 * outputs do not count: cbow returns its inputs, of which two may be one array. */
static void require_distinct_outputs(nd_call *c) {
    const nd_pointers *results = &c->recording->results;
    if (results->count < 2) {
        return;
    }
    nd_value *written = nd_arena_take(c, (size_t)results->count * sizeof(nd_value));
    size_t count = 0;
    for (int i = 0; i < results->count; i++) {
        nd_value output = c->arguments->outputs[i];
        if (output->storage != NULL && order_of_starts(output, results->items[i]) != 0) {
            written[count++] = output;
        }
    }
    qsort((void *)written, count, sizeof(nd_value), compare_starts);
    for (size_t i = 1; i < count; i++) {
        nd_require(c, order_of_starts(written[i - 1], written[i]) != 0,
                   "two outputs start at the same element, but each result needs its own");
    }
}

static void fill_outputs(nd_call *c) {
    const nd_arguments *given = c->arguments;
    nd_pointers *results = &c->recording->results;
    nd_require(c, given->output_count == results->count, "it has %d results, but %d outputs came",
               results->count, given->output_count);
    require_distinct_outputs(c);
    protect_results(c);
    for (int i = 0; i < results->count; i++) {
        nd_value output = conform(c, i, results->items[i]);
        if (output->count == 0) {
            continue;
        }
        nd_require_writable(c, output);
        if (output->dtype != ND_UTF8 && !write_directly(c, results->items[i], output)) {
            nd_assign(c, output, results->items[i]);
        }
    }
    /* Strings are written at once, so they wait until every output has passed. */
    for (int i = 0; i < results->count; i++) {
        if (given->outputs[i]->dtype == ND_UTF8) {
            nd_write_strings(c, given->outputs[i], nd_read_strings(c, results->items[i]));
        }
    }
    results->count = 0;
}

/* A result leaves as the whole of a storage of its own, in c or f order. */
static void set_apart(nd_call *c, int index) {
    nd_value result = c->recording->results.items[index];
    if (result->count == 0) {
        return;
    }
    bool c_order = nd_has_order(ND_SHAPE_OF(result), result->strides, 'c');
    bool f_order = !c_order && nd_has_order(ND_SHAPE_OF(result), result->strides, 'f');
    if (!(c_order || f_order) || !is_temporary(c, result) || !nd_array_is_whole(result) ||
        result->storage->results == 0) {
        result = f_order ? nd_transpose(c, nd_copy(c, nd_transpose(c, result), NULL))
                         : nd_copy(c, result, NULL);
    }
    result->storage->results = 0; /* so that any other result in it is copied */
    nd_check(c, nd_storage_check_size(result->storage->bytes));
    int64_t strides[ND_MAX_RANK];
    nd_dense_strides(ND_SHAPE_OF(result), f_order ? 'f' : 'c', strides);
    c->recording->results.items[index] = nd_view(c, result, ND_SHAPE_OF(result), strides, 0);
}

void nd_deliver_results(nd_call *c) {
    if (c->arguments->output_count > 0 && !c->inferring) {
        fill_outputs(c);
    }
    for (int i = 0; i < c->recording->results.count && !c->keeps_views; i++) {
        set_apart(c, i);
    }
}
