/* Each thread's last error message. */
#include "helpers/status.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char message[ND_MESSAGE_SIZE];

const char *nd_last_error(void) {
    return message;
}

void nd_set_error_list(const char *format, va_list arguments) {
    char text[ND_MESSAGE_SIZE]; /* the arguments may point into `message` */
    vsnprintf(text, sizeof text, format, arguments);
    memcpy(message, text, strlen(text) + 1);
}

void nd_set_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    nd_set_error_list(format, arguments);
    va_end(arguments);
}
