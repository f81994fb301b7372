#include <fmt/format.h>

#include <csignal>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/wire.h"

// What has gone wrong for users of other trackers. ../README.md names the tests of the other cases.

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::vector<std::string> ready_titles(const Checkout& checkout) {
  const Json list = checkout.ok({"--offline", "task", "list", "--ready"});
  std::vector<std::string> titles;
  for (const Json& task : list.at("tasks")) titles.push_back(task.at("title"));
  return titles;
}

class Field : public testing::Test {
 protected:
  Sandbox box;
  Checkout repo = box.repository().as("ann").with("GRITE_NO_DAEMON", "0");
};

TEST_F(Field, EveryWorktreeAndSubfolderSeesTheOneLog) {
  const Checkout early = box.worktree(repo, "early");
  early.create("Made in a worktree");
  const Checkout late = box.worktree(early, "late");

  for (const Path& root : {repo.path(), early.path(), late.path()}) {
    std::filesystem::create_directories(root / "src/deep");
    for (const Path& folder : {root, root / "src/deep"})
      EXPECT_THAT(ready_titles(Checkout(folder)), UnorderedElementsAre("Made in a worktree")) << folder;
  }
}

TEST_F(Field, AParentIsReadyExactlyWhenItHasNoOpenChild) {
  const std::string epic = repo.create("Epic");
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Epic"));
  const std::string one = repo.create("One", {"--parent", epic});
  const std::string two = repo.create("Two", {"--parent", epic});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("One", "Two"));

  repo.ok({"close", one});
  repo.ok({"claim", two});
  EXPECT_THAT(repo.grite({"claim", "task"}), Exits(Exit::not_found));
  repo.ok({"close", two});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Epic"));
  repo.ok({"task", "reopen", one});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("One"));
}

TEST_F(Field, ABlockedOrDeferredEpicHoldsBackItsChildrenUnlessOneIsTheBlocker) {
  const std::string blocker = repo.create("Blocker");
  const std::string epic = repo.create("Epic", {"--blocked-by", blocker});
  const std::string child = repo.create("Child", {"--parent", epic});
  const std::string grandchild = repo.create("Grandchild", {"--parent", child});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Blocker"));

  repo.ok({"task", "defer", epic});
  repo.ok({"close", blocker});
  EXPECT_THAT(repo.grite({"claim", "task"}), Exits(Exit::not_found));

  repo.ok({"task", "undefer", epic});
  repo.ok({"task", "dep", "add", epic, "--blocked-by", child});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Grandchild"));
  repo.ok({"close", grandchild});
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Child"));
}

TEST_F(Field, IdsWithSeveralPrefixesAndTheStatusDeletedImport) {
  write_file(box / "mixed.jsonl", R"({"id":"api-1","title":"Kept","status":"open"}
{"id":"web-ui-1","title":"Waits","status":"open","dependencies":[{"depends_on_id":"api-1","type":"blocks"}]}
{"id":"old-1","title":"Gone","status":"deleted"}
)");

  EXPECT_EQ(repo.ok({"import", box / "mixed.jsonl"}).at("created"), 3);

  EXPECT_EQ(repo.task("web-ui-1").at("blocked_by").at(0), repo.task("api-1").at("id"));
  EXPECT_EQ(repo.task("old-1").at("closed").at("reason"), "deleted");
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("Kept"));
}

TEST_F(Field, NoCommandWaitsForADaemonThatCrashedOrCannotStart) {
  if (run({{"sh", "-c", "strace -o /dev/null true"}}).exit != 0) GTEST_SKIP() << "strace cannot run here";
  const auto pauses_in = [&](const Args& tracing) {
    Args argv = {"strace", "-o", box / "trace", "-e", "trace=/sleep,socket"};
    argv.insert(argv.end(), tracing.begin(), tracing.end());
    argv.insert(argv.end(), {grite_program(), "task", "create", "--title", "At once"});
    // LeakSanitizer cannot work under strace.
    const Env env = {{"GRITE_NO_DAEMON", "0"}, {"ASAN_OPTIONS", "detect_leaks=0"}};
    EXPECT_THAT(run({argv, repo.path(), env}), Exits(Exit::ok));
    return read_file(box / "trace");
  };
  repo.create("First");
  const Path grite_dir = repo.grite_dir();
  ::kill(repo.ok({"daemon", "start"}).at("pid").get<pid_t>(), SIGKILL);
  wait_until("the daemon is dead", [&] {
    return run({{"flock", "-n", grite_dir / "daemon.flock", "true"}}).exit == 0;
  });

  EXPECT_THAT(pauses_in({}), Not(HasSubstr("sleep")));

  repo.ok({"daemon", "stop"});
  EXPECT_THAT(pauses_in({"-e", "inject=socket:error=EPERM"}),
              testing::AllOf(HasSubstr("INJECTED"), Not(HasSubstr("sleep"))));
  EXPECT_EQ(daemon_in(grite_dir), 0);
}

TEST_F(Field, ADaemonThatDoesNotAnswerIsNotReplaced) {
  repo.create("First");
  const pid_t busy = repo.ok({"daemon", "start"}).at("pid");
  ::kill(busy, SIGSTOP);

  Child client = repo.start({"task", "create", "--title", "Patient"});
  wait_until("the client waits on its socket", [&] {
    const std::string check =
        fmt::format("cd /proc/{} && ls -l fd | grep -q socket && grep -q sleeping status", client.pid());
    return run({{"sh", "-c", check}}).exit == 0;
  });
  EXPECT_EQ(daemon_in(repo.grite_dir()), busy);
  ::kill(busy, SIGCONT);

  EXPECT_THAT(client.wait(), Exits(Exit::ok));
  EXPECT_EQ(daemon_in(repo.grite_dir()), busy);
  EXPECT_THAT(ready_titles(repo), UnorderedElementsAre("First", "Patient"));
}

TEST_F(Field, StuckSyncBacksOffAndCommandsWarnOfIt) {
  const Wire wire(box / "wire");
  const Checkout clone = wire.attach(box.joined_clone("clone")).with("GRITE_NO_DAEMON", "0");
  clone.git({"config", "grite.syncInterval", "100ms"});
  wire.cut();
  clone.create("Unsent");

  wait_until("a pause of ten intervals", [&] {
    const Json next = clone.ok({"status"}).at("sync").at("background").at("next_try_ts");
    const auto later = std::chrono::system_clock::now().time_since_epoch() + std::chrono::seconds{1};
    return !next.is_null() && std::chrono::milliseconds(next.get<std::int64_t>()) > later;
  });

  EXPECT_EQ(clone.ok({"task", "list"}).at("warnings"), Json::array());
  EXPECT_THAT(clone.with("GRITE_CLOCK_SKEW", "11m").human({"task", "list"}), Fails(Exit::ok, "sync"));
}

TEST_F(Field, ALeaseLastsAsStatedAndReleasingALostOneSaysWhy) {
  const std::string task = repo.create("Fix the parser");
  const Json claim = repo.ok({"claim", task, "--ttl", "8h"}).at("claim");
  EXPECT_EQ(claim.at("expires_ts").get<std::int64_t>() - claim.at("since_ts").get<std::int64_t>(),
            8 * 3'600'000);
  repo.ok({"daemon", "stop"});
  repo.ok({"rebuild"});
  const auto bob_after = [&](const char* time) { return repo.as("bob").with("GRITE_CLOCK_SKEW", time); };

  EXPECT_THAT(bob_after("7h55m").grite({"claim", task}), Fails(Exit::conflict, "held by ann"));
  EXPECT_THAT(bob_after("8h").grite({"claim", task}), Exits(Exit::ok));

  EXPECT_THAT(repo.grite({"release", task}), Fails(Exit::conflict, "bob"));
  EXPECT_EQ(repo.task(task).at("claim").at("actor_name"), "bob");
}

TEST_F(Field, WorktreesOfARepairRunAreMadeOneAtATime) {
  for (const char* file : {"k/a.cu", "k/b.cu", "k/c.cu"}) write_file(repo.path() / file, "wrong\n");
  repo.git({"add", "k"});
  repo.git({"commit", "-qm", "Add three kernels"});
  repo.git({"config", "check.right.command", "grep -q right \"$1\""});
  write_script(box / "bin/git", fmt::format(R"(PATH=${{PATH#*:}}
case "$*" in *"worktree add"*) ;; *) exec git "$@" ;; esac
echo begin >>'{0}'; git "$@"; code=$?; echo end >>'{0}'; exit $code)",
                                            (box / "adds").string()));

  repo.with("PATH", path_with(box / "bin"))
      .ok({"repair", "k", "--agents", "3", "--check", "right", "--agent-cmd", "echo right >$GRITE_FILE"});

  EXPECT_THAT(read_file(box / "adds"), testing::MatchesRegex("(begin\nend\n){3,}"));
}

TEST_F(Field, SyncReturnsWithTheViewCurrent) {
  const Checkout writer = box.joined_clone("writer");
  const Checkout reader = box.joined_clone("reader").with("GRITE_NO_DAEMON", "0");
  reader.ok({"daemon", "start"});

  for (const char* one_shot : {"0", "1"}) {
    const std::string task = writer.create("Pulled");
    writer.ok({"sync"});
    reader.with("GRITE_NO_DAEMON", one_shot).ok({"sync"});
    EXPECT_THAT(ready_titles(reader), UnorderedElementsAre("Pulled"));
    writer.ok({"close", task});
  }
}

/// Containers that have the repository at a path of their own, by a bind mount.
class Containers : public Field {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(box / "mount");
    if (const Output tried = contain("probe", "true").wait(); tried.exit != 0)
      GTEST_SKIP() << "no pid and mount namespaces here: " << tried;
  }

  /// The script is pid 1, so all that it starts is killed when it ends.
  Child contain(const std::string& actor, const std::string& script) const {
    return Child(
        {{"sh", "-c", R"(exec unshare --map-root-user --mount --pid --kill-child --mount-proc sh -ec "$0")",
          "mount --bind . ../mount; cd ../mount; " + script},
         repo.path(),
         {{"GRITE", grite_program()}, {"GRITE_ACTOR", actor}, {"GRITE_NO_DAEMON", "0"}}});
  }
};

TEST_F(Containers, ThatShareARepositoryHaveOneWinnerAndLoseNoWrite) {
  const std::string task = repo.create("Fix the parser");
  std::vector<Child> containers;
  containers.reserve(4);
  for (const char* actor : {"a", "b", "c", "d"}) {
    containers.push_back(contain(actor, fmt::format(R"(for i in 1 2 3 4 5; do
      "$GRITE" task comment {0} --body $GRITE_ACTOR$i; done; "$GRITE" claim {0})",
                                                    task)));
  }
  for (int i = 0; i < 5; ++i) repo.ok({"task", "comment", task, "--body", std::to_string(i)});

  std::vector<int> exits = {repo.grite({"claim", task}).exit};
  for (Child& container : containers) exits.push_back(container.wait().exit);

  EXPECT_THAT(exits, UnorderedElementsAre(0, 4, 4, 4, 4));
  EXPECT_EQ(repo.task(task).at("comment_count"), 25);
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

TEST_F(Containers, APidIsJudgedOnlyInItsOwnNamespace) {
  const std::string inner = repo.create("Tied in a container");
  const std::string outer = repo.create("Tied outside");
  const Child agent({{"sleep", "600"}});
  repo.ok({"claim", outer, "--pid", std::to_string(agent.pid())});
  const auto holder = [&](const std::string& task) { return repo.task(task).at("claim"); };
  // A claim that ends with its process shows that the keeper on that side has looked at every tie.
  const Child container = contain("bob", fmt::format(R"(sleep 600 & lasting=$!
    "$GRITE" claim {} --pid $lasting
    sleep 600 & "$GRITE" claim path brief --pid $!; kill $!
    until "$GRITE" log --kind release | grep -q brief; do sleep 0.05; done; touch ../looked
    until [ -e ../end ]; do sleep 0.05; done; kill $lasting; sleep 600)",
                                                     inner));

  wait_for_file(box / "looked");
  ASSERT_NE(holder(outer), nullptr);
  agent.kill();
  wait_until("the outer claim ends", [&] { return holder(outer).is_null(); });
  ASSERT_NE(holder(inner), nullptr);

  write_file(box / "end", "");
  wait_until("the inner claim ends", [&] { return holder(inner).is_null(); });
}

}  // namespace
}  // namespace grite::test
