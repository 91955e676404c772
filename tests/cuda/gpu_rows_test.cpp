// Programs that fold rows and go on with the totals, which a GPU runs as one step.
#include "tests/array.hpp"
#include "tests/cuda/on_gpu.hpp"

#include "nd4c/inspect.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace {

using nd::Array;
using nd::Shape;
using Arrays = std::vector<Array>;

class GpuRows : public OnGpu {
  protected:
    ~GpuRows() override {
        nd_set_eager(nd::eager_by_default());
        nd_set_thread_device(nullptr);
    }

    // Whole numbers, so that no order of folding changes a sum.
    Array noise(nd_dtype dtype, const Shape &shape, char order = 'c') {
        Array array = Array::zeros(dtype, shape, order);
        std::vector<double> values(nd_array_count(array.get()));
        std::ranges::generate(values, [&] { return double(between(-3, 3)); });
        array.assign(Array::of(dtype, shape, values));
        nd::check(nd_synchronize());
        return array;
    }

    // Runs the program on the same choices on each device, and counts the GPU's last steps.
    int expectSameOnBoth(double tolerance, const std::function<Arrays()> &program) {
        std::mt19937_64 start = random;
        std::vector<std::vector<double>> results[2];
        nd_set_eager(false);
        for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
            nd::check(nd_set_thread_device(on_gpu == 1 ? "cuda" : "cpu"));
            random = start;
            Arrays arrays = program();
            steps = 0;
            nd_profile_steps(
                [](void *count, const nd_step_report *) { ++*static_cast<int *>(count); }, &steps);
            nd::check(nd_synchronize());
            nd_profile_steps(nullptr, nullptr);
            std::ranges::transform(arrays, std::back_inserter(results[on_gpu]), &Array::values);
        }
        for (size_t index = 0; index < results[0].size(); index++) {
            EXPECT_TRUE(std::ranges::equal(results[0][index], results[1][index],
                                           [&](double x, double y) {
                                               return std::abs(x - y) <=
                                                      tolerance * (1 + std::abs(x));
                                           }))
                << "result " << index;
        }
        return steps;
    }

    int steps = 0;
};

TEST_F(GpuRows, ASoftmaxOrALayerNormIsOneStep) {
    for (const Shape &shape : {Shape{1, 10}, Shape{1000, 3}, Shape{37, 129}, Shape{3000, 768},
                               Shape{9, 4099}, Shape{3, 16384}}) {
        for (const char *op : {"softmax", "log_softmax", "standardize"}) {
            SCOPED_TRACE(op + (" of rows of " + std::to_string(shape[1])));
            EXPECT_EQ(1, expectSameOnBoth(1e-5, [&] {
                          return nd::run(op,
                                         {.inputs = {noise(ND_FLOAT32, shape)}, .integers = {1}});
                      }));
        }
    }
}

using GpuRandomRows = Seeded<GpuRows>;
INSTANTIATE_TEST_SUITE_P(Gpu, GpuRandomRows, testing::Range(0, 8));

// Some results overwrite an operand, and some operands lie across the rows or are totals.
TEST_P(GpuRandomRows, ProgramsAgree) {
    for (int round = 0; round < 8; round++) {
        SCOPED_TRACE("round " + std::to_string(round));
        expectSameOnBoth(0, [&] {
            auto dtype = pick<nd_dtype>({ND_FLOAT64, ND_INT64, ND_INT32});
            int64_t length = pick<int64_t>({2, 7, 64, 300, 1500, 16385});
            int64_t rows = oneIn(3) && length < 2000 ? length : between(1, 70);
            Arrays full = {noise(dtype, {rows, length}, oneIn(5) ? 'f' : 'c'),
                           noise(dtype, {rows, length}, oneIn(5) ? 'f' : 'c')};
            Arrays totals = {noise(dtype, {rows, 1})};
            for (int step = 0; step < 7; step++) {
                bool folds = step % 3 == 0;
                Arrays &kind = folds || oneIn(3) ? totals : full;
                Arrays outputs = oneIn(3) ? Arrays{pick(kind)} : Arrays{};
                Array other = oneIn(4) ? pick(kind) : totals.back();
                if (&kind == &full && rows == length && oneIn(3)) {
                    other = other.view(other.shape()[1] == 1 ? Shape{1, rows} : other.shape(),
                                       {other.strides()[1], other.strides()[0]});
                }
                Array result = folds ? nd::run(oneIn(2) ? "reduce_sum" : "reduce_max",
                                               {{full.back()}, outputs, {1}, {}, {true}})[0]
                                     : nd::run(oneIn(2) ? "subtract" : "maximum",
                                               {{kind.back(), other}, outputs})[0];
                if (oneIn(2)) {
                    kind.pop_back();
                }
                kind.push_back(result);
            }
            std::ranges::copy(totals, std::back_inserter(full));
            return full;
        });
    }
}

} // namespace
