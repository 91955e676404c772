// Holds convolution and pooling against plain loops, on random geometries. float32 reaches the
// vendor's kernels, and float64 on the CPU the portable path.
#include "tests/ops/call_op.hpp"

#include <cstdlib>
#include <limits>

namespace op_test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Geometry {
    Sizes image;
    Sizes kernel;
    Sizes stride;
    Sizes pad;
    Sizes dilation;
    int64_t mode = 0; // valid, same or causal
};

int64_t extent(const Geometry &geometry, size_t axis) {
    return (geometry.kernel[axis] - 1) * geometry.dilation[axis] + 1;
}

Sizes positions(const Geometry &geometry) {
    Sizes counts;
    for (size_t axis = 0; axis < geometry.image.size(); axis++) {
        const int64_t lost =
            geometry.mode == 0 ? extent(geometry, axis) - 2 * geometry.pad[axis] : 1;
        counts.push_back((geometry.image[axis] - lost) / geometry.stride[axis] + 1);
    }
    return counts;
}

Sizes arguments(const Geometry &geometry, const Sizes &rest) {
    return joined(joined(joined(geometry.kernel, geometry.stride), geometry.pad),
                  joined(joined(geometry.dilation, {geometry.mode}), rest));
}

// A tap that lies in the image. Each member counts in c order.
struct Hit {
    int64_t position;
    int64_t tap;
    int64_t pixel;
};

// Each window's hits come in the order of their pixels.
std::vector<Hit> hits(const Geometry &geometry) {
    const Sizes counts = positions(geometry);
    std::vector<Hit> found = {{0, 0, 0}};
    for (size_t axis = 0; axis < counts.size(); axis++) {
        const int64_t size = geometry.image[axis];
        const int64_t excess =
            (counts[axis] - 1) * geometry.stride[axis] + extent(geometry, axis) - size;
        const std::array before = {geometry.pad[axis], excess / 2, extent(geometry, axis) - 1};
        std::vector<Hit> longer;
        for (const Hit &hit : found) {
            for (int64_t position = 0; position < counts[axis]; position++) {
                for (int64_t pixel = 0; pixel < size; pixel++) {
                    const int64_t reach =
                        pixel + before.at(geometry.mode) - position * geometry.stride[axis];
                    if (reach >= 0 && reach < extent(geometry, axis) &&
                        reach % geometry.dilation[axis] == 0) {
                        longer.push_back(
                            {hit.position * counts[axis] + position,
                             hit.tap * geometry.kernel[axis] + reach / geometry.dilation[axis],
                             hit.pixel * size + pixel});
                    }
                }
            }
        }
        found = longer;
    }
    return found;
}

unsigned long geometries_seed() {
    const char *given = std::getenv("ND4C_TEST_SEED");
    return given != nullptr ? std::stoul(given) : 0;
}

// One axis in eight has a dilation, stride and padding far beyond the image.
Geometry drawn_geometry(std::mt19937 &random, int rank, int64_t last_mode) {
    Geometry geometry = {.mode = between(random, 0, last_mode)};
    const bool dilates = between(random, 0, 2) == 0;
    for (int axis = 0; axis < rank; axis++) {
        const int64_t scale = between(random, 0, 7) == 0 ? 100000 : 1;
        geometry.image.push_back(between(random, 1, 24 / rank));
        geometry.kernel.push_back(between(random, 1, 4));
        geometry.stride.push_back(between(random, 1, 3) * scale);
        geometry.dilation.push_back(between(random, 1, dilates ? 3 : 1) * scale);
        const int64_t missing = std::max<int64_t>(0, extent(geometry, axis) - geometry.image[axis]);
        geometry.pad.push_back((missing + 1) / 2 + between(random, 0, 1) * scale);
    }
    return geometry;
}

Tensor scaled(Tensor tensor, double factor) {
    for (double &value : tensor.values) {
        value *= factor;
    }
    return tensor;
}

// `groups` is 1, or the number of channels for a depthwise op. Weights are [out, in, kernel...].
void expect_convolution(std::mt19937 &random, const std::string &name, const Geometry &geometry,
                        int64_t batch, int64_t channels, int64_t filters, bool depthwise,
                        double unit = 1) {
    const int64_t outputs = depthwise ? channels * filters : filters;
    const Tensor input = drawn(random, joined({batch, channels}, geometry.image));
    const Tensor weights =
        scaled(drawn(random, joined({filters, channels}, geometry.kernel)), unit);
    const Tensor gradient =
        scaled(drawn(random, joined({batch, outputs}, positions(geometry))), unit);
    Tensor output = zeros(gradient.shape);
    Tensor input_gradient = zeros(input.shape);
    Tensor weights_gradient = zeros(weights.shape);
    const std::vector<Hit> taps = hits(geometry);
    for (int64_t index = 0; index < batch * filters * channels; index++) {
        const int64_t image = index / channels / filters;
        const int64_t filter = index / channels % filters;
        const int64_t channel = index % channels;
        const int64_t out = depthwise ? channel * filters + filter : filter;
        const int64_t x = (image * channels + channel) * product(geometry.image);
        const int64_t w = (filter * channels + channel) * product(geometry.kernel);
        const int64_t y = (image * outputs + out) * product(positions(geometry));
        for (const Hit &hit : taps) {
            const double pixel = input.values[x + hit.pixel];
            const double weight = weights.values[w + hit.tap];
            output.values[y + hit.position] += pixel * weight;
            input_gradient.values[x + hit.pixel] += gradient.values[y + hit.position] * weight;
            weights_gradient.values[w + hit.tap] += gradient.values[y + hit.position] * pixel;
        }
    }
    const Sizes integers = arguments(geometry, {0, 1});
    const char order = between(random, 0, 1) == 0 ? 'c' : 'f';
    expect_op(name, {input, weights}, integers, {output}, order);
    expect_op(name + "_bp", {input, weights, gradient}, integers,
              {input_gradient, weights_gradient}, order);
}

TEST(Convolution, MatchesLoopsOnRandomGeometries) {
    const std::array names = {"conv1d", "conv2d", "conv3dnew", "depthwise_conv2d"};
    std::mt19937 random(geometries_seed());
    for (int trial = 0; trial < 1600 && !HasFailure(); trial++) {
        const bool depthwise = trial % 4 == 3;
        const Geometry geometry = drawn_geometry(random, depthwise ? 2 : 1 + trial % 4, 2);
        const int64_t batch = between(random, 1, 3);
        const int64_t channels = between(random, 1, trial % 5 == 0 ? 20 : 3);
        const int64_t filters = between(random, 1, trial % 7 == 0 ? 20 : 3);
        expect_convolution(random, names.at(trial % 4), geometry, batch, channels, filters,
                           depthwise);
    }
}

TEST(Convolution, IsRightWhereSomeOfOneDnnsKernelsAreNot) {
    std::mt19937 random(8);
    // One channel, and a single strided column of windows.
    expect_convolution(random, "conv2d", {{11, 4}, {4, 2}, {1, 3}, {0, 0}, {1, 1}}, 3, 1, 3, false);
    // The depth's padding exceeds its stride.
    expect_convolution(random, "conv3dnew", {{2, 3, 8}, {4, 3, 1}, {2, 4, 2}, {3, 0, 0}, {1, 1, 1}},
                       2, 48, 32, false);
    // With one thread, there is only the reference.
    expect_convolution(random, "conv2d", {{16, 10}, {9, 4}, {1, 1}, {0, 0}, {2, 2}, 1}, 1, 32, 4,
                       false);
}

TEST(Convolution, AddsUpPiecesOfImagesAndOfTaps) {
    std::mt19937 random(2);
    expect_convolution(random, "conv2d", {{30, 30}, {7, 7}, {1, 1}, {3, 3}, {1, 1}}, 13, 4, 1,
                       false);
    expect_convolution(random, "conv2d", {{40, 40}, {15, 13}, {1, 1}, {7, 6}, {1, 1}}, 1, 8, 1,
                       false);
}

// Winograd's method is not exact on whole numbers, so weights and gradients are kept small.
TEST(Convolution, TakesThreeByThreeFiltersTileByTile) {
    std::mt19937 random(6);
    const double unit = 1.0 / 64;
    expect_convolution(random, "conv2d", {{15, 16}, {3, 3}, {1, 1}, {1, 1}, {1, 1}}, 1, 16, 80,
                       false, unit);
    expect_convolution(random, "conv2d", {{14, 21}, {3, 3}, {1, 1}, {0, 2}, {1, 1}}, 5, 48, 16,
                       false, unit);
    expect_convolution(random, "conv2d", {{7, 8}, {3, 3}, {1, 1}, {0, 0}, {1, 1}, 1}, 4, 272, 32,
                       false, unit);
}

std::vector<Tensor> all_passes(const std::array<Tensor, 3> &tensors, nd_dtype dtype) {
    const Sizes integers = {3, 3, 1, 1, 1, 1, 1, 1, 0, 0, 1};
    std::vector<Array> arrays;
    std::vector<const nd_array *> inputs;
    inputs.reserve(tensors.size());
    for (const Tensor &tensor : tensors) {
        inputs.push_back(arrays.emplace_back(upload(tensor, dtype, 'c')).get());
    }
    std::vector<Tensor> outputs;
    for (const int count : {2, 3}) {
        const nd_op *op = nullptr;
        check(nd_op_find(count == 2 ? "conv2d" : "conv2d_bp", &op));
        const nd_arguments arguments = {.inputs = inputs.data(),
                                        .input_count = count,
                                        .integers = integers.data(),
                                        .integer_count = static_cast<int>(integers.size())};
        nd_array_list results = {};
        check(nd_op_run(op, &arguments, &results));
        for (int index = 0; index < results.count; index++) {
            outputs.push_back(download(results.arrays[index]));
        }
        nd_array_list_free(&results);
    }
    return outputs;
}

// The bound is the one in docs/accuracy.md. Plain sums of these whole numbers are exact.
TEST(Convolution, StaysWithinItsBoundOnTheCpuAndIsPlainIfStrict) {
    std::mt19937 random(7);
    const std::array tensors = {drawn(random, {4, 128, 16, 16}), drawn(random, {64, 128, 3, 3}),
                                drawn(random, {4, 64, 16, 16})};
    const nd_precision precision = nd_get_precision();
    check(nd_set_thread_device("cpu"));
    const auto exact = all_passes(tensors, ND_FLOAT64);
    nd_set_precision(ND_PRECISION_DEFAULT);
    const auto tiled = all_passes(tensors, ND_FLOAT32);
    nd_set_precision(ND_PRECISION_STRICT);
    const auto strict = all_passes(tensors, ND_FLOAT32);
    nd_set_precision(precision);
    nd_set_thread_device(nullptr);
    for (size_t pass = 0; pass < exact.size(); pass++) {
        EXPECT_TRUE(strict[pass].values == exact[pass].values) << "pass " << pass;
        double error = 0;
        for (size_t index = 0; index < exact[pass].values.size(); index++) {
            error =
                std::max(error, std::abs(tiled[pass].values[index] - exact[pass].values[index]));
        }
        EXPECT_GT(error, 0) << "pass " << pass << " did not use Winograd's method";
        EXPECT_LT(error / std::ranges::max(exact[pass].values), 1e-5) << "pass " << pass;
    }
}

// Whatever does not depend on an outlier must be as good as it is in the `usual` results.
void expect_usual_errors(const std::array<Tensor, 3> &spoilt, const std::vector<Tensor> &usual) {
    const auto exact = all_passes(spoilt, ND_FLOAT64);
    const auto tiled = all_passes(spoilt, ND_FLOAT32);
    for (size_t pass = 0; pass < exact.size(); pass++) {
        const double scale = std::ranges::max(usual[pass].values);
        int wrong = 0;
        for (size_t index = 0; index < exact[pass].values.size(); index++) {
            const double wanted = exact[pass].values[index];
            const double got = tiled[pass].values[index];
            const bool is_right = std::isfinite(wanted)
                                      ? std::abs(got - wanted) < 1e-5 * (scale + std::abs(wanted))
                                      : got == wanted || (std::isnan(got) && std::isnan(wanted));
            wrong += is_right ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0) << "pass " << pass;
    }
}

TEST(Convolution, AChannelOfGreaterScaleHidesNoOutlierOnTheCpu) {
    std::mt19937 random(9);
    std::array tensors = {drawn(random, {1, 32, 32, 32}), drawn(random, {16, 32, 3, 3}),
                          drawn(random, {1, 16, 32, 32})};
    const double scale = 0x1p20;
    for (size_t pixel = 0; pixel < 1024; pixel++) {
        tensors[0].values[pixel] = scale;
    }
    for (size_t weight = 0; weight < tensors[1].values.size(); weight++) {
        tensors[1].values[weight] /= weight / 9 % 32 == 0 ? scale : 1;
    }
    const nd_precision precision = nd_get_precision();
    check(nd_set_thread_device("cpu"));
    nd_set_precision(ND_PRECISION_DEFAULT);
    const auto usual = all_passes(tensors, ND_FLOAT64);
    tensors[0].values[1024 + 9 * 32 + 9] = scale;
    expect_usual_errors(tensors, usual);
    nd_set_precision(precision);
    nd_set_thread_device(nullptr);
}

TEST(Convolution, KeepsAnOutlierWithinItsReachOnTheCpu) {
    std::mt19937 random(8);
    const std::array tensors = {drawn(random, {4, 32, 32, 32}), drawn(random, {80, 32, 3, 3}),
                                drawn(random, {4, 80, 32, 32})};
    const nd_precision precision = nd_get_precision();
    check(nd_set_thread_device("cpu"));
    nd_set_precision(ND_PRECISION_DEFAULT);
    const auto usual = all_passes(tensors, ND_FLOAT64);
    for (const double outlier : {-9999.0, 1e10, 1e36, double{INFINITY}, double{NAN}}) {
        for (size_t operand = 0; operand < tensors.size(); operand++) {
            auto spoilt = tensors;
            // In an image: a corner, where four tiles overlap, and the middle of a tile.
            spoilt.at(operand).values.back() = outlier;
            spoilt.at(operand).values[3 * 32 + 4] = outlier;
            spoilt.at(operand).values[1024 + 9 * 32 + 9] = outlier;
            SCOPED_TRACE(testing::Message() << outlier << " in operand " << operand);
            expect_usual_errors(spoilt, usual);
        }
    }
    nd_set_precision(precision);
    nd_set_thread_device(nullptr);
}

// oneDNN's first choice for this writes past its scratchpad.
TEST(Convolution, TakesStridedPointwiseKernels) {
    std::mt19937 random(5);
    expect_convolution(random, "conv2d", {{9, 6}, {1, 1}, {1, 2}, {0, 0}, {1, 1}}, 1, 3, 3, false);
}

void expect_maximum(std::mt19937 &random, const std::string &name, const Geometry &geometry,
                    const Tensor &input) {
    const Tensor gradient =
        drawn(random, joined({input.shape[0], input.shape[1]}, positions(geometry)));
    Tensor output = zeros(gradient.shape);
    Tensor input_gradient = zeros(input.shape);
    const int64_t windows = product(positions(geometry));
    const std::vector<Hit> taps = hits(geometry);
    std::vector<int64_t> winners(output.values.size(), -1);
    for (int64_t plane = 0; plane < input.shape[0] * input.shape[1]; plane++) {
        for (const Hit &hit : taps) {
            const int64_t pixel = plane * product(geometry.image) + hit.pixel;
            int64_t &winner = winners[plane * windows + hit.position];
            if (winner < 0 || input.values[pixel] > input.values[winner] ||
                (std::isnan(input.values[pixel]) && !std::isnan(input.values[winner]))) {
                winner = pixel;
            }
        }
    }
    for (size_t window = 0; window < winners.size(); window++) {
        output.values[window] = -infinity;
        if (winners[window] >= 0) {
            output.values[window] = input.values[winners[window]];
            input_gradient.values[winners[window]] += gradient.values[window];
        }
    }
    expect_op(name, {input}, arguments(geometry, {0}), {output});
    expect_op(name + "_bp", {input, gradient}, arguments(geometry, {0}), {input_gradient});
}

void expect_average(std::mt19937 &random, const std::string &name, const Geometry &geometry,
                    const Tensor &input, bool counts_padding) {
    const Tensor gradient =
        drawn(random, joined({input.shape[0], input.shape[1]}, positions(geometry)));
    Tensor output = zeros(gradient.shape);
    Tensor input_gradient = zeros(input.shape);
    const std::vector<Hit> taps = hits(geometry);
    Sizes inside(product(positions(geometry)));
    for (const Hit &hit : taps) {
        inside[hit.position]++;
    }
    for (int64_t plane = 0; plane < input.shape[0] * input.shape[1]; plane++) {
        const int64_t x = plane * product(geometry.image);
        const int64_t y = plane * std::ssize(inside);
        for (const Hit &hit : taps) {
            const auto count = static_cast<double>(counts_padding ? product(geometry.kernel)
                                                                  : inside[hit.position]);
            output.values[y + hit.position] += input.values[x + hit.pixel] / count;
            input_gradient.values[x + hit.pixel] += gradient.values[y + hit.position] / count;
        }
    }
    const Sizes integers = arguments(geometry, {counts_padding ? 1 : 0});
    expect_op(name, {input}, integers, {output});
    expect_op(name + "_bp", {input, gradient}, integers, {input_gradient});
}

TEST(Pooling, MatchesLoopsOnRandomGeometries) {
    std::mt19937 random(geometries_seed());
    for (int trial = 0; trial < 120 && !HasFailure(); trial++) {
        const int rank = trial % 3 == 0 ? 3 : 2;
        const std::string suffix = rank == 2 ? "pool2d" : "pool3dnew";
        const Geometry geometry = drawn_geometry(random, rank, 1);
        Tensor input =
            drawn(random, joined({between(random, 1, 2), between(random, 1, 19)}, geometry.image));
        expect_average(random, "avg" + suffix, geometry, input, trial % 2 == 0);
        expect_maximum(random, "max" + suffix, geometry, input);
        for (double &value : input.values) {
            const std::array extremes = {
                value,     -infinity,    -infinity,
                -infinity, std::nan(""), double{std::numeric_limits<float>::lowest()}};
            value = extremes.at(between(random, 0, trial % 2 == 0 ? 3 : 5));
        }
        expect_maximum(random, "max" + suffix, geometry, input);
    }
}

TEST(Pooling, TakesKernelsFarLargerThanTheImage) {
    constexpr int64_t huge = 1000000000;
    std::mt19937 random(4);
    for (const Geometry &geometry :
         {Geometry{{5, 6}, {huge, huge}, {1, 2}, {0, 0}, {1, 2}, 1},
          Geometry{{5, 6}, {huge, 3}, {huge - 3, 1}, {huge - 2, 0}, {1, 1}}}) {
        const Tensor input = drawn(random, {2, 3, 5, 6});
        expect_maximum(random, "maxpool2d", geometry, input);
        expect_average(random, "avgpool2d", geometry, input, false);
    }
}

} // namespace
} // namespace op_test
