#include <fmt/format.h>

#include "tests/harness/repair/project.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Two kernels, a helper that both call, and host code with the same constants.
std::string real_file(std::string_view first, std::string_view second) {
  return fmt::format(
      "#include <cstdio>\r\n#include \"top.cuh\"\r\n"
      "float on_host(float x) {{ return fmaxf(x, 1.0f); }}\r\n"
      "__global__ void first(const float* x, float* y) {{ top(x, y, {}); }}\r\n"
      "__global__ void second(const float* x, float* y) {{ top(x, y, {}); }}\r\n"
      "int main() {{ first<<<1, 8>>>(nullptr, nullptr); }}\r\n",
      first, second);
}

std::string top_by(std::string_view function, std::string_view floor = "b") {
  return fmt::format(
      "__device__ void top(const float* x, float* y, float b) {{ y[threadIdx.x] = {}(x[threadIdx.x], {}); "
      "}}\n",
      function, floor);
}

class RepairInPlace : public testing::Test {
 protected:
  void commit(const std::string& real, const std::string& top) const {
    for (const char* kernel : {"first", "second"}) {
      write_file(repo.path() / fmt::format("k/{}.cu", kernel),
                 fmt::format("// source: real.cu\n// op: relu\n// requires: B == 1, S == 1, H <= 8\n"
                             "// launch: {}<<<1, H>>>(input, out)\n",
                             kernel));
    }
    write_file(repo.path() / "k/real.cu", real);
    write_file(repo.path() / "k/top.cuh", top);
    write_file(repo.path() / "k/host.cu", "int helper() { return 1; }\n");
    repo.git({"add", "."});
    repo.git({"commit", "-qm", "Add the kernels"});
  }

  Reply repair(const Args& more) const {
    Args args = {"repair", "k", "--backend", "cpu"};
    args.insert(args.end(), more.begin(), more.end());
    return repo.grite(args);
  }

  std::string on_branch(const std::string& path) const {
    return run({.argv = {"git", "show", "grite/repair:" + path}, .directory = repo.path()}).out;
  }

  Json judged(const std::string& path, const std::string& text) const {
    write_file(repo.path() / path, text);
    const Reply reply = repo.with("GRITE_BACKEND", "cpu").grite({"judge", "HEAD:k/first.cu"});
    repo.git({"checkout", "-q", "--", "."});
    EXPECT_EQ(reply.exit, 7) << reply;
    return reply.error.at("details");
  }

  Sandbox box;
  const Checkout repo = box.repository();
};

TEST_F(RepairInPlace, TheSearchMendsASharedHeaderAndNothingElse) {
  commit(real_file("0.0f", "0.0f"), top_by("fminf"));
  const Reply reply = repair({});
  ASSERT_EQ(reply.exit, 0) << reply;
  EXPECT_THAT(paths(reply.data, "fixed"), ElementsAre("k/first.cu", "k/second.cu"));
  EXPECT_EQ(reply.data.at("skipped"), Json::array());
  EXPECT_EQ(repo.git({"diff", "--name-only", "HEAD", "grite/repair"}), "k/top.cuh");
  EXPECT_EQ(on_branch("k/top.cuh"), top_by("fmaxf"));
}

TEST_F(RepairInPlace, APartialFixLandsAndTheNextRunBuildsOnIt) {
  commit(real_file("1.0f", "2.0f"), top_by("fmaxf"));
  const Reply half = repair(
      {"--attempts", "1", "--agent-cmd", R"(sed -i '/void first/s/1.0f/0.0f/; s/\r//' "$GRITE_FILE")"});
  ASSERT_EQ(half.exit, 7) << half;
  EXPECT_THAT(paths(half.error.at("details"), "fixed"), ElementsAre("k/first.cu"));
  EXPECT_THAT(paths(half.error.at("details"), "unfixed"), ElementsAre("k/second.cu"));
  EXPECT_EQ(on_branch("k/real.cu"), real_file("0.0f", "2.0f"));

  const Reply rest =
      repair({"--agent-cmd", R"([ "$GRITE_KERNELS" = k/second.cu ] && sed -i s/2.0f/0.0f/ k/real.cu)"});
  ASSERT_EQ(rest.exit, 0) << rest;
  EXPECT_THAT(paths(rest.data, "fixed"), ElementsAre("k/first.cu", "k/second.cu"));
  EXPECT_EQ(on_branch("k/real.cu"), real_file("0.0f", "0.0f"));
  EXPECT_EQ(tasks_of(repo).size(), 1);
}

TEST_F(RepairInPlace, TheJudgeGuardsHostCodeHeaderFilesAndSiblings) {
  commit(real_file("1.0f", "0.0f"), top_by("fmaxf"));
  std::string with_host_edit = real_file("0.0f", "0.0f");
  with_host_edit.replace(with_host_edit.find("1.0f"), 1, "0");
  EXPECT_EQ(judged("k/real.cu", with_host_edit).at("reason"), "host_code");
  EXPECT_EQ(judged("k/first.cu", read_file(repo.path() / "k/second.cu")).at("reason"), "other_files");
  const Json traded = judged("k/top.cuh", top_by("fmaxf", "b - 1"));
  EXPECT_EQ(traded.at("file"), "k/second.cu");
  EXPECT_EQ(traded.at("fault"), "mismatch");
}

TEST(RepairInPython, AKernelGoesToTheAgentCommandAndNotToTheSearch) {
  Sandbox box;
  const Checkout repo = box.repository();
  repo.commit("k/setup.py", "print('no kernel')\n");
  repo.commit("k/relu.py",
              "# op: relu\n# requires: B == 1, S < 4, H < 64\nimport numpy as np\n"
              "def run(inputs):\n    return np.minimum(inputs['input'], 0)\n");
  const Reply searched = repo.grite({"repair", "k"});
  if (searched.exit == 2 && repo.grite({"kernel", "verify", "k/relu.py"}).exit == 5)
    GTEST_SKIP() << "no Python with NumPy";
  ASSERT_EQ(searched.exit, 7) << searched;
  EXPECT_THAT(searched.error.at("details").at("files").at(0).at("note").get<std::string>(),
              HasSubstr("--agent-cmd"));

  const Json mended = repo.ok({"repair", "k", "--agent-cmd", R"(sed -i s/minimum/maximum/ "$GRITE_FILE")"});
  EXPECT_THAT(paths(mended, "fixed"), ElementsAre("k/relu.py"));
  EXPECT_EQ(mended.at("skipped"), Json::array());
  EXPECT_THAT(repo.git({"show", "grite/repair:k/relu.py"}), HasSubstr("np.maximum"));
}

}  // namespace
}  // namespace grite::test
