// argmax and argmin against a plain search, in each way that the CPU walks their lines.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace {

using nd::Array;
using nd::Shape;

// For values of shape [outer, size, inner], along size.
std::vector<double> first_extremes(const std::vector<double> &values, const Shape &shape,
                                   double sign) {
    std::vector<double> places;
    for (int64_t line = 0; line < shape[0] * shape[2]; line++) {
        const double *first = &values[line / shape[2] * shape[1] * shape[2] + line % shape[2]];
        int64_t best = 0;
        for (int64_t place = 1; place < shape[1]; place++) {
            double leader = sign * first[best * shape[2]];
            double value = sign * first[place * shape[2]];
            best = !std::isnan(leader) && (std::isnan(value) || value > leader) ? place : best;
        }
        places.push_back(static_cast<double>(best));
    }
    return places;
}

void expect_first_extremes(nd_dtype dtype, const Shape &shape, const std::vector<double> &values) {
    for (char order : {'c', 'f'}) {
        nd::Call call = {.inputs = {Array::of(dtype, shape, values, order)}, .integers = {1}};
        SCOPED_TRACE(testing::PrintToString(shape) + order + nd_dtype_name(dtype));
        EXPECT_EQ(nd::run("argmax", call)[0].values(), first_extremes(values, shape, 1));
        EXPECT_EQ(nd::run("argmin", call)[0].values(), first_extremes(values, shape, -1));
    }
}

TEST(Extremes, AreTheFirstNanOrElseTheFirstOfEquals) {
    const std::vector<Shape> shapes = {{1, 100'003, 1}, {1, 70'001, 2}, {5, 2'500, 1},
                                       {2'100, 7, 1},   {3, 50, 1'100}, {40, 33, 3},
                                       {2, 1, 5}};
    for (const Shape &shape : shapes) {
        std::mt19937_64 random(shape[1]);
        std::vector<double> values(shape[0] * shape[1] * shape[2]);
        for (double &value : values) {
            value = static_cast<double>(random() % (shape[1] / 3 + 2));
        }
        for (nd_dtype dtype : {ND_INT32, ND_INT64, ND_UINT64, ND_FLOAT32, ND_FLOAT64}) {
            expect_first_extremes(dtype, shape, values);
        }
        for (double &value : values) {
            value = random() % (shape[1] / 2 + 2) == 0 ? NAN : value;
        }
        expect_first_extremes(ND_FLOAT32, shape, values);
        expect_first_extremes(ND_FLOAT64, shape, std::vector<double>(values.size(), -HUGE_VAL));
    }
}

} // namespace
