#include "tests/e2e/daemon_story.h"

namespace grite::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class DaemonSync : public TwoClones {
 protected:
  void set(const std::string& key, const std::string& value) const { alice.git({"config", key, value}); }

  /// Seen without the daemon, so that looking is no command for it.
  Json sync_state() const { return without_daemon(alice).ok({"status"}).at("sync"); }

  void await_all_sent() const {
    wait_until("a background sync", [&] {
      const Json state = sync_state();
      return state.at("unsent") == 0 && !state.at("background").at("last_success_ts").is_null();
    });
  }

  /// Returns once the daemon has had every chance to sync.
  static void await_idle_exit(const Checkout& checkout) {
    wait_until("the daemon to exit", [&] { return daemon_of(checkout) == 0; });
  }

  Checkout served = with_daemon(alice);
};

TEST_F(DaemonSync, SendsManyWritesInOnePushAndIsThenSilent) {
  const std::size_t before = wire.pushes().size();
  for (int i = 0; i < 5; ++i) served.create("Batched");
  set("grite.syncInterval", "50ms");
  set("grite.idle", "1s");
  served.ok({"status"});

  await_all_sent();
  const std::string refs = git(box.remote(), {"for-each-ref"});
  served.ok({"status"});
  await_idle_exit(served);

  EXPECT_THAT(wire.pushes(), SizeIs(before + 1));
  EXPECT_EQ(git(box.remote(), {"for-each-ref"}), refs);
  EXPECT_EQ(bob.ok({"sync"}).at("events_pulled"), 5);
}

TEST_F(DaemonSync, FetchesWhileCommandsKeepComing) {
  set("grite.syncInterval", "50ms");
  bob.ok({"claim", task});

  wait_until("news of the claim", [&] { return served.ok({"status"}).at("claims").size() == 1; });

  EXPECT_EQ(holder_of(served, task), "bob");
}

TEST_F(DaemonSync, SendsWhatIsLeftBeforeItExitsEvenIfTheWorktreeHasGone) {
  set("grite.syncInterval", "1h");
  set("grite.idle", "1s");
  const Checkout tree = with_daemon(box.worktree(alice, "tree"));
  tree.create("The last word");
  alice.git({"worktree", "remove", tree.path()});

  await_idle_exit(served);

  EXPECT_EQ(bob.ok({"sync"}).at("events_pulled"), 1);
}

TEST_F(DaemonSync, SendsNothingForOfflineCommandsNorFromACloneThatHasNotJoined) {
  served.ok({"daemon", "stop"});
  const Checkout loner = with_daemon(box.repository("loner"));
  git(box.path(), {"init", "-q", "--bare", "empty.git"});
  loner.git({"remote", "add", "origin", box / "empty.git"});
  for (const Checkout& checkout : {served, loner}) {
    checkout.git({"config", "grite.syncInterval", "50ms"});
    checkout.git({"config", "grite.idle", "600ms"});
  }

  served.ok({"--offline", "claim", task});
  loner.create("Private");
  await_idle_exit(served);
  await_idle_exit(loner);

  EXPECT_EQ(sync_state().at("unsent"), 1);
  EXPECT_THAT(git(box / "empty.git", {"for-each-ref"}), IsEmpty());
}

TEST_F(DaemonSync, AFailureShowsInStatusUntilARetryWorks) {
  set("grite.syncInterval", "50ms");
  wire.cut();
  served.create("Stuck");

  wait_until("a failure", [&] { return !sync_state().at("background").at("last_error").is_null(); });
  EXPECT_THAT(without_daemon(alice).human({"status"}).out, testing::HasSubstr("fail"));
  wire.mend();

  await_all_sent();
  EXPECT_EQ(sync_state().at("background").at("last_error"), nullptr);
}

TEST_F(DaemonSync, LeavesTheNoticeOfALossToItsAuthor) {
  served.ok({"--offline", "claim", task});
  bob.ok({"claim", task});
  set("grite.syncInterval", "50ms");
  served.as("another").ok({"status"});

  wait_until("the loss", [&] { return !served.as("another").events("collision", task).empty(); });

  EXPECT_THAT(served.ok({"sync"}).at("lost"), SizeIs(1));
}

TEST_F(DaemonSync, ASettingThatMakesNoSenseIsNamed) {
  set("grite.syncInterval", "soon");

  EXPECT_THAT(served.human({"status"}), Fails(Exit::ok, "grite.syncInterval"));
  EXPECT_THAT(served.grite({"daemon", "start"}), Fails(Exit::bad_input, "grite.syncInterval"));
}

}  // namespace
}  // namespace grite::test
