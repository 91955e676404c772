// Compiles every formula, element type, walk and reducer for the GPU. None of it needs one.
#include "loop_builder.hpp"
#include "temporary_cache.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

extern "C" {
#include "blas/cuda/lstm_steps.h"
#include "helpers/cuda/nvrtc.h"
#include "loops/body.h"
#include "loops/cuda/walk.h"
}

namespace {

constexpr int hopper = 90;
constexpr int multiprocessors = 132;

std::string takeBytes(const nd_cuda_image &image) {
    std::string bytes(image.bytes, image.size);
    free(image.bytes);
    return bytes;
}

nd_cuda_walk choose(const LoopBuilder &builder) {
    nd_cuda_walk walk;
    nd_cuda_walk_choose(&builder.loop, multiprocessors, &walk);
    return walk;
}

nd_cuda_source sourceOf(const LoopBuilder &builder) {
    nd_cuda_walk walk = choose(builder);
    nd_cuda_source source = {};
    nd_cuda_walk_write(&walk.structure, &source);
    return source;
}

// ND4C_TEST_GPUS=50-72 names the compute capabilities under test, of those that NVRTC supports.
std::vector<int> capabilitiesUnderTest() {
    const char *range = getenv("ND4C_TEST_GPUS");
    if (range == nullptr) {
        return {hopper};
    }
    char *dash = nullptr;
    long least = strtol(range, &dash, 10);
    long most = *dash == '-' ? strtol(dash + 1, nullptr, 10) : least;
    std::vector<int> capabilities(nd_nvrtc.architectures,
                                  nd_nvrtc.architectures + nd_nvrtc.architecture_count);
    std::erase_if(capabilities, [&](int each) { return each < least || each > most; });
    EXPECT_FALSE(capabilities.empty()) << "NVRTC supports none of " << range;
    return capabilities;
}

void compile(const nd_cuda_source &source) {
    for (int capability : capabilitiesUnderTest()) {
        nd_cuda_image image;
        if (nd_cuda_compile(&source, capability, &image) == ND_OK) {
            EXPECT_TRUE(takeBytes(image).starts_with("\177ELF"));
        } else {
            ADD_FAILURE() << "sm_" << capability << ": " << nd_last_error() << "\n" << source.text;
        }
    }
}

void compile(const nd_cuda_kernel &kernel) {
    nd_cuda_source source = {};
    nd_cuda_write_kernel(&kernel, &source);
    compile(source);
}

// Also says how the loop is walked.
nd_cuda_walk_structure compile(const LoopBuilder &builder) {
    compile(sourceOf(builder));
    return choose(builder).structure;
}

LoopBuilder copying(nd_dtype dtype, const Sizes &shape, const Sizes &from, const Sizes &to) {
    LoopBuilder builder(shape);
    int value = builder.load(builder.operand(dtype, from));
    builder.store(builder.operand(dtype, to), value);
    return builder;
}

LoopBuilder reducing(nd_dtype dtype, nd_reducer reducer, const Sizes &shape, const Sizes &from,
                     const Sizes &to) {
    LoopBuilder builder(shape);
    int value = builder.load(builder.operand(dtype, from));
    builder.accumulate(builder.operand(dtype, to), value, reducer);
    return builder;
}

class Nvrtc : public testing::Test {
    void SetUp() override {
        if (nd_nvrtc_load() != ND_OK) {
            ASSERT_EQ(getenv("ND4C_CUDA_PATH"), nullptr) << nd_last_error();
            GTEST_SKIP() << nd_last_error();
        }
    }
};

TEST_F(Nvrtc, CompilesEveryFormulaInEveryComputeType) {
    for (nd_dtype dtype : computeTypes) {
        LoopBuilder builder({100});
        int data = builder.operand(dtype, {1});
        int value = builder.load(data);
        int other = builder.load(builder.operand(dtype, {1}));
        for (int formula = 0; formula < ND_FORMULA_COUNT; formula++) {
            ASSERT_LT(builder.loop.length, ND_MAX_INSTRUCTIONS - 1);
            if (nd_dtype_in(dtype, nd_formulas[formula].types)) {
                value = builder.apply(nd_formula(formula), {value, other, other});
            }
        }
        builder.store(data, value);
        compile(builder);
    }
}

TEST_F(Nvrtc, CompilesEveryCast) {
    LoopBuilder builder({100});
    for (nd_dtype dtype : computeTypes) {
        builder.operand(dtype, {1});
    }
    for (int from = 0; from < builder.loop.operand_count; from++) {
        int value = builder.load(from);
        for (int to = 0; to < builder.loop.operand_count; to++) {
            builder.store(to, value);
        }
    }
    compile(builder);
}

TEST_F(Nvrtc, CompilesEveryAccessToEveryElementType) {
    for (int each = 0; each < ND_DTYPE_COUNT; each++) {
        auto dtype = nd_dtype(each);
        LoopBuilder builder = copying(dtype, {1 << 20}, {1}, {1});
        int index = builder.step(ND_INDEX, ND_INT64, builder.operand(ND_INT64, {1}));
        int fetched =
            builder.step(ND_FETCH, nd_compute_type(dtype), builder.operand(dtype, {0}), {index});
        builder.store(1, builder.step(ND_ROUND, nd_compute_type(dtype), dtype, {fetched}));
        EXPECT_GT(compile(builder).vector, 1);
    }
}

TEST_F(Nvrtc, CompilesEveryWalkOfAMap) {
    for (nd_dtype dtype : {ND_INT8, ND_FLOAT16, ND_FLOAT32, ND_FLOAT64}) {
        EXPECT_EQ(compile(copying(dtype, {999, 999}, {1000, 1}, {999, 1})).vector, 1);
        EXPECT_EQ(compile(copying(dtype, {1024, 1024}, {1, 0}, {1024, 1})).repeated, 1);
        EXPECT_EQ(compile(copying(dtype, {999, 999}, {1, 999}, {999, 1})).side, 64);
        EXPECT_EQ(compile(copying(dtype, {99, 40, 40}, {1600, 40, 1}, {1600, 1, 40})).side, 32);
    }
    constexpr int64_t side = 1 << 17;
    EXPECT_TRUE(compile(copying(ND_INT8, {side, side}, {0, 1}, {side, 1})).wide);
    EXPECT_TRUE(compile(copying(ND_INT8, {side, side}, {1, side}, {side, 1})).wide);
}

TEST_F(Nvrtc, CompilesEveryReducerInEveryComputeType) {
    for (nd_dtype dtype : computeTypes) {
        for (nd_reducer reducer : reducers) {
            EXPECT_EQ(compile(reducing(dtype, reducer, {512, 512}, {512, 1}, {1, 0})).kind,
                      ND_CUDA_INNER_REDUCTION);
            EXPECT_EQ(compile(reducing(dtype, reducer, {512, 512}, {512, 1}, {0, 1})).kind,
                      ND_CUDA_OUTER_REDUCTION);
        }
    }
}

TEST_F(Nvrtc, CompilesEveryWalkOfAReduction) {
    EXPECT_EQ(compile(reducing(ND_BOOL, ND_MAXIMUM, {1 << 20}, {1}, {0})).kept_rank, 0);
    EXPECT_EQ(compile(reducing(ND_FLOAT16, ND_SUM, {1}, {1}, {1})).kept_rank, 1);
    EXPECT_EQ(compile(reducing(ND_BFLOAT16, ND_SUM, {31, 31, 31, 31}, {32768, 1024, 32, 1},
                               {31, 0, 1, 0}))
                  .kept_rank,
              2);
    EXPECT_TRUE(compile(reducing(ND_FLOAT32, ND_SUM, {1 << 17, 1 << 17}, {0, 1}, {0, 0})).wide);
}

TEST_F(Nvrtc, CompilesEveryFoldOfRows) {
    int64_t length = 5;
    for (nd_dtype dtype : computeTypes) {
        LoopBuilder builder({100, length});
        int data = builder.operand(dtype, {length, 1});
        int rows = builder.operand(ND_INT64, {1, 0});
        int value = builder.load(data);
        for (nd_reducer reducer : reducers) {
            value = builder.step(ND_FOLD_ROW, dtype, rows, {value, reducer});
        }
        builder.store(data, value);
        builder.store(builder.operand(dtype, {1, 0}), value);
        EXPECT_EQ(compile(builder).per_row, 1 << 2);
        length = std::min<int64_t>(8 * length, ND_LONGEST_ROW);
    }
}

TEST_F(Nvrtc, CompilesTheSplittingOfFactors) {
    nd_cuda_kernel kernel = {"loops/cuda/split.cuh", "nd_split_matrix", {}};
    compile(kernel);
}

TEST_F(Nvrtc, CompilesTheStepsOfAnLstm) {
    for (nd_dtype dtype : {ND_FLOAT32, ND_FLOAT64}) {
        compile(nd_cuda_lstm_step(dtype, false));
    }
}

TEST_F(Nvrtc, CompilesMaximumPooling) {
    for (nd_dtype dtype : {ND_FLOAT16, ND_BFLOAT16, ND_FLOAT32, ND_FLOAT64}) {
        for (int vector : {1, 4}) {
            const nd_cuda_type &type = nd_cuda_types[dtype];
            nd_cuda_kernel kernel = {"loops/cuda/max_pooling.cuh",
                                     "nd_find_maxima",
                                     {{"ND_TYPE", type.name},
                                      {"ND_ELEMENT", type.element},
                                      {"ND_VECTOR", nullptr, vector}}};
            compile(kernel);
        }
    }
}

TEST_F(Nvrtc, CompilesEveryBodyInEveryType) {
    ASSERT_NE(nd_first_body(), nullptr);
    for (const nd_body *body = nd_first_body(); body != nullptr; body = body->next) {
        for (nd_dtype dtype : computeTypes) {
            if (body->file != nullptr && nd_dtype_in(dtype, body->types)) {
                nd_cuda_kernel kernel = nd_body_for_cuda(body, dtype);
                compile(kernel);
            }
        }
    }
}

TEST_F(Nvrtc, GivesPtxToAGpuThatIsNewerThanItself) {
    nd_cuda_source source = sourceOf(copying(ND_FLOAT32, {9}, {1}, {1}));
    nd_cuda_image image;
    ASSERT_EQ(nd_cuda_compile(&source, 990, &image), ND_OK) << nd_last_error();
    int newest = nd_nvrtc.architectures[nd_nvrtc.architecture_count - 1];
    EXPECT_NE(takeBytes(image).find(".target sm_" + std::to_string(newest)), std::string::npos);
}

TEST_F(Nvrtc, ReportsTheCompilersLog) {
    nd_cuda_kernel kernel = {
        "loops/cuda/absent.cuh", "nd_absent", {{"ND_TYPE", "float"}, {"ND_LANES", nullptr, 4}}};
    nd_cuda_source source = {};
    EXPECT_STREQ(nd_cuda_write_kernel(&kernel, &source), "nd_absent");
    EXPECT_TRUE(
        std::string(source.text).starts_with("#define ND_TYPE float\n#define ND_LANES 4\n"));
    nd_cuda_image image;
    EXPECT_EQ(nd_cuda_compile(&source, hopper, &image), ND_DEVICE_ERROR);
    EXPECT_NE(std::string(nd_last_error()).find("absent.cuh"), std::string::npos);
}

TEST_F(Nvrtc, KeepsOneFileForEachSourceAndArchitecture) {
    TemporaryCache cache;
    nd_cuda_source source = sourceOf(copying(ND_FLOAT32, {9}, {1}, {1}));
    std::vector<std::string> images;
    for (int capability : {hopper, 80, hopper}) {
        nd_cuda_image image;
        ASSERT_EQ(nd_cuda_compile_cached(&source, capability, &image), ND_OK) << nd_last_error();
        images.push_back(takeBytes(image));
    }
    EXPECT_NE(images[0], images[1]);
    EXPECT_EQ(images[0], images[2]);
    EXPECT_EQ(cache.files().size(), 2U);
}

TEST(KernelSource, SizesAndConstantsShareOneKernel) {
    auto source = [](int64_t rows, int64_t columns, double constant) {
        LoopBuilder builder = copying(ND_FLOAT32, {rows, columns}, {2 * columns, 1}, {columns, 1});
        builder.store(1, builder.constant(ND_FLOAT32, constant));
        return std::string(sourceOf(builder).text);
    };
    EXPECT_EQ(source(300, 400, 0.5), source(5001, 64, 7));
}

} // namespace
