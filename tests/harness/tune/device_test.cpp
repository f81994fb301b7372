#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "harness/tune/tune.h"
#include "kernels/gpu/gpu_backend.h"
#include "tests/kernels/gpu/candidate.h"

namespace grite::harness {
namespace {

TEST(Tune, FindsAQuickerLaunchOrSaysThatItNeedsAGpu) {
  const kernels::Workbench bench;
  kernels::Oracle oracle(bench.host);
  const kernels::KernelFile slow = bench.kernel("f<<<(B * S * H + 31) / 32, 32>>>(input, out, B * S * H)", R"(
    __global__ void f(const float* x, float* y, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = fmaxf(x[i], 0);
    })");
  if (!kernels::gpu_present(bench.host)) {
    EXPECT_THROW(tune(slow, {}, oracle, {}), Error);
    EXPECT_THROW(contest(slow, slow, oracle, {}), Error);
    GTEST_SKIP() << "no GPU";
  }
  EXPECT_FALSE(contest(slow, slow, oracle, {}).won);
  const SearchResult found = tune(slow, {}, oracle, {});
  ASSERT_TRUE(found.source);
  EXPECT_EQ(found.attempts.back().result, AttemptResult::faster);
  const Contest again =
      contest(slow, kernels::parse_kernel_file(*found.source, slow.name, slow.path, {}), oracle, {});
  EXPECT_TRUE(again.won) << again.summary;
  EXPECT_EQ(again.limit, "bandwidth");
  EXPECT_GT(again.candidate_share, again.incumbent_share);
}

}  // namespace
}  // namespace grite::harness
