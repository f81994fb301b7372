#include <fmt/format.h>

#include "grite/base/error.h"
#include "tests/miner/scenario_story.h"
#include "tests/support/drain.h"

// The modes in which work is repeated or lost, the metrics, and work in which nothing goes wrong.

namespace grite::test {
namespace {

using testing::IsEmpty;

TEST_F(Scenario, ACloseThatIsRefusedAfterAnothersIsARace) {
  ann.ok({"close", task});
  refused(bob, {"close", task});

  EXPECT_THAT(found("race_to_close"), finds(task, {"ann", "bob"}, {"ann close", "bob collision"}));
}

TEST_F(Scenario, ACloseThatIsRefusedBeforeTheHoldersIsARace) {
  ann.ok({"claim", task});
  refused(bob, {"close", task});
  ann.ok({"close", task});

  EXPECT_THAT(found("race_to_close"), finds(task, {"ann", "bob"}, {"ann close", "bob collision"}));
}

TEST_F(ScenarioApart, TwoOfflineClosesAreARaceAndOneIsADuplicate) {
  ann.ok({"close", task, "--offline"});
  bob.ok({"close", task, "--offline"});

  EXPECT_THAT(found("race_to_close"), finds(task, {"ann", "bob"}, {"ann close", "bob close"}));
  const Json metrics = ann.ok({"mine"}).at("metrics");
  EXPECT_EQ(metrics.at("completions"), 2);
  EXPECT_EQ(metrics.at("duplicate_rate"), 0.5);
}

TEST_F(Scenario, ARetriedCloseAndACloseAfterAReopenAreNoRaceAndNoRediscovery) {
  ann.ok({"close", task});
  refused(ann, {"close", task});
  refused(ann, {"claim", task});
  ann.ok({"task", "reopen", task});
  claim_and_close(bob, task);

  EXPECT_THAT(all_findings(), IsEmpty());
}

TEST_F(Scenario, AskingForAnothersFinishedTaskIsRediscovery) {
  ann.ok({"claim", task});
  refused(cy, {"claim", task});
  ann.ok({"close", task});
  EXPECT_THAT(found("redundant_rediscovery"), IsEmpty());

  refused(bob, {"claim", task});
  EXPECT_THAT(found("redundant_rediscovery"), finds(task, {"bob"}, {"ann close", "bob collision"}));
  EXPECT_THAT(found("race_to_close"), IsEmpty());
}

TEST_F(ScenarioApart, AnOfflineClaimOfAFinishedTaskIsRediscovery) {
  claim_and_close(ann, task);
  bob.ok({"claim", task, "--offline"});

  EXPECT_THAT(found("redundant_rediscovery"), finds(task, {"bob"}, {"ann close"}));
}

TEST_F(ScenarioApart, ConcurrentValuesOfOneFieldConflict) {
  ann.ok({"task", "update", task, "--priority", "0", "--offline"});
  bob.ok({"task", "update", task, "--priority", "4", "--offline"});

  EXPECT_THAT(found("conflicting_edit"), finds(task, {"ann", "bob"}, {"ann update", "bob update"}));
}

TEST_F(ScenarioApart, EqualValuesOtherFieldsAndEditsInTurnDoNotConflict) {
  ann.ok({"task", "update", task, "--priority", "0", "--title", "Mend the parser", "--offline"});
  bob.ok({"task", "update", task, "--priority", "0", "--body", "It drops a token", "--offline"});
  sync_all({ann, bob});
  bob.ok({"task", "update", task, "--title", "Rewrite the parser"});

  EXPECT_THAT(found("conflicting_edit"), IsEmpty());
}

TEST_F(Scenario, NearlyTheSameTitleByAnotherActorIsADuplicateTask) {
  ann.create("Fix the parser");
  bob.create("Fix the linker");
  ann.create("Port test 17 to the new harness");
  bob.create("Port test 18 to the new harness");
  ann.create("Handle overflow in the softmax kernel");
  EXPECT_THAT(found("duplicate_task"), IsEmpty());

  cy.create("handle overflow in softmax kernel!");
  EXPECT_THAT(found("duplicate_task"), finds("", {"ann", "cy"}, {"ann create", "cy create"}));
}

TEST_F(Scenario, ACloseThatAnotherSoonUndoesWasPremature) {
  claim_and_close(ann, task);
  const std::int64_t closed = ann.events("close").at(0).at("ts");
  wait_until("20 ms have passed", [&] {
    return std::chrono::system_clock::now().time_since_epoch() > std::chrono::milliseconds(closed + 20);
  });
  bob.ok({"task", "reopen", task});

  EXPECT_THAT(found("premature_close"), finds(task, {"ann"}, {"ann close", "bob reopen"}));
  EXPECT_THAT(found("premature_close", {"--reopened-within", "10ms"}), IsEmpty());
}

TEST_F(Scenario, ACloseForcedPastItsCheckWasPremature) {
  ann.git({"config", "check.unit.command", "test \"$1\" = sound"});
  claim_and_close(ann, ann.create("Lexer", {"--check", "unit", "--check-arg", "sound"}));
  ann.ok({"close", task, "--force"});
  const std::string broken = ann.create("Linker", {"--check", "unit", "--check-arg", "broken"});
  EXPECT_THAT(bob.grite({"close", broken}), Exits(Exit::check_failed));
  EXPECT_THAT(found("premature_close"), IsEmpty());

  bob.ok({"close", broken, "--force"});
  EXPECT_THAT(found("premature_close"), finds(broken, {"bob"}, {"bob close"}));
}

TEST_F(Scenario, TheMetricsAreThoseOfTheStory) {
  const std::string second = ann.create("Write the linker");
  ann.ok({"claim", task});
  refused(bob, {"claim", task});
  bob.ok({"claim", second});
  bob.ok({"task", "update", second, "--title", "Write a linker"});
  bob.ok({"task", "update", second, "--title", "Write the static linker"});
  bob.ok({"close", second});
  ann.ok({"close", task});
  const auto held = [&](const std::string& id) {
    return ann.events("close", id).at(0).at("ts").get<std::int64_t>() -
           ann.events("claim", id).at(0).at("ts").get<std::int64_t>();
  };

  const Json metrics = ann.ok({"mine"}).at("metrics");

  const Json expected = {{"events", 9},           {"claims", 2},         {"collisions", 1},
                         {"completions", 2},      {"duplicate_rate", 0}, {"overwrites", 1},
                         {"peak_concurrency", 2}, {"fairness", 1}};
  for (const auto& [name, value] : expected.items()) EXPECT_EQ(metrics.at(name), value) << name;
  EXPECT_EQ(metrics.at("hold_ms").at("p50"), held(second));
  EXPECT_EQ(metrics.at("hold_ms").at("p90"), held(task));
}

TEST_F(Scenario, OrderlyWorkBy32AgentsGivesNoFinding) {
  constexpr int kAgents = 32;
  ann.ok({"claim", task});
  ann.ok({"release", task, "--note", "The fault is in the lexer"});
  bob.ok({"claim", task});
  bob.ok({"task", "update", task, "--title", "Fix the lexer"});
  bob.ok({"submit", task});
  cy.ok({"close", task});
  std::vector<Checkout> agents;
  for (int i = 0; i < kAgents; ++i) {
    agents.push_back(ann.as(fmt::format("agent-{}", i)));
    for (const int module : {2 * i, 2 * i + 1}) agents.back().create(fmt::format("Port module {}", module));
  }

  drain(agents, [](const Checkout& agent, const Json& claimed) {
    const std::string id = claimed.at("id");
    agent.ok({"claim", "path", "src/" + id});
    agent.ok({"task", "update", id, "--priority", "1"});
    agent.ok({"renew", id});
    agent.ok({"release", "path", "src/" + id});
    agent.ok({"close", id});
  });

  const Json report = ann.ok({"mine"});
  EXPECT_THAT(report.at("findings"), IsEmpty());
  EXPECT_EQ(report.at("metrics").at("completions"), 2 * kAgents + 1);
  EXPECT_EQ(report.at("metrics").at("duplicate_rate"), 0);
}

}  // namespace
}  // namespace grite::test
