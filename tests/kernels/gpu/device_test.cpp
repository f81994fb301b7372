#include <gmock/gmock.h>

#include <cmath>

#include "grite/base/error.h"
#include "kernels/gpu/gpu_backend.h"
#include "tests/kernels/gpu/candidate.h"

namespace grite::kernels {
namespace {

class OnGpu : public testing::Test, public Workbench {
 protected:
  static constexpr int kCount = 32;

  void SetUp() override {
    if (!gpu_present(host)) GTEST_SKIP() << "no GPU";
    backend = make_gpu_backend(host);
  }

  /// Runs `statements` in one warp, with `x[i] == i`. Gives the trap's fault and message, or nothing.
  std::string run(const std::string& statements, Element dtype = Element::f32,
                  std::uint32_t shared_bytes = 0) {
    const KernelFile file = kernel("f<<<1, 32>>>(input, out, N)",
                                   "template <class T> __global__ void f(const T* x, T* y, double n) {"
                                   "int i = threadIdx.x;" +
                                       statements + "}");
    const std::vector<std::byte> zeros(kCount * size_of(dtype));
    execution = {dtype, {kCount}, {zeros, zeros}, {{{1, 1, 1}, {kCount, 1, 1}, shared_bytes}}};
    for (int i = 0; i < kCount; ++i) store(dtype, execution.buffers[0].data(), i, i);
    if (rehearse) execution.rehearsal = execution.buffers;
    const auto trap = backend->compile(file, signature, {dtype})->run(execution);
    return trap ? std::string(name_of(trap->fault)) + ": " + trap->message : "";
  }

  double last() const { return load(execution.dtype, execution.buffers[1].data(), kCount - 1); }

  std::unique_ptr<Backend> backend;
  Execution execution;
  bool rehearse = false;
};

TEST_F(OnGpu, ArgumentsConvertAndTemplatesAreDeduced) {
  for (const Element dtype : {Element::f32, Element::f16, Element::bf16}) {
    EXPECT_EQ(run("y[i] = float(x[i]) + float(n);", dtype), "");
    EXPECT_EQ(last(), 63);
  }
}

TEST_F(OnGpu, EachFaultIsNamedAndHarmsNoLaterRun) {
  using testing::StartsWith;
  EXPECT_THAT(run("y[i + 1] = x[i + 1];"),
              StartsWith("out_of_bounds: the kernel wrote past the end of `out`"));
  EXPECT_THAT(run("y[i - 1] = 0;"), StartsWith("out_of_bounds: the kernel wrote before the start of `out`"));
  EXPECT_THAT(run("y[size_t(n) << 35] = 0;"), StartsWith("out_of_bounds"));
  EXPECT_THAT(run("*(float4*)y = *(const float4*)(x + int(n) - 31);"), StartsWith("misaligned"));
  EXPECT_THAT(run("assert(i < 5);"),
              testing::AllOf(testing::HasSubstr("k.cu:3"), testing::HasSubstr("i < 5")));
  EXPECT_THAT(run("exit(0);"), StartsWith("mismatch: the kernel trapped"));
  EXPECT_THAT(run("while (*(volatile T*)y == 0) {}"), StartsWith("hang"));
  EXPECT_EQ(run("y[i] = x[i];"), "");
  EXPECT_EQ(last(), 31);
}

TEST_F(OnGpu, AReadPastTheEndGivesNan) {
  EXPECT_EQ(run("y[i] = x[i + 1];"), "");
  EXPECT_TRUE(std::isnan(last()));
}

TEST_F(OnGpu, NoVariableSurvivesARun) {
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(run("static int runs[32]; y[i] = ++runs[i];"), "");
    EXPECT_EQ(last(), 1);
  }
}

TEST_F(OnGpu, VariablesSurviveARehearsal) {
  rehearse = true;
  EXPECT_EQ(run("static int runs[32]; y[i] = ++runs[i];"), "");
  EXPECT_EQ(last(), 2);
}

TEST_F(OnGpu, SharedMemoryReachesTheCardsLimit) {
  const std::string statements =
      "extern __shared__ float s[]; s[15000 + i] = x[i]; __syncthreads(); y[i] = s[15030];";
  EXPECT_EQ(run(statements, Element::f32, 64 << 10), "");
  EXPECT_EQ(last(), 30);
  EXPECT_THROW(run(statements, Element::f32, 16 << 20), Error);
}

}  // namespace
}  // namespace grite::kernels
