cmake_minimum_required(VERSION 3.22)

file(STRINGS include/hedgerow.h version_lines REGEX "^#define HR_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)
project(hedgerow VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Classical machine learning on GPUs and CPUs")

set(HEDGEROW_CUDA AUTO CACHE STRING "Build the CUDA module: ON, OFF, or AUTO if nvcc is found")
set(HEDGEROW_MPI AUTO CACHE STRING "Build the MPI module: ON, OFF, or AUTO if MPI is found")
option(HEDGEROW_TESTS "Build the tests" OFF)
option(HEDGEROW_FUZZERS "Build the fuzzers with the tests; needs clang and its sanitizers" OFF)
option(HEDGEROW_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wvla
             $<$<BOOL:${HEDGEROW_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(examples)
include(cmake/install.cmake)
if(HEDGEROW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
