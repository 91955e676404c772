// What deferring promises: the bits of eager calls, memory that is never taken, errors that wait
// for their reader, and results that any thread can read.
#include "nd4c/inspect.h"
#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

extern "C" {
#include "libnd4j/array.h"
}

namespace {

using nd::Array;
using Values = std::vector<double>;

constexpr int64_t LARGE = 1 << 18;
constexpr size_t LARGE_BYTES = LARGE * sizeof(float);

enum ScalarOp {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE
};

Array apply(ScalarOp op, const Array &x, double operand, const std::vector<Array> &outputs = {}) {
    Array scalar = Array::of(nd_array_dtype(x.get()), {}, {operand});
    return nd::run("scalar", op, {.inputs = {x, scalar}, .outputs = outputs});
}

double first(const Array &x) {
    return x.view({}, {}).values()[0];
}

Array stored(double value) {
    Array array = Array::full(ND_FLOAT32, {LARGE}, value);
    nd::check(nd_synchronize());
    return array;
}

class Queue : public testing::Test {
  protected:
    void SetUp() override {
        nd_set_eager(false);
        nd::check(nd_get_device(&device_));
        nd::check(nd_synchronize());
    }

    void TearDown() override {
        allow_any_arrays();
        nd_set_eager(nd::eager_by_default());
    }

    // In arrays of the size that these tests use.
    [[nodiscard]] size_t arrays_in_use() const {
        return nd_memory_in_use(device_) / LARGE_BYTES;
    }

    void allow_no_more_large_arrays() const {
        nd_set_memory_limit(device_, nd_memory_in_use(device_) + LARGE_BYTES / 2);
    }

    void allow_more_large_arrays(size_t count) const {
        nd_set_memory_limit(device_, nd_memory_in_use(device_) + count * LARGE_BYTES);
    }

    void allow_any_arrays() const {
        nd_set_memory_limit(device_, 0);
    }

  private:
    nd_device device_ = ND_CPU;
};

TEST_F(Queue, AFusedChainGivesTheBitsOfEagerCalls) {
    std::mt19937 random(1);
    Values values(LARGE / 8 + 3);
    for (double &value : values) {
        value = std::normal_distribution<>(0, 3)(random);
    }
    for (nd_dtype dtype : {ND_FLOAT16, ND_BFLOAT16, ND_FLOAT32, ND_FLOAT64}) {
        std::vector<std::vector<unsigned char>> results;
        for (bool eager : {false, true}) {
            nd_set_eager(eager);
            Array x = Array::of(dtype, {static_cast<int64_t>(values.size())}, values);
            x = apply(ADD, apply(MULTIPLY, x, 1.1), 0.3);
            x = nd::run("transform_strict", 29, {.inputs = {x}});
            results.push_back(apply(SUBTRACT, apply(DIVIDE, x, 0.7), 1.3).bytes());
        }
        EXPECT_TRUE(results[0] == results[1]) << nd_dtype_name(dtype);
    }
}

TEST_F(Queue, AnIntermediateThatIsStillHeldTakesNoMemoryUntilItIsRead) {
    Array x = stored(1);
    size_t before = arrays_in_use();
    Array sum = apply(ADD, x, 2);
    Array product = apply(MULTIPLY, sum, 5);
    Array result = apply(SUBTRACT, product, 1);
    nd::check(nd_synchronize());
    EXPECT_EQ(arrays_in_use(), before + 1);
    EXPECT_EQ(first(result), 14);
    EXPECT_EQ(first(product), 15);
    EXPECT_EQ(first(sum), 3);
}

TEST_F(Queue, AShelvedIntermediateKeepsItsValueWhenItsInputChanges) {
    Array x = stored(1);
    Array product = apply(MULTIPLY, apply(ADD, x, 2), 5);
    Array result = apply(SUBTRACT, product, 1);
    nd::check(nd_synchronize());
    std::thread([&] { apply(ADD, x, 100, {x}); }).join();
    EXPECT_EQ(first(x), 101);
    EXPECT_EQ(first(product), 15);
}

TEST_F(Queue, ARecipeLetsGoOfItsInputsWithItsLastOwner) {
    size_t before = arrays_in_use();
    Array product = apply(MULTIPLY, apply(ADD, stored(1), 2), 5);
    Array result = apply(SUBTRACT, product, 1);
    nd::check(nd_synchronize());
    product = Array();
    EXPECT_EQ(arrays_in_use(), before + 1);
}

TEST_F(Queue, ARecipeDoesNotKeepAFarLargerArrayAlive) {
    size_t before = arrays_in_use();
    Array table = Array::full(ND_FLOAT32, {32, LARGE}, 1);
    nd::check(nd_synchronize());
    Array sum = apply(ADD, table.view({LARGE}, {1}), 2);
    Array product = apply(MULTIPLY, sum, 5);
    nd::check(nd_synchronize());
    table = Array();
    EXPECT_EQ(arrays_in_use(), before + 2);
    EXPECT_EQ(first(sum), 3);
}

TEST_F(Queue, WorkThatNothingCanSeeIsDropped) {
    Array x = stored(1);
    apply(ADD, x, 2);
    allow_no_more_large_arrays();
    EXPECT_EQ(nd_synchronize(), ND_OK);
}

TEST_F(Queue, AFailedAllocationNamesTheOpAndSparesOtherWork) {
    Array x = stored(1);
    Array weights = stored(7);
    Array bystander = stored(2);
    allow_no_more_large_arrays();
    Array gradient = apply(ADD, x, 2);
    (void)nd_synchronize(); // under so low a limit, the call may have run it already
    nd::run("broadcast", SUBTRACT, {.inputs = {weights, gradient}, .outputs = {weights}});
    apply(ADD, bystander, 1, {bystander});

    EXPECT_EQ(first(bystander), 3);
    std::string error = nd::error_of([&] { first(weights); });
    EXPECT_NE(error.find("add_scalar: cannot allocate 1048576 bytes"), std::string::npos) << error;
    EXPECT_EQ(first(weights), 7) << "the update was skipped, and the weights are not lost";
    EXPECT_EQ(nd::error_of([&] { first(gradient); }), error);

    allow_any_arrays();
    apply(ADD, x, 4, {gradient});
    EXPECT_EQ(first(gradient), 5);
}

TEST_F(Queue, AFailedAllocationSparesTheCallsThatWereFusedWithIt) {
    Array earlier = stored(1);
    Array later = stored(5);
    apply(ADD, earlier, 1, {earlier});
    Array product = apply(MULTIPLY, earlier, 2);
    apply(SUBTRACT, later, 1, {later});
    allow_no_more_large_arrays();

    std::string error = nd::error_of([&] { nd::check(nd_synchronize()); });
    EXPECT_NE(error.find("mul_scalar: cannot allocate"), std::string::npos) << error;
    EXPECT_EQ(nd::error_of([&] { first(product); }), "nd_array_read: " + error);
    EXPECT_EQ(first(earlier), 2);
    EXPECT_EQ(first(later), 4);
}

TEST_F(Queue, AFailedOverwriteNeverShowsOutdatedContents) {
    Array x = stored(1);
    Array weights = stored(7);
    apply(ADD, weights, 1, {weights}); // which is dropped, since it is about to be overwritten
    Array sums = nd::run("cumsum", {.inputs = {x}, .integers = {0, 0, 0}})[0];
    apply(ADD, sums, 1, {weights});
    allow_no_more_large_arrays();

    std::string error = nd::error_of([&] { first(weights); });
    EXPECT_NE(error.find("cumsum: cannot allocate"), std::string::npos) << error;
    EXPECT_EQ(nd::error_of([&] { first(weights); }), error);
}

TEST_F(Queue, ARepeatedProductIsSharedOnlyWhileItsInputsAreUnchanged) {
    Array x = Array::full(ND_FLOAT32, {64, 128}, 1);
    Array weights = Array::full(ND_FLOAT32, {64, 64}, 2);
    Array every_second = x.view({64, 64}, {128, 2}); // which each call must lay out afresh
    for (const Array &input : {x.view({64, 64}, {128, 1}), every_second}) {
        auto product = [&] { return nd::run("matmul", {.inputs = {input, weights}})[0]; };
        double scale = first(x);
        Array original = product();
        apply(ADD, original, 1, {original});
        Array repeated = product();
        Array again = product();
        apply(MULTIPLY, x, 3, {x});
        Array changed = product();
        EXPECT_EQ(changed.values(), Values(4096, 384 * scale));
        EXPECT_EQ(again.values(), Values(4096, 128 * scale));
        EXPECT_EQ(original.values(), Values(4096, 128 * scale + 1));
        EXPECT_EQ(repeated.values(), Values(4096, 128 * scale));
    }
}

TEST_F(Queue, CopiesFromBeforeAndAfterAChangeAreNotTheSameInput) {
    Array x = Array::full(ND_FLOAT32, {64, 64}, 1);
    Array weights = Array::full(ND_FLOAT32, {64, 64}, 2);
    Array strided = x.view({64, 32}, {64, 2});
    Array before = strided.cast(ND_FLOAT32);
    apply(MULTIPLY, x, 3, {x});
    Array after = strided.cast(ND_FLOAT32);
    Array of_after = nd::run("matmul", {.inputs = {weights, after}})[0];
    Array of_before = nd::run("matmul", {.inputs = {weights, before}})[0];
    EXPECT_EQ(of_before.values(), Values(2048, 128));
    EXPECT_EQ(of_after.values(), Values(2048, 384));
}

TEST_F(Queue, ACopyThatIsOnlyReadByOpsTakesNoMemory) {
    Values values(LARGE);
    std::iota(values.begin(), values.end(), 0);
    Array x = Array::of(ND_FLOAT32, {512, 512}, values, 'f');
    nd::check(nd_synchronize());
    size_t before = arrays_in_use();
    Array copy = x.cast(ND_FLOAT32); // in c order
    Array sums = nd::run("reduce_same", 0, {.inputs = {copy}, .integers = {1}});
    Array largest = nd::run("reduce_same", 1, {.inputs = {copy}});
    EXPECT_EQ(first(sums), 511 * 256);
    EXPECT_EQ(first(largest), LARGE - 1);
    EXPECT_EQ(arrays_in_use(), before);
    apply(ADD, x, 1, {x});
    EXPECT_EQ(first(x), 1);
    EXPECT_EQ(apply(MULTIPLY, copy, 1).values(), values);
}

TEST_F(Queue, ATranspositionOutlastsAFullQueueAndRunsOnlyIfItIsRead) {
    Values values(LARGE);
    std::iota(values.begin(), values.end(), 0);
    Array x = Array::of(ND_FLOAT32, {512, 512}, values, 'f');
    Array y = Array::zeros(ND_FLOAT32, {512, 512});
    Array other = stored(0);
    apply(MULTIPLY, x, 1, {y});
    for (int i = 0; i < 1100; i++) {
        apply(ADD, other, 1, {other});
    }
    x.assign(Array::zeros(ND_FLOAT32, {}));
    EXPECT_EQ(first(nd::run("reduce_same", 1, {.inputs = {y}})), LARGE - 1);
    int steps = 0;
    nd_profile_steps([](void *count, const nd_step_report *) { ++*static_cast<int *>(count); },
                     &steps);
    EXPECT_EQ(y.values(), values);
    nd_profile_steps(nullptr, nullptr);
    EXPECT_EQ(steps, 1);
}

TEST_F(Queue, ARefusedCallChangesNothing) {
    Array x = Array::of(ND_FLOAT32, {3}, {1, 2, 3});
    Array wrong = Array::zeros(ND_FLOAT32, {2});
    EXPECT_NE(nd::error_of([&] { apply(ADD, x, 1, {wrong}); }), "no error");
    Array repeated = x.view({3}, {0});
    EXPECT_NE(nd::error_of([&] { apply(ADD, x, 1, {repeated}); }).find("elements coincide"),
              std::string::npos);
    EXPECT_EQ(x.values(), (Values{1, 2, 3}));
    EXPECT_EQ(wrong.values(), (Values{0, 0}));
}

TEST_F(Queue, WorkOutlivesTheThreadsThatQueuedIt) {
    Array x = Array::zeros(ND_FLOAT32, {4});
    for (int i = 0; i < 200; i++) {
        std::thread([&] { apply(ADD, x, 1, {x}); }).join();
    }
    EXPECT_EQ(first(x), 200);
}

TEST_F(Queue, ThreadsShareAnInputAndKeepTheirOwnResults) {
    Array shared = apply(ADD, stored(1), 1);
    std::vector<int> wrong(8);
    std::vector<std::thread> threads;
    for (size_t id = 0; id < wrong.size(); id++) {
        threads.emplace_back([&, id] {
            for (int round = 0; round < 30; round++) {
                double offset = static_cast<double>(id) + round;
                Array sum = apply(ADD, shared, offset);
                wrong[id] += first(apply(MULTIPLY, sum, 2)) != (2 + offset) * 2;
                wrong[id] += round % 2 == 0 && first(sum) != 2 + offset;
            }
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    EXPECT_EQ(wrong, std::vector<int>(8));
}

TEST_F(Queue, APointerThatEscapedSeesEveryCallAtOnce) {
    Array x = Array::of(ND_FLOAT32, {2}, {1, 2});
    void *memory = nullptr;
    nd::check(nd_storage_pin(x.get()->storage, &memory));
    auto *elements = static_cast<float *>(memory);
    Array doubled = apply(MULTIPLY, x, 2);
    elements[0] = 10;
    apply(ADD, x, 1, {x});
    EXPECT_EQ(elements[0], 11);
    EXPECT_EQ(doubled.values(), (Values{2, 4}));
}

TEST_F(Queue, ALongChainThatIsNeverReadStaysBounded) {
    Array x = stored(0);
    size_t before = arrays_in_use();
    for (int i = 0; i < 3000; i++) {
        x = apply(ADD, x, 1);
        ASSERT_LE(arrays_in_use(), before + 2);
    }
    EXPECT_EQ(first(x), 3000);
}

TEST_F(Queue, WritesThatAreNeverReadStayBounded) {
    Array x = Array::zeros(ND_FLOAT32, {2, LARGE / 2}, 'f');
    allow_more_large_arrays(64);
    for (int i = 0; i < 100; i++) {
        std::vector<float> elements(LARGE, static_cast<float>(i));
        nd::check(nd_array_write(x.get(), elements.data(), LARGE_BYTES));
    }
    EXPECT_EQ(first(x), 99);
}

TEST_F(Queue, TheQueuesOfIdleThreadsTogetherStayBounded) {
    std::vector<Array> totals(40);
    std::vector<float> ones(LARGE, 1);
    allow_more_large_arrays(64);
    for (Array &total : totals) {
        total = Array::zeros(ND_FLOAT32, {2});
        auto add_batches = [&] {
            for (int i = 0; i < 3; i++) {
                Array batch = Array::zeros(ND_FLOAT32, {LARGE});
                nd::check(nd_array_write(batch.get(), ones.data(), LARGE_BYTES));
                nd::run("add", {.inputs = {total, batch.view({2}, {1})}, .outputs = {total}});
            }
        };
        std::thread([&] { EXPECT_EQ(nd::error_of(add_batches), "no error"); }).join();
    }
    for (const Array &total : totals) {
        EXPECT_EQ(first(total), 3);
    }
}

} // namespace
