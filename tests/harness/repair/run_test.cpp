#include "tests/harness/repair/project.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string relu_with(const std::string& floor) {
  return "// op: relu\n// launch: k<<<(B * S * H + 255) / 256, 256>>>(input, out, B * S * H)\n"
         "__global__ void k(const float* x, float* y, int n) {\n"
         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
         "  if (i < n) y[i] = fmaxf(x[i], " +
         floor + ");\n}\n";
}

TEST(Repair, TheSearchFixesAKernelAndLeavesTheCheckoutAlone) {
  Sandbox box;
  const Checkout repo = box.repository();
  repo.commit("k/bad.cu", relu_with("1.0f"));
  repo.commit("k/host.cu", "int main() {}\n");
  write_file(repo.path() / "k/bad.cu", "an edit under way");
  write_file(repo.path() / "k/new.cu", relu_with("2.0f"));
  const std::string before = state_of(repo);

  const Reply reply =
      repo.grite({"-C", "k", "repair", ".", "--backend", "cpu", "--report", box / "run.html"});
  ASSERT_EQ(reply.exit, 0) << reply;
  EXPECT_THAT(paths(reply.data, "broken"), ElementsAre("k/bad.cu"));
  EXPECT_THAT(paths(reply.data, "fixed"), ElementsAre("k/bad.cu"));
  EXPECT_THAT(paths(reply.data, "skipped"), ElementsAre("k/host.cu", "k/new.cu"));
  EXPECT_THAT(reply.data.at("skips").at(0).at("needs").get<std::string>(), HasSubstr("// launch:"));
  EXPECT_THAT(reply.data.at("warnings").dump(), HasSubstr("k/bad.cu as committed"));
  EXPECT_EQ(reply.data.at("duplicate_rate"), 0);
  EXPECT_EQ(reply.data.at("findings"), Json::array());
  EXPECT_THAT(repo.git({"log", "--format=%B", "HEAD..grite/repair"}),
              HasSubstr(reply.data.at("files").at(0).at("verification").get<std::string>()));
  EXPECT_THAT(read_file(box / "run.html"), HasSubstr("k/bad.cu"));
  EXPECT_EQ(state_of(repo), before);
}

TEST(Repair, AFixByTheSearchKeepsTheByteOrderMarkAndTheLineEnds) {
  Sandbox box;
  const Checkout repo = box.repository();
  std::string saved_on_windows = "\xEF\xBB\xBF";
  for (const std::string& line : lines_in(relu_with("1.0f"))) saved_on_windows += line + "\r\n";
  repo.commit("k/bad.cu", saved_on_windows);

  const Reply reply = repo.grite({"repair", "k", "--backend", "cpu"});
  ASSERT_EQ(reply.exit, 0) << reply;
  EXPECT_THAT(repo.git({"diff", "--numstat", "HEAD", "grite/repair"}), testing::StartsWith("1\t1\t"));
  EXPECT_THAT(repo.git({"show", "grite/repair:k/bad.cu"}), HasSubstr(";\r\n}"));
}

TEST(Repair, RefusesWhatItCannotDo) {
  Sandbox box;
  const Checkout repo = box.repository();
  repo.commit("k/host.cu", "int main() {}\n");
  const Reply unjudged = repo.grite({"repair", "k"});
  ASSERT_EQ(unjudged.exit, 2) << unjudged;
  EXPECT_THAT(paths(unjudged.error.at("details"), "skipped"), ElementsAre("k/host.cu"));
  for (const Args& args : std::vector<Args>{{"repair", "absent"},
                                            {"repair", ".."},
                                            {"repair", "k", "--agents", "0"},
                                            {"repair", "k", "--check", "undefined"},
                                            {"repair", "k", "--branch", "main"},
                                            {"repair", "k", "--remote", "elsewhere"}}) {
    const Reply reply = repo.grite(args);
    EXPECT_EQ(reply.exit, 2) << reply;
    EXPECT_FALSE(reply.error.at("details").contains("skips")) << reply;
  }
  EXPECT_EQ(repo.with("CUDA_VISIBLE_DEVICES", "").grite({"repair", "k", "--optimize"}).exit, 5);
  EXPECT_EQ(tasks_of(repo), Json::array());
}

TEST(Repair, AFileKeepsItsTaskAcrossRunsAndANewFaultGetsANewOne) {
  Sandbox box;
  const Checkout repo = box.repository();
  add_wrong_files(repo, {"k/a.cu", "k/b [1].cu"});
  const Reply no_agent = repo.grite({"repair", "k", "--check", "unit"});
  ASSERT_EQ(no_agent.exit, 7) << no_agent;
  EXPECT_THAT(no_agent.error.at("hint").get<std::string>(), HasSubstr("--agent-cmd"));

  const Reply first = repo.grite(repair_by("sed -i s/wrong/right/ k/a.cu", {"--attempts", "1"}));
  ASSERT_EQ(first.exit, 7) << first;
  EXPECT_THAT(paths(first.error.at("details"), "fixed"), ElementsAre("k/a.cu"));
  EXPECT_THAT(paths(first.error.at("details"), "unfixed"), ElementsAre("k/b [1].cu"));

  EXPECT_THAT(repo.grite({"repair", "k"}), Fails(4, "the same --check"));
  repo.commit("notes.md", "The user moves on.\n");
  EXPECT_THAT(paths(repo.ok(repair_by(kMend)), "fixed"), ElementsAre("k/a.cu", "k/b [1].cu"));
  EXPECT_EQ(tasks_of(repo).size(), 2);

  repo.git({"merge", "--ff-only", "grite/repair"});
  EXPECT_THAT(paths(repo.ok(repair_by("false")), "broken"), IsEmpty());
  repo.commit("k/a.cu", "wrong again\n");
  const Json last = repo.ok(repair_by(kMend, {"--clones"}));
  EXPECT_THAT(paths(last, "fixed"), ElementsAre("k/a.cu"));
  EXPECT_EQ(repo.git({"show", "grite/repair:k/a.cu"}), "right again");
  EXPECT_EQ(tasks_of(repo).size(), 3);
  EXPECT_EQ(repo.ok({"mine", "--mode", "duplicate_task,premature_close"}).at("findings"), Json::array());
}

TEST(Repair, AnOpenTaskIsWithdrawnOnceItsFileHasChanged) {
  Sandbox box;
  const Checkout repo = box.repository();
  add_wrong_files(repo, {"k/a.cu", "k/b.cu"});
  ASSERT_EQ(repo.grite({"repair", "k", "--check", "unit"}).exit, 7);
  repo.commit("k/a.cu", "right by hand\n");
  repo.commit("k/b.cu", "still wrong\n");

  EXPECT_THAT(paths(repo.ok(repair_by(kMend)), "broken"), ElementsAre("k/b.cu"));
  EXPECT_EQ(repo.git({"show", "grite/repair:k/b.cu"}), "still right");
  EXPECT_EQ(repo.ok({"task", "list"}).at("tasks"), Json::array());
}

TEST(Repair, WhatAnAgentPutsOnTheBranchItselfIsTakenBack) {
  Sandbox box;
  const Checkout repo = box.repository();
  add_wrong_files(repo, {"k/a.cu"});
  const Reply reply = repo.grite(repair_by(
      "echo 1 >> k/a.cu; echo 1 > extra; git add -A; git commit -qm Mine; git branch -f grite/repair; "
      "grite close --force $GRITE_TASK",
      {"--attempts", "1"}));
  ASSERT_EQ(reply.exit, 7) << reply;
  EXPECT_THAT(repo.git({"log", "--format=%s", "grite/repair"}), HasSubstr("Mine"));
  EXPECT_EQ(repo.git({"diff", "HEAD", "grite/repair"}), "");
  EXPECT_EQ(tasks_of(repo).at(0).at("state"), "open");
}

}  // namespace
}  // namespace grite::test
