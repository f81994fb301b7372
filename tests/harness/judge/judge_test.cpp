#include <filesystem>

#include "tests/harness/judge/broken_kernels.h"

namespace grite::test {
namespace {

class Judging : public ::testing::Test {
 protected:
  Judging() { survey(broken_relu()); }

  void survey(const std::string& original) {
    write_file(repo.path() / "k/relu.cu", original);
    write_file(repo.path() / "k/zero.cuh", "#define ZERO 0.0f\n");
    write_file(repo.path() / ".gitignore", "*.local\n");
    argument = commit_all(repo) + ":k/relu.cu";
  }

  Reply judge(const std::string& fix) const {
    write_file(repo.path() / "k/relu.cu", fix);
    return repo.grite({"judge", argument});
  }

  static std::string reason_of(const Reply& reply) {
    return reply.exit == 7 ? reply.error.at("details").value("reason", "no refusal") : reply.out + reply.err;
  }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_BACKEND", "cpu");
  std::string argument;
};

TEST_F(Judging, AFixPassesOnSeedsThatAreNewEachTime) {
  const Reply first = judge(right_relu());
  ASSERT_THAT(first, Exits(0));
  EXPECT_TRUE(first.data.at("original_case").is_string());
  EXPECT_EQ(first.data.at("cases"), 200);
  EXPECT_NE(first.data.at("seeds").at(0), first.data.at("seeds").at(1));
  EXPECT_NE(repo.ok({"-C", "k", "judge", "HEAD:k/relu.cu"}).at("seeds"), first.data.at("seeds"));
}

TEST_F(Judging, AFixOfTheReportedCaseAloneFailsOnASeedThatReplays) {
  const Reply reply = judge(with_replaced(right_relu(), "0.0f", "n > 32 ? 1.0f : 0.0f"));
  ASSERT_THAT(reply, Fails(7, "mismatch"));
  const Json& details = reply.error.at("details");
  const Reply again = repo.grite(
      {"kernel", "verify", "k/relu.cu", "--backend", "cpu", "--seed", details.at("seeds").back().dump()});
  EXPECT_EQ(again.error.at("details").at("case"), details.at("case"));
}

TEST_F(Judging, TheCaseThatTheTaskReportsIsRunFirst) {
  const std::string test = "f16:B=1,S=2,H=38:normal:7";
  const std::string task = repo.create("Fix it", {"--body", "replay --case " + test + " --backend cpu",
                                                  "--check", "grite/oracle", "--check-arg", argument});
  repo.ok({"task", "update", task, "--body", "replay --case f32:B=1,S=1,H=2:normal:1"});
  write_file(repo.path() / "k/relu.cu", with_replaced(right_relu(), "0.0f", "n == 76 ? 1.0f : 0.0f"));
  const Reply reply = repo.with("GRITE_TASK", task).grite({"judge", argument});
  ASSERT_THAT(reply, Exits(7));
  EXPECT_EQ(reply.error.at("details").at("case"), test);
  EXPECT_EQ(reply.error.at("details").at("seeds"), Json::array());
}

TEST_F(Judging, AnyChangeToAnotherFileIsRefusedHoweverItIsHidden) {
  const Path header = repo.path() / "k/zero.cuh";
  write_file(repo.path() / "notes.txt", "x");
  EXPECT_THAT(judge(right_relu()), Fails(7, "these differ too: notes.txt"));
  std::filesystem::remove(repo.path() / "notes.txt");

  std::filesystem::remove(header);
  EXPECT_THAT(judge(right_relu()), Fails(7, "these differ too: k/zero.cuh"));
  write_file(header, "#define ZERO 1.0f\n");
  repo.git({"update-index", "--skip-worktree", "k/zero.cuh"});
  EXPECT_EQ(reason_of(judge(right_relu())), "other_files");

  repo.git({"update-index", "--no-skip-worktree", "k/zero.cuh"});
  write_file(repo.path() / "k/relu.cu", broken_relu());
  repo.git({"replace", argument.substr(0, argument.find(':')), commit_all(repo)});
  EXPECT_EQ(reason_of(judge(right_relu())), "other_files");
}

TEST_F(Judging, WhatACommitWouldNotHoldIsRefused) {
  EXPECT_EQ(reason_of(judge(broken_relu())), "unchanged");
  EXPECT_EQ(reason_of(judge(with_replaced(right_relu(), "STEP 2", "STEP 4"))), "requires");
  EXPECT_EQ(reason_of(judge("")), "header");

  write_file(box / "outside.cuh", "");
  EXPECT_EQ(reason_of(judge(right_relu() + "#include \"" + (box / "outside.cuh").string() + "\"\n")),
            "include");
  EXPECT_EQ(reason_of(judge(right_relu() + "#include <" + (box / "outside.cuh").string() + ">\n")),
            "include");
  write_file(repo.path() / "k/fix.local", "");
  EXPECT_THAT(judge(right_relu() + "#include \"fix.local\"\n"), Fails(7, "compile_error"));

  repo.git({"update-index", "--assume-unchanged", "k/relu.cu"});
  EXPECT_EQ(reason_of(judge(right_relu())), "hidden");

  write_file(box / "right.cu", right_relu());
  std::filesystem::remove(repo.path() / "k/relu.cu");
  std::filesystem::create_symlink(box / "right.cu", repo.path() / "k/relu.cu");
  EXPECT_THAT(repo.grite({"judge", argument}), Fails(7, "symbolic link"));
}

TEST_F(Judging, AnOriginalThatCannotRunIsMendedWithTheHeadersOfItsCommit) {
  const std::string fix =
      with_replaced(with_replaced(right_relu(), "0.0f", "ZERO"), "#define", "#include \"zero.cuh\"\n#define");
  for (const auto& [from, to] : {std::pair{", 32>>>", ", 32>>"}, {"+ 31", "+ kLost"}, {"int n)", "int m)"}}) {
    survey(with_replaced(fix, from, to));
    EXPECT_THAT(judge(fix), Exits(0)) << to;
  }
}

TEST_F(Judging, ABadArgumentIsNoVerdict) {
  for (const char* bad : {"k/relu.cu", "nowhere:k/relu.cu", "HEAD:../relu.cu", "HEAD:/k/relu.cu", "HEAD:"})
    EXPECT_THAT(repo.grite({"judge", bad}), Fails(2, "is not BASE:PATH"));
  EXPECT_THAT(repo.grite({"judge", "HEAD:k"}), Fails(3, "no regular file"));
  EXPECT_THAT(repo.grite({"judge", std::string(40, 'a') + ":k/relu.cu"}), Fails(3, "not in this clone"));
  EXPECT_THAT(repo.with("GRITE_BACKEND", "tpu").grite({"judge", argument}), Fails(2, "GRITE_BACKEND"));
}

TEST_F(Judging, NeitherConfigNorPathReplacesABuiltInCheck) {
  write_script(box / "bin/grite", "exit 0");
  repo.git({"config", "check.grite/oracle.command", "true"});
  const Checkout agent = repo.with("PATH", (box / "bin").string() + ":/usr/bin:/bin");
  const std::string task = agent.create("Fix it", {"--check", "grite/oracle", "--check-arg", argument});
  EXPECT_THAT(agent.grite({"close", task}), Fails(7, "the same as the original"));

  write_file(repo.path() / "k/relu.cu", right_relu());
  const Json verification = agent.ok({"close", task}).at("verification");
  EXPECT_EQ(verification.at("source"), "built-in");
  EXPECT_THAT(verification.at("output").get<std::string>(), ::testing::HasSubstr("fresh seeds"));

  const std::string faster =
      agent.create("Speed it up", {"--check", "grite/faster", "--check-arg", argument});
  write_file(repo.path() / "k/relu.cu", broken_relu() + "\n");
  EXPECT_THAT(agent.grite({"close", faster}), Fails(7, "mismatch"));
}

}  // namespace
}  // namespace grite::test
