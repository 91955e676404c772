/* Reads JSON Lines, from a file or from text. Blank lines are passed over. */
#ifndef OPTEST_LINES_H
#define OPTEST_LINES_H

#include "findings.h"

#include <jansson.h>

typedef struct place {
    const char *file;
    int line;
} place;

/* Receives each line's value, borrowed. It gives false if the value is damaged, and says why. */
typedef bool line_visitor(void *context, place where, json_t *value, findings *damage);

/* These stop at the first damage, print it with its place, and give false. A file may be gzipped.
 */
bool lines_of_file(const char *path, line_visitor *visit, void *context);
bool lines_of_text(const char *name, const char *text, line_visitor *visit, void *context);

#endif
