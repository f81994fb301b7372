file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_gpu STATIC ${sources})
target_link_libraries(kernels_gpu PUBLIC kernels_backend PRIVATE ${CMAKE_DL_LIBS})

file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(grite-kernel-gpu ${worker_sources} arena.cpp prelude.cpp shared_library.cpp)
target_link_libraries(grite-kernel-gpu PRIVATE kernels_backend ${CMAKE_DL_LIBS})
add_dependencies(kernels_gpu grite-kernel-gpu)
install(TARGETS grite-kernel-gpu DESTINATION libexec/grite)
