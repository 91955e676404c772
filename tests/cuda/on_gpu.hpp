// The fixture of the tests that need a GPU, and the random choices that they share.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>

extern "C" {
#include "helpers/gpu.h"
}

constexpr nd_device firstGpu = 1;

class OnGpu : public testing::Test {
  protected:
    std::mt19937_64 random;

    void SetUp() override {
        if (nd_gpu_use(firstGpu) != ND_OK) {
            GTEST_SKIP() << nd_last_error();
        }
    }

    int64_t between(int64_t least, int64_t most) {
        return least + int64_t(random() % uint64_t(most - least + 1));
    }

    bool oneIn(int count) {
        return between(1, count) == 1;
    }

    template <class Choice> Choice pick(const std::vector<Choice> &choices) {
        return choices[random() % choices.size()];
    }

    // Sizes on both sides of each limit of a vector, a warp, a tile and a block.
    std::vector<int64_t> pickShape(int64_t least, int64_t most) {
        for (;;) {
            std::vector<int64_t> shape(between(1, 4));
            double count = 1;
            for (int64_t &size : shape) {
                size = pick<int64_t>({1,  2,   3,   4,   7,   8,    16,   17,    24,    32,    33,
                                      64, 100, 256, 257, 520, 1000, 4096, 40001, 65536, 500000});
                count *= double(size);
            }
            if (count >= double(least) && count <= double(most)) {
                return shape;
            }
        }
    }
};

// The parameter seeds the choices, so that a suite can be shared among processes.
template <class Fixture> class Seeded : public Fixture, public testing::WithParamInterface<int> {
  protected:
    Seeded() {
        this->random.seed(GetParam());
    }
};
