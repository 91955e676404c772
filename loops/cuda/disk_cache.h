/* A bounded store of compiled kernels in the user's cache folder, or in ND4C_CACHE. It never fails:
 * what is missing, damaged or cannot be written is a miss. Processes may share it. */
#ifndef ND_LOOPS_CUDA_DISK_CACHE_H
#define ND_LOOPS_CUDA_DISK_CACHE_H

#include <stddef.h>

/* The bytes stored under a key, which the caller frees, or NULL. */
char *nd_disk_cache_read(const void *key, size_t key_size, size_t *size);

void nd_disk_cache_write(const void *key, size_t key_size, const char *bytes, size_t size);

#endif
