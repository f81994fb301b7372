file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernel_study ${sources})
target_link_libraries(kernel_study PRIVATE kernels_corpus grite_tune CLI11::CLI11)
