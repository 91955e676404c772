// Calls ops through the C API on arrays of doubles, for tests that hold them against plain loops.
#pragma once

#include "nd4c/nd4c.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace op_test {

using Sizes = std::vector<int64_t>;

inline int64_t product(const Sizes &sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies<>());
}

inline Sizes joined(Sizes first, const Sizes &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Elements in c order.
struct Tensor {
    Sizes shape;
    std::vector<double> values;
};

inline Tensor zeros(const Sizes &shape) {
    return {shape, std::vector<double>(product(shape))};
}

inline int64_t between(std::mt19937 &random, int64_t least, int64_t most) {
    return std::uniform_int_distribution<int64_t>(least, most)(random);
}

// Small integers, so that sums of products are exact and maxima often tie.
inline Tensor drawn(std::mt19937 &random, const Sizes &shape) {
    Tensor tensor = zeros(shape);
    std::ranges::generate(tensor.values, [&] { return between(random, -3, 3); });
    return tensor;
}

inline void check(nd_status status) {
    if (status != ND_OK) {
        throw std::runtime_error(nd_last_error());
    }
}

using Array = std::shared_ptr<nd_array>;

inline Array create(nd_dtype dtype, const Sizes &shape, char order) {
    nd_array *array = nullptr;
    check(nd_array_create(dtype, static_cast<int>(shape.size()), shape.data(), order, &array));
    return {array, nd_array_free};
}

// `dtype` is float32 or float64.
inline Array upload(const Tensor &tensor, nd_dtype dtype, char order) {
    Array array = create(dtype, tensor.shape, order);
    const std::vector<float> floats(tensor.values.begin(), tensor.values.end());
    const void *elements = tensor.values.data();
    check(nd_array_write(array.get(), dtype == ND_FLOAT32 ? floats.data() : elements,
                         floats.size() * nd_dtype_size(dtype)));
    return array;
}

inline Tensor download(const nd_array *array) {
    Tensor tensor = zeros({nd_array_shape(array), nd_array_shape(array) + nd_array_rank(array)});
    const size_t count = tensor.values.size();
    if (nd_array_dtype(array) == ND_FLOAT64) {
        check(nd_array_read(array, tensor.values.data(), count * sizeof(double)));
    } else {
        std::vector<float> floats(count);
        check(nd_array_read(array, floats.data(), count * sizeof(float)));
        tensor.values.assign(floats.begin(), floats.end());
    }
    return tensor;
}

// Runs an op in float32 and in float64, which take different kernels, and compares every output.
inline void expect_op(const std::string &name, const std::vector<Tensor> &inputs,
                      const Sizes &integers, const std::vector<Tensor> &expected,
                      char order = 'c') {
    const nd_op *op = nullptr;
    check(nd_op_find(name.c_str(), &op));
    for (const nd_dtype dtype : {ND_FLOAT32, ND_FLOAT64}) {
        SCOPED_TRACE(name + " in " + nd_dtype_name(dtype) + " of " +
                     testing::PrintToString(inputs[0].shape) + " with " +
                     testing::PrintToString(integers));
        std::vector<Array> arrays;
        std::vector<const nd_array *> pointers;
        pointers.reserve(inputs.size());
        for (const Tensor &input : inputs) {
            pointers.push_back(arrays.emplace_back(upload(input, dtype, order)).get());
        }
        const nd_arguments arguments = {.inputs = pointers.data(),
                                        .input_count = static_cast<int>(pointers.size()),
                                        .integers = integers.data(),
                                        .integer_count = static_cast<int>(integers.size())};
        nd_array_list results = {};
        ASSERT_EQ(nd_op_run(op, &arguments, &results), ND_OK) << nd_last_error();
        const std::unique_ptr<nd_array_list, void (*)(nd_array_list *)> owner(&results,
                                                                              nd_array_list_free);
        ASSERT_EQ(results.count, expected.size());
        for (int output = 0; output < results.count; output++) {
            const Tensor got = download(results.arrays[output]);
            ASSERT_EQ(got.shape, expected[output].shape) << "output " << output;
            for (size_t index = 0; index < got.values.size(); index++) {
                const double value = got.values[index];
                const double wanted = expected[output].values[index];
                ASSERT_TRUE(value == wanted || std::abs(value - wanted) < 1e-4 ||
                            (std::isnan(value) && std::isnan(wanted)))
                    << "output " << output << " at " << index << ": " << value << ", expected "
                    << wanted;
            }
        }
    }
}

} // namespace op_test
