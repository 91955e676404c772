/* Prints the float32 operations in a microsecond that one core reaches with nothing but FMAs. */
#include <stdio.h>
#include <time.h>

enum {
#if defined(__AVX512F__)
    LANES = 16,
#elif defined(__AVX__)
    LANES = 8,
#else
    LANES = 4,
#endif
    CHAINS = 12, /* enough to hide the latency */
    STEPS = 1 << 22,
    ROUNDS = 30
};

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

/* The compiler must not know the operands, nor drop the sums. */
static volatile vector opaque;

static double microseconds_of_a_round(void) {
    vector factor = opaque + 0.5F;
    vector term = opaque + 1;
    vector sums[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) {
        sums[chain] = opaque;
    }
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll CHAINS
        for (int chain = 0; chain < CHAINS; chain++) {
            sums[chain] = sums[chain] * factor + term;
        }
    }
    for (int chain = 0; chain < CHAINS; chain++) {
        opaque = sums[chain] * 0;
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e6 * (double)(end.tv_sec - start.tv_sec) + 1e-3 * (double)(end.tv_nsec - start.tv_nsec);
}

int main(void) {
    double least = microseconds_of_a_round();
    for (int round = 1; round < ROUNDS; round++) {
        double microseconds = microseconds_of_a_round();
        least = microseconds < least ? microseconds : least;
    }
    printf("%.0f\n", 2.0 * LANES * CHAINS * STEPS / least);
    return 0;
}
