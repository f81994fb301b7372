file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_cpu STATIC ${sources})
target_link_libraries(kernels_cpu PUBLIC kernels_backend)
grite_embed(kernels_cpu cuda_prelude hooks.h cuda/language.cuh cuda/math.cuh cuda/half.cuh cuda/threads.cuh)
grite_embed(kernels_cpu cuda_groups cuda/groups.cuh)

# The worker answers the candidate's sanitizer hooks itself, so it can link nothing that a sanitizer was built
# into, and compiles the few sources that it shares once more. Every access of a kernel passes through it.
file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(grite-kernel-cpu ${worker_sources} symbols.cpp ../backend/worker_link.cpp)
target_include_directories(grite-kernel-cpu PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(grite-kernel-cpu PRIVATE Boost::context fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_options(grite-kernel-cpu PRIVATE -O2 -U_FORTIFY_SOURCE -fno-sanitize=all -fno-semantic-interposition)
target_link_options(grite-kernel-cpu PRIVATE -fno-sanitize=all)
set_target_properties(grite-kernel-cpu PROPERTIES ENABLE_EXPORTS ON UNITY_BUILD ON)
add_dependencies(kernels_cpu grite-kernel-cpu)
install(TARGETS grite-kernel-cpu DESTINATION libexec/grite)
