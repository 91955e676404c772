/* nd4c-optest: replays op calls from case files through the C API, and checks their results. */
#include "allocate.h"
#include "builtin.h"
#include "coverage.h"
#include "damaged.h"
#include "forward.h"
#include "gradients.h"
#include "known.h"
#include "narrow.h"
#include "options.h"
#include "replay.h"
#include "report.h"

#include <fcntl.h>
#include <unistd.h>

#ifdef _WIN32
#define NOWHERE "NUL"
#else
#define NOWHERE "/dev/null"
#endif

enum {
    EXIT_CASE_FAILED = 1,
    EXIT_TROUBLE = 2
};

typedef struct runner {
    options chosen;
    json_t *known;
    json_t *coverage;
    FILE *record;
    report results;
    int matched; /* the cases so far that the filters let through, over all shards */
} runner;

static bool is_selected(runner *state, place where, const op_case *call) {
    const options *chosen = &state->chosen;
    bool suits =
        chosen->check == MODE_REPLAY ? !call->is_seed : call->is_seed || call->refusal == NULL;
    if (!suits || (chosen->filtered && regexec(&chosen->filter, call->op, 0, NULL, 0) != 0) ||
        (chosen->line > 0 && chosen->line != where.line)) {
        return false;
    }
    return state->matched++ % chosen->shard_count == chosen->shard - 1;
}

static bool check_derived(const runner *state, const op_case *seed, const nd_op *op,
                          findings *list) {
    switch (state->chosen.check) {
    case MODE_GRADIENTS:
        return check_gradients(seed, op, list);
    case MODE_NARROW:
        return check_narrow(seed, op, list);
    default:
        return check_damaged(seed, op, state->record, list);
    }
}

/* What print_variable and its like write in each derived call would bury the report. */
static bool check_quietly(const runner *state, const op_case *seed, const nd_op *op,
                          findings *list) {
    fflush(stdout);
    int report_file = dup(STDOUT_FILENO);
    int nowhere = open(NOWHERE, O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    bool checked = check_derived(state, seed, op, list);
    fflush(stdout);
    dup2(report_file, STDOUT_FILENO);
    close(nowhere);
    close(report_file);
    return checked || list->count > 0;
}

/* False if the case shows nothing in this mode. */
static bool check_case(runner *state, op_case *call, const nd_op *op, json_t *difference,
                       findings *list) {
    if (state->chosen.check != MODE_REPLAY) {
        return check_quietly(state, call, op, list);
    }
    if (known_derive(difference, call, op, list)) {
        state->results.corrected += difference != NULL;
        replay(call, op, state->chosen.variations, list);
    }
    return true;
}

static void run_case(runner *state, place where, op_case *call, json_t *difference) {
    findings list = {0};
    const nd_op *op = NULL;
    if (case_find_op(call, &op) != ND_OK) {
        found(&list, "%s", nd_last_error());
    }
    if (list.count > 0 && state->chosen.existing) {
        state->results.left_out++;
        return;
    }
    if (state->chosen.per_op > 0 && coverage_count(state->coverage, op) >= state->chosen.per_op) {
        return;
    }
    if (state->chosen.verbose) {
        printf("%s:%d: %s\n", where.file, where.line, call->op);
        fflush(stdout);
    }
    if (list.count > 0 || check_case(state, call, op, difference, &list)) {
        coverage_add(state->coverage, op);
        report_case(&state->results, where, call, &list);
    }
}

static bool visit_case(void *context, place where, json_t *object, findings *damage) {
    runner *state = context;
    json_t *difference = known_find(state->known, where);
    if (difference != NULL && !known_amend(difference, object, damage)) {
        return false;
    }
    op_case call;
    bool intact = case_parse(object, &call, damage);
    if (intact && is_selected(state, where, &call)) {
        run_case(state, where, &call, difference);
    }
    case_free(&call);
    return intact;
}

/* A seed is one case for each op that it lists: names, or with a kind, numbers. */
static bool visit_line(void *context, place where, json_t *object, findings *damage) {
    json_t *ops = json_object_get(object, "seeds");
    if (ops == NULL) {
        return visit_case(context, where, object, damage);
    }
    json_t *kind = json_object_get(object, "kind");
    bool intact = json_array_size(ops) > 0 || found(damage, "\"seeds\" is not a list of ops");
    for (size_t index = 0; intact && index < json_array_size(ops); index++) {
        json_t *op = json_array_get(ops, index);
        json_object_set(object, "op", kind != NULL ? kind : op);
        if (kind != NULL) {
            json_object_set(object, "num", op);
        }
        intact = visit_case(context, where, object, damage);
    }
    return intact;
}

/* False if a file is damaged. The others still run. */
static bool run_files(runner *state) {
    bool intact = true;
    if (state->chosen.file_count == 0) {
        for (int index = 0; index < builtin_file_count; index++) {
            const char *name = builtin_file_names[index];
            intact = lines_of_text(name, builtin_file_texts[index], visit_line, state) && intact;
        }
    }
    for (int index = 0; index < state->chosen.file_count; index++) {
        intact = lines_of_file(state->chosen.files[index], visit_line, state) && intact;
    }
    return intact;
}

static bool record_files(runner *state) {
    state->record = fopen(state->chosen.record, "w");
    bool intact = state->record != NULL && run_files(state);
    bool written = state->record != NULL && ferror(state->record) == 0;
    if (state->record == NULL || fclose(state->record) != 0 || !written) {
        fprintf(stderr, "nd4c-optest: cannot write %s\n", state->chosen.record);
        return false;
    }
    return intact;
}

static bool choose_device(const char *name) {
    nd_device device = ND_CPU;
    if ((name != NULL && nd_set_device(name) != ND_OK) || nd_get_device(&device) != ND_OK) {
        fprintf(stderr, "nd4c-optest: %s\n", nd_last_error());
        return false;
    }
    if (device == ND_CPU) {
        puts("device: cpu");
    } else {
        printf("device: cuda:%d\n", device - 1);
    }
    return true;
}

static bool is_any_op(const nd_op *op) {
    return op != NULL;
}

static int run(runner *state) {
    const options *chosen = &state->chosen;
    if (chosen->help) {
        options_print_help();
        return EXIT_SUCCESS;
    }
    state->known = allocated(json_array());
    state->coverage = allocated(json_object());
    state->results.by_op = chosen->summary ? allocated(json_object()) : NULL;
    if ((chosen->known != NULL && !known_load(chosen->known, state->known)) ||
        !choose_device(chosen->device)) {
        return EXIT_TROUBLE;
    }
    nd_set_precision(ND_PRECISION_STRICT);
    bool intact = chosen->record != NULL ? record_files(state) : run_files(state);
    if (chosen->every_op) {
        coverage_report(state->coverage, chosen->check == MODE_GRADIENTS ? is_gradient : is_any_op,
                        &state->results);
    }
    bool any_ran = state->results.passed + state->results.failed > 0;
    if (intact && !any_ran) {
        fputs("nd4c-optest: no case ran\n", stderr);
    }
    report_totals(&state->results);
    if (!intact || !any_ran) {
        return EXIT_TROUBLE;
    }
    return state->results.failed > 0 ? EXIT_CASE_FAILED : EXIT_SUCCESS;
}

int main(int count, char **words) {
    runner state = {0};
    int status = options_parse(count, words, &state.chosen) ? run(&state) : EXIT_TROUBLE;
    json_decref(state.known);
    json_decref(state.coverage);
    json_decref(state.results.by_op);
    options_free(&state.chosen);
    return status;
}
