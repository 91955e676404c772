// Holds large float32 products, which may run on tensor cores, to the error of strict ones.
#include "tests/array.hpp"
#include "tests/cuda/on_gpu.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace {

using nd::Array;
using Element = std::function<float(int64_t line)>;

constexpr int64_t DRAWN_LINES = 160;
constexpr int64_t rows = 4099;
constexpr int64_t columns = 4096;

class GpuProducts : public OnGpu, public testing::WithParamInterface<int64_t> {
  protected:
    nd_precision precision = nd_get_precision();
    int64_t depth = GetParam();

    ~GpuProducts() override {
        nd_set_precision(precision);
        nd_set_thread_device(nullptr);
    }

    float uniform(float least) {
        return std::uniform_real_distribution<float>(least, 1)(random);
    }

    // [lines, depth], in either order.
    Array factor(int64_t lines, const Element &element) {
        std::vector<float> values(lines * depth);
        for (int64_t line = 0; line < lines; line++) {
            auto first = values.begin() + line * depth;
            if (line < DRAWN_LINES) {
                std::generate_n(first, depth, [&] { return element(line); });
            } else { // an earlier line, turned round
                auto earlier = first - DRAWN_LINES * depth;
                std::rotate_copy(earlier, earlier + between(1, depth - 1), earlier + depth, first);
            }
        }
        Array array = Array::zeros(ND_FLOAT32, {lines, depth}, oneIn(2) ? 'c' : 'f');
        nd::check(nd_array_write(array.get(), values.data(), values.size() * sizeof(float)));
        return array;
    }

    static std::vector<double> multiply(nd_precision chosen, const Array &left,
                                        const Array &right) {
        nd_set_precision(chosen);
        return nd::run("matmul", {.inputs = {left, right}, .integers = {0, 1}})[0].values();
    }

    // The largest of the rows' errors, each relative to its row's norm.
    static double errorOf(const std::vector<double> &product, const std::vector<double> &exact) {
        double largest = 0;
        for (int64_t row = 0; row < rows; row++) {
            double error = 0;
            double norm = 0;
            for (int64_t at = row * columns; at < (row + 1) * columns; at++) {
                if (std::isfinite(exact[at])) {
                    error += (product[at] - exact[at]) * (product[at] - exact[at]);
                    norm += exact[at] * exact[at];
                } else if (product[at] != exact[at] &&
                           !(std::isnan(product[at]) && std::isnan(exact[at]))) {
                    return INFINITY;
                }
            }
            double share = error == 0 ? 0 : std::sqrt(error / norm);
            largest = std::max(largest, std::isnan(share) ? INFINITY : share);
        }
        return largest;
    }

    void expectNearlyAsExact(const Element &ofLeft, const Element &ofRight) {
        nd::check(nd_set_thread_device("cuda"));
        Array left = factor(rows, ofLeft);
        Array right = factor(columns, ofRight);
        auto exact = multiply(ND_PRECISION_STRICT, left.cast(ND_FLOAT64), right.cast(ND_FLOAT64));
        double strict = errorOf(multiply(ND_PRECISION_STRICT, left, right), exact);
        double usual = errorOf(multiply(ND_PRECISION_DEFAULT, left, right), exact);
        std::cout << "Error " << usual << ", and " << strict << " when strict\n";
        EXPECT_LT(strict, 1e-5);
        EXPECT_LE(usual, 3 * strict);
    }
};

TEST_P(GpuProducts, OfEitherSign) {
    Element any = [&](int64_t) { return uniform(-1); };
    expectNearlyAsExact(any, any);
}

// Truncated sums then err all one way.
TEST_P(GpuProducts, OfOneSign) {
    Element positive = [&](int64_t) { return uniform(0); };
    expectNearlyAsExact(positive, positive);
}

TEST_P(GpuProducts, OfWideRanges) {
    expectNearlyAsExact([&](int64_t line) { return std::ldexp(uniform(-1), int(line) - 126); },
                        [&](int64_t) { return std::ldexp(uniform(-1), int(between(40, 80))); });
}

TEST_P(GpuProducts, OfInfinitiesAndNans) {
    Element rare = [&](int64_t) {
        return oneIn(int(4 * depth)) ? pick<float>({INFINITY, -INFINITY, NAN, 0, 1e-44F})
                                     : uniform(-1);
    };
    expectNearlyAsExact(rare, rare);
}

INSTANTIATE_TEST_SUITE_P(Gpu, GpuProducts, testing::Values(2048, 4101, 8192));

} // namespace
