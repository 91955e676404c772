// The runtime keeps within what its process is given: a thread's stack, a number of threads and a
// container's memory.
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <latch>
#include <pthread.h>
#include <thread>

extern "C" {
#include "helpers/system.h"
#include "helpers/threads.h"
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

int size_of_team() {
    const int threads = nd_team_acquire(1e9);
    nd_team_release(threads);
    return threads;
}

// It runs in a new process, where OpenMP is told where workers go, so that none is started.
int count_leaders() {
    setenv("OMP_PROC_BIND", "false", 1);
    nd_set_threads(4);
    std::latch leave(1);
    std::vector<std::jthread> threads;
    int leaders = 0;
    for (bool leads = true; leads && leaders < 600; leaders += leads ? 1 : 0) {
        std::promise<int> team;
        std::future<int> size = team.get_future();
        threads.emplace_back([&leave, team = std::move(team)]() mutable {
            team.set_value(size_of_team());
            leave.wait();
        });
        leads = size.get() > 1;
    }
    leave.count_down();
    threads.clear();
    return size_of_team() == 4 ? leaders : 0;
}

TEST(System, OnlySoManyCallersLeadATeam) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(_Exit(count_leaders() != 2048 / 4), testing::ExitedWithCode(0), "");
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
