# The fuzzers of scripts/fuzz: the targets of the folder above, each under libFuzzer.

# The part of grite_import that needs no engine, which would take most of the build's time.
set(readers beads_reader beads_record csv_dates csv_header csv_reader csv_record csv_rows dates decoding first_import
            format github_reader github_record json_passages markdown_lines markdown_reader plain_record record
            record_secrets remarks rust_chunk rust_event rust_export rust_fold spelling)
list(TRANSFORM readers REPLACE ".+" "${PROJECT_SOURCE_DIR}/grite/import/\\0.cpp")
add_library(import_readers STATIC ${readers})
target_link_libraries(import_readers PUBLIC grite_event)
set_target_properties(import_readers PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

target_compile_options(kernels_format PRIVATE -O1)
set_target_properties(kernels_format PROPERTIES UNITY_BUILD_BATCH_SIZE 7)

# grite_fuzzer(TARGET LIBRARY [SOURCE...])
function(grite_fuzzer target library)
  add_executable(fuzz_${target} main.cpp ../${target}.cpp ${ARGN})
  target_compile_definitions(fuzz_${target} PRIVATE GRITE_FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE ${library})
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endfunction()

grite_fuzzer(events grite_state)
grite_fuzzer(frames grite_os ${PROJECT_SOURCE_DIR}/grite/client/protocol.cpp)
grite_fuzzer(imports import_readers)
grite_fuzzer(globs grite_state)
grite_fuzzer(kernel_headers kernels_format fenced_read.cpp ../../support/scratch.cpp)
