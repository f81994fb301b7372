#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "kernels/gpu/cubin.h"
#include "kernels/gpu/gpu_backend.h"
#include "tests/kernels/gpu/candidate.h"

namespace grite::kernels::gpu {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Nvrtc : public testing::Test, public Workbench {
 protected:
  void SetUp() override {
    const auto toolkit = find_toolkit(host.env, 13);
    if (!toolkit || toolkit->include_dirs.empty()) GTEST_SKIP() << "no NVRTC with headers";
    target = {*toolkit, 90};
  }

  test::Path compile(const KernelFile& file, Element dtype = Element::f32) {
    return compile_cubin(host, target, file, signature, dtype);
  }

  Target target;
};

TEST_F(Nvrtc, TheUsualConstantsAndTypesNeedNoInclude) {
  const KernelFile file = kernel("f<<<1, 32>>>(input, out, N)", R"(
    constexpr float kLowest = -INFINITY;
    static_assert(kLowest < -FLT_MAX && FLT_MAX == 3.402823466e38f && FLT_EPSILON == 1.1920929e-7f);
    inline int twice(int n) { return 2 * n; }
    extern "C" __global__ void __launch_bounds__(32) f(const scalar_t* __restrict__ x, scalar_t* y, size_t n) {
      uint32_t i = std::min<int64_t>(twice(n), INT_MAX);
      assert(i > 0);
      y[i] = std::max(std::exp(float(x[i])), kLowest) + float(M_PI) + NAN + CUDART_INF_F;
    })");
  for (const Element dtype : {Element::f32, Element::f16, Element::bf16})
    EXPECT_THAT(test::read_file(compile(file, dtype)), HasSubstr("grite_launch_0"));
}

TEST_F(Nvrtc, TheUsualIncludesWork) {
  EXPECT_NO_THROW(compile(kernel("f<<<1, 32>>>(input, out)", R"(
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <cuda_runtime.h>
    #include <float.h>
    #include <math.h>
    #include <mma.h>
    #include <stdint.h>
    #include <limits>
    #include <type_traits>
    using namespace std;
    namespace cg = cooperative_groups;
    template <typename T> static __global__ void f(const T* x, T* y) {
      static_assert(std::is_same_v<T, float> && -INFINITY < -FLT_MAX);
      auto warp = cg::tiled_partition<32>(cg::this_thread_block());
      *y = cg::reduce(warp, max(exp(*x), std::numeric_limits<float>::lowest()), cg::plus<float>());
    })")));
}

TEST_F(Nvrtc, ErrorsPointAtTheUsersLines) {
  EXPECT_THAT(
      [&] { compile(kernel("f<<<1, 1>>>(out)", "__global__ void f(float* y) {\n  *y = nothing;\n}")); },
      ThrowsMessage<CompileError>(HasSubstr("k.cu:4: error: identifier \"nothing\"")));
  EXPECT_THAT([&] { compile(kernel("f<<<1, 1>>>(out, N)", "__global__ void f(float* y) {}")); },
              ThrowsMessage<CompileError>(HasSubstr("k.cu:2: error")));
}

TEST_F(Nvrtc, ACubinIsKeptUntilAHeaderOrADefineChanges) {
  const auto build = [&](const std::string& define) {
    return compile(kernel("f<<<1, 1>>>(out)",
                          "#include \"a.cuh\"\n__global__ void f(float* y) { *y = A + B; }",
                          {.defines = {define}}));
  };
  test::write_file(scratch / "a.cuh", "#define A 1\n");
  const test::Path first = build("B=1");
  EXPECT_EQ(build("B=1"), first);
  EXPECT_NE(test::read_file(build("B=2")), test::read_file(first));
  test::write_file(scratch / "a.cuh", "#define A 5\n");
  EXPECT_NE(test::read_file(build("B=1")), test::read_file(first));
}

TEST_F(Nvrtc, WithoutHeadersOnlyF32Compiles) {
  target.toolkit.include_dirs.clear();
  const KernelFile file = kernel("f<<<1, 1>>>(out)", "__global__ void f(scalar_t* y) { *y = INFINITY; }");
  EXPECT_NO_THROW(compile(file));
  EXPECT_THAT([&] { compile(file, Element::f16); }, ThrowsMessage<Error>(HasSubstr("need CUDA's headers")));
}

TEST(Toolkit, IsFoundAtCudaHomeAndInWheelsButNeverNewerThanTheDriver) {
  const test::Scratch box;
  const test::Path wheels = box / "venv/lib/python3.12/site-packages/nvidia";
  for (const test::Path& file :
       {box / "cuda/lib64/libnvrtc.so.99", box / "cuda/include/cuda_fp16.h",
        wheels / "cuda_nvrtc/lib/libnvrtc.so.12", wheels / "cuda_runtime/include/cuda_fp16.h"})
    test::write_file(file, "");
  const Environment env({"CUDA_HOME=" + (box / "cuda").native(), "VIRTUAL_ENV=" + (box / "venv").native()});
  EXPECT_EQ(find_toolkit(env, 99).value_or(Toolkit{}).nvrtc, box / "cuda/lib64/libnvrtc.so.99");
  EXPECT_EQ(find_toolkit(env, 12).value_or(Toolkit{}).include_dirs,
            std::vector{wheels / "cuda_runtime/include"});
}

TEST(GpuPresence, AHiddenCardIsAbsent) {
  const Host host{Environment({"CUDA_VISIBLE_DEVICES="})};
  EXPECT_FALSE(gpu_present(host));
  EXPECT_THROW(make_gpu_backend(host), Error);
}

}  // namespace
}  // namespace grite::kernels::gpu
