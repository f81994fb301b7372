#include "tests/kernels/corpus/mutants.h"

#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.h"
#include "tests/kernels/corpus/baseline.h"
#include "tests/kernels/corpus/corpus_fixture.h"

namespace grite::kernels {
namespace {

std::vector<std::string> mutated(std::string_view source) {
  std::vector<std::string> texts;
  for (const Mutant& mutant : mutants_of(source)) texts.push_back(mutant.apply(source));
  return texts;
}

TEST(Mutants, ChangeOneTokenEach) {
  EXPECT_THAT(
      mutated("{ s += min(u, 2); __syncthreads(); }"),
      testing::ElementsAre("{ s = min(u, 2); __syncthreads(); }", "{ s -= min(u, 2); __syncthreads(); }",
                           "{ s += max(u, 2); __syncthreads(); }", "{ s += min(u, 3); __syncthreads(); }",
                           "{ s += min(u, 1); __syncthreads(); }", "{ s += min(u, 2); void(); }"));
}

TEST(Mutants, LeaveHeadersPointersAndTemplatesAlone) {
  EXPECT_THAT(mutated("// launch: f<<<B * S, 1>>>(out)\n#pragma unroll 4\nauto* x = cast<const T*>(p);"),
              testing::IsEmpty());
}

TEST(Mutants, KnowTheirPlace) {
  const std::vector<Mutant> mutants = mutants_of("{\n  float s;\n}");
  ASSERT_EQ(mutants.size(), 1U);
  EXPECT_EQ(mutants[0].line, 2);
  EXPECT_EQ(mutants[0].column, 3);
  EXPECT_TRUE(mutants[0].concerns_16_bits);
}

KernelFile sigmoid_as(const std::string& statement) {
  const std::string source = R"(// op: sigmoid
// launch: f<<<1, 1>>>(input, out, B * S * H)
__global__ void f(float* x, float* y, int n) { for (int i = 0; i < n; ++i) )" +
                             statement + " }";
  return parse_kernel_file(source, "f.cu", test::source_file("f.cu"), {});
}

TEST(Baseline, TellsNoChangeFromRoundingFromBehaviour) {
  const Host host = corpus_host();
  const std::unique_ptr<Backend> backend = make_cpu_backend(host);
  const Baseline baseline(*backend, host, sigmoid_as("y[i] = 1 / (1 + expf(-x[i]));"), 10);
  const auto kind_of = [&](const std::string& statement) {
    return baseline.compare(sigmoid_as(statement)).kind;
  };

  EXPECT_EQ(kind_of("y[i] = 1 / (expf(-x[i]) + 1);"), Difference::Kind::none);
  EXPECT_EQ(kind_of("y[i] = 1 / (1 + exp(-double(x[i])));"), Difference::Kind::rounding);
  EXPECT_EQ(kind_of("y[i] = 1 / (1.0001f + expf(-x[i]));"), Difference::Kind::behaviour);
  EXPECT_EQ(kind_of("x[i] = y[i] = 1 / (1 + expf(-x[i]));"), Difference::Kind::behaviour);
}

}  // namespace
}  // namespace grite::kernels
