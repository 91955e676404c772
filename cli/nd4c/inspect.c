/* nd4c inspect: a model's inputs, outputs, ops and sizes. */
#include "nd4c/inspect.h"

#include "commands.h"
#include "drawing.h"
#include "printing.h"
#include "tally.h"

#include <stdlib.h>
#include <string.h>

/* Of a graph and all its bodies. */
typedef struct contents {
    json_t *ops;
    long long nodes;
    long long constants;
    unsigned long long elements;
    unsigned long long bytes;
} contents;

static void count_contents(const nd_graph *graph, contents *total) {
    for (int i = 0; i < nd_graph_constant_count(graph); i++) {
        const nd_array *array = nd_graph_constant(graph, i)->array;
        unsigned long long count = (unsigned long long)nd_array_count(array);
        total->constants++;
        total->elements += count;
        total->bytes += count * nd_dtype_size(nd_array_dtype(array));
    }
    for (int i = 0; i < nd_graph_node_count(graph); i++) {
        nd_node_description node = nd_graph_node_at(graph, i);
        total->nodes++;
        tally_add(total->ops, node.type, 1);
        for (int body = 0; body < 2 && node.bodies[body] != NULL; body++) {
            count_contents(node.bodies[body], total);
        }
    }
}

static void print_ports(const char *title, const nd_graph *graph,
                        const nd_graph_port *(*port_at)(const nd_graph *graph, int index)) {
    printf("%s:\n", title);
    const nd_graph_port *port = NULL;
    for (int i = 0; (port = port_at(graph, i)) != NULL; i++) {
        fputs("  ", stdout);
        print_name(stdout, port->name);
        fputs(": ", stdout);
        print_type(stdout, port, print_name);
        puts(port->fallback != NULL ? " (optional)" : "");
    }
}

static void print_summary(const nd_graph *graph) {
    contents total = {.ops = json_object()};
    count_contents(graph, &total);
    print_ports("inputs", graph, nd_graph_input);
    print_ports("outputs", graph, nd_graph_output);
    printf("ops: %lld\n", total.nodes);
    tally_row *rows = tally_rows(total.ops);
    for (const tally_row *row = rows; row->name != NULL; row++) {
        printf("  %6lld  ", row->count);
        print_name(stdout, row->name);
        putchar('\n');
    }
    printf("constants: %lld, with %llu elements in %llu bytes\n", total.constants, total.elements,
           total.bytes);
    free(rows);
    json_decref(total.ops);
}

static int inspect(int count, char **words) {
    const char *path = NULL;
    bool draws = false;
    bool takes_options = true;
    for (int i = 0; i < count; i++) {
        if (takes_options && strcmp(words[i], "--dot") == 0) {
            draws = true;
        } else if (takes_options && strcmp(words[i], "--") == 0) {
            takes_options = false;
        } else if (path == NULL && (!takes_options || words[i][0] != '-')) {
            path = words[i];
        } else {
            return refuse_word(&inspect_command, words[i]);
        }
    }
    if (path == NULL) {
        return refuse_usage(&inspect_command, "MODEL is missing", NULL);
    }
    nd_graph *graph = NULL;
    if (nd_graph_load(path, &graph) != ND_OK) {
        return report_failure(&inspect_command);
    }
    (draws ? print_drawing : print_summary)(graph);
    nd_graph_free(graph);
    return EXIT_SUCCESS;
}

const command inspect_command = {
    .name = "inspect",
    .arguments = "MODEL [--dot]",
    .summary = "Show a model's inputs, outputs, ops and sizes.",
    .details = "MODEL is an ONNX file, or a SameDiff .fb or zip.\n"
               "\n"
               "  --dot  Print a drawing for Graphviz instead.\n"
               "\n"
               "Examples:\n"
               "  nd4c inspect model.onnx\n"
               "  nd4c inspect model.fb --dot | dot -Tsvg >model.svg\n",
    .run = inspect,
};
