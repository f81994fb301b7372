#include "harness/judge/contract.h"

#include <fmt/format.h>

#include <random>

#include "tests/harness/judge/broken_kernels.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;

/// `reason: message`, or nothing.
std::string breach_of(const std::string& original, const std::string& fix) {
  const auto refusal = harness::broken_promise(harness::read_promise(original, "k.cu", "/k.cu").kernel,
                                               kernels::parse_kernel_file(fix, "k.cu", "/k.cu", {}),
                                               *kernels::load_op("relu", "/", {}));
  return refusal ? refusal->reason + ": " + refusal->message : "";
}

std::string breach_by(std::string_view from, std::string_view to) {
  return breach_of(broken_relu(), with_replaced(right_relu(), from, to));
}

TEST(Contract, AFixMayNotPromiseLess) {
  EXPECT_THAT(breach_by("op: relu", "op: elu"), HasSubstr("op: `op:` is `elu`"));
  EXPECT_THAT(breach_by("// op: relu\n", ""), HasSubstr("op: "));
  EXPECT_THAT(breach_by("f32, f16", "f32, bf16"), HasSubstr("lacks f16"));
  EXPECT_THAT(breach_by("// dtypes: f32, f16\n", ""), HasSubstr("lacks f16"));
  EXPECT_THAT(breach_by("#define", "// zeroed: out\n#define"), HasSubstr("zeroed: `zeroed: out` is new"));
  EXPECT_THAT(breach_by("S <= 2", "S <= 2, H != 38"), HasSubstr("rules out H=38"));
  EXPECT_THAT(breach_by("S <= 2", "S <= 2, 0"), HasSubstr("rules out every shape"));
  EXPECT_THAT(breach_by("S <= 2", "S <= 2, S * H != 76"), HasSubstr("requires: "));
}

TEST(Contract, ShapesCannotBeNarrowedThroughAMacroAConstantOrADtype) {
  EXPECT_THAT(breach_by("STEP 2", "STEP 4"), HasSubstr("rules out H=2"));
  EXPECT_THAT(breach_by("kWidest = 64", "kWidest = 62"), HasSubstr("rules out H=64"));
  EXPECT_THAT(breach_by("kWidest = 64", "kWidest = 16 * sizeof(scalar_t)"), HasSubstr("rules out H=34"));
  EXPECT_THAT(breach_by("constexpr int kWidest = 64;", ""), HasSubstr("unknown name `kWidest`"));

  const std::string packed =
      with_replaced(with_replaced(right_relu(), "STEP 2", "STEP (8 / sizeof(scalar_t))"), "f32, f16", "f32");
  EXPECT_THAT(breach_of(packed, with_replaced(packed, "f32", "f32, f16")), HasSubstr("rules out H=2"));
}

TEST(Contract, AFixMayPromiseMoreAndLaunchAsItLikes) {
  EXPECT_EQ(breach_by("STEP 2", "STEP 1"), "");
  EXPECT_EQ(breach_by("H % STEP == 0 && H <= kWidest", "H < 65, !(H & 1)"), "");
  EXPECT_EQ(breach_by("// requires: B == 1, S <= 2\n", ""), "");
  EXPECT_EQ(breach_by("f32, f16", "bf16, f16, f32"), "");
  EXPECT_EQ(breach_by("/ 32, 32", "/ 16, 16"), "");
  EXPECT_EQ(breach_by("#define", "// scratch: float sums[B]\n// zeroed: sums\n#define"), "");
}

TEST(Contract, AConditionIsRefusedExactlyIfItRulesOutAShape) {
  std::mt19937 random(20);
  const auto header = [](unsigned step, unsigned most) {
    return with_replaced(with_replaced(right_relu(), "STEP 2", fmt::format("STEP {}", step)), "= 64",
                         fmt::format("= {}", most));
  };
  for (int round = 0; round < 60; ++round) {
    const std::array<unsigned, 2> step = {1U << (random() % 3), 1 + static_cast<unsigned>(random() % 4)};
    const std::array<unsigned, 2> most = {8 + static_cast<unsigned>(random() % 6),
                                          8 + static_cast<unsigned>(random() % 6)};
    bool narrower = false;
    for (unsigned h = step[0]; h <= most[0]; h += step[0]) narrower |= h % step[1] != 0 || h > most[1];
    EXPECT_EQ(!breach_of(header(step[0], most[0]), header(step[1], most[1])).empty(), narrower) << round;
  }
}

TEST(Contract, AnOriginalWithAnUnreadableLaunchStillPromisesTheRest) {
  const std::string original = with_replaced(broken_relu(), ", 32>>>", ", 32>>");
  EXPECT_FALSE(harness::read_promise(original, "k.cu", "/k.cu").runs);
  EXPECT_EQ(breach_of(original, right_relu()), "");
  EXPECT_THAT(breach_of(original, with_replaced(right_relu(), "STEP 2", "STEP 4")), HasSubstr("H=2"));
}

TEST(Contract, NoFixIsJudgedByAPromiseThatCannotBeRead) {
  const auto refused = [](const std::string& from, const std::string& to, const std::string& cause) {
    EXPECT_THAT([&] { breach_of(with_replaced(broken_relu(), from, to), right_relu()); },
                ::testing::ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refused("f32, f16", "f32, f61", "k.cu:2: `f61`");
  refused("// op: relu\n", "", "no `// op:` line");
  refused("#define STEP 2", "", "unknown name `STEP`");
}

}  // namespace
}  // namespace grite::test
