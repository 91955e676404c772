// Holds cuSOLVER's and cuBLAS's factorisations against LAPACK's, or where factors are not unique,
// against their definitions.
#include "on_gpu.hpp"
#include "tests/ops/factor_checks.hpp"

extern "C" {
#include "blas/cuda/cusolver.h"
}

namespace {

using namespace factors;

class GpuFactorisation : public OnGpu {
  protected:
    void SetUp() override {
        OnGpu::SetUp();
        if (!IsSkipped()) {
            // Without it the host would do the work, and the tests would prove nothing.
            ASSERT_EQ(nd_cusolver_load(), ND_OK) << nd_last_error();
            nd::check(nd_set_thread_device("cuda"));
        }
    }

    void TearDown() override {
        nd_set_thread_device(nullptr);
    }

    // Compares the first `count` results.
    static void expectAsOnCpu(const char *op, const nd::Call &call, size_t count = 1) {
        SCOPED_TRACE(op);
        nd::check(nd_set_thread_device("cpu"));
        std::vector<nd::Array> expected = nd::run(op, call);
        nd::check(nd_set_thread_device("cuda"));
        std::vector<nd::Array> got = nd::run(op, call);
        for (size_t index = 0; index < count; index++) {
            expectNear(flat(got[index]), flat(expected[index]),
                       nd_array_dtype(call.inputs[0].get()));
        }
    }

    static Matrices flat(const nd::Array &array) {
        Matrices result(1, 1, 0);
        result.values = array.values();
        return result;
    }
};

TEST_F(GpuFactorisation, Elimination) {
    forEachSize([](Size size, nd_dtype dtype) {
        nd::Array a = invertible(size.batch, size.rows).as(dtype);
        nd::Array b = randomMatrices(size.batch, size.rows, size.columns).as(dtype);
        expectAsOnCpu("lu", {.inputs = {a}}, 2);
        expectAsOnCpu("log_matrix_determinant", {.inputs = {a}});
        expectAsOnCpu("matrix_inverse", {.inputs = {a}});
        expectAsOnCpu("solve", {.inputs = {a, b}});
        expectAsOnCpu("lapack_getrf", {.inputs = {b.cast(ND_FLOAT64)}}, 2);
    });
}

TEST_F(GpuFactorisation, CholeskyAndTriangles) {
    forEachSize([](Size size, nd_dtype dtype) {
        nd::Array a = positiveDefinite(size.batch, size.rows).as(dtype);
        nd::Array b = randomMatrices(size.batch, size.rows, size.columns).as(dtype);
        expectAsOnCpu("cholesky", {.inputs = {a}});
        expectAsOnCpu("triangular_solve", {.inputs = {a, b}, .flags = {true, false}});
        expectAsOnCpu("triangular_solve", {.inputs = {a, b}, .flags = {true, true}});
    });
}

TEST_F(GpuFactorisation, BatchThatTakesSeveralCalls) {
    nd::Array a = positiveDefinite(70000, 2).as(ND_FLOAT32);
    expectAsOnCpu("cholesky", {.inputs = {a}});
    expectAsOnCpu("matrix_inverse", {.inputs = {a}});
}

TEST_F(GpuFactorisation, Qr) {
    forEachSize(checkQr);
}

TEST_F(GpuFactorisation, Svd) {
    forEachSize(checkSvd);
    nd::Array a = randomMatrices(2, 90, 64).as(ND_FLOAT32);
    expectAsOnCpu("svd", {.inputs = {a}, .integers = {0, 0, 16}});
}

TEST_F(GpuFactorisation, SymmetricEigen) {
    forEachSize(checkSymmetricEigen);
    expectAsOnCpu("lapack_syev", {.inputs = {positiveDefinite(2, 70).as(ND_FLOAT32)}});
}

TEST_F(GpuFactorisation, HostKernelsBetweenGpuSteps) {
    expectAsOnCpu("sqrtm", {.inputs = {positiveDefinite(3, 20).as(ND_FLOAT32)}});
    expectAsOnCpu("eig", {.inputs = {invertible(3, 20).as(ND_FLOAT64)}}, 2);
}

TEST_F(GpuFactorisation, SingularAndIndefiniteMatricesAreRefused) {
    for (int64_t batch : {1, 3}) {
        nd::Call call = {.inputs = {nd::Array::full(ND_FLOAT32, {batch, 4, 4}, 1)}};
        EXPECT_NE(nd::error_of([&] { nd::run("matrix_inverse", call); }).find("singular"),
                  std::string::npos);
        EXPECT_NE(nd::error_of([&] { nd::run("cholesky", call); }).find("positive definite"),
                  std::string::npos);
        EXPECT_EQ(nd::run("matrix_determinant", call)[0].values()[0], 0);
    }
}

} // namespace
