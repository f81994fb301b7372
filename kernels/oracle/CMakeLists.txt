file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_oracle STATIC ${sources})
target_link_libraries(kernels_oracle PUBLIC kernels_ops kernels_cpu kernels_gpu kernels_python)
# It touches every element of every case, so a debug build would make the tests slow.
set_source_files_properties(comparison.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
