file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_gate STATIC ${sources})
target_link_libraries(kernels_gate PUBLIC kernels_timing)
