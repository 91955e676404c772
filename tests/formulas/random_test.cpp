// The generator and the distributions. The exact values are stock ND4J's, from the state (119, 5).
#include "tests/formulas/vectors.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace {

const nd_random seeded = {119, 5};

std::vector<float> draw(int number, const std::vector<double> &reals, size_t count,
                        nd_random *random, const std::vector<std::vector<float>> &inputs = {}) {
    nd_arguments arguments = {
        .reals = reals.data(), .real_count = static_cast<int>(reals.size()), .random = random};
    return vectors::run(vectors::numbered("random", number), inputs, count, arguments);
}

TEST(Random, SingleDrawsAreStocks) {
    EXPECT_EQ(nd_random_float(&seeded, 0), 0.873649001121521F);
    EXPECT_EQ(nd_random_double(&seeded, 1), 0.7397912740707397);
}

TEST(Random, AnOpDrawsWhatTheHostDoes) {
    nd_random random = {0xfedcba9876543210U, 0x8123456789abcdefU};
    std::vector<float> expected(5000);
    for (size_t i = 0; i < expected.size(); i++) {
        expected[i] = nd_random_float(&random, i);
    }
    EXPECT_EQ(draw(0, {0, 1}, expected.size(), &random), expected);
}

TEST(Random, AnOpMovesTheStateAsStockDoes) {
    nd_random random = seeded;
    draw(6, {0, 1}, 6, &random);
    EXPECT_EQ(random.root, seeded.root);
    EXPECT_EQ(random.node, 175925260825836U);
}

TEST(Random, ARefusedOpLeavesTheState) {
    nd_random random = seeded;
    EXPECT_THROW(draw(8, {-1, 0.5}, 6, &random), std::runtime_error);
    EXPECT_EQ(random.node, seeded.node);
}

TEST(Random, ChoiceTakesTheFirstTotalThatReachesEachDraw) {
    const size_t count = 37;
    std::vector<float> values;
    std::vector<float> chances;
    std::vector<float> totals;
    for (size_t i = 0; i < count; i++) {
        values.push_back(static_cast<float>(i));
        chances.push_back(i % 9 == 0 ? 0 : 1.0F / 32);
        totals.push_back(chances[i] + (i > 0 ? totals[i - 1] : 0));
    }
    std::vector<float> expected(2000);
    for (size_t i = 0; i < expected.size(); i++) {
        auto found = std::lower_bound(totals.begin(), totals.end(), nd_random_float(&seeded, i));
        expected[i] = values[found - totals.begin()];
    }
    nd_random random = seeded;
    EXPECT_EQ(draw(5, {}, expected.size(), &random, {values, chances}), expected);
}

} // namespace
