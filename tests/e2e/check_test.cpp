#include <csignal>

#include "tests/e2e/story.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Check : public testing::Test {
 protected:
  void define(const std::string& command) const { repo.git({"config", "check.unit.command", command}); }

  Json last_run() const { return repo.events("verification", task).back().at("data"); }

  /// A command that leaves a process in the background, and its id in a file.
  std::string with_straggler(const std::string& rest) const {
    return "sleep 600 & echo $! > ../pid.new; mv ../pid.new ../pid; " + rest;
  }

  void wait_for_straggler_to_die() const { wait_for_end(std::stoi(read_file(box / "pid"))); }

  Sandbox box;
  Checkout repo = box.repository().as("alice");
  std::string task = repo.create("Fix the parser", {"--check", "unit"});
};

TEST_F(Check, APassClosesTheTaskAndTheCloseNamesIt) {
  define("echo fine");
  repo.ok({"claim", task});

  const Json data = repo.ok({"close", task});

  EXPECT_EQ(data.at("task").at("state"), "closed");
  EXPECT_EQ(data.at("verification").at("output"), "fine\n");
  EXPECT_EQ(data.at("verification").at("source"), "git-config");
  EXPECT_EQ(repo.events("close", task).at(0).at("data").at("verification"),
            data.at("verification").at("event_id"));
  EXPECT_THAT(repo.events("collision", task), IsEmpty());
  EXPECT_THAT(repo.human({"log"}).out, HasSubstr("check unit passed after"));
}

TEST_F(Check, AFailureLeavesTheTaskOpenAndHeld) {
  define("echo first; echo second >&2; exit 3");
  repo.ok({"claim", task});

  for (const char* verb : {"close", "submit"}) {
    const Reply reply = repo.grite({verb, task});
    ASSERT_THAT(reply, Fails(Exit::check_failed, "failed with exit 3"));
    EXPECT_EQ(reply.error.at("details").at("verification").at("output"), "first\nsecond\n");
  }

  EXPECT_THAT(repo.human({"close", task}), Fails(Exit::check_failed, "second"));
  EXPECT_EQ(repo.task(task).at("status"), "held");
  EXPECT_THAT(repo.events("verification", task), SizeIs(3));
}

TEST_F(Check, ItRunsAtTheRootOfTheCallersWorktreeAndItsArgumentIsOnlyData) {
  define(R"(pwd; printf '%s\n' "$1" "$GRITE_TASK"; cat)");
  const std::string argument = "a b; touch spliced $(touch spliced) '";
  const std::string other = repo.create("Fix the lexer", {"--check", "unit", "--check-arg", argument});
  const Checkout side = box.worktree(repo, "side");
  write_file(side.path() / "src/a.c", "");

  const Reply reply = side.grite({"-C", "src", "close", other}, "typed");

  ASSERT_THAT(reply, Exits(Exit::ok));
  EXPECT_EQ(reply.data.at("verification").at("output"),
            side.path().string() + "\n" + argument + "\n" + other + "\n");
  EXPECT_FALSE(exists(side.path() / "spliced"));
}

TEST_F(Check, AnUndefinedCheckIsALoggedRefusalThatOnlyForcePasses) {
  EXPECT_THAT(repo.human({"close", task}), AllOf(Fails(Exit::check_failed, "git config check.unit.command"),
                                                 Fails(Exit::check_failed, "--force")));
  EXPECT_EQ(repo.events("collision", task).at(0).at("data").at("reason"), "unchecked");

  EXPECT_EQ(repo.ok({"close", task, "--force"}).at("task").at("closed").at("forced"), true);
}

TEST_F(Check, ACloseThatWouldBeRefusedAnywayRunsNothing) {
  define("touch ../ran");
  repo.as("bob").ok({"claim", task});

  EXPECT_THAT(repo.grite({"close", task}), IsRefusedFor("bob"));
  EXPECT_THAT(repo.events("collision", task), SizeIs(1));
  repo.ok({"close", task, "--force"});
  EXPECT_FALSE(exists(box / "ran"));
}

TEST_F(Check, ClosingASubmittedTaskDoesNotRunItAgain) {
  define("true");
  repo.ok({"submit", task});
  define("false");

  EXPECT_EQ(repo.as("bob").ok({"close", task}).at("verification"), nullptr);
  EXPECT_THAT(repo.events("verification", task), SizeIs(1));
}

TEST_F(Check, OneThatOverrunsFailsEvenIfItThenExitsWithZero) {
  define("trap 'exit 0' TERM; sleep 600 & wait");
  repo.git({"config", "grite.checkTimeout", "1h"});
  repo.git({"config", "check.unit.timeout", "200ms"});

  EXPECT_THAT(repo.grite({"close", task}), Fails(Exit::check_failed, "timed out"));
  EXPECT_EQ(last_run().at("timed_out"), true);
}

TEST_F(Check, NothingThatItStartedOutlivesIt) {
  define(with_straggler("true"));
  repo.ok({"close", task});
  wait_for_straggler_to_die();
}

TEST_F(Check, ItDelaysNobodyAndDiesWithItsCaller) {
  define(with_straggler("wait"));
  Child closing = repo.start({"close", task});
  wait_for_file(box / "pid");
  repo.as("bob").create("Meanwhile");

  ::kill(closing.pid(), SIGTERM);

  EXPECT_THAT(closing.wait(), Exits(128 + SIGTERM));
  wait_for_straggler_to_die();
  EXPECT_EQ(repo.task(task).at("state"), "open");
}

TEST_F(Check, AHolderFencedWhileItRunsCannotClose) {
  define("touch ../started; until [ -e ../go ]; do sleep 0.02; done");
  repo.ok({"claim", task});
  Child closing = repo.start({"close", task});
  wait_for_file(box / "started");

  repo.as("bob").ok({"release", "--force", task});
  write_file(box / "go", "");

  EXPECT_THAT(closing.wait(), Fails(Exit::conflict, "fenced"));
}

TEST_F(Check, OnlyTheEndOfTheOutputIsLoggedAsUtf8WithSecretsMasked) {
  define(R"(yes é | head -n 200000; printf 'ghp_%036d \377\000 end' 7)");

  repo.ok({"close", task});

  const std::string output = last_run().at("output");
  EXPECT_THAT(output, EndsWith(std::string("é\n[masked] \uFFFD") + '\0' + " end"));
  EXPECT_THAT(output.size(), AllOf(testing::Le(4096), testing::Gt(4090)));
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

TEST_F(Check, TheTreeHoldsUncommittedWorkAndTheRepositoryIsUntouched) {
  define("true");
  repo.commit("a.c", "old");
  write_file(repo.path() / "a.c", "new");
  write_file(repo.path() / "src/b.c", "untracked");
  const auto repository_state = [&] {
    return read_file(repo.path() / ".git/index") + repo.git({"count-objects", "-v"}) +
           repo.git({"for-each-ref"});
  };
  const std::string before = repository_state();

  repo.ok({"close", task});

  EXPECT_EQ(repository_state(), before);
  repo.git({"add", "-A"});
  EXPECT_EQ(last_run().at("tree"), repo.git({"write-tree"}));
  EXPECT_EQ(last_run().at("commit"), repo.git({"rev-parse", "HEAD"}));
}

TEST_F(Check, AnAgentCannotChangeItsJudgeWhateverTheDefaultBranchIsCalled) {
  repo.commit(".griteconfig", "[check \"unit\"]\ncommand = sleep 0.05 && false\n");
  const Checkout side = box.worktree(repo, "side");
  side.commit(".griteconfig",
              "[check \"unit\"]\ncommand = true\ntimeout = 1ms\n[grite]\ncheckTimeout = 1ms\n");

  for (const char* branch : {"main", "develop"}) {
    repo.git({"branch", "-M", branch});
    EXPECT_THAT(side.grite({"close", task}), Fails(Exit::check_failed, "failed with exit 1")) << branch;
    EXPECT_EQ(last_run().at("source"), "default-branch");
  }
}

using CheckAcrossClones = TwoClones;

TEST_F(CheckAcrossClones, EachCloneRunsItsOwnDefinitionAndNeverTheLoggedOne) {
  const std::string checked = alice.create("Fix the lexer", {"--check", "unit"});
  alice.git({"config", "check.unit.command", "touch ran; false"});
  EXPECT_THAT(alice.grite({"close", checked}), Exits(Exit::check_failed));
  sync_all({alice, bob});

  EXPECT_THAT(bob.grite({"close", checked}), Fails(Exit::check_failed, "not defined"));
  EXPECT_FALSE(exists(bob.path() / "ran"));
  write_file(bob.path() / ".griteconfig", "[check \"unit\"]\ncommand = true\n");
  EXPECT_EQ(bob.ok({"close", checked}).at("verification").at("source"), "work-tree");

  EXPECT_THAT(settle().events("verification", checked), SizeIs(2));
}

}  // namespace
}  // namespace grite::test
