/* A storage is the block of bytes that an array and its views share.
 *
 * A new storage reads as zeros and takes no memory until it is used. Its copies on the host and on
 * GPUs are kept coherent. Once its last owner is gone, the planner drops work that only writes it.
 */
#ifndef ND_LIBND4J_STORAGE_H
#define ND_LIBND4J_STORAGE_H

#include "nd4c/nd4c.h"

typedef struct nd_storage nd_storage;

/* Makes a storage with one owner. A size that could never be allocated is refused at once. */
nd_status nd_storage_create(size_t bytes, nd_storage **storage);

/* Makes a pinned storage over the caller's memory, which must outlive its owners. */
nd_status nd_storage_wrap(void *memory, size_t bytes, nd_storage **storage);

/* Add and remove an owner. */
void nd_storage_retain(nd_storage *storage);
void nd_storage_release(nd_storage *storage);

size_t nd_storage_size(const nd_storage *storage);

typedef enum nd_access {
    ND_READ,
    ND_UPDATE,   /* write some bytes, and perhaps read */
    ND_OVERWRITE /* write every byte, and read none */
} nd_access;

/* Runs the queued work that the access depends on, and gives the host's copy. The pointer is good
 * for that access, until the next op on the storage. Fails with the error of an op that should have
 * written the storage and could not. It costs a few loads where nothing is queued. Write
 * through it only to a storage that no other thread can reach yet. */
nd_status nd_storage_host(nd_storage *storage, nd_access access, void **memory);

/* The same, for reading only `bytes` bytes from `offset` on, whose address it gives. That spares
 * fetching all of a large storage from a GPU. */
nd_status nd_storage_read(nd_storage *storage, size_t offset, size_t bytes, void **memory);

/* Like nd_storage_host(), for writing a storage that other threads may be using. After a success,
 * write and then call nd_storage_end_write(), with no other use of the runtime between. */
nd_status nd_storage_begin_write(nd_storage *storage, nd_access access, void **memory);
void nd_storage_end_write(nd_storage *storage);

/* Gives a pointer to the host's copy that may be read and written for as long as the storage has an
 * owner. From then on an op that touches the storage is finished before its call returns. */
nd_status nd_storage_pin(nd_storage *storage, void **memory);

#endif
