file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernels_ops STATIC ${sources})
target_link_libraries(kernels_ops PUBLIC kernels_backend PRIVATE ${CMAKE_DL_LIBS})
# References are the inner loop of every verdict. A fused multiply-add would change the inputs of a case.
target_compile_options(kernels_ops PRIVATE -O2 -ffp-contract=off -fno-math-errno)
# Apart from the rest, so that the compiler's allowance for inlining goes to the references.
set_source_files_properties(builtin.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
grite_embed(kernels_ops reference_prelude real.h functions.h reference.h)

file(GLOB op_files CONFIGURE_DEPENDS builtin/*.op)
set(definitions "")
set(rows "")
foreach(file ${op_files})
  cmake_path(GET file STEM op)
  grite_embed(kernels_ops ${op}_op builtin/${op}.op)
  string(APPEND definitions "namespace ${op}_op {\n#include \"${file}\"\n}\n")
  string(APPEND rows "{\"${op}\",\n#include \"${op}_op.inc\"\n, Binding<&${op}_op::reference<Real>>::kEntry},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/builtins.inc CONTENT "${definitions}constexpr Builtin kBuiltins[] = {\n${rows}};\n")
