/* Host copies of arrays, and their elements as numbers and as text. The host is little-endian, as
 * the case files are. */
#include "tensor.h"

#include "allocate.h"
#include "texts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A 16-bit float: a sign, an exponent with this bias, and a fraction of this many bits. */
typedef struct narrow_format {
    int bias;
    int fraction_bits;
} narrow_format;

enum {
    NARROW_SIGN = 0x8000
};

static narrow_format format_of(nd_dtype dtype) {
    return dtype == ND_FLOAT16 ? (narrow_format){15, 10} : (narrow_format){127, 7};
}

static double narrow_to_real(narrow_format format, unsigned bits) {
    unsigned one = 1U << format.fraction_bits;
    unsigned fraction = bits % one;
    int exponent = (int)(bits % NARROW_SIGN / one);
    double size = 0;
    if (exponent > 2 * format.bias) {
        size = fraction == 0 ? INFINITY : NAN;
    } else if (exponent == 0) {
        size = ldexp(fraction, 1 - format.bias - format.fraction_bits);
    } else {
        size = ldexp(one + fraction, exponent - format.bias - format.fraction_bits);
    }
    return bits >= NARROW_SIGN ? -size : size;
}

static unsigned real_to_narrow(narrow_format format, double value) {
    unsigned one = 1U << format.fraction_bits;
    unsigned infinity = NARROW_SIGN - one;
    if (isnan(value)) {
        return infinity + one / 2;
    }
    double size = fmin(fabs(value), ldexp(1, format.bias + 1));
    int exponent = ilogb(fmax(size, ldexp(1, 1 - format.bias)));
    /* The leading one is added into the exponent's field, and so is a carry from the rounding. */
    unsigned significand = (unsigned)rint(ldexp(size, format.fraction_bits - exponent));
    unsigned bits = (unsigned)(exponent + format.bias - 1) * one + significand;
    return signbit(value) ? NARROW_SIGN + bits : bits;
}

static uint64_t get_bits(const tensor *values, int64_t index) {
    size_t size = nd_dtype_size(values->dtype);
    uint64_t bits = 0;
    memcpy(&bits, values->data + (size_t)index * size, size);
    return bits;
}

static void set_bits(tensor *values, int64_t index, uint64_t bits) {
    size_t size = nd_dtype_size(values->dtype);
    memcpy(values->data + (size_t)index * size, &bits, size);
}

bool is_float(nd_dtype dtype) {
    return dtype == ND_FLOAT16 || dtype == ND_BFLOAT16 || dtype == ND_FLOAT32 ||
           dtype == ND_FLOAT64;
}

int64_t tensor_integer(const tensor *values, int64_t index) {
    uint64_t bits = get_bits(values, index);
    switch (values->dtype) {
    case ND_INT8:
        return (int8_t)bits;
    case ND_INT16:
        return (int16_t)bits;
    case ND_INT32:
        return (int32_t)bits;
    default:
        return (int64_t)bits;
    }
}

double tensor_real(const tensor *values, int64_t index) {
    switch (values->dtype) {
    case ND_FLOAT64:
        return ((const double *)values->data)[index];
    case ND_FLOAT32:
        return ((const float *)values->data)[index];
    case ND_FLOAT16:
    case ND_BFLOAT16:
        return narrow_to_real(format_of(values->dtype), (unsigned)get_bits(values, index));
    case ND_UINT64:
        return (double)get_bits(values, index);
    default:
        return (double)tensor_integer(values, index);
    }
}

void tensor_set_real(tensor *values, int64_t index, double value) {
    switch (values->dtype) {
    case ND_FLOAT64:
        ((double *)values->data)[index] = value;
        break;
    case ND_FLOAT32:
        ((float *)values->data)[index] = (float)value;
        break;
    case ND_FLOAT16:
    case ND_BFLOAT16:
        set_bits(values, index, real_to_narrow(format_of(values->dtype), value));
        break;
    case ND_BOOL:
        set_bits(values, index, value != 0);
        break;
    default:
        set_bits(values, index, (uint64_t)llrint(trunc(value)));
    }
}

void tensor_set_integer(tensor *values, int64_t index, int64_t value) {
    if (is_float(values->dtype) || values->dtype == ND_BOOL) {
        tensor_set_real(values, index, (double)value);
    } else {
        set_bits(values, index, (uint64_t)value);
    }
}

size_t tensor_bytes(const tensor *values) {
    return (size_t)values->count * nd_dtype_size(values->dtype);
}

tensor tensor_like(const tensor *model, nd_dtype dtype) {
    tensor zeros = *model;
    zeros.dtype = dtype;
    zeros.data = allocate((size_t)zeros.count, nd_dtype_size(dtype));
    return zeros;
}

tensor tensor_cast(const tensor *source, nd_dtype dtype) {
    tensor cast = tensor_like(source, dtype);
    for (int64_t index = 0; index < cast.count; index++) {
        tensor_set_real(&cast, index, tensor_real(source, index));
    }
    return cast;
}

void tensor_convert_floats(tensor *values, nd_dtype dtype) {
    if (is_float(values->dtype)) {
        tensor cast = tensor_cast(values, dtype);
        tensor_free(values);
        *values = cast;
    }
}

tensor tensor_copy(const tensor *source) {
    tensor copy = tensor_like(source, source->dtype);
    memcpy(copy.data, source->data, tensor_bytes(source));
    return copy;
}

void tensor_free(tensor *values) {
    free(values->data);
    values->data = NULL;
}

void tensors_free(tensor *list, int count) {
    for (int index = 0; index < count; index++) {
        tensor_free(&list[index]);
    }
    free(list);
}

tensor tensor_outline(const nd_array *array) {
    tensor outline = {.dtype = nd_array_dtype(array),
                      .rank = nd_array_rank(array),
                      .count = nd_array_count(array),
                      .order = 'c'};
    for (int axis = 0; axis < outline.rank; axis++) {
        outline.shape[axis] = nd_array_shape(array)[axis];
    }
    return outline;
}

nd_status tensor_read(const nd_array *array, tensor *values) {
    tensor outline = tensor_outline(array);
    *values = tensor_like(&outline, outline.dtype);
    if (outline.dtype == ND_UTF8) {
        return texts_read(array, values);
    }
    return nd_array_read(array, values->data, tensor_bytes(values));
}

bool tensors_agree(const tensor *first, const tensor *second) {
    return first->dtype == second->dtype && first->rank == second->rank &&
           first->count == second->count &&
           memcmp(first->shape, second->shape, (size_t)first->rank * sizeof(int64_t)) == 0;
}

static phrase list_text(const char *prefix, const int64_t *numbers, int count, const char *suffix) {
    phrase list;
    char *end = list.text + sizeof list.text;
    char *next = list.text + snprintf(list.text, sizeof list.text, "%s[", prefix);
    for (int index = 0; index < count; index++) {
        next += snprintf(next, (size_t)(end - next), "%s%" PRId64, index > 0 ? "," : "",
                         numbers[index]);
    }
    snprintf(next, (size_t)(end - next), "]%s", suffix);
    return list;
}

phrase tensor_type_text(const tensor *values) {
    const char *suffix = values->count == 0 ? " (empty)" : "";
    return list_text(nd_dtype_name(values->dtype), values->shape, values->rank, suffix);
}

phrase tensor_position_text(const tensor *values, int64_t index) {
    int64_t position[ND_MAX_RANK];
    for (int axis = values->rank - 1; axis >= 0; axis--) {
        position[axis] = index % values->shape[axis];
        index /= values->shape[axis];
    }
    return list_text("", position, values->rank, "");
}

phrase tensor_element_text(const tensor *values, int64_t index) {
    phrase element;
    if (is_float(values->dtype)) {
        int digits = values->dtype == ND_FLOAT64 ? 15 : 8;
        snprintf(element.text, sizeof element.text, "%.*g", digits, tensor_real(values, index));
    } else if (values->dtype == ND_UTF8) {
        snprintf(element.text, sizeof element.text, "\"%s\"",
                 text_of(tensor_integer(values, index)));
    } else if (values->dtype == ND_UINT64) {
        snprintf(element.text, sizeof element.text, "%" PRIu64, get_bits(values, index));
    } else {
        snprintf(element.text, sizeof element.text, "%" PRId64, tensor_integer(values, index));
    }
    return element;
}
