/* nd4c ops: the declarable ops' records as text, JSON or Markdown. */
#include "commands.h"

#include "nd4c/nd4c.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One of a record's lists of names, which are separated by spaces. */
typedef struct name_list {
    const char *label;
    const char *names;
} name_list;

enum {
    LIST_COUNT = 7
};

typedef struct op_entry {
    nd_op_description record;
    name_list lists[LIST_COUNT];
} op_entry;

static op_entry entry_of(const nd_op *op) {
    nd_op_description record = nd_op_describe(op);
    op_entry entry = {record,
                      {{"synonyms", record.synonyms},
                       {"inputs", record.inputs},
                       {"outputs", record.outputs},
                       {"integers", record.integers},
                       {"reals", record.reals},
                       {"flags", record.flags},
                       {"dtypes", record.dtypes}}};
    for (name_list *list = entry.lists; list < entry.lists + LIST_COUNT; list++) {
        list->names = list->names != NULL ? list->names : "";
    }
    return entry;
}

/* Prints a line for each list that is not empty, and for each property that the op has. */
static void print_facts(const op_entry *entry, const char *bullet, const char *quote) {
    for (const name_list *list = entry->lists; list < entry->lists + LIST_COUNT; list++) {
        if (list->names[0] != '\0') {
            printf("%s%s: %s%s%s\n", bullet, list->label, quote, list->names, quote);
        }
    }
    if (entry->record.in_place) {
        printf("%sND4J may call it in place\n", bullet);
    }
    if (entry->record.on_host) {
        printf("%sruns on the CPU whichever device is chosen\n", bullet);
    }
}

static int print_text(const nd_op *only) {
    if (only != NULL) {
        op_entry entry = entry_of(only);
        printf("%s: %s\n", entry.record.name, entry.record.summary);
        print_facts(&entry, "  ", "");
        return EXIT_SUCCESS;
    }
    for (int index = 0; index < nd_op_count(); index++) {
        nd_op_description record = nd_op_describe(nd_op_at(index));
        printf("%-24s %s%s\n", record.name, record.summary, record.on_host ? " (CPU only)" : "");
    }
    return EXIT_SUCCESS;
}

static void print_section(const nd_op *op) {
    op_entry entry = entry_of(op);
    printf("## %s\n\n", entry.record.name);
    for (const char *next = entry.record.summary; *next != '\0'; next++) {
        printf("%s%c", strchr("\\*<", *next) != NULL ? "\\" : "", *next);
    }
    fputs("\n\n", stdout);
    print_facts(&entry, "- ", "`");
}

static int print_markdown(const nd_op *only) {
    if (only != NULL) {
        print_section(only);
        return EXIT_SUCCESS;
    }
    printf(
        "# Ops\n\n"
        "The %d declarable ops. `nd4c ops --markdown` writes this page from their records.\n\n"
        "Inputs, outputs and arguments are listed in order. Brackets mark what is optional, and "
        "a name\nthat ends in `...` may repeat. An op runs on the chosen device unless its entry "
        "says otherwise.\n",
        nd_op_count());
    for (int index = 0; index < nd_op_count(); index++) {
        putchar('\n');
        print_section(nd_op_at(index));
    }
    return EXIT_SUCCESS;
}

static json_t *names_as_json(const char *names) {
    json_t *list = json_array();
    for (names += strspn(names, " "); *names != '\0'; names += strspn(names, " ")) {
        size_t length = strcspn(names, " ");
        json_array_append_new(list, json_stringn(names, length));
        names += length;
    }
    return list;
}

static json_t *op_as_json(const nd_op *op) {
    op_entry entry = entry_of(op);
    const nd_op_description *record = &entry.record;
    json_t *object =
        json_pack("{s:s, s:I, s:s?, s:i, s:i, s:i, s:i, s:b, s:b}", "name", record->name, "hash",
                  (json_int_t)nd_op_hash(record->name), "summary", record->summary, "min_inputs",
                  record->min_inputs, "min_outputs", record->min_outputs, "min_integers",
                  record->min_integers, "min_reals", record->min_reals, "in_place",
                  record->in_place, "on_host", record->on_host);
    for (const name_list *list = entry.lists; list < entry.lists + LIST_COUNT; list++) {
        json_object_set_new(object, list->label, names_as_json(list->names));
    }
    return object;
}

static int print_json(const nd_op *only) {
    json_t *document = only != NULL ? op_as_json(only) : json_array();
    for (int index = 0; only == NULL && index < nd_op_count(); index++) {
        json_array_append_new(document, op_as_json(nd_op_at(index)));
    }
    int failed = json_dumpf(document, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int show_ops(int count, char **words) {
    int (*print)(const nd_op *only) = print_text;
    const char *name = NULL;
    for (char **word = words; word < words + count; word++) {
        if (print == print_text && strcmp(*word, "--json") == 0) {
            print = print_json;
        } else if (print == print_text && strcmp(*word, "--markdown") == 0) {
            print = print_markdown;
        } else if (name == NULL && **word != '-') {
            name = *word;
        } else {
            return refuse_word(&ops_command, *word);
        }
    }
    const nd_op *only = NULL;
    if (name != NULL && nd_op_find(name, &only) != ND_OK) {
        fprintf(stderr, "nd4c ops: %s\n", nd_last_error());
        return EXIT_FAILURE;
    }
    return print(only);
}

const command ops_command = {
    .name = "ops",
    .arguments = "[NAME] [--json | --markdown]",
    .summary = "List the declarable ops, or show one op's inputs and arguments.",
    .details = "NAME may be a synonym. In a list of names, brackets mark what is optional, and a\n"
               "name that ends in \"...\" may repeat.\n"
               "\n"
               "Examples:\n"
               "  nd4c ops\n"
               "  nd4c ops conv2d --json\n"
               "  nd4c ops --markdown > docs/ops.md\n",
    .run = show_ops,
};
