// The public C API as the tests use it.
#include "tests/array.hpp"

#include <algorithm>

extern "C" {
#include "helpers/settings.h"
}

namespace nd {

void check(nd_status status) {
    if (status != ND_OK) {
        throw Error(status);
    }
}

static const bool started_eager = nd_is_eager();

bool eager_by_default() {
    return started_eager;
}

Array Array::zeros(nd_dtype dtype, const Shape &shape, char order) {
    nd_array *handle = nullptr;
    check(nd_array_create(dtype, static_cast<int>(shape.size()), shape.data(), order, &handle));
    return Array(handle);
}

Array Array::of(nd_dtype dtype, const Shape &shape, const std::vector<double> &values, char order) {
    Array wide = zeros(ND_FLOAT64, shape);
    check(nd_array_write(wide.get(), values.data(), values.size() * sizeof(double)));
    Array result = zeros(dtype, shape, order);
    result.assign(wide);
    return result;
}

Array Array::full(nd_dtype dtype, const Shape &shape, double value) {
    Array result = zeros(dtype, shape);
    result.assign(of(dtype, {}, {value}).view(shape, Shape(shape.size())));
    return result;
}

Array Array::view(const Shape &shape, const Shape &strides, int64_t offset) const {
    nd_array *handle = nullptr;
    check(nd_array_view(get(), static_cast<int>(shape.size()), shape.data(), strides.data(), offset,
                        &handle));
    return Array(handle);
}

Array Array::cast(nd_dtype dtype) const {
    Array result = zeros(dtype, shape());
    result.assign(*this);
    return result;
}

void Array::assign(const Array &source) const {
    run("transform_any", 0, {.inputs = {source}, .outputs = {*this}});
}

std::vector<double> Array::values() const {
    std::vector<double> result(static_cast<size_t>(nd_array_count(get())));
    Array wide = nd_array_dtype(get()) == ND_FLOAT64 ? *this : cast(ND_FLOAT64);
    check(nd_array_read(wide.get(), result.data(), result.size() * sizeof(double)));
    return result;
}

std::vector<unsigned char> Array::bytes() const {
    std::vector<unsigned char> result(static_cast<size_t>(nd_array_count(get())) *
                                      nd_dtype_size(nd_array_dtype(get())));
    check(nd_array_read(get(), result.data(), result.size()));
    return result;
}

Shape Array::shape() const {
    return {nd_array_shape(get()), nd_array_shape(get()) + nd_array_rank(get())};
}

Shape Array::strides() const {
    return {nd_array_strides(get()), nd_array_strides(get()) + nd_array_rank(get())};
}

static std::vector<const nd_array *> handles_of(const std::vector<Array> &arrays) {
    std::vector<const nd_array *> handles(arrays.size());
    std::transform(arrays.begin(), arrays.end(), handles.begin(),
                   [](const Array &array) { return array.get(); });
    return handles;
}

std::vector<Array> run(const nd_op *op, const Call &call) {
    std::vector<const nd_array *> inputs = handles_of(call.inputs);
    std::vector<const nd_array *> outputs = handles_of(call.outputs);
    auto flags = std::make_unique<bool[]>(call.flags.size());
    std::copy(call.flags.begin(), call.flags.end(), flags.get());
    nd_arguments arguments = {inputs.data(),        static_cast<int>(inputs.size()),
                              outputs.data(),       static_cast<int>(outputs.size()),
                              call.integers.data(), static_cast<int>(call.integers.size()),
                              call.reals.data(),    static_cast<int>(call.reals.size()),
                              flags.get(),          static_cast<int>(call.flags.size()),
                              call.dtypes.data(),   static_cast<int>(call.dtypes.size()),
                              call.random};
    nd_array_list list = {};
    check(nd_op_run(op, &arguments, &list));
    std::vector<Array> results = call.outputs;
    for (int i = 0; i < list.count; i++) {
        results.emplace_back(list.arrays[i]);
        list.arrays[i] = nullptr;
    }
    nd_array_list_free(&list);
    return results;
}

std::vector<Array> run(const std::string &name, const Call &call) {
    const nd_op *op = nullptr;
    check(nd_op_find(name.c_str(), &op));
    return run(op, call);
}

Array run(const std::string &kind, int number, const Call &call) {
    const nd_op *op = nullptr;
    check(nd_op_find_numbered(kind.c_str(), number, &op));
    return run(op, call).at(0);
}

} // namespace nd
