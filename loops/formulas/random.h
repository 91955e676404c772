/* ND4J's random numbers: a draw is a hash of its index and the generator's two words. */
#ifndef ND_LOOPS_FORMULAS_RANDOM_H
#define ND_LOOPS_FORMULAS_RANDOM_H

#include "loops/formulas/prelude.h"

/* A uniform number is made of this many of the highest bits. */
#define ND_RANDOM_FRACTION_BITS 23

ND_INLINE uint32_t nd_rotate32(uint32_t bits, int count) {
    return (bits << count) | (bits >> (32 - count));
}

ND_INLINE uint32_t nd_random_hash32(uint32_t index, uint32_t root, uint32_t node) {
    uint32_t key = root | ((index + 2) * (node + 24243287U));
    uint32_t mixed = key ^ node ^ ((index + 2) * (key + 723829U));
    return nd_rotate32(mixed * 0x9e3779bbU, 5) * 5;
}

#endif
