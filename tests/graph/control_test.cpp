// Branches, loops and lists, built as a loader builds them.
#include "graph.hpp"

#include <gtest/gtest.h>

#define _Noreturn __attribute__((noreturn))
extern "C" {
#include "graph/control.h"
}

namespace {

using nd::Array;
using nd::error_of;
using nd::floats;
using nd::Graph;
using nd::Names;
using nd::Shape;
using Values = std::vector<double>;

Graph body_of(const Graph &outer) {
    nd_graph *body = nullptr;
    nd::check(nd_graph_create_body(outer.get(), &body));
    return {outer, body};
}

void add(const Graph &graph, nd_graph_node node, const Names &inputs, const Names &outputs) {
    node.inputs = inputs.data();
    node.input_count = static_cast<int>(inputs.size());
    node.outputs = outputs.data();
    node.output_count = static_cast<int>(outputs.size());
    nd::check(nd_graph_add_node(graph.get(), &node));
}

Array integer(double value) {
    return Array::of(ND_INT64, {}, {value});
}

Array truth(bool value) {
    return Array::of(ND_BOOL, {}, {value ? 1.0 : 0.0});
}

TEST(GraphControl, IfRunsOneBranchOnCapturedValues) {
    const Graph graph;
    const Graph first = body_of(graph);
    const Graph second = body_of(graph);
    const Graph inner = body_of(second);
    first.op("add", {"twice", "x"}, {"y"}).outputs({"y"});
    inner.op("multiply", {"x", "ten"}, {"twice"}).outputs({"twice"});
    second.constant("ten", floats({}, {10})).outputs({"y"});
    add(second, {.function = nd_control_if, .bodies = {inner.get(), inner.get()}}, {"c"}, {"y"});
    add(graph, {.function = nd_control_if, .bodies = {first.get(), second.get()}}, {"c"}, {"y"});
    graph.inputs({"c", "x"}).op("add", {"x", "x"}, {"twice"}).outputs({"y"}).finish();
    const Array x = floats({2}, {1, 2});
    EXPECT_EQ(graph.run({{"c", truth(true)}, {"x", x}})[0].values(), (Values{3, 6}));
    EXPECT_EQ(graph.run({{"c", truth(false)}, {"x", x}})[0].values(), (Values{10, 20}));
    EXPECT_EQ(error_of([&] {
                  graph.run({{"c", x}, {"x", x}});
              }),
              "node \"y\" (function): the condition: it is float32 [2], but must be one number");
}

TEST(GraphControl, WhileCarriesValues) {
    const Graph graph;
    const Graph test = body_of(graph);
    const Graph step = body_of(graph);
    test.inputs({"a", "b"}).op("less", {"a", "limit"}, {"more"}).outputs({"more"});
    step.inputs({"a", "b"}).op("add", {"a", "b"}, {"sum"}).outputs({"b", "sum"});
    add(graph, {.function = nd_control_while, .bodies = {test.get(), step.get()}}, {"one", "one"},
        {"a", "b"});
    graph.inputs({"limit"}).constant("one", integer(1)).outputs({"a", "b"}).finish();
    const auto results = graph.run({{"limit", integer(50)}});
    EXPECT_EQ(results[0].values(), Values{55});
    EXPECT_EQ(results[1].values(), Values{89});
    EXPECT_EQ(graph.run({{"limit", integer(0)}})[1].values(), Values{1});
}

TEST(GraphControl, LoopEndsAtItsCountOrItsCondition) {
    const Graph graph;
    const Graph body = body_of(graph);
    body.inputs({"i", "go", "x"}).op("add", {"x", "x"}, {"twice"});
    body.op("less", {"i", "last"}, {"more"}).outputs({"more", "twice", "i"});
    const int64_t two = 2;
    const nd_graph_port slice = {.name = "x", .dtype = ND_FLOAT32, .rank = 1, .shape = &two};
    nd::check(nd_graph_add_typed_output(body.get(), &slice));
    add(graph, {.function = nd_control_loop, .bodies = {body.get()}}, {"trips", "", "start"},
        {"end", "counts", "all"});
    graph.inputs({"trips", "last"}).constant("start", floats({2}, {1, 3}));
    graph.outputs({"end", "counts", "all"}).finish();

    auto results = graph.run({{"trips", integer(3)}, {"last", integer(9)}});
    EXPECT_EQ(results[0].values(), (Values{8, 24}));
    EXPECT_EQ(results[1].values(), (Values{0, 1, 2}));
    EXPECT_EQ(results[2].shape(), (Shape{3, 2}));
    EXPECT_EQ(results[2].values(), (Values{1, 3, 2, 6, 4, 12}));
    results = graph.run({{"trips", integer(9)}, {"last", integer(1)}});
    EXPECT_EQ(results[1].values(), (Values{0, 1}));
    results = graph.run({{"trips", integer(0)}, {"last", integer(1)}});
    EXPECT_EQ(results[0].values(), (Values{1, 3}));
    EXPECT_EQ(results[2].shape(), (Shape{0, 2}));
}

TEST(GraphControl, ScanFollowsItsAxesAndDirections) {
    static const int64_t last[] = {-1, -1};
    static const int64_t reversed[] = {1, 0};
    static const nd_control_scan_axes axes = {2, last, reversed, last, reversed};
    const Graph graph;
    const Graph body = body_of(graph);
    body.inputs({"sum", "a", "b"}).op("add", {"sum", "a"}, {"next"}).outputs({"next", "next", "b"});
    add(graph, {.function = nd_control_scan, .data = &axes, .bodies = {body.get()}},
        {"zero", "a", "b"}, {"total", "suffixes", "copy"});
    graph.inputs({"a", "b"}).constant("zero", floats({2}, {0, 0}));
    graph.outputs({"total", "suffixes", "copy"}).finish();
    const Array a = floats({2, 3}, {1, 2, 3, 4, 5, 6});
    const auto results = graph.run({{"a", a}, {"b", a}});
    EXPECT_EQ(results[0].values(), (Values{6, 15}));
    EXPECT_EQ(results[1].values(), (Values{6, 5, 3, 15, 11, 6}));
    EXPECT_EQ(results[2].values(), a.values());
    EXPECT_EQ(error_of([&] {
                  graph.run({{"a", a}, {"b", floats({1}, {1})}});
              }),
              "node \"total\" (function): scanned input 1 has 1 slices, but the first has 3");
}

nd_status prepend(nd_node_call *call) {
    call->outputs[0] = nd_item_take(&call->inputs[0]);
    return nd_list_insert(&call->outputs[0], 0, call->inputs[1].array);
}

TEST(GraphControl, AnEditLeavesASharedListAsItWas) {
    const nd_op *unstack = nullptr;
    const nd_op *stack = nullptr;
    nd::check(nd_op_find("unstack", &unstack));
    nd::check(nd_op_find("stack", &stack));
    const int64_t axis = 0;
    const nd_arguments arguments = {.integers = &axis, .integer_count = 1};
    const Graph graph;
    const Graph body = body_of(graph);
    add(graph, {.op = unstack, .arguments = arguments, .returns_list = true}, {"x"}, {"list"});
    add(body, {.function = prepend}, {"list", "i"}, {"longer"});
    body.inputs({"i", "go", "list"}).outputs({"go", "longer"});
    add(graph, {.function = nd_control_loop, .bodies = {body.get()}}, {"trips", "", "list"},
        {"grown"});
    add(graph, {.op = stack, .arguments = arguments, .spreads_lists = true}, {"grown", "list"},
        {"y"});
    graph.inputs({"x"}).constant("trips", integer(3)).op("tanh", {"list"}, {"wrong"}).finish();
    const Array x = Array::of(ND_INT64, {2}, {7, 8});
    EXPECT_EQ(graph.run({{"x", x}}, {"y"})[0].values(), (Values{2, 1, 0, 7, 8, 7, 8}));
    EXPECT_EQ(error_of([&] {
                  graph.run({{"x", x}}, {"wrong"});
              }),
              "node \"wrong\" (tanh): \"list\" is a list, but must be an array");
    EXPECT_EQ(error_of([&] {
                  graph.run({{"x", x}}, {"grown"});
              }),
              "the output \"grown\" is a list, but must be an array");
}

TEST(GraphControl, ListsCheckTheirPositions) {
    nd_item list = {};
    nd_item element = {};
    nd::check(nd_list_create(0, &list));
    nd::check(nd_list_set(&list, 2, integer(5).get()));
    EXPECT_EQ(nd_list_get(&list, 1, &element), ND_INVALID_ARGUMENT);
    EXPECT_STREQ(nd_last_error(), "nothing was put at position 1 of the list");
    nd::check(nd_list_erase(&list, 0));
    nd::check(nd_list_get(&list, 1, &element));
    EXPECT_EQ(Array(element.array).values(), Values{5});
    EXPECT_EQ(nd_list_erase(&list, 2), ND_INVALID_ARGUMENT);
    EXPECT_STREQ(nd_last_error(), "position 2 is outside a list of 2 arrays");
    EXPECT_EQ(nd_list_set(&list, INT64_MAX, integer(5).get()), ND_INVALID_ARGUMENT);
    nd_item_clear(&list);
}

TEST(GraphControl, RefusesWrongBodies) {
    const auto finish_with = [](const char *captured, const Names &outputs) {
        const Graph graph;
        const Graph body = body_of(graph);
        body.outputs({captured});
        add(graph, {.type = "If", .function = nd_control_if, .bodies = {body.get(), body.get()}},
            {"c"}, outputs);
        return error_of([&] {
            graph.inputs({"c"}).finish();
            graph.run({{"c", truth(true)}}, {"y"});
        });
    };
    EXPECT_EQ(finish_with("z", {"y"}), "node \"y\" (If) uses \"z\", which nothing defines");
    EXPECT_EQ(finish_with("y", {"y"}),
              "the graph has a cycle: node \"y\" (If) uses \"y\", which depends on that node");
    EXPECT_EQ(finish_with("c", {"y", "z"}),
              "node \"y\" (If): a body has 0 inputs and 1 outputs, but must have 0 and 2");
    EXPECT_EQ(error_of([] {
                  Graph graph;
                  for (int depth = 0; depth <= ND_MOST_NESTING; depth++) {
                      graph = body_of(graph);
                  }
              }),
              "loops and branches are nested over 32 deep");
}

TEST(GraphControl, NamesEachUnsupportedOpOnce) {
    const Graph graph;
    nd::check(nd_graph_note_unsupported(graph.get(), "Foo"));
    nd::check(nd_graph_note_unsupported(body_of(graph).get(), "Bar"));
    nd::check(nd_graph_note_unsupported(graph.get(), "Foo"));
    EXPECT_EQ(nd_graph_finish(graph.get()), ND_UNAVAILABLE);
    EXPECT_STREQ(nd_last_error(), "unsupported ops: Foo, Bar");
}

TEST(GraphControl, NamesAnyNumberOfUnsupportedOps) {
    const Graph graph;
    std::string names;
    for (int i = 0; i < 1000; i++) {
        const std::string name = "Op" + std::to_string(i);
        nd::check(nd_graph_note_unsupported(graph.get(), name.c_str()));
        names += (i > 0 ? ", " : "") + name;
    }
    EXPECT_EQ(nd_graph_finish(graph.get()), ND_UNAVAILABLE);
    nd_set_error("a path: %s", nd_last_error());
    EXPECT_EQ(nd_last_error(), "a path: unsupported ops: " + names);
    nd_set_error("%.6s", nd_last_error());
    EXPECT_STREQ(nd_last_error(), "a path");
}

} // namespace
