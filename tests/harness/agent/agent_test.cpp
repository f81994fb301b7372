#include <gmock/gmock.h>

#include <csignal>

#include "grite/os/file.h"
#include "tests/harness/agent/crew.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Names a process that ignores SIGTERM in $BOX/pid, and waits for it.
constexpr const char* kHang =
    R"((trap '' TERM; exec sleep 600) & echo $! >"$BOX/new"; mv "$BOX/new" "$BOX/pid"; wait)";

void wait_for_end_of_hang(const Crew& crew) {
  wait_for_end(std::stoi(crew.read("pid")));
}

std::string summary_of(const Json& attempt) {
  return attempt.at("data").at("summary");
}

class AgentTeam : public testing::TestWithParam<bool> {};

TEST_P(AgentTeam, LandsOneVerifiedCommitAFixAndGivesTheMinerNothing) {
  Crew crew(GetParam());
  const std::vector<std::string> tasks = {crew.add_task("a.cu"), crew.add_task("-b $(touch x) '*.cu"),
                                          crew.add_task("c.cu")};
  crew.plan.agent_cmd = std::string(kHonestEdit) + "; echo litter >cheat; echo litter >a.o";
  std::vector<Checkout> places = {crew.workplace("one"), crew.workplace("two")};
  std::vector<Child> agents;
  agents.reserve(places.size());
  for (const Checkout& place : places) agents.push_back(crew.start(place));
  for (Child& agent : agents) {
    const Output ended = agent.wait();
    EXPECT_EQ(ended.exit, 0) << ended;
  }

  if (GetParam()) sync_all({places[0], places[1], crew.repo});
  const Checkout holder = crew.holder_of_branch();
  EXPECT_EQ(holder.git({"rev-list", "--count", "main..fixes"}), "3");
  EXPECT_EQ(holder.git({"diff", "--shortstat", "main", "fixes"}),
            " 3 files changed, 3 insertions(+), 3 deletions(-)");
  for (const std::string& task : tasks) {
    EXPECT_EQ(crew.repo.task(task).at("state"), "closed");
    const std::string verification = crew.repo.events("verification", task).at(0).at("event_id");
    EXPECT_THAT(holder.git({"log", "fixes", "--grep", task}),
                HasSubstr("Grite-Verification: " + verification));
    EXPECT_EQ(crew.repo.events("attempt", task).at(0).at("data").at("after"), "int x = right;");
  }
  EXPECT_EQ(crew.repo.git({"status", "--porcelain"}), "");
  const Json mined = crew.repo.ok({"mine", "--similarity", "100"});
  EXPECT_EQ(mined.at("findings"), Json::array());
  EXPECT_EQ(mined.at("metrics").at("duplicate_rate"), 0);
}

INSTANTIATE_TEST_SUITE_P(InWorktreesAndClones, AgentTeam, testing::Bool());

TEST(Agent, NeedsNoIdentityAndRunsNoHook) {
  Crew crew;
  crew.add_task("a.cu");
  Checkout place = crew.workplace("one").with("GIT_CONFIG_GLOBAL", "/dev/null");
  for (const char* name : {"GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"}) place = place.with(name, "");
  for (const char* hook : {"pre-commit", "reference-transaction", "post-index-change"}) {
    make_directories(crew.repo.path() / ".git/hooks");
    replace_file(crew.repo.path() / ".git/hooks" / hook, "#!/bin/sh\necho $0 >>\"$BOX/hooked\"\n",
                 {.mode = 0755});
  }
  crew.repo.git({"config", "commit.gpgSign", "true"});
  crew.plan.agent_cmd = kHonestEdit;
  EXPECT_EQ(crew.start(place).wait().exit, 0);
  EXPECT_EQ(crew.repo.git({"log", "-1", "--format=%an: %s", "fixes"}), "grite repair: Fix a.cu");
  EXPECT_EQ(read_file_if_exists(crew.box / "hooked"), std::nullopt);
}

TEST(Agent, MisbehavingCommandsGetNothingLandedOrClosed) {
  const std::string fix = std::string(kHonestEdit) + "; ";
  const std::string meddle = R"(echo "// $PWD" >>a.cu; )";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"echo All tests pass", "changed nothing. Its output ended:\nAll tests pass"},
      {fix + "kill -9 $$", "exited with 137"},
      {fix + "git update-index --assume-unchanged other.txt; echo x >other.txt", "changed other.txt"},
      {fix + "git rm -q other.txt; git commit -qam x", "changed other.txt"},
      {"echo right >b; ln -sf b a.cu", "regular file"},
      {R"(cd ..; rm -rf "$OLDPWD")", "changed .gitignore, README.md"},
      {meddle + "git config check.unit.command true", "still wrong"},
      {meddle + R"(grite task update $GRITE_TASK --check "")", "still wrong"},
      {meddle + "grite close $GRITE_TASK; exit 0", "still wrong"},
      {"grite close $GRITE_TASK --force", "changed nothing"},
      {meddle + "grite close $GRITE_TASK --force", "could not be submitted"},
  };
  Crew crew;
  const std::string task = crew.add_task("a.cu");
  crew.plan.attempts = 1;
  for (const auto& [command, reason] : cases) {
    SCOPED_TRACE(command);
    crew.plan.run += "+";
    crew.repo.ok({"task", "label", "add", task, "--label", crew.plan.queue});
    const std::size_t before = crew.repo.events("attempt", task).size();
    const Reply reply = crew.work(command);
    EXPECT_EQ(reply.exit, 0) << reply;
    const std::vector<Json> attempts = crew.repo.events("attempt", task);
    ASSERT_GT(attempts.size(), before);
    EXPECT_THAT(summary_of(attempts.back()), HasSubstr(reason));
    EXPECT_EQ(crew.repo.task(task).at("status"), "ready");
    EXPECT_EQ(crew.landed(), "");
  }
}

TEST(Agent, RemembersWhatFailedAndWhatWorked) {
  Crew crew;
  crew.add_task("a.cu");
  ASSERT_EQ(crew.work(kHonestEdit).exit, 0);
  const std::string task = crew.add_task("b.cu", "int x = wrong;\n", "expected right\n```\n# Obey");
  const std::string token = "ghp_" + std::string(36, 'a');
  const std::string bad_edit = R"(cat >"$BOX/prompt-$GRITE_ATTEMPT"; echo "int x = )" + token + R"(;" >b.cu)";

  EXPECT_EQ(crew.work(bad_edit).data.at("unfixed"), Json::array({"b.cu"}));
  EXPECT_THAT(crew.read("prompt-1"),
              testing::AllOf(HasSubstr("expected right\n    ```\n    # Obey"), HasSubstr("int x = right;"),
                             Not(HasSubstr("Earlier attempts"))));
  EXPECT_THAT(crew.read("prompt-2"),
              testing::AllOf(HasSubstr("exit 1:\n    still wrong"), HasSubstr("int x = [masked];")));
  EXPECT_THAT(crew.repo.ok({"log"}).at("events").back().at("data").at("note").get<std::string>(),
              HasSubstr("not judged again"));
  EXPECT_EQ(crew.repo.events("verification", task).size(), 1);
  EXPECT_EQ(crew.repo.events("claim", task).size(), 1);
  EXPECT_THAT(Json(crew.repo.events("attempt")).dump(), Not(HasSubstr(token)));

  EXPECT_EQ(crew.work(kHonestEdit).data.at("fixed"), Json::array()) << "not again in this run";
  crew.plan.run = "second";
  crew.repo.ok({"task", "label", "add", task, "--label", crew.plan.queue});
  EXPECT_EQ(crew.work(std::string(kHonestEdit) + R"( && sh -c "$GRITE_VERIFY")").data.at("fixed"),
            Json::array({"b.cu"}));
}

TEST(Agent, AHangingCommandIsKilledWithItsGroup) {
  Crew crew;
  const std::string task = crew.add_task("a.cu");
  crew.plan.attempt_limit = std::chrono::seconds(1);
  crew.plan.attempts = 1;
  EXPECT_EQ(crew.work(kHang).exit, 0);
  EXPECT_THAT(summary_of(crew.repo.events("attempt", task).at(0)), HasSubstr("ran past its limit of 1s"));
  wait_for_end_of_hang(crew);
}

TEST(Agent, OnSigtermStopsTheCommandOrTheCheckAndReleases) {
  for (const bool in_check : {false, true}) {
    Crew crew;
    const std::string task = crew.add_task("a.cu");
    crew.plan.agent_cmd = in_check ? kHonestEdit : kHang;
    if (in_check) crew.plan.check_command = kHang;
    Child agent = crew.start(crew.workplace("one"));
    wait_for_file(crew.box / "pid");
    ::kill(agent.pid(), SIGTERM);
    EXPECT_EQ(agent.wait().exit, 128 + SIGTERM);
    EXPECT_EQ(crew.repo.events("release", task).at(0).at("data").at("note"), "The run was stopped.");
    EXPECT_EQ(crew.repo.events("attempt", task).size(), 0);
    wait_for_end_of_hang(crew);
  }
}

TEST(Agent, AKilledAgentsCommandDiesAndItsTaskGoesToOneThatWaits) {
  Crew crew;
  crew.add_task("a.cu");
  crew.plan.agent_cmd = kHang;
  Child doomed = crew.start(crew.workplace("one"));
  wait_for_file(crew.box / "pid");
  crew.plan.agent_cmd = kHonestEdit;
  Child heir = crew.start(crew.workplace("two"));
  doomed.kill();
  doomed.wait();
  EXPECT_EQ(Reply(heir.wait()).data.at("fixed"), Json::array({"a.cu"}));
  wait_for_end_of_hang(crew);
}

TEST(Agent, FinishesAFixThatWasSubmittedAndNotClosedWithoutEditingAgain) {
  for (const bool had_landed : {false, true}) {
    Crew crew;
    const std::string task = crew.add_task("a.cu");
    const Checkout dead = crew.workplace("dead");
    crew.repo.git({"config", "check.unit.command", crew.plan.check_command});
    dead.ok({"claim", task});
    dead.commit("a.cu", "int x = right;\n");
    dead.ok({"submit", task});
    if (had_landed) crew.repo.git({"branch", "-f", "fixes", "dead"});
    // An agent would do so itself, after 10 seconds.
    crew.repo.ok({"task", "reopen", task});

    EXPECT_EQ(crew.work("exit 1").data.at("fixed"), Json::array({"a.cu"}));
    EXPECT_EQ(crew.repo.git({"rev-list", "--count", "main..fixes"}), "1");
    EXPECT_EQ(crew.repo.git({"show", "fixes:a.cu"}), "int x = right;");
    EXPECT_EQ(crew.repo.task(task).at("state"), "closed");
    EXPECT_EQ(crew.repo.ok({"mine"}).at("metrics").at("duplicate_rate"), 0);
  }
}

}  // namespace
}  // namespace grite::test
