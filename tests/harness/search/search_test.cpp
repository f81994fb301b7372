#include "harness/search/search.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "grite/os/file.h"
#include "harness/search/lines.h"
#include "harness/search/proposals.h"
#include "kernels/format/source_text.h"
#include "kernels/ops/definition.h"
#include "tests/support/checkout.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace grite::harness::editing {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kPromise = "// op: leaky_relu\n// dtypes: f32\n// requires: H % 2 == 0\n";

std::string leaky(const std::string& guard, const std::string& value) {
  return fmt::format(R"({}// launch: k<<<(B * S * H + 63) / 64, 64>>>(input, out, B * S * H)
__global__ void k(const float* x, float* y, int n) {{
  const int i = blockIdx.x * 64 + threadIdx.x;
  if ({}) return;
  const float v = x[i];
  y[i] = {};
}}
)",
                     kPromise, guard, value);
}

std::vector<Edit> edits_of(const std::string& source, const kernels::Failure& failure,
                           const Memory& memory = {}) {
  return propose(source, failure, {"leaky_relu", std::string(kernels::builtin_op_definition("leaky_relu"))},
                 memory);
}

/// How many edits come before the one that gives `wanted`.
std::ptrdiff_t rank_of(const std::string& source, const std::string& wanted, const kernels::Failure& failure,
                       const Memory& memory = {}) {
  const std::vector<Edit> edits = edits_of(source, failure, memory);
  const auto found = std::ranges::find(edits, wanted, [&](const Edit& edit) { return edit.apply(source); });
  EXPECT_NE(found, edits.end()) << wanted;
  return found - edits.begin();
}

TEST(Proposals, TheFaultOrdersTheEdits) {
  const std::string source = leaky("i > n", "v");
  const std::string wanted = leaky("i >= n", "v");
  const kernels::Failure stray = {.fault = kernels::Fault::out_of_bounds, .line = 8};
  const kernels::Failure mismatch = {.dtype = "f32"};
  const std::string other_formula = leaky("i > n", "-v");
  EXPECT_LT(rank_of(source, wanted, stray), rank_of(source, other_formula, stray));
  EXPECT_LT(rank_of(source, other_formula, mismatch), rank_of(source, other_formula, stray));
}

TEST(Proposals, APastFixBringsItsLikeForwardUnderOtherNames) {
  const std::string source = leaky("i >= n", "v < 0.0f ? v + 0.01f : v");
  const std::string wanted = leaky("i >= n", "v < 0.0f ? v * 0.01f : v");
  const Memory memory{.pairs = {{.result = AttemptResult::fixed,
                                 .before = "c = a + b;\n",
                                 .after = "c = a * b;\n",
                                 .tags = {"fault:mismatch"}}}};
  EXPECT_LT(2 * rank_of(source, wanted, {.dtype = "f32"}, memory), rank_of(source, wanted, {.dtype = "f32"}));
}

TEST(Proposals, APastFixThatNoEditMakesIsRepeated) {
  const Memory memory{.pairs = {{.result = AttemptResult::fixed,
                                 .before = "y[i] = v;\n",
                                 .after = "y[i] = fmaxf(v, 0.01f * v);\n",
                                 .tags = {"op:leaky_relu", "fault:mismatch"}}}};
  EXPECT_LT(rank_of(leaky("i >= n", "v"), leaky("i >= n", "fmaxf(v, 0.01f * v)"), {.dtype = "f32"}, memory),
            8);
}

TEST(Proposals, AnyDamagedCodeIsTakenAndThePromiseIsNeverEdited) {
  const std::string sound = read_file(test::source_file("kernels/corpus/forms/softmax_groups.cu"));
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::string code = sound.substr(sound.find("// launch"));
    for (int cut = 0; cut < 4; ++cut) code.erase(random() % code.size(), random() % 20);
    code.resize(code.size() - (random() % code.size() / 2));
    const std::string source = kPromise + code;
    for (const Edit& edit : edits_of(source, {.fault = kernels::Fault::compile_error, .line = 20})) {
      ASSERT_GE(edit.begin, std::string_view(kPromise).size()) << "seed " << seed;
      ASSERT_LE(edit.begin, edit.end) << "seed " << seed;
      ASSERT_LE(edit.end, source.size()) << "seed " << seed;
    }
  }
}

TEST(Lines, BytesOutsideTheEditStay) {
  using namespace std::string_literals;
  EXPECT_EQ(with_text("\xEF\xBB\xBFx\r\ny\r\nz\n", "x\nw\nv\nz\n"), "\xEF\xBB\xBFx\r\nw\r\nv\r\nz\n");
  EXPECT_EQ(with_text("x // \xE9\ny // \xE9", "x // é\nz // é"), "x // \xE9\nz // \xE9");
  EXPECT_EQ(with_text("x\ry\r", "x\nz\n"), "x\rz\r");
  EXPECT_EQ(with_text("\xFF\xFEx\0\r\0\n\0y\0"s, "z\ny"), "\xFF\xFEz\0\r\0\n\0y\0"s);
}

TEST(Lines, ADiffNumbersItsLines) {
  EXPECT_EQ(
      unified_diff("k.cu", "1\n2\n3\n4\n5\n6", "1\n2\n3\n4\nx\ny\n6"),
      "--- k.cu\n+++ k.cu\n@@ -2,5 +2,6 @@\n 2\n 3\n 4\n-5\n+x\n+y\n 6\n\\ No newline at end of file\n");
}

class Mend : public testing::Test {
 protected:
  test::Scratch dir;
  std::filesystem::path file = dir.path() / "k.cu";
};

TEST_F(Mend, TwoFaultsAreMendedInPlace) {
  const auto with_returns = [](const std::string& text) { return with_text("\r\n", text); };
  test::write_file(file, with_returns(leaky("i > n", "v < 0.0f ? v * 0.2f : v")));
  const test::Checkout here = test::Checkout(dir.path()).with("GRITE_CACHE", dir / "cache");
  EXPECT_THAT(here.grite({"mend", "k.cu", "--backend", "cpu", "--candidates", "0"}),
              test::Exits(Exit::check_failed));
  const test::Reply reply = here.grite({"mend", "k.cu", "--backend", "cpu", "--write"});
  ASSERT_THAT(reply, test::Exits(Exit::ok));
  EXPECT_THAT(reply.data.at("diff").get<std::string>(), HasSubstr("\n+  if (i >= n) return;\n"));
  EXPECT_THAT(read_file(file), HasSubstr("\r\n  y[i] = v < 0.0f ? v * 0.01f : v;\r\n}\r\n"));
}

TEST_F(Mend, AFixInWhichEveryThreadDoesAllTheWorkComesLast) {
  test::write_file(file, R"(// op: relu
// dtypes: f32
// launch: k<<<(B * S * H + 127) / 128, 64>>>(input, out, B * S * H)
__global__ void k(const float* x, float* y, int n) {
  const int first = (blockIdx.x * 64 + threadIdx.x) * 2;
  if (first < n) {
    for (int i = first; i < first + 2; ++i) y[i] = fmaxf(x[i], 0.0f);
  } else {
    for (int i = first; i < n; ++i) y[i] = fmaxf(x[i], 0.0f);
  }
}
)");
  make_directories(dir.path() / "cache", 0700);
  kernels::Oracle oracle({Environment::of_process(), dir.path() / "cache"});
  const Memory memory{
      .pairs = {
          {.result = AttemptResult::fixed, .before = "  if (first < n) {\n", .after = "  if (first < 0) {\n"},
          {.result = AttemptResult::fixed,
           .before = "  if (first < n) {\n",
           .after = "  if (first + 1 < n) {\n"}}};
  const SearchResult result = mend(kernels::read_kernel_file("k.cu", dir.path(), {}), memory, oracle,
                                   {.verify = {.backend = kernels::BackendChoice::cpu, .cases = 10}});
  ASSERT_TRUE(result.source);
  EXPECT_THAT(*result.source, testing::Not(HasSubstr("first < 0")));
}

TEST_F(Mend, ALaterSearchTriesOnlyWhatTheFirstDidNot) {
  make_directories(dir.path() / "cache", 0700);
  kernels::Oracle oracle({Environment::of_process(), dir.path() / "cache"});
  const kernels::KernelFile kernel = kernels::parse_kernel_file(leaky("i >= n", "3.0f"), "k.cu", file, {});
  const SearchOptions options{.verify = {.backend = kernels::BackendChoice::cpu, .cases = 10},
                              .candidates = 4};
  Memory memory;
  for (int turn = 0; turn < 2; ++turn) {
    const SearchResult result = mend(kernel, memory, oracle, options);
    EXPECT_FALSE(result.source || result.exhausted);
    ASSERT_EQ(result.attempts.size(), 1U);
    EXPECT_THAT(result.attempts[0].symptom, StartsWith("mismatch: "));
    memory.tried.insert(result.attempts[0].tried.begin(), result.attempts[0].tried.end());
  }
  EXPECT_EQ(memory.tried.size(), 8U);
}

}  // namespace
}  // namespace grite::harness::editing
