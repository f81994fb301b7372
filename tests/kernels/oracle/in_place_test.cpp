#include <fmt/format.h>
#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "kernels/gpu/cubin.h"
#include "kernels/oracle/verify.h"
#include "tests/support/scratch.h"

namespace grite::kernels {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class InPlace : public testing::Test {
 protected:
  InPlace() {
    test::write_file(
        folder / "k.cu",
        "// source: real.cu\n// op: relu\n"
        "// launch: k<BLOCK><<<(B * S * H + BLOCK - 1) / BLOCK, BLOCK>>>(input, out, B * S * H)\n");
    test::write_file(folder / "clip.cuh", R"(#include <torch/extension.h>
__device__ float clip(float x) { return fmaxf(x, 0); }
__device__ float clip(at::Half x) { return x; }
__device__ float clip(double x) { return at::native::relu(x); }
__device__ float ptx(int x) { asm("trap;"); return x; }
)");
  }

  /// `statement` is on line 7.
  static std::string real_file(const std::string& statement) {
    return fmt::format(R"(#include "clip.cuh"
#define BLOCK 64
void launch(torch::Tensor x);
template <int kBlock> __global__ void __launch_bounds__(kBlock) k(const float* x, float* y, int n) {{
  static_assert(kBlock % 32 == 0);
  const int i = blockIdx.x * kBlock + threadIdx.x;
  {}
}}
int main() {{ k<BLOCK><<<1, 1>>>(nullptr, nullptr, 0); }}
)",
                       statement);
  }

  KernelFile kernel(const std::string& statement = "if (i < n) y[i] = clip(x[i]);") const {
    test::write_file(folder / "real.cu", real_file(statement));
    return read_kernel_file("k.cu", folder.path(), {});
  }

  test::Scratch folder;
  Host host{Environment::of_process(), folder.path()};
  Oracle oracle{host};
  VerifyOptions options{.backend = BackendChoice::cpu, .cases = 8, .shrink = false};
};

TEST_F(InPlace, AnEditOfALocalHeaderChangesTheVerdict) {
  EXPECT_FALSE(oracle.verify(kernel(), options).failure);
  test::write_file(folder / "clip.cuh", "__device__ float clip(float x) { return x; }");
  EXPECT_TRUE(oracle.verify(kernel(), options).failure);
}

TEST_F(InPlace, FaultsAndErrorsNameTheRealLine) {
  for (const auto& [statement, place] : {std::pair{"y[i] = clip(x[i]);", "line 7 of real.cu"},
                                         {"y[i] = typo;", "real.cu:7:"},
                                         {"y[i] = (1;", "real.cu:7:"}}) {
    const Failure failure = oracle.verify(kernel(statement), options).failure.value_or(Failure());
    EXPECT_THAT(failure.message, HasSubstr(place));
    EXPECT_EQ(failure.line, 7);
  }
}

TEST_F(InPlace, AnOverloadThatNeedsALibraryIsNotPassedOver) {
  EXPECT_THAT([&] { oracle.verify(kernel("if (i < n) y[i] = clip(double(x[i]));"), options); },
              ThrowsMessage<Error>(HasSubstr("needs PyTorch")));
  EXPECT_THAT([&] { oracle.verify(kernel("if (i < n) y[i] = ptx(i);"), options); },
              ThrowsMessage<Error>(HasSubstr("needs a GPU: it uses inline PTX")));
}

TEST_F(InPlace, VariantsAreTextsOfTheRealFile) {
  const KernelFile original = kernel();
  const std::vector<std::string> variants{real_file("if (i < n) y[i] = x[i] > 0 ? x[i] : 0;"),
                                          real_file("if (i < n) y[i] = x[i];"), real_file("typo;")};
  const std::vector<std::string> cases{"f32:B=1,S=2,H=33:normal:7"};
  const std::vector<Screening> results = oracle.screen(original, variants, cases, options);
  EXPECT_TRUE(results[0].ok());
  EXPECT_EQ(results[1].failure.value_or(Failure{.fault = Fault::hang}).fault, Fault::mismatch);
  EXPECT_EQ(results[2].failure.value_or(Failure()).fault, Fault::compile_error);
}

TEST_F(InPlace, NvrtcTakesTheSameFile) {
  const auto toolkit = gpu::find_toolkit(host.env, 13);
  if (!toolkit) GTEST_SKIP() << "no NVRTC";
  const auto compile = [&](const KernelFile& file) {
    gpu::compile_cubin(host, {*toolkit, 90}, file, {{"B", "S", "H"}, {{"input"}, {"out"}}}, Element::f32);
  };
  EXPECT_NO_THROW(compile(kernel()));
  EXPECT_THAT([&] { compile(kernel("typo;")); },
              ThrowsMessage<CompileError>(testing::StartsWith("real.cu:7:")));
  EXPECT_THAT([&] { compile(kernel("y[i] = clip(double(x[i]));")); },
              ThrowsMessage<Error>(HasSubstr("needs PyTorch")));
}

}  // namespace
}  // namespace grite::kernels
