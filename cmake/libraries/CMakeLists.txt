# Builds the static libraries that nd4c links, for a platform whose packages are not at hand.
# SOURCES is a folder of their unpacked sources, which scripts/cross.sh fetches.
cmake_minimum_required(VERSION 3.22)
project(nd4c-libraries LANGUAGES C)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -w -ffunction-sections -fdata-sections)
include_directories(${PROJECT_BINARY_DIR})

# library(NAME FOLDER C_FILES... HEADERS... [UNDER INCLUDE_FOLDER]), with patterns for the files.
function(library name folder)
    cmake_parse_arguments(PARSE_ARGV 2 given "" UNDER "C_FILES;HEADERS")
    list(TRANSFORM given_C_FILES PREPEND ${SOURCES}/${folder}/)
    list(TRANSFORM given_HEADERS PREPEND ${SOURCES}/${folder}/)
    file(GLOB c_files ${given_C_FILES})
    add_library(${name} STATIC ${c_files})
    list(TRANSFORM given_HEADERS REPLACE "/[^/]*$" "" OUTPUT_VARIABLE header_folders)
    target_include_directories(${name} PUBLIC ${header_folders})
    install(TARGETS ${name} DESTINATION lib)
    install(FILES ${given_HEADERS} DESTINATION include/${given_UNDER})
endfunction()

# For the graph loaders.
library(protobuf-c protobuf-c/protobuf-c C_FILES protobuf-c.c HEADERS protobuf-c.h UNDER protobuf-c)
library(z zlib C_FILES *.c HEADERS zlib.h zconf.h)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
library(minizip minizip C_FILES unzip.c ioapi.c HEADERS unzip.h ioapi.h UNDER minizip)
target_link_libraries(minizip PRIVATE z)

# For the programs. Jansson's settings for Android assume only C99.
library(jansson jansson C_FILES src/*.c HEADERS src/jansson.h android/jansson_config.h)
target_compile_definitions(jansson PRIVATE HAVE_STDINT_H HAVE_UNISTD_H)
file(CONFIGURE OUTPUT jansson_private_config.h CONTENT "")
library(nettle nettle C_FILES base64-decode.c base64-encode.c HEADERS base64.h nettle-types.h
        UNDER nettle)
if(WIN32)
    file(CONFIGURE OUTPUT tre-config.h CONTENT "#include <stddef.h>\n#define TRE_REGEX_T_FIELD value\n")
    library(regex tre/lib C_FILES reg*.c tre-[acps]*.c tre-mem.c tre-match-[bp]*.c
            HEADERS regex.h tre.h)
    target_compile_definitions(regex PRIVATE HAVE_ISASCII TRE_VERSION="")
    install(FILES ${PROJECT_BINARY_DIR}/tre-config.h DESTINATION include)
endif()
