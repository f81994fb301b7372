file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_backend STATIC ${sources})
target_link_libraries(kernels_backend PUBLIC kernels_format PRIVATE grite_client PkgConfig::sodium)
