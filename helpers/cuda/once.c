/* Keeps the outcome of a step that runs once. */
#include "helpers/cuda/once.h"

#include <stdio.h>

nd_status nd_once_run(nd_once *once, nd_status (*step)(void)) {
    if (!atomic_load(&once->done)) {
        pthread_mutex_lock(&once->lock);
        if (!atomic_load(&once->done)) {
            once->status = step();
            snprintf(once->message, sizeof once->message, "%s", nd_last_error());
            atomic_store(&once->done, true);
        }
        pthread_mutex_unlock(&once->lock);
    }
    return once->status == ND_OK ? ND_OK : nd_fail(once->status, "%s", once->message);
}
