/* Makes each damaged call of a seed. It must give a result, or an error that starts with the op's
 * name and leaves the inputs as they were, in bounded time and memory. */
#include "damaged.h"

#include "case_edits.h"
#include "compare.h"
#include "damages.h"
#include "recording.h"
#include "trial.h"
#include "watchdog.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_ELEMENTS = 4096, /* of a seed, which is copied for each of some hundred calls */
    /* A damaged size may be valid. A low limit keeps such a call short. */
    ARRAY_MEMORY = 4 << 20,
    OTHER_MEMORY = 256 << 20
};

typedef struct inquiry {
    const nd_op *op;
    const op_case *seed; /* with the outputs that it gives */
    FILE *record;
    findings *list;
} inquiry;

/* Moves past "word: " if the text starts with it. */
static bool skip_label(const char **text, const char *word) {
    size_t length = strlen(word);
    bool starts = strncmp(*text, word, length) == 0 && strncmp(*text + length, ": ", 2) == 0;
    *text += starts ? length + 2 : 0;
    return starts;
}

static bool names_op_once(const char *error, const nd_op *op) {
    const char *name = nd_op_describe(op).name;
    skip_label(&error, "nd_array_read"); /* where the mistake showed only then */
    return skip_label(&error, name) && !skip_label(&error, name);
}

static int64_t count_elements(const tensor *list, int count) {
    int64_t total = 0;
    for (int index = 0; index < count; index++) {
        total += list[index].count;
    }
    return total;
}

/* An input that serves as the output changes nothing about the result. */
static void check_in_place(const op_case *seed, const outcome *got, findings *faults) {
    if (tensors_agree(&seed->outputs[0], &got->outputs[0])) {
        compare_output(0, &seed->outputs[0], &got->outputs[0], faults);
    }
}

static void judge(void *context, const op_case *call, const char *damage) {
    const inquiry *asked = context;
    char title[FINDING_SIZE];
    snprintf(title, sizeof title, "%s with %s", nd_op_describe(asked->op).name, damage);
    size_t peak = watchdog_peak_memory();
    findings faults = {0};
    watchdog_start(title);
    outcome got = trial_attempt(call, asked->op, &faults);
    watchdog_stop();
    if (got.status != ND_OK && !names_op_once(got.error, asked->op)) {
        found(&faults, "the error does not start with the op's name, once: %s", got.error);
    }
    if (got.status == ND_OK && call->aliases != NULL) {
        check_in_place(asked->seed, &got, &faults);
    }
    if (watchdog_peak_memory() > peak + OTHER_MEMORY) {
        found(&faults, "the process grew by %zu bytes", watchdog_peak_memory() - peak);
    }
    if (faults.count > 0) {
        found(asked->list, "%s: %s", damage, faults.lines[0]);
    }
    /* Whether memory runs out depends on the limit that is set here. */
    if (asked->record != NULL && got.status != ND_OUT_OF_MEMORY &&
        count_elements(got.outputs, got.count) <= MOST_ELEMENTS) {
        recording_add(asked->record, call, &got, title);
    }
    outcome_free(&got);
}

bool check_damaged(const op_case *seed, const nd_op *op, FILE *record, findings *list) {
    if (count_elements(seed->inputs, seed->input_count) > MOST_ELEMENTS ||
        count_elements(seed->outputs, seed->output_count) > MOST_ELEMENTS) {
        return false;
    }
    op_case complete = case_copy(seed);
    if (record != NULL) {
        /* A reader can repeat neither junk in the outputs nor, in ND4J, a state of 0. */
        complete.zeroed = true;
        complete.random.node |= 1;
    }
    outcome sound = trial_attempt(&complete, op, list);
    nd_device device = ND_CPU;
    if ((sound.status != ND_OK && seed->refusal == NULL) || nd_get_device(&device) != ND_OK) {
        found(list, "the seed is refused: %s", sound.error);
    } else {
        list->run = "damaged";
        case_set_outputs(&complete, sound.outputs, sound.count);
        nd_set_memory_limit(device, nd_memory_in_use(device) + ARRAY_MEMORY);
        damages_visit(&complete, judge, &(inquiry){op, &complete, record, list});
        nd_set_memory_limit(device, 0);
    }
    case_free(&complete);
    outcome_free(&sound);
    return true;
}
