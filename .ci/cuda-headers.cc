// Compiles only if the functions and constants that nd4c declares match NVIDIA's headers. The
// declarations share no structure with NVIDIA's libraries, so there is no layout to compare.
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <cusolverDn.h>
#include <nvrtc.h>

#include <string_view>
#include <type_traits>

extern "C" {
#include "blas/cuda/cublas.h"
#include "blas/cuda/cudnn.h"
#include "blas/cuda/cusolver.h"
#include "helpers/cuda/driver.h"
#include "helpers/cuda/nvrtc.h"
}

// Ours has `int` for an enum, and `void *` for a handle or a GPU address.
template <class Ours, class Theirs> constexpr bool stands_for() {
    using ours = std::remove_cv_t<Ours>;
    using theirs = std::remove_cv_t<Theirs>;
    if constexpr (std::is_enum_v<theirs>) {
        return std::is_same_v<ours, int> && sizeof(theirs) == sizeof(int);
    } else if constexpr (std::is_pointer_v<ours> && std::is_same_v<theirs, CUdeviceptr>) {
        return std::is_void_v<std::remove_pointer_t<ours>>;
    } else if constexpr (std::is_pointer_v<ours> && std::is_pointer_v<theirs>) {
        return stands_for<std::remove_pointer_t<ours>, std::remove_pointer_t<theirs>>();
    } else {
        return std::is_same_v<ours, theirs> || (std::is_void_v<ours> && std::is_class_v<theirs>);
    }
}

template <class Result, class... Ours, class TheirResult, class... Theirs>
constexpr bool matches(Result (*)(Ours...), TheirResult (*)(Theirs...)) {
    return stands_for<Result, TheirResult>() && (stands_for<Ours, Theirs>() && ...);
}

// A header maps a function's name to its newest version with a macro, and ours must be that one.
#define SPELLING(name) #name
#define CHECK_FUNCTION(result, name, parameters)                                             \
    static_assert(matches((result(*) parameters) nullptr, (decltype(&name))nullptr), #name); \
    static_assert(std::string_view(#name) == SPELLING(name), #name " has a newer version");
#define CHECK_CONSTANT(name, value) static_assert(name == (value), #name);

ND_DRIVER_FUNCTIONS(CHECK_FUNCTION)
ND_DRIVER_CONSTANTS(CHECK_CONSTANT)
ND_NVRTC_FUNCTIONS(CHECK_FUNCTION)
ND_NVRTC_CONSTANTS(CHECK_CONSTANT)
ND_CUBLAS_FUNCTIONS(CHECK_FUNCTION)
ND_CUBLAS_CONSTANTS(CHECK_CONSTANT)
ND_CUDNN_FUNCTIONS(CHECK_FUNCTION)
ND_CUDNN_CONSTANTS(CHECK_CONSTANT)
ND_CUSOLVER_FUNCTIONS(CHECK_FUNCTION)
ND_CUSOLVER_CONSTANTS(CHECK_CONSTANT)
