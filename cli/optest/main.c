/* nd4c-optest: replays op calls from case files through the C API, and checks their results. */
#include "allocate.h"
#include "builtin.h"
#include "known.h"
#include "options.h"
#include "replay.h"
#include "report.h"

enum {
    EXIT_CASE_FAILED = 1,
    EXIT_TROUBLE = 2
};

typedef struct runner {
    options chosen;
    json_t *known;
    report results;
    int matched; /* the cases so far that the filters let through, over all shards */
} runner;

static bool is_selected(runner *state, place where, const op_case *call) {
    const options *chosen = &state->chosen;
    if ((chosen->filtered && regexec(&chosen->filter, call->op, 0, NULL, 0) != 0) ||
        (chosen->line > 0 && chosen->line != where.line)) {
        return false;
    }
    return state->matched++ % chosen->shard_count == chosen->shard - 1;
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
    if (state->chosen.verbose) {
        printf("%s:%d: %s\n", where.file, where.line, call->op);
        fflush(stdout);
    }
    if (list.count == 0 && known_derive(difference, call, op, &list)) {
        state->results.corrected += difference != NULL;
        replay(call, op, state->chosen.variations, &list);
    }
    report_case(&state->results, where, call, &list);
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

/* False if a file is damaged. The others still run. */
static bool run_files(runner *state) {
    bool intact = true;
    if (state->chosen.file_count == 0) {
        for (int index = 0; index < builtin_file_count; index++) {
            const char *name = builtin_file_names[index];
            intact = lines_of_text(name, builtin_file_texts[index], visit_case, state) && intact;
        }
    }
    for (int index = 0; index < state->chosen.file_count; index++) {
        intact = lines_of_file(state->chosen.files[index], visit_case, state) && intact;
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

static int run(runner *state) {
    const options *chosen = &state->chosen;
    if (chosen->help) {
        options_print_help();
        return EXIT_SUCCESS;
    }
    state->known = allocated(json_array());
    state->results.by_op = chosen->summary ? allocated(json_object()) : NULL;
    if ((chosen->known != NULL && !known_load(chosen->known, state->known)) ||
        !choose_device(chosen->device)) {
        return EXIT_TROUBLE;
    }
    nd_set_precision(ND_PRECISION_STRICT);
    bool intact = run_files(state);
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
    json_decref(state.results.by_op);
    options_free(&state.chosen);
    return status;
}
