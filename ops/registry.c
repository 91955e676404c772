/* The list of all ops, and how they are found. */
#include "ops/registry.h"

#include "ops/names.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Far above ND4J's 524 declarable ops and 180 numbered ones. A test finds every op by its name. */
enum {
    MOST_OPS = 2048
};

static nd_op_table *tables;

/* The declarable ops by name, then the numbered ones by kind and number. */
static const nd_op *sorted[MOST_OPS];
static int total;
static int declarable;

void nd_register(nd_op_table *table) {
    table->next = tables;
    tables = table;
}

static int compare_ops(const void *first, const void *second) {
    const nd_op *one = *(const nd_op *const *)first;
    const nd_op *other = *(const nd_op *const *)second;
    if (one->kind == NULL || other->kind == NULL) {
        int order = (one->kind != NULL) - (other->kind != NULL);
        return order != 0 ? order : strcmp(one->name, other->name);
    }
    int order = strcmp(one->kind, other->kind);
    return order != 0 ? order : (one->number > other->number) - (one->number < other->number);
}

static void sort_ops(void) {
    for (const nd_op_table *table = tables; table != NULL; table = table->next) {
        for (size_t i = 0; i < table->count && total < MOST_OPS; i++) {
            sorted[total++] = &table->ops[i];
            declarable += table->ops[i].kind == NULL;
        }
    }
    qsort(sorted, (size_t)total, sizeof(const nd_op *), compare_ops);
}

int nd_op_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort_ops);
    return declarable;
}

const nd_op *nd_op_at(int index) {
    return index >= 0 && index < nd_op_count() ? sorted[index] : NULL;
}

static const nd_op *search(const nd_op *wanted) {
    nd_op_count();
    const nd_op **found =
        bsearch(&wanted, sorted, (size_t)total, sizeof(const nd_op *), compare_ops);
    return found != NULL ? *found : NULL;
}

static bool lists_word(const char *list, const char *word) {
    for (const char *at = list; at != NULL && *at != '\0'; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strncmp(at, word, length) == 0 && word[length] == '\0') {
            return true;
        }
        at += length;
    }
    return false;
}

nd_status nd_op_find(const char *name, const nd_op **op) {
    *op = search(&(nd_op){.name = name});
    for (int i = 0; i < declarable && *op == NULL; i++) {
        *op = lists_word(sorted[i]->synonyms, name) ? sorted[i] : NULL;
    }
    return *op != NULL ? ND_OK : nd_fail(ND_UNAVAILABLE, "there is no op named '%s'", name);
}

nd_status nd_op_find_numbered(const char *kind, int number, const nd_op **op) {
    *op = search(&(nd_op){.name = "", .kind = kind, .number = number});
    return *op != NULL ? ND_OK : nd_fail(ND_UNAVAILABLE, "there is no %s op %d", kind, number);
}

static const char *or_empty(const char *text) {
    return text != NULL ? text : "";
}

nd_op_description nd_op_describe(const nd_op *op) {
    return (nd_op_description){.name = op->name,
                               .synonyms = or_empty(op->synonyms),
                               .summary = or_empty(op->summary),
                               .inputs = or_empty(op->inputs),
                               .outputs = or_empty(op->outputs),
                               .integers = or_empty(op->integers),
                               .reals = or_empty(op->reals),
                               .flags = or_empty(op->flags),
                               .dtypes = or_empty(op->dtypes),
                               .min_inputs = nd_count_names(op->inputs).least,
                               .min_outputs = nd_count_names(op->outputs).least,
                               .min_integers = nd_count_names(op->integers).least,
                               .min_reals = nd_count_names(op->reals).least,
                               .in_place = op->in_place,
                               .on_host = op->on_host};
}

/* ND4J's hash multiplies and then mixes in a word for each byte, from a table of xorshift output.
 */
static uint64_t byte_words[256];

static void fill_byte_words(void) {
    uint64_t word = 0x544B2FBACAAF1684U;
    for (int step = 0; step < 256 * 31; step++) {
        word ^= word >> 7;
        word ^= word << 11;
        word ^= word >> 10;
        byte_words[step / 31] = word;
    }
}

int64_t nd_op_hash(const char *name) {
    static const char *const unhashed[] = {"Conditional", "Return", "Scope", "While"};
    for (size_t i = 0; i < sizeof unhashed / sizeof unhashed[0]; i++) {
        if (strcmp(name, unhashed[i]) == 0) {
            return -1; /* as in ND4J, whose graphs know these by their kind */
        }
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_byte_words);
    const uint64_t multiplier = 7664345821815920749U;
    uint64_t hash = 0xBB40E64DA205B064U;
    for (const char *at = name; *at != '\0'; at++) {
        hash = (hash * multiplier) ^ byte_words[(unsigned char)*at];
        hash = (hash * multiplier) ^ byte_words[0]; /* it hashes names as UTF-16 */
    }
    return (int64_t)hash;
}
