// Arrays that share a caller's memory, that pass through DLPack, and that are kept in files.
#include "array.hpp"

#include "nd4c/exchange.h"

#include <dlpack/dlpack.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <filesystem>

namespace {

using nd::Array;
using nd::error_of;
using nd::Shape;
using Values = std::vector<double>;

Array wrap(void *elements, const Shape &shape, const Shape &strides = {}) {
    nd_array *array = nullptr;
    nd::check(nd_array_wrap(elements, ND_FLOAT32, static_cast<int>(shape.size()), shape.data(),
                            strides.empty() ? nullptr : strides.data(), &array));
    return Array(array);
}

TEST(Exchange, WrappedMemoryIsCurrentBetweenCalls) {
    float memory[] = {1, 2, 3, 4};
    const Array x = wrap(memory, {2, 2});
    const Array twice = nd::run("add", {.inputs = {x, x}})[0];
    memory[0] = 10;
    EXPECT_EQ(twice.values(), (Values{2, 4, 6, 8}));
    nd::run("add", {.inputs = {x, twice}, .outputs = {x}});
    EXPECT_EQ(memory[0], 12);
    EXPECT_EQ(wrap(memory + 3, {2, 2}, {-1, -2}).values(), (Values{12, 6, 9, 12}));
}

TEST(Exchange, RefusesMemoryThatCannotBeWrapped) {
    float memory[2] = {};
    EXPECT_NE(error_of([&] { wrap(reinterpret_cast<char *>(memory) + 1, {1}); }).find("aligned"),
              std::string::npos);
    EXPECT_EQ(error_of([&] { wrap(memory, {2}, {INT64_MAX}); }),
              "the strides [9223372036854775807] reach too far for the shape [2]");
    EXPECT_EQ(wrap(nullptr, {0, 3}).shape(), (Shape{0, 3}));
}

TEST(Exchange, DataPointsAtAViewsFirstElement) {
    const Array x = Array::of(ND_INT32, {3}, {1, 2, 3});
    const Array sum = nd::run("add", {.inputs = {x, x}})[0];
    void *elements = nullptr;
    nd::check(nd_array_data(sum.view({2}, {1}, 1).get(), &elements));
    EXPECT_EQ(*static_cast<int32_t *>(elements), 4);
    *static_cast<int32_t *>(elements) = 9;
    EXPECT_EQ(sum.values(), (Values{2, 9, 6}));
}

TEST(Exchange, EveryTypePassesThroughDLPack) {
    // DLPack's codes: 0 is signed, 1 unsigned, 2 float, 4 bfloat and 6 bool.
    const int codes[ND_DTYPE_COUNT] = {6, 0, 1, 0, 1, 0, 1, 0, 1, 2, 4, 2, 2};
    for (int number = 0; number < ND_DTYPE_COUNT; number++) {
        const auto dtype = static_cast<nd_dtype>(number);
        DLManagedTensor *tensor = nullptr;
        nd::check(nd_array_to_dlpack(Array::of(dtype, {2, 2}, {1, 1, 0, 1}, 'f').get(), &tensor));
        EXPECT_EQ(tensor->dl_tensor.dtype.code, codes[number]);
        EXPECT_EQ(tensor->dl_tensor.strides[1], 2);
        nd_array *back = nullptr;
        nd::check(nd_array_from_dlpack(tensor, &back));
        EXPECT_EQ(nd_array_dtype(back), dtype);
        EXPECT_EQ(Array(back).values(), (Values{1, 1, 0, 1}));
    }
}

TEST(Exchange, ATensorIsDeletedOnceWithItsLastView) {
    float memory[] = {1, 2, 3};
    int64_t shape[] = {2};
    int deletions = 0;
    DLManagedTensor tensor = {
        {memory, {kDLCUDA, 0}, 1, {kDLFloat, 32, 4}, shape, nullptr, sizeof(float)},
        &deletions,
        [](DLManagedTensor *self) { ++*static_cast<int *>(self->manager_ctx); }};
    nd_array *array = nullptr;
    EXPECT_EQ(nd_array_from_dlpack(&tensor, &array), ND_UNAVAILABLE);
    tensor.dl_tensor.device.device_type = kDLCPU;
    EXPECT_EQ(nd_array_from_dlpack(&tensor, &array), ND_INVALID_ARGUMENT);
    tensor.dl_tensor.dtype.lanes = 1;
    nd::check(nd_array_from_dlpack(&tensor, &array));
    Array view = Array(array).view({1}, {1}, 1);
    const Array twice = nd::run("add", {.inputs = {view, view}})[0];
    EXPECT_EQ(deletions, 0);
    view = Array();
    EXPECT_EQ(deletions, 1);
    EXPECT_EQ(twice.values(), Values{6});
}

TEST(Exchange, AFileIsReplacedWholeOrNotAtAll) {
    namespace fs = std::filesystem;
    std::string folder = testing::TempDir() + "nd4c-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const std::string path = folder + "/x.npy";
    const std::string link = folder + "/link.npy";
    fs::create_symlink(path, link);
    nd::check(nd_npy_save(path.c_str(), Array::full(ND_INT8, {9}, 0).get()));
    nd::check(nd_npy_save(path.c_str(), Array::of(ND_INT16, {2}, {1, 2}).get()));
    EXPECT_EQ(nd_npy_save(path.c_str(), Array::full(ND_BFLOAT16, {1}, 0).get()),
              ND_INVALID_ARGUMENT);
    EXPECT_EQ(nd_npy_save(link.c_str(), Array::full(ND_INT8, {1}, 0).get()), ND_INVALID_ARGUMENT);
    EXPECT_EQ(nd_last_error(), link + ": it exists, and is not a regular file");

    nd_array *loaded = nullptr;
    nd::check(nd_npy_load(path.c_str(), &loaded));
    EXPECT_EQ(Array(loaded).values(), (Values{1, 2}));
    fs::resize_file(path, fs::file_size(path) - 1);
    EXPECT_EQ(nd_npy_load(path.c_str(), &loaded), ND_INVALID_ARGUMENT);
    EXPECT_TRUE(std::string(nd_last_error()).starts_with(path + ": "));
    EXPECT_EQ(fs::remove_all(folder), 3); // no draft is left
}

// To a program, a limit on the size of its files is a disk that fills up.
TEST(Exchange, AFullDiskLeavesTheOldFile) {
    std::string folder = testing::TempDir() + "nd4c-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const std::string path = folder + "/x.npy";
    nd::check(nd_npy_save(path.c_str(), Array::of(ND_INT16, {2}, {1, 2}).get()));
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight = {200, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const int64_t count : {100, 100000}) { // the first fails only as the file is closed
        const Array array = Array::zeros(ND_INT8, {count});
        setrlimit(RLIMIT_FSIZE, &tight);
        const std::string error =
            error_of([&] { nd::check(nd_npy_save(path.c_str(), array.get())); });
        setrlimit(RLIMIT_FSIZE, &usual);
        EXPECT_TRUE(error.ends_with(std::strerror(EFBIG))) << error;
    }
    std::signal(SIGXFSZ, handler);

    nd_array *loaded = nullptr;
    nd::check(nd_npy_load(path.c_str(), &loaded));
    EXPECT_EQ(Array(loaded).values(), (Values{1, 2}));
    EXPECT_EQ(std::filesystem::remove_all(folder), 2); // no draft is left
}

TEST(Exchange, APrivateFileStaysPrivateWhenItIsReplaced) {
    using std::filesystem::perms;
    std::string folder = testing::TempDir() + "nd4c-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const std::string path = folder + "/x.npy";
    const Array array = Array::of(ND_INT16, {2}, {1, 2});
    nd::check(nd_npy_save(path.c_str(), array.get()));
    std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
    nd::check(nd_npy_save(path.c_str(), array.get()));
    EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
    std::filesystem::remove_all(folder);
}

} // namespace
