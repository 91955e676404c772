/* Reads a record's lists of names. */
#include "ops/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static nd_name_counts read_counts(const char *list) {
    nd_name_counts counts = {0, 0};
    int depth = 0; /* of brackets */
    char previous = ' ';
    for (const char *at = list; *at != '\0'; previous = *at++) {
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

/* Each call counts five lists, which would show in the time of a small one. */
nd_name_counts nd_count_names(const char *list) {
    enum {
        REMEMBERED = 127
    };
    static _Thread_local struct counted {
        const char *list;
        nd_name_counts counts;
    } recent[REMEMBERED];
    if (list == NULL) {
        return (nd_name_counts){0, 0};
    }
    struct counted *known = &recent[(uintptr_t)list % REMEMBERED];
    if (known->list != list) {
        *known = (struct counted){list, read_counts(list)};
    }
    return known->counts;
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
