/* Reads and checks an op's inputs and arguments. */
#include "ops/arguments.h"

#include "ops/names.h"

#include <stdio.h>

const char *nd_input_name(nd_call *c, int index) {
    return nd_name_at(c, c->op->inputs, index, "input");
}

static const char *integer_name(nd_call *c, int index) {
    return nd_name_at(c, c->op->integers, index, "integer argument");
}

int64_t nd_integer_argument(nd_call *c, int index) {
    nd_require(c, index < c->arguments->integer_count, "the integer argument %s is missing",
               integer_name(c, index));
    return c->arguments->integers[index];
}

int64_t nd_integer_or(const nd_call *c, int index, int64_t fallback) {
    return index < c->arguments->integer_count ? c->arguments->integers[index] : fallback;
}

int64_t nd_integer_within(nd_call *c, int index, int64_t least, int64_t most) {
    int64_t value = nd_integer_argument(c, index);
    nd_require(c, value >= least, "%s is %" PRId64 ", but must be at least %" PRId64,
               integer_name(c, index), value, least);
    nd_require(c, value <= most, "%s is %" PRId64 ", but must be at most %" PRId64,
               integer_name(c, index), value, most);
    return value;
}

static const char *real_name(nd_call *c, int index) {
    return nd_name_at(c, c->op->reals, index, "at position");
}

double nd_real_argument(nd_call *c, int index) {
    nd_require(c, index < c->arguments->real_count, "the real argument %s is missing",
               real_name(c, index));
    return c->arguments->reals[index];
}

double nd_real_within(nd_call *c, int index, double least, double most) {
    double value = nd_real_argument(c, index);
    nd_require(c, value >= least, "%s is %g, but must be at least %g", real_name(c, index), value,
               least);
    nd_require(c, value <= most, "%s is %g, but must be at most %.10g", real_name(c, index), value,
               most);
    return value;
}

double nd_real_or(const nd_call *c, int index, double fallback) {
    return index < c->arguments->real_count ? c->arguments->reals[index] : fallback;
}

bool nd_flag_or(const nd_call *c, int index, bool fallback) {
    return index < c->arguments->flag_count ? c->arguments->flags[index] : fallback;
}

nd_dtype nd_dtype_or(const nd_call *c, int index, nd_dtype fallback) {
    return index < c->arguments->dtype_count ? c->arguments->dtypes[index] : fallback;
}

nd_value nd_optional_input(const nd_call *c, int index) {
    return index < c->input_count ? c->in[index] : NULL;
}

static nd_value required_input(nd_call *c, int index) {
    nd_require(c, index < c->input_count, "the input %s is missing", nd_input_name(c, index));
    return c->in[index];
}

nd_value nd_input_or_real(nd_call *c, int input, int real) {
    nd_value value = nd_optional_input(c, input);
    if (value == NULL) {
        return nd_real(c, nd_real_argument(c, real));
    }
    nd_require(c, value->count == 1, "%s has shape %s, but must have one element",
               nd_input_name(c, input), ND_SHAPE_TEXT(value));
    /* Like the argument that it stands for, it takes the type of what it meets. */
    nd_array *number = nd_scratch(c, 1, sizeof *number);
    *number = *nd_cast(c, nd_reshape(c, value, 0, value->shape), ND_FLOAT64);
    number->weak = true;
    return number;
}

nd_integers nd_integers_from(const nd_call *c, int first) {
    int count = c->arguments->integer_count - first;
    return count > 0 ? (nd_integers){c->arguments->integers + first, count} : (nd_integers){0};
}

nd_integers nd_integers_of(nd_call *c, int input) {
    nd_value list = required_input(c, input);
    nd_require(c, list->count <= INT32_MAX, "%s has shape %s, which is too long for a list",
               nd_input_name(c, input), ND_SHAPE_TEXT(list));
    return (nd_integers){nd_read(c, list, ND_INT64), (int)list->count};
}

nd_integers nd_input_or_integers(nd_call *c, int input, int first) {
    return input < c->input_count ? nd_integers_of(c, input) : nd_integers_from(c, first);
}

int nd_axis(nd_call *c, int64_t axis, int rank) {
    nd_require(c, axis >= -rank && axis < rank, "axis %" PRId64 " does not exist at rank %d", axis,
               rank);
    return (int)(axis < 0 ? axis + rank : axis);
}

nd_axes nd_axis_set(nd_call *c, nd_integers axes, int rank) {
    /* As in NumPy, a scalar may be reduced along its first or last axis. */
    if (axes.count == 0 || (axes.count == 1 && axes.values[0] == INT32_MAX) ||
        (axes.count == 1 && rank == 0 && (axes.values[0] == 0 || axes.values[0] == -1))) {
        return nd_all_axes(rank);
    }
    nd_axes set = 0;
    for (int i = 0; i < axes.count; i++) {
        int axis = nd_axis(c, axes.values[i], rank);
        nd_require(c, (set & ND_AXIS(axis)) == 0, "the axes %s name axis %d twice",
                   nd_format_shape(axes.count, axes.values).text, axis);
        set |= ND_AXIS(axis);
    }
    return set;
}

nd_value nd_input_of_rank(nd_call *c, int index, int least, int most) {
    nd_value input = required_input(c, index);
    if (input->rank < least || input->rank > most) {
        const char *bound = input->rank < least ? "at least " : "at most ";
        nd_refuse(c, "%s has rank %d (shape %s), but must have rank %s%d", nd_input_name(c, index),
                  input->rank, ND_SHAPE_TEXT(input), least == most ? "" : bound,
                  input->rank < least ? least : most);
    }
    return input;
}

nd_value nd_input_of_shape(nd_call *c, int index, int rank, const int64_t *shape) {
    nd_value input = required_input(c, index);
    nd_require(c, nd_shape_equal(ND_SHAPE_OF(input), rank, shape),
               "%s has shape %s, but must have shape %s", nd_input_name(c, index),
               ND_SHAPE_TEXT(input), nd_format_shape(rank, shape).text);
    return input;
}

static const char *list_types(nd_call *c, nd_dtype_set types) {
    enum {
        LONGEST = 16 * ND_DTYPE_COUNT
    };
    char *text = nd_scratch(c, LONGEST, 1);
    int length = 0;
    for (nd_dtype each = ND_BOOL; each < ND_DTYPE_COUNT; each++) {
        if (nd_dtype_in(each, types)) {
            const char *joint = types >> each == 1 ? " or " : ", ";
            length += snprintf(text + length, (size_t)(LONGEST - length), "%s%s",
                               length > 0 ? joint : "", nd_dtype_name(each));
        }
    }
    return text;
}

nd_value nd_input_of_type(nd_call *c, int index, nd_dtype_set types) {
    nd_value input = required_input(c, index);
    nd_require(c, nd_dtype_in(input->dtype, types), "%s is %s, but must be %s",
               nd_input_name(c, index), nd_dtype_name(input->dtype), list_types(c, types));
    return input;
}
