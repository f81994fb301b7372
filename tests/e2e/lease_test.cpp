#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

using Lease = TwoClones;

TEST_F(Lease, ExpiredHolderCannotCloseRenewOrSubmitAfterTakeover) {
  claim_and_let_expire(alice, task);
  bob.ok({"claim", task});

  for (const char* verb : {"close", "renew", "submit"}) {
    EXPECT_THAT(alice.grite({verb, task}), IsRefusedFor("bob")) << verb;
  }

  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("state"), "open");
  EXPECT_EQ(holder_of(witness, task), "bob");
  const std::vector<Json> collisions = witness.events("collision", task);
  EXPECT_THAT(collisions, SizeIs(3));
  for (const Json& collision : collisions) EXPECT_EQ(collision.at("data").at("reason"), "fenced");
}

TEST_F(Lease, FencedHolderCannotCloseEvenOnceTheTaskIsFreeAgain) {
  claim_and_let_expire(alice, task);
  bob.ok({"claim", task});
  bob.ok({"release", task});

  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::conflict));
  EXPECT_EQ(settle().task(task).at("state"), "open");
}

TEST_F(Lease, LateHolderMayCloseUntilSomeoneTakesOver) {
  claim_and_let_expire(alice, task);

  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::ok));
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
}

TEST_F(Lease, ForcedReleaseFencesTheHolder) {
  alice.ok({"claim", task});

  EXPECT_THAT(bob.ok({"release", "--force", task}).at("released"), SizeIs(1));

  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::conflict));
  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("state"), "open");
  EXPECT_EQ(holder_of(witness, task), "nobody");
}

TEST_F(Lease, OnlyTheHolderClosesShortOfForce) {
  alice.ok({"claim", task});

  EXPECT_THAT(bob.grite({"close", task}), IsRefusedFor("alice"));
  EXPECT_THAT(bob.grite({"close", task, "--force"}), Exits(Exit::ok));

  EXPECT_THAT(alice.grite({"close", task}), IsRefusedFor("bob"));
  EXPECT_THAT(gated(settle(), "close", task), ElementsAre("bob"));
}

TEST_F(Lease, ClaimIdFencesTwoAgentsThatShareAName) {
  claim_and_let_expire(alice, task);
  const std::string first = alice.events("claim", task).at(0).at("event_id");
  const std::string second = alice.ok({"claim", task}).at("claim").at("id");

  EXPECT_THAT(alice.grite({"close", task, "--claim", first}), Exits(Exit::conflict));
  EXPECT_THAT(alice.grite({"close", task, "--claim", second}), Exits(Exit::ok));
}

TEST_F(Lease, ANameInAnotherCloneIsAnotherActor) {
  alice.ok({"claim", task});

  EXPECT_THAT(bob.as("alice").grite({"close", task}), Exits(Exit::conflict));
}

TEST_F(Lease, ReleasedClaimStaysReleasedWhoeverSyncsAnOlderViewOfIt) {
  alice.ok({"claim", task});
  bob.ok({"--offline", "task", "comment", task, "--body", "Before I saw the claim"});
  const Checkout carol = box.joined_clone("carol");
  carol.ok({"--offline", "task", "comment", task, "--body", "While it was held"});

  alice.ok({"release", task});

  for (const Checkout& clone : {carol, alice, bob, carol, alice}) {
    clone.ok({"sync"});
    EXPECT_EQ(holder_of(clone, task), "nobody") << clone.path();
  }
  EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(Lease, ClaimThatWasReleasedOfflineIsNotRevivedBySync) {
  alice.ok({"--offline", "claim", task});
  alice.ok({"--offline", "release", task});

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), IsEmpty());

  EXPECT_EQ(holder_of(settle(), task), "nobody");
}

TEST_F(Lease, StaleReleaseDoesNotFreeTheClaimThatTookOver) {
  claim_and_let_expire(alice, task);
  wire.hold_push();
  Child release = alice.start({"release", task});
  wire.await_push();

  bob.ok({"claim", task});
  wire.proceed();

  EXPECT_THAT(release.wait(), Exits(Exit::ok));
  const Checkout witness = settle();
  EXPECT_THAT(witness.events("release", task), SizeIs(1));
  EXPECT_EQ(holder_of(witness, task), "bob");
  EXPECT_THAT(bob.grite({"close", task}), Exits(Exit::ok));
}

TEST_F(Lease, TaskGoesRoundThroughClaimSubmitCloseReopenAndClaim) {
  const Checkout sleeper = box.joined_clone("sleeper");
  alice.ok({"claim", task});
  wire.lose_reply();
  alice.ok({"submit", task});
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  bob.ok({"close", task});
  EXPECT_THAT(alice.grite({"claim", task}), IsRefusedFor("bob"));
  bob.ok({"task", "reopen", task});

  wire.hold_push();
  Child late = alice.start({"claim", task});
  wire.await_push();
  EXPECT_THAT(sleeper.grite({"claim", task}), Exits(Exit::ok));
  wire.proceed();

  EXPECT_THAT(Reply(late.wait()), IsRefusedFor("sleeper"));
  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("state"), "open");
  EXPECT_EQ(witness.task(task).at("submitted"), nullptr);
  EXPECT_EQ(holder_of(witness, task), "sleeper");
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("alice", "sleeper"));
  EXPECT_THAT(gated(witness, "submit", task), ElementsAre("alice"));
}

TEST_F(Lease, CloseNextHandsOutTheTaskThatTheCloseUnblocked) {
  const std::string blocked = alice.create("Use the parser", {"--blocked-by", task});
  alice.ok({"claim", task});
  EXPECT_THAT(bob.grite({"claim", "task"}), Exits(Exit::not_found));

  EXPECT_EQ(alice.ok({"close", task, "--next"}).at("next").at("task").at("id"), blocked);

  EXPECT_THAT(bob.grite({"claim", blocked}), IsRefusedFor("alice"));
  EXPECT_EQ(alice.ok({"close", blocked, "--next"}).at("next"), nullptr);
}

}  // namespace
}  // namespace grite::test
