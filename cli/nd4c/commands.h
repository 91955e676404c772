/* The commands of the nd4c program. Each is a file with one record, listed in main.c. */
#ifndef ND4C_CLI_COMMANDS_H
#define ND4C_CLI_COMMANDS_H

enum {
    EXIT_USAGE = 2
};

typedef struct command {
    const char *name;
    const char *arguments; /* as they follow the name in a usage line */
    const char *summary;
    const char *details; /* options and examples, for the command's --help */
    /* Takes the words after the name, and gives the exit status. */
    int (*run)(int count, char **words);
} command;

extern const command ops_command;
extern const command devices_command;

/* Says that the command does not take `word`, shows its usage, and gives EXIT_USAGE. */
int refuse_word(const command *self, const char *word);

#endif
