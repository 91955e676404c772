// Results that are written piece by piece go straight into the caller's output, unless that would
// change what a later piece reads.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace {

using nd::Array;
using Values = std::vector<double>;

Values counting(size_t count) {
    Values values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

TEST(Pieces, TakeNoMemoryBesideTheOutput) {
    constexpr int64_t SIDE = 512;
    nd_device device = ND_CPU;
    nd::check(nd_get_device(&device));
    Array left = Array::full(ND_FLOAT32, {SIDE, SIDE}, 1);
    Array right = Array::full(ND_FLOAT32, {SIDE, SIDE}, 2);
    Array whole = Array::of(ND_FLOAT32, {SIDE, 2 * SIDE}, Values(2 * SIDE * SIDE, 9), 'f');
    nd::run("reverse", {.inputs = {whole}, .outputs = {whole}, .integers = {0}});
    nd::check(nd_synchronize());

    Values values;
    nd_set_memory_limit(device, nd_memory_in_use(device) + SIDE * SIDE);
    std::string error = nd::error_of([&] {
        nd::run("concat", {.inputs = {left, right}, .outputs = {whole}, .integers = {1}});
        values = whole.view({2}, {SIDE * SIDE}).values();
    });
    nd_set_memory_limit(device, 0);
    EXPECT_EQ(error, "no error");
    EXPECT_EQ(values, (Values{1, 2}));
}

TEST(Pieces, MayComeFromTheOutput) {
    Array whole = Array::of(ND_INT32, {4}, counting(4));
    Array front = whole.view({2}, {1});
    Array back = whole.view({2}, {1}, 2);
    nd::run("concat", {.inputs = {back, front}, .outputs = {whole}, .integers = {0}});
    EXPECT_EQ(whole.values(), (Values{2, 3, 0, 1}));
    nd::run("split", {.inputs = {whole}, .outputs = {back, front}, .integers = {2}});
    EXPECT_EQ(whole.values(), counting(4));
}

TEST(Pieces, MayBeThousands) {
    constexpr int64_t COUNT = 4000;
    Array whole = Array::of(ND_INT32, {COUNT, 2}, counting(2 * COUNT));
    std::vector<Array> rows = nd::run("unstack", {.inputs = {whole}, .integers = {0}});
    ASSERT_EQ(rows.size(), COUNT);
    Array joined = Array::zeros(ND_INT32, {2 * COUNT});
    nd::run("concat", {.inputs = rows, .outputs = {joined}, .integers = {0}});
    EXPECT_EQ(joined.values(), counting(2 * COUNT));
}

} // namespace
