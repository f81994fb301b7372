add_library(kernels_corpus STATIC manifest.cpp mutants.cpp baseline.cpp)
target_link_libraries(kernels_corpus PUBLIC kernels_oracle kernels_ops kernels_cpu kernels_gpu fmt::fmt
                      PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(kernels_corpus_test ${sources})
target_compile_options(kernels_corpus_test PRIVATE -O0)
target_compile_definitions(kernels_corpus_test PRIVATE CORPUS_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(kernels_corpus_test PRIVATE kernels_corpus test_main)
# The tests are listed from the manifest, and listed anew when the executable changes.
set_property(TARGET kernels_corpus_test PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/corpus/manifest.json)
gtest_discover_tests(kernels_corpus_test TEST_PREFIX kernels_corpus. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     NO_PRETTY_VALUES PROPERTIES LABELS kernels_corpus TIMEOUT 600)
