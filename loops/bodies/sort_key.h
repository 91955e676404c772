/* Turns an element's bits into an unsigned key that rises in the order wanted. Sorting only moves
 * bits, so T stands for any type of its size.
 *
 * Every sorting body has [rows, length] elements as in[0] and out[0], dense along each row. Where
 * indices are wanted, they are out[1]. */
#ifndef ND_LOOPS_BODIES_SORT_KEY_H
#define ND_LOOPS_BODIES_SORT_KEY_H

enum {
    SORT_DIGIT_BITS = 8,
    SORT_DIGITS = 1 << SORT_DIGIT_BITS,
    SORT_BLOCK = 512,        /* the threads of a GPU that sort a row together */
    SORT_BLOCK_ELEMENTS = 16 /* for each of them, at most */
};

typedef struct sort_settings {
    uint64_t infinity; /* its bits, or 0 for integers */
    uint64_t bias;     /* makes the least integer 0 */
    uint64_t flip;     /* all ones reverses the order */
    uint64_t nan_key;
    int64_t with_indices;
    int64_t passes; /* the digits in a key */
    int64_t pass;   /* the digit that a single pass sorts by */
    int64_t piece;  /* the length of its pieces */
} sort_settings;
#endif

ND_INLINE UNSIGNED F(sort_key)(const sort_settings *settings, UNSIGNED bits) {
    if (settings->infinity == 0) {
        return (bits + (UNSIGNED)settings->bias) ^ (UNSIGNED)settings->flip;
    }
    UNSIGNED sign = (UNSIGNED)1 << (WIDTH - 1);
    UNSIGNED magnitude = bits & ~sign;
    UNSIGNED negative = 0 - (bits >> (WIDTH - 1));
    UNSIGNED key = (sign + ((magnitude ^ negative) - negative)) ^ (UNSIGNED)settings->flip;
    return magnitude > (UNSIGNED)settings->infinity ? (UNSIGNED)settings->nan_key : key;
}

ND_INLINE int F(sort_digit)(const sort_settings *settings, UNSIGNED bits, int64_t pass) {
    return (int)(F(sort_key)(settings, bits) >> (pass * SORT_DIGIT_BITS)) & (SORT_DIGITS - 1);
}
