#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "grite/base/error.h"
#include "kernels/gate/code_digests.h"
#include "kernels/gate/difference.h"
#include "kernels/gate/static_study.h"
#include "tests/support/scratch.h"
#include "tests/support/text.h"

namespace grite::kernels::gate {
namespace {

using test::with_replaced;
using testing::ElementsAre;

constexpr const char* kScaling = R"(// op: relu
// launch: k<<<(B * S * H + 255) / 256, 256>>>(input, out, B * S * H, 0.7f)
__constant__ float table[2] = {1, 2};
__device__ float shift = 5;
__global__ void k(const float* x, float* y, int n, float gain) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(n > 0);
  if (i < n) y[i] = x[i] * 0.3f * gain + table[i % 2] + shift;
}
)";

class Gate : public testing::Test {
 protected:
  void SetUp() override {
    try {
      target = target_for(host.env);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  KernelFile kernel(const std::string& text, const std::string& name = "k.cu") const {
    test::write_file(scratch / name, text);
    return read_device_code(name, scratch.path(), {});
  }

  std::vector<Difference> between(const std::string& old_text, const std::string& new_text) const {
    const auto profiles = [&](const KernelFile& file) {
      return std::vector{profile_of(host, target, file, op_for(file, "", host), Element::f32)};
    };
    return differences(profiles(kernel(old_text, "old.cu")), profiles(kernel(new_text, "new.cu")));
  }

  std::string outcome(std::string_view from, std::string_view to) const {
    const Difference only = between(kScaling, with_replaced(kScaling, from, to)).at(0);
    return fmt::format("{}: {}", name_of(only.change), fmt::join(only.parts, ", "));
  }

  test::Scratch scratch;
  Host host{Environment::of_process(), scratch.path()};
  gpu::Target target;
};

TEST_F(Gate, NamesCommentsLayoutAndNamedNumbersDoNotCount) {
  EXPECT_EQ(greatest_change(between(kScaling, R"(// Scales.
// op: relu
// launch: scale<<<(B*S*H + kBlock - 1) / kBlock, kBlock>>>(input, out, B*S*H, kGain)
constexpr int kBlock = 256;
constexpr float kGain = 0.7f;
__constant__ float weights[2] = {1, 2};
__device__ float bias = 5;
extern "C" __global__ void scale(const float* in, float* out, int count, float g) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;  /* one each */
  assert(count > 0);
  if (at < count) {
    out[at] = in[at] * 0.3f * g + weights[at % 2] + bias;
  }
})")),
            Change::identical);
}

TEST_F(Gate, EveryPartThatACardSeesCounts) {
  EXPECT_EQ(outcome("0.3f", "0.4f"), "constants only: code");
  EXPECT_EQ(outcome("{1, 2}", "{1, 3}"), "constants only: variables");
  EXPECT_EQ(outcome("shift = 5", "shift = 6"), "constants only: variables");
  EXPECT_EQ(outcome("0.7f", "0.9f"), "constants only: arguments");
  EXPECT_EQ(outcome("256>>>", "16>>>"), "constants only: launch");
  EXPECT_EQ(outcome("(B * S * H + 255)", "(B * S + 255)"), "structural: launch");
  EXPECT_EQ(outcome("(input, out", "(out, out"), "structural: arguments");
  EXPECT_EQ(outcome("// launch", "// zeroed: out\n// launch"), "structural: header");
  EXPECT_EQ(outcome("i < n", "i <= n"), "structural: code");
}

TEST_F(Gate, AVariableInUseCountsOnEveryArchitecture) {
  for (const int architecture : {75, 100}) {
    target.architecture = architecture;
    try {
      EXPECT_EQ(outcome("shift = 5", "shift = 6"), "constants only: variables") << architecture;
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }
}

TEST_F(Gate, LaunchBoundsThatForceSpillsAreARegression) {
  const std::string roomy = R"(
    __global__ void copy(float* x) { x[0] = x[1]; }
    __global__ void hoard(float* x, int n) {
      float kept[48];
      for (int i = 0; i < 48; ++i) kept[i] = x[i * n];
      __syncthreads();
      for (int i = 0; i < 48; ++i) x[i] = kept[i];
    })";
  const auto all = between(roomy, with_replaced(with_replaced(roomy, "copy", "move_one"), "hoard",
                                                "__launch_bounds__(1024, 2) hoard"));
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::ranges::find(all, "move_one", &Difference::name)->change, Change::identical);
  const Difference& hoard = *std::ranges::find(all, "hoard", &Difference::name);
  EXPECT_GT(hoard.before.value().registers, 48);
  EXPECT_EQ(hoard.before.value().spill_bytes, 0);
  EXPECT_EQ(hoard.after.value().registers, 32);
  EXPECT_GT(hoard.after.value().stack_bytes, 0);
  EXPECT_TRUE(has_regressed(hoard, kFigures[1], {}));
  EXPECT_FALSE(has_regressed(hoard, kFigures[0], {}));
}

TEST_F(Gate, ABoundCountsEvenWhereTheKernelIsCompiledAsAFunction) {
  const std::string deduced =
      with_replaced(kScaling, "__global__ void k(const float*",
                    "template <class T> __global__ void __launch_bounds__(256) k(const T*");
  const Difference only = between(deduced, with_replaced(deduced, "bounds__(256)", "bounds__(512)")).at(0);
  EXPECT_FALSE(only.as_written);
  EXPECT_THAT(only.parts, ElementsAre("header"));
}

TEST_F(Gate, OnlyWhatACardSawCondemnsCode) {
  const std::string sound = with_replaced(kScaling, "assert(n > 0);", "");
  const std::string stray = with_replaced(kScaling, "assert(n > 0);", "const float unused = x[n];");
  WrongCode wrong(host, "", target);
  wrong.add(kernel(stray), {.fault = Fault::out_of_bounds, .backend = "cpu"});
  EXPECT_FALSE(wrong.find(kernel(sound)));

  wrong.add(kernel(stray), {.message = "on the card", .backend = "gpu"});
  EXPECT_EQ(wrong.find(kernel(sound)).value().message, "on the card");
  EXPECT_FALSE(wrong.find(kernel(with_replaced(sound, "+ 255", "+ 511"))));
  EXPECT_FALSE(wrong.find(kernel(with_replaced(sound, "shift = 5", "shift = 6"))));
  EXPECT_FALSE(wrong.find(kernel(with_replaced(sound, "0.7f", "0.8f"))));
  EXPECT_FALSE(wrong.find(kernel(sound + "nonsense")));
}

TEST(PtxasReport, AKernelHasTheSpillsOfItsFunctionsAndOfNoOtherKernel) {
  constexpr std::string_view kReport = R"(ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    40 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 64 bytes cumulative stack size, 132 bytes smem
ptxas info    : Function properties for _Z1ff
    0 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Compiling entry function 'k2' for 'sm_90'
    0 bytes stack frame, 100 bytes spill stores, 100 bytes spill loads
ptxas info    : Used 8 registers, used 0 barriers
)";
  const Resources k = read_ptxas_report(kReport, "k");
  EXPECT_THAT((std::array{k.registers, k.spill_bytes, k.stack_bytes, k.shared_bytes}),
              ElementsAre(32, 28, 64, 132));
  EXPECT_EQ(read_ptxas_report(kReport, "k2").registers, 8);
  EXPECT_THROW(read_ptxas_report(kReport, "k3"), Error);
  EXPECT_THROW(read_machine_code("\177ELF, cut short"), Error);
}

TEST(Allowances, AreAmountsOrShares) {
  EXPECT_TRUE(Allowance::parse("8").value().admits(32, 40));
  EXPECT_FALSE(Allowance::parse("8").value().admits(32, 41));
  EXPECT_TRUE(Allowance::parse("10%").value().admits(50, 55));
  EXPECT_FALSE(Allowance::parse("10%").value().admits(50, 56));
  EXPECT_TRUE(Allowance::parse("any").value().admits(0, 1 << 30));
  for (const char* text : {"", "%", "-1", "nan", "8 bytes"}) EXPECT_FALSE(Allowance::parse(text)) << text;
}

TEST(RankCorrelation, SharesRanksBetweenTiesAndIgnoresScale) {
  using Values = std::vector<double>;
  EXPECT_NEAR(rank_correlation(Values{1, 2, 2, 3}, Values{1, 3, 2, 4}).value(), std::sqrt(0.9), 1e-12);
  EXPECT_FALSE(rank_correlation(Values{0, 0, 0}, Values{1, 2, 3}));
  std::mt19937 random(7);
  Values x(40);
  for (double& value : x) value = static_cast<double>(random() % 16);
  Values falling = x;
  for (double& value : falling) value = std::exp(-value);
  EXPECT_NEAR(rank_correlation(x, falling).value(), -1, 1e-12);
}

}  // namespace
}  // namespace grite::kernels::gate
