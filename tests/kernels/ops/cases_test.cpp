#include "kernels/ops/cases.h"

#include <gmock/gmock.h>

#include <set>

#include "grite/base/error.h"
#include "kernels/backend/cache.h"
#include "kernels/ops/compiled_op.h"

namespace grite::kernels {
namespace {

CasePlan plan_of(std::size_t count, std::uint64_t seed) {
  return {.dtypes = {Element::f32, Element::f16, Element::bf16},
          .budget = 10'000'000,
          .seed = seed,
          .count = count};
}

std::vector<std::int32_t> largest_sizes(const std::vector<Case>& cases) {
  std::vector<std::int32_t> largest = cases.front().sizes;
  for (const Case& test : cases) {
    for (std::size_t i = 0; i < largest.size(); ++i) largest[i] = std::max(largest[i], test.sizes[i]);
  }
  return largest;
}

std::vector<Case> plan_requiring(const char* name, const char* condition) {
  const auto op = builtin_op(name);
  const Expression requirement(condition);
  CasePlan plan = plan_of(100, 1);
  plan.landmarks = requirement.literals();
  plan.allows = [&](auto sizes) { return requirement.evaluate(bind_dims(*op, sizes)) != 0; };
  std::vector<Case> cases = plan_cases(*op, plan);
  for (const Case& test : cases) EXPECT_TRUE(plan.allows(test.sizes)) << format_case(*op, test);
  return cases;
}

TEST(Cases, TwentyReachEveryLimitWhateverTheSeedOrBudget) {
  for (const char* name : {"softmax", "matmul", "attention"}) {
    const auto op = builtin_op(name);
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      CasePlan plan = plan_of(20, seed);
      plan.budget *= seed % 2;
      const std::vector<Case> cases = plan_cases(*op, plan);
      EXPECT_EQ(cases.size(), 20);
      EXPECT_THAT(largest_sizes(cases),
                  testing::ElementsAre(op->dims[0].most, op->dims[1].most, op->dims[2].most));
      EXPECT_GE(op->work.evaluate(bind_dims(*op, cases.back().sizes)), 280'000) << name << " seed " << seed;
    }
  }
}

TEST(Cases, CoverEveryDtypeAndKindAndTheKernelsOwnConstants) {
  const auto op = builtin_op("softmax");
  CasePlan plan = plan_of(100, 5);
  plan.landmarks = {384};
  std::set<std::pair<Element, std::string>> pairs;
  std::set<int> widths;
  std::int64_t cost = 0;
  for (const Case& test : plan_cases(*op, plan)) {
    pairs.emplace(test.dtype, test.values);
    widths.insert(test.sizes[2]);
    EXPECT_LE(std::exchange(cost, op->work.evaluate(bind_dims(*op, test.sizes))),
              test.sizes[0] * test.sizes[1] * test.sizes[2]);
  }
  EXPECT_EQ(pairs.erase({Element::f32, std::string(kSpecialValues)}), 1);
  EXPECT_EQ(pairs.size(), 3 * value_kinds().size());
  EXPECT_THAT(widths, testing::IsSupersetOf({1, 2, 3, 31, 32, 33, 130, 383, 384, 385, 768, 1025}));
}

TEST(Cases, ReachTheLargestSizesThatRequirementsAllow) {
  using testing::ElementsAre;
  const auto widest = [](const char* condition) {
    return largest_sizes(plan_requiring("softmax", condition))[2];
  };
  EXPECT_EQ(widest("H % 128 == 0"), 4224);
  EXPECT_EQ(widest("H <= 1024"), 1024);
  EXPECT_EQ(widest("H < 1000 && H % 7 == 0"), 994);
  EXPECT_EQ(widest("(H & (H - 1)) == 0"), 4096);
  EXPECT_EQ(widest("H == 8192"), 8192);
  EXPECT_EQ(widest("H == 3 * 259"), 777);
  EXPECT_EQ(widest("H == 768 || H == 1280"), 1280);
  EXPECT_GE(widest("B * S * H % 8 == 0"), 4224);
  EXPECT_THAT(largest_sizes(plan_requiring("attention", "D == 64")), ElementsAre(293, 293, 64));
  EXPECT_THAT(largest_sizes(plan_requiring("matmul", "M % 16 == 0 && N == K")), ElementsAre(288, 293, 293));
  EXPECT_THAT(largest_sizes(plan_requiring("matmul", "M == N && N == K")), ElementsAre(293, 293, 293));
  EXPECT_THAT(largest_sizes(plan_requiring("matmul", "M % 128 == 0 && N % 128 == 0 && K % 8 == 0")),
              ElementsAre(256, 256, 288));
  EXPECT_THROW(plan_requiring("softmax", "H < 0"), Error);
}

TEST(Cases, RoundTripThroughTheirStrings) {
  const auto op = builtin_op("attention");
  for (const Case& test : plan_cases(*op, plan_of(60, 2))) {
    const Case read = parse_case(*op, format_case(*op, test));
    EXPECT_EQ(std::tie(read.dtype, read.sizes, read.values, read.seed),
              std::tie(test.dtype, test.sizes, test.values, test.seed));
  }
  for (const char* bad : {"", "f32:M=1,N=1:normal:1", "i32:M=1,N=1,D=1:normal:1", "f32:M=0,N=1,D=1:normal:1",
                          "f32:M=1,N=1,D=1,E=1:normal:1", "f32:M=1,N=1,D=1:odd:1",
                          "f32:M=1,N=1,D=1:normal:-1", "f32:M=2000000000,N=1,D=2000000000:normal:1"}) {
    EXPECT_THROW(parse_case(*op, bad), Error) << bad;
  }
}

TEST(Cases, InputsAreExactInTheirTypeAndNeverChange) {
  const auto op = builtin_op("matmul");
  std::string all;
  for (const Element dtype : plan_of(1, 1).dtypes) {
    for (const std::string& kind : value_kinds()) {
      for (const std::vector<double>& tensor : make_inputs(*op, {dtype, {4, 5, 33}, kind, 7})) {
        std::vector<std::byte> bytes(tensor.size() * size_of(dtype));
        for (std::size_t i = 0; i < tensor.size(); ++i) {
          store(dtype, bytes.data(), i, tensor[i]);
          ASSERT_EQ(load(dtype, bytes.data(), i), tensor[i]) << kind;
        }
        all.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
    }
  }
  EXPECT_EQ(content_hash({std::string_view(all)}), "43497de3f1c7ec89690248eba58b7d7b");
}

}  // namespace
}  // namespace grite::kernels
