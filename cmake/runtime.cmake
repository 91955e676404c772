# Defines nd4c-runtime: all of the runtime's objects, for a library or a test program to link.
# Ops register themselves in constructors, which a linker would drop from an archive.
find_package(Threads REQUIRED)

if(NOT EXISTS ${ND4C_ONEDNN_INCLUDE}/oneapi/dnnl/dnnl.h)
    message(FATAL_ERROR "ND4C_ONEDNN_INCLUDE (\"${ND4C_ONEDNN_INCLUDE}\") does not hold oneDNN's "
                        "headers. Run ./buildnativeoperations.sh, which fetches them.")
endif()

# The runtime loads oneDNN when it first needs it, and looks in lib/ before the system's folders.
set(onednn_library ${ND4C_ONEDNN_INCLUDE}/../libdnnl.so.3)
if(EXISTS ${onednn_library} AND NOT CMAKE_CROSSCOMPILING)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    file(CREATE_LINK ${onednn_library} ${PROJECT_BINARY_DIR}/lib/libdnnl.so.3 COPY_ON_ERROR)
endif()

add_library(nd4c-runtime INTERFACE)
add_library(nd4c-settings INTERFACE)
target_include_directories(nd4c-settings INTERFACE ${PROJECT_SOURCE_DIR} include)
target_include_directories(nd4c-settings SYSTEM INTERFACE ${ND4C_ONEDNN_INCLUDE})
target_compile_definitions(nd4c-settings INTERFACE ND4C_VERSION="${PROJECT_VERSION}")
# OpenMP's runtime is loaded on first use (helpers/threads.c), so only its simd pragmas are compiled.
target_compile_options(nd4c-settings INTERFACE -fopenmp-simd)
target_link_libraries(nd4c-settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_libraries(nd4c-runtime INTERFACE nd4c-settings)

# A copy of the header serves a cross compiler too, which must not see the host's other headers.
find_file(DLPACK_HEADER dlpack/dlpack.h PATHS /usr/include REQUIRED NO_CMAKE_FIND_ROOT_PATH)
configure_file(${DLPACK_HEADER} ${PROJECT_BINARY_DIR}/dlpack/dlpack/dlpack.h COPYONLY)
target_include_directories(nd4c-settings SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/dlpack)

function(nd4c_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE nd4c-settings)
    target_sources(nd4c-runtime INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()

# NVRTC compiles GPU kernels at run time from the text of these headers.
file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     loops/formulas/*.h loops/bodies/*.h loops/cuda/*.cuh)
set(kernel_text ${PROJECT_BINARY_DIR}/generated/kernel_headers.c)
add_custom_command(
    OUTPUT ${kernel_text}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_headers}" -DPREFIX=nd_kernel_header
            -DOUTPUT=${kernel_text} -P cmake/embed_files.cmake
    DEPENDS ${kernel_headers} cmake/embed_files.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Embedding the GPU kernels' headers"
    VERBATIM)

# The strip loops are compiled once for each instruction set, and one is chosen at start.
set(strips ${PROJECT_SOURCE_DIR}/loops/cpu/strips.c)
set(product_strips ${PROJECT_SOURCE_DIR}/loops/products/panels.c
                   ${PROJECT_SOURCE_DIR}/loops/products/winograd_strips.c)
set_source_files_properties(${product_strips} PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
set(lstm_strips ${PROJECT_SOURCE_DIR}/loops/products/lstm_strips.c)
set_source_files_properties(${lstm_strips} PROPERTIES COMPILE_OPTIONS -O2)
list(APPEND strips ${product_strips} ${lstm_strips})
function(nd4c_strips isa)
    nd4c_objects(nd4c-strips-${isa} ${strips})
    target_compile_definitions(nd4c-strips-${isa} PRIVATE ND_ISA=${isa})
    target_compile_options(nd4c-strips-${isa} PRIVATE
                           $<IF:$<BOOL:${ND4C_SANITIZE}>,-O1,$<$<CONFIG:Release>:-O3>> ${ARGN})
endfunction()
# Left to itself, gcc spends more code on entering and leaving these short loops than on them.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    set_property(SOURCE loops/cpu/strips.c APPEND PROPERTY COMPILE_OPTIONS
                 -fno-tree-scev-cprop -fno-ipa-cp-clone -fno-tree-loop-distribute-patterns
                 --param=max-completely-peel-times=8)
endif()
nd4c_strips(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    nd4c_strips(avx2 -mavx2 -mfma -mf16c)
    nd4c_strips(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c
                -mprefer-vector-width=512)
endif()

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS
     helpers/*.c loops/*.c blas/*.c libnd4j/*.c ops/*.c graph/*.c)
file(GLOB onnx_loader_sources CONFIGURE_DEPENDS graph/onnx/loader/*.c)
list(REMOVE_ITEM runtime_sources ${onnx_loader_sources} ${strips})
nd4c_objects(nd4c-objects ${runtime_sources} ${kernel_text})
include(${CMAKE_CURRENT_LIST_DIR}/onnx.cmake)
