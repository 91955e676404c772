/* What becomes of an op that fails after its call has returned, as when memory runs out.
 *
 * Its outputs are poisoned, and so are those of all work that depends on them, which is skipped.
 * Reading a poisoned storage gives the first error. Once that error has been reported, a storage
 * that had contents before, such as a model's weights, shows them again. One that never had any,
 * or whose last contents were never computed, keeps failing until it is overwritten. */
#ifndef ND_LIBND4J_FAILURE_H
#define ND_LIBND4J_FAILURE_H

#include "libnd4j/storage_state.h"

/* Holds the thread's last error as the failure of `op`. It cannot itself fail. */
nd_failure *nd_failure_create(const char *op, nd_status status);
/* Holds the failure that poisons a storage, if one still does. */
nd_failure *nd_failure_of(nd_storage *storage);
void nd_failure_release(nd_failure *failure);

/* `lost` says that the storage has no earlier contents to go back to. */
void nd_failure_spread(nd_failure *failure, nd_storage *storage, bool lost);
void nd_failure_clear(nd_storage *storage);

/* A quick test that may be true of a failure which no longer counts. */
static inline bool nd_has_failed(const nd_storage *storage) {
    return storage->failure != NULL;
}

/* Makes a failure the thread's last error, and gives its status. */
nd_status nd_failure_describe(const nd_failure *failure);
/* The same for a storage's failure, which then counts as reported. ND_OK if there is none. */
nd_status nd_failure_report(nd_storage *storage);

#endif
