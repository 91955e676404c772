/* Each thread's last error message. One that outgrows ND_MESSAGE_SIZE lies on the heap, and is cut
 * short only if there is no room for it there. */
#include "helpers/status.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char short_message[ND_MESSAGE_SIZE];
static pthread_key_t long_message; /* NULL while the short one is whole */
static bool has_key;

__attribute__((constructor)) static void create_key(void) {
    has_key = pthread_key_create(&long_message, free) == 0;
}

static char *get_long_message(void) {
    return has_key ? pthread_getspecific(long_message) : NULL;
}

const char *nd_last_error(void) {
    const char *whole = get_long_message();
    return whole != NULL ? whole : short_message;
}

/* The arguments may point into the old message, so it goes last. */
void nd_set_error_list(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char start[ND_MESSAGE_SIZE];
    int length = vsnprintf(start, sizeof start, format, arguments);
    char *whole = length >= ND_MESSAGE_SIZE ? malloc((size_t)length + 1) : NULL;
    if (whole != NULL) {
        vsnprintf(whole, (size_t)length + 1, format, again);
    }
    va_end(again);
    memcpy(short_message, start, strlen(start) + 1);
    free(get_long_message());
    if (!has_key || pthread_setspecific(long_message, whole) != 0) {
        free(whole);
    }
}

void nd_set_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    nd_set_error_list(format, arguments);
    va_end(arguments);
}
