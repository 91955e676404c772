// Plans stand in for small calls that come again and for graphs' runs. They must give what the
// calls themselves would, whatever has changed since they were traced.
#include "nd4c/graph.h"
#include "nd4c/inspect.h"
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>
#include <utility>

extern "C" {
#include "libnd4j/placement.h"
}

namespace {

using nd::Array;
using nd::Shape;
using Values = std::vector<double>;

constexpr int OFTEN = 12;

Values counting(int64_t count, double first = 0) {
    Values values(static_cast<size_t>(count));
    std::iota(values.begin(), values.end(), first);
    return values;
}

TEST(Shortcuts, FollowAViewThroughItsStorage) {
    Array matrix = Array::zeros(ND_FLOAT32, {OFTEN, 2});
    Values expected;
    for (int row = 0; row < OFTEN; row++) {
        Array own = matrix.view({2}, {1}, int64_t{2} * row);
        Array step = Array::of(ND_FLOAT32, {2}, {1.0 * row, -1.0 * row});
        nd::run("add", {.inputs = {own, step}, .outputs = {own}});
        expected.insert(expected.end(), {1.0 * row, -1.0 * row});
    }
    EXPECT_EQ(matrix.values(), expected);
}

TEST(Shortcuts, TellOverlappingArraysFromSeparateOnes) {
    for (int round = 0; round < 3 * OFTEN; round++) {
        int64_t shift = round < OFTEN ? 4 : round % 3;
        Array whole = Array::of(ND_FLOAT64, {8}, counting(8));
        Array target = whole.view({4}, {1}, shift);
        nd::run("square", {.inputs = {whole.view({4}, {1})}, .outputs = {target}});
        EXPECT_EQ(target.values(), (Values{0, 1, 4, 9})) << round;
    }
}

TEST(Shortcuts, WaitForQueuedWork) {
    constexpr int64_t LARGE = 1 << 16;
    Array large = Array::zeros(ND_FLOAT32, {LARGE});
    Array head = large.view({2}, {1});
    Array one = Array::full(ND_FLOAT32, {}, 1);
    for (int round = 0; round < OFTEN; round++) {
        nd::run("add", {.inputs = {head, one}, .outputs = {head}});
    }
    Array before = nd::run("add", {.inputs = {large, one}})[0];
    nd::run("add", {.inputs = {head, one}, .outputs = {head}});
    EXPECT_EQ(before.values()[0], OFTEN + 1);
    nd::run("add", {.inputs = {large, large}, .outputs = {large}});
    nd::run("add", {.inputs = {head, one}, .outputs = {head}});
    EXPECT_EQ(head.values()[1], 2 * (OFTEN + 1) + 1);
}

TEST(Shortcuts, DrawAsAThreadDoesThatHasNone) {
    auto draw = [](nd_random *random) {
        Array z = Array::zeros(ND_FLOAT32, {7});
        return nd::run("random", 11, {.outputs = {z}, .reals = {0, 1}, .random = random}).values();
    };
    nd_random own{3, 5};
    nd_random other = own;
    for (int round = 0; round < OFTEN; round++) {
        Values expected;
        std::jthread([&] { expected = draw(&other); }).join();
        EXPECT_EQ(draw(&own), expected);
        EXPECT_EQ(own.node, other.node);
    }
}

TEST(Shortcuts, RefuseABadIndexBeforeWriting) {
    Array target = Array::zeros(ND_FLOAT32, {3});
    Array updates = Array::of(ND_FLOAT32, {2}, {1, 1});
    auto scatter = [&](double index) {
        Array indices = Array::of(ND_INT32, {2}, {0, index});
        nd::run("scatter_add", {.inputs = {target, indices, updates}, .outputs = {target}});
    };
    for (int round = 0; round < OFTEN; round++) {
        scatter(2);
    }
    EXPECT_NE(nd::error_of([&] { scatter(3); }).find("hold 3"), std::string::npos);
    EXPECT_EQ(target.values(), (Values{OFTEN, 0, OFTEN}));
}

class Plans : public testing::Test {
  protected:
    void SetUp() override {
        nd_graph *made = nullptr;
        nd::check(nd_graph_create(&made));
        graph_.reset(made);
        nd_graph_port port{.name = "x", .any_dtype = true, .rank = ND_ANY_RANK};
        nd::check(nd_graph_add_input(made, &port));
    }

    void constant(const char *name, const Array &array) {
        nd::check(nd_graph_add_constant(graph_.get(), name, array.get()));
    }

    void node(const char *output, const char *name, std::vector<const char *> inputs,
              const Shape &integers = {}, const Values &reals = {}) {
        const nd_op *op = nullptr;
        nd::check(nd_op_find(name, &op));
        nd_arguments arguments{.integers = integers.data(),
                               .integer_count = static_cast<int>(integers.size()),
                               .reals = reals.data(),
                               .real_count = static_cast<int>(reals.size())};
        nd::check(nd_graph_add_op(graph_.get(), op, inputs.data(), static_cast<int>(inputs.size()),
                                  &output, 1, &arguments));
    }

    void finish() {
        nd::check(nd_graph_finish(graph_.get()));
    }

    Array run(const char *output, const Array &x) {
        nd_named_array input{"x", x.get()};
        nd_array_list results;
        nd::check(nd_graph_run(graph_.get(), &input, 1, &output, 1, &results));
        Array result(std::exchange(results.arrays[0], nullptr));
        nd_array_list_free(&results);
        return result;
    }

  private:
    std::unique_ptr<nd_graph, void (*)(nd_graph *)> graph_{nullptr, nd_graph_free};
};

TEST_F(Plans, SeeAConstantThatChanged) {
    Array weights = Array::of(ND_FLOAT32, {2}, {1, 2});
    constant("w", weights);
    node("square", "multiply", {"w", "w"});
    node("y", "add", {"x", "square"});
    finish();
    Array x = Array::of(ND_FLOAT32, {2}, {10, 20});
    EXPECT_EQ(run("y", x).values(), (Values{11, 24}));
    EXPECT_EQ(run("y", x).values(), (Values{11, 24}));
    nd::run("add", {.inputs = {weights, weights}, .outputs = {weights}});
    EXPECT_EQ(run("y", x).values(), (Values{14, 36}));
}

// Fails an op into `output` for want of memory. The error has yet to be reported.
void fail_into(const Array &output) {
    const Array huge = Array::zeros(ND_FLOAT32, {2, 1 << 22});
    nd_device device = ND_CPU;
    nd::check(nd_get_device(&device));
    nd::run("reduce_sum", {.inputs = {huge}, .outputs = {output}, .integers = {1}});
    nd_set_memory_limit(device, nd_memory_in_use(device) + (8 << 20));
}

class PlansShortOfMemory : public Plans {
  protected:
    void SetUp() override {
        Plans::SetUp();
        nd_set_eager(false);
        constant("w", weights);
        node("square", "multiply", {"w", "w"});
        node("y", "add", {"x", "square"});
        finish();
        EXPECT_EQ(run("y", x).values(), (Values{11, 24}));
    }

    void TearDown() override {
        nd_device device = ND_CPU;
        nd::check(nd_get_device(&device));
        nd_set_memory_limit(device, 0);
        nd_set_eager(nd::eager_by_default());
    }

    Array weights = Array::of(ND_FLOAT32, {2}, {1, 2});
    Array x = Array::of(ND_FLOAT32, {2}, {10, 20});
};

TEST_F(PlansShortOfMemory, ReportAFailedUpdateOfAFoldedConstant) {
    fail_into(weights);
    const std::string error = nd::error_of([&] { run("y", x); });
    EXPECT_NE(error.find("reduce_sum: cannot allocate"), std::string::npos) << error;
    EXPECT_EQ(run("y", x).values(), (Values{11, 24}));
}

TEST_F(PlansShortOfMemory, AreNotFailedByOtherWorkInTheQueue) {
    const Array other = Array::of(ND_FLOAT32, {2}, {0, 0});
    fail_into(other);
    EXPECT_EQ(run("y", x).values(), (Values{11, 24}));
    EXPECT_NE(nd::error_of([&] { (void)other.values(); }), "no error");
}

TEST_F(Plans, ServeEachShapeFromManyThreads) {
    constant("head", Array::of(ND_FLOAT32, {2}, {-1, -2}));
    node("double", "add", {"x", "x"});
    node("y", "concat", {"head", "double"}, {0});
    finish();
    std::vector<std::jthread> threads;
    for (int64_t id = 0; id < 4; id++) {
        threads.emplace_back([this, id] {
            for (int64_t round = 0; round < 200; round++) {
                int64_t count = 1 + (round * (id + 1)) % 90 * 500;
                Values y = run("y", Array::of(ND_FLOAT32, {count}, counting(count, 1))).values();
                ASSERT_EQ(y.size(), static_cast<size_t>(count + 2));
                ASSERT_EQ(std::accumulate(y.begin(), y.end(), 0.0), count * (count + 1) - 3);
            }
        });
    }
}

TEST_F(Plans, HandOutAFoldedResultAfresh) {
    constant("w", Array::of(ND_FLOAT32, {2}, {1, 2}));
    node("y", "square", {"w"});
    finish();
    Array x = Array::zeros(ND_FLOAT32, {1});
    run("y", x).assign(x);
    EXPECT_EQ(run("y", x).values(), (Values{1, 4}));
}

TEST_F(Plans, CheckIndicesOnEveryRun) {
    constant("table", Array::of(ND_FLOAT32, {3}, {5, 6, 7}));
    node("y", "gather", {"table", "x"}, {0});
    finish();
    EXPECT_EQ(run("y", Array::of(ND_INT32, {2}, {2, 0})).values(), (Values{7, 5}));
    std::string error = nd::error_of([&] { run("y", Array::of(ND_INT32, {2}, {1, 9})); });
    EXPECT_NE(error.find("hold 9"), std::string::npos) << error;
    EXPECT_EQ(run("y", Array::of(ND_INT32, {2}, {1, 1})).values(), (Values{6, 6}));
}

TEST_F(Plans, HoldSeveralIndexChecks) {
    constant("roots", Array::of(ND_FLOAT32, {3}, {5, 6, 7}));
    node("table", "square", {"roots"});
    node("once", "gather", {"table", "x"}, {0});
    node("y", "gather", {"once", "x"}, {0});
    finish();
    EXPECT_EQ(run("y", Array::of(ND_INT32, {2}, {1, 0})).values(), (Values{25, 36}));
    std::string ops;
    nd_profile_steps(
        [](void *text, const nd_step_report *step) {
            *static_cast<std::string *>(text) += step->ops;
        },
        &ops);
    const Values y = run("y", Array::of(ND_INT32, {2}, {1, 1})).values();
    nd_profile_steps(nullptr, nullptr);
    EXPECT_EQ(y, (Values{36, 36}));
    EXPECT_EQ(ops.find("square") == std::string::npos, !nd::eager_by_default()) << ops;
    const std::string error = nd::error_of([&] { run("y", Array::of(ND_INT32, {2}, {2, 0})); });
    EXPECT_NE(error.find("hold 2"), std::string::npos) << error;
}

TEST_F(Plans, LeaveShapesThatValuesDecideToEachRun) {
    constant("six", Array::zeros(ND_FLOAT32, {6}));
    node("y", "reshape", {"six", "x"});
    finish();
    EXPECT_EQ(run("y", Array::of(ND_INT64, {2}, {2, 3})).shape(), (Shape{2, 3}));
    EXPECT_EQ(run("y", Array::of(ND_INT64, {2}, {3, 2})).shape(), (Shape{3, 2}));
}

TEST_F(Plans, NeverFoldADraw) {
    constant("size", Array::of(ND_INT64, {1}, {8}));
    node("noise", "random_normal", {"size"}, {}, {0, 1});
    node("y", "add", {"x", "noise"});
    finish();
    Array x = Array::zeros(ND_FLOAT32, {8});
    EXPECT_NE(run("y", x).values(), run("y", x).values());
}

TEST(Placement, NeverOverlapsAndReusesWhatIsReturned) {
    std::mt19937 random(1);
    nd_placement placement{};
    std::vector<nd_gap> live;
    size_t total = 0;
    for (int step = 0; step < 5000; step++) {
        if (live.size() > random() % 400) {
            std::swap(live[random() % live.size()], live.back());
            nd_placement_return(&placement, live.back().offset, live.back().bytes);
            live.pop_back();
            continue;
        }
        size_t bytes = 1 + random() % 5000;
        size_t offset = nd_placement_take(&placement, bytes);
        ASSERT_LE(offset + bytes, placement.bytes);
        for (nd_gap other : live) {
            ASSERT_TRUE(offset + bytes <= other.offset || other.offset + other.bytes <= offset);
        }
        live.push_back({offset, bytes});
        total += bytes;
    }
    EXPECT_LT(placement.bytes, total / 4);
}

} // namespace
