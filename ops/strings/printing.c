/* Ops that write about an array to the standard output, at once. */
#include "helpers/settings.h"
#include "libnd4j/storage_state.h"
#include "ops/strings/admission.h"

#include <stdio.h>

static void print_string(nd_string text) {
    if (text.length > 0) {
        (void)fwrite(text.bytes, 1, text.length, stdout);
    }
}

/* The type that print_element() takes the elements of `dtype` in. */
static nd_dtype printed_type(nd_dtype dtype) {
    if (nd_is_float(dtype)) {
        return ND_FLOAT64;
    }
    return dtype == ND_UINT64 ? ND_UINT64 : ND_INT64;
}

static void print_element(nd_dtype dtype, const void *elements, int64_t index) {
    if (dtype == ND_UTF8) {
        putchar('"');
        print_string(((const nd_string *)elements)[index]);
        putchar('"');
    } else if (nd_is_float(dtype)) {
        printf("%g", ((const double *)elements)[index]);
    } else if (dtype == ND_UINT64) {
        printf("%" PRIu64, ((const uint64_t *)elements)[index]);
    } else {
        printf("%" PRId64, ((const int64_t *)elements)[index]);
    }
}

/* Prints a bracket for each axis that starts anew at the element. */
static void print_brackets(nd_value x, int64_t index, char bracket) {
    for (int axis = x->rank - 1; axis >= 0 && index % x->shape[axis] == 0; axis--) {
        putchar(bracket);
        index /= x->shape[axis];
    }
}

static void print_array(nd_call *c) {
    nd_value x = nd_original_input(c, 0);
    nd_string message = c->input_count > 1 ? nd_single_string(c, 1) : (nd_string){0};
    const void *elements =
        x->dtype == ND_UTF8 ? nd_strings_of(c, 0) : nd_read(c, x, printed_type(x->dtype));
    print_string(message);
    printf("%s%s", message.length > 0 ? ": " : "", x->count == 0 ? "[]" : "");
    for (int64_t index = 0; index < x->count; index++) {
        printf("%s", index > 0 ? ", " : "");
        print_brackets(x, index, '[');
        print_element(x->dtype, elements, index);
        print_brackets(x, index + 1, ']');
    }
}

static void print_places(nd_call *c) {
    nd_value x = nd_original_input(c, 0);
    printf("%s %s: ", nd_dtype_name(x->dtype), ND_SHAPE_TEXT(x));
    unsigned current = x->storage != NULL ? x->storage->current : 0;
    if (x->dtype == ND_UTF8) {
        current = 1U << ND_CPU;
    } else if (x->storage != NULL && x->storage->writers != 0) {
        printf("not computed yet");
        return;
    }
    printf("%s", current != 0 ? "on" : "not stored");
    for (; current != 0; current &= current - 1) {
        printf(" %s", nd_device_name(__builtin_ctz(current)).text);
    }
}

static void print_line(nd_call *c, void (*print)(nd_call *c)) {
    if (!c->inferring) {
        print(c);
        putchar('\n');
        (void)fflush(stdout);
    }
    nd_return(c, nd_cast(c, nd_integer(c, 0), ND_INT32));
}

static void print_variable(nd_call *c) {
    print_line(c, print_array);
}
ND_OP(print_variable, .summary = "Prints an array on one line, after a message.",
      .inputs = "input [message]", .outputs = "zero", .in_place = true, .on_host = true);

static void print_affinity(nd_call *c) {
    print_line(c, print_places);
}
ND_OP(print_affinity, .summary = "Prints which devices hold an array's elements.",
      .inputs = "input", .outputs = "zero", .in_place = true, .on_host = true);
