/* Parses and explains the runner's command line. */
#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

void options_print_help(void) {
    fputs("Usage: nd4c-optest [OPTION...] [FILE...]\n"
          "Replays op calls from case files (.jsonl or .jsonl.gz) and checks their results.\n"
          "With no FILE it runs its built-in cases.\n"
          "\n"
          "  --device D      auto, cpu, cuda or cuda:N (default: ND4C_DEVICE, or auto)\n"
          "  --filter REGEX  only the ops whose names match\n"
          "  --line N        only the case on line N of each file\n"
          "  --shard I/N     only every Nth case, starting with the Ith; I is from 1 to N\n"
          "  --existing      leave out cases whose op or types do not exist\n"
          "  --variations    run each case again in f order, on views and in place\n"
          "  --gradients     check gradient ops against finite differences, near each case\n"
          "  --narrow        check each case in float16 and bfloat16 against float32\n"
          "  --damaged       check that each case, damaged, gives a result or a clear error\n"
          "  --record FILE   write the calls of --damaged, and what they gave, as a case file\n"
          "  --per-op N      stop after N cases of each op\n"
          "  --every-op      fail for each op that --gradients or --damaged has no case for\n"
          "  --known FILE    correct the cases that FILE lists as wrongly recorded\n"
          "  --summary       show one line for each op that fails\n"
          "  --verbose       name each case before it runs\n"
          "  --help          show this text\n"
          "\n"
          "Exit status: 0 if all passed, 1 if a case failed, 2 for a wrong command line, a file\n"
          "that is unreadable or damaged, or no case to run.\n"
          "\n"
          "Example:\n"
          "  nd4c-optest --device cpu --filter '^conv2d$' --variations tests/cases/*.jsonl\n",
          stdout);
}

/* A positive number that is followed by `last`, or 0. Moves `*text` past them. */
static int read_positive(const char **text, char last) {
    char *end = NULL;
    long long number = strtoll(*text, &end, 10);
    if (*end != last || number < 1 || number > INT_MAX) {
        return 0;
    }
    *text = end + 1;
    return (int)number;
}

static bool refuse(const char *option, const char *expected) {
    fprintf(stderr, "nd4c-optest: %s takes %s, not \"%s\"\n", option, expected, optarg);
    return false;
}

static bool choose_mode(mode check, options *chosen) {
    if (chosen->check != MODE_REPLAY) {
        fputs("nd4c-optest: give only one of --gradients, --narrow and --damaged\n", stderr);
        return false;
    }
    chosen->check = check;
    return true;
}

static bool take_option(int letter, options *chosen) {
    const char *text = optarg;
    switch (letter) {
    case 'd':
        chosen->device = text;
        return true;
    case 'k':
        chosen->known = text;
        return true;
    case 'r':
        chosen->record = text;
        return true;
    case 'f':
        options_free(chosen);
        chosen->filtered = regcomp(&chosen->filter, text, REG_EXTENDED | REG_NOSUB) == 0;
        return chosen->filtered || refuse("--filter", "a regular expression");
    case 'l':
        chosen->line = read_positive(&text, '\0');
        return chosen->line > 0 || refuse("--line", "a number from 1");
    case 's':
        chosen->shard = read_positive(&text, '/');
        chosen->shard_count = read_positive(&text, '\0');
        return (chosen->shard > 0 && chosen->shard <= chosen->shard_count) ||
               refuse("--shard", "I/N with I from 1 to N");
    case 'p':
        chosen->per_op = read_positive(&text, '\0');
        return chosen->per_op > 0 || refuse("--per-op", "a number from 1");
    case 'G':
        return choose_mode(MODE_GRADIENTS, chosen);
    case 'N':
        return choose_mode(MODE_NARROW, chosen);
    case 'D':
        return choose_mode(MODE_DAMAGED, chosen);
    case 'o':
        chosen->every_op = true;
        return true;
    case 'e':
        chosen->existing = true;
        return true;
    case 'a':
        chosen->variations = true;
        return true;
    case 'u':
        chosen->summary = true;
        return true;
    case 'v':
        chosen->verbose = true;
        return true;
    case 'h':
        chosen->help = true;
        return true;
    default:
        fputs("Try 'nd4c-optest --help'.\n", stderr);
        return false;
    }
}

bool options_parse(int count, char **words, options *chosen) {
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"known", required_argument, NULL, 'k'},
                                          {"filter", required_argument, NULL, 'f'},
                                          {"line", required_argument, NULL, 'l'},
                                          {"shard", required_argument, NULL, 's'},
                                          {"existing", no_argument, NULL, 'e'},
                                          {"variations", no_argument, NULL, 'a'},
                                          {"gradients", no_argument, NULL, 'G'},
                                          {"narrow", no_argument, NULL, 'N'},
                                          {"damaged", no_argument, NULL, 'D'},
                                          {"per-op", required_argument, NULL, 'p'},
                                          {"every-op", no_argument, NULL, 'o'},
                                          {"summary", no_argument, NULL, 'u'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"record", required_argument, NULL, 'r'},
                                          {0}};
    *chosen = (options){.shard = 1, .shard_count = 1};
    int letter = 0;
    while ((letter = getopt_long(count, words, "h", known, NULL)) != -1) {
        if (!take_option(letter, chosen)) {
            return false;
        }
    }
    if (chosen->every_op && chosen->check != MODE_GRADIENTS && chosen->check != MODE_DAMAGED) {
        fputs("nd4c-optest: --every-op goes with --gradients or --damaged\n", stderr);
        return false;
    }
    if (chosen->record != NULL && chosen->check != MODE_DAMAGED) {
        fputs("nd4c-optest: --record goes with --damaged\n", stderr);
        return false;
    }
    chosen->files = words + optind;
    chosen->file_count = count - optind;
    return true;
}

void options_free(options *chosen) {
    if (chosen->filtered) {
        regfree(&chosen->filter);
    }
}
