#include <fmt/core.h>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class PushRace : public TwoClones {
 protected:
  /// Alice gives up on `verb`, while its push is still on its way.
  void time_out(const std::string& verb) const {
    alice.git({"config", "grite.timeout", "1s"});
    wire.delay_push();
    EXPECT_THAT(alice.grite({verb, task}), Exits(Exit::environment));
    alice.git({"config", "--unset", "grite.timeout"});
  }

  /// Alice's process dies after the remote has taken `verb`, and before it hears so.
  void crash_before_reply(const std::string& verb) const {
    wire.hold_reply();
    Child doomed = alice.with("GRITE_NO_DAEMON", "1").start({verb, task});
    wire.await_push();
    doomed.kill();
    EXPECT_EQ(doomed.wait().out, "");
    wire.proceed();
  }

  /// Alice's claim landed with nobody told, so her clone must give it back.
  void expect_untold_claim_is_released() {
    EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
    alice.ok({"sync"});
    EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::ok));
    const Checkout witness = settle();
    const std::vector<Json> releases = witness.events("release", task);
    ASSERT_THAT(releases, SizeIs(1));
    EXPECT_EQ(releases[0].at("data").at("cause"), "untold");
    EXPECT_EQ(holder_of(witness, task), "bob");
  }

  /// Starts Alice's claim and holds its push, then an online and an offline claim beside it in her clone.
  std::vector<Child> three_claims_in_one_clone() {
    const Checkout tree = wire.attach(box.worktree(alice, "tree"));
    std::vector<Child> claims;
    wire.hold_push();
    claims.push_back(alice.start({"claim", task}));
    wire.await_push();
    claims.push_back(tree.as("anna").start({"claim", task}));
    claims.push_back(tree.as("arno").start({"--offline", "claim", task}));
    for (int i = 0; i < 5; ++i) tree.create("A push in flight holds up no other task", {"--offline"});
    for (const Child& claim : claims) EXPECT_TRUE(claim.running());
    return claims;
  }
};

TEST_F(PushRace, ClaimWinsInOnePush) {
  const std::size_t before = wire.pushes().size();

  alice.ok({"claim", task});

  ASSERT_THAT(wire.pushes(), SizeIs(before + 1));
  EXPECT_THAT(wire.pushes().back(), HasSubstr(gate_of(task)));
}

TEST_F(PushRace, OfTwoGatesInOnePushOneIsWonAndOneIsLost) {
  const std::string other = task_at_another_gate();
  alice.ok({"--offline", "claim", task});
  alice.ok({"--offline", "claim", other});
  wire.hold_push();
  Child syncing = alice.start({"sync"});
  wire.await_push();
  EXPECT_THAT(wire.pushes().back(), AllOf(HasSubstr(gate_of(task)), HasSubstr(gate_of(other))));

  bob.ok({"claim", other});
  wire.proceed();

  const Reply sync(syncing.wait());
  ASSERT_THAT(sync, Exits(Exit::ok));
  EXPECT_THAT(sync.data.at("lost"), SizeIs(1));
  const Checkout witness = settle();
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("alice"));
  EXPECT_THAT(gated(witness, "claim", other), ElementsAre("bob"));
}

TEST_F(PushRace, ClaimThatItsGateDeniedDoesNotRideInOnTheOtherGate) {
  const std::string other = task_at_another_gate();
  alice.ok({"--offline", "claim", task});
  alice.ok({"--offline", "claim", other});
  const Path hook = box.remote() / "hooks/update";
  write_script(hook, fmt::format(R"([ "$1" != {} ])", gate_of(other)));

  EXPECT_THAT(alice.grite({"sync"}), Exits(Exit::environment));

  std::filesystem::remove(hook);
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  EXPECT_THAT(bob.grite({"claim", other}), Exits(Exit::ok));
  const Checkout witness = settle();
  EXPECT_THAT(gated(witness, "claim", other), ElementsAre("bob"));
  EXPECT_EQ(holder_of(witness, task), "alice");
}

TEST_F(PushRace, ClaimsBehindOneInFlightAreRefusedWhenItWins) {
  std::vector<Child> claims = three_claims_in_one_clone();

  wire.proceed();

  EXPECT_THAT(claims[0].wait(), Exits(Exit::ok));
  EXPECT_THAT(Reply(claims[1].wait()), IsRefusedFor("alice"));
  EXPECT_THAT(Reply(claims[2].wait()), IsRefusedFor("alice"));
  EXPECT_THAT(settle().events("claim", task), SizeIs(1));
}

TEST_F(PushRace, ClaimsBehindOneInFlightAreRefusedWhenARivalWins) {
  std::vector<Child> claims = three_claims_in_one_clone();

  bob.ok({"claim", task});
  wire.proceed();

  for (Child& claim : claims) EXPECT_THAT(Reply(claim.wait()), IsRefusedFor("bob"));
  EXPECT_THAT(settle().events("collision", task), SizeIs(3));
}

TEST_F(PushRace, ClaimWhoseReplyIsLostIsFoundWonByAFetch) {
  wire.lose_reply();

  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::ok));

  const Checkout witness = settle();
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("alice"));
  EXPECT_EQ(holder_of(witness, task), "alice");
}

TEST_F(PushRace, ClaimWhoseOutcomeStaysUnknownIsReleasedLater) {
  wire.lose_reply_and_cut();

  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::environment));

  wire.mend();
  expect_untold_claim_is_released();
}

TEST_F(PushRace, CopyMadeDuringAClaimDoesNotReleaseIt) {
  wire.hold_reply();
  Child claiming = alice.with("GRITE_NO_DAEMON", "1").start({"claim", task});
  wire.await_push();
  const Checkout copy = box.clone("copy");
  ASSERT_THAT(run({.argv = {"cp", "-a", alice.grite_dir(), copy.path() / ".git"}}), Exits(Exit::ok));
  wire.proceed();
  ASSERT_THAT(Reply(claiming.wait()), Exits(Exit::ok));

  copy.ok({"sync"});

  EXPECT_THAT(copy.events("release", task), IsEmpty());
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
}

TEST_F(PushRace, ConfirmationWhoseReplyIsLostStandsAndCountsOnce) {
  alice.ok({"--offline", "claim", task});
  wire.lose_reply_and_cut();
  EXPECT_THAT(alice.grite({"sync"}), Exits(Exit::environment));
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  wire.mend();

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), IsEmpty());

  const Checkout witness = settle();
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("alice"));
  EXPECT_THAT(witness.events("release", task), IsEmpty());
  EXPECT_EQ(holder_of(witness, task), "alice");
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::ok));
}

TEST_F(PushRace, ClaimThatLandsAfterItsTimeOutIsReleased) {
  time_out("claim");

  ASSERT_TRUE(wire.deliver());

  expect_untold_claim_is_released();
}

TEST_F(PushRace, CloseThatLandsAfterItsTimeOutStands) {
  alice.ok({"claim", task});
  time_out("close");

  ASSERT_TRUE(wire.deliver());

  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("state"), "closed");
  EXPECT_THAT(gated(witness, "close", task), ElementsAre("alice"));
}

TEST_F(PushRace, LatePushCannotLandOnceItsCloneHasMovedOn) {
  time_out("claim");
  alice.ok({"sync"});

  EXPECT_FALSE(wire.deliver());

  EXPECT_THAT(settle().events("claim", task), IsEmpty());
  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(PushRace, LatePushCannotLandOnARivalsClaim) {
  time_out("claim");
  bob.ok({"claim", task});

  EXPECT_FALSE(wire.deliver());

  EXPECT_THAT(gated(settle(), "claim", task), ElementsAre("bob"));
}

TEST_F(PushRace, ClaimKilledBetweenPushAndReplyIsReleased) {
  crash_before_reply("claim");

  expect_untold_claim_is_released();
}

TEST_F(PushRace, AgentKilledBetweenPushAndReplyCanClaimAgain) {
  crash_before_reply("claim");

  const Json claim = alice.ok({"claim", task}).at("claim");

  EXPECT_EQ(settle().task(task).at("claim").at("id"), claim.at("id"));
}

TEST_F(PushRace, CloseKilledBetweenPushAndReplyStands) {
  alice.ok({"claim", task});

  crash_before_reply("close");

  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::conflict));
  EXPECT_THAT(gated(settle(), "close", task), ElementsAre("alice"));
}

}  // namespace
}  // namespace grite::test
