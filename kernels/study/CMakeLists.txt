file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_study STATIC ${sources})
target_link_libraries(kernels_study PUBLIC kernels_oracle grite_tables)
# It touches every element of every case.
set_source_files_properties(measure.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)

# What `kernel study` takes when it is given no kernels. The build folder has it where an installed tree does.
install(DIRECTORY ../corpus DESTINATION share/grite PATTERN .clang-format EXCLUDE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/grite)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels/corpus ${PROJECT_BINARY_DIR}/share/grite/corpus SYMBOLIC)
