/* The two codecs that send gradients between workers. Encoding takes one threshold's worth out of
 * each element that is large enough and leaves the residual; decoding adds those steps to an array.
 *
 * A message is an int32 vector: a header, then entries. Elements are numbered in c order.
 *   threshold  an entry is an element's number plus one, negated for a step down; 0 is padding
 *   bitmap     an entry covers 16 elements. Bit i alone is a step up, bits i and i + 16 are a step
 *              down, and bit i + 16 alone is half a step down. */
#include "ops/indexing/indices.h"

#include <string.h>

typedef enum message_format {
    THRESHOLD_FORMAT,
    BITMAP_FORMAT
} message_format;

typedef struct message_header {
    int32_t entries; /* a bitmap repeats the number of elements here */
    int32_t elements;
    float threshold;
    int32_t format;
} message_header;

enum {
    HEADER_WORDS = sizeof(message_header) / sizeof(int32_t),
    ELEMENTS_IN_ENTRY = 16,
    LEAST_ENTRIES = 2 /* a threshold message with fewer is not worth sending */
};

static int64_t bitmap_entries(int64_t elements) {
    return elements / ELEMENTS_IN_ENTRY + 1;
}

/* The threshold as the elements feel it: rounded to float32, and then to their type. */
static nd_value step_of(nd_call *c, float threshold) {
    return nd_cast(c, nd_real(c, threshold), c->in[0]->dtype);
}

static message_header header_to_write(nd_call *c, message_format format) {
    double threshold = nd_real_within(c, 0, 0, INFINITY);
    nd_require(c, c->in[0]->count <= INT32_MAX,
               "updates have %" PRId64 " elements, expected at most 2^31 - 1", c->in[0]->count);
    int32_t elements = (int32_t)c->in[0]->count;
    return (message_header){elements, elements, (float)threshold, format};
}

/* A message with room for `capacity` entries, which starts with the given ones. */
static nd_value message_of(nd_call *c, message_header header, int64_t capacity, nd_value entries) {
    nd_value message = nd_new(c, ND_INT32, ND_SHAPE(HEADER_WORDS + capacity), NULL);
    nd_assign(c, nd_slice(c, message, 0, 0, HEADER_WORDS, 1),
              nd_from_host(c, ND_INT32, ND_SHAPE(HEADER_WORDS), &header));
    nd_assign(c, nd_slice(c, message, 0, HEADER_WORDS, entries->count, 1), entries);
    return message;
}

/* Reads the header of the second input, checks it against the first, and gives the entries. */
static nd_value entries_to_read(nd_call *c, message_format format, message_header *header) {
    nd_value message = nd_vector_of(c, nd_input_of_type(c, 1, ND_ONLY(ND_INT32)));
    nd_require(c, message->count >= HEADER_WORDS,
               "encoded has %" PRId64 " elements, expected at least %d", message->count,
               HEADER_WORDS);
    memcpy(header, nd_read(c, nd_slice(c, message, 0, 0, HEADER_WORDS, 1), ND_INT32),
           sizeof *header);
    nd_require(c, header->format == (int32_t)format, "encoded has the format %d, expected %d",
               header->format, format);
    nd_require(c, header->elements == c->in[0]->count,
               "encoded describes %d elements, but the target has %" PRId64, header->elements,
               c->in[0]->count);
    int64_t count = format == BITMAP_FORMAT ? bitmap_entries(header->elements) : header->entries;
    nd_require(c, count >= 0 && count <= message->count - HEADER_WORDS,
               "encoded has %" PRId64 " entries, expected %" PRId64, message->count - HEADER_WORDS,
               count);
    return nd_slice(c, message, 0, HEADER_WORDS, count, 1);
}

static void return_like_first_input(nd_call *c, nd_value elements) {
    nd_return(c, elements->count == 0 ? c->in[0] : nd_reshape(c, elements, ND_SHAPE_OF(c->in[0])));
}

static nd_value negate_where(nd_call *c, nd_value condition, nd_value x) {
    return nd_where(c, condition, nd_unary(c, ND_F_NEGATE, x), x);
}

static nd_value is_negative(nd_call *c, nd_value x) {
    return nd_less(c, x, nd_integer(c, 0));
}

static void encode_threshold(nd_call *c) {
    message_header header = header_to_write(c, THRESHOLD_FORMAT);
    int64_t limit = nd_integer_or(c, 0, INT32_MAX);
    nd_require(c, limit >= 0, "limit is %" PRId64 ", expected at least 0", limit);
    nd_value x = nd_vector_of(c, c->in[0]);
    nd_value step = step_of(c, header.threshold);
    nd_value large = nd_less_or_equal(c, step, nd_unary(c, ND_F_ABS, x));
    nd_value positions = nd_nonzero(c, large);
    int64_t capacity = nd_min(positions->count, limit);
    capacity = capacity < LEAST_ENTRIES ? 0 : capacity;
    if (nd_given_output(c, 1) != NULL) {
        capacity = nd_max(0, nd_given_output(c, 1)->count - HEADER_WORDS);
    }
    int64_t sent = nd_min(positions->count, nd_min(capacity, limit));
    if (sent < positions->count) {
        nd_value early = nd_less(c, nd_iota(c, x->count), nd_select(c, positions, 0, sent));
        large = nd_binary(c, ND_F_AND, large, early);
    }
    positions = nd_slice(c, positions, 0, 0, sent, 1);
    nd_value down = is_negative(c, nd_gather(c, x, 0, positions));
    nd_value entries = negate_where(c, down, nd_add(c, positions, nd_integer(c, 1)));
    nd_value residual = nd_sub(c, x, negate_where(c, is_negative(c, x), step));
    header.entries = (int32_t)nd_min(capacity, INT32_MAX);
    return_like_first_input(c, nd_where(c, large, residual, x));
    nd_return(c, message_of(c, header, capacity, entries));
}
ND_OP(encode_threshold,
      .summary = "Lists the first elements whose size reaches a threshold, and takes it off them.",
      .inputs = "updates", .outputs = "residual encoded", .reals = "threshold",
      .integers = "[limit]", .types = ND_FLOATS, .in_place = true);

static void decode_threshold(nd_call *c) {
    message_header header;
    nd_value entries = entries_to_read(c, THRESHOLD_FORMAT, &header);
    nd_require_indices(c, "the entries of encoded", entries, -header.elements, header.elements);
    nd_value target = nd_copy(c, nd_vector_of(c, c->in[0]), NULL);
    nd_value positions = nd_sub(c, nd_unary(c, ND_F_ABS, entries), nd_integer(c, 1));
    nd_scatter(c, ND_SCATTER_ADD, target, 1, positions,
               negate_where(c, is_negative(c, entries), step_of(c, header.threshold)));
    return_like_first_input(c, target);
}
ND_OP(decode_threshold, .summary = "Adds the steps that encode_threshold listed.",
      .inputs = "target encoded", .outputs = "output", .types = ND_FLOATS, .in_place = true);

/* What an element's two bits stand for. */
static nd_value bitmap_step(nd_call *c, float threshold, nd_value whole, nd_value down) {
    nd_value size = nd_where(c, whole, step_of(c, threshold),
                             nd_where(c, down, step_of(c, threshold / 2), step_of(c, 0)));
    return negate_where(c, down, size);
}

static void encode_bitmap(nd_call *c) {
    message_header header = header_to_write(c, BITMAP_FORMAT);
    nd_value x = nd_vector_of(c, c->in[0]);
    nd_value size = nd_unary(c, ND_F_ABS, x);
    nd_value whole = nd_less_or_equal(c, step_of(c, header.threshold), size);
    nd_value down = nd_binary(c, ND_F_AND, is_negative(c, x),
                              nd_less_or_equal(c, step_of(c, header.threshold / 2), size));
    int64_t count = bitmap_entries(x->count);
    nd_value pairs = nd_new(c, ND_INT32, ND_SHAPE(count * ELEMENTS_IN_ENTRY), NULL);
    nd_value high_bit =
        nd_binary(c, ND_F_SHIFT_LEFT, nd_cast(c, down, ND_INT32), nd_integer(c, ELEMENTS_IN_ENTRY));
    nd_assign(c, nd_slice(c, pairs, 0, 0, x->count, 1),
              nd_add(c, nd_cast(c, whole, ND_INT32), high_bit));
    nd_value bits =
        nd_binary(c, ND_F_SHIFT_LEFT, nd_reshape(c, pairs, ND_SHAPE(count, ELEMENTS_IN_ENTRY)),
                  nd_iota(c, ELEMENTS_IN_ENTRY));
    nd_value entries = nd_squeeze(c, nd_sum(c, bits, ND_AXIS(1)), ND_AXIS(1));
    nd_value steps =
        nd_sum(c, nd_cast(c, nd_binary(c, ND_F_OR, whole, down), ND_INT32), ND_AXIS(0));
    return_like_first_input(c, nd_sub(c, x, bitmap_step(c, header.threshold, whole, down)));
    nd_return(c, message_of(c, header, count, entries));
    nd_return(c, nd_cast(c, nd_squeeze(c, steps, ND_AXIS(0)), ND_INT32));
}
ND_OP(encode_bitmap,
      .summary = "Marks in two bits each whether an element reaches a threshold, or half of it "
                 "below zero, and takes that off it.",
      .inputs = "updates", .outputs = "residual encoded count", .reals = "threshold",
      .types = ND_FLOATS, .in_place = true);

/* Whether each element has its bit set in the half of its entry that starts at `first_bit`. */
static nd_value bitmap_half(nd_call *c, nd_value entries, int first_bit) {
    nd_value shifts = nd_add(c, nd_iota(c, ELEMENTS_IN_ENTRY), nd_integer(c, first_bit));
    nd_value shifted = nd_binary(c, ND_F_SHIFT_RIGHT, nd_expand(c, entries, 1), shifts);
    nd_value set = nd_cast(c, nd_binary(c, ND_F_BIT_AND, shifted, nd_integer(c, 1)), ND_BOOL);
    return nd_slice(c, nd_vector_of(c, set), 0, 0, c->in[0]->count, 1);
}

static void decode_bitmap(nd_call *c) {
    message_header header;
    nd_value entries = entries_to_read(c, BITMAP_FORMAT, &header);
    nd_value steps = bitmap_step(c, header.threshold, bitmap_half(c, entries, 0),
                                 bitmap_half(c, entries, ELEMENTS_IN_ENTRY));
    return_like_first_input(c, nd_add(c, nd_vector_of(c, c->in[0]), steps));
}
ND_OP(decode_bitmap, .summary = "Adds the steps that encode_bitmap marked.",
      .inputs = "target encoded", .outputs = "output", .types = ND_FLOATS, .in_place = true);
