// Holds scans, sorts, scatters and compaction against plain loops, on the CPU and on a GPU, at
// sizes on both sides of each limit of a walk.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <random>

namespace {

using nd::Array;
using nd::Shape;
using Values = std::vector<double>;

class Families : public testing::TestWithParam<const char *> {
  protected:
    std::mt19937_64 random;
    int threads = nd_get_threads();

    void SetUp() override {
        if (nd_set_thread_device(GetParam()) != ND_OK) {
            GTEST_SKIP() << nd_last_error();
        }
        nd_set_threads(std::max(threads, 2));
    }

    void TearDown() override {
        nd_set_thread_device(nullptr);
        nd_set_threads(threads);
    }

    Values integers(int64_t count, int64_t least, int64_t most) {
        Values values(count);
        for (double &value : values) {
            value = double(least + int64_t(random() % uint64_t(most - least + 1)));
        }
        return values;
    }

    // Any bits for integers that a double holds; for floats, with ties and every special value.
    Array anything(nd_dtype dtype, const Shape &shape) {
        bool real = dtype >= ND_FLOAT16;
        int64_t most = dtype == ND_BOOL ? 1 : int64_t(1) << (real ? 14 : 50);
        Values values = integers(shape[0] * shape[1], dtype == ND_UINT64 ? 0 : -most, most);
        const double nan = std::nan("");
        const double specials[] = {nan, -nan, HUGE_VAL, -HUGE_VAL, 0.0, -0.0, 1e-40, 0.1};
        for (size_t i = 0; real && i < values.size(); i++) {
            values[i] = random() % 8 == 0 ? specials[random() % 8] : values[i] / 7;
        }
        return Array::of(real ? ND_FLOAT64 : ND_INT64, shape, values).cast(dtype);
    }
};

INSTANTIATE_TEST_SUITE_P(Cpu, Families, testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, Families, testing::Values("cuda"));

testing::AssertionResult holds(const Array &array, const Values &expected) {
    Values got = array.values();
    if (got.size() != expected.size()) {
        return testing::AssertionFailure() << got.size() << " elements, not " << expected.size();
    }
    auto [wrong, right] = std::ranges::mismatch(
        got, expected, [](double x, double y) { return x == y || (x != x && y != y); });
    if (wrong != got.end()) {
        return testing::AssertionFailure()
               << "element " << wrong - got.begin() << " is " << *wrong << ", not " << *right;
    }
    return testing::AssertionSuccess();
}

std::string describe(nd_dtype dtype, const Shape &shape) {
    return nd_dtype_name(dtype) + testing::PrintToString(shape);
}

// Along the middle axis of three.
Values scanned(const Values &x, const Shape &shape, bool product, bool exclusive, bool reverse) {
    Values result(x.size());
    for (int64_t lane = 0; lane < shape[0] * shape[2]; lane++) {
        double total = product ? 1 : 0;
        for (int64_t step = 0; step < shape[1]; step++) {
            int64_t position = reverse ? shape[1] - 1 - step : step;
            int64_t at = (lane / shape[2] * shape[1] + position) * shape[2] + lane % shape[2];
            double next = product ? total * x[at] : total + x[at];
            result[at] = exclusive ? total : next;
            total = next;
        }
    }
    return result;
}

TEST_P(Families, ScansMatchALoop) {
    const Shape shapes[] = {{1, 1, 1},     {3, 31, 1},    {5, 32, 1},      {7, 33, 1},
                            {2, 1025, 1},  {1, 70001, 1}, {1, 1100003, 1}, {5000, 40, 1},
                            {2, 40001, 3}, {3, 300, 513}, {1, 3, 140001},  {2, 9001, 16},
                            {2, 257, 47},  {1, 700, 4100}};
    const nd_dtype dtypes[] = {ND_FLOAT32, ND_INT32, ND_FLOAT64, ND_INT64, ND_INT16};
    int round = 0;
    for (const Shape &shape : shapes) {
        for (int mode = 0; mode < 4; mode++, round++) {
            nd_dtype dtype = dtypes[round % 5];
            bool product = round % 3 == 0;
            SCOPED_TRACE(describe(dtype, shape) + " in round " + std::to_string(round));
            Values x = integers(shape[0] * shape[1] * shape[2], product ? 0 : -3, product ? 1 : 3);
            if (product) {
                std::ranges::replace(x, 0, -1);
            }
            Array input = Array::of(dtype, shape, x, round % 7 == 0 ? 'f' : 'c');
            Array totals = nd::run(product ? "cumprod" : "cumsum",
                                   {.inputs = {input}, .integers = {mode / 2, mode % 2, 1}})[0];
            EXPECT_TRUE(holds(totals, scanned(x, shape, product, mode / 2, mode % 2)));
        }
    }
}

TEST_P(Families, ScansOfNarrowFloatsRoundEachTotalOnce) {
    for (nd_dtype dtype : {ND_FLOAT16, ND_BFLOAT16}) {
        for (const Shape &shape : {Shape{3, 5001, 1}, Shape{2, 1100, 40}, Shape{2, 900, 3}}) {
            Values x = integers(shape[0] * shape[1] * shape[2], -1, 9);
            bool reverse = dtype == ND_FLOAT16;
            Array totals = nd::run(
                "cumsum", {.inputs = {Array::of(dtype, shape, x)}, .integers = {0, reverse, 1}})[0];
            EXPECT_TRUE(
                holds(totals,
                      Array::of(dtype, shape, scanned(x, shape, false, false, reverse)).values()));
        }
    }
}

TEST_P(Families, LongSumsOfFloatsStayAccurate) {
    constexpr int64_t count = 3000000;
    Array tenths = Array::full(ND_FLOAT32, {count}, 0.1);
    const double exact = float(count * double(0.1F));
    EXPECT_EQ(nd::run("cumsum", {.inputs = {tenths}, .integers = {0, 0}})[0].values().back(),
              exact);
    Array ids = Array::zeros(ND_INT32, {count});
    EXPECT_TRUE(holds(nd::run("segment_sum", {.inputs = {tenths, ids}})[0], {exact}));
}

TEST_P(Families, AProductStaysZeroWhereLaterFactorsOverflow) {
    Values x(200000);
    std::iota(x.begin(), x.end(), 0);
    Array factors = Array::of(ND_FLOAT32, {200000}, x);
    Array ids = Array::zeros(ND_INT32, {200000});
    EXPECT_TRUE(
        holds(nd::run("cumprod", {.inputs = {factors}, .integers = {0, 0}})[0], Values(200000)));
    EXPECT_TRUE(holds(nd::run("segment_prod", {.inputs = {factors, ids}})[0], {0}));
}

struct Sorted {
    Values values;
    Values indices;
};

// The first `keep` of each row.
Sorted sorted(const Values &x, int64_t length, int64_t keep, bool descending, bool nanFirst) {
    Sorted result;
    std::vector<int64_t> order(length);
    for (const double *row = x.data(); row < x.data() + x.size(); row += length) {
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.data(), order.data() + length, [&](int64_t i, int64_t j) {
            if (row[i] != row[i] || row[j] != row[j]) {
                return nanFirst ? row[j] == row[j] : row[i] == row[i];
            }
            return descending ? row[i] > row[j] : row[i] < row[j];
        });
        for (int64_t place = 0; place < keep; place++) {
            result.values.push_back(row[order[place]]);
            result.indices.push_back(double(order[place]));
        }
    }
    return result;
}

TEST_P(Families, SortsMatchAStableSort) {
    const Shape shapes[] = {{1, 1},   {70, 7},  {3, 64},   {3, 65},   {2, 129},
                            {2, 512}, {5, 513}, {3, 2049}, {2, 8192}, {1, 8193}};
    for (int each = 0; each < ND_DTYPE_COUNT; each++) {
        auto dtype = nd_dtype(each);
        std::vector<Shape> chosen(std::begin(shapes), std::end(shapes));
        if (dtype == ND_INT8 || dtype == ND_INT64 || dtype == ND_FLOAT32) {
            chosen.push_back({1, 140001});
        }
        for (const Shape &shape : chosen) {
            SCOPED_TRACE(describe(dtype, shape));
            Array x = anything(dtype, shape);
            bool descending = random() % 2 == 0;
            Sorted expected = sorted(x.values(), shape[1], shape[1], descending, false);
            auto both =
                nd::run("sort", {.inputs = {x}, .integers = {1}, .flags = {descending, true}});
            EXPECT_TRUE(holds(both[0], expected.values));
            EXPECT_TRUE(holds(both[1], expected.indices));
            auto alone = nd::run("sort", {.inputs = {x}, .integers = {1}, .flags = {descending}});
            EXPECT_TRUE(alone[0].bytes() == both[0].bytes());
        }
    }
}

TEST_P(Families, TopKMatchesAStableSort) {
    for (int64_t k : {2, 64, 65, 1500}) {
        SCOPED_TRACE(k);
        Array x = anything(k % 2 == 0 ? ND_INT16 : ND_FLOAT32, {3, 1500});
        Sorted expected = sorted(x.values(), 1500, k, true, true);
        auto top = nd::run("top_k", {.inputs = {x}, .integers = {k}});
        EXPECT_TRUE(holds(top[0], expected.values));
        EXPECT_TRUE(holds(top[1], expected.indices));
    }
}

TEST_P(Families, ScattersMatchALoop) {
    const std::map<std::string, std::function<double(double, double)>> combiners = {
        {"scatter_upd", [](double, double update) { return update; }},
        {"scatter_add", std::plus<>()},
        {"scatter_sub", std::minus<>()},
        {"scatter_mul", std::multiplies<>()},
        {"scatter_div", std::divides<>()},
        {"scatter_max", [](double x, double y) { return std::max(x, y); }},
        {"scatter_min", [](double x, double y) { return std::min(x, y); }}};
    // The rows of the target, their width, and the number of updates.
    const Shape sizes[] = {{1, 1, 1},        {5, 3, 9},       {1, 1, 512},   {3, 2, 5001},
                           {70001, 1, 3000}, {300, 33, 2000}, {3, 1027, 700}};
    const nd_dtype dtypes[] = {ND_FLOAT32, ND_INT32, ND_FLOAT64, ND_INT64, ND_INT16, ND_FLOAT32};
    int round = 0;
    for (const auto &[name, combine] : combiners) {
        for (const Shape &size : sizes) {
            nd_dtype dtype = dtypes[round++ % 6];
            SCOPED_TRACE(name + " " + describe(dtype, size));
            int64_t width = size[1];
            bool scales = name == "scatter_mul" || name == "scatter_div";
            Values target = integers(size[0] * width, -9, 9);
            Values rows = integers(size[2], 0, size[0] - 1);
            Values updates = integers(size[2] * width, scales ? 0 : -99, scales ? 1 : 99);
            std::ranges::replace(updates, 0, -1);
            Array x = Array::of(dtype, {size[0], width}, target, round % 4 == 0 ? 'f' : 'c');
            nd::run(name, {.inputs = {x, Array::of(ND_INT32, {size[2]}, rows),
                                      Array::of(dtype, {size[2], width}, updates)},
                           .outputs = {x}});
            for (int64_t i = 0; i < size[2] * width; i++) {
                double &element = target[int64_t(rows[i / width]) * width + i % width];
                element = combine(element, updates[i]);
            }
            EXPECT_TRUE(holds(x, target));
        }
    }
}

TEST_P(Families, GathersMatchALoop) {
    for (int64_t width : {1, 7, 8, 300}) {
        for (nd_dtype dtype : {ND_INT8, ND_FLOAT16, ND_FLOAT64}) {
            SCOPED_TRACE(describe(dtype, {width}));
            Values table = integers(width * 3 * 50, -99, 99);
            Values rows = integers(777, -50, 49);
            Values expected;
            for (int64_t outer = 0; outer < 3; outer++) {
                for (double row : rows) {
                    auto start = table.begin() + (outer * 50 + (int64_t(row) + 50) % 50) * width;
                    expected.insert(expected.end(), start, start + width);
                }
            }
            nd::Call call = {.inputs = {Array::of(dtype, {3, 50, width}, table),
                                        Array::of(ND_INT32, {7, 111}, rows)},
                             .integers = {1}};
            EXPECT_TRUE(holds(nd::run("gather", call)[0], expected));
        }
    }
}

TEST_P(Families, AScatterRepeatsItsBits) {
    Values updates = integers(50000, -1000000, 1000000);
    std::ranges::for_each(updates, [](double &update) { update /= 997; });
    nd::Call call = {.inputs = {Array::zeros(ND_FLOAT32, {3, 10}),
                                Array::of(ND_INT64, {5000}, integers(5000, 0, 2)),
                                Array::of(ND_FLOAT32, {5000, 10}, updates)}};
    auto first = nd::run("scatter_add", call)[0].bytes();
    nd_set_threads(1);
    EXPECT_EQ(nd::run("scatter_add", call)[0].bytes(), first);
}

TEST_P(Families, ABadIndexIsRefusedBeforeAnythingIsWritten) {
    for (int64_t count : {3, 10000}) {
        for (double bad : {-1.0, 4.0, 1e8}) {
            Values rows = integers(count, 0, 3);
            rows.back() = bad;
            Array x = Array::zeros(ND_FLOAT32, {4});
            nd::Call call = {.inputs = {x, Array::of(ND_INT32, {count}, rows),
                                        Array::full(ND_FLOAT32, {count}, 1)},
                             .outputs = {x}};
            EXPECT_EQ(nd::error_of([&] { nd::run("scatter_add", call); }),
                      "scatter_add: indices hold " + std::to_string(int64_t(bad)) +
                          ", expected values from 0 to 3");
            EXPECT_TRUE(holds(x, {0, 0, 0, 0}));
        }
    }
}

TEST_P(Families, CompactionFindsEveryTrueElement) {
    for (int64_t count : {2, 33, 1025, 300001}) {
        Values marks = integers(count, 0, 1);
        marks[1] = 1;
        Values expected;
        for (int64_t i = 0; i < count; i++) {
            expected.insert(expected.end(), size_t(marks[i]), double(i));
        }
        EXPECT_TRUE(
            holds(nd::run("Where", {.inputs = {Array::of(ND_BOOL, {count}, marks)}})[0], expected));
    }
}

TEST_P(Families, UniqueKeepsTheOrderOfFirstOccurrence) {
    constexpr int64_t count = 70001;
    Values x = integers(count, -9000, 9000);
    std::map<double, double> numbers;
    Values values;
    Values indices;
    Values counts;
    for (double value : x) {
        if (numbers.emplace(value, values.size()).second) {
            values.push_back(value);
            counts.push_back(0);
        }
        indices.push_back(numbers[value]);
        counts[size_t(indices.back())]++;
    }
    auto found = nd::run("unique_with_counts", {.inputs = {Array::of(ND_INT32, {count}, x)}});
    EXPECT_TRUE(holds(found[0], values));
    EXPECT_TRUE(holds(found[1], indices));
    EXPECT_TRUE(holds(found[2], counts));
}

} // namespace
