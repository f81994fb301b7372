#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "kernels/ops/cases.h"
#include "kernels/ops/compiled_op.h"
#include "tests/kernels/ops/forms.h"

namespace grite::kernels::test {
namespace {

constexpr std::array kDtypes{Element::f32, Element::f16, Element::bf16};

/// Without the bulk case, whose size adds time and nothing to the numerics.
std::vector<Case> cases_for(const Op& op, std::vector<Element> dtypes, std::size_t count,
                            std::uint64_t seed) {
  std::vector<Case> cases =
      plan_cases(op, {.dtypes = std::move(dtypes), .budget = 400'000, .seed = seed, .count = count});
  cases.pop_back();
  return cases;
}

struct Trial {
  Trial(const Op& op, const Case& chosen) : test(chosen) {
    const std::vector<std::vector<double>> values = make_inputs(op, test);
    for (const std::vector<double>& tensor : values) inputs.emplace_back(tensor.begin(), tensor.end());
    expected = expected_outputs(op, test, values).front();
  }

  /// The first element beyond its bound, or nothing.
  std::string miss(const Form& form, int lean) const {
    Intrinsics intrinsics(test.dtype, lean);
    const Floats got = form.run(test.sizes, inputs, intrinsics);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const auto [value, bound] = expected[i];
      const double out = intrinsics.to_scalar(got[i]);
      if (std::isinf(bound) || out == value || std::abs(out - value) <= bound) continue;
      if (std::isnan(out) && std::isnan(value)) continue;
      return (testing::Message() << i << " is " << out << ", not " << value << " within " << bound)
          .GetString();
    }
    return "";
  }

  Case test;
  std::vector<Floats> inputs;
  std::vector<Expected> expected;
};

class Bounds : public testing::TestWithParam<std::string> {
 protected:
  std::vector<Form> own(std::vector<Form> forms) const {
    std::erase_if(forms, [&](const Form& form) { return form.op != op->name; });
    return forms;
  }

  bool is_caught(const Form& form, Element dtype, std::uint64_t seed) const {
    return std::ranges::any_of(cases_for(*op, {dtype}, 50, seed),
                               [&](const Case& test) { return !Trial(*op, test).miss(form, 0).empty(); });
  }

  std::shared_ptr<const Op> op = builtin_op(GetParam());
  /// --gtest_random_seed=N picks another.
  std::uint64_t first_seed = GTEST_FLAG_GET(random_seed);
};

TEST_P(Bounds, HoldForEverySoundForm) {
  const std::vector<Form> forms = own(sound_forms());
  ASSERT_FALSE(forms.empty());
  int turn = 0;
  for (const Case& test : cases_for(*op, {kDtypes.begin(), kDtypes.end()}, 150, first_seed)) {
    const Trial trial(*op, test);
    const int lean = turn++ % 3 - 1;
    for (const Form& form : forms)
      EXPECT_EQ(trial.miss(form, lean), "") << form.name << " " << format_case(*op, test);
  }
}

/// Short rows, since a long one nearly always holds a NaN and is not judged.
TEST_P(Bounds, HoldForEverySoundFormOnNanAndInfinity) {
  const std::vector<Form> forms = own(sound_forms());
  Random random(first_seed);
  for (const char* kind : {"special", "injected", "adversarial"}) {
    for (std::size_t turn = 0; turn < 30; ++turn) {
      Case test{kDtypes[turn % 3], {}, kind, random.next()};
      for (std::size_t dim = 0; dim < op->dims.size(); ++dim)
        test.sizes.push_back(static_cast<std::int32_t>(random.between(1, 9)));
      const Trial trial(*op, test);
      for (const Form& form : forms)
        EXPECT_EQ(trial.miss(form, 0), "") << form.name << " " << format_case(*op, test);
    }
  }
}

TEST_P(Bounds, CatchEveryWrongFormInEveryDtype) {
  std::vector<Form> forms = own(wrong_forms());
  Form doubled = own(sound_forms()).front();
  doubled.name = "three_percent_more";
  doubled.run = [run = doubled.run](auto sizes, const auto& inputs, Intrinsics& intrinsics) {
    Floats out = run(sizes, inputs, intrinsics);
    for (float& x : out) x *= 1.03f;
    return out;
  };
  forms.push_back(doubled);
  for (const Form& form : forms) {
    for (std::uint64_t seed = first_seed; seed < first_seed + 5; ++seed) {
      for (const Element dtype : kDtypes) {
        EXPECT_TRUE(is_caught(form, dtype, seed)) << form.name << " " << name_of(dtype) << " seed " << seed;
      }
    }
  }
}

TEST_P(Bounds, CatchAnF32KernelThatPassesThroughHalfPrecision) {
  Form form = own(sound_forms()).front();
  form.run = [run = form.run](auto sizes, std::vector<Floats> inputs, Intrinsics& intrinsics) {
    for (float& x : inputs.back()) x = std::abs(x) < 1e-4f || std::abs(x) > 6e4f ? x : to_half(x);
    return run(sizes, inputs, intrinsics);
  };
  EXPECT_TRUE(is_caught(form, Element::f32, first_seed));
}

TEST_P(Bounds, JudgeEveryElementOfOrdinaryValuesAtAnySize) {
  for (Case test : cases_for(*op, {kDtypes.begin(), kDtypes.end()}, 20, first_seed)) {
    test.values = "normal";
    const auto judged = [](const Expected& element) { return element.bound < 0.25; };
    EXPECT_TRUE(std::ranges::all_of(Trial(*op, test).expected, judged)) << format_case(*op, test);
  }
}

INSTANTIATE_TEST_SUITE_P(Op, Bounds, testing::ValuesIn(builtin_op_names()),
                         [](const auto& op) { return op.param; });

TEST(Matmul, IsExactOnSmallIntegersAndUnjudgedPastItsType) {
  const auto op = builtin_op("matmul");
  EXPECT_THAT(Trial(*op, parse_case(*op, "f32:M=3,N=4,K=293:integers:1")).expected,
              testing::Each(testing::Field(&Expected::bound, 0)));
  EXPECT_THAT(Trial(*op, parse_case(*op, "f16:M=3,N=4,K=5:offset:1")).expected,
              testing::Each(testing::Field(&Expected::bound, INFINITY)));
}

}  // namespace
}  // namespace grite::kernels::test
