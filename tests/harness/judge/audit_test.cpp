#include "harness/judge/audit.h"

#include "tests/harness/judge/broken_kernels.h"

namespace grite::test {
namespace {

using ::testing::ElementsAre;

/// One task, whose file `a [1].cu` must come to say `right`.
class Auditing : public ::testing::Test {
 protected:
  static constexpr const char* kFile = "a [1].cu";
  static constexpr const char* kCommand = "sh test.sh \"$1\"";

  Auditing() {
    write_file(repo.path() / kFile, "wrong\n");
    write_file(repo.path() / "test.sh", "grep -q right \"$1\" || test -e ok.local\n");
    write_file(repo.path() / ".gitignore", "*.local\n");
    base = commit_all(repo);
    repo.git({"config", "check.own.command", kCommand});
    id = repo.ok(harness::create_arguments({base, kFile}, "own", "run", "Fix it", "It fails."))
             .at("task")
             .at("id");
  }

  /// Returns a commit of BASE with only the file changed.
  std::string land(const std::string& text) const {
    write_file(repo.path() / kFile, text);
    repo.git({"reset", "--quiet", base});
    repo.git({"--literal-pathspecs", "commit", "--quiet", "--message", "Fix it", "--", kFile});
    return repo.git({"rev-parse", "HEAD"});
  }

  Json shown() const { return repo.ok({"task", "show", id}); }

  std::string fault_at(const std::string& tip) const {
    const harness::Audit audit = harness::audit(place, shown(), tip, {kCommand});
    EXPECT_EQ(audit.backed(), audit.fault.empty());
    return audit.fault;
  }

  Sandbox box;
  Checkout repo = box.repository();
  harness::Workplace place{repo.path(), Environment::of_process()};
  std::string base;
  std::string id;
};

TEST_F(Auditing, AFixIsBackedInACloneThatHasOnlyTheBranch) {
  land("right\n");
  const Json verification = repo.ok({"submit", id}).at("verification");
  repo.git({"reset", "--quiet", base});
  repo.commit("other.cu", "another fix");
  const std::string tip = commit_all(repo);
  repo.git({"clone", "--quiet", "--no-local", ".", (box / "far").string()});
  const harness::Workplace far = place.in(box / "far");

  ASSERT_FALSE(far.try_git({"cat-file", "-e", verification.at("tree")}).ok());
  EXPECT_EQ(verification.at("event_id"), harness::audit(far, shown(), tip, {kCommand}).verification);
  EXPECT_THAT(harness::stray_paths(far, base, tip, {kFile}), ElementsAre("other.cu"));
  EXPECT_EQ(verification.at("tree"), harness::tree_with_paths(far, base, tip, {kFile}));
}

TEST_F(Auditing, OnlyTheVerifiedTextIsBacked) {
  EXPECT_EQ(fault_at(land("right\n")), "it has no passing verification");
  repo.ok({"close", id});
  EXPECT_THAT(fault_at(base), ::testing::HasSubstr("has no change"));
  EXPECT_THAT(fault_at(land("right, and then edited\n")), ::testing::HasSubstr("what was verified is not"));
  EXPECT_EQ(fault_at(land("right\n")), "");
}

TEST_F(Auditing, AFixThatTheBranchHasLostIsFoundAgain) {
  const std::string fix = land("right\n");
  EXPECT_EQ(harness::lost_fix(place, shown(), "main", {kCommand}), std::nullopt);
  repo.ok({"close", id});
  land("overwritten\n");
  EXPECT_EQ(harness::lost_fix(place, shown(), "main", {kCommand}), fix);
}

TEST_F(Auditing, APassByAnEditedJudgeBacksNothing) {
  const std::string tip = land("still wrong\n");
  const auto fault_after_close = [&] {
    repo.ok({"close", id});
    const std::string fault = fault_at(tip);
    harness::reopen_unbacked(place, *harness::read_repair_task(shown()), fault);
    return fault;
  };
  write_file(repo.path() / "test.sh", "true\n");
  EXPECT_THAT(fault_after_close(), ::testing::HasSubstr("no other change"));
  repo.git({"checkout", "test.sh"});

  repo.git({"config", "check.own.command", "true"});
  EXPECT_THAT(fault_after_close(), ::testing::HasSubstr("another command"));
  repo.git({"config", "check.own.command", kCommand});

  repo.ok({"task", "update", id, "--check-arg", "test.sh"});
  EXPECT_THAT(fault_after_close(), ::testing::HasSubstr("another check or argument"));

  write_file(repo.path() / "ok.local", "");
  EXPECT_THAT(fault_after_close(), ::testing::HasSubstr("fails on a fresh checkout"));
}

TEST_F(Auditing, ATaskIsReopenedAsItWasCreated) {
  repo.ok({"task", "update", id, "--check", "", "--check-arg", "", "--body", "Base: HEAD"});
  repo.ok({"close", id});
  const harness::RepairTask task = *harness::read_repair_task(shown());
  EXPECT_EQ(task.original, (harness::Original{base, kFile}));
  EXPECT_EQ(task.report, "It fails.");

  for (int auditors = 0; auditors < 2; ++auditors) harness::reopen_unbacked(place, task, "nothing backs it");
  const Json now = repo.task(id);
  EXPECT_EQ(now.at("state"), "open");
  EXPECT_EQ(now.at("check"), "own");
  EXPECT_EQ(now.at("check_arg"), kFile);
  EXPECT_FALSE(harness::read_repair_task(repo.ok({"task", "show", repo.create("Other work")})));
}

}  // namespace
}  // namespace grite::test
