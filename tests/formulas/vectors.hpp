// Runs ops on vectors through the public API.
#ifndef ND_TESTS_FORMULAS_VECTORS_HPP
#define ND_TESTS_FORMULAS_VECTORS_HPP

#include "nd4c/nd4c.h"

#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

extern "C" {
#include "loops/formula.h"
extern const nd_op formula_op;
}

namespace vectors {

using Array = std::unique_ptr<nd_array, decltype(&nd_array_free)>;

inline void check(nd_status status) {
    if (status != ND_OK) {
        throw std::runtime_error(nd_last_error());
    }
}

template <class T> constexpr nd_dtype dtype_of() {
    if (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? ND_FLOAT32 : ND_FLOAT64;
    }
    if (std::is_unsigned_v<T>) {
        return ND_UINT64;
    }
    return sizeof(T) == 4 ? ND_INT32 : ND_INT64;
}

template <class T> Array to_array(const std::vector<T> &values) {
    auto count = static_cast<int64_t>(values.size());
    nd_array *made = nullptr;
    check(nd_array_create(dtype_of<T>(), 1, &count, 'c', &made));
    Array array(made, nd_array_free);
    check(nd_array_write(made, values.data(), values.size() * sizeof(T)));
    return array;
}

// Fills a z of `count` elements. `arguments` brings everything but the arrays.
template <class T>
std::vector<T> run(const nd_op *op, const std::vector<std::vector<T>> &inputs, size_t count,
                   nd_arguments arguments = {}) {
    std::vector<Array> owners;
    std::vector<const nd_array *> arrays;
    arrays.reserve(inputs.size());
    for (const auto &input : inputs) {
        arrays.push_back(owners.emplace_back(to_array(input)).get());
    }
    std::vector<T> result(count);
    Array z = to_array(result);
    const nd_array *output = z.get();
    arguments.inputs = arrays.data();
    arguments.input_count = static_cast<int>(arrays.size());
    arguments.outputs = &output;
    arguments.output_count = 1;
    check(nd_op_run(op, &arguments, nullptr));
    check(nd_array_read(output, result.data(), count * sizeof(T)));
    return result;
}

template <class T>
std::vector<T> map(nd_formula formula, const std::vector<std::vector<T>> &inputs) {
    int64_t number = formula;
    return run(&formula_op, inputs, inputs[0].size(), {.integers = &number, .integer_count = 1});
}

inline const nd_op *numbered(const char *kind, int number) {
    const nd_op *op = nullptr;
    check(nd_op_find_numbered(kind, number, &op));
    return op;
}

} // namespace vectors

#endif
