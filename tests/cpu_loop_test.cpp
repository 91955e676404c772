// Runs random loops on the CPU, and compares all their memory with a point-by-point evaluation.
#include "cuda/loop_builder.hpp"

#include <cstring>
#include <gtest/gtest.h>
#include <numeric>
#include <random>

extern "C" {
#include "helpers/shape.h"
#include "loops/cpu/strips.h"
#include "loops/prepared.h"
}

namespace {

using Memory = std::vector<std::vector<char>>;

// Small whole numbers and formulas that keep them so, which makes every order of folding exact.
class RandomLoop : LoopBuilder {
  public:
    RandomLoop(const Sizes &shape, unsigned seed) : LoopBuilder(shape), random(seed) {
        nd_dtype compute = pick({ND_FLOAT32, ND_FLOAT32, ND_FLOAT64, ND_INT32, ND_INT64});
        std::vector<int> values;
        std::vector<int> writable;
        for (int inputs = pick({1, 2, 3}); inputs > 0; inputs--) {
            nd_axes repeated = oneIn(3) ? random() : 0;
            int input = array(oneIn(3) ? storageType() : compute, repeated);
            values.push_back(cast(load(input), compute));
            if (repeated == 0) {
                writable.push_back(input);
            }
        }
        for (int steps = pick({0, 1, 2, 3, 6}); steps > 0; steps--) {
            values.push_back(cast(next(values), compute));
        }
        int folds = pick({0, 0, 1, 1, 3});
        for (int stores = pick({0, 1}) + (folds == 0); stores > 0; stores--) {
            bool inPlace = !writable.empty() && oneIn(2);
            write(inPlace ? writable.back() : array(oneIn(2) ? storageType() : compute, 0),
                  recent(values));
            writable.resize(writable.size() - inPlace);
        }
        addFolds(folds, values);
    }

    Memory evaluate() const {
        Memory results = memory;
        Sizes point(loop.rank);
        do {
            evaluateAt(point, results);
        } while (advance(point));
        return results;
    }

    Memory run() const {
        Memory results = memory;
        nd_loop placed = placedIn(results);
        EXPECT_EQ(nd_loop_run(ND_CPU, &placed), ND_OK);
        return results;
    }

    // Prepares the loop on other memory than it then runs with.
    Memory runPrepared() const {
        Memory other = memory;
        nd_loop placed = placedIn(other);
        nd_prepared *prepared = nullptr;
        EXPECT_EQ(nd_loop_prepare(ND_CPU, &placed, &prepared), ND_OK);
        Memory results = memory;
        placed = placedIn(results);
        std::vector<void *> data;
        data.reserve(ND_MAX_OPERANDS);
        for (int i = 0; i < loop.operand_count; i++) {
            data.push_back(placed.operands[i].data);
        }
        EXPECT_EQ(nd_prepared_run(prepared, data.data()), ND_OK);
        nd_prepared_free(prepared);
        return results;
    }

  private:
    std::mt19937 random;
    Memory memory;
    Sizes firstElements;

    template <typename T> T pick(std::initializer_list<T> choices) {
        return choices.begin()[random() % choices.size()];
    }

    bool oneIn(unsigned count) {
        return random() % count == 0;
    }

    nd_dtype storageType() {
        return pick({ND_BOOL, ND_INT8, ND_INT16, ND_INT64, ND_FLOAT16, ND_FLOAT32, ND_FLOAT64});
    }

    int recent(const std::vector<int> &values) {
        return oneIn(2) ? values.back() : values[random() % values.size()];
    }

    int array(nd_dtype dtype, nd_axes repeated) {
        std::vector<int> axes(loop.rank);
        std::iota(axes.rbegin(), axes.rend(), 0);
        if (oneIn(4)) {
            std::ranges::shuffle(axes, random);
        }
        Sizes strides(loop.rank);
        int64_t stride = pick({1, 1, 1, 1, 2, 2, 3});
        int64_t first = 0;
        for (int axis : axes) {
            if ((repeated & ND_AXIS(axis)) == 0) {
                bool reversed = oneIn(12);
                strides[axis] = reversed ? -stride : stride;
                first += reversed ? stride * (loop.shape[axis] - 1) : 0;
                stride = stride * loop.shape[axis] + oneIn(6);
            }
        }
        size_t size = nd_dtype_size(dtype);
        std::vector<char> &bytes = memory.emplace_back(stride * size);
        for (size_t at = 0; at < bytes.size(); at += size) {
            put(dtype, &bytes[at], nd_scalar_cast({.int32 = int(random() % 3)}, ND_INT32, dtype));
        }
        firstElements.push_back(first);
        return operand(dtype, strides);
    }

    int next(const std::vector<int> &values) {
        nd_dtype dtype = typeOf(values[0]);
        if (oneIn(10)) {
            int narrow = dtype == ND_FLOAT32 ? ND_BFLOAT16 : ND_INT8;
            nd_dtype wide = nd_compute_type(nd_dtype(narrow));
            return step(ND_ROUND, wide, narrow, {cast(recent(values), wide)});
        }
        nd_formula formula = pick({ND_F_ADD, ND_F_SUBTRACT, ND_F_MULTIPLY, ND_F_ABS, ND_F_SQUARE,
                                   ND_F_LESS, ND_F_NOT_EQUAL, ND_F_WHERE, ND_F_MAXIMUM});
        bool grows = formula == ND_F_MULTIPLY || formula == ND_F_SQUARE;
        std::vector<int> arguments;
        for (int i = 0; i < nd_formulas[formula].arity; i++) {
            int array = grows ? values[0] : recent(values);
            arguments.push_back(oneIn(4) ? constant(dtype, pick({1, 2})) : array);
        }
        return apply(formula, arguments);
    }

    void write(int target, int value) {
        if (loop.operands[target].dtype == ND_BOOL) {
            int truth = apply(ND_F_LESS, {value, constant(typeOf(value), 1)});
            step(ND_STORE, typeOf(truth), target, {truth});
        } else {
            store(target, value);
        }
    }

    void addFolds(int count, const std::vector<int> &values) {
        nd_axes folded = random();
        nd_reducer reducer = pick({ND_SUM, ND_SUM, ND_MAXIMUM, ND_MINIMUM});
        std::vector<int> terms(count);
        for (int &term : terms) {
            term = oneIn(3) ? cast(recent(values), ND_INT32) : recent(values);
        }
        for (int term : terms) {
            int totals = array(typeOf(term), folded);
            accumulate(totals, term, reducer);
        }
    }

    static void put(nd_dtype dtype, void *element, nd_scalar value) {
        nd_cpu_strips()->narrow[dtype](1, element, &value, nullptr, nullptr, {});
    }

    nd_loop placedIn(Memory &blocks) const {
        nd_loop placed = loop;
        for (int i = 0; i < loop.operand_count; i++) {
            placed.operands[i].data = elementAt(Sizes(loop.rank), i, blocks);
        }
        return placed;
    }

    char *elementAt(const Sizes &point, int number, Memory &blocks) const {
        const nd_operand &found = loop.operands[number];
        int64_t offset =
            std::inner_product(point.begin(), point.end(), found.strides, firstElements[number]);
        return &blocks[number][offset * nd_dtype_size(found.dtype)];
    }

    bool advance(Sizes &point) const {
        for (int axis = loop.rank - 1; axis >= 0; axis--) {
            if (++point[axis] < loop.shape[axis]) {
                return true;
            }
            point[axis] = 0;
        }
        return false;
    }

    nd_scalar fold(const Sizes &point, int number, char *element, nd_scalar term) const {
        const nd_operand &totals = loop.operands[number];
        for (int axis = 0; axis < loop.rank; axis++) {
            if (totals.strides[axis] == 0 && point[axis] > 0) {
                nd_formula formulas[] = {ND_F_ADD, ND_F_MULTIPLY, ND_F_MAXIMUM, ND_F_MINIMUM};
                nd_scalar pair[3] = {nd_scalar_load(totals.dtype, element), term};
                return nd_scalar_apply(formulas[loop.reducer], totals.dtype, pair);
            }
        }
        return term;
    }

    void evaluateAt(const Sizes &point, Memory &blocks) const {
        nd_scalar values[ND_MAX_INSTRUCTIONS];
        values[0] = {};
        for (int at = 0; at < loop.length; at++) {
            auto [action, type, detail, arguments] = loop.program[at];
            auto dtype = nd_dtype(type);
            nd_scalar given[] = {values[arguments[0]], values[arguments[1]], values[arguments[2]]};
            if (action == ND_CONSTANT) {
                values[at] = loop.constants[detail];
            } else if (action == ND_APPLY) {
                values[at] = nd_scalar_apply(nd_formula(detail), dtype, given);
            } else if (action == ND_CAST || action == ND_ROUND) {
                nd_dtype to = action == ND_CAST ? dtype : nd_dtype(detail);
                values[at] = nd_scalar_cast(given[0], typeOf(arguments[0]), to);
            } else {
                nd_dtype stored = loop.operands[detail].dtype;
                char *element = elementAt(point, detail, blocks);
                if (action == ND_STORE) {
                    put(stored, element, nd_scalar_cast(given[0], dtype, stored));
                } else if (action == ND_ACCUMULATE) {
                    put(stored, element, fold(point, detail, element, given[0]));
                }
                values[at] = nd_scalar_load(stored, element);
            }
        }
    }
};

void expectRightLoops(const Sizes &shape, unsigned count) {
    for (unsigned seed = 0; seed < count; seed++) {
        SCOPED_TRACE(testing::PrintToString(shape) + ", seed " + std::to_string(seed));
        RandomLoop loop(shape, int64_t{seed} * 31 + shape[0]);
        Memory expected = loop.evaluate();
        ASSERT_TRUE(loop.run() == expected);
        ASSERT_TRUE(loop.runPrepared() == expected);
    }
}

TEST(CpuLoop, OneTile) {
    for (const Sizes &shape : {Sizes{1}, {16}, {4, 4}, {65}, {3, 70}, {40, 3}, {2, 5, 13}}) {
        expectRightLoops(shape, 200);
    }
}

TEST(CpuLoop, SeveralTiles) {
    for (const Sizes &shape :
         {Sizes{2100}, {3, 1100}, {37, 70}, {300, 10}, {5, 33, 17}, {3, 224, 2}}) {
        expectRightLoops(shape, 40);
    }
}

TEST(CpuLoop, EnoughTilesToPrefetchAndToShare) {
    for (const Sizes &shape : {Sizes{70001}, {260, 270}, {7000, 10}, {270001}}) {
        expectRightLoops(shape, 4);
    }
}

std::vector<float> sumsOfProducts(std::vector<float> &values, int64_t rows, int64_t columns) {
    LoopBuilder job({rows, columns});
    std::vector<float> sums(rows);
    int product = job.constant(ND_FLOAT32, 1);
    for (int factor = 0; factor < 4; factor++) {
        int input = job.operand(ND_FLOAT32, {columns, 1});
        job.loop.operands[input].data = &values[factor];
        product = job.apply(ND_F_MULTIPLY, {product, job.load(input)});
    }
    int output = job.operand(ND_FLOAT32, {1, 0});
    job.loop.operands[output].data = sums.data();
    job.accumulate(output, product, ND_SUM);
    EXPECT_EQ(nd_loop_run(ND_CPU, &job.loop), ND_OK);
    return sums;
}

TEST(CpuLoop, ARowHasTheSameSumAloneAndAmongOthers) {
    constexpr int64_t rows = 50;
    std::mt19937 random(1);
    for (int64_t columns : {100, 300, 1000, 3000}) {
        std::vector<float> values(rows * columns + 4);
        std::ranges::generate(values, [&] { return std::normal_distribution<float>()(random); });
        std::vector<float> sums = sumsOfProducts(values, rows, columns);
        for (float sum : sums) {
            EXPECT_EQ(sumsOfProducts(values, 1, columns)[0], sum) << columns << " columns";
            values.erase(values.begin(), values.begin() + columns);
        }
    }
}

// Whole numbers below 128, which every float type holds and sums exactly in any order.
int wholeAt(int64_t row, int64_t column) {
    return int((row * 31 + column * 7) % 127);
}

void expectRightSums(nd_dtype dtype, int64_t rows, int64_t columns, int64_t gap, int axis) {
    SCOPED_TRACE(testing::Message() << nd_dtype_name(dtype) << " " << rows << " x " << columns
                                    << " + " << gap << " along " << axis);
    size_t size = nd_dtype_size(dtype);
    std::vector<char> elements(rows * (columns + gap) * size, 0x55);
    std::vector<double> expected(axis == 0 ? columns : rows);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            nd_scalar value = nd_scalar_cast({.int32 = wholeAt(row, column)}, ND_INT32, dtype);
            nd_cpu_strips()->narrow[dtype](1, &elements[(row * (columns + gap) + column) * size],
                                           &value, nullptr, nullptr, {});
            expected[axis == 0 ? column : row] += wholeAt(row, column);
        }
    }
    LoopBuilder job({rows, columns});
    std::vector<float> sums(expected.size());
    int input = job.operand(dtype, {columns + gap, 1});
    int output = job.operand(ND_FLOAT32, {axis, 1 - axis});
    job.loop.operands[input].data = elements.data();
    job.loop.operands[output].data = sums.data();
    job.accumulate(output, job.load(input), ND_SUM);
    ASSERT_EQ(nd_loop_run(ND_CPU, &job.loop), ND_OK);
    EXPECT_TRUE(std::ranges::equal(sums, expected));
}

TEST(CpuLoop, SumsOfAnOperandAsItLies) {
    for (nd_dtype dtype : {ND_FLOAT16, ND_BFLOAT16, ND_FLOAT32}) {
        for (const Sizes &shape : {Sizes{3, 5}, {41, 77}, {23, 203}, {7, 5133}, {531, 1041}}) {
            for (int variant = 0; variant < 4; variant++) {
                expectRightSums(dtype, shape[0], shape[1], variant / 2, variant % 2);
            }
        }
    }
}

TEST(CpuLoop, OutputsThatOutgrowTheCacheAreWrittenToTheirEdges) {
    constexpr int64_t count = 5'000'003;
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    std::vector<float> copies(count + 2, -1);
    std::vector<uint8_t> bytes(count + 2, 9);
    LoopBuilder job({count});
    int input = job.operand(ND_FLOAT32, {1});
    int outputs[] = {job.operand(ND_FLOAT32, {1}), job.operand(ND_UINT8, {1})};
    job.loop.operands[input].data = values.data();
    job.loop.operands[outputs[0]].data = &copies[1];
    job.loop.operands[outputs[1]].data = &bytes[1];
    int value = job.load(input);
    job.store(outputs[0], value);
    job.store(outputs[1], value);
    int threads = nd_get_threads();
    nd_set_threads(2);
    EXPECT_EQ(nd_loop_run(ND_CPU, &job.loop), ND_OK);
    nd_set_threads(threads);
    EXPECT_TRUE(std::equal(values.begin(), values.end(), &copies[1]));
    EXPECT_TRUE(std::equal(values.begin(), values.end(), &bytes[1],
                           [](float whole, uint8_t low) { return int(whole) % 256 == low; }));
    EXPECT_EQ(copies.front() + copies.back(), -2);
    EXPECT_EQ(bytes.front() + bytes.back(), 18);
}

// One NaN sends its whole chunk the long way.
template <typename T> void expectTheSameExpBesideNan(nd_dtype dtype, T reach) {
    nd_strip *exp = nd_cpu_strips()->apply[ND_F_EXP][dtype];
    for (int step = -2000; step <= 2000; step++) {
        T x[] = {reach * T(step) / 2000, std::numeric_limits<T>::quiet_NaN()};
        T alone = 0;
        T beside[2];
        exp(1, &alone, x, nullptr, nullptr, {});
        exp(2, beside, x, nullptr, nullptr, {});
        ASSERT_EQ(alone, beside[0]) << x[0];
    }
}

TEST(CpuLoop, ExpDoesNotDependOnItsNeighbours) {
    expectTheSameExpBesideNan<float>(ND_FLOAT32, 110);
    expectTheSameExpBesideNan<double>(ND_FLOAT64, 750);
}

} // namespace
