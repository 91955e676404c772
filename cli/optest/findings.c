/* Collects what is wrong with one case. */
#include "findings.h"

#include <stdarg.h>
#include <stdio.h>

bool found(findings *list, const char *format, ...) {
    if (list->count < FINDINGS_SHOWN) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(list->lines[list->count], FINDING_SIZE, format, arguments);
        va_end(arguments);
    }
    list->count++;
    return false;
}
