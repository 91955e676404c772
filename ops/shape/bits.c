/* Ops on the bits that elements are stored as. */
#include "ops/shape/sizes.h"
#include "ops/type_codes.h"

/* The bytes of x in c order, as a vector of another type. They must make whole elements. */
static nd_value reinterpret(nd_call *c, nd_value x, nd_dtype dtype) {
    int64_t count = x->count * (int64_t)nd_dtype_size(x->dtype) / (int64_t)nd_dtype_size(dtype);
    nd_array view;
    nd_check(c, nd_array_describe(nd_copy(c, x, NULL)->storage, dtype, 1, &count, (int64_t[]){1}, 0,
                                  &view));
    return nd_view(c, &view, 1, &count, (int64_t[]){1}, 0);
}

static void bitcast(nd_call *c) {
    nd_value x = c->in[0];
    nd_dtype dtype = nd_dtype_of_code(c, nd_integer_or_input(c, 0, 1));
    int64_t from = (int64_t)nd_dtype_size(x->dtype);
    int64_t to = (int64_t)nd_dtype_size(dtype);
    nd_sizes sizes = nd_sizes_of(c, x);
    if (x->count == 0) {
        sizes.rank = nd_is_rankless(x) ? ND_EMPTY_RANK : x->rank;
    } else if (from > to) {
        nd_append_size(c, &sizes, from / to);
    } else if (from < to) {
        nd_require(c, x->rank > 0 && x->shape[x->rank - 1] == to / from,
                   "input has shape %s, but its last size must be %" PRId64 " to make %s from %s",
                   ND_SHAPE_TEXT(x), to / from, nd_dtype_name(dtype), nd_dtype_name(x->dtype));
        sizes.rank--;
    }
    /* A truth value must be stored as 0 or 1. */
    nd_value elements = reinterpret(c, x, dtype == ND_BOOL ? ND_UINT8 : dtype);
    nd_return(c, nd_reshape(c, nd_cast(c, elements, dtype), ND_SHAPE_OF(&sizes)));
}
ND_OP(bitcast, .synonyms = "BitCast",
      .summary = "The same bytes as another type. A last axis comes or goes if its size differs.",
      .inputs = "input [type_code]", .outputs = "output", .integers = "[type_code]");

static void compare_and_bitpack(nd_call *c) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    int last = x->rank - 1;
    nd_require(c, x->shape[last] % 8 == 0,
               "input has shape %s, but its last size must be a multiple of 8", ND_SHAPE_TEXT(x));
    nd_sizes sizes = nd_sizes_of(c, x);
    sizes.shape[last] /= 8;
    nd_value truths =
        x->dtype == ND_BOOL ? x : nd_less(c, nd_cast(c, nd_single_input(c, 1), x->dtype), x);
    /* Eight truth values are one word, and a product brings the low bit of each into its top byte.
     */
    nd_value spreader = nd_cast(c, nd_integer(c, (int64_t)0x8040201008040201), ND_UINT64);
    nd_value gathered = nd_mul(c, reinterpret(c, truths, ND_UINT64), spreader);
    nd_value bytes = nd_binary(c, ND_F_SHIFT_RIGHT_LOGICAL, gathered, nd_integer(c, 56));
    nd_return(c, nd_reshape(c, nd_cast(c, bytes, ND_UINT8), ND_SHAPE_OF(&sizes)));
}
ND_OP(compare_and_bitpack,
      .summary = "Whether each element is above a threshold, eight to a byte, the first highest.",
      .inputs = "input threshold", .outputs = "bytes");

enum {
    HASH_BLOCK = 32,
    HASH_FACTOR = 31
};

/* The numbers that elements are hashed as: integers themselves, and the bits of floats. */
static nd_value words_of(nd_call *c, nd_value x) {
    x = nd_widen(c, x);
    if (nd_is_float(x->dtype)) {
        nd_value bits = reinterpret(c, x, x->dtype == ND_FLOAT32 ? ND_INT32 : ND_INT64);
        x = nd_reshape(c, bits, ND_SHAPE_OF(x));
    }
    return nd_cast(c, x, ND_UINT64);
}

/* A column of which only the start is stored. The rest repeats its last element. */
typedef struct hash_level {
    nd_value start;
    int64_t length;
} hash_level;

/* Java's hash of a list, for each block of a column. Block b starts at b times the number of
 * blocks, as it does in ND4J, and is cut short by the column's end. So most are empty. */
static hash_level hash_blocks(nd_call *c, hash_level column) {
    int64_t blocks = nd_divide_up(column.length, HASH_BLOCK);
    /* At most HASH_BLOCK have elements. One empty block is kept where there is any, for positions
     * past the start to be clamped to. */
    int64_t filled = nd_min(blocks, nd_divide_up(column.length, blocks) + 1);
    int64_t positions[HASH_BLOCK + 1][HASH_BLOCK] = {{0}};
    uint64_t weights[HASH_BLOCK + 1][HASH_BLOCK] = {{0}};
    uint64_t seeds[HASH_BLOCK + 1];
    for (int64_t block = 0; block < filled; block++) {
        uint64_t power = 1;
        for (int64_t place = nd_min(column.length - block * blocks, HASH_BLOCK) - 1; place >= 0;
             place--) {
            positions[block][place] = block * blocks + place;
            weights[block][place] = power;
            power *= HASH_FACTOR;
        }
        seeds[block] = power;
    }
    nd_value places = nd_from_host(c, ND_INT64, ND_SHAPE(filled, HASH_BLOCK), positions);
    nd_value terms = nd_mul(c, words_of(c, nd_take(c, column.start, ND_AXIS(0), &places)),
                            nd_from_host(c, ND_UINT64, ND_SHAPE_OF(places), weights));
    nd_value hashes = nd_add(c, nd_sum(c, terms, ND_AXIS(1)),
                             nd_from_host(c, ND_UINT64, ND_SHAPE(filled, 1), seeds));
    return (hash_level){nd_cast(c, hashes, ND_INT64), blocks};
}

static void hashcode(nd_call *c) {
    if (c->in[0]->count == 0) {
        nd_return(c, nd_cast(c, nd_integer(c, 0), ND_INT64));
        return;
    }
    hash_level column = {nd_reshape(c, c->in[0], ND_SHAPE(c->in[0]->count, 1)), c->in[0]->count};
    column = hash_blocks(c, column);
    while (column.length > HASH_BLOCK) {
        /* ND4J converts the hashes to the array's type before it hashes them again. */
        column.start = nd_cast(c, column.start, c->in[0]->dtype);
        column = hash_blocks(c, column);
    }
    nd_return(c, nd_select(c, nd_select(c, column.start, 1, 0), 0, 0));
}
ND_OP(hashcode, .summary = "ND4J's hash of an array, which samples the elements of a long one.",
      .inputs = "input", .outputs = "hash");
