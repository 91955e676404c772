// A product that nothing reads waits on the shelf when its small input changes, and keeps its
// value.
#include "nd4c/inspect.h"
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace {

using nd::Array;
using Values = std::vector<double>;

constexpr int64_t ROWS = 1024;
constexpr int64_t WIDTH = 32;

class Postponing : public testing::Test {
  protected:
    void SetUp() override {
        nd::check(nd_set_thread_device("cpu"));
        nd_set_eager(false);
        rows = Array::full(ND_FLOAT32, {ROWS, WIDTH}, 2);
        weights = Array::full(ND_FLOAT32, {WIDTH, WIDTH}, 3);
        nd::check(nd_synchronize());
        nd_profile_steps(
            [](void *count, const nd_step_report *step) {
                *static_cast<int *>(count) += std::strstr(step->ops, "matmul") != nullptr ? 1 : 0;
            },
            &products);
    }

    void TearDown() override {
        nd_profile_steps(nullptr, nullptr);
        nd_set_eager(nd::eager_by_default());
        nd_set_thread_device(nullptr);
    }

    [[nodiscard]] Array multiply() const {
        return nd::run("matmul", {.inputs = {rows, weights}})[0];
    }

    static void square(const Array &array) {
        nd::run("square", {.inputs = {array}, .outputs = {array}});
    }

    static Values all(double value) {
        Values values(ROWS * WIDTH, value * WIDTH);
        return values;
    }

    Array rows;
    Array weights;
    int products = 0;
};

TEST_F(Postponing, AProductRunsOnlyWhenItIsRead) {
    square(rows);
    const Array product = multiply();
    square(weights);
    EXPECT_EQ(weights.values()[0], 9);
    nd::check(nd_synchronize());
    EXPECT_EQ(products, 0);
    EXPECT_EQ(product.values(), all(4 * 3));
    EXPECT_EQ(products, 1);
}

TEST_F(Postponing, AProductRunsBeforeItsLargeInputChanges) {
    const Array early = multiply();
    square(weights);
    nd::check(nd_synchronize());
    const Array late = multiply();
    square(weights);
    square(rows);
    nd::check(nd_synchronize());
    EXPECT_EQ(products, 2);
    EXPECT_EQ(early.values(), all(2 * 3));
    EXPECT_EQ(late.values(), all(2 * 9));
}

TEST_F(Postponing, AProductWhoseInputsStayRunsAtOnce) {
    square(weights);
    const Array product = multiply();
    nd::check(nd_synchronize());
    EXPECT_EQ(products, 1);
}

TEST_F(Postponing, TheCopyGoesWithTheProduct) {
    const size_t before = nd_memory_in_use(ND_CPU);
    Array product = multiply();
    square(weights);
    nd::check(nd_synchronize());
    EXPECT_EQ(nd_memory_in_use(ND_CPU), before + (WIDTH * WIDTH * sizeof(float)));
    product = Array();
    EXPECT_EQ(nd_memory_in_use(ND_CPU), before);
}

} // namespace
