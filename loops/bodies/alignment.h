/* Connectionist temporal classification: sums over every way to align labels with frames.
 *
 * An alignment walks through states: even ones are blanks, and state 2k + 1 is label k. A lattice
 * holds the chance of being in each state after each frame. The lattice of direction 1 is that of
 * the frames and labels reversed.
 *
 * in: the fractions and the exponents of the classes' chances, [batch, frames, classes]; int64
 * labels [batch, most], label counts [batch] and frame counts [batch]. */
#ifndef ND_LOOPS_BODIES_ALIGNMENT_H
#define ND_LOOPS_BODIES_ALIGNMENT_H

typedef struct alignment_settings {
    int64_t blank;
} alignment_settings;

/* fraction * 2^exponent. It has the range of a logarithm, but adds without calling exp or log. In
 * an array it is a last axis of two float64. */
typedef struct chance {
    double fraction;
    double exponent;
} chance;

/* The exponent of 0: minus infinity. */
#define IMPOSSIBLE nd_from_bits_float64(0xfff0000000000000ULL)

/* 2^exponent, for a small or negative whole number. Far below 1, and for NaN, it is 0. */
ND_INLINE double power_of_two(double exponent) {
    const double least = -512;
    exponent = exponent > -least ? -least : exponent; /* only rounding could make it large */
    double power = nd_from_bits_float64(
        (uint64_t)((int64_t)(exponent > least ? exponent : least) + 1023) << 52);
    return exponent > least ? power : 0;
}

ND_INLINE chance add_chances(chance x, chance y) {
    chance sum = {0, x.exponent > y.exponent ? x.exponent : y.exponent};
    sum.fraction = x.fraction * power_of_two(x.exponent - sum.exponent) +
                   y.fraction * power_of_two(y.exponent - sum.exponent);
    return sum;
}

/* The product's fraction is from 1 to 2. */
ND_INLINE chance scale_chance(chance x, double fraction, double exponent) {
    uint64_t bits = nd_bits_float64(x.fraction * fraction);
    int64_t carried = (int64_t)(bits >> 52) - 1023;
    chance product = {nd_from_bits_float64(bits - ((uint64_t)carried << 52)),
                      x.exponent + exponent + (double)carried};
    return product;
}

ND_INLINE int64_t class_of_state(const nd_body_tensor *in, const alignment_settings *settings,
                                 int64_t item, int64_t state) {
    return state & 1 ? ND_AT(int64_t, in[2], item, state >> 1) : settings->blank;
}

#define CHANCES_AT(tensor, ...) ((chance *)&ND_AT(double, tensor, __VA_ARGS__))

#endif

/* One item in one direction. out, dense: lattices [directions, batch, rows, states], where row
 * f + 1 follows frame f and the rows wrap around; the labels' whole chance [directions, batch]. */
ND_INLINE void F(fill_lattice)(const nd_body_tensor *in, const nd_body_tensor *out,
                               const alignment_settings *settings, int64_t index) {
    int64_t item = nd_split_index(&index, out[0].shape[1]);
    int64_t last = 2 * ND_AT(int64_t, in[3], item);
    int64_t frames = ND_AT(int64_t, in[4], item);
    chance *row = CHANCES_AT(out[0], index, item);
    for (int64_t state = 0; state <= last; state++) {
        row[state].fraction = 1;
        row[state].exponent = state == 0 ? 0 : IMPOSSIBLE;
    }
    for (int64_t step = 0; step < frames; step++) {
        const chance *before = row;
        row = CHANCES_AT(out[0], index, item, (step + 1) % out[0].shape[2]);
        int64_t frame = index ? frames - 1 - step : step;
        int64_t previous_label = -1;
        chance arriving = before[0];
        for (int64_t state = 0; state <= last; state++) {
            int64_t label = class_of_state(in, settings, item, index ? last - state : state);
            if (state > 0) {
                /* Whatever reaches a blank may skip it, unless it parts two equal labels. */
                int skips = (state & 1) && label != previous_label;
                arriving = add_chances(before[state], skips ? arriving : before[state - 1]);
            }
            row[state] = scale_chance(arriving, ND_AT(T, in[0], item, frame, label),
                                      ND_AT(T, in[1], item, frame, label));
            previous_label = state & 1 ? label : previous_label;
        }
    }
    *CHANCES_AT(out[1], index, item) = last > 0 ? add_chances(row[last], row[last - 1]) : row[0];
}

/* One frame of one item: each class's chance, less the share of the alignments that use it there.
 * in goes on with both outputs of fill_lattice. out: the gradient for the logits, dense. */
ND_INLINE void F(alignment_gradient)(const nd_body_tensor *in, const nd_body_tensor *out,
                                     const alignment_settings *settings, int64_t index) {
    int64_t frame = nd_split_index(&index, out[0].shape[1]);
    int64_t frames = ND_AT(int64_t, in[4], index);
    chance whole = *CHANCES_AT(in[6], 0, index);
    int counts = frame < frames && whole.exponent != IMPOSSIBLE;
    T *gradient = &ND_AT(T, out[0], index, frame);
    for (int64_t label = 0; label < out[0].shape[2]; label++) {
        double power = power_of_two(ND_AT(T, in[1], index, frame, label));
        gradient[label] = counts ? (T)(ND_AT(T, in[0], index, frame, label) * power) : 0;
    }
    int64_t last = 2 * ND_AT(int64_t, in[3], index);
    for (int64_t state = 0; counts && state <= last; state++) {
        int64_t label = class_of_state(in, settings, index, state);
        chance to = *CHANCES_AT(in[5], 0, index, frame + 1, state);
        chance from = *CHANCES_AT(in[5], 1, index, frames - frame, last - state);
        /* Both directions count this frame. */
        double exponent = to.exponent + from.exponent - ND_AT(T, in[1], index, frame, label);
        double fraction = to.fraction * from.fraction / ND_AT(T, in[0], index, frame, label);
        gradient[label] -= (T)(fraction / whole.fraction * power_of_two(exponent - whole.exponent));
    }
}
