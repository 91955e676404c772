/* Splits files and text into lines of JSON, and reports where they are damaged. */
#include "lines.h"

#include "allocate.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

typedef struct line_buffer {
    char *text;
    size_t length;
    size_t capacity;
} line_buffer;

static bool report_damage(place where, const findings *damage) {
    fflush(stdout);
    for (int index = 0; index < damage->count && index < FINDINGS_SHOWN; index++) {
        fprintf(stderr, "nd4c-optest: %s:%d: %s\n", where.file, where.line, damage->lines[index]);
    }
    return false;
}

static bool visit_line(place where, const char *text, size_t length, line_visitor *visit,
                       void *context) {
    if (strspn(text, " \t\r") >= length) {
        return true;
    }
    findings damage = {0};
    json_error_t error;
    json_t *value = json_loadb(text, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    bool intact = value != NULL
                      ? visit(context, where, value, &damage)
                      : found(&damage, "bad JSON at column %d: %s", error.column, error.text);
    json_decref(value);
    return intact || report_damage(where, &damage);
}

/* Reads up to the next newline. False if the file ends, or fails, before one. */
static bool read_line(gzFile file, line_buffer *line) {
    line->length = 0;
    for (;;) {
        if (line->length == line->capacity) {
            line->capacity = 2 * line->capacity + BUFSIZ;
            line->text = allocated(realloc(line->text, line->capacity));
        }
        int next = gzgetc(file);
        if (next == '\n' || next == -1) {
            line->text[line->length] = '\0';
            return next == '\n';
        }
        line->text[line->length++] = (char)next;
    }
}

bool lines_of_file(const char *path, line_visitor *visit, void *context) {
    gzFile file = gzopen(path, "rb");
    if (file == NULL) {
        fprintf(stderr, "nd4c-optest: cannot open %s: %s\n", path, strerror(errno));
        return false;
    }
    line_buffer line = {0};
    bool intact = true;
    bool more = true;
    for (place where = {path, 1}; intact && more; where.line++) {
        more = read_line(file, &line);
        int status = Z_OK;
        const char *reason = gzerror(file, &status);
        if (!more && status != Z_OK) {
            findings damage = {0};
            found(&damage, "cannot read %s", reason);
            intact = report_damage(where, &damage);
        } else {
            intact = visit_line(where, line.text, line.length, visit, context);
        }
    }
    free(line.text);
    gzclose(file);
    return intact;
}

bool lines_of_text(const char *name, const char *text, line_visitor *visit, void *context) {
    for (place where = {name, 1}; *text != '\0'; where.line++) {
        size_t length = strcspn(text, "\n");
        if (!visit_line(where, text, length, visit, context)) {
            return false;
        }
        text += length + (text[length] == '\n');
    }
    return true;
}
