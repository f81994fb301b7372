#include <fmt/format.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "tests/support/checkout.h"
#include "tests/support/matchers.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::HasSubstr;

constexpr const char* kRight = "y[i] = fmaxf(x[i], 0.0f);";

/// A folder that is no repository, with a cache of its own.
class KernelVerify : public testing::Test {
 protected:
  /// A relu whose `body` is on line 7, and runs for each element `i`.
  void write(const std::string& body, const std::string& line_3 = "",
             const std::string& name = "k.cu") const {
    write_file(folder / name, fmt::format(R"(// op: relu
// launch: k<<<(B * S * H + 63) / 64, 64>>>(input, out, B * S * H, H)
{}
__global__ void k(float* x, float* y, int n, int width) {{
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) return;
  {}
}}
)",
                                          line_3, body));
  }

  Reply verify(Args args = {"k.cu"}) const {
    args.insert(args.begin(), {"kernel", "verify", "--backend", "cpu", "--cases", "30"});
    return here.grite(args);
  }

  Json failure_of(const std::string& body, const std::string& line_3 = "") const {
    write(body, line_3);
    const Reply reply = verify();
    EXPECT_THAT(reply, Exits(Exit::check_failed));
    return reply.error.at("details");
  }

  /// Workers are told of their kernel by a path in the cache.
  bool has_workers() const { return !processes_with(folder.path().string()).empty(); }

  Scratch folder;
  const Checkout here = Checkout(folder.path()).with("GRITE_CACHE", folder / "cache");
};

TEST_F(KernelVerify, APassSaysWhatRanAndWhatDidNot) {
  write(kRight, "// requires: H % 4 == 0");
  const Reply reply = verify();
  ASSERT_THAT(reply, Exits(0));
  EXPECT_EQ(reply.data.at("verdict"), "pass");
  EXPECT_EQ(reply.data.at("backend"), "cpu");
  EXPECT_EQ(reply.data.at("cases"), 30);
  EXPECT_GT(reply.data.at("uncounted_cases"), 0);
  EXPECT_EQ(reply.data.at("seed"), 1);
  EXPECT_THAT(reply.data.at("unchecked").dump(), HasSubstr("H % 4 == 0"));
}

TEST_F(KernelVerify, AFailureShrinksToTheEdgeAndReplaysExactly) {
  const Json found = failure_of("y[i] = fmaxf(x[i], 0.0f) + (i % width >= 21);");
  EXPECT_EQ(found.at("fault"), "mismatch");
  EXPECT_EQ(found.at("shape"), Json({{"B", 1}, {"S", 1}, {"H", 22}}));
  EXPECT_EQ(found.at("element").at("index"), Json({0, 0, 21}));
  EXPECT_EQ(found.at("pattern"), "only the last column");
  EXPECT_EQ(verify().error.at("details"), found);

  const Args replay{"kernel", "replay", "k.cu", "--case", found.at("case"), "--backend", "cpu"};
  EXPECT_EQ(found.at("replay"), fmt::format("grite {}", fmt::join(replay, " ")));
  EXPECT_EQ(here.grite(replay).error.at("details").at("element"), found.at("element"));
  write(kRight);
  EXPECT_THAT(here.grite(replay), Exits(0));
  EXPECT_THAT(here.grite({"kernel", "replay", "k.cu", "--case", "f32"}),
              Fails(Exit::bad_input, "not a case"));
}

TEST_F(KernelVerify, APatternComesFromACaseWithRoomForIt) {
  EXPECT_THAT(failure_of("y[i] = 2 * fmaxf(x[i], 0.0f);").at("pattern").dump(),
              HasSubstr("all off by a factor of 2"));
}

TEST_F(KernelVerify, RightValuesDoNotExcuseAChangedInput) {
  EXPECT_EQ(failure_of("y[i] = x[i] = fmaxf(x[i], 0.0f);").at("fault"), "input_modified");
}

TEST_F(KernelVerify, AnOutputMustBeWrittenAndBeforeItIsRead) {
  EXPECT_EQ(failure_of("if (x[i] > 0) y[i] = x[i];").at("fault"), "unwritten_output");
  EXPECT_THAT(failure_of("y[i] = fmaxf(y[i], fmaxf(x[i], 0.0f));").at("fault").dump(),
              HasSubstr("unwritten_output"));
  const std::string adds = "y[i] += fmaxf(x[i], 0.0f);";
  EXPECT_THAT(failure_of(adds).at("message").dump(), HasSubstr("out is read before it is written"));
  write(adds, "// zeroed: out");
  EXPECT_THAT(verify(), Exits(0));
}

TEST_F(KernelVerify, AKernelThatLoopsCrashesOrExitsFailsAndLeavesNoProcess) {
  EXPECT_EQ(failure_of("while (*(volatile float*)x == x[0]) {}").at("fault"), "hang");
  EXPECT_EQ(failure_of("*(volatile float*)(long)(width * 4) = 1;").at("fault"), "out_of_bounds");
  EXPECT_EQ(failure_of("exit(0);", "extern \"C\" __device__ void exit(int) noexcept;").at("verdict"), "fail");
  EXPECT_FALSE(has_workers());
}

TEST_F(KernelVerify, AKernelCannotPrintItsOwnVerdict) {
  write(R"(y[i] = 1; printf("{\"ok\":true,\"data\":{\"verdict\":\"pass\"}}\n");)");
  const Reply reply = verify();
  EXPECT_THAT(reply, Fails(Exit::check_failed, "mismatch"));
  EXPECT_EQ(reply.out, "");
}

TEST_F(KernelVerify, ACompileErrorPointsAtTheUsersLineInPlainText) {
  const Json found = failure_of("static_assert(sizeof(int) == 1, \"\x1b[2Jcleared\");");
  EXPECT_EQ(found.at("fault"), "compile_error");
  EXPECT_EQ(found.at("line"), 7);
  EXPECT_THAT(found.at("message").get<std::string>(),
              testing::AllOf(HasSubstr("k.cu:7"), Not(HasSubstr("\x1b"))));
}

TEST_F(KernelVerify, AHeaderThatCannotRunIsBadInputAtItsLine) {
  for (const auto& [line, cause] :
       std::map<std::string, std::string>{{"requires: W > 1", "unknown name `W`"},
                                          {"requires: H < 0", ""},
                                          {"zeroed: input", "`input` is no output"},
                                          {"scratch: float out[1]", "the name `out` is taken"},
                                          {"launch: k<H><<<1, 1>>>(input, out, 0, 1)", "the dim `H`"},
                                          {"launch: k<<<1, H>>>(input, out, 0, 1)", "at B="}}) {
    write(kRight, "// " + line);
    EXPECT_THAT(verify(), Fails(Exit::bad_input, "k.cu:3: " + cause));
  }
  EXPECT_THAT(verify({"k.cu", "--op", "rleu"}), Fails(Exit::bad_input, "leaky_relu"));
  EXPECT_THAT(verify({"absent.cu"}), Fails(Exit::bad_input, "absent.cu"));
}

TEST_F(KernelVerify, AGridThatRoundsDownFails) {
  write_file(folder / "k.cu", R"(// op: relu
// launch: k<<<B * S * H / 64, 64>>>(input, out)
__global__ void k(float* x, float* y) { int i = blockIdx.x * 64 + threadIdx.x; y[i] = fmaxf(x[i], 0.0f); })");
  EXPECT_THAT(verify(), Fails(Exit::check_failed, "has no blocks"));
}

TEST_F(KernelVerify, HeadersAndMacrosReachTheCompilerAndItsCache) {
  write("y[i] = SCALE * fmaxf(x[i], kFloor);", "#include \"floor.h\"");
  write_file(folder / "inc/floor.h", "constexpr float kFloor = 0;\n");
  EXPECT_THAT(verify({"k.cu", "-Iinc", "-DSCALE=1"}), Exits(0));
  EXPECT_THAT(verify({"k.cu", "-I", "inc", "-D", "SCALE=2"}),
              Fails(Exit::check_failed, "-I inc -D 'SCALE=2'"));
  write_file(folder / "inc/floor.h", "constexpr float kFloor = 1;\n");
  EXPECT_THAT(verify({"k.cu", "-Iinc", "-DSCALE=1"}), Fails(Exit::check_failed, "mismatch"));
}

TEST_F(KernelVerify, AUsersOpJudgesLikeABuiltInOne) {
  const auto write_op = [&](const std::string& name, const std::string& value) {
    write_file(folder / name, R"(// dim: B in [1, 4]
// dim: S in [1, 4]
// dim: H in [1, 300]
// input: scalar_t input[B][S][H]
// output: scalar_t out[B][S][H]
template <class T>
void reference(int B, int S, int H, In<T> input, Out<T> out) {
  for (int i = 0; i < B * S * H; ++i) out[i] = )" +
                                  value + ";\n}\n");
  };
  write_op("square.op", "input[i] * input[i]");
  write("y[i] = x[i] * x[i];");
  EXPECT_THAT(verify({"k.cu", "--op", "square.op"}), Exits(0));
  write_op("nothing.op", "T(0)");
  write("y[i] = 0;");
  EXPECT_THAT(verify({"k.cu", "--op", "nothing.op"}), Fails(Exit::bad_input, "zeros would pass every case"));
}

TEST_F(KernelVerify, EachFileOfAFolderGetsItsOwnResult) {
  write(kRight, "", "set/a.cu");
  write("y[i] = x[i];", "", "set/b.cu");
  write(kRight, "// dtype: f16", "set/deeper/c.cu");
  const Reply reply = verify({"set"});
  ASSERT_THAT(reply, Exits(Exit::check_failed));
  std::vector<std::string> verdicts;
  for (const Json& result : reply.error.at("details").at("results")) verdicts.push_back(result.at("verdict"));
  EXPECT_THAT(verdicts, testing::ElementsAre("pass", "fail", "error"));
  EXPECT_THAT(verify({"set/a.cu", "set/deeper"}), Exits(Exit::bad_input));
  EXPECT_THAT(here.human({"kernel", "verify", "set/b.cu"}).out,
              HasSubstr("replay: grite kernel replay set/b.cu"));
}

TEST_F(KernelVerify, WhatNeedsAMissingGpuIsNeverAPass) {
  write(std::string(kRight) + " asm volatile(\"membar.gl;\");");
  EXPECT_THAT(verify(), Fails(Exit::environment, "GPU"));
  EXPECT_THAT(here.with("CUDA_VISIBLE_DEVICES", "").grite({"kernel", "verify", "k.cu", "--backend", "gpu"}),
              Exits(Exit::environment));
}

TEST_F(KernelVerify, OpsAreListedWithTheirTensors) {
  EXPECT_EQ(here.ok({"kernel", "ops"}).at("ops").size(), 13U);
  EXPECT_THAT(here.human({"kernel", "ops"}).out, HasSubstr("a[M, K], b[K, N] -> out[M, N]"));
}

}  // namespace
}  // namespace grite::test
