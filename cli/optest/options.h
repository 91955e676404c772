/* The runner's command line. */
#ifndef OPTEST_OPTIONS_H
#define OPTEST_OPTIONS_H

#include <regex.h>
#include <stdbool.h>

typedef enum mode {
    MODE_REPLAY,
    MODE_GRADIENTS,
    MODE_NARROW,
    MODE_DAMAGED
} mode;

typedef struct options {
    mode check;
    int per_op; /* 0 for every seed */
    bool every_op;
    const char *device;
    const char *known;
    const char *record;
    bool filtered;
    regex_t filter;
    int line; /* 0 for every line */
    int shard;
    int shard_count;
    bool existing;
    bool variations;
    bool summary;
    bool verbose;
    bool help;
    char **files;
    int file_count;
} options;

/* False, after a message, if the command line is wrong. Either way they are to be freed. */
bool options_parse(int count, char **words, options *chosen);
void options_free(options *chosen);
void options_print_help(void);

#endif
