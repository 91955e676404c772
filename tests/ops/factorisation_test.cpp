// Holds the factorisations and solvers to their definitions, on sizes beyond the built-in cases.
#include "factor_checks.hpp"

#include <limits>

namespace {

using namespace factors;

Matrices apply(const char *op, const nd::Call &call) {
    return Matrices(nd::run(op, call)[0]);
}

TEST(Factorisation, QrGivesOrthonormalFactors) {
    forEachSize(checkQr);
}

TEST(Factorisation, SvdGivesOrthonormalFactors) {
    forEachSize(checkSvd);
}

TEST(Factorisation, SymmetricMatricesHaveOrthonormalEigenvectors) {
    forEachSize(checkSymmetricEigen);
}

TEST(Factorisation, RootsMultiplyBackToTheMatrix) {
    forEachSize([](Size size, nd_dtype dtype) {
        Matrices a = positiveDefinite(size.batch, size.rows);
        Matrices factor = apply("cholesky", {.inputs = {a.as(dtype)}});
        expectNear(factor * transposed(factor), a, dtype);
        // Its eigenvalues are complex, with positive real parts.
        Matrices skew = randomMatrices(size.batch, size.rows, size.rows);
        Matrices root = tabulate(a.batch, a.rows, a.rows, [&](auto matrix, auto row, auto column) {
            double turn = skew.at(matrix, row, column) - skew.at(matrix, column, row);
            return a.at(matrix, row, column) + turn / 4;
        });
        expectNear(apply("sqrtm", {.inputs = {(root * root).as(dtype)}}), root, dtype);
    });
}

TEST(Factorisation, SolutionsSatisfyTheirEquations) {
    forEachSize([](Size size, nd_dtype dtype) {
        Matrices a = invertible(size.batch, size.rows);
        Matrices b = randomMatrices(size.batch, size.rows, size.columns);
        expectNear(a * apply("solve", {.inputs = {a.as(dtype), b.as(dtype)}}), b, dtype);
        expectNear(a * (apply("matrix_inverse", {.inputs = {a.as(dtype)}}) * b), b, dtype);
    });
}

TEST(Factorisation, LeastSquaresLeaveOrthogonalResiduals) {
    forEachSize([](Size size, nd_dtype dtype) {
        Matrices a = randomMatrices(size.batch, size.rows + 4, size.columns);
        Matrices b = randomMatrices(size.batch, size.rows + 4, 2);
        for (bool fast : {false, true}) {
            Matrices x = apply("lstsq", {.inputs = {a.as(dtype), b.as(dtype)}, .flags = {fast}});
            expectNear(transposed(a) * (a * x), transposed(a) * b, dtype);
        }
    });
}

TEST(Factorisation, LogarithmOfHugeDeterminantIsFinite) {
    Matrices a = diagonal(tabulate(1, 60, 1, [](auto...) { return 100; }));
    nd::Array result = nd::run("log_matrix_determinant", {.inputs = {a.as(ND_FLOAT32)}})[0];
    EXPECT_NEAR(result.values()[0], 60 * std::log(100), 1e-4);
}

TEST(Factorisation, NonFiniteMatrixSpoilsOnlyItsOwnResults) {
    using Limits = std::numeric_limits<double>;
    for (double flaw : {Limits::quiet_NaN(), Limits::infinity()}) {
        Matrices a = positiveDefinite(2, 30);
        a.values[0] = flaw;
        for (const char *op : {"svd", "eig", "lapack_syev", "sqrtm", "cholesky", "qr"}) {
            auto results = nd::run(op, {.inputs = {a.as(ND_FLOAT32)}, .integers = {1, 1, 16}});
            std::vector<double> values = results[0].values();
            EXPECT_TRUE(std::isnan(values.front())) << op;
            EXPECT_TRUE(std::isfinite(values.back())) << op;
        }
    }
}

} // namespace
