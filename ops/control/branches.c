/* The ops that steer a graph. Only Switch means anything as a call. */
#include "ops/arguments.h"

static void route(nd_call *c) {
    nd_value condition = c->in[1];
    nd_require(c, condition->count == 1, "condition has shape %s, but must have one element",
               ND_SHAPE_TEXT(condition));
    bool holds = *(const double *)nd_read(c, condition, ND_FLOAT64) != 0;
    nd_value nothing = nd_new(c, c->in[0]->dtype, ND_EMPTY_RANK, NULL, NULL);
    nd_return(c, holds ? nothing : c->in[0]);
    nd_return(c, holds ? c->in[0] : nothing);
}
ND_OP_AS(Switch, route, .synonyms = "switch if",
         .summary = "Sends the input to the output that the condition picks. The other is empty.",
         .inputs = "input condition", .outputs = "if_false if_true", .in_place = true);

static void refuse_outside_graph(nd_call *c) {
    nd_refuse(c, "it has meaning only inside a graph, and cannot be called by itself");
}

#define GRAPH_OP(op_name, what, ...)                                                       \
    {                                                                                      \
        .name = op_name, .run = refuse_outside_graph, .summary = "Only in a graph: " what, \
        .inputs = "inputs...", .outputs = "outputs...", __VA_ARGS__                        \
    }

static const nd_op graph_ops[] = {
    GRAPH_OP("Conditional", "runs one of two scopes.", .synonyms = "cond", .in_place = true),
    GRAPH_OP("While", "repeats a scope while another gives true.", .synonyms = "while",
             .in_place = true),
    GRAPH_OP("Scope", "groups ops into a branch or a loop's body.", .synonyms = "scope",
             .in_place = true),
    GRAPH_OP("Return", "gives the results of a scope.", .synonyms = "return", .in_place = true),
    GRAPH_OP("invoke", "calls another graph.", .synonyms = NULL),
};
ND_OP_TABLE(graph_ops);
