// The runtime keeps within what its process is given: a thread's stack and a container's memory.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <pthread.h>

extern "C" {
#include "helpers/system.h"
}

namespace {

void *multiply(void *sum) {
    nd::Array ones = nd::Array::full(ND_FLOAT32, {200, 200}, 1);
    *static_cast<double *>(sum) = nd::run("matmul", {.inputs = {ones, ones}})[0].values()[0];
    return nullptr;
}

int multiply_on_a_small_stack() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{384} << 10);
    pthread_t thread{};
    double sum = 0;
    if (pthread_create(&thread, &attributes, multiply, &sum) == 0) {
        pthread_join(thread, nullptr);
    }
    return static_cast<int>(sum);
}

// It runs in a new process, which has loaded no library yet.
TEST(System, TheFirstProductFitsASmallStack) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(
        {
            nd::check(nd_set_device("cpu"));
            _Exit(multiply_on_a_small_stack());
        },
        testing::ExitedWithCode(200), "");
}

TEST(System, AContainerLimitsTheMemory) {
    std::string group = testing::TempDir() + "nd4c-group-XXXXXX";
    ASSERT_NE(mkdtemp(group.data()), nullptr);
    size_t machine = nd_system_memory_size(group.c_str());
    std::ofstream(group + "/memory.max") << "max\n";
    EXPECT_EQ(nd_system_memory_size(group.c_str()), machine);
    std::filesystem::create_directory(group + "/memory");
    std::ofstream(group + "/memory/memory.limit_in_bytes") << "2000000\n";
    EXPECT_EQ(nd_system_memory_size(group.c_str()), 2000000);
    std::ofstream(group + "/memory.max") << "1000000\n";
    EXPECT_EQ(nd_system_memory_size(group.c_str()), 1000000);
    std::filesystem::remove_all(group);
}

} // namespace
