// Random matrices, and checks that factors have the properties that define them.
#pragma once

#include "tests/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace factors {

// A batch of matrices on the host, in c order.
struct Matrices {
    int64_t batch;
    int64_t rows;
    int64_t columns;
    std::vector<double> values;

    Matrices(int64_t count, int64_t height, int64_t width)
        : batch(count), rows(height), columns(width), values(count * height * width) {
    }

    // A batch of vectors becomes matrices of one column.
    explicit Matrices(const nd::Array &array)
        : batch(array.shape()[0]), rows(array.shape()[1]),
          columns(array.shape().size() > 2 ? array.shape()[2] : 1), values(array.values()) {
    }

    [[nodiscard]] double at(int64_t matrix, int64_t row, int64_t column) const {
        return values[(matrix * rows + row) * columns + column];
    }

    [[nodiscard]] nd::Array as(nd_dtype dtype) const {
        return nd::Array::of(dtype, {batch, rows, columns}, values);
    }
};

template <class Element>
Matrices tabulate(int64_t batch, int64_t rows, int64_t columns, Element element) {
    Matrices result(batch, rows, columns);
    for (int64_t index = 0; index < batch * rows * columns; index++) {
        result.values[index] =
            element(index / columns / rows, index / columns % rows, index % columns);
    }
    return result;
}

inline Matrices randomMatrices(int64_t batch, int64_t rows, int64_t columns) {
    std::mt19937_64 random(batch + 100 * rows + 10000 * columns);
    std::uniform_real_distribution<float> uniform(-1, 1);
    return tabulate(batch, rows, columns, [&](auto...) { return uniform(random); });
}

inline Matrices transposed(const Matrices &x) {
    return tabulate(x.batch, x.columns, x.rows,
                    [&](auto matrix, auto row, auto column) { return x.at(matrix, column, row); });
}

// Surplus columns of `a` or rows of `b` are left out.
inline Matrices operator*(const Matrices &a, const Matrices &b) {
    return tabulate(a.batch, a.rows, b.columns, [&](auto matrix, auto row, auto column) {
        double sum = 0;
        for (int64_t step = 0; step < std::min(a.columns, b.rows); step++) {
            sum += a.at(matrix, row, step) * b.at(matrix, step, column);
        }
        return sum;
    });
}

inline Matrices diagonal(const Matrices &vectors) {
    return tabulate(vectors.batch, vectors.rows, vectors.rows,
                    [&](auto matrix, auto row, auto column) {
                        return row == column ? vectors.at(matrix, row, 0) : 0;
                    });
}

// Well conditioned: symmetric, with eigenvalues from 1 to about 3.
inline Matrices positiveDefinite(int64_t batch, int64_t size) {
    Matrices x = randomMatrices(batch, size, size);
    Matrices gram = transposed(x) * x;
    return tabulate(batch, size, size, [&](auto matrix, auto row, auto column) {
        return gram.at(matrix, row, column) / double(size) + (row == column ? 1 : 0);
    });
}

// Well conditioned too, but its large elements are off the diagonal, so it needs pivoting.
inline Matrices invertible(int64_t batch, int64_t size) {
    Matrices x = positiveDefinite(batch, size);
    return tabulate(batch, size, size, [&](auto matrix, auto row, auto column) {
        return x.at(matrix, (row + matrix + 1) % size, column);
    });
}

inline void expectNear(const Matrices &got, const Matrices &expected, nd_dtype dtype) {
    ASSERT_EQ(got.values.size(), expected.values.size());
    double tolerance = dtype == ND_FLOAT32 ? 2e-4 : 1e-11;
    for (size_t index = 0; index < got.values.size(); index++) {
        double wanted = expected.values[index];
        ASSERT_NEAR(got.values[index], wanted, tolerance * (1 + std::abs(wanted))) << index;
    }
}

inline void expectOrthonormal(const Matrices &q, nd_dtype dtype) {
    auto one = [](auto, auto row, auto column) { return row == column ? 1 : 0; };
    expectNear(transposed(q) * q, tabulate(q.batch, q.columns, q.columns, one), dtype);
}

struct Size {
    int64_t batch;
    int64_t rows;
    int64_t columns;
};

// Both sides of each limit between threads, devices and routines for batches.
inline const std::vector<Size> sizes = {{1, 1, 1},   {1, 40, 30}, {1, 5, 300}, {1, 70, 1},
                                        {500, 3, 3}, {3, 33, 7},  {2, 64, 90}, {2, 260, 20}};

template <class Check> void forEachSize(Check check) {
    for (nd_dtype dtype : {ND_FLOAT32, ND_FLOAT64}) {
        for (Size size : sizes) {
            SCOPED_TRACE(testing::Message() << nd_dtype_name(dtype) << " [" << size.batch << ","
                                            << size.rows << "," << size.columns << "]");
            check(size, dtype);
        }
    }
}

inline void checkQr(Size size, nd_dtype dtype) {
    Matrices a = randomMatrices(size.batch, size.rows, size.columns);
    for (bool full : {false, true}) {
        auto results = nd::run("qr", {.inputs = {a.as(dtype)}, .flags = {full}});
        Matrices q(results[0]);
        EXPECT_EQ(q.columns, full ? size.rows : std::min(size.rows, size.columns));
        expectOrthonormal(q, dtype);
        expectNear(q * Matrices(results[1]), a, dtype);
    }
}

inline void checkSvd(Size size, nd_dtype dtype) {
    Matrices a = randomMatrices(size.batch, size.rows, size.columns);
    Matrices values(nd::run("svd", {.inputs = {a.as(dtype)}, .integers = {0, 0, 16}})[0]);
    for (int64_t full : {0, 1}) {
        auto results = nd::run("svd", {.inputs = {a.as(dtype)}, .integers = {full, 1, 16}});
        Matrices left(results[1]);
        Matrices right(results[2]);
        expectNear(Matrices(results[0]), values, dtype);
        expectOrthonormal(left, dtype);
        expectOrthonormal(right, dtype);
        expectNear(left * diagonal(values) * transposed(right), a, dtype);
    }
}

inline void checkSymmetricEigen(Size size, nd_dtype dtype) {
    Matrices a = positiveDefinite(size.batch, size.rows);
    auto results = nd::run("lapack_syev", {.inputs = {a.as(dtype)}});
    Matrices vectors(results[1]);
    expectOrthonormal(vectors, dtype);
    expectNear(a * vectors, vectors * diagonal(Matrices(results[0])), dtype);
}

} // namespace factors
