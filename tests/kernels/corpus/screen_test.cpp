#include <gmock/gmock.h>

#include <atomic>
#include <random>

#include "kernels/ops/cases.h"
#include "tests/kernels/corpus/corpus_fixture.h"
#include "tests/kernels/corpus/mutants.h"
#include "tests/support/text.h"

namespace grite::kernels {
namespace {

const VerifyOptions kOnCpu{.backend = BackendChoice::cpu};

std::string screened_as(const Screening& result) {
  if (!result.judged) return "unjudged";
  return result.failure ? std::string(name_of(result.failure->fault)) : "pass";
}

constexpr std::string_view kRelu = R"(// op: relu
// launch: relu<<<(B * S * H + 63) / 64, 64>>>(input, out, B * S * H)
#include <cuda_runtime.h>
#define FLOOR 0.0f
__device__ float fmaxf(float a, float b, float c) { return fmaxf(fmaxf(a, b), c); }
extern "C" __global__ void relu(const float* x, float* y, int n) {
  __shared__ float kept[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) kept[threadIdx.x] = x[i];
  __syncthreads();
  if (i < n) y[i] = fmaxf(kept[threadIdx.x], FLOOR, FLOOR);
}
)";

KernelFile relu_file(std::string_view source = kRelu) {
  return parse_kernel_file(source, "relu.cu", "/relu.cu", {});
}

std::string relu_with(std::string_view from, std::string_view to) {
  return test::with_replaced(std::string(kRelu), from, to);
}

TEST(Screen, NoVariantHarmsItsNeighbours) {
  const std::vector<std::array<std::string_view, 3>> edits{
      {"FLOOR 0.0f", "FLOOR 0.5f", "mismatch"},
      {"#define FLOOR", "#define fmaxf fminf\n#define FLOOR", "mismatch"},
      {"#define FLOOR 0.0f", "", "compile_error"},
      {"#define FLOOR", "#if 0\n#define FLOOR", "compile_error"},
      {"int n) {", "int n) {{", "compile_error"},
      {"c); }", "c); } template <", "compile_error"},
      {"x[i];", "x[i]", "compile_error"},
      {"kept[64]", "kept[64000]", "compile_error"},
      {"// launch", "// lunch", "compile_error"},
      {"64, 64>>>", "64, 6400>>>", "compile_error"},
      {"63) / 64, 64", "0) / 64, 64", "unwritten_output"},
      {"kept[64]", "kept[32]", "out_of_bounds"},
      {"if (i < n) y", "y", "out_of_bounds"},
      {"kept[threadIdx.x] =", "kept[0] =", "race"},
      {"__syncthreads();", "while (n) __syncthreads();", "hang"},
      {"__syncthreads();", "while (n) {}", "hang"},
      {"x[i];", "x[i / (n - 70)];", "mismatch"},
      {"__syncthreads();", "", "pass"}};
  std::vector<std::string> variants;
  for (const auto& [from, to, verdict] : edits)
    variants.insert(variants.end(), {relu_with(from, to), std::string(kRelu)});
  const std::vector<std::string> cases{"f32:B=1,S=1,H=70:normal:1", "f32:B=2,S=3,H=5:normal:3"};
  const auto results = Oracle(corpus_host()).screen(relu_file(), variants, cases, kOnCpu);
  for (std::size_t i = 0; i < edits.size(); ++i) {
    EXPECT_EQ(screened_as(results[2 * i]), edits[i][2]) << edits[i][1];
    EXPECT_EQ(screened_as(results[2 * i + 1]), "pass") << "after " << edits[i][1];
    EXPECT_EQ(results[2 * i + 1].passed, 2U);
  }
  EXPECT_GT(results[0].wrong_share, 0.3);
  EXPECT_LT(results[0].wrong_share, 1);
}

/// GRITE_SCREEN_KERNELS and GRITE_SCREEN_MUTANTS make it a longer study.
TEST(Screen, AgreesWithReplayOnRandomMutants) {
  const auto setting = [](const char* name, std::size_t usual) {
    const std::string text = Environment::of_process().get(name);
    return text.empty() ? usual : std::stoul(text);
  };
  std::mt19937 random(7);
  Oracle oracle(corpus_host());
  for (std::size_t round = setting("GRITE_SCREEN_KERNELS", 3); round > 0; --round) {
    const CorpusEntry& entry = corpus()[random() % corpus().size()];
    const KernelFile kernel = entry.read();
    std::vector<std::string> variants;
    for (const Mutant& mutant : mutants_of(kernel.source)) variants.push_back(mutant.apply(kernel.source));
    std::ranges::shuffle(variants, random);
    variants.resize(std::min(variants.size(), setting("GRITE_SCREEN_MUTANTS", 4)));
    const std::vector<std::string> cases = oracle.telling_cases(kernel, 12, kOnCpu);
    const std::string& test = cases[random() % cases.size()];
    const auto results = oracle.screen(kernel, variants, {&test, 1}, kOnCpu);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      KernelFile variant = entry.with_source(variants[i]);
      variant.dtypes = {
          parse_case(*load_op(kernel.op, kernel.path.parent_path(), oracle.host()), test).dtype};
      EXPECT_EQ(screened_as(results[i]), outcome_of(oracle.replay(variant, test, kOnCpu)))
          << entry.file << " at " << test << "\n"
          << variants[i];
    }
  }
}

TEST(Screen, AStopEndsARunThatWouldTakeLong) {
  Oracle oracle(corpus_host());
  const KernelFile endless = relu_file(relu_with("__syncthreads();", "while (n) {}"));
  std::atomic<int> asked = 0;
  VerifyOptions options = kOnCpu;
  options.stop = [&] { return ++asked > 2; };
  EXPECT_THROW(oracle.replay(endless, "f32:B=1,S=1,H=70:normal:1", options), Stopped);
  const std::vector<std::string> variants{std::string(kRelu)};
  EXPECT_FALSE(
      oracle.screen(endless, variants, oracle.telling_cases(endless, 3, options), options)[0].judged);
}

}  // namespace
}  // namespace grite::kernels
