// Captures ops as a CUDA graph, and holds its replays against the same ops run as usual.
#include "tests/cuda/on_gpu.hpp"
#include "tests/graph/graph.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <thread>

extern "C" {
#include "helpers/capture.h"
#include "helpers/commands.h"
#include "helpers/replays.h"
}

namespace {

class GpuCapture : public OnGpu {
  protected:
    void SetUp() override {
        OnGpu::SetUp();
        if (!IsSkipped()) {
            nd::check(nd_set_thread_device("cuda"));
        }
    }

    ~GpuCapture() override {
        nd_set_thread_device(nullptr);
    }

    nd::Array drawn(const nd::Shape &shape) {
        std::vector<double> values(
            std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
        std::ranges::generate(values, [&] { return double(between(-100, 100)) / 500; });
        return nd::Array::of(ND_FLOAT32, shape, values);
    }

    nd::Call lstmCall(int64_t batch, int64_t units) {
        return {.inputs = {drawn({20, batch, 16}), drawn({16, 4 * units}),
                           drawn({units, 4 * units}), drawn({4 * units}), drawn({batch, units}),
                           drawn({batch, units}), drawn({20, batch, units})},
                .integers = {2, 0, 0}};
    }

    // `meanwhile` runs in the middle of the capture.
    void expectReplays(
        const std::string &op, nd::Call call, const std::function<void()> &meanwhile = [] {}) {
        nd::Call captured = call;
        captured.outputs = nd::run(op, call);
        nd::check(nd_synchronize());
        size_t inUse = nd_memory_in_use(firstGpu);
        nd::check(nd_capture_begin(firstGpu));
        nd::run(op, captured);
        nd_status work = nd_synchronize();
        meanwhile();
        nd_capture *capture = nullptr;
        nd::check(nd_capture_end(work, &capture));
        for (int round = 0; round < 3; round++) {
            call.inputs[0].assign(drawn(call.inputs[0].shape()));
            std::vector<nd::Array> expected = nd::run(op, call);
            nd::check(nd_synchronize());
            nd::check(nd_capture_replay(capture));
            for (size_t i = 0; i < expected.size(); i++) {
                // A copy is made on the GPU, so it sees what the replay wrote.
                EXPECT_EQ(captured.outputs[i].cast(ND_FLOAT64).values(), expected[i].values());
            }
        }
        nd_capture_free(capture);
        nd::check(nd_synchronize());
        EXPECT_EQ(nd_memory_in_use(firstGpu), inUse);
    }
};

TEST_F(GpuCapture, LoopsReplay) {
    expectReplays("softmax", {.inputs = {drawn({7, 100000})}});
}

TEST_F(GpuCapture, ProductsReplay) {
    expectReplays("matmul", {.inputs = {drawn({64, 4000}), drawn({4000, 32})}});
}

TEST_F(GpuCapture, ConvolutionsReplay) {
    expectReplays("conv2d_bp", {.inputs = {drawn({8, 16, 20, 20}), drawn({3, 3, 16, 32}),
                                           drawn({8, 32, 18, 18})},
                                .integers = {3, 3, 1, 1, 0, 0, 1, 1, 0, 0}});
}

TEST_F(GpuCapture, AnLstmReplays) {
    expectReplays("dl4j_lstm_bp", lstmCall(8, 32));
    expectReplays("dl4j_lstm_bp", lstmCall(40, 512));
}

TEST_F(GpuCapture, OtherThreadsWorkRunsAtOnce) {
    expectReplays("matmul", {.inputs = {drawn({64, 64}), drawn({64, 64})}}, [] {
        std::jthread other([] {
            nd::check(nd_set_thread_device("cuda"));
            nd::Array twos = nd::Array::full(ND_FLOAT32, {512, 512}, 2);
            EXPECT_EQ(nd::run("matmul", {.inputs = {twos, twos}})[0].values()[5], 2048);
        });
    });
}

TEST_F(GpuCapture, WorkThatRepeatsItsAddressesIsReplayed) {
    struct Work {
        void *block;
        mutable int calls;
    } work = {};
    auto clear = [](const void *context) {
        const auto *given = static_cast<const Work *>(context);
        given->calls++;
        return nd_gpu_zero(firstGpu, given->block, sizeof(int));
    };
    void *blocks[2];
    for (void *&block : blocks) {
        nd::check(nd_gpu_allocate(firstGpu, sizeof(int), &block));
    }
    nd_replays *replays = nd_replays_create(firstGpu, 1);
    for (int round = 1; round <= 20; round++) {
        work.block = blocks[round % 2];
        int value = round;
        nd::check(nd_gpu_upload(firstGpu, work.block, &value, sizeof value));
        nd::check(nd_replays_run(replays, {clear, &work, &work.block}));
        nd::check(nd_gpu_download(firstGpu, &value, work.block, sizeof value));
        EXPECT_EQ(value, 0);
    }
    EXPECT_EQ(work.calls, 6);
    nd_replays_free(replays);
    for (void *block : blocks) {
        nd_gpu_free(firstGpu, block);
    }
}

// Some rounds stray from the others half way, read a value there, or change a rate.
TEST_F(GpuCapture, StepsThatRepeatAreReplayedToTheSameBits) {
    nd::Array images = drawn({4, 12, 12, 8});
    nd::Array filters = drawn({3, 3, 8, 8});
    nd::Array vector = drawn({8});
    auto step = [&](int kind) {
        nd::Array x = images;
        for (int layer = 0; layer < 9; layer++) {
            x = nd::run("conv2d", {{x, filters, vector}, {}, {3, 3, 1, 1, 0, 0, 1, 1, 1, 1}})[0];
            x = nd::run("batchnorm_training", {{x, vector, vector}, {}, {3}, {1e-5}})[0];
            x = nd::run("matmul", {{x, filters.view({8, 8}, {8, 1})}})[0];
            x = nd::run(kind == 1 && layer == 4 ? "tanh" : "softmax", {{x}})[0];
            if (kind == 2 && layer == 6) {
                EXPECT_FALSE(x.bytes().empty());
            }
        }
        return nd::run("multiply", {{x, nd::Array::of(ND_FLOAT32, {}, {double(kind + 1)})}})[0]
            .bytes();
    };
    const std::vector<unsigned char> expected[] = {step(0), step(1), step(2)};
    int64_t before = nd_commands_replayed(firstGpu);
    for (int round = 0; round < 60; round++) {
        int kind = round % 20 < 17 ? 0 : round % 20 % 3;
        EXPECT_TRUE(step(kind) == expected[kind]) << "round " << round;
    }
    EXPECT_GT(nd_commands_replayed(firstGpu) - before, 30);
    std::jthread threads[4];
    for (std::jthread &thread : threads) {
        thread = std::jthread([&] {
            nd::check(nd_set_thread_device("cuda"));
            for (int round = 0; round < 30; round++) {
                EXPECT_TRUE(step(0) == expected[0]);
            }
        });
    }
}

// An LSTM captures its own launches from its third run on.
TEST_F(GpuCapture, AnLstmRepeatsItsBits) {
    for (int64_t batch : {1, 40}) {
        for (int64_t units : {32, 512}) {
            nd::Call calls[] = {lstmCall(batch, units), lstmCall(batch, units)};
            std::vector<double> first[2];
            for (int round = 0; round < 10; round++) {
                std::vector<double> values;
                for (const nd::Array &output : nd::run("dl4j_lstm_bp", calls[round % 2])) {
                    std::ranges::copy(output.values(), std::back_inserter(values));
                }
                first[round % 2] = round < 2 ? values : first[round % 2];
                EXPECT_TRUE(values == first[round % 2]) << batch << ", " << units << ", " << round;
            }
        }
    }
}

TEST_F(GpuCapture, AGraphServesThreadsFromItsReplays) {
    nd::Array weights = drawn({32, 32});
    nd::Graph graph;
    graph.inputs({"x"}).constant("w", weights).op("matmul", {"x", "w"}, {"a"});
    graph.op("tanh", {"a"}, {"b"}).op("matmul", {"b", "w"}, {"c"}).op("softmax", {"c"}, {"y"});
    graph.outputs({"y"}).finish();
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int thread = 0; thread < 3; thread++) {
        threads.emplace_back([&, x = drawn({8, 32})] {
            nd::check(nd_set_thread_device("cuda"));
            for (int round = 0; round < 100; round++) {
                x.assign(
                    nd::run("subtract", {{nd::Array::full(ND_FLOAT32, {}, round / 50.0), x}})[0]);
                nd::Array hidden = nd::run("tanh", {nd::run("matmul", {{x, weights}})})[0];
                auto expected =
                    nd::run("softmax", {nd::run("matmul", {{hidden, weights}})})[0].values();
                auto actual = graph.run({{"x", x}})[0].values();
                for (size_t i = 0; i < expected.size(); i++) {
                    ASSERT_NEAR(actual[i], expected[i], 1e-6);
                }
            }
        });
    }
}

TEST_F(GpuCapture, ACopyFromTheHostIsRefused) {
    void *block = nullptr;
    int value = 7;
    nd::check(nd_gpu_allocate(firstGpu, sizeof value, &block));
    nd::check(nd_capture_begin(firstGpu));
    nd_capture *capture = nullptr;
    EXPECT_EQ(nd_capture_end(nd_gpu_upload(firstGpu, block, &value, sizeof value), &capture),
              ND_UNAVAILABLE);
    EXPECT_EQ(capture, nullptr);
    EXPECT_EQ(nd_gpu_upload(firstGpu, block, &value, sizeof value), ND_OK);
    nd_gpu_free(firstGpu, block);
}

} // namespace
