/* The one way to report an error: a status, and a message kept for the calling thread. */
#ifndef ND_HELPERS_STATUS_H
#define ND_HELPERS_STATUS_H

#include "nd4c/nd4c.h"

#include <stdarg.h>

enum {
    ND_MESSAGE_SIZE = 1024
};

#ifdef __MINGW32__
#define ND_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define ND_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

/* Sets the thread's message. nd_last_error() may be among the arguments, to add context to it. */
void nd_set_error(const char *format, ...) ND_PRINTF(1, 2);
void nd_set_error_list(const char *format, va_list arguments) ND_PRINTF(1, 0);

/* Sets the message and gives the status: `return nd_fail(ND_UNAVAILABLE, "no op %s", name);` */
#define nd_fail(status, ...) (nd_set_error(__VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define ND_TRY(call)                      \
    do {                                  \
        nd_status nd_try_status = (call); \
        if (nd_try_status != ND_OK) {     \
            return nd_try_status;         \
        }                                 \
    } while (0)

#endif
