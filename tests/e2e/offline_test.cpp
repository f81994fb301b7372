#include <set>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

std::set<Json> event_ids(const Checkout& checkout) {
  const Json log = checkout.ok({"log"});
  std::set<Json> ids;
  for (const Json& event : log.at("events")) ids.insert(event.at("event_id"));
  return ids;
}

void edit_offline(const Checkout& clone, const std::string& task) {
  const std::string name = clone.path().filename();
  clone.ok({"--offline", "task", "update", task, "--title", "Title by " + name});
  clone.ok({"--offline", "task", "comment", task, "--body", "Comment by " + name});
  clone.ok({"--offline", "task", "label", "add", task, "--label", name});
  clone.create("Task by " + name, {"--offline", "--blocked-by", task});
}

TEST(OfflinePaths, ClaimsThatOverlapAfterTheClockWentBackAreNotBothConfirmed) {
  Sandbox box;
  const Checkout clone = box.joined_clone("clone").with("GRITE_NO_DAEMON", "1");
  clone.ok({"daemon", "stop"});
  clone.as("ann").ok({"--offline", "claim", "path", "src", "--ttl", "30m"});
  clone.as("bob").with("GRITE_CLOCK_SKEW", "1h").ok({"--offline", "claim", "path", "src/a.c"});

  EXPECT_THAT(clone.ok({"sync"}).at("lost"), SizeIs(1));
  EXPECT_THAT(clone.ok({"status"}).at("claims"), SizeIs(1));
}

/// The parameter is the order in which three clones sync, such as "201".
class Convergence : public testing::TestWithParam<std::string> {};

TEST_P(Convergence, ClonesThatEditOfflineReachOneDigestAndKeepEveryWrite) {
  Sandbox box;
  const std::vector<Checkout> clones = box.joined_clones(3);
  const std::string task = clones[0].create("Fix the parser", {"--label", "contested"});
  for (const Checkout& clone : clones) clone.ok({"sync"});
  clones[0].ok({"--offline", "task", "label", "remove", task, "--label", "contested"});
  clones[0].ok({"--offline", "task", "label", "add", task, "--label", "contested"});
  clones[1].ok({"--offline", "task", "label", "remove", task, "--label", "contested"});
  std::set<Json> written;
  for (const Checkout& clone : clones) {
    edit_offline(clone, task);
    written.merge(event_ids(clone));
  }
  ASSERT_THAT(written, SizeIs(1 + 3 + 3 * 4));
  ASSERT_NE(clones[0].digest(), clones[1].digest());

  for (const char turn : GetParam() + GetParam()) clones.at(turn - '0').ok({"sync"});

  for (const Checkout& clone : clones) {
    EXPECT_EQ(clone.digest(), clones[0].digest());
    EXPECT_EQ(event_ids(clone), written);
    const Json merged = clone.task(task);
    EXPECT_EQ(merged.at("title"), "Title by clone-0") << "it has the most events behind it";
    EXPECT_EQ(merged.at("comment_count"), 3);
    EXPECT_THAT(merged.at("labels"),
                testing::UnorderedElementsAre("contested", "clone-0", "clone-1", "clone-2"));
  }
}

INSTANTIATE_TEST_SUITE_P(SyncOrder, Convergence, testing::Values("012", "021", "102", "120", "201", "210"));

TEST(ConcurrentSync, LosesNoWrite) {
  Sandbox box;
  const std::vector<Checkout> clones = box.joined_clones(8);
  for (const Checkout& clone : clones) clone.create("A task", {"--offline"});

  EXPECT_THAT(race(clones, {"sync"}), testing::Each(Exits(Exit::ok)));

  EXPECT_THAT(box.joined_clone("witness").ok({"task", "list"}).at("tasks"), SizeIs(8));
}

using Provisional = TwoClones;

TEST_F(Provisional, ClaimIsExclusiveInItsCloneAndConfirmedByTheNextSync) {
  const Json claim = alice.ok({"--offline", "claim", task}).at("claim");
  EXPECT_EQ(claim.at("scope"), "provisional");
  EXPECT_THAT(alice.as("anna").grite({"--offline", "claim", task}), IsRefusedFor("alice"));

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), IsEmpty());

  EXPECT_EQ(alice.task(task).at("claim").at("scope"), "remote");
  EXPECT_EQ(alice.events("claim", task).at(1).at("confirms"), claim.at("id"));
  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  EXPECT_THAT(alice.grite({"close", task, "--claim", claim.at("id")}), Exits(Exit::ok));
}

TEST_F(Provisional, OlderOfflineClaimLosesToTheGatesWinnerAndSyncSaysSo) {
  const Json claim = alice.ok({"--offline", "claim", task}).at("claim");
  wire.hold_push();
  Child syncing = alice.start({"sync"});
  wire.await_push();

  bob.ok({"claim", task});
  wire.proceed();

  const Reply sync(syncing.wait());
  ASSERT_THAT(sync, Exits(Exit::ok));
  EXPECT_THAT(sync.data.at("lost"), SizeIs(1));
  const Checkout witness = settle();
  EXPECT_EQ(holder_of(witness, task), "bob");
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("bob"));
  const std::vector<Json> collisions = witness.events("collision", task);
  ASSERT_THAT(collisions, SizeIs(1));
  EXPECT_EQ(collisions[0].at("data").at("withdraws"), claim.at("id"));
  EXPECT_THAT(alice.grite({"close", task}), IsRefusedFor("bob"));
}

TEST_F(Provisional, HolderIsToldOfItsLossOnceEvenIfAnotherActorSynced) {
  alice.ok({"--offline", "claim", task});
  bob.ok({"claim", task});

  alice.as("anna").ok({"sync"});

  EXPECT_THAT(alice.ok({"task", "list"}).at("warnings").dump(), testing::HasSubstr("bob"));
  EXPECT_THAT(alice.ok({"task", "list"}).value("warnings", Json::array()), IsEmpty());
}

TEST_F(Provisional, ClaimThatLostStaysLostWhenTheWinnerLetsGo) {
  alice.ok({"--offline", "claim", task});
  bob.ok({"claim", task});
  bob.ok({"release", task});

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), SizeIs(1));

  EXPECT_EQ(holder_of(settle(), task), "nobody");
}

TEST_F(Provisional, OfTwoOfflineClaimsTheFirstToReachTheGateHolds) {
  alice.ok({"--offline", "claim", task});
  bob.ok({"--offline", "claim", task});

  EXPECT_THAT(bob.ok({"sync"}).at("lost"), IsEmpty());
  EXPECT_THAT(alice.ok({"sync"}).at("lost"), SizeIs(1));

  EXPECT_EQ(holder_of(settle(), task), "bob");
}

TEST_F(Provisional, OfflineCloseIsConfirmedWithItsClaim) {
  alice.ok({"--offline", "claim", task});
  alice.ok({"--offline", "close", task});

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), IsEmpty());

  EXPECT_THAT(bob.grite({"claim", task}), IsRefusedFor("alice"));
  EXPECT_THAT(gated(settle(), "close", task), ElementsAre("alice"));
}

TEST_F(Provisional, OfflineCloseByAFencedHolderIsWithdrawn) {
  claim_and_let_expire(alice, task);
  bob.ok({"claim", task});
  alice.ok({"--offline", "close", task});

  EXPECT_THAT(alice.ok({"sync"}).at("lost"), SizeIs(1));

  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("state"), "open");
  EXPECT_EQ(holder_of(witness, task), "bob");
}

TEST_F(Provisional, OfflineTakeoverOfARenewedLeaseOpensNoDoorToAnOnlineClaim) {
  claim_and_let_expire(bob, task);
  alice.ok({"sync"});
  wire.cut();
  bob.ok({"renew", task, "--ttl", "1h"});
  EXPECT_EQ(alice.ok({"--offline", "claim", task}).at("claim").at("scope"), "provisional");
  wire.mend();

  EXPECT_THAT(alice.as("anna").grite({"claim", task}), IsRefusedFor("bob"));
  EXPECT_THAT(alice.grite({"claim", task}), IsRefusedFor("bob"));

  const Checkout witness = settle();
  EXPECT_THAT(witness.grite({"claim", task}), IsRefusedFor("bob"));
  EXPECT_THAT(gated(witness, "claim", task), ElementsAre("bob"));
  EXPECT_THAT(bob.grite({"close", task}), Exits(Exit::ok));
}

TEST_F(Provisional, ReleasedOfflineTakeoverDoesNotFreeARenewedLease) {
  claim_and_let_expire(bob, task);
  alice.ok({"sync"});
  wire.cut();
  bob.ok({"renew", task, "--ttl", "1h"});
  alice.ok({"--offline", "claim", task});
  alice.ok({"--offline", "release", task});
  wire.mend();

  EXPECT_THAT(alice.grite({"claim", task}), IsRefusedFor("bob"));
  EXPECT_EQ(holder_of(settle(), task), "bob");
}

}  // namespace
}  // namespace grite::test
