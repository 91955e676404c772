/* The public face of ND4J's generator: single draws on the host, and the step between ops. */
#include "loops/formulas/random.h"
#include "nd4c/nd4c.h"

uint32_t nd_random_bits32(const nd_random *random, uint64_t index) {
    return nd_random_hash32((uint32_t)index, (uint32_t)random->root, (uint32_t)random->node);
}

/* The low half is the draw at the high half of the index, as in ND4J. */
uint64_t nd_random_bits64(const nd_random *random, uint64_t index) {
    return (uint64_t)nd_random_bits32(random, index) << 32 | nd_random_bits32(random, index >> 32);
}

float nd_random_float(const nd_random *random, uint64_t index) {
    uint32_t fraction = nd_random_bits32(random, index) >> (32 - ND_RANDOM_FRACTION_BITS);
    return (float)fraction / (1 << ND_RANDOM_FRACTION_BITS);
}

/* ND4J's doubles have no more random bits than its floats. */
double nd_random_double(const nd_random *random, uint64_t index) {
    return nd_random_float(random, index);
}

/* One step of xoroshiro64 on the node's halves. */
void nd_random_advance(nd_random *random, uint64_t count) {
    uint32_t low = (uint32_t)random->node;
    uint32_t mixed = (uint32_t)(random->node >> 32) ^ low;
    uint64_t next_low = nd_rotate32(low, 26) ^ mixed ^ (mixed << 9);
    uint64_t next_high = nd_rotate32(mixed, 13);
    random->node = (next_high << 32 | next_low) ^ count ^ 0xdeadbeefU;
}
