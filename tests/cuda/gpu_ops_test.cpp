// Makes the same calls of the public API on the CPU and on a GPU, and compares their results.
#include "on_gpu.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <set>
#include <span>
#include <thread>

extern "C" {
#include "blas/matmul.h"
#include "blas/window.h"
#include "helpers/shape.h"
#define _Thread_local __thread // NOLINT(bugprone-reserved-identifier)
#include "libnd4j/observer.h"
}

namespace {

using Sizes = std::vector<int64_t>;
using Array = std::shared_ptr<nd_array>;
using Arrays = std::vector<Array>;

void check(nd_status status) {
    if (status != ND_OK) {
        throw std::runtime_error(nd_last_error());
    }
}

Sizes shapeOf(const Array &array) {
    const int64_t *shape = nd_array_shape(array.get());
    return {shape, shape + nd_array_rank(array.get())};
}

Array create(nd_dtype dtype, const Sizes &shape) {
    nd_array *array = nullptr;
    check(nd_array_create(dtype, int(shape.size()), shape.data(), 'c', &array));
    return {array, nd_array_free};
}

const nd_op *named(const char *name) {
    const nd_op *op = nullptr;
    check(nd_op_find(name, &op));
    return op;
}

const nd_op *numbered(const char *kind, int number) {
    const nd_op *op = nullptr;
    check(nd_op_find_numbered(kind, number, &op));
    return op;
}

Arrays call(const nd_op *op, const Arrays &inputs, const Sizes &integers = {},
            const Array &output = nullptr, const std::vector<double> &reals = {},
            std::span<const bool> flags = {}) {
    std::vector<const nd_array *> handles(inputs.size());
    std::ranges::transform(inputs, handles.begin(), &Array::get);
    const nd_array *target = output.get();
    nd_arguments arguments = {.inputs = handles.data(),
                              .input_count = int(handles.size()),
                              .outputs = &target,
                              .output_count = output ? 1 : 0,
                              .integers = integers.data(),
                              .integer_count = int(integers.size()),
                              .reals = reals.data(),
                              .real_count = int(reals.size()),
                              .flags = flags.data(),
                              .flag_count = int(flags.size())};
    nd_array_list list = {};
    check(nd_op_run(op, &arguments, &list));
    Arrays results;
    for (int i = 0; i < list.count; i++) {
        results.emplace_back(std::exchange(list.arrays[i], nullptr), nd_array_free);
    }
    nd_array_list_free(&list);
    return results;
}

void assign(const Array &target, const Array &source) {
    call(numbered("transform_any", 0), {source}, {}, target);
}

std::vector<double> read(const Array &array) {
    Array wide = create(ND_FLOAT64, shapeOf(array));
    assign(wide, array);
    std::vector<double> values(nd_array_count(wide.get()));
    check(nd_array_read(wide.get(), values.data(), values.size() * sizeof(double)));
    return values;
}

// The error that a sum of products may have, as a share of the largest result.
double toleranceOf(nd_dtype dtype) {
    switch (dtype) {
    case ND_FLOAT16:
        return 2e-3;
    case ND_BFLOAT16:
        return 1.6e-2;
    case ND_FLOAT32:
        return 1e-5;
    default:
        return 1e-13;
    }
}

// TF32 rounds each factor to 11 bits, as float16 does.
const double tf32Tolerance = toleranceOf(ND_FLOAT16);

class GpuOps : public OnGpu {
  protected:
    nd_precision precision = nd_get_precision();
    std::string description;

    GpuOps() {
        nd_set_precision(ND_PRECISION_STRICT);
    }

    ~GpuOps() override {
        nd_set_precision(precision);
        nd_set_thread_device(nullptr);
    }

    nd_dtype pickFloat() {
        return pick<nd_dtype>({ND_FLOAT16, ND_BFLOAT16, ND_FLOAT32, ND_FLOAT32, ND_FLOAT64});
    }

    double uniform() {
        return std::uniform_real_distribution<double>(-1, 1)(random);
    }

    // A view with its axes in any order, and at times with gaps or at an odd address.
    Array pickArray(nd_dtype dtype, const Sizes &shape,
                    const std::function<double()> &value = nullptr) {
        std::vector<int> axes(shape.size());
        std::iota(axes.rbegin(), axes.rend(), 0);
        if (oneIn(2)) {
            std::ranges::shuffle(axes, random);
        }
        Sizes strides(shape.size());
        int64_t count = 1;
        for (int axis : axes) {
            strides[axis] = count;
            count = count * shape[axis] + (oneIn(8) ? 1 : 0);
        }
        int64_t offset = oneIn(3) ? 1 : 0;
        std::vector<double> values(count + offset);
        std::ranges::generate(values, [&] { return value ? value() : uniform(); });
        Array wide = create(ND_FLOAT64, {count + offset});
        Array base = create(dtype, {count + offset});
        check(nd_array_write(wide.get(), values.data(), values.size() * sizeof(double)));
        assign(base, wide);
        nd_array *view = nullptr;
        check(nd_array_view(base.get(), int(shape.size()), shape.data(), strides.data(), offset,
                            &view));
        note(nd_dtype_name(dtype), shape);
        note("strides", strides);
        return {view, nd_array_free};
    }

    void note(const char *name, const Sizes &numbers) {
        description +=
            std::string(" ") + name + nd_format_shape(int(numbers.size()), numbers.data()).text;
    }

    // Runs `compute` with the same random choices on each device.
    void expectSameOnBoth(double tolerance, const std::function<Arrays()> &compute) {
        std::mt19937_64 start = random;
        std::vector<std::vector<double>> results[2];
        for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
            check(nd_set_thread_device(on_gpu == 1 ? "cuda" : "cpu"));
            random = start;
            description.clear();
            std::ranges::transform(compute(), std::back_inserter(results[on_gpu]), read);
        }
        for (size_t output = 0; output < results[0].size(); output++) {
            const std::vector<double> &cpu = results[0][output];
            const std::vector<double> &gpu = results[1][output];
            double largest = 1;
            for (double value : cpu) {
                largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
            }
            auto [expected, actual] = std::ranges::mismatch(cpu, gpu, [&](double x, double y) {
                return x == y || (std::isnan(x) && std::isnan(y)) ||
                       std::abs(x - y) <= tolerance * largest;
            });
            if (expected != cpu.end()) {
                ADD_FAILURE() << "output " << output << " element " << expected - cpu.begin()
                              << ": " << *expected << " on the CPU, " << *actual << " on the GPU;"
                              << description;
            }
        }
    }

    // The integers of an op on images with `rank` spatial axes, up to its padding mode.
    Sizes pickWindow(int rank, bool dilates) {
        Sizes integers(4 * rank + 1);
        for (int axis = 0; axis < rank; axis++) {
            integers[axis] = between(1, 4);
            integers[rank + axis] = between(1, 3);
            integers[2 * rank + axis] = between(0, integers[axis] / 2);
            integers[3 * rank + axis] = dilates && oneIn(4) ? 2 : 1;
        }
        integers.back() = oneIn(3) ? 1 : 0;
        return integers;
    }

    Sizes pickImageShape(int rank, int64_t channels, bool channelsLast) {
        Sizes shape = {between(1, 4)};
        for (int axis = 0; axis < rank; axis++) {
            shape.push_back(between(7, rank == 2 ? 30 : 12));
        }
        shape.insert(channelsLast ? shape.end() : shape.begin() + 1, channels);
        return shape;
    }

    // Runs an op, then its gradient op for a random gradient, and gives all their results.
    Arrays forwardAndBack(const std::string &name, Arrays inputs, const Sizes &integers,
                          const std::vector<double> &reals = {}) {
        note(name.c_str(), integers);
        Array output = call(named(name.c_str()), inputs, integers, nullptr, reals)[0];
        inputs.push_back(pickArray(nd_array_dtype(output.get()), shapeOf(output)));
        Arrays results = call(named((name + "_bp").c_str()), inputs, integers, nullptr, reals);
        results.push_back(output);
        return results;
    }

    Arrays convolve(nd_dtype dtype) {
        std::string name =
            pick<std::string>({"conv2d", "conv2d", "conv3dnew", "depthwise_conv2d", "deconv2d"});
        int rank = name == "conv3dnew" ? 3 : 2;
        auto channels = pick<int64_t>({1, 3, 8, 20, 32});
        int64_t outputs = name == "depthwise_conv2d" ? between(1, 2) : pick<int64_t>({1, 5, 16});
        bool channelsLast = oneIn(2);
        Sizes integers = pickWindow(rank, true);
        integers.push_back(channelsLast ? 1 : 0);
        Sizes weights(integers.begin(), integers.begin() + rank);
        weights.push_back(name == "deconv2d" ? outputs : channels);
        weights.push_back(name == "deconv2d" ? channels : outputs);
        return forwardAndBack(name,
                              {pickArray(dtype, pickImageShape(rank, channels, channelsLast)),
                               pickArray(dtype, weights)},
                              integers);
    }

    Arrays pool(nd_dtype dtype, const std::string &name, const std::function<double()> &value) {
        int rank = name.ends_with("2d") ? 2 : 3;
        bool channelsLast = oneIn(2);
        Sizes integers = pickWindow(rank, oneIn(2));
        integers.insert(integers.end(), {between(0, 1), channelsLast ? 1 : 0});
        return forwardAndBack(
            name,
            {pickArray(dtype, pickImageShape(rank, pick<int64_t>({1, 3, 8, 20, 64}), channelsLast),
                       value)},
            integers);
    }

    // Both kinds of LSTM op, forward and backward.
    Arrays recur(nd_dtype dtype) {
        auto batch = pick<int64_t>({1, 3, 32, 70});
        return recur(dtype, batch, pick<int64_t>({1, 5, 32, 100, 256, 600}));
    }

    Arrays recur(nd_dtype dtype, int64_t batch, int64_t units) {
        int64_t steps = between(4, 12);
        auto features = pick<int64_t>({1, 7, 64});
        auto small = [&] { return uniform() / std::sqrt(double(units + features)); };
        Sizes state = {batch, units};
        Arrays inputs = {pickArray(dtype, {steps, batch, features}),
                         pickArray(dtype, {features, 4 * units}, small),
                         pickArray(dtype, {units, 4 * units}, small),
                         pickArray(dtype, {4 * units}),
                         pickArray(dtype, state),
                         pickArray(dtype, state)};
        const Sizes backwards = {0, between(0, 1), 2, 0, 0};
        const bool has[] = {true, false, true, true, false, true, true, true};
        Arrays results = call(named("lstmLayer"), inputs, backwards, nullptr, {0}, has);
        inputs.push_back(pickArray(dtype, {steps, batch, units}));
        std::ranges::copy(call(named("dl4j_lstm_bp"), inputs, {2, 0, 0}),
                          std::back_inserter(results));
        inputs.insert(inputs.end(), {pickArray(dtype, state), pickArray(dtype, state)});
        std::ranges::copy(call(named("lstmLayer_bp"), inputs, backwards, nullptr, {0}, has),
                          std::back_inserter(results));
        return results;
    }

    Arrays normalizeBatch(nd_dtype dtype) {
        auto channels = pick<int64_t>({3, 4, 20, 64, 1000});
        int64_t axis = oneIn(2) ? 1 : 3;
        Sizes shape = pickImageShape(2, channels, axis == 3);
        auto size = pick<double>({1e-4, 1, 1e8});
        Array x = pickArray(dtype, shape, [&] { return size * (2 + uniform()); });
        Array scale = pickArray(dtype, {channels});
        Array offset = pickArray(dtype, {channels});
        Arrays results =
            call(named("batchnorm_training"), {x, scale, offset}, {axis}, nullptr, {1e-5});
        const bool measured[] = {true};
        Arrays inputs = {x, results[1], results[2], scale, offset, pickArray(dtype, shape)};
        std::ranges::copy(
            call(named("batchnorm_bp"), inputs, {1, 1, axis}, nullptr, {1e-5}, measured),
            std::back_inserter(results));
        return results;
    }

    Arrays multiply(nd_dtype dtype) {
        auto size = [&] { return pick<int64_t>({1, 1, 2, 7, 64, 129, 500}); };
        Sizes a = {size(), size()};
        Sizes b = {a[1], size()};
        if (oneIn(3)) {
            a.insert(a.begin(), between(1, 5));
            b.insert(b.begin(), a[0]);
        }
        return call(named("matmul"), {pickArray(dtype, a), pickArray(dtype, b)});
    }
};

using GpuRandomOps = Seeded<GpuOps>;
INSTANTIATE_TEST_SUITE_P(Gpu, GpuRandomOps, testing::Range(0, 16));

TEST_P(GpuRandomOps, ChainsGiveTheCpusBits) {
    for (int round = 0; round < 4; round++) {
        expectSameOnBoth(0, [&] {
            nd_dtype dtype = oneIn(4) ? pick<nd_dtype>({ND_INT8, ND_INT32, ND_INT64}) : pickFloat();
            Sizes shape = pickShape(1, 2100000);
            auto value = [&] { return 9 * uniform(); };
            Array chain = pickArray(dtype, shape, value);
            for (int64_t steps = between(1, 4); steps > 0; steps--) {
                Sizes other = shape;
                std::ranges::replace_if(
                    other, [&](int64_t) { return oneIn(4); }, 1);
                const nd_op *op = named(pick<const char *>({"add", "subtract", "multiply"}));
                chain = call(op, {chain, pickArray(dtype, other, value)})[0];
            }
            return Arrays{chain};
        });
    }
}

TEST_P(GpuRandomOps, ReductionsAgree) {
    for (int round = 0; round < 4; round++) {
        nd_dtype dtype = pickFloat();
        expectSameOnBoth(toleranceOf(dtype), [&] {
            Array x = pickArray(dtype, pickShape(1, 2100000));
            Sizes axes(shapeOf(x).size());
            std::iota(axes.begin(), axes.end(), 0);
            std::erase_if(axes, [&](int64_t) { return oneIn(2); });
            note("axes", axes);
            // The sum, maximum or minimum; the mean; the position of the maximum.
            return Arrays{call(numbered("reduce_same", int(between(0, 2))), {x}, axes)[0],
                          call(numbered("reduce_float", 0), {x}, axes)[0],
                          call(numbered("indexreduce", 0), {x}, axes)[0]};
        });
    }
}

TEST_P(GpuRandomOps, MatrixProductsAgree) {
    for (int round = 0; round < 12; round++) {
        nd_dtype dtype = pickFloat();
        nd_set_precision(oneIn(2) ? ND_PRECISION_DEFAULT : ND_PRECISION_STRICT);
        expectSameOnBoth(toleranceOf(dtype), [&] { return multiply(dtype); });
    }
    nd_set_precision(ND_PRECISION_TF32);
    expectSameOnBoth(tf32Tolerance, [&] { return multiply(ND_FLOAT32); });
}

TEST_P(GpuRandomOps, ConvolutionsAgree) {
    for (int round = 0; round < 6; round++) {
        nd_dtype dtype = pickFloat();
        expectSameOnBoth(toleranceOf(dtype), [&] { return convolve(dtype); });
    }
    nd_set_precision(ND_PRECISION_DEFAULT);
    expectSameOnBoth(tf32Tolerance, [&] { return convolve(ND_FLOAT32); });
}

TEST_P(GpuRandomOps, ConvolutionsWithUnevenPaddingAgree) {
    for (nd_dtype dtype : {ND_FLOAT32, ND_FLOAT64}) {
        for (int round = 0; round < 8; round++) {
            expectSameOnBoth(toleranceOf(dtype), [&] {
                int64_t taps = between(2, 4);
                int64_t sameOrCausal = between(1, 2);
                return forwardAndBack("conv1d",
                                      {pickArray(dtype, {between(1, 2), 3, between(3, 7)}),
                                       pickArray(dtype, {taps, 3, 4})},
                                      {taps, between(1, 2), 0, between(1, 2), sameOrCausal, 0});
            });
        }
    }
}

TEST_P(GpuRandomOps, LstmsAgree) {
    for (nd_dtype dtype : {ND_FLOAT32, pickFloat()}) {
        expectSameOnBoth(toleranceOf(dtype), [&] { return recur(dtype); });
    }
    nd_set_precision(ND_PRECISION_DEFAULT);
    expectSameOnBoth(tf32Tolerance, [&] { return recur(ND_FLOAT32); });
}

TEST_P(GpuRandomOps, BatchNormalizationsAgree) {
    for (nd_dtype dtype : {ND_FLOAT32, ND_FLOAT32, ND_FLOAT64}) {
        expectSameOnBoth(toleranceOf(dtype), [&] { return normalizeBatch(dtype); });
    }
}

// A running sum over the channels would carry an outlier beyond its window.
TEST_P(GpuRandomOps, LocalResponsesAgree) {
    for (double outlier : {1.0, 1e4, double(NAN)}) {
        SCOPED_TRACE(outlier);
        auto dtype = pick<nd_dtype>({ND_FLOAT32, ND_FLOAT32, ND_FLOAT64});
        expectSameOnBoth(toleranceOf(dtype), [&] {
            Array x = pickArray(dtype, {2, 5, 7, pick<int64_t>({1, 3, 20, 64})},
                                [&] { return oneIn(100) ? outlier : uniform(); });
            return forwardAndBack("lrn", {x}, {between(0, 8)}, {2, 0.3, pick<double>({0.75, 1.2})});
        });
    }
}

TEST_P(GpuRandomOps, NarrowAttentionAgrees) {
    auto dtype = pick<nd_dtype>({ND_FLOAT16, ND_BFLOAT16});
    expectSameOnBoth(toleranceOf(dtype), [&] {
        auto features = pick<int64_t>({8, 20, 64});
        auto keys = pick<int64_t>({333, 512});
        return call(named("dot_product_attention"),
                    {pickArray(dtype, {2, 4, features, between(400, 500)}),
                     pickArray(dtype, {2, 4, features, keys}),
                     pickArray(dtype, {2, 4, pick<int64_t>({features, 32}), keys})},
                    {between(0, 1), 0});
    });
}

TEST_P(GpuRandomOps, PoolingAgrees) {
    for (const char *name : {"maxpool2d", "avgpool2d", "maxpool3dnew", "avgpool3dnew"}) {
        nd_dtype dtype = pickFloat();
        expectSameOnBoth(toleranceOf(dtype), [&] { return pool(dtype, name, nullptr); });
    }
}

TEST_P(GpuRandomOps, MaximumPoolingAgreesOnTiesAndSpecialValues) {
    for (double special : {0.0, double(-INFINITY), double(NAN)}) {
        SCOPED_TRACE(special);
        nd_dtype dtype = pickFloat();
        auto value = [&] {
            return oneIn(std::isnan(special) ? 9 : 2) ? special : double(between(-2, 0));
        };
        expectSameOnBoth(toleranceOf(dtype), [&] {
            return pool(dtype, oneIn(4) ? "maxpool3dnew" : "maxpool2d", value);
        });
    }
}

// Whether a kernel accepts inputs and an output of these shapes, with their channels last or in f
// order.
template <class Settings>
bool accepts(const nd_kernel &kernel, const Settings &settings, nd_dtype dtype,
             const std::vector<Sizes> &shapes, bool channelsLast) {
    std::vector<Sizes> strides = shapes;
    std::vector<nd_tensor> tensors(shapes.size());
    for (size_t i = 0; i < shapes.size(); i++) {
        int rank = int(shapes[i].size());
        nd_strides_in_order(rank, shapes[i].data(), nd_channels_last(rank), strides[i].data());
        if (!channelsLast) {
            nd_dense_strides(rank, shapes[i].data(), 'f', strides[i].data());
        }
        tensors[i] = {nullptr, dtype, rank, shapes[i].data(), strides[i].data()};
    }
    nd_launch launch = {
        firstGpu,        &settings, sizeof settings, tensors.data(), int(tensors.size()) - 1,
        &tensors.back(), 1};
    return kernel.accepts(&launch);
}

// A kernel that declines is replaced by a portable one, which would pass all the tests above.
TEST_F(GpuOps, TunedKernelsAcceptOrdinaryLayersInTheirOwnLayoutAlone) {
    Sizes image = {64, 20, 12, 12};
    Sizes weights = {50, 20, 5, 5};
    Sizes result = {64, 50, 8, 8};
    Sizes pooled = {64, 20, 6, 6};
    auto convolving = [](nd_convolution_pass pass) {
        return nd_convolution_settings{{{5, 5}, {1, 1}, {1, 1}}, pass, 1};
    };
    auto pooling = [](nd_pooling_kind kind) {
        return nd_pooling_settings{{{2, 2}, {2, 2}, {1, 1}}, ND_POOL, kind};
    };
    for (nd_precision each : {ND_PRECISION_DEFAULT, ND_PRECISION_STRICT}) {
        nd_set_precision(each);
        for (nd_dtype dtype : {ND_FLOAT16, ND_FLOAT32, ND_FLOAT64}) {
            auto expect = [&](const nd_kernel &kernel, const auto &settings,
                              const std::vector<Sizes> &shapes) {
                SCOPED_TRACE(std::string(kernel.name) + " in " + nd_dtype_name(dtype));
                EXPECT_TRUE(accepts(kernel, settings, dtype, shapes, true)) << nd_last_error();
                EXPECT_FALSE(accepts(kernel, settings, dtype, shapes, false));
            };
            expect(nd_cudnn_convolution, convolving(ND_CONVOLVE), {image, weights, result});
            expect(nd_cudnn_convolution, convolving(ND_INPUT_GRADIENT), {result, weights, image});
            expect(nd_cudnn_convolution, convolving(ND_WEIGHTS_GRADIENT), {image, result, weights});
            expect(nd_cudnn_average_pooling, pooling(ND_POOL_AVERAGE), {image, pooled});
            expect(nd_cuda_max_pooling, pooling(ND_POOL_MAXIMUM), {image, pooled});
            expect(nd_cublas_matmul, 0, {{2, 3, 4}, {2, 4, 5}, {2, 3, 5}});
        }
    }
}

// The names of the kernels that the thread runs while it lives.
struct KernelNames : nd_observer {
    std::set<std::string> names;

    KernelNames() : nd_observer{[](nd_observer *, nd_device) {}, note} {
        nd_step_observer = this;
    }

    ~KernelNames() {
        nd_step_observer = nullptr;
    }

    static void note(nd_observer *self, const nd_step_label *label) {
        static_cast<KernelNames *>(self)->names.insert(label->kernel);
    }
};

TEST_F(GpuOps, WholeLayersReachTheirKernelsAndRepeatTheirBits) {
    check(nd_set_thread_device("cuda"));
    Array images = pickArray(ND_FLOAT32, {16, 30, 30, 64});
    Array vector = pickArray(ND_FLOAT32, {64});
    Array rows = pickArray(ND_FLOAT16, {2, 4, 64, 512});
    const bool measured[] = {true};
    std::mt19937_64 start = random;
    auto results = [&] {
        random = start;
        Arrays all =
            call(named("batchnorm_training"), {images, vector, vector}, {3}, nullptr, {1e-5});
        all.push_back(call(named("batchnorm_bp"), {images, all[1], all[2], vector, vector, all[0]},
                           {1, 1, 3}, nullptr, {1e-5}, measured)[0]);
        all.push_back(call(named("dot_product_attention"), {rows, rows, rows}, {1, 0})[0]);
        std::ranges::copy(recur(ND_FLOAT32, 32, 600), std::back_inserter(all));
        std::ranges::copy(recur(ND_FLOAT32, 9, 30), std::back_inserter(all));
        std::vector<std::vector<double>> values;
        std::ranges::transform(all, std::back_inserter(values), read);
        return values;
    };
    KernelNames ran;
    EXPECT_TRUE(results() == results());
    for (const char *name : {"cudnn_batch_norm", "cudnn_batch_norm_gradient", "cudnn_attention",
                             "cudnn_lstm", "cuda_lstm", "cuda_lstm_gradient"}) {
        EXPECT_TRUE(ran.names.contains(name)) << name;
    }
}

TEST_F(GpuOps, ThreadsShareOneGpu) {
    auto work = [](double value) {
        check(nd_set_thread_device("cuda"));
        constexpr int64_t side = 256;
        std::vector<double> values(side * side, value);
        for (int round = 0; round < 50; round++) {
            Array x = create(ND_FLOAT64, {side, side});
            check(nd_array_write(x.get(), values.data(), values.size() * sizeof(double)));
            Array sum = call(numbered("reduce_same", 0), call(named("matmul"), {x, x}))[0];
            EXPECT_EQ(read(sum)[0], value * value * side * side * side);
        }
    };
    std::vector<std::jthread> threads;
    for (int value = 1; value <= 4; value++) {
        threads.emplace_back(work, value);
    }
}

} // namespace
