/* Numbers that look random and are the same in every run. They do not come from the library's
 * generator, which is under test. */
#ifndef OPTEST_NOISE_H
#define OPTEST_NOISE_H

#include <stdint.h>

typedef struct noise {
    uint64_t state;
} noise;

/* Uniform between the bounds, from the high bits of Knuth's linear congruential generator. */
static inline double noise_between(noise *source, double low, double high) {
    source->state = source->state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(source->state >> 11) * 0x1p-53;
}

#endif
