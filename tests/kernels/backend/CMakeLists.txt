grite_test(kernels_backend kernels_backend FOLDER .)

add_executable(scripted-worker worker/main.cpp)
target_link_libraries(scripted-worker PRIVATE kernels_backend)
add_dependencies(kernels_backend_test scripted-worker)
