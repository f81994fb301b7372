#include "grite/base/error.h"
#include "tests/miner/scenario_story.h"

// The modes in which actors stand in each other's way, and those of leases.

namespace grite::test {
namespace {

using testing::IsEmpty;

TEST_F(Scenario, TheThirdRefusalRunningIsStarvation) {
  ann.ok({"claim", task});
  refused(bob, {"claim", task});
  refused(bob, {"claim", task});
  refused(cy, {"claim", task});
  EXPECT_THAT(found("lock_starvation"), IsEmpty());

  refused(bob, {"claim", task});
  EXPECT_THAT(found("lock_starvation"),
              finds(task, {"bob"}, {"bob collision", "bob collision", "bob collision"}));
  EXPECT_THAT(found("lock_starvation", {"--refusals", "4"}), IsEmpty());
}

TEST_F(Scenario, APathCanStarveAnActorToo) {
  ann.ok({"claim", "path", "src"});
  for (int i = 0; i < 3; ++i) refused(bob, {"claim", "path", "src/parser.c"});

  EXPECT_THAT(found("lock_starvation"), finds("path:src", {"bob"}, {"bob collision"}));
}

TEST_F(Scenario, AWinBetweenRefusalsIsNoStarvation) {
  for (int round = 0; round < 2; ++round) {
    ann.ok({"claim", task});
    refused(bob, {"claim", task});
    refused(bob, {"claim", task});
    ann.ok({"release", task});
    claim_and_release(bob, task);
  }
  EXPECT_THAT(found("lock_starvation"), IsEmpty());
}

TEST_F(Scenario, AnAgentThatLosesEveryTaskToOthersStarves) {
  for (const auto& [winner, title] : {std::pair{ann, "Lexer"}, {cy, "Linker"}, {di, "Assembler"}}) {
    EXPECT_THAT(found("lock_starvation"), IsEmpty());
    const std::string next = ann.create(title);
    winner.ok({"claim", next});
    refused(bob, {"claim", next});
    winner.ok({"close", next});
  }
  EXPECT_THAT(found("lock_starvation"),
              finds("", {"bob"}, {"bob collision", "bob collision", "bob collision"}));
}

TEST_F(Scenario, AnAgentThatLosesRacesButFindsOtherWorkDoesNotStarve) {
  for (const std::string title : {"Lexer", "Linker", "Assembler"}) {
    const std::string next = ann.create(title);
    ann.ok({"claim", next});
    refused(bob, {"claim", next});
    claim_and_close(bob, ann.create("Document " + title));
  }
  EXPECT_THAT(found("lock_starvation"), IsEmpty());
}

TEST_F(Scenario, ALongWaitInVainIsStarvation) {
  ann.ok({"claim", task});
  refused(bob, {"claim", task, "--wait", "300ms"});

  EXPECT_THAT(found("lock_starvation"), IsEmpty());
  const std::vector<Told> findings = found("lock_starvation", {"--long-wait", "100ms"});
  ASSERT_THAT(findings, finds(task, {"bob"}, {"bob collision"}));
  EXPECT_GE(findings[0].finding.at("wasted_ms"), 100);
  EXPECT_EQ(findings[0].finding.at("visible_in_pull_requests"), false);
}

TEST_F(Scenario, TheThirdActorBehindOneHoldMakesAConvoy) {
  ann.ok({"claim", task});
  const Child first = start_waiting(bob, {"claim", task, "--wait", "1m"});
  refused(cy, {"claim", task});
  refused(cy, {"claim", task});
  EXPECT_THAT(found("convoy"), IsEmpty());

  const Child third = start_waiting(di, {"claim", task, "--wait", "1m"});
  EXPECT_THAT(found("convoy"),
              finds(task, {"ann", "bob", "cy", "di"}, {"ann claim", "bob wait", "cy collision", "di wait"}));
}

TEST_F(Scenario, ThreeActorsBehindThreeHoldsAreNoConvoy) {
  for (const Checkout& rival : {bob, cy, di}) {
    ann.ok({"claim", task});
    refused(rival, {"claim", task});
    ann.ok({"release", task});
  }
  EXPECT_THAT(found("convoy"), IsEmpty());
}

TEST_F(Scenario, TheRefusalThatClosesACycleIsADeadlock) {
  ann.ok({"claim", task});
  bob.ok({"claim", "path", "lexer"});
  cy.ok({"claim", "path", "linker"});
  refused(ann, {"claim", "path", "lexer/token.c"});
  refused(bob, {"claim", "path", "linker"});
  EXPECT_THAT(found("deadlock"), IsEmpty());

  refused(cy, {"claim", task});
  EXPECT_THAT(found("deadlock"),
              finds("", {"ann", "bob", "cy"}, {"ann collision", "bob collision", "cy collision"}));
}

TEST_F(Scenario, RefusalsOfEachOtherAtDifferentTimesAreNoDeadlock) {
  ann.ok({"claim", "path", "lexer"});
  refused(bob, {"claim", "path", "lexer"});
  ann.ok({"release", "path", "lexer"});
  bob.ok({"claim", "path", "linker"});
  refused(ann, {"claim", "path", "linker"});

  EXPECT_THAT(found("deadlock"), IsEmpty());
}

TEST_F(ScenarioApart, OverlappingOfflineClaimsAreADoubleClaim) {
  ann.ok({"claim", task, "--offline"});
  bob.ok({"claim", task, "--offline"});

  EXPECT_THAT(found("double_claim"), finds(task, {"ann", "bob"}, {"ann claim", "bob claim"}));
}

TEST_F(ScenarioApart, OfflineClaimsInTurnAreNoDoubleClaim) {
  ann.ok({"claim", task, "--offline"});
  ann.ok({"release", task, "--offline"});
  sync_all({ann, bob});
  bob.ok({"claim", task, "--offline"});
  sync_all({bob, ann});
  refused(ann, {"claim", task});

  EXPECT_THAT(found("double_claim"), IsEmpty());
}

TEST_F(Scenario, ALeaseThatIsTakenOverWasAbandonedAndItsHolderWritesAsAZombie) {
  claim_and_vanish(ann, task);
  bob.ok({"claim", task});
  EXPECT_THAT(found("abandoned_claim"), finds(task, {"ann"}, {"ann claim", "bob claim"}));
  EXPECT_THAT(found("zombie_write"), IsEmpty());
  EXPECT_THAT(found("double_claim"), IsEmpty());

  refused(ann, {"renew", task});
  EXPECT_THAT(found("zombie_write"), finds(task, {"ann"}, {"ann collision"}));
}

TEST_F(Scenario, ALeaseThatRanOutWhileTheLogWentOnWasAbandoned) {
  claim_and_vanish(ann, task);
  bob.create("Write the linker");

  EXPECT_THAT(found("abandoned_claim"), finds(task, {"ann"}, {"ann claim"}));
}

TEST_F(Scenario, ASweptClaimWasAbandonedAndItsHoldersEditIsAZombieWrite) {
  ann.ok({"claim", task});
  bob.ok({"release", "--force", task});
  ann.ok({"task", "update", task, "--body", "Nearly there"});

  EXPECT_THAT(found("abandoned_claim"), finds(task, {"ann"}, {"ann claim", "bob release"}));
  EXPECT_THAT(found("zombie_write"), finds(task, {"ann"}, {"ann update"}));
}

TEST_F(Scenario, ALateCloseAndALiveLeaseAreNeitherAbandonedNorZombies) {
  claim_and_vanish(ann, task);
  ann.ok({"close", task});
  bob.ok({"claim", bob.create("Write the linker")});

  EXPECT_THAT(all_findings(), IsEmpty());
}

TEST_F(Scenario, AFencedHolderThatClaimsAgainIsNoZombie) {
  ann.ok({"claim", task});
  bob.ok({"release", "--force", task});
  claim_and_close(ann, task);

  EXPECT_THAT(found("zombie_write"), IsEmpty());
}

TEST_F(Scenario, TheThirdClaimWithoutACloseIsChurn) {
  claim_and_release(ann, task);
  bob.ok({"claim", task});
  for (int i = 0; i < 2; ++i) bob.ok({"renew", task});
  bob.ok({"release", task});
  EXPECT_THAT(found("claim_churn"), IsEmpty());

  claim_and_release(cy, task);
  EXPECT_THAT(found("claim_churn"),
              finds(task, {"ann", "bob", "cy"}, {"ann claim", "bob claim", "cy claim"}));
  EXPECT_THAT(found("claim_churn", {"--churn", "4"}), IsEmpty());
}

TEST_F(Scenario, ClaimsThatEachEndInACloseAndClaimsOfAPathAreNoChurn) {
  for (const Checkout& agent : {ann, bob, cy}) {
    claim_and_close(agent, task);
    agent.ok({"task", "reopen", task});
    agent.ok({"claim", "path", "src"});
    agent.ok({"release", "path", "src"});
  }
  EXPECT_THAT(found("claim_churn"), IsEmpty());
}

}  // namespace
}  // namespace grite::test
