#include <csignal>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::IsEmpty;
using testing::StartsWith;

/// `grite run` of a shell script, in which `$0` is grite and `$1` the task.
Args run_script(const std::string& script, const std::string& task, const Args& flags = {}) {
  Args args = {"run"};
  args.insert(args.end(), flags.begin(), flags.end());
  args.insert(args.end(), {"--", "sh", "-c", script, grite_program(), task});
  return args;
}

class Running : public testing::Test {
 protected:
  /// Starts an agent that claims `wanted` and then idles. Returns once it holds it.
  Child start_agent(const std::string& wanted, const std::string& ttl = "1h") {
    const std::string script = "\"$0\" claim $1 --ttl " + ttl + " >&2 && echo $$ && exec sleep 600";
    Child agent = repo.start(run_script(script, wanted, {"--actor", "agent"}));
    wait_until("the agent has claimed", [&] { return agent.out().ends_with('\n'); });
    return agent;
  }

  Sandbox box;
  Checkout repo = box.repository();
  std::string task = repo.create("Fix the parser");
};

TEST_F(Running, StreamsArgumentsAndExitCodePassThrough) {
  const Output said = repo.human({"run", "sh", "-c", "cat; printf '<%s>' \"$@\"; echo oops >&2; exit 42",
                                  "sh", "[a,b]", "", "--help", "--"},
                                 "in");

  EXPECT_EQ(said.exit, 42);
  EXPECT_EQ(said.out, "in<[a,b]><><--help><-->");
  EXPECT_EQ(said.err, "oops\n");
}

TEST_F(Running, WhatCannotStartExitsAsInAShell) {
  write_file(repo.path() / "plain", "true\n");

  EXPECT_THAT(repo.human({"run", "--", "no-such-agent"}), Fails(127, "cannot run no-such-agent"));
  EXPECT_THAT(repo.human({"run", "--", "./plain"}), Fails(126, "Permission denied"));
  EXPECT_THAT(repo.human({"run", "--"}), Fails(Exit::bad_input, "needs CMD"));
}

TEST_F(Running, EachRunHasANewActorUnlessOneIsNamed) {
  const Args print = run_script("echo $GRITE_ACTOR", task);
  const Args nested = run_script("\"$0\" run printenv GRITE_ACTOR", task, {"--actor", "outer"});

  EXPECT_NE(repo.human(print).out, repo.human(print).out);
  EXPECT_EQ(repo.as("chosen").human(print).out, "chosen\n");
  EXPECT_THAT(repo.human(nested).out, StartsWith("printenv-"));
}

TEST_F(Running, ClaimsAreRenewedUntilAForwardedSignalEndsTheAgent) {
  Child agent = start_agent(task, "600ms");
  wait_until("two renewals", [&] { return repo.events("renew", task).size() >= 2; });

  ::kill(agent.pid(), SIGTERM);

  EXPECT_THAT(agent.wait(), Exits(128 + SIGTERM));
  EXPECT_EQ(repo.events("release", task).at(0).at("data").at("cause"), "exited");
  EXPECT_THAT(repo.events("collision"), IsEmpty());
}

TEST_F(Running, PathsAreReleasedToo) {
  ASSERT_THAT(repo.human(run_script("\"$0\" claim path src docs", task)), Exits(Exit::ok));

  EXPECT_THAT(repo.grite({"claim", "path", "src", "docs"}), Exits(Exit::ok));
}

TEST_F(Running, ClaimsFollowTheAgentWhenRunItselfIsKilled) {
  const Child agent = start_agent(task, "600ms");
  agent.kill();
  const std::size_t before = repo.events("renew", task).size();
  wait_until("more renewals", [&] { return repo.events("renew", task).size() > before + 1; });
  EXPECT_THAT(repo.events("release"), IsEmpty());

  agent.kill_group();

  wait_until("the release", [&] { return !repo.events("release", task).empty(); });
}

TEST_F(Running, OfTwoRunsWithOneNameTheLastReleases) {
  Child first = start_agent(task);

  EXPECT_THAT(repo.human({"run", "--actor", "agent", "--", "true"}), Exits(Exit::ok));
  EXPECT_EQ(holder_of(repo, task), "agent");

  ::kill(first.pid(), SIGTERM);
  first.wait();
  EXPECT_EQ(holder_of(repo, task), "nobody");
}

using RunningAcrossClones = TwoClones;

TEST_F(RunningAcrossClones, TheRemoteHasEverythingWhenRunReturns) {
  const std::string script = R"("$0" claim $1 && "$0" task comment $1 --body half; exit 3)";

  EXPECT_THAT(alice.human(run_script(script, task)), Exits(3));

  EXPECT_EQ(bob.ok({"claim", task}).at("task").at("comment_count"), 1);
}

}  // namespace
}  // namespace grite::test
