# Builds the native parts of nd4c. buildnativeoperations.sh runs this, then builds the jars.
cmake_minimum_required(VERSION 3.22)
project(nd4c VERSION 0.1.0 LANGUAGES C CXX)

option(ND4C_WERROR "Treat warnings as errors" OFF)
option(ND4C_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ND4C_LIBRARY_ONLY "Leave out the programs, the JNI library and the tests" OFF)
set(ND4C_ONEDNN_INCLUDE "" CACHE PATH "The folder that holds oneDNN 3's headers")

include(cmake/compiler.cmake)
include(cmake/runtime.cmake)
include(cmake/samediff.cmake)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(nd4c SHARED)
target_link_libraries(nd4c PRIVATE nd4c-runtime)
target_include_directories(nd4c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # Static libraries and C++ templates would add their symbols to the API's.
    target_link_options(nd4c PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()
include(cmake/install.cmake)

if(ND4C_LIBRARY_ONLY)
    return()
endif()

include(cmake/programs.cmake)
include(cmake/packages.cmake)

add_executable(nd4c-example EXCLUDE_FROM_ALL examples/c/run_model.c)
target_link_libraries(nd4c-example PRIVATE nd4c)

# The JNI library holds the whole runtime, so that the jar has one file of ours to load.
file(GLOB jni_sources CONFIGURE_DEPENDS jvm/native/*.c)
include(cmake/jni_headers.cmake)
add_library(nd4c_jni SHARED ${jni_sources})
target_link_libraries(nd4c_jni PRIVATE nd4c-runtime jni-headers)
set_target_properties(nd4c_jni PROPERTIES BUILD_RPATH $ORIGIN)

include(cmake/mocks.cmake)

find_package(GTest)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cpp tests/*.c)
list(FILTER test_sources EXCLUDE REGEX "/tests/mocks/[^/]*$")
list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/")
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    list(FILTER test_sources EXCLUDE REGEX "/tests/memory/shortage") # it needs --wrap
endif()
if(GTest_FOUND)
    add_executable(nd4c-tests EXCLUDE_FROM_ALL ${test_sources})
    # Tests compile several times faster unoptimised, and spend their time in the runtime.
    target_compile_options(nd4c-tests PRIVATE -O0 -Wno-missing-field-initializers)
    set_source_files_properties(tests/planner_property_test.cpp tests/cuda/gpu_product_test.cpp
                                PROPERTIES COMPILE_OPTIONS -O2)
    set_source_files_properties(tests/graph/samediff_test.cpp tests/memory/shortage_test.cpp
                                PROPERTIES
                                COMPILE_DEFINITIONS SAMPLES="${PROJECT_SOURCE_DIR}/tests/graph/")
    target_link_libraries(nd4c-tests PRIVATE nd4c-runtime GTest::gtest_main GTest::gtest)
    target_link_libraries(nd4c-tests PRIVATE nd4c-optest-parts)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        target_link_options(nd4c-tests PRIVATE
                            LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=nd_memory_allocate)
    endif()
endif()

include(cmake/fuzzers.cmake)
