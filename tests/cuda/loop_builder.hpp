// Builds loops by hand, for the tests that compile and run GPU kernels.
#pragma once

#include <algorithm>
#include <vector>

extern "C" {
#include "loops/loop.h"
}

using Sizes = std::vector<int64_t>;

constexpr nd_dtype computeTypes[] = {ND_INT32, ND_INT64, ND_UINT64, ND_FLOAT32, ND_FLOAT64};
constexpr nd_reducer reducers[] = {ND_SUM, ND_PRODUCT, ND_MAXIMUM, ND_MINIMUM};

// Each function that adds an instruction returns its position.
struct LoopBuilder {
    nd_loop loop = {};

    explicit LoopBuilder(const Sizes &shape) {
        loop.rank = int(shape.size());
        std::ranges::copy(shape, loop.shape);
    }

    int operand(nd_dtype dtype, const Sizes &strides) {
        nd_operand &added = loop.operands[loop.operand_count];
        added.dtype = dtype;
        std::ranges::copy(strides, added.strides);
        return loop.operand_count++;
    }

    int step(nd_action action, nd_dtype dtype, int detail, const std::vector<int> &arguments = {}) {
        nd_instruction &added = loop.program[loop.length];
        added = {uint8_t(action), uint8_t(dtype), uint8_t(detail), {}};
        std::ranges::copy(arguments, added.arguments);
        return loop.length++;
    }

    nd_dtype typeOf(int value) const {
        return nd_dtype(loop.program[value].dtype);
    }

    nd_dtype computeTypeOf(int operand) const {
        return nd_compute_type(loop.operands[operand].dtype);
    }

    int load(int operand) {
        return step(ND_LOAD, computeTypeOf(operand), operand);
    }

    int constant(nd_dtype dtype, double value) {
        loop.constants[loop.constant_count] = nd_scalar_cast({.float64 = value}, ND_FLOAT64, dtype);
        return step(ND_CONSTANT, dtype, loop.constant_count++);
    }

    int cast(int value, nd_dtype dtype) {
        return typeOf(value) == dtype ? value : step(ND_CAST, dtype, 0, {value});
    }

    int apply(nd_formula formula, std::vector<int> arguments) {
        arguments.resize(nd_formulas[formula].arity);
        return step(ND_APPLY, typeOf(arguments[0]), formula, arguments);
    }

    void store(int operand, int value) {
        step(ND_STORE, computeTypeOf(operand), operand, {cast(value, computeTypeOf(operand))});
    }

    void accumulate(int operand, int value, nd_reducer reducer) {
        loop.reducer = reducer;
        step(ND_ACCUMULATE, typeOf(value), operand, {value});
    }
};
