/* Pooled memory on the host and the GPUs. Blocks are aligned to at least 64 bytes. A GPU block is
 * reused in the order of the device's stream, so it may be freed while queued kernels still use it.
 */
#ifndef ND_HELPERS_MEMORY_H
#define ND_HELPERS_MEMORY_H

#include "nd4c/nd4c.h"

nd_status nd_memory_allocate(nd_device device, size_t bytes, void **block);

/* `bytes` is the size that was asked for. NULL is ignored. */
void nd_memory_free(nd_device device, size_t bytes, void *block);

/* The most that may be in use on the device: nd_set_memory_limit()'s, or the device's size. */
size_t nd_memory_limit(nd_device device);

/* Names what frees the host's blocks that are only kept for speed. It is called, with no lock held,
 * before an allocation that would take more than three quarters of the limit into use. */
void nd_memory_set_relief(void (*relieve)(void));

/* Fails if a block of this size could never be had on the device. */
nd_status nd_memory_check_size(nd_device device, size_t bytes);

#endif
