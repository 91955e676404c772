// Steps that run block by block as a band must give the bits of the same steps run whole.
#include "nd4c/inspect.h"
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <thread>

namespace {

using nd::Array;
using nd::Shape;
using Arrays = std::vector<Array>;

Array call(const std::string &op, const Arrays &inputs, const Shape &integers = {}) {
    return nd::run(op, {.inputs = inputs, .integers = integers})[0];
}

class Band : public testing::Test {
  protected:
    void SetUp() override {
        nd::check(nd_set_thread_device("cpu"));
        nd_set_eager(false);
        nd_set_threads(2);
    }

    void TearDown() override {
        nd_set_eager(nd::eager_by_default());
        nd_set_threads(threads);
        nd_set_thread_device(nullptr);
    }

    // Gives the kernels that the program's steps ran on, where bands were allowed.
    static std::vector<std::string> expect_same_bits(const std::function<Arrays()> &program) {
        nd_set_memory_limit(ND_CPU, nd_memory_in_use(ND_CPU) + (20 << 20)); // too little for bands
        Arrays expected;
        EXPECT_EQ(std::ranges::count(kernels_of(program, expected), "band"), 0);
        nd_set_memory_limit(ND_CPU, 0);
        Arrays banded;
        auto kernels = kernels_of(program, banded);
        for (size_t index = 0; index < banded.size(); index++) {
            EXPECT_TRUE(banded[index].bytes() == expected[index].bytes()) << "result " << index;
        }
        return kernels;
    }

    static std::vector<std::string> kernels_of(const std::function<Arrays()> &program,
                                               Arrays &results) {
        std::vector<std::string> kernels;
        nd_profile_steps(
            [](void *list, const nd_step_report *step) {
                static_cast<std::vector<std::string> *>(list)->emplace_back(step->kernel);
            },
            &kernels);
        results = program();
        nd::check(nd_synchronize());
        nd_profile_steps(nullptr, nullptr);
        return kernels;
    }

    static void expect_one_band(const std::function<Array()> &program) {
        EXPECT_EQ(expect_same_bits([&] { return Arrays{program()}; }),
                  std::vector<std::string>{"band"});
    }

    Array noise(const Shape &shape, char order = 'c') {
        Array array = Array::zeros(ND_FLOAT32, shape, order);
        std::vector<float> values(nd_array_count(array.get()));
        std::ranges::generate(values,
                              [&] { return std::uniform_real_distribution(-1.0F, 1.0F)(random); });
        nd::check(nd_array_write(array.get(), values.data(), values.size() * sizeof(float)));
        return array;
    }

    std::mt19937 random{1};
    int threads = nd_get_threads();
};

TEST_F(Band, TakesASoftmaxAndALayerNorm) {
    for (const Shape &shape : {Shape{301, 333}, Shape{9001, 10}, Shape{6, 15000}}) {
        const Array x = noise(shape);
        const Array gain = noise({shape[1]});
        expect_one_band([&] { return call("softmax", {x}); });
        expect_one_band([&] { return call("layer_norm", {x, gain, gain}, {1}); });
    }
}

TEST_F(Band, TakesAProductWithItsBiasResidualAndActivation) {
    const Array x = noise({707, 70});
    const Array weights = noise({70, 90});
    const Array bias = noise({90});
    const Array residual = noise({707, 90});
    expect_one_band([&] {
        return call("tanh", {call("add", {call("xw_plus_b", {x, weights, bias}), residual})});
    });
}

TEST_F(Band, KeepsValuesApartThatTwoOutputsAreMadeOf) {
    const Array x = noise({707, 70});
    const Array first = noise({70, 90});
    const Array second = noise({90, 90});
    for (const bool earlier_first : {false, true}) {
        const auto kernels = expect_same_bits([&] {
            const Array earlier = call("matmul", {x, first});
            const Array later = call("matmul", {earlier, second});
            return Arrays{call("tanh", {earlier_first ? earlier : later}),
                          call("sigmoid", {earlier_first ? later : earlier})};
        });
        EXPECT_EQ(kernels, std::vector<std::string>{"band"});
    }
}

TEST_F(Band, TakesFewRowsThroughSmallWeights) {
    const Array x = noise({70, 90});
    const Array first = noise({90, 200});
    const Array second = noise({200, 130});
    expect_one_band([&] {
        return call("matmul", {call("tanh", {call("matmul", {x, first})}), second});
    });
}

TEST_F(Band, TakesAnAttentionWithItsHeadsWhereTheyLie) {
    for (const int64_t batch : {1, 4}) {
        const auto heads = [&] {
            return noise({batch, 90, 96}).view({batch, 6, 90, 16}, {8640, 16, 96, 1});
        };
        const Array queries = heads();
        const Array keys = heads();
        const Array values = heads();
        const Array mask = noise({batch, 1, 1, 90});
        expect_one_band([&] {
            Array scores = call("add", {call("matmul", {queries, keys}, {0, 1}), mask});
            scores = call("softmax", {scores});
            const Array result =
                Array::zeros(ND_FLOAT32, {batch * 8640}).view(values.shape(), values.strides());
            return nd::run("matmul", {.inputs = {scores, values}, .outputs = {result}})[0];
        });
    }
}

TEST_F(Band, AFailurePoisonsAResultThatWasMeantForTheShelf) {
    const Array x = noise({400, 200});
    const Array weights = noise({200, 200});
    const Array small = noise({5000});
    const Array sum = call("add", {x, x});
    const Array product = call("matmul", {call("tanh", {sum}), weights});
    const Array overtaker = call("tanh", {small});
    // Between the band's gathering and its run, another thread takes away the memory.
    nd_profile_steps(
        [](void *, const nd_step_report *) {
            std::thread([] { nd_set_memory_limit(ND_CPU, nd_memory_in_use(ND_CPU)); }).join();
        },
        nullptr);
    const nd_status status = nd_synchronize();
    nd_profile_steps(nullptr, nullptr);
    nd_set_memory_limit(ND_CPU, 0);

    EXPECT_EQ(status, ND_OUT_OF_MEMORY);
    const std::string error = nd::error_of([&] { (void)product.bytes(); });
    EXPECT_NE(error.find("cannot allocate"), std::string::npos) << error;
    EXPECT_EQ(nd::error_of([&] { (void)sum.bytes(); }), error);
}

// Random layers on square matrices, some of which mix the rows, overwrite an input or are kept.
TEST_F(Band, RandomProgramsGiveTheSameBits) {
    constexpr int64_t SIDE = 200;
    int64_t bands = 0;
    for (unsigned seed = 0; seed < 60 && !HasFailure(); seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const auto kernels = expect_same_bits([&] {
            random.seed(seed);
            const auto below = [&](size_t limit) { return random() % limit; };
            Arrays live = {noise({SIDE, SIDE}), noise({SIDE, SIDE}, below(4) == 0 ? 'f' : 'c')};
            for (int step = 0; step < 12; step++) {
                const Array x = live.back();
                const Array other = live[below(live.size())];
                const int64_t along = other.strides()[1];
                const Arrays views = {other, other.view({SIDE, SIDE}, {along, other.strides()[0]}),
                                      other.view({SIDE, SIDE}, {0, along}),
                                      other.view({SIDE, SIDE}, {-other.strides()[0], along},
                                                 (SIDE - 1) * other.strides()[0])};
                const Array &y = views[below(2) == 0 ? 0 : below(views.size())];
                const Arrays outputs = below(4) == 0 ? Arrays{live[below(live.size())]} : Arrays{};
                const std::vector<std::pair<std::string, nd::Call>> choices = {
                    {"add", {{x, y}, outputs}},
                    {"tanh", {{y}, outputs}},
                    {"matmul", {{x, y}, outputs}},
                    {"softmax", {{x}, outputs, {1}}},
                    {"standardize", {{x}, outputs, {1}}}};
                const auto &[op, arguments] = choices[below(choices.size())];
                const Array result = nd::run(op, arguments)[0];
                if (below(3) != 0 && live.size() > 1) {
                    live.pop_back();
                }
                live.push_back(result);
            }
            return live;
        });
        bands += std::ranges::count(kernels, "band");
    }
    EXPECT_GT(bands, 60);
}

} // namespace
