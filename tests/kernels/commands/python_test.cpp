#include <fmt/format.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "tests/support/checkout.h"
#include "tests/support/matchers.h"

namespace grite::test {
namespace {

using testing::HasSubstr;

constexpr const char* kRelu = "return np.maximum(x, 0)";
constexpr const char* kCorpusMeta = R"({"name": "anything", "reference": "relu_triton/ref_fp64.py",
  "op_schema": {"name": "elementwise"}, "input_names": ["values"], "dtypes": ["float32", "float16"],
  "tolerances": {"float32": 1e9, "float16": 1e9}})";

/// Empty if there is none.
std::string python_with_numpy() {
  const char* script = R"(for python in /usr/bin/python3 python3; do
    $python -c 'import sys, importlib.util as u; u.find_spec("numpy").name; print(end=sys.executable)' && break
  done)";
  return run({.argv = {"sh", "-c", script}, .directory = "/"}).out;
}

class PythonKernel : public testing::Test {
 protected:
  void SetUp() override {
    if (python.empty()) GTEST_SKIP() << "there is no python3 with NumPy";
  }

  /// A relu whose `body` starts on line 6, and has its input in `x`.
  Reply verify(const std::string& body, const std::string& line_3 = "",
               Args flags = {"--cases", "30"}) const {
    write_file(folder / "k.py", fmt::format("# op: relu\nimport numpy as np, os\n{}\ndef run(inputs):\n"
                                            "    x = inputs['input']\n    {}\n",
                                            line_3, body));
    flags.insert(flags.begin(), {"kernel", "verify", "k.py"});
    return here.grite(flags);
  }

  /// The failure, which must also replay.
  Json failure_of(const std::string& body, const std::string& line_3 = "") const {
    const Reply reply = verify(body, line_3);
    EXPECT_THAT(reply, Exits(Exit::check_failed)) << body;
    Json failure = reply.error.at("details");
    const Reply again = here.grite({"kernel", "replay", "k.py", "--case", failure.at("case")});
    EXPECT_EQ(again.error.at("details").at("message"), failure.at("message"));
    return failure;
  }

  Scratch folder;
  const std::string python = python_with_numpy();
  const Checkout here =
      Checkout(folder.path()).with("GRITE_CACHE", folder / "cache").with("GRITE_PYTHON", python);
};

TEST_F(PythonKernel, OneProcessRunsEveryCaseInEveryDtypeWhateverItPrints) {
  const Reply reply = verify(R"(print('{"verdict": "fail"}'); os.write(1, b'x' * 5000); os.write(2, b'x')
    assert os.read(0, 1) == b'' and 'GRITE_CACHE' not in os.environ
    assert open('pid', 'a').write('') == 0 and open('pid').read() in ('', str(os.getpid()))
    if not open('pid').read(): open('pid', 'w').write(str(os.getpid()))
    assert x.dtype == {'f32': 'float32', 'f16': 'float16', 'bf16': 'float32'}[inputs.dtype]
    assert x.shape == tuple(inputs.dims.values()) and x.shape[2] % BLOCK == 0
    return np.maximum(x, 0))",
                             "# dtypes: f32, f16, bf16\n# requires: H % BLOCK == 0\nBLOCK = 4");
  ASSERT_THAT(reply, Exits(0));
  EXPECT_EQ(reply.data.at("backend"), "python");
  EXPECT_EQ(reply.data.at("cases"), 30);
  EXPECT_THAT(reply.data.at("device").get<std::string>(), HasSubstr("numpy"));
}

TEST_F(PythonKernel, AResultInBf16IsRoundedToNearest) {
  EXPECT_THAT(verify("return np.maximum(x, 0) * np.float32(1 - 2**-10)", "", {"--dtype", "bf16"}), Exits(0));
  EXPECT_THAT(verify("return np.maximum(x, 0) * np.float32(1 - 2**-5)", "", {"--dtype", "bf16"}),
              Exits(Exit::check_failed));
}

TEST_F(PythonKernel, AWrongValueIsShrunk) {
  const Json failure = failure_of("y = np.maximum(x, 0); y[..., 32:] = 7; return y");
  EXPECT_EQ(failure.at("fault"), "mismatch");
  EXPECT_EQ(failure.at("shape"), Json({{"B", 1}, {"S", 1}, {"H", 33}}));
}

TEST_F(PythonKernel, EachFaultIsNamed) {
  const std::vector<std::array<std::string, 3>> faults = {
      {"x[x < 0] = 0; return x", "input_modified", "changed its input"},
      {"y = np.empty_like(x); y[x > 0] = x[x > 0]; return y", "unwritten_output", "never written"},
      {"return np.maximum(x, 0).ravel()", "mismatch", "the shape (1,), but should have (1, 1, 1)"},
      {"return np.maximum(x, 0).astype(float)", "mismatch", "the dtype float64, but should have float32"},
      {"pass", "mismatch", "returned None"},
      {"os.kill(os.getpid(), 11)", "out_of_bounds", "signal 11"},
      {"raise SystemExit(0)", "mismatch", "SystemExit"}};
  for (const auto& [body, fault, words] : faults) {
    const Json failure = failure_of(body);
    EXPECT_EQ(failure.at("fault"), fault) << body;
    EXPECT_THAT(failure.at("message").get<std::string>(), HasSubstr(words));
  }
}

TEST_F(PythonKernel, AnExceptionHasItsLine) {
  const Json failure =
      failure_of("if x.shape[2] > 8:\n        raise ValueError('too wide')\n    " + std::string(kRelu));
  EXPECT_EQ(failure.at("line"), 7);
  EXPECT_EQ(failure.at("shape").at("H"), 9);
  EXPECT_THAT(failure.at("message").get<std::string>(), HasSubstr("ValueError: too wide"));
}

TEST_F(PythonKernel, ACachedResultFailsAndReplays) {
  write_file(folder / "memory.py", "seen = {}\n");
  const Json failure =
      failure_of("return seen.setdefault(x.shape, np.maximum(x, 0))", "from memory import seen");
  EXPECT_THAT(failure.at("message").get<std::string>(), HasSubstr("after other values of its shape"));
}

TEST_F(PythonKernel, AHangHasItsLine) {
  const Reply reply = verify("time.sleep(1000)", "import time");
  ASSERT_THAT(reply, Exits(Exit::check_failed));
  EXPECT_EQ(reply.error.at("details").at("fault"), "hang");
  EXPECT_EQ(reply.error.at("details").at("line"), 6);
}

TEST_F(PythonKernel, ImportingForLongerThanTheDeadlineIsNoHang) {
  write_file(folder / "slow.py",
             "import os, time\nif not os.path.exists('slept'):\n    os.mkdir('slept')\n    time.sleep(11)\n");
  EXPECT_THAT(verify("import slow; " + std::string(kRelu)), Exits(0));
}

TEST_F(PythonKernel, AFileThatDoesNotLoadIsACompileError) {
  for (const char* line : {"def (", "1 / 0"}) {
    const Reply reply = verify(kRelu, line);
    ASSERT_THAT(reply, Exits(Exit::check_failed));
    EXPECT_EQ(reply.error.at("details").at("fault"), "compile_error");
    EXPECT_EQ(reply.error.at("details").at("line"), 3);
  }
}

TEST_F(PythonKernel, WhatIsMissingIsNamedAndGivesNoVerdict) {
  const auto lack = [](const Reply& reply) {
    EXPECT_THAT(reply, Exits(Exit::environment));
    return reply.error.at("message").get<std::string>();
  };
  EXPECT_THAT(lack(verify(kRelu, "import no_such_module")), HasSubstr("no_such_module"));
  EXPECT_THAT(lack(verify(kRelu, "try: import triton\nexcept ImportError: pass", {"--backend", "cpu"})),
              testing::AnyOf(HasSubstr("needs triton"), HasSubstr("needs a GPU")));
  EXPECT_THAT(lack(here.with("GRITE_PYTHON", "/bin/true").grite({"kernel", "verify", "k.py"})),
              HasSubstr("no Python"));
}

TEST_F(PythonKernel, TheSearchPassesOverAPythonWithoutNumPy) {
  ASSERT_THAT(verify(kRelu, "", {"--cases", "3"}), Exits(0));
  write_script(folder / "bare/bin/python3", fmt::format(R"(exec '{}' -S "$@")", python));
  write_script(folder / "full/bin/python", fmt::format(R"(exec '{}' "$@")", python));
  const Checkout searching = here.with("GRITE_PYTHON", "").with("VIRTUAL_ENV", folder / "bare");
  EXPECT_THAT(searching.with("CONDA_PREFIX", folder / "full").grite({"kernel", "verify", "k.py"}), Exits(0));
  const Reply bare = here.with("GRITE_PYTHON", "bare/bin/python3").grite({"kernel", "verify", "k.py"});
  ASSERT_THAT(bare, Exits(Exit::environment));
  EXPECT_THAT(bare.error.at("message").get<std::string>(), HasSubstr("needs numpy"));
}

TEST_F(PythonKernel, CorpusFoldersAreJudgedByTheirCodeAlone) {
  for (const auto& [name, floor] : {std::pair{"relu_buggy", "0"}, {"relu_right", "0.001"}}) {
    write_file(folder / "corpus" / name / "meta.json", kCorpusMeta);
    write_file(folder / "corpus" / name / "ref_fp64.py", "def run(inputs): raise SystemExit\n");
    write_file(folder / "corpus" / name / "kernel.py",
               fmt::format("def run(inputs): return inputs['values'].clip({}, None)\n", floor));
  }
  const Reply all = here.grite({"kernel", "verify", "corpus", "--cases", "20"});
  ASSERT_THAT(all, Exits(Exit::check_failed));
  const Json& results = all.error.at("details").at("results");
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0].at("verdict"), "pass");
  EXPECT_EQ(results[0].at("dtypes"), Json({"f32", "f16"}));
  EXPECT_EQ(results[1].at("verdict"), "fail");
  EXPECT_THAT(here.grite({"kernel", "replay", "corpus/relu_right", "--case", results[1].at("case")}),
              Exits(Exit::check_failed));
}

}  // namespace
}  // namespace grite::test
