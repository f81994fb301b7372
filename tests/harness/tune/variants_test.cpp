#include "harness/tune/variants.h"

#include <gmock/gmock.h>

#include "harness/tune/referee.h"

namespace grite::harness {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

kernels::KernelFile relu_of(const std::string& text) {
  return kernels::parse_kernel_file("// op: relu\n" + text, "k.cu", "/k.cu", {});
}

std::vector<std::string> first_sources(const std::string& text, std::size_t count,
                                       const Memory& memory = {}) {
  std::vector<std::string> sources;
  for (const TunedVariant& variant : tuned_variants(relu_of(text), memory)) {
    if (sources.size() < count) sources.push_back(variant.kernel.source);
  }
  return sources;
}

constexpr const char* kItems = R"(// launch: f<<<(H + 511) / 512, 128>>>(input, out, H)
constexpr int kItems = 4;  // 128 is best
constexpr float kSlope = 0.01f;
)";

TEST(Variants, ABlockOrAThreadsShareGrowsWithTheGridsDivisor) {
  const auto sources = first_sources(kItems, 12);
  EXPECT_THAT(sources, Contains(AllOf(HasSubstr("(H + 1023) / 1024, 256>"), HasSubstr("kItems = 4;"))));
  EXPECT_THAT(sources, Contains(AllOf(HasSubstr("(H + 1023) / 1024, 128>"), HasSubstr("kItems = 8;"))));
}

TEST(Variants, AreDistinctAndLaunchableAndLeaveCommentsAndFloatsAlone) {
  const auto sources = first_sources(kItems, 1000);
  EXPECT_EQ(std::set(sources.begin(), sources.end()).size(), sources.size());
  EXPECT_THAT(sources, Each(AllOf(HasSubstr("// 128 is best"), HasSubstr("0.01f"), Not(HasSubstr(", 2048>")),
                                  Not(HasSubstr(", 16>")))));
}

TEST(Variants, ATileChangesEverywhereAtOnceAndItsThreadsByTheSquare) {
  EXPECT_THAT(
      first_sources(
          "// launch: f<<<dim3((H + 15) / 16, (S + 15) / 16), dim3(16, 16)>>>(out)\n#define TILE 16\n", 1),
      Contains(HasSubstr("dim3((H + 31) / 32, (S + 31) / 32), dim3(32, 32)>>>(out)\n#define TILE 32")));
  EXPECT_THAT(
      first_sources("// launch: f<<<(H + 31) / 32, 64>>>(out)\nconstexpr int kTile = 32, kPatch = 4;\n", 12),
      Contains(HasSubstr("(H + 63) / 64, 256>>>(out)\nconstexpr int kTile = 64, kPatch = 4;")));
}

TEST(Variants, SharedArraysLaunchBoundsAndLoopsFollowTheBlock) {
  EXPECT_THAT(first_sources(R"(// launch: f<128><<<S, 128, 128 * sizeof(float)>>>(out)
    template <int N> __global__ __launch_bounds__(128) void f(float* y) {
      __shared__ float warps[4];
      for (int step = 64; step > 0; step /= 2) y[128] = 0;
    })",
                            4),
              Contains(AllOf(HasSubstr("f<256><<<S, 256, 256 *"), HasSubstr("bounds__(256)"),
                             HasSubstr("warps[8]"), HasSubstr("step = 128; step > 0; step /= 2) y[256]"))));
}

TEST(Variants, NeverChangeWhatRequiresMeans) {
  const auto sources = first_sources(R"(// requires: H % kStep == 0 && S <= 128
// launch: f<<<S, 128>>>(out)
constexpr int kWidth = 4;
constexpr int kStep = kWidth * 2;
)",
                                     1000);
  EXPECT_THAT(sources, Contains(HasSubstr("S, 256>")));
  EXPECT_THAT(sources, Each(AllOf(HasSubstr("S <= 128"), HasSubstr("kWidth = 4;"), HasSubstr("kWidth * 2"))));
}

TEST(Variants, SkipWhatWasTriedAndFollowPastPairs) {
  const kernels::KernelFile kernel = relu_of("// launch: f<<<S, 128>>>(out)\n");
  const auto fresh = tuned_variants(kernel, {});
  ASSERT_EQ(fresh.size(), 5U);
  EXPECT_EQ(fresh[0].move, "move:block*2");
  const auto learned = tuned_variants(
      kernel, {.tried = {candidate_digest(fresh[1].kernel.source)},
               .pairs = {{.result = AttemptResult::slower, .tags = {"op:relu", "move:block*2"}},
                         {.result = AttemptResult::faster, .tags = {"op:elu", "move:block*8"}}}});
  ASSERT_EQ(learned.size(), 4U);
  EXPECT_EQ(learned[0].move, "move:block*8");
  EXPECT_NE(learned[1].move, "move:block*2");
}

TEST(Referee, AWinIsBeyondNoiseAndTwoPercentAndRight) {
  const auto wins = [](std::vector<double> samples, const std::string& fault = {}) {
    kernels::Timetable measured;
    measured.timings = {{.samples = std::vector<double>(8, 100)},
                        {.fault = fault, .samples = std::move(samples)}};
    return read_contest(measured, 1).won;
  };
  EXPECT_TRUE(wins(std::vector<double>(8, 97)));
  EXPECT_FALSE(wins(std::vector<double>(8, 99)));
  EXPECT_FALSE(wins({80, 80, 80, 80, 80, 80, 101, 102}));
  EXPECT_FALSE(wins(std::vector<double>(8, 50), "wrong"));
}

}  // namespace
}  // namespace grite::harness
