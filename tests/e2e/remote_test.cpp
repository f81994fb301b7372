#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string refs_under(const Path& repository, const std::string& prefix) {
  return git(repository, {"for-each-ref", prefix});
}

std::string commit_count(const Path& repository) {
  return git(repository, {"rev-list", "--all", "--count"});
}

class Remote : public TwoClones {
 protected:
  /// A user's everyday way to delete every ref that their clone lacks.
  void wipe() {
    bob.git({"push", "-q", "--mirror", "origin"});
    ASSERT_EQ(refs_under(box.remote(), "refs/grite"), "");
  }
};

TEST_F(Remote, WipedIsRestoredBySync) {
  alice.ok({"claim", task});
  const std::string digest = alice.digest();
  wipe();

  alice.ok({"sync"});

  EXPECT_EQ(box.joined_clone("carol").digest(), digest);
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
}

TEST_F(Remote, WipedFreesNoClaimThatTheRivalHadSeen) {
  alice.ok({"claim", task});
  bob.ok({"sync"});
  wipe();

  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::ok));
  EXPECT_EQ(settle().task(task).at("state"), "closed");
}

TEST_F(Remote, OfTwoClaimsWonAcrossAWipeTheFirstHoldsAndTheOtherIsFenced) {
  alice.ok({"claim", task});
  wipe();
  bob.ok({"claim", task});

  EXPECT_EQ(holder_of(settle(), task), "alice");

  EXPECT_THAT(bob.grite({"close", task}), IsRefusedFor("alice"));
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::ok));
}

TEST_F(Remote, WipedWhileAPushIsOnItsWayLosesNothing) {
  alice.ok({"claim", task});
  wire.hold_push();
  Child closing = alice.start({"close", task});
  wire.await_push();
  wipe();
  wire.proceed();

  EXPECT_THAT(closing.wait(), Exits(Exit::ok));
  EXPECT_THAT(gated(settle(), "close", task), ElementsAre("alice"));
}

TEST_F(Remote, RewoundGateIsMovedForwardAgain) {
  alice.ok({"claim", task});
  const std::string claimed = git(box.remote(), {"rev-parse", gate_of(task)});
  alice.ok({"close", task});
  git(box.remote(), {"update-ref", gate_of(task), claimed});

  alice.ok({"sync"});

  EXPECT_EQ(box.joined_clone("carol").task(task).at("state"), "closed");
  EXPECT_NE(git(box.remote(), {"rev-parse", gate_of(task)}), claimed);
}

TEST_F(Remote, UnreachableIsAnErrorThatChangesNothing) {
  const Path remote = box.remote();
  const Json log = alice.ok({"log"}).at("events");
  std::filesystem::rename(remote, box / "away.git");

  for (const Args& args : {Args{"claim", "task"}, Args{"claim", task}, Args{"close", task}, Args{"sync"}}) {
    EXPECT_THAT(alice.grite(args), Fails(Exit::environment, "remote.git")) << args[0];
  }
  EXPECT_THAT(alice.human({"claim", task}), Fails(Exit::environment, "hint:"));

  EXPECT_EQ(alice.ok({"log"}).at("events"), log);
  std::filesystem::rename(box / "away.git", remote);
  EXPECT_EQ(settle().ok({"log"}).at("events"), log);
  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(Remote, UnreachableStopsNeitherEditsNorOfflineClaims) {
  wire.cut();
  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::environment));

  alice.ok({"task", "comment", task, "--body", "Written on a train"});
  EXPECT_EQ(alice.ok({"--offline", "claim", task}).at("claim").at("scope"), "provisional");

  wire.mend();
  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("comment_count"), 1);
  EXPECT_EQ(holder_of(witness, task), "alice");
}

TEST_F(Remote, DeniedPushNamesTheWaysOut) {
  write_script(box.remote() / "hooks/pre-receive", "echo 'only branches may be pushed' >&2; exit 1");

  const Output claim = alice.human({"claim", task});

  EXPECT_THAT(claim, Fails(Exit::environment, "grite.refPrefix"));
  EXPECT_THAT(claim.err, HasSubstr("grite.remote"));
  EXPECT_EQ(holder_of(alice, task), "nobody");
}

TEST_F(Remote, IdleClonesThatSyncInTurnMakeNoCommits) {
  alice.ok({"claim", task});
  bob.create("Fix the lexer");
  sync_all({alice, bob});
  const std::string refs = refs_under(box.remote(), "refs/grite");
  const auto commits = [&] {
    return Args{commit_count(alice.grite_dir() / "store.git"), commit_count(bob.grite_dir() / "store.git")};
  };
  const Args before = commits();

  for (const Checkout& clone : {alice, bob, alice, bob}) {
    const Json sync = clone.ok({"sync"});
    EXPECT_EQ(sync.at("pulled"), false);
    EXPECT_EQ(sync.at("pushed"), false);
  }

  EXPECT_EQ(refs_under(box.remote(), "refs/grite"), refs);
  EXPECT_EQ(commits(), before);
}

TEST_F(Remote, SyncCountsTheEventsThatItMoves) {
  alice.create("One", {"--offline"});
  alice.create("Two", {"--offline"});

  const Json sent = alice.ok({"sync"});
  const Json received = bob.ok({"sync"});

  EXPECT_EQ(sent.at("events_pushed"), 2);
  EXPECT_EQ(sent.at("events_pulled"), 0);
  EXPECT_EQ(received.at("events_pushed"), 0);
  EXPECT_EQ(received.at("events_pulled"), 2);
}

TEST_F(Remote, CopiedCloneIsARivalLikeAnyOther) {
  ASSERT_THAT(run({.argv = {"cp", "-a", bob.path(), box / "copy"}}), Exits(Exit::ok));
  bob.ok({"claim", task});

  EXPECT_THAT(Checkout(box / "copy").as("bob").grite({"claim", task}), IsRefusedFor("bob"));
}

}  // namespace
}  // namespace grite::test
