#include "kernels/ops/strategies.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "grite/base/text.h"
#include "kernels/backend/cache.h"
#include "kernels/ops/compiled_op.h"
#include "tests/kernels/ops/forms.h"

namespace grite::kernels::test {
namespace {

using testing::ElementsAre;

const CasePlan kTwoDtypePlan{
    .dtypes = {Element::f32, Element::f16}, .budget = 1'000'000, .seed = 3, .count = 60};

std::set<int> last_sizes(const std::vector<Case>& cases) {
  std::set<int> sizes;
  for (const Case& test : cases) sizes.insert(test.sizes.back());
  return sizes;
}

TEST(Strategies, DrawThePublishedSizes) {
  const auto widths = [](const char* op, const char* strategy, const SizeChoices& choices = {}) {
    return last_sizes(strategy_cases(*builtin_op(op), kTwoDtypePlan, strategy, choices));
  };
  EXPECT_THAT(widths("softmax", "uniform"), ElementsAre(1, 3, 256, 1025));
  EXPECT_THAT(widths("softmax", "boundary"), ElementsAre(1, 3, 7));
  EXPECT_THAT(widths("softmax", "regular", {{"H", {5}}}), ElementsAre(128, 256, 512));
  EXPECT_THAT(widths("softmax", "uniform", {{"H", {5, 1'000'000}}}), ElementsAre(5, 4229));
  EXPECT_THAT(widths("attention", "boundary"), ElementsAre(8, 16, 64));
}

TEST(Strategies, KeepToTheKernelsDtypesAndRequirementsAndReplay) {
  const auto op = builtin_op("rmsnorm");
  CasePlan plan = kTwoDtypePlan;
  plan.dtypes = {Element::f32};
  plan.allows = [](std::span<const std::int32_t> sizes) { return sizes[2] % 4 == 0; };
  for (const std::string_view strategy : split(kStrategyChoice, '|')) {
    const std::vector<Case> cases = strategy_cases(*op, plan, strategy);
    EXPECT_EQ(cases.size(), strategy == "f16_only" ? 0 : plan.count) << strategy;
    for (const Case& test : cases) {
      EXPECT_TRUE(plan.allows(test.sizes) && test.dtype == Element::f32) << format_case(*op, test);
      EXPECT_EQ(parse_case(*op, format_case(*op, test)).values, test.values);
    }
  }
  EXPECT_THROW(strategy_cases(*op, plan, "other"), Error);
}

TEST(Strategies, HaveThePublishedShareOfNanAndInfinity) {
  const auto share = [](const char* kind) {
    const auto values = make_inputs(*builtin_op("relu"), {Element::f16, {1, 20, 1000}, kind, 5}).front();
    return static_cast<double>(std::ranges::count_if(values, [](double x) { return !std::isfinite(x); })) /
           20'000;
  };
  EXPECT_EQ(share("uniform"), 0);
  EXPECT_NEAR(share("injected"), 0.05 * 3 / 4, 0.005);
  EXPECT_NEAR(share("adversarial"), 0.2, 0.01);
}

TEST(Strategies, TheirInputsNeverChange) {
  std::string all;
  for (const Element dtype : {Element::f32, Element::f16, Element::bf16}) {
    for (const char* kind : {"special", "uniform", "injected", "adversarial"}) {
      for (const auto& tensor : make_inputs(*builtin_op("matmul"), {dtype, {4, 5, 33}, kind, 7})) {
        std::vector<std::byte> bytes(tensor.size() * size_of(dtype));
        for (std::size_t i = 0; i < tensor.size(); ++i) {
          store(dtype, bytes.data(), i, tensor[i]);
          ASSERT_TRUE(std::isnan(tensor[i]) || load(dtype, bytes.data(), i) == tensor[i]) << kind;
        }
        all.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
    }
  }
  EXPECT_EQ(content_hash({std::string_view(all)}), "6f7184fa9785b3f8d4abebaa56962652");
}

TEST(SpecialValues, LeaveUnjudgedJustWhatDependsOnNanOrInfinity) {
  for (const auto& [name, unjudged] : {std::pair{"relu", 3}, {"softmax", 10}, {"layernorm", 10}}) {
    const auto op = builtin_op(name);
    const Case test = parse_case(*op, "f32:B=1,S=3,H=10:special:1");
    const std::vector<Expected> out = expected_outputs(*op, test, make_inputs(*op, test)).front();
    EXPECT_EQ(std::ranges::count(out, INFINITY, &Expected::bound), unjudged) << name;
  }
}

}  // namespace
}  // namespace grite::kernels::test
