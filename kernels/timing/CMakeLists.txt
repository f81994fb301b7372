file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_timing STATIC ${sources})
target_link_libraries(kernels_timing PUBLIC kernels_oracle)
