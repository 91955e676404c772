/* Runs a step that can fail once, and gives its outcome to every later caller on any thread. */
#ifndef ND_HELPERS_CUDA_ONCE_H
#define ND_HELPERS_CUDA_ONCE_H

#include "helpers/status.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct nd_once {
    pthread_mutex_t lock;
    atomic_bool done;
    nd_status status;
    char message[ND_MESSAGE_SIZE];
} nd_once;

#define ND_ONCE \
    { .lock = PTHREAD_MUTEX_INITIALIZER }

nd_status nd_once_run(nd_once *once, nd_status (*step)(void));

#endif
