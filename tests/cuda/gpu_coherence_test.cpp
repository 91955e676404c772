// Threads that each write their own part of one array, from the host and from several devices.
#include "tests/array.hpp"
#include "tests/cuda/on_gpu.hpp"

#include <functional>
#include <thread>

extern "C" {
#include "libnd4j/array.h"
}

namespace {

constexpr int64_t side = 64;
constexpr int rounds = 300;

// Adds one to each element of one line of the array.
using Worker = std::function<void(int64_t line)>;

class GpuCoherence : public OnGpu, public testing::WithParamInterface<char> {
  protected:
    nd::Array array = nd::Array::zeros(ND_FLOAT32, {side, side});
    int64_t along = GetParam() == 'c' ? 1 : side;
    int64_t across = side / along;

    [[nodiscard]] nd::Array lineOf(int64_t line) const {
        return array.view({side}, {along}, line * across);
    }

    void increment(void *memory, int64_t line) const {
        for (int64_t i = 0; i < side; i++) {
            static_cast<float *>(memory)[line * across + i * along] += 1;
        }
    }

    Worker byOps(const char *device) {
        return [this, device](int64_t line) {
            nd::check(nd_set_thread_device(device));
            nd::Array part = lineOf(line);
            nd::run("add",
                    {.inputs = {part, nd::Array::full(ND_FLOAT32, {}, 1)}, .outputs = {part}});
            nd::check(nd_synchronize());
        };
    }

    Worker fromHost() {
        return [this](int64_t line) {
            void *memory = nullptr;
            nd::check(nd_storage_begin_write(array.get()->storage, ND_UPDATE, &memory));
            std::this_thread::yield();
            increment(memory, line);
            nd_storage_end_write(array.get()->storage);
        };
    }

    Worker throughAddress() {
        void *memory = nullptr;
        nd::check(nd_storage_pin(array.get()->storage, &memory));
        return [this, memory](int64_t line) {
            increment(memory, line);
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        };
    }

    Worker reading(const char *device) {
        return [this, device](int64_t) {
            nd::check(nd_set_thread_device(device));
            EXPECT_EQ(nd::run("reduce_sum", {.inputs = {lineOf(side - 1)}})[0].values()[0], 0);
        };
    }

    // The readers go on for as long as any writer does.
    void expectNothingLost(const std::vector<Worker> &writers, const Worker &reader) {
        std::jthread looking([&](const std::stop_token &stop) {
            while (!stop.stop_requested()) {
                reader(0);
            }
        });
        std::vector<std::jthread> threads;
        for (size_t line = 0; line < writers.size(); line++) {
            threads.emplace_back([&, line] {
                for (int round = 0; round < rounds; round++) {
                    writers[line](int64_t(line));
                }
            });
        }
        threads.clear();
        for (size_t line = 0; line < writers.size(); line++) {
            EXPECT_EQ(lineOf(int64_t(line)).values(), std::vector<double>(side, rounds)) << line;
        }
    }
};

TEST_P(GpuCoherence, HostWritesBesideOps) {
    expectNothingLost({fromHost(), byOps("cuda"), fromHost(), byOps("cuda")}, reading("cpu"));
}

TEST_P(GpuCoherence, HostWritesBesideAReadingOp) {
    expectNothingLost({fromHost(), fromHost()}, reading("cuda"));
}

TEST_P(GpuCoherence, OpsOnTheCpuBesideOpsOnAGpu) {
    expectNothingLost({byOps("cpu"), byOps("cuda"), byOps("cpu"), byOps("cuda")}, reading("cuda"));
}

TEST_P(GpuCoherence, WritesThroughAnAddressBesideOps) {
    expectNothingLost({throughAddress(), byOps("cuda"), byOps("cuda"), fromHost()},
                      reading("cuda"));
}

TEST_P(GpuCoherence, OpsOnTwoGpus) {
    if (nd_gpu_use(firstGpu + 1) != ND_OK) {
        GTEST_SKIP() << nd_last_error();
    }
    expectNothingLost({byOps("cuda:0"), byOps("cuda:1"), byOps("cuda:0"), byOps("cuda:1")},
                      reading("cuda:1"));
}

class GpuParts : public OnGpu {};

TEST_F(GpuParts, AreFetchedAloneUntilTheWholeIsCheaper) {
    constexpr int64_t count = 1 << 20;
    nd::check(nd_set_thread_device("cuda"));
    nd::Array array = nd::Array::zeros(ND_FLOAT32, {count});
    for (double round = 1; round <= 2; round++) {
        nd::run("add", {.inputs = {array, nd::Array::full(ND_FLOAT32, {}, 1)}, .outputs = {array}});
        void *host = nullptr;
        nd::check(nd_storage_read(array.get()->storage, 0, sizeof(float), &host));
        float &far = static_cast<float *>(host)[count - 1] = -1;
        for (int64_t part = 0; part < 64; part++) {
            float element = 0;
            nd::check(
                nd_array_read(array.view({}, {}, part * 1001).get(), &element, sizeof element));
            EXPECT_EQ(element, round);
            EXPECT_TRUE(part > 0 || far == -1);
        }
        EXPECT_EQ(far, round);
        EXPECT_EQ(array.values(), std::vector<double>(count, round));
    }
    nd::check(nd_set_thread_device(nullptr));
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuCoherence, testing::Values('c', 'f'));

} // namespace
