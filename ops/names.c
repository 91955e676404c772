/* Reads a record's lists of names. */
#include "ops/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

nd_name_counts nd_count_names(const char *list) {
    nd_name_counts counts = {0, 0};
    int depth = 0; /* of brackets */
    char previous = ' ';
    for (const char *at = list; at != NULL && *at != '\0'; previous = *at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at == '.') {
            counts.most = INT_MAX;
        } else if (previous == ' ' && *at != ' ') {
            counts.least += depth == 0;
            counts.most += counts.most < INT_MAX;
        }
    }
    return counts;
}

const char *nd_name_at(nd_call *c, const char *list, int index, const char *kind) {
    enum {
        LONGEST = 80
    };
    char *name = nd_scratch(c, LONGEST, 1);
    snprintf(name, LONGEST, "%s %d", kind, index);
    const char *at = list != NULL ? list : "";
    for (int position = 0; *(at += strspn(at, " []")) != '\0'; position++) {
        int length = (int)strcspn(at, " [].");
        if (at[length] == '.' && position <= index) {
            snprintf(name, LONGEST, "%.*s[%d]", length, at, index - position);
            break;
        }
        if (position == index) {
            snprintf(name, LONGEST, "%.*s", length, at);
            break;
        }
        at += length;
    }
    return name;
}
