file(GLOB sources CONFIGURE_DEPENDS *.cpp extract/*.cpp)
add_library(kernels_format STATIC ${sources})
target_link_libraries(kernels_format PUBLIC grite_os)
# Every element of every case passes through here, so a debug build would make the tests slow.
target_compile_options(kernels_format PRIVATE -O2)
