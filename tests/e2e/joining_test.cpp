#include <fmt/core.h>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Joining = TwoClones;

TEST_F(Joining, FreshCloneClaimsAtTheGateWithNoSetUp) {
  const Json won = box.clone("fresh").as("carol").ok({"claim", "task"});

  EXPECT_EQ(won.at("task").at("id"), task);
  EXPECT_EQ(won.at("claim").at("scope"), "remote");
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("carol"));
}

TEST_F(Joining, FreshCloneSeesTheBacklogWhateverItRunsFirst) {
  EXPECT_THAT(box.clone("lists").ok({"task", "list"}).at("tasks"), SizeIs(1));

  const Checkout inits = box.clone("inits");
  EXPECT_EQ(inits.ok({"init"}).at("actor_id"), inits.ok({"init"}).at("actor_id"));
  EXPECT_EQ(inits.digest(), alice.digest());
}

TEST_F(Joining, ManyFirstUsesAtOnceHaveOneWinner) {
  const std::vector<Reply> replies = race(std::vector<Checkout>(8, box.clone("fresh")), {"claim", task});

  EXPECT_THAT(replies, testing::Contains(Exits(Exit::ok)).Times(1));
  EXPECT_THAT(replies, testing::Contains(Exits(Exit::conflict)).Times(7));
}

TEST_F(Joining, FreshCloneThatCannotReachItsRemoteNeverClaimsLocally) {
  const Checkout fresh = wire.attach(box.clone("fresh"));
  wire.cut();

  EXPECT_THAT(fresh.grite({"claim", "task"}), Exits(Exit::environment));

  wire.mend();
  EXPECT_EQ(fresh.ok({"claim", "task"}).at("claim").at("scope"), "remote");
}

TEST(Publishing, NothingLeavesTheCloneUntilItsFirstSyncWhichConfirmsItsClaims) {
  Sandbox box;
  const Checkout first = box.clone("first").as("alice");
  const std::string task = first.create("Fix the parser");
  EXPECT_EQ(first.ok({"claim", task}).at("claim").at("scope"), "local");
  EXPECT_EQ(git(box.remote(), {"for-each-ref", "refs/grite"}), "");

  first.ok({"sync"});

  EXPECT_EQ(first.task(task).at("claim").at("scope"), "remote");
  EXPECT_THAT(box.clone("second").grite({"claim", task}), IsRefusedFor("alice"));
}

TEST(SyncAlways, DeletingTheCloneAfterEachCommandLosesNothing) {
  Sandbox box;
  const Checkout watcher = box.joined_clone("watcher");
  int containers = 0;
  const auto in_container = [&](const Args& args, Exit exit = Exit::ok) {
    const std::string name = fmt::format("container-{}", ++containers);
    const Checkout clone = box.clone(name).with("GRITE_SYNC", "always");
    const Reply reply = clone.grite(args);
    EXPECT_THAT(reply, Exits(exit)) << args[0];
    const Json log = clone.ok({"--offline", "log"}).at("events");
    std::filesystem::remove_all(clone.path());
    watcher.ok({"sync"});
    EXPECT_THAT(watcher.ok({"log"}).at("events"), testing::UnorderedElementsAreArray(log)) << args[0];
    return reply.data;
  };

  const std::string task = in_container({"task", "create", "--title", "Fix the parser"}).at("task").at("id");
  in_container({"task", "comment", task, "--body", "It drops the last line"});
  in_container({"task", "update", task, "--priority", "0"});
  in_container({"task", "label", "add", task, "--label", "bug"});
  in_container({"claim", task});
  in_container({"claim", task}, Exit::conflict);
  in_container({"release", "--force", task});
  in_container({"close", task});
  in_container({"task", "reopen", task});

  const Json shown = watcher.ok({"task", "show", task});
  std::vector<std::string> kinds;
  for (const Json& event : shown.at("events")) kinds.push_back(event.at("kind"));
  EXPECT_THAT(kinds, testing::ElementsAre("create", "comment", "update", "label", "claim", "collision",
                                          "release", "close", "reopen"));
}

TEST(SyncAlways, WriteThatCouldNotBePushedIsNoSuccess) {
  Sandbox box;
  const Wire wire(box / "wire");
  const Checkout clone = wire.attach(box.joined_clone("clone")).with("GRITE_SYNC", "always");
  wire.cut();

  EXPECT_THAT(clone.grite({"task", "create", "--title", "Fix the parser"}), Exits(Exit::environment));
}

void publish_griteconfig(Sandbox& box, std::string_view text) {
  const Checkout admin = box.clone("admin");
  admin.commit(".griteconfig", text);
  admin.git({"push", "-q"});
}

TEST(Griteconfig, RefPrefixServesAHostThatTakesOnlyBranches) {
  Sandbox box;
  publish_griteconfig(box, "[grite]\n\trefPrefix = refs/heads/grite\n");
  write_script(box.remote() / "hooks/update", R"(case "$1" in refs/heads/*) ;; *) exit 1 ;; esac)");
  const Checkout first = box.joined_clone("first");
  const std::string task = first.create("Fix the parser");

  EXPECT_EQ(first.ok({"claim", task}).at("claim").at("scope"), "remote");

  EXPECT_THAT(box.clone("fresh").grite({"claim", task}), IsRefusedFor("first"));
  EXPECT_THAT(git(box.remote(), {"for-each-ref"}), HasSubstr("refs/heads/grite/gates/"));
}

TEST(Griteconfig, AppliesToAFreshCloneUnlessGitConfigSaysOtherwise) {
  Sandbox box;
  publish_griteconfig(box, "[grite]\n\tsync = always\n\tttl = 5m\n");
  const std::string task = box.clone("first").create("Fix the parser");
  const Checkout second = box.clone("second");
  const auto lease_ms = [&] {
    const std::int64_t expires = second.ok({"claim", task}).at("claim").at("expires_ts");
    second.ok({"release", task});
    return expires - second.events("claim", task).back().at("ts").get<std::int64_t>();
  };

  EXPECT_EQ(lease_ms(), 5 * 60'000);
  second.git({"config", "grite.ttl", "7m"});
  EXPECT_EQ(lease_ms(), 7 * 60'000);
}

TEST(Griteconfig, UrlInItCannotRunACommand) {
  Sandbox box;
  const Path marker = box / "marker";
  publish_griteconfig(box, fmt::format("[grite]\n\tremote = ext::touch {}\n", marker.string()));

  EXPECT_THAT(box.clone("fresh").grite({"sync"}), testing::Not(Exits(Exit::ok)));

  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(GriteRemote, KeepsTheLogApartFromTheCode) {
  Sandbox box;
  git(box.path(), {"init", "-q", "--bare", "tasks.git"});
  const Checkout first = box.clone("first").as("alice");
  const Checkout second = box.clone("second");
  first.git({"config", "grite.remote", "../tasks.git"});
  second.git({"config", "grite.remote", "file://" + (box / "tasks.git").string()});
  const std::string task = first.create("Fix the parser");
  first.ok({"sync"});

  first.ok({"claim", task});

  EXPECT_THAT(second.grite({"claim", task}), IsRefusedFor("alice"));
  EXPECT_THAT(git(box.remote(), {"for-each-ref", "refs/grite"}), IsEmpty());
}

}  // namespace
}  // namespace grite::test
