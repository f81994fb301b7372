#include <gmock/gmock.h>

#include <cmath>

#include "grite/base/error.h"
#include "kernels/ops/cases.h"
#include "tests/support/environment.h"
#include "tests/support/scratch.h"

namespace grite::kernels {
namespace {

using testing::HasSubstr;

class UsersOp : public testing::Test {
 protected:
  std::shared_ptr<const Op> load(const std::string& text) const {
    grite::test::write_file(scratch / "my.op", text);
    return load_op("my.op", scratch.path(), host);
  }

  /// What loading it, or running it on three elements, complains of.
  std::string complaint(const std::string& text) const {
    try {
      const auto op = load(text);
      const Case test{Element::f32, {3}, "normal", 1};
      op->reference(test.sizes, make_inputs(*op, test), test.dtype);
    } catch (const Error& error) {
      EXPECT_EQ(error.exit(), Exit::bad_input);
      return error.what() + ("\n" + error.hint());
    }
    return "";
  }

  static std::string with_body(const std::string& body) {
    return "// dim: N in [1, 9]\n// input: x[N]\n// output: y[N]\n"
           "template <class T> void reference(int N, In<T> x, Out<T> y) {\n" +
           body + "\n}";
  }

  grite::test::Scratch scratch;
  grite::test::Scratch cache;
  Host host{Environment::of_process(), cache.path()};
};

TEST_F(UsersOp, TheExampleHasAnIntegerInputAndTwoOutputs) {
  const auto op = load_op("examples/cross_entropy.op", grite::test::source_file(""), host);
  for (const Case& test : plan_cases(*op, {.dtypes = {Element::f16}, .budget = 100'000, .count = 30})) {
    const auto inputs = make_inputs(*op, test);
    const auto outputs = op->reference(test.sizes, inputs, test.dtype);
    const std::span<const double> row = std::span(inputs[0]).first(test.sizes[1]);
    const double top = std::ranges::max(row);
    float total = 0;
    for (const double x : row) total += std::exp(static_cast<float>(x - top));
    const float lse = static_cast<float>(top) + std::log(total);
    EXPECT_NEAR(lse - static_cast<float>(row[static_cast<int>(inputs[1][0])]), outputs[0][0].value,
                outputs[0][0].bound);
    EXPECT_NEAR(lse, outputs[1][0].value, outputs[1][0].bound);
    EXPECT_LT(outputs[1][0].bound, 1e-3 * (1 + std::abs(top)));
  }
}

TEST_F(UsersOp, IsCompiledOnceAndAgainWhenItChanges) {
  const auto files = [&] {
    return std::distance(std::filesystem::recursive_directory_iterator(cache.path()), {});
  };
  const std::string digest = load(with_body("y[0] = x[0];"))->digest;
  const auto before = files();
  EXPECT_EQ(load(with_body("y[0] = x[0];"))->digest, digest);
  EXPECT_EQ(files(), before);
  EXPECT_NE(load(with_body("y[0] = -x[0];"))->digest, digest);
  EXPECT_GT(files(), before);
}

TEST_F(UsersOp, MayHaveIntegerOutputsRangesAndRequirements) {
  const auto op = load(
      "\xef\xbb\xbf// dim: N in [2, 50]\r\n// requires: N % 2 == 0\r\n// input: float x[N] in [1, 3)\r\n"
      "// output: int best[1]\r\n#include <cmath>\r\n"
      "template <class T> void reference(int N, const In<T>& x, Out<int> best) {\r\n"
      "  int at = 0;\r\n  for (int i = 0; i < N; ++i) at = x[i] > x[at] ? i : min(at, N);\r\n  best[0] = "
      "at;\r\n}\r\n");
  for (const Case& test : plan_cases(*op, {.dtypes = {Element::f16}, .budget = 1000, .count = 20})) {
    const auto inputs = make_inputs(*op, test);
    EXPECT_EQ(test.sizes[0] % 2, 0);
    EXPECT_THAT(inputs[0], testing::Each(testing::AllOf(testing::Ge(1), testing::Lt(3))));
    const Expected best = op->reference(test.sizes, inputs, test.dtype)[0][0];
    EXPECT_EQ(best.value, std::ranges::max_element(inputs[0]) - inputs[0].begin());
    EXPECT_EQ(best.bound, 0);
  }
}

TEST_F(UsersOp, MistakesPointAtTheUsersOwnLine) {
  EXPECT_THAT(complaint(with_body("y[0] = nonsense;")), HasSubstr("my.op:5:"));
  EXPECT_THAT(complaint(with_body("y[0] = x[N];")),
              HasSubstr("my.op:5: at N=3 the reference takes index 3 of x"));
  EXPECT_THAT(complaint(with_body("y(0, 0) = 1;")), HasSubstr("my.op:5:"));
  EXPECT_THAT(complaint(with_body("y[0] = 1;")), HasSubstr("never writes y[1]"));
  EXPECT_THAT(complaint("// dim: M in [1, 2]\n" + with_body("")),
              HasSubstr("(int M, int N, In<T> x, Out<T> y)"));
  for (const std::string line : {"dim: N", "dim: N in [0, 3]", "dim: N in [1", "input: x[Q]",
                                 "input: text x[2]", "input: x", "output: y[2", "requires: 1 +", "dims: N"}) {
    EXPECT_THAT(complaint("\n// " + line), HasSubstr("my.op:2:")) << line;
  }
  EXPECT_THAT(complaint(""), HasSubstr("needs a `dim:` line"));
}

TEST_F(UsersOp, AnUnknownNameListsTheBuiltInOps) {
  EXPECT_EQ(builtin_op_names().size(), 13);
  try {
    load_op("sofmax", scratch.path(), host);
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(error.hint(), HasSubstr("softmax"));
  }
}

}  // namespace
}  // namespace grite::kernels
