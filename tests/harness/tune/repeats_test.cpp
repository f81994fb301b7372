#include "harness/tune/repeats.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "kernels/gate/profile.h"
#include "tests/support/scratch.h"

namespace grite::harness {
namespace {

TEST(Repeats, SettledCodeIsSkippedAndUnsettledTwinsWait) {
  const test::Scratch scratch;
  const kernels::Host host{Environment::of_process(), scratch.path()};
  std::optional<kernels::gpu::Target> target;
  try {
    target = kernels::gate::target_for(host.env);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const auto variant = [&](int grid, int unrolled, int bound = 64) {
    const std::string text = fmt::format(R"(// op: relu
// launch: k<<<{}, 64>>>(input, out)
__global__ void __launch_bounds__({}) k(const float* x, float* y) {{
#pragma unroll {}
  for (int i = 0; i < 4; ++i) y[i] = x[i];
}})",
                                         grid, bound, unrolled);
    return TunedVariant{kernels::parse_kernel_file(text, "k.cu", scratch / "k.cu", {})};
  };
  Repeats repeats(host, {}, target);
  repeats.settle(variant(1, 4).kernel);
  std::vector<TunedVariant> batch{variant(1, 8), variant(2, 4), variant(2, 8), variant(1, 4, 128)};
  EXPECT_THAT(repeats.sift(batch), testing::ElementsAre(candidate_digest(variant(1, 8).kernel.source)));
  ASSERT_EQ(batch.size(), 2);
  EXPECT_EQ(batch[0].kernel.source, variant(2, 4).kernel.source);
  EXPECT_EQ(batch[1].kernel.source, variant(1, 4, 128).kernel.source);
}

}  // namespace
}  // namespace grite::harness
