// Holds the integer formulas to exact arithmetic, on the values where C's operators trap or are
// undefined.
#include "tests/formulas/vectors.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

namespace {

__extension__ using Wide = __int128;

// `reference` is exact. Its result wraps to the type.
template <class T> void expect_on_edges(nd_formula formula, Wide (*reference)(Wide x, Wide y)) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> edges = {Limits::min(), Limits::min() + 1, Limits::max() - 1, Limits::max()};
    for (int value : {-7, -2, -1, 0, 1, 2, 3, 5, 6, 7, 31, 32, 63, 64}) {
        edges.push_back(static_cast<T>(value));
    }
    std::vector<std::vector<T>> inputs(2);
    std::vector<T> expected;
    for (T x : edges) {
        for (T y : edges) {
            inputs[0].push_back(x);
            inputs[1].push_back(y);
            expected.push_back(static_cast<T>(reference(x, y)));
        }
    }
    inputs.resize(nd_formulas[formula].arity);
    EXPECT_EQ(vectors::map(formula, inputs), expected) << nd_formulas[formula].name;
}

Wide size(Wide x) {
    return x < 0 ? -x : x;
}

Wide floor_quotient(Wide x, Wide y) {
    return y == 0 ? 0 : x / y - (x % y != 0 && (x < 0) != (y < 0));
}

Wide nearest_remainder(Wide x, Wide y) {
    if (y == 0) {
        return 0;
    }
    Wide quotient = floor_quotient(2 * x + size(y), 2 * size(y));
    Wide rest = x - quotient * size(y);
    return 2 * size(rest) == size(y) && quotient % 2 != 0 ? -rest : rest;
}

template <class T> class IntegerFormulas : public testing::Test {};
using Integers = testing::Types<int32_t, int64_t, uint64_t>;
TYPED_TEST_SUITE(IntegerFormulas, Integers, );

TYPED_TEST(IntegerFormulas, DivisionsNeverTrap) {
    auto expect = expect_on_edges<TypeParam>;
    expect(ND_F_DIVIDE, [](Wide x, Wide y) { return y == 0 ? 0 : x / y; });
    expect(ND_F_FMOD, [](Wide x, Wide y) { return y == 0 ? 0 : x % y; });
    expect(ND_F_FLOOR_DIVIDE, floor_quotient);
    expect(ND_F_FLOOR_MOD,
           [](Wide x, Wide y) { return y == 0 ? 0 : x - y * floor_quotient(x, y); });
    expect(ND_F_REMAINDER, nearest_remainder);
}

TYPED_TEST(IntegerFormulas, SignsWrap) {
    auto expect = expect_on_edges<TypeParam>;
    expect(ND_F_ABS, [](Wide x, Wide) { return size(x); });
    expect(ND_F_NEGATE, [](Wide x, Wide) { return -x; });
    expect(ND_F_SIGN, [](Wide x, Wide) { return x == 0 ? 0 : x / size(x); });
}

TYPED_TEST(IntegerFormulas, ShiftsTakeAnyCount) {
    using Bits = std::make_unsigned_t<TypeParam>;
    constexpr int width = std::numeric_limits<Bits>::digits;
    auto expect = expect_on_edges<TypeParam>;
    expect(ND_F_SHIFT_LEFT, [](Wide x, Wide y) { return y >= 0 && y < width ? x << y : 0; });
    expect(ND_F_SHIFT_RIGHT, [](Wide x, Wide y) { return x >> (y >= 0 && y < width ? y : width); });
    expect(ND_F_SHIFT_RIGHT_LOGICAL, [](Wide x, Wide y) -> Wide {
        return y >= 0 && y < width ? static_cast<Bits>(x) >> y : 0;
    });
    expect(ND_F_POPCOUNT, [](Wide x, Wide) -> Wide { return std::popcount(static_cast<Bits>(x)); });
}

TEST(IntegerPowers, AreExactOrTruncated) {
    std::vector<int64_t> bases = {3, -2, 0, 2, 2, -1, -1, 1, 0};
    std::vector<int64_t> exponents = {39, 63, 0, 64, -1, -3, INT64_MIN, -5, -1};
    std::vector<int64_t> powers = {4052555153018976267, INT64_MIN, 1, 0, 0, -1, 1, 1, 0};
    EXPECT_EQ(vectors::map<int64_t>(ND_F_POW, {bases, exponents}), powers);
}

} // namespace
