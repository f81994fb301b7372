cmake_minimum_required(VERSION 3.22)
project(grite VERSION 0.1.0 LANGUAGES CXX)

option(GRITE_TESTS "Build the tests and benchmarks" OFF)
option(GRITE_FUZZERS "Build the fuzzers, as the preset `fuzz` does" OFF)
option(GRITE_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(grite)
add_subdirectory(kernels)
add_subdirectory(miner)
add_subdirectory(harness)

include(cmake/packaging.cmake)

if(GRITE_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(GRITE_FUZZERS)
  add_subdirectory(tests/fuzz/programs)
endif()
