// Layers that a kernel takes, against the same layers composed of steps.
#include "nd4c/inspect.h"
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace {

using Arrays = std::vector<nd::Array>;

nd::Array drawn(std::mt19937 &random, const nd::Shape &shape, char order = 'c') {
    std::vector<double> values(
        std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
    std::uniform_real_distribution<double> uniform(-0.2, 0.2);
    std::ranges::generate(values, [&] { return uniform(random); });
    return nd::Array::of(ND_FLOAT32, shape, values, order);
}

nd::Call widened(nd::Call call) {
    for (nd::Array &input : call.inputs) {
        input = nd_array_dtype(input.get()) == ND_FLOAT32 ? input.cast(ND_FLOAT64) : input;
    }
    return call;
}

void expect_near(const Arrays &results, const Arrays &wanted, double tolerance) {
    ASSERT_EQ(results.size(), wanted.size());
    for (size_t output = 0; output < wanted.size(); output++) {
        ASSERT_EQ(results[output].shape(), wanted[output].shape());
        const std::vector<double> got = results[output].values();
        const std::vector<double> expected = wanted[output].values();
        for (size_t index = 0; index < got.size(); index++) {
            ASSERT_NEAR(got[index], expected[index], tolerance * (1 + std::abs(expected[index])))
                << "output " << output << " at " << index;
        }
    }
}

// oneDNN has no float64.
void expect_both_types_agree(const std::string &op, const nd::Call &call) {
    SCOPED_TRACE(op);
    expect_near(nd::run(op, call), nd::run(op, widened(call)), 2e-5);
}

class Lstm : public testing::Test {
  protected:
    enum : int64_t {
        TANH = 0,
        SIGMOID = 2,
        SCALED_TANH = 6
    };

    void SetUp() override {
        nd::check(nd_set_thread_device("cpu"));
        nd_set_eager(false);
    }

    void TearDown() override {
        nd_set_eager(nd::eager_by_default());
        nd_set_threads(threads);
        nd_set_precision(precision);
        nd_set_thread_device(nullptr);
    }

    // A call of dl4j_lstm, for the steps, the batch, the features and the units.
    nd::Call layer(const nd::Shape &sizes, char order = 'c') {
        const int64_t units = sizes[3];
        return {.inputs = {drawn(random, {sizes[0], sizes[1], sizes[2]}, order),
                           drawn(random, {sizes[2], 4 * units}, order),
                           drawn(random, {units, 4 * units}, order), drawn(random, {4 * units}),
                           drawn(random, {sizes[1], units}, order),
                           drawn(random, {sizes[1], units}, order)},
                .integers = {SIGMOID, TANH, TANH}};
    }

    // The kernel has no scaled tanh, even where that is the same function.
    static void expect_as_composed(const std::string &op, const nd::Call &call) {
        SCOPED_TRACE(op);
        nd::Call composed = widened(call);
        composed.integers.back() = SCALED_TANH;
        composed.reals.insert(composed.reals.end(), {1, 1});
        const Arrays expected = nd::run(op, composed);
        expect_near(nd::run(op, call), expected, 2e-5);
        expect_near(nd::run(op, widened(call)), expected, 1e-12);
    }

    static int forward_passes_in(const std::function<void()> &program) {
        int count = 0;
        nd_profile_steps(
            [](void *passes, const nd_step_report *step) {
                *static_cast<int *>(passes) += std::string(step->kernel) == "lstm" ? 1 : 0;
            },
            &count);
        program();
        nd_profile_steps(nullptr, nullptr);
        return count;
    }

    const int threads = nd_get_threads();
    const nd_precision precision = nd_get_precision();
    std::mt19937 random{1};
};

TEST_F(Lstm, TheKernelAgreesAtAnySize) {
    nd_set_thread_device(nullptr); // a GPU, if there is one
    nd_set_precision(ND_PRECISION_STRICT);
    char order = 'c';
    for (const nd::Shape &sizes : std::vector<nd::Shape>{{1, 1, 1, 1},
                                                         {7, 1, 33, 17},
                                                         {5, 3, 1, 64},
                                                         {9, 130, 7, 5},
                                                         {6, 37, 77, 100},
                                                         {3, 1, 2, 270}}) {
        SCOPED_TRACE(testing::PrintToString(sizes));
        const nd::Shape outputs = {sizes[0], sizes[1], sizes[3]};
        const nd::Shape state = {sizes[1], sizes[3]};
        order = order == 'c' ? 'f' : 'c';
        nd::Call call = layer(sizes, order);
        call.integers.insert(call.integers.begin(), {0, 0});
        call.reals = {0};
        call.flags = {true, false, true, true, false, true, true, true};
        expect_as_composed("lstmLayer", call);
        for (const nd::Shape &shape : {outputs, state, state}) {
            call.inputs.push_back(drawn(random, shape));
        }
        expect_as_composed("lstmLayer_bp", call);

        std::vector<double> lengths(sizes[1]);
        std::ranges::generate(lengths, [&] { return double(random() % (sizes[0] + 1)); });
        call.inputs.insert(call.inputs.begin() + 4, nd::Array::of(ND_INT32, {sizes[1]}, lengths));
        call.flags[1] = true;
        expect_as_composed("lstmLayer_bp", call);
        call.inputs.resize(7);
        expect_as_composed("lstmLayer", call);

        call = layer(sizes, order);
        call.inputs.push_back(drawn(random, {sizes[0], sizes[1]})); // a mask
        expect_as_composed("dl4j_lstm", call);
        call.inputs.insert(call.inputs.end() - 1, drawn(random, outputs));
        expect_as_composed("dl4j_lstm_bp", call);
    }
}

TEST_F(Lstm, NeitherTheTeamNorKeptWeightsChangeItsBits) {
    for (const nd::Shape &sizes : {nd::Shape{9, 1, 5, 210}, nd::Shape{4, 25, 5, 130}}) {
        nd::Call call = layer(sizes);
        call.inputs.push_back(drawn(random, {sizes[0], sizes[1], sizes[3]}));
        nd_set_threads(1);
        const Arrays alone = nd::run("dl4j_lstm_bp", call);
        for (int count : {1, 2, 3, 8}) {
            nd::check(nd_synchronize());
            nd_set_threads(count);
            expect_near(nd::run("dl4j_lstm_bp", call), alone, 0);
        }
    }
}

TEST_F(Lstm, AQueuedForwardPassServesTheNextWhileNothingChanges) {
    nd::Call call = layer({6, 8, 16, 32}, 'f');
    auto from_rest = [&] {
        call.inputs[4] = nd::Array::zeros(ND_FLOAT32, {8, 32});
        call.inputs[5] = nd::Array::zeros(ND_FLOAT32, {8, 32}, 'f');
        return nd::run("dl4j_lstm", call);
    };
    const Arrays expected = from_rest();
    nd::check(nd_synchronize());
    auto twice = [&](const std::function<void(const Arrays &)> &between) {
        return forward_passes_in([&] {
            const Arrays first = from_rest();
            between(first);
            expect_near(from_rest(), expected, 0);
            nd::check(nd_synchronize());
        });
    };
    EXPECT_EQ(twice([](const Arrays &) {}), 1);
    EXPECT_EQ(twice([](const Arrays &first) { first[2].assign(first[2].view({}, {})); }), 2);
    const nd::Array bias = call.inputs[3].cast(ND_FLOAT64);
    call.inputs[3].assign(drawn(random, {128}));
    EXPECT_EQ(twice([&](const Arrays &) { call.inputs[3].assign(bias); }), 2);
}

TEST(LocalResponse, KernelsAgreeAtAnySize) {
    std::mt19937 random(1);
    for (int64_t channels : {1, 3, 8, 16, 20, 32, 48, 96, 256}) {
        for (int64_t radius : {0, 1, 2, 5}) {
            for (double beta : {0.75, 1.0}) {
                SCOPED_TRACE(testing::Message() << channels << ", " << radius << ", " << beta);
                const nd::Shape shape = {2, 1 + channels % 7, 3 + radius, channels};
                nd::Call call = {.inputs = {drawn(random, shape)},
                                 .integers = {radius},
                                 .reals = {0.5, 7, beta}};
                // An outlier must not reach beyond its window.
                call.inputs[0]
                    .view({1}, {1}, channels / 2)
                    .assign(nd::Array::full(ND_FLOAT32, {1}, 1e3));
                expect_both_types_agree("lrn", call);
                call.inputs.push_back(drawn(random, shape));
                expect_both_types_agree("lrn_bp", call);
            }
        }
    }
}

} // namespace
