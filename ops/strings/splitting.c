/* Ops that cut strings at a delimiter. */
#include "ops/strings/admission.h"

#include <string.h>

/* Gives the number of pieces, and stores them unless `pieces` is NULL. */
static int64_t cut(nd_string text, nd_string delimiter, nd_string *pieces) {
    int64_t count = 0;
    size_t start = 0;
    for (size_t at = 0; at <= text.length; at++) {
        if (at == text.length ||
            (delimiter.length <= text.length - at &&
             memcmp(text.bytes + at, delimiter.bytes, delimiter.length) == 0)) {
            if (pieces != NULL && at > start) {
                pieces[count] = (nd_string){text.bytes + start, at - start};
            }
            count++;
            start = at + delimiter.length;
            at = start - 1;
        }
    }
    return count;
}

/* The pieces of all the strings, as a vector. `counts` has room for how many each string gives. */
static nd_value cut_all(nd_call *c, int64_t *counts) {
    const nd_string *texts = nd_strings_of(c, 0);
    nd_string delimiter = nd_single_string(c, 1);
    nd_require(c, delimiter.length > 0, "delimiter is empty, but must have a character");
    int64_t total = 0;
    for (int64_t i = 0; i < c->in[0]->count; i++) {
        counts[i] = cut(texts[i], delimiter, NULL);
        total += counts[i];
    }
    nd_string *pieces = nd_scratch(c, (size_t)total, sizeof *pieces);
    for (int64_t i = 0, done = 0; i < c->in[0]->count; i++) {
        done += cut(texts[i], delimiter, pieces + done);
    }
    return nd_from_strings(c, ND_SHAPE(total), pieces);
}

static void split_string(nd_call *c) {
    nd_return(c, cut_all(c, nd_scratch(c, (size_t)c->in[0]->count, sizeof(int64_t))));
}
ND_OP(split_string, .summary = "The pieces between the delimiters of all the strings, as a vector.",
      .inputs = "strings delimiter", .outputs = "pieces", .in_place = true, .on_host = true);

static void compat_string_split(nd_call *c) {
    nd_value x = c->in[0];
    int64_t *counts = nd_scratch(c, (size_t)x->count, sizeof *counts);
    nd_value pieces = cut_all(c, counts);
    int64_t length = pieces->count * (x->rank + 1);
    int64_t *coordinates = nd_scratch(c, (size_t)length, sizeof *coordinates);
    int64_t *next = coordinates;
    for (int64_t i = 0; i < x->count; i++) {
        for (int64_t piece = 0; piece < counts[i]; piece++, next += x->rank + 1) {
            int64_t rest = i;
            for (int axis = x->rank - 1; axis >= 0; axis--) {
                next[axis] = rest % x->shape[axis];
                rest /= x->shape[axis];
            }
            next[x->rank] = piece;
        }
    }
    nd_return(c, nd_from_host(c, ND_INT64, ND_SHAPE(length), coordinates));
    nd_return(c, pieces);
}
ND_OP(compat_string_split,
      .summary = "Cuts strings at a delimiter into a sparse array with one more axis: the "
                 "coordinates of the pieces, end to end, and the pieces.",
      .inputs = "strings delimiter", .outputs = "coordinates pieces", .on_host = true);
