#include "kernels/format/kernel_file.h"

#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "tests/support/scratch.h"

namespace grite::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kLaunchLine = "// launch: k<<<1, 32>>>(input, out)\n";

KernelFile parsed(const std::string& text, const SourceOptions& options = {}) {
  return parse_kernel_file(text, "k.cu", "/nowhere/k.cu", options);
}

TEST(KernelFile, ReadsEveryKindOfLineWhereverItStands) {
  const KernelFile kernel = parsed(R"(/* A licence.
// op: relu
*/
//op:softmax
__global__ void k() {}  // op: gelu
  /// dtypes : f16 BF16;
// launch: k<scalar_t, 4> <<< dim3(B, min(S, 7)), {32, 2}, H * sizeof(float) >>> (input,
//     out, max(H, 1));  // the only one
// requires: H % 4 == 0
// scratch: unsigned int seen[B][S + 1]
// zeroed: out, seen
)");
  const Bindings dims{{"B", 2}, {"S", 9}, {"H", 5}};
  EXPECT_EQ(kernel.op, "softmax");
  EXPECT_THAT(kernel.dtypes, ElementsAre(Element::f16, Element::bf16));
  const Launch& launch = kernel.launches.at(0);
  EXPECT_EQ(launch.line, 7);
  EXPECT_EQ(launch.callee, "k<scalar_t, 4>");
  EXPECT_EQ(launch.arguments, "input, out, max(H, 1)");
  EXPECT_EQ(launch.grid[1].evaluate(dims), 7);
  EXPECT_EQ(launch.block[1].evaluate(dims), 2);
  EXPECT_EQ(launch.shared_bytes.value_or(Expression()).evaluate(dims), 20);
  EXPECT_EQ(kernel.requirements.at(0).text, "H % 4 == 0");
  EXPECT_EQ(kernel.scratch.at(0).element, Element::u32);
  EXPECT_EQ(kernel.scratch.at(0).count.evaluate(dims), 20);
  EXPECT_THAT(kernel.zeroed, ElementsAre("out", "seen"));
}

TEST(KernelFile, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = kLaunchLine + "// caf\xC3\xA9\n";
  const std::string windows = "// launch: k<<<1, 32>>>(input, out)\r\n// caf\xE9\r\n";
  std::string wide = "\xFF\xFE";
  for (const char c : windows) wide += {c, '\0'};
  for (const std::string& saved : {windows, wide, wide.substr(2), "\xEF\xBB\xBF" + clean}) {
    EXPECT_EQ(parsed(saved).source, clean);
  }
}

TEST(KernelFile, ALaunchMayUseMacrosAndConstants) {
  const KernelFile kernel =
      parsed(R"(// launch: k<<<CEIL(H, cfg::kWide), dim3(TILE, up(kRows, 4)), SHARED>>>(out)
#ifndef TILE
#define TILE 8
#endif
#if defined(TILE) && TILE > 8
#define SHARED 1 + \
  2
#else
#define SHARED 0
#endif
#define CEIL(a, b) (((a) + (b) - 1) / (b))
enum { kOne = 1, kRows };
namespace cfg { static constexpr int kHalf = TILE / 2, kWide = kHalf * 4; }
constexpr int up(int n, int to) { return (n + to - 1) / to * to; }
constexpr int kLanes = 16 / sizeof(scalar_t);
__global__ void k() { const int kWide = 1; }
)",
             {.defines = {"TILE=16"}});
  Bindings bindings = kernel.constants;
  bindings["H"] = 65;
  const Launch& launch = kernel.launches.at(0);
  EXPECT_EQ(launch.grid[0].evaluate(bindings), 3);
  EXPECT_EQ(launch.block[0].evaluate(bindings), 16);
  EXPECT_EQ(launch.block[1].evaluate(bindings), 4);
  EXPECT_EQ(launch.shared_bytes.value_or(Expression()).evaluate(bindings), 3);
  EXPECT_EQ(kernel.typed_constants.at(0).first, "kLanes");
}

TEST(KernelFile, FollowsLocalHeadersThatIncludeEachOther) {
  const test::Scratch folder;
  test::write_file(folder / "k.cu", kLaunchLine + "#include \"a.h\"\n#include <math.h>\n");
  test::write_file(folder / "a.h", "#pragma once\n#include <b.h>\n");
  test::write_file(folder / "inc/b.h", "#include \"../a.h\"\n#define WIDTH 48\n");
  const KernelFile kernel = read_kernel_file("k.cu", folder.path(), {.include_dirs = {folder / "inc"}});
  EXPECT_EQ(kernel.headers.size(), 2U);
  EXPECT_EQ(kernel.constants.at("WIDTH"), 48);
}

TEST(KernelFile, AMalformedOrMisspeltLineIsRefusedByItsNumber) {
  for (const std::string line :
       {"launch: k<<<1>>>(out)", "launch: k(out)", "launch: k<<<1, 1>>>(out); exit(0)",
        "launch: <<<1, 1>>>(out)", "lanuch: k<<<1, 1>>>(out)", "Launch: k<<<1, 1>>>(out)",
        "launch k<<<1, 1>>>(out)", "dtype: f16", "dtypes = f16", "dtypes: f8", "require: H % 4 == 0",
        "requires: H = 4", "scratch: float partial", "scratch: thing p[1]", "zero: out", "ops: relu",
        "op:", "source: ../softmax.cu"}) {
    EXPECT_THAT([&] { parsed(kLaunchLine + "// " + line); },
                ThrowsMessage<Error>(testing::StartsWith("k.cu:2: ")))
        << line;
  }
}

TEST(KernelFile, ProseIsNoHeaderLine) {
  const KernelFile kernel = parsed(
      kLaunchLine +
      "// Launch: one block a row\n// Requires: sm_80\n"
      "// source: https://example.com/a.cu\n// launch with care\n\n\n// Launch: k<<<grid, block>>>(x, y)\n");
  EXPECT_EQ(kernel.launches.size(), 1U);
}

TEST(KernelFile, RefusesWhatIsNoKernelFile) {
  EXPECT_THAT([] { parsed(""); }, ThrowsMessage<Error>(HasSubstr("no `// launch:` line")));
  EXPECT_THAT([] { parsed(std::string(64, '\0')); }, ThrowsMessage<Error>(HasSubstr("not text")));
  EXPECT_THAT([] { parsed(std::string(5 << 20, ' ')); }, ThrowsMessage<Error>(HasSubstr("limit of 4 MiB")));
}

}  // namespace
}  // namespace grite::kernels
