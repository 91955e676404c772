/* The handles by which Java knows storages. A handle is a slot's number and generation, so one that
 * has been released is recognised, even while another thread releases it. 0 is never a handle. */
#ifndef ND_JVM_HANDLES_H
#define ND_JVM_HANDLES_H

#include "jvm/native/bridge.h"
#include "libnd4j/storage.h"

/* Makes a handle that takes over one of the storage's owners, and releases it on failure. */
nd_status nd_handle_open(nd_storage *storage, jlong *handle);

/* Ends a handle. Its storage goes once no borrower is left. A stale handle is ignored. */
void nd_handle_close(jlong handle);

/* The storage, which lasts until nd_handle_return(). NULL if the handle was closed. */
nd_storage *nd_handle_borrow(jlong handle);
void nd_handle_return(jlong handle);

/* The same as nd_handle_borrow(), with an exception pending where it gives NULL. */
nd_storage *nd_handle_borrow_or_throw(JNIEnv *env, jlong handle);

/* Throws for a closed handle. The message starts with `subject`. */
void nd_handle_throw_closed(JNIEnv *env, const char *subject);

#endif
