// Fails each allocation of a job in turn. The job gives its right result or says that memory ran
// out, it keeps no array's memory, and it works the next time. LeakSanitizer sees to the heap.
#include "tests/graph/graph.hpp"
#include "tests/memory/shortage.hpp"

#include "nd4c/inspect.h"

#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <iterator>
#include <thread>

namespace {

using nd::Array;
using nd::floats;
using nd::Graph;
using nd::Shape;
using Values = std::vector<double>;
using Job = std::function<Values()>;

// Says whether the job got as far as the allocation that fails.
bool attempt(const Job &job, const Values &expected, int first, bool lasting) {
    const nd::Shortage shortage(first, lasting);
    try {
        EXPECT_EQ(job(), expected);
    } catch (const nd::Error &error) {
        EXPECT_EQ(error.status, ND_OUT_OF_MEMORY) << error.what();
        EXPECT_TRUE(shortage.has_struck()) << error.what();
    }
    return shortage.has_struck();
}

// `prepare` makes the job anew for each allocation, on a thread that has no plans yet.
void fail_each_allocation(const std::function<Job()> &prepare) {
    const auto on_new_thread = [](const std::function<void()> &work) {
        std::jthread([&] {
            nd::check(nd_set_thread_device("cpu"));
            EXPECT_EQ(nd::error_of(work), "no error");
        }).join();
        (void)nd_synchronize();
    };
    Values expected;
    on_new_thread([&] { expected = prepare()(); });
    const size_t in_use = nd_memory_in_use(ND_CPU);
    for (const bool lasting : {false, true}) {
        int first = 0;
        for (bool struck = true; struck && !testing::Test::HasFailure(); first++) {
            on_new_thread([&] {
                SCOPED_TRACE((lasting ? "allocations from " : "allocation ") +
                             std::to_string(first));
                const Job job = prepare();
                nd::check(nd_synchronize());
                struck = attempt(job, expected, first, lasting);
                EXPECT_EQ(nd::error_of([&] { EXPECT_EQ(job(), expected); }), "no error");
            });
            EXPECT_EQ(nd_memory_in_use(ND_CPU), in_use) << "allocation " << first;
        }
        EXPECT_TRUE(first > 5 || testing::Test::HasFailure());
    }
}

// Small whole numbers, so that no order of summing changes a result.
Array pattern(const Shape &shape) {
    Values values(nd_array_count(Array::zeros(ND_FLOAT32, shape).get()));
    for (size_t i = 0; i < values.size(); i++) {
        values[i] = static_cast<double>(i * i % 3) - static_cast<double>(i % 2);
    }
    return floats(shape, values);
}

Graph load(const std::string &bytes) {
    nd_graph *loaded = nullptr;
    nd::check(nd_graph_load_memory(bytes.data(), bytes.size(), nullptr, &loaded));
    return Graph(loaded);
}

std::string sample(const char *name) {
    std::ifstream file(std::string(SAMPLES) + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

class ShortageInFile : public testing::TestWithParam<const char *> {};

TEST_P(ShortageInFile, StrikesItsLoad) {
    const std::string bytes = sample(GetParam());
    fail_each_allocation(
        [&] { return [&] { return Values(nd_graph_node_count(load(bytes).get()), 0); }; });
}

INSTANTIATE_TEST_SUITE_P(Graph, ShortageInFile,
                         testing::Values("steering.fb", "steering.zip", "branching.onnx"));

TEST(Shortage, StrikesARunThatHasNoPlan) {
    for (const char *name : {"steering.fb", "branching.onnx"}) {
        const std::string bytes = sample(name);
        fail_each_allocation([&] {
            return [graph = load(bytes), x = floats({1, 2}, {1, 10})] {
                return graph.run({{"x", x}}, {"y"})[0].values();
            };
        });
    }
}

TEST(Shortage, StrikesARunThatMakesItsPlanAndOneThatHasIt) {
    fail_each_allocation([] {
        const Graph graph;
        graph.inputs({"x"}).constant("w", pattern({40, 40})).constant("i", floats({}, {1}));
        graph.op("add", {"w", "i"}, {"folded"}).op("matmul", {"x", "folded"}, {"product"});
        graph.op("concat", {"product", "x"}, {"both"}, {1}).op("softmax", {"both"}, {"y"});
        graph.outputs({"both", "y"}).finish();
        return [graph, x = pattern({20, 40})] {
            graph.run({{"x", x}});
            return graph.run({{"x", x}})[0].values();
        };
    });
}

TEST(Shortage, ASteadyRunTakesOnlyItsResultFromTheHeap) {
    nd::check(nd_set_thread_device("cpu")); // on a GPU, a storage also lists its copies
    nd_set_eager(false);
    const Graph graph;
    graph.inputs({"x0"});
    for (int layer = 0; layer < 20; layer++) {
        const std::string input = "x" + std::to_string(layer);
        const std::string output = "x" + std::to_string(layer + 1);
        const std::string weights = input + " weights";
        const std::string product = input + " product";
        graph.constant(weights.c_str(), pattern({40, 40}));
        graph.op("matmul", {input.c_str(), weights.c_str()}, {product.c_str()});
        graph.op("softmax", {product.c_str()}, {output.c_str()});
    }
    graph.outputs({"x1"}).finish();
    const Array x = pattern({20, 40});
    long taken = 0;
    for (int run = 0; run < 6; run++) {
        const long before = nd::heap_allocations();
        graph.run({{"x0", x}}, {"x20"});
        taken = nd::heap_allocations() - before;
    }
    EXPECT_EQ(taken, 3) << "the list, and the result's handle and storage";
    nd_set_eager(nd::eager_by_default());
    nd_set_thread_device(nullptr);
}

TEST(Shortage, StrikesSmallCallsBeforeAndAfterTheyHavePlans) {
    fail_each_allocation([] {
        return [x = pattern({4, 3}), rows = Array::of(ND_INT32, {2}, {3, 1})] {
            const Array total = Array::zeros(ND_FLOAT32, {2, 3});
            for (int call = 0; call < 6; call++) {
                const Array picked = nd::run("gather", {.inputs = {x, rows}, .integers = {0}})[0];
                nd::run("add", {.inputs = {total, picked}, .outputs = {total}});
            }
            return total.values();
        };
    });
}

// One step of least squares with a rectifier. It leaves the update queued, as DL4J does.
void train(const Array &x, const Array &weights) {
    const Array sums = nd::run("matmul", {.inputs = {x, weights}})[0];
    const Array active = nd::run("relu", {.inputs = {sums}, .reals = {0}})[0];
    const Array errors = nd::run("subtract", {.inputs = {active, x}})[0];
    const Array gradient = nd::run("matmul", {.inputs = {x, errors}, .integers = {1, 0}})[0];
    nd::run("apply_sgd", {.inputs = {weights, gradient}, .outputs = {weights}, .reals = {0.5}});
}

class ShortageInTraining : public testing::TestWithParam<int64_t> {};

// After a failure the weights are still those from before the step, or those from after it.
TEST_P(ShortageInTraining, NeverHalfUpdatesTheWeights) {
    const int64_t size = GetParam();
    const Array x = pattern({size, size});
    const Array stepped = pattern({size, size});
    const Values before = stepped.values();
    train(x, stepped);
    const Values after = stepped.values();
    fail_each_allocation([&] {
        return [&, weights = pattern({size, size})] {
            Values found;
            if (nd::error_of([&] { found = weights.values(); }) != "no error") {
                found = weights.values(); // the step's failure has now been reported
            }
            EXPECT_TRUE(found == before || found == after);
            if (found == before) {
                train(x, weights);
            }
            return weights.values();
        };
    });
}

INSTANTIATE_TEST_SUITE_P(Sizes, ShortageInTraining, testing::Values(5, 130));

TEST(Memory, ShortLivedThreadsLeaveNothingBehind) {
    const Array small = floats({2}, {1, 2});
    const Array total = Array::zeros(ND_FLOAT32, {5000});
    const Array one = floats({}, {1});
    const auto work = [&] {
        nd::check(nd_set_thread_device("cpu"));
        for (int call = 0; call < 5; call++) {
            nd::run("add", {.inputs = {small, small}});
        }
        nd::run("add", {.inputs = {total, one}, .outputs = {total}});
    };
    std::jthread(work).join();
    nd::check(nd_synchronize());
    const size_t in_use = nd_memory_in_use(ND_CPU);
    constexpr int threads = 10000;
    for (int thread = 1; thread < threads; thread++) {
        std::jthread(work).join();
    }
    EXPECT_EQ(total.values(), Values(5000, threads));
    EXPECT_EQ(nd_memory_in_use(ND_CPU), in_use);
}

} // namespace
