/* nd4c run: runs a model on .npy files, and can time and profile it. */
#include "commands.h"
#include "nd4c/exchange.h"
#include "nd4c/graph.h"
#include "output_files.h"
#include "profile.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_REPEATS = 10000000
};

typedef struct job {
    const char *model;
    const char *folder;
    const char *device;
    const char *trace;
    bool profiles;
    int repeats;
    char **assignments; /* NAME=FILE, for each input */
    int input_count;
    const char **outputs;
    int output_count;

    nd_graph *graph;
    nd_named_array *inputs;
} job;

static int take_model(job *run, const char *word) {
    if (run->model != NULL) {
        return refuse_word(&run_command, word);
    }
    run->model = word;
    return EXIT_SUCCESS;
}

/* Takes one option of getopt_long(), which gives 1 for a word that is no option. */
static int take_option(job *run, int letter, const char *word) {
    char *end = NULL;
    long repeats = 0;
    switch (letter) {
    case 1:
        return take_model(run, optarg);
    case 'i':
        run->assignments[run->input_count++] = optarg;
        return strchr(optarg, '=') != NULL
                   ? EXIT_SUCCESS
                   : refuse_usage(&run_command, "--input takes NAME=FILE.npy, not", optarg);
    case 'o':
        run->folder = optarg;
        return EXIT_SUCCESS;
    case 'v':
        run->outputs[run->output_count++] = optarg;
        return EXIT_SUCCESS;
    case 'd':
        run->device = optarg;
        return EXIT_SUCCESS;
    case 'r':
        repeats = strtol(optarg, &end, 10);
        run->repeats = (int)repeats;
        return *end == '\0' && repeats > 0 && repeats <= MOST_REPEATS
                   ? EXIT_SUCCESS
                   : refuse_usage(&run_command, "--repeat takes 1 to 10000000, not", optarg);
    case 't':
        run->trace = optarg;
        return EXIT_SUCCESS;
    case 'p':
        run->profiles = true;
        return EXIT_SUCCESS;
    case ':':
        return refuse_usage(&run_command, "a value must follow", word);
    default:
        return refuse_word(&run_command, word);
    }
}

static int read_options(job *run, int count, char **words) {
    static const struct option known[] = {
        {"input", required_argument, NULL, 'i'},  {"output", required_argument, NULL, 'o'},
        {"value", required_argument, NULL, 'v'},  {"device", required_argument, NULL, 'd'},
        {"repeat", required_argument, NULL, 'r'}, {"trace", required_argument, NULL, 't'},
        {"profile", no_argument, NULL, 'p'},      {NULL, 0, NULL, 0}};
    char **line = words - 1; /* getopt_long() skips the command's name */
    int status = EXIT_SUCCESS;
    while (status == EXIT_SUCCESS && optind <= count) {
        const char *word = line[optind];
        int letter = getopt_long(count + 1, line, "-:", known, NULL);
        if (letter == -1) {
            break;
        }
        status = take_option(run, letter, word);
    }
    for (int i = optind; status == EXIT_SUCCESS && i <= count; i++) { /* those after "--" */
        status = take_model(run, line[i]);
    }
    if (status == EXIT_SUCCESS && run->model == NULL) {
        return refuse_usage(&run_command, "MODEL is missing", NULL);
    }
    if (status == EXIT_SUCCESS && (run->folder == NULL || run->folder[0] == '\0')) {
        return refuse_usage(&run_command, "--output DIR is missing", NULL);
    }
    return status;
}

/* A name and a path may both hold "=". It ends the longest name that the graph has, or the first.
 */
static char *find_equals(const nd_graph *graph, char *assignment) {
    char *equals = strchr(assignment, '=');
    for (int i = 0; i < nd_graph_input_count(graph); i++) {
        const char *name = nd_graph_input(graph, i)->name;
        size_t length = strlen(name);
        if (strncmp(assignment, name, length) == 0 && assignment[length] == '=' &&
            assignment + length > equals) {
            equals = assignment + length;
        }
    }
    return equals;
}

static nd_status load(job *run) {
    nd_status status = run->device != NULL ? nd_set_device(run->device) : ND_OK;
    if (status == ND_OK) {
        status = nd_graph_load(run->model, &run->graph);
    }
    for (int i = 0; i < run->input_count && status == ND_OK; i++) {
        char *equals = find_equals(run->graph, run->assignments[i]);
        nd_array *array = NULL;
        *equals = '\0';
        status = nd_npy_load(equals + 1, &array);
        run->inputs[i] = (nd_named_array){run->assignments[i], array};
    }
    if (status == ND_OK && run->output_count == 0) {
        run->output_count = nd_graph_output_count(run->graph);
        free(run->outputs);
        run->outputs = allocate((size_t)run->output_count * sizeof(char *));
        for (int i = 0; i < run->output_count; i++) {
            run->outputs[i] = nd_graph_output(run->graph, i)->name;
        }
    }
    return status;
}

static nd_status run_once(const job *run, nd_array_list *results) {
    return nd_graph_run(run->graph, run->inputs, run->input_count, run->outputs, run->output_count,
                        results);
}

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_times(const void *first, const void *second) {
    double one = *(const double *)first;
    double other = *(const double *)second;
    return (one > other) - (one < other);
}

/* Runs the model `count` times, and gives the exit status. */
static int repeat(const job *run, int count, double *median_us) {
    double *times = allocate((size_t)count * sizeof *times);
    nd_status status = ND_OK;
    for (int i = 0; i < count && status == ND_OK; i++) {
        nd_array_list results;
        double start = now_us();
        status = run_once(run, &results);
        nd_array_list_free(&results);
        times[i] = now_us() - start;
    }
    qsort(times, (size_t)count, sizeof *times, compare_times);
    *median_us = (times[(count - 1) / 2] + times[count / 2]) / 2;
    free(times);
    return status == ND_OK ? EXIT_SUCCESS : report_failure(&run_command);
}

/* These runs are apart from the timed ones, which profiling would slow. */
static int profile_runs(const job *run) {
    int count = run->repeats > 0 ? run->repeats : 1;
    double median_us = 0;
    profile steps;
    profile_start(&steps, run->trace != NULL);
    int status = repeat(run, count, &median_us);
    if (status == EXIT_SUCCESS && run->profiles) {
        profile_print_table(&steps, count);
    }
    if (status == EXIT_SUCCESS && run->trace != NULL && !profile_write_trace(&steps, run->trace)) {
        status = EXIT_FAILURE;
    }
    profile_end(&steps);
    return status;
}

static int perform(job *run) {
    nd_array_list results;
    if (load(run) != ND_OK || run_once(run, &results) != ND_OK) {
        return report_failure(&run_command);
    }
    int status = run->output_count > 0
                     ? write_outputs(run->folder, run->outputs, &results)
                     : refuse_usage(&run_command, "the model has no outputs; use --value", NULL);
    nd_array_list_free(&results);
    if (status == EXIT_SUCCESS && run->repeats > 0) {
        double median_us = 0;
        status = repeat(run, run->repeats, &median_us);
        if (status == EXIT_SUCCESS) {
            printf("median_us %.1f\n", median_us);
        }
    }
    if (status == EXIT_SUCCESS && (run->profiles || run->trace != NULL)) {
        status = profile_runs(run);
    }
    return status;
}

static int run_model(int count, char **words) {
    job run = {.assignments = allocate((size_t)count * sizeof(char *)),
               .outputs = allocate((size_t)count * sizeof(char *)),
               .inputs = allocate((size_t)count * sizeof(nd_named_array))};
    int status = read_options(&run, count, words);
    if (status == EXIT_SUCCESS) {
        status = perform(&run);
    }
    for (int i = 0; i < run.input_count; i++) {
        nd_array_free((nd_array *)run.inputs[i].array);
    }
    nd_graph_free(run.graph);
    free(run.inputs);
    free(run.outputs);
    free(run.assignments);
    return status;
}

const command run_command = {
    .name = "run",
    .arguments = "MODEL --input NAME=FILE.npy... --output DIR [OPTION...]",
    .summary = "Run a saved model on .npy files.",
    .details =
        "MODEL is an ONNX file, or a SameDiff .fb or zip. Each output goes to DIR/NAME.npy. In "
        "NAME,\n"
        "_ replaces slashes and control characters, and a number follows if that name is taken.\n"
        "\n"
        "  --input NAME=FILE.npy  Give one of the model's inputs.\n"
        "  --output DIR           Write into this folder, which is made if need be.\n"
        "  --value NAME           Compute this value instead of the outputs. It may be repeated.\n"
        "  --device DEVICE        Run on auto, cpu, cuda or cuda:N.\n"
        "  --repeat N             Run N more times, and print their median as \"median_us TIME\".\n"
        "  --profile              Print the time of each op, with fused ops joined by +.\n"
        "  --trace FILE.json      Write each step as a trace for Chrome or Perfetto.\n"
        "\n"
        "Example:\n"
        "  nd4c run resnet.onnx --input pixels=cat.npy --output results --repeat 20 --profile\n",
    .run = run_model,
};
