// Graphs that are built and run through the public API.
#include "graph.hpp"

#include "nd4c/inspect.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace {

using nd::Array;
using nd::error_of;
using nd::floats;
using nd::Graph;
using nd::Shape;
using Values = std::vector<double>;

// y = (x . w + b) squared, for x of shape [batch, 2]. The nodes are added backwards.
Graph layer() {
    Graph graph;
    const int64_t shape[] = {ND_ANY_SIZE, 2};
    const char *symbols[] = {"batch", nullptr};
    const nd_graph_port x = {
        .name = "x", .dtype = ND_FLOAT32, .rank = 2, .shape = shape, .symbols = symbols};
    nd::check(nd_graph_add_input(graph.get(), &x));
    graph.outputs({"y"})
        .op("multiply", {"sum", "sum"}, {"y"})
        .op("add", {"product", "b"}, {"sum"})
        .op("matmul", {"x", "w"}, {"product"})
        .constant("w", floats({2, 2}, {1, 2, 3, 4}))
        .constant("b", floats({2}, {1, -1}))
        .finish();
    return graph;
}

TEST(Graph, RunsAtAnyBatchSize) {
    const Graph graph = layer();
    EXPECT_EQ(graph.run({{"x", floats({1, 2}, {1, 1})}})[0].values(), (Values{25, 25}));
    const Array y = graph.run({{"x", floats({2, 2}, {1, 0, 0, 1})}})[0];
    EXPECT_EQ(y.shape(), (Shape{2, 2}));
    EXPECT_EQ(y.values(), (Values{4, 1, 16, 9}));
    EXPECT_EQ(graph.run({{"x", floats({0, 2}, {})}})[0].shape(), (Shape{0, 2}));
}

TEST(Graph, DescribesItsParts) {
    const Graph graph = layer();
    ASSERT_EQ(nd_graph_input_count(graph.get()), 1);
    const nd_graph_port *x = nd_graph_input(graph.get(), 0);
    EXPECT_STREQ(x->symbols[0], "batch");
    EXPECT_EQ(x->shape[1], 2);
    EXPECT_EQ(nd_graph_input(graph.get(), 1), nullptr);
    EXPECT_STREQ(nd_graph_output(graph.get(), 0)->name, "y");
    EXPECT_EQ(nd_graph_node_count(graph.get()), 3);
    EXPECT_STREQ(nd_graph_node_at(graph.get(), 2).type, "matmul");
    EXPECT_STREQ(nd_graph_node_at(graph.get(), 2).inputs[1], "w");
    EXPECT_STREQ(nd_graph_constant(graph.get(), 1)->name, "b");
}

TEST(Graph, RunsOnlyWhatTheNamedValuesNeed) {
    const Graph graph;
    graph.inputs({"a", "b"}).op("add", {"a", "a"}, {"twice"}).op("matmul", {"a", "b"}, {"bad"});
    graph.outputs({"bad"}).finish();
    EXPECT_EQ(graph.run({{"a", floats({1}, {4})}}, {"twice"})[0].values(), Values{8});
    EXPECT_EQ(error_of([&] {
                  graph.run({{"a", floats({1}, {4})}});
              }),
              "the input \"b\" is missing");
}

TEST(Graph, ServesMoreSetsOfOutputsThanItKeeps) {
    const Graph graph = layer();
    for (int round = 0; round < 2; round++) {
        for (size_t count = 1; count < 40; count++) {
            const auto results =
                graph.run({{"x", floats({1, 2}, {1, 0})}}, nd::Names(count, "sum"));
            ASSERT_EQ(results.size(), count);
            EXPECT_EQ(results.back().values(), (Values{2, 1}));
        }
    }
}

TEST(Graph, ResultsShareNoElements) {
    const Graph graph;
    const Array x = floats({2}, {1, 2});
    graph.inputs({"x"}).constant("c", floats({2}, {3, 4})).op("identity", {"x"}, {"same"});
    graph.op("add", {"x", "c"}, {"sum"}).op("reshape", {"sum"}, {"row"}, {-99, 1, 2}).finish();
    const nd::Names names = {"x", "same", "c", "sum", "sum", "row"};
    const std::vector<Values> expected = {{1, 2}, {1, 2}, {3, 4}, {4, 6}, {4, 6}, {4, 6}};
    for (int round = 0; round < 2; round++) {
        const auto results = graph.run({{"x", x}}, names);
        for (size_t i = 0; i < names.size(); i++) {
            EXPECT_EQ(results[i].values(), expected[i]) << names[i];
            results[i].assign(floats({}, {-1}));
        }
    }
}

TEST(Graph, ResultsOutliveIt) {
    const auto results = layer().run({{"x", floats({1, 2}, {1, 1})}}, {"sum", "y"});
    EXPECT_EQ(results[0].values(), (Values{5, 5}));
    EXPECT_EQ(results[1].values(), (Values{25, 25}));
}

TEST(Graph, FusesAcrossNodesAndViews) {
    const Graph graph;
    graph.inputs({"x"}).op("add", {"x", "x"}, {"sum"}).op("reshape", {"sum"}, {"flat"}, {-99, 4});
    graph.op("multiply", {"flat", "flat"}, {"y"}).outputs({"y"}).finish();
    const Array x = floats({2, 2}, {1, 2, 3, 4});
    nd::check(nd_synchronize());
    nd_set_eager(false);
    std::vector<std::string> steps;
    nd_profile_steps(
        [](void *list, const nd_step_report *step) {
            static_cast<std::vector<std::string> *>(list)->emplace_back(step->ops);
        },
        &steps);
    const Array y = graph.run({{"x", x}})[0];
    nd_profile_steps(nullptr, nullptr);
    nd_set_eager(nd::eager_by_default());
    EXPECT_EQ(steps, std::vector<std::string>{"add+multiply"});
    EXPECT_EQ(y.values(), (Values{4, 16, 36, 64}));
}

TEST(Graph, AnInputMayHaveAFallback) {
    const Graph graph;
    const Array three = floats({}, {3});
    const nd_graph_port port = {.name = "x", .dtype = ND_FLOAT32, .fallback = three.get()};
    nd::check(nd_graph_add_input(graph.get(), &port));
    graph.op("add", {"x", "x"}, {"y"}).outputs({"y"}).finish();
    EXPECT_EQ(graph.run({})[0].values(), Values{6});
    EXPECT_EQ(graph.run({{"x", floats({}, {1})}})[0].values(), Values{2});
}

TEST(Graph, EachRunDrawsAnew) {
    const Graph graph;
    const nd_op *op = nullptr;
    nd::check(nd_op_find("randomuniform", &op));
    const char *shape = "shape";
    const char *drawn = "drawn";
    const double range[] = {0, 1};
    const nd_arguments arguments = {.reals = range, .real_count = 2};
    nd::check(nd_graph_add_op(graph.get(), op, &shape, 1, &drawn, 1, &arguments));
    graph.constant(shape, Array::of(ND_INT64, {1}, {8})).outputs({drawn}).finish();
    const Values first = graph.run({})[0].values();
    EXPECT_NE(graph.run({})[0].values(), first);
    EXPECT_NE(graph.run({})[0].values(), first);
}

TEST(Graph, ManyThreadsRunOneGraph) {
    const Graph graph = layer();
    std::vector<std::jthread> threads;
    threads.reserve(16);
    for (int batch = 1; batch <= 16; batch++) {
        threads.emplace_back([&graph, batch] {
            for (int round = 0; round < 100; round++) {
                const auto results = graph.run({{"x", Array::full(ND_FLOAT32, {batch, 2}, round)}},
                                               nd::Names(1 + round % 3, "sum"));
                ASSERT_EQ(results[0].shape(), (Shape{batch, 2}));
                ASSERT_EQ(results[0].values().back(), 6 * round - 1);
            }
        });
    }
}

TEST(Graph, RunsAChainOf100000NodesThatWasAddedBackwards) {
    constexpr int length = 100000;
    const Graph graph;
    for (int i = length; i > 0; i--) {
        graph.op("add", {std::to_string(i - 1).c_str(), "0"}, {std::to_string(i).c_str()});
    }
    graph.inputs({"0"}).outputs({std::to_string(length).c_str()}).finish();
    EXPECT_EQ(graph.run({{"0", floats({2}, {1, 2})}})[0].values(),
              (Values{length + 1, 2 * length + 2}));
}

TEST(Graph, RefusesWrongInputs) {
    const Graph graph = layer();
    const auto refusal = [&](const char *name, const Array &array, const nd::Names &names = {}) {
        return error_of([&] { graph.run({{name, array}}, names); });
    };
    const Array x = floats({1, 2}, {1, 1});
    EXPECT_EQ(refusal("w", x), "the graph has no input \"w\" (its inputs are: x)");
    EXPECT_EQ(refusal("x", Array()), "the input \"x\" is null");
    EXPECT_EQ(refusal("x", x.cast(ND_INT32)), "the input \"x\" is int32, but must be float32");
    EXPECT_EQ(refusal("x", floats({1, 1}, {1})),
              "the input \"x\" has shape [1,1], but must have [-1,2], where -1 is any size");
    EXPECT_EQ(refusal("x", x, {"z"}), "the graph has no value \"z\"");
    const nd_named_array twice[] = {{nullptr, x.get()}, {"x", x.get()}};
    nd_array_list results;
    EXPECT_EQ(nd_graph_run(graph.get(), twice, 2, nullptr, 0, &results), ND_INVALID_ARGUMENT);
    EXPECT_STREQ(nd_last_error(), "the input \"x\" is given twice");
}

TEST(Graph, AFailedRunNamesTheNodeAndLeavesNoMemory) {
    const Graph graph;
    graph.inputs({"a", "b"}).op("add", {"a", "a"}, {"twice"}).op("add", {"twice", "b"}, {"sum"});
    graph.op("add", {"a", "a"}, {"first", "second"}).finish();
    nd::check(nd_synchronize());
    const size_t before = nd_memory_in_use(ND_CPU);
    const std::string message = error_of([&] {
        graph.run({{"a", floats({2}, {1, 2})}, {"b", floats({3}, {1, 2, 3})}}, {"sum"});
    });
    EXPECT_TRUE(message.starts_with("node \"sum\" (add): ")) << message;
    EXPECT_EQ(error_of([&] {
                  graph.run({{"a", floats({2}, {1, 2})}}, {"first"});
              }),
              "node \"first\" (add): it has 1 results, so none for the output \"second\"");
    EXPECT_EQ(nd_memory_in_use(ND_CPU), before);
}

TEST(Graph, RefusesAnOpThatChangesItsInput) {
    const Graph graph;
    const Array x = floats({1, 2}, {1, 2});
    graph.inputs({"x"}).op("scatter_update", {"x", "x"}, {"y"}, {0, 1, 1, 1, 0}).finish();
    EXPECT_EQ(
        error_of([&] {
            graph.run({{"x", x}}, {"y"});
        }),
        "node \"y\" (scatter_update): it changes an input, but a graph's values never change");
    EXPECT_EQ(x.values(), (Values{1, 2}));
}

TEST(Graph, RefusesWrongStructure) {
    EXPECT_EQ(error_of([] { Graph().op("tanh", {"b"}, {"a"}).op("tanh", {"a"}, {"b"}).finish(); }),
              "the graph has a cycle: node \"b\" (tanh) uses \"a\", which depends on that node");
    EXPECT_EQ(error_of([] { Graph().op("tanh", {"b"}, {"a"}).finish(); }),
              "node \"a\" (tanh) uses \"b\", which nothing defines");
    EXPECT_EQ(error_of([] { Graph().outputs({"y"}).finish(); }),
              "nothing defines the output \"y\"");
    EXPECT_EQ(error_of([] { Graph().inputs({"x", "x"}); }), "the value \"x\" is defined twice");
    EXPECT_EQ(error_of([] { Graph().run({}); }), "the graph is null or not finished");
    EXPECT_EQ(error_of([] { layer().inputs({"z"}); }),
              "nothing can be added to a graph that is finished");
}

TEST(Graph, ARefusedNodeLeavesNothing) {
    const Graph graph;
    graph.inputs({"x"});
    EXPECT_EQ(error_of([&] {
                  graph.op("identity_n", {"x", "x"}, {"y", "x"});
              }),
              "the value \"x\" is defined twice");
    graph.op("add", {"x", "x"}, {"y"}).finish();
    EXPECT_EQ(nd_graph_node_count(graph.get()), 1);
    EXPECT_EQ(graph.run({{"x", floats({}, {2})}}, {"y"})[0].values(), Values{4});
}

TEST(Graph, RefusesWhatIsNoModel) {
    nd_graph *graph = nullptr;
    EXPECT_EQ(nd_graph_load_memory("", 0, nullptr, &graph), ND_INVALID_ARGUMENT);
    EXPECT_STREQ(nd_last_error(), "these 0 bytes are neither an ONNX model nor a SameDiff graph");
    EXPECT_EQ(nd_graph_load("absent/model.onnx", &graph), ND_INVALID_ARGUMENT);
    EXPECT_STREQ(nd_last_error(), "absent/model.onnx: No such file or directory");
    EXPECT_EQ(graph, nullptr);
}

TEST(Graph, RefusesAFileOfTwoGibibytesUnread) {
    const std::string path = testing::TempDir() + "nd4c-" + std::to_string(getpid()) + ".onnx";
    std::ofstream(path).close();
    std::filesystem::resize_file(path, uintmax_t{1} << 31); // a hole, which takes no room
    nd_graph *graph = nullptr;
    EXPECT_EQ(nd_graph_load(path.c_str(), &graph), ND_INVALID_ARGUMENT);
    EXPECT_EQ(nd_last_error(), path + ": a model's file must be smaller than 2 GiB");
    std::filesystem::remove(path);
}

} // namespace
