#include <gmock/gmock.h>

#include "grite/os/file.h"
#include "harness/sim/simulation.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::harness::sim {
namespace {

using testing::HasSubstr;

TEST(Simulator, NoInvariantBreaksAndEverythingHappens) {
  const CampaignResult result = run_campaign({.seeds = 300, .jobs = 2});

  for (const auto& [seed, violation] : result.violations)
    ADD_FAILURE() << "seed " << seed << " broke " << name_of(violation.invariant) << ": " << violation.detail;
  for (std::size_t i = 0; i < kCountNames.size(); ++i) {
    // The last counts are too rare to be sure of in so few seeds.
    if (static_cast<Count>(i) >= Count::untold_events_lost) continue;
    EXPECT_GT(result.tally.counts.at(i), 0) << kCountNames.at(i).name;
  }
}

TEST(Simulator, RareHistoriesHold) {
  // Overlapping confirmations after a clock went back; a settled retry while the remote is away.
  for (const std::uint64_t seed : {11369, 54997, 59249, 68134}) {
    const auto violation = simulate(seed).violation;
    EXPECT_FALSE(violation) << "seed " << seed << ": " << violation->detail;
  }
}

TEST(Simulator, ASeedAlwaysTellsTheSameStory) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const SeedResult first = simulate(seed, Sabotage::none, true);
    EXPECT_GT(first.trace.size(), 20);
    EXPECT_EQ(simulate(seed, Sabotage::none, true).trace, first.trace);
    EXPECT_NE(simulate(seed + 1, Sabotage::none, true).trace, first.trace);
    EXPECT_EQ(simulate(seed).tally.counts, first.tally.counts) << "tracing changed the history";
  }
}

TEST(Simulator, CountsDoNotDependOnTheJobs) {
  EXPECT_EQ(run_campaign({.seeds = 8, .jobs = 3}).tally.counts, run_campaign({.seeds = 8}).tally.counts);
}

TEST(Simulator, EachSabotageIsCaughtByItsOwnCheck) {
  constexpr std::uint64_t kPatience = 300;
  const std::map<std::string_view, Invariant> expected = {
      {"blind-push", Invariant::forward_only},      {"silence-is-yes", Invariant::one_winner},
      {"unsynced-pending", Invariant::convergence}, {"unsynced-head", Invariant::nothing_lost},
      {"skipped-commits", Invariant::same_state},   {"dropped-refusals", Invariant::refusals_logged}};
  for (const auto& [name, invariant] : expected) {
    bool caught = false;
    for (std::uint64_t seed = 1; seed <= kPatience && !caught; ++seed) {
      const auto violation = simulate(seed, sabotage_named(name)).violation;
      caught = violation && violation->invariant == invariant;
    }
    EXPECT_TRUE(caught) << name;
  }
}

TEST(Simulator, AFailureNamesTheCommandThatReplaysIt) {
  test::Sandbox box;
  const test::Checkout anywhere(box.path());

  const test::Reply hunt =
      anywhere.grite({"experiment", "simulate", "--seeds", "10", "--sabotage", "blind-push", "--out", "out"});

  ASSERT_THAT(hunt, test::Exits(Exit::check_failed));
  const Json& found = hunt.error.at("details").at("violations").at(0);
  const std::string seed = found.at("seed").dump();
  EXPECT_EQ(found.at("replay"),
            "grite experiment simulate --seed " + seed + " --seeds 1 --trace --sabotage blind-push");
  EXPECT_THAT(read_file(box / "out/simulator.csv"), HasSubstr("lost_replies"));
  const test::Reply replay = anywhere.grite(
      {"experiment", "simulate", "--seed", seed, "--seeds", "1", "--trace", "--sabotage", "blind-push"});
  EXPECT_THAT(replay.error.at("details").at("trace").back().get<std::string>(),
              HasSubstr(found.at("detail").get<std::string>()));
}

TEST(Simulator, RefusesArgumentsThatMakeNoRun) {
  test::Sandbox box;
  const test::Checkout anywhere(box.path());
  for (const char* flag : {"--seeds", "--jobs", "--sabotage"})
    EXPECT_THAT(anywhere.grite({"experiment", "simulate", flag, "0"}), test::Exits(Exit::bad_input)) << flag;
  EXPECT_THAT(anywhere.grite({"experiment", "simulate", "--trace", "--seeds", "2"}),
              test::Exits(Exit::bad_input));
}

}  // namespace
}  // namespace grite::harness::sim
