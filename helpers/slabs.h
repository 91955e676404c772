/* Small blocks on the host, cut from larger ones. Aligning each by itself would double its size,
 * and leave the heap in fragments that slow every later allocation. */
#ifndef ND_HELPERS_SLABS_H
#define ND_HELPERS_SLABS_H

#include <stddef.h>

enum {
    ND_SLAB_UNIT = 64, /* sizes are multiples of it, and blocks are aligned to it */
    ND_SLAB_LARGEST = 1024
};

/* One thread at a time may call these. NULL if memory has run out. */
void *nd_slab_take(size_t size);
void nd_slab_return(size_t size, void *block);

#endif
