file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_draft STATIC ${sources})
target_link_libraries(kernels_draft PUBLIC kernels_ops)
