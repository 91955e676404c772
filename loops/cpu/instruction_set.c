/* Chooses the strips that this CPU can run. */
#include "loops/cpu/strips.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const nd_strips *choose(void) {
#ifdef __x86_64__
    const char *cap = getenv("ND4C_ISA");
    cap = cap != NULL ? cap : "";
    /* Every CPU with AVX2 and FMA also has F16C. */
    if (strcmp(cap, "baseline") == 0 || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma")) {
        return &nd_strips_baseline;
    }
    if (strcmp(cap, "avx2") == 0 || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl")) {
        return &nd_strips_avx2;
    }
    return &nd_strips_avx512;
#else
    return &nd_strips_baseline;
#endif
}

const nd_strips *nd_cpu_strips(void) {
    static const nd_strips *_Atomic chosen;
    if (chosen == NULL) {
        chosen = choose();
    }
    return chosen;
}
