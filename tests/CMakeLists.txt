find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(test_support PRIVATE GRITE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                GRITE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC test_support GTest::gmock GTest::gtest rapidcheck)
target_compile_options(test_main PRIVATE -O0)
target_precompile_headers(test_main PRIVATE ${GRITE_USUAL_HEADERS} <gmock/gmock.h>)

# grite_test(NAME LIBRARY [FOLDER folder] [RUNS_GRITE] [PROPERTIES name value...])
# Makes the sources of FOLDER, by default NAME, into <NAME>_test, and each of its tests into one test of ctest.
function(grite_test name library)
  cmake_parse_arguments(ARG "RUNS_GRITE" "FOLDER" "PROPERTIES" ${ARGN})
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER ${name})
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_FOLDER}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  # Tests spend their time in git and in grite, so optimising them would only lengthen the build. The support
  # library is optimised, or the linker would give benchmarks its slow copies of inline functions.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${library} test_main)
  target_precompile_headers(${name}_test REUSE_FROM test_main)
  if(ARG_RUNS_GRITE)
    add_dependencies(${name}_test grite)
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES LABELS ${name} TIMEOUT 600 ${ARG_PROPERTIES})
endfunction()

foreach(folder base os event state log view host remote engine import)
  grite_test(${folder} grite_${folder})
endforeach()
grite_test(commands grite_commands RUNS_GRITE)
# The reference page lists the extensions' commands too.
add_dependencies(commands_test grite-mine grite-kernel grite-repair grite-experiment)
grite_test(miner grite_miner_commands RUNS_GRITE)
add_dependencies(miner_test grite-mine)
grite_test(daemon grite_daemon RUNS_GRITE)
# The cost starts the long tests first, so that no core idles at the end.
grite_test(e2e grite_event RUNS_GRITE PROPERTIES COST 10 ENVIRONMENT GRITE_NO_DAEMON=0)
# The same stories once more without the daemon, less those that are about it and the two that take a minute.
gtest_discover_tests(e2e_test TEST_PREFIX one_shot. TEST_FILTER "-Daemon*:Drain.Eight*:*AmongSixteen*"
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES LABELS one_shot TIMEOUT 600 COST 10 ENVIRONMENT GRITE_NO_DAEMON=1)
grite_test(integration grite_view RUNS_GRITE)
add_dependencies(integration_test manual)
# The promises of docs/reliability.md, tried against the built product.
foreach(folder crashes transports repositories limits compatibility)
  grite_test(${folder} grite_event FOLDER reliability/${folder} RUNS_GRITE PROPERTIES COST 5)
endforeach()
add_dependencies(compatibility_test grite-mine grite-kernel grite-repair grite-experiment)
grite_test(fuzz grite_import)
target_link_libraries(fuzz_test PRIVATE grite_client kernels_format)

add_subdirectory(kernels)
add_subdirectory(harness)
add_subdirectory(bench/kernel_study)

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*_bench.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE grite_commands grite_analysis test_support benchmark::benchmark_main)
  add_dependencies(${name} grite)
endforeach()
