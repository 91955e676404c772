// Arrays of utf8 through the C API: the packed form, views, and the ops that must refuse them.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <set>
#include <thread>

namespace {

using nd::Array;

std::string packed(const std::vector<int64_t> &offsets, const std::string &text) {
    return std::string(reinterpret_cast<const char *>(offsets.data()),
                       offsets.size() * sizeof(int64_t)) +
           text;
}

void write(const Array &array, const std::string &bytes) {
    nd::check(nd_array_write(array.get(), bytes.data(), bytes.size()));
}

std::string read(const Array &array) {
    size_t size = 0;
    nd::check(nd_array_bytes(array.get(), &size));
    std::string bytes(size, '?');
    nd::check(nd_array_read(array.get(), bytes.data(), size));
    return bytes;
}

TEST(Strings, StartEmptyAndKeepAnyBytes) {
    Array array = Array::zeros(ND_UTF8, {2});
    EXPECT_EQ(read(array), packed({0, 0, 0}, ""));
    std::string bytes = packed({0, 3, 5}, std::string("a\0b\xc3\xa9", 5));
    write(array, bytes);
    EXPECT_EQ(read(array), bytes);
}

TEST(Strings, AViewWritesThrough) {
    Array array = Array::zeros(ND_UTF8, {3});
    write(array, packed({0, 1, 2, 3}, "abc"));
    write(array.view({2}, {-2}, 2), packed({0, 4, 4}, "long"));
    EXPECT_EQ(read(array), packed({0, 0, 1, 5}, "blong"));
}

TEST(Strings, DamagedOffsetsAreRefusedAndChangeNothing) {
    Array array = Array::zeros(ND_UTF8, {2});
    std::string good = packed({0, 1, 2}, "ab");
    write(array, good);
    using limits = std::numeric_limits<int64_t>;
    for (const std::vector<int64_t> &offsets : std::vector<std::vector<int64_t>>{
             {0, 1, 3}, {-1, 1, 2}, {0, 2, 1}, {0, limits::max(), 2}, {0, 1, limits::min()}, {0}}) {
        EXPECT_NE(nd::error_of([&] { write(array, packed(offsets, "xy")); }).find("offset"),
                  std::string::npos);
    }
    EXPECT_EQ(read(array), good);
    EXPECT_EQ(nd_array_read(array.get(), good.data(), good.size() - 1), ND_INVALID_ARGUMENT);
}

TEST(Strings, CanBeReadWhileAnotherThreadWrites) {
    Array array = Array::zeros(ND_UTF8, {1});
    const std::set<std::string> values = {packed({0, 1}, "a"),
                                          packed({0, 99}, std::string(99, 'b'))};
    write(array, *values.begin());
    std::jthread writer([&] {
        for (int round = 0; round < 2000; round++) {
            write(array, round % 2 == 0 ? *values.begin() : *values.rbegin());
        }
    });
    for (int round = 0; round < 2000; round++) {
        ASSERT_TRUE(values.contains(read(nd::run("identity", {.inputs = {array}})[0])));
    }
}

// Whatever an op does with strings, it never makes floats or bools of them.
TEST(Strings, NoOpTakesThemForNumbers) {
    Array strings = Array::zeros(ND_UTF8, {2, 2});
    for (int index = 0; index < nd_op_count(); index++) {
        nd_op_description op = nd_op_describe(nd_op_at(index));
        nd::Call call{.inputs = std::vector<Array>(std::max(op.min_inputs, 1), strings),
                      .integers = std::vector<int64_t>(op.min_integers, 1),
                      .reals = std::vector<double>(op.min_reals, 1)};
        std::vector<Array> results;
        nd::error_of([&] { results = nd::run(nd_op_at(index), call); });
        for (const Array &result : results) {
            EXPECT_TRUE(
                std::set({ND_UTF8, ND_INT32, ND_INT64}).contains(nd_array_dtype(result.get())))
                << op.name;
        }
    }
}

TEST(Strings, ArePrinted) {
    Array message = Array::zeros(ND_UTF8, {});
    write(message, packed({0, 2}, "%s"));
    Array numbers = Array::of(ND_FLOAT32, {2, 2}, {1, 2.5, 3, 4}, 'f');
    testing::internal::CaptureStdout();
    nd::run("print_variable", {.inputs = {numbers, message}});
    nd::run("print_variable", {.inputs = {message}});
    nd::run("print_affinity", {.inputs = {message}});
    EXPECT_EQ(testing::internal::GetCapturedStdout(),
              "%s: [[1, 2.5], [3, 4]]\n\"%s\"\nutf8 []: on cpu\n");
}

} // namespace
