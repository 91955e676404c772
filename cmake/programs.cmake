# Defines the programs nd4c and nd4c-optest, which see only the public C API.
find_package(ZLIB REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)

function(nd4c_program name)
    add_executable(${name}-program ${ARGN})
    set_target_properties(${name}-program PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(${name}-program PRIVATE nd4c ${JANSSON_LIBRARY})
endfunction()

file(GLOB command_sources CONFIGURE_DEPENDS cli/nd4c/*.c)
nd4c_program(nd4c ${command_sources})
target_compile_definitions(nd4c-program PRIVATE ND4C_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH program_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(nd4c-program PROPERTIES INSTALL_RPATH $ORIGIN/${program_to_library})
install(TARGETS nd4c-program)

file(GLOB case_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} tests/cases/*.jsonl)
set(case_text ${PROJECT_BINARY_DIR}/generated/builtin_cases.c)
add_custom_command(
    OUTPUT ${case_text}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${case_files}" -DPREFIX=builtin_file -DOUTPUT=${case_text}
            -P cmake/embed_files.cmake
    DEPENDS ${case_files} cmake/embed_files.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Embedding the built-in op cases"
    VERBATIM)

# All of the runner but its main(), which the tests link too.
file(GLOB optest_sources CONFIGURE_DEPENDS cli/optest/*.c)
list(FILTER optest_sources EXCLUDE REGEX "/main\\.c$")
add_library(nd4c-optest-parts STATIC ${optest_sources})
target_include_directories(nd4c-optest-parts PRIVATE include)
target_link_libraries(nd4c-optest-parts PUBLIC ${JANSSON_LIBRARY} ${NETTLE_LIBRARY} ZLIB::ZLIB m)
if(WIN32)
    find_library(REGEX_LIBRARY regex REQUIRED)
    target_link_libraries(nd4c-optest-parts PUBLIC ${REGEX_LIBRARY})
endif()

nd4c_program(nd4c-optest cli/optest/main.c ${case_text})
# For Windows, the library must follow the archive that calls it.
target_link_libraries(nd4c-optest-program PRIVATE nd4c-optest-parts nd4c)

add_executable(nd4c-bench-kernels EXCLUDE_FROM_ALL bench/kernels.c)
target_link_libraries(nd4c-bench-kernels PRIVATE nd4c)
add_executable(nd4c-bench-peak EXCLUDE_FROM_ALL bench/peak.c)
target_compile_options(nd4c-bench-peak PRIVATE -march=native -ffp-contract=fast)
