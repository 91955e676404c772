// Checks that the packed form of weights is kept while they stay as they are, and no longer.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <thread>

extern "C" {
#include "libnd4j/array.h"
}

namespace {

using nd::Array;
using nd::Shape;

Array noise(const Shape &shape, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<double> values(nd_array_count(Array::zeros(ND_FLOAT32, shape).get()));
    for (double &value : values) {
        value = std::uniform_real_distribution(-1.0, 1.0)(random);
    }
    return Array::of(ND_FLOAT32, shape, values);
}

struct Layer {
    std::string name;
    std::string op;
    Shape input;
    Shape weights;
    std::vector<int64_t> integers;
};

class Packings : public testing::TestWithParam<Layer> {
  protected:
    void SetUp() override {
        nd::check(nd_set_thread_device("cpu"));
        input = noise(GetParam().input, 1);
        weights = noise(GetParam().weights, 2);
        nd::check(nd_synchronize());
        unpacked = nd_memory_in_use(ND_CPU);
    }

    void TearDown() override {
        nd_set_thread_device(nullptr);
    }

    [[nodiscard]] std::vector<unsigned char> result_with(const Array &given) const {
        return nd::run(GetParam().op,
                       {.inputs = {input, given}, .integers = GetParam().integers})[0]
            .bytes();
    }

    void run_until_packed() const {
        const auto first = result_with(weights);
        for (int repeat = 0; repeat < 4; repeat++) {
            ASSERT_EQ(result_with(weights), first);
        }
        ASSERT_GE(nd_memory_in_use(ND_CPU), unpacked + weights.bytes().size());
    }

    Array input;
    Array weights;
    size_t unpacked = 0;
};

TEST_P(Packings, AreDroppedByEveryKindOfWrite) {
    const Array last = weights.view({}, {}, nd_array_count(weights.get()) - 1);
    const float five = 5;
    for (int kind = 0; kind < 3; kind++) {
        run_until_packed();
        if (kind == 0) {
            nd::check(nd_array_write(last.get(), &five, sizeof five));
        } else if (kind == 1) {
            last.assign(Array::full(ND_FLOAT32, {}, 7));
        } else {
            weights.assign(noise(GetParam().weights, 3));
        }
        EXPECT_EQ(result_with(weights),
                  result_with(Array::of(ND_FLOAT32, GetParam().weights, weights.values())));
        nd::check(nd_synchronize());
        EXPECT_EQ(nd_memory_in_use(ND_CPU), unpacked);
    }
}

TEST_P(Packings, DoNotOutlastAWriteThatWasUnderWay) {
    nd_storage *storage = weights.get()->storage;
    void *memory = nullptr;
    nd::check(nd_storage_begin_write(storage, ND_UPDATE, &memory));
    std::jthread([this] {
        nd::check(nd_set_thread_device("cpu"));
        run_until_packed();
    }).join();
    *static_cast<float *>(memory) = 5;
    nd_storage_end_write(storage);
    EXPECT_EQ(result_with(weights),
              result_with(Array::of(ND_FLOAT32, GetParam().weights, weights.values())));
}

TEST_P(Packings, GoWithTheirArray) {
    run_until_packed();
    weights = Array();
    EXPECT_LT(nd_memory_in_use(ND_CPU), unpacked);
}

TEST_P(Packings, MakeRoomForAnArrayAndThenComeBack) {
    run_until_packed();
    constexpr int64_t length = 1 << 20;
    nd_set_memory_limit(ND_CPU, unpacked + length);
    void *memory = nullptr;
    EXPECT_EQ(nd_storage_pin(Array::zeros(ND_INT8, {length}).get()->storage, &memory), ND_OK);
    nd_set_memory_limit(ND_CPU, 0);
    EXPECT_EQ(nd_memory_in_use(ND_CPU), unpacked);
    run_until_packed();
}

TEST_P(Packings, AreNotMadeOfWeightsThatKeepChanging) {
    for (int step = 0; step < 4; step++) {
        EXPECT_EQ(result_with(weights), result_with(weights));
        EXPECT_EQ(nd_memory_in_use(ND_CPU), unpacked);
        nd::run("add", {.inputs = {weights, weights}, .outputs = {weights}});
    }
}

TEST_P(Packings, AreSharedBetweenThreads) {
    const auto work = [this] {
        nd::check(nd_set_thread_device("cpu"));
        const auto first = nd::run("identity", {.inputs = {weights}})[0];
        for (int repeat = 0; repeat < 6; repeat++) {
            EXPECT_EQ(result_with(weights), result_with(first));
        }
    };
    const int threads = nd_get_threads();
    nd_set_threads(1);
    {
        const std::array<std::jthread, 3> team = {std::jthread(work), std::jthread(work),
                                                  std::jthread(work)};
    }
    nd_set_threads(threads);
}

INSTANTIATE_TEST_SUITE_P(
    Kernels, Packings,
    testing::Values(
        Layer{"product", "matmul", {9, 300}, {300, 150}, {}},
        Layer{"transposed", "matmul", {9, 300}, {150, 300}, {0, 1}},
        Layer{"pointwise", "conv2d", {2, 5, 5, 40}, {1, 1, 40, 70}, {1, 1, 2, 2, 0, 0, 1, 1, 1, 1}},
        Layer{
            "winograd", "conv2d", {1, 16, 16, 16}, {3, 3, 16, 64}, {3, 3, 1, 1, 0, 0, 1, 1, 1, 1}},
        Layer{"strided", "conv2d", {1, 9, 9, 24}, {5, 5, 24, 40}, {5, 5, 2, 2, 0, 0, 1, 1, 1, 1}}),
    [](const auto &info) { return info.param.name; });

} // namespace
