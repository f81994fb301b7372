#include <gmock/gmock.h>

#include <cmath>

#include "kernels/ops/functions.h"
#include "kernels/ops/random.h"

namespace grite::kernels::bounded {
namespace {

TEST(Real, ASumsBoundHoldsInAnyOrderAndGrouping) {
  Random random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<float> terms(random.between(2, 12));
    Real sum = 0;
    for (float& term : terms) {
      const double digits = trial % 2 == 0 ? random.bell() : static_cast<double>(random.between(-3, 3));
      term = static_cast<float>(std::ldexp(digits, static_cast<int>(random.between(0, trial % 32))));
      sum += term;
    }
    while (terms.size() > 1) {
      std::swap(terms[random.next() % terms.size()], terms.back());
      const float taken = terms.back();
      terms.pop_back();
      terms[random.next() % terms.size()] += taken;
    }
    ASSERT_LE(std::abs(terms[0] - sum.value()), sum.error()) << "trial " << trial;
  }
}

TEST(Real, ASumIsExactOnlyIfEveryOrderIs) {
  EXPECT_EQ((Real(0x1p23) + 3 - 0x1p23).error(), 0);
  EXPECT_GE((Real(0x1p24) - 0x1p24 + 1).error(), 1);
}

TEST(Real, WhatMayOverflowIsNotJudged) {
  EXPECT_EQ(exp(Real(89)).error(), kUnjudged);
  EXPECT_EQ((exp(Real(800)) / exp(Real(800))).error(), kUnjudged);
  EXPECT_EQ((Real(1e30) * 1e30 * 0).error(), kUnjudged);
  EXPECT_EQ((Real(3e38) + 3e38 - 3e38).error(), kUnjudged);
  EXPECT_EQ((1 / (Real(0.1) - 0.1)).error(), kUnjudged);
}

TEST(Real, ACertainInfinityOrNanIsJudged) {
  EXPECT_EQ(log(Real(0)).value(), -kUnjudged);
  EXPECT_EQ(log(Real(0)).error(), 0);
  EXPECT_EQ(sqrt(Real(-1)).error(), 0);
  EXPECT_EQ(exp(Real(-kUnjudged) - 2).error(), 0);
  EXPECT_EQ(max(Real(-kUnjudged), 2).error(), 0);
  EXPECT_EQ(max(Real(std::nan("")), 0).error(), kUnjudged);
}

TEST(Real, FunctionsCoverEveryOperandWithinItsError) {
  using Pair = std::pair<Real (*)(const Real&), double (*)(double)>;
  const auto cube = Pair([](const Real& x) { return pow(x, 3); }, [](double x) { return x * x * x; });
  const auto inverse_root = Pair(rsqrt, [](double x) { return 1 / std::sqrt(x); });
  const auto logistic = Pair(sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); });
  Random random(4);
  for (const auto& [bounded, exact] :
       {Pair(exp, std::exp), Pair(log, std::log), Pair(sqrt, std::sqrt), Pair(tanh, std::tanh),
        Pair(erf, std::erf), Pair(sin, std::sin), Pair(cos, std::cos), Pair(floor, std::floor), cube,
        inverse_root, logistic}) {
    for (int trial = 0; trial < 500; ++trial) {
      const double x = 0.01 + 6 * random.uniform();
      const double error = std::ldexp(x, -1 - trial % 30);
      const Real result = bounded(Real(x, error));
      ASSERT_LE(std::abs(exact(x + error) - result.value()), result.error()) << x;
      ASSERT_LE(std::abs(exact(x - error) - result.value()), result.error()) << x;
    }
  }
}

TEST(Real, AnOpenComparisonCoversBothOutcomes) {
  evaluation = {};
  const Real near_zero(1e-9, 1e-8);
  EXPECT_GE(select(near_zero > 0, 5, 7).error(), 2);
  EXPECT_TRUE(static_cast<bool>(near_zero < 1));
  EXPECT_FALSE(evaluation.in_doubt);
  EXPECT_TRUE(static_cast<bool>(near_zero > 0));
  EXPECT_TRUE(evaluation.in_doubt);
}

}  // namespace
}  // namespace grite::kernels::bounded
