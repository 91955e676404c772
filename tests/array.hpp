// The public C API as the tests use it: arrays that free themselves, and errors as exceptions.
#ifndef ND_TESTS_ARRAY_HPP
#define ND_TESTS_ARRAY_HPP

#include "nd4c/nd4c.h"

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace nd {

using Shape = std::vector<int64_t>;

struct Error : std::runtime_error {
    nd_status status;
    explicit Error(nd_status failed) : std::runtime_error(nd_last_error()), status(failed) {
    }
};

void check(nd_status status);

// What the environment asks for, for a test that changes it to restore.
bool eager_by_default();

// Copies share one handle. An array made by default has none.
class Array {
  public:
    Array() = default;
    explicit Array(nd_array *handle) : handle_(handle, nd_array_free) {
    }

    static Array zeros(nd_dtype dtype, const Shape &shape, char order = 'c');
    // `values` are in c order, and are converted to `dtype`.
    static Array of(nd_dtype dtype, const Shape &shape, const std::vector<double> &values,
                    char order = 'c');
    static Array full(nd_dtype dtype, const Shape &shape, double value);

    [[nodiscard]] Array view(const Shape &shape, const Shape &strides, int64_t offset = 0) const;
    [[nodiscard]] Array cast(nd_dtype dtype) const;
    void assign(const Array &source) const;

    // The elements in c order.
    [[nodiscard]] std::vector<double> values() const;
    [[nodiscard]] std::vector<unsigned char> bytes() const;

    [[nodiscard]] Shape shape() const;
    [[nodiscard]] Shape strides() const;
    [[nodiscard]] nd_array *get() const {
        return handle_.get();
    }

  private:
    std::shared_ptr<nd_array> handle_;
};

struct Call {
    std::vector<Array> inputs{};
    std::vector<Array> outputs{};
    std::vector<int64_t> integers{};
    std::vector<double> reals{};
    std::vector<bool> flags{};
    std::vector<nd_dtype> dtypes{};
    nd_random *random = nullptr;
};

// These give the outputs: those of the call, or else new ones.
std::vector<Array> run(const nd_op *op, const Call &call);
std::vector<Array> run(const std::string &name, const Call &call);
// One of ND4J's numbered ops.
Array run(const std::string &kind, int number, const Call &call);

// The message of the error that `action` throws, or "no error".
template <typename Action> std::string error_of(Action action) {
    try {
        action();
    } catch (const Error &error) {
        return error.what();
    }
    return "no error";
}

} // namespace nd

#endif
