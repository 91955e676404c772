/* Host memory for the runner, which cannot go on without it. */
#ifndef OPTEST_ALLOCATE_H
#define OPTEST_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

static inline void *allocated(void *memory) {
    if (memory == NULL) {
        fputs("nd4c-optest: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

/* Zeroed memory for `count` items. Never NULL, even for none. */
static inline void *allocate(size_t count, size_t size) {
    return allocated(calloc(count > 0 ? count : 1, size));
}

#endif
