#include <gmock/gmock.h>

#include <algorithm>

#include "harness/scale/fleet.h"
#include "tests/support/checkout.h"
#include "tests/support/scratch.h"

namespace grite::harness {
namespace {

FleetCosts costs_of_fleet(const FleetPlan& plan) {
  return run_fleet(plan, [](std::size_t /*agents*/) {});
}

TEST(Scale, ALoneCloneClaimsAndClosesWithOnePushEach) {
  const FleetCosts costs = costs_of_fleet({.load = Load::steady, .rounds = 3});
  EXPECT_EQ(costs.claims.pushes, 3);
  EXPECT_EQ(costs.closes.pushes, 3);
  EXPECT_EQ(costs.claims.fetches, 0);
  EXPECT_THAT(costs.claims.waits, testing::Each(testing::DoubleNear(0.2, 0.021)));
}

TEST(Scale, AHostWithOneSlotServesPushesInTurn) {
  const FleetCosts costs = costs_of_fleet({.load = Load::queued, .agents = 8, .host = {.slots = 1}});
  EXPECT_GE(std::ranges::max(costs.claims.waits), 0.18 * static_cast<double>(costs.claims.pushes) - 0.2);
}

TEST(Scale, WorktreesOfOneCloneShareTheirPushes) {
  const FleetCosts costs = costs_of_fleet({.load = Load::worktrees, .agents = 16});
  EXPECT_EQ(costs.claims.waits.size(), 16U);
  EXPECT_EQ(costs.claims.pushes, 2);
}

// With no useful wait, each winner costs all the others a push: half as many a claim as there are clones.
TEST(Scale, ACrowdAtThePathGateThinsOutHoweverSlowTheHost) {
  const HostTerms slow = {.push_time = Duration{1000}, .fetch_time = Duration{500}};
  for (const HostTerms& host : {HostTerms{}, slow}) {
    const FleetCosts costs = costs_of_fleet({.load = Load::paths, .agents = 40, .host = host});
    EXPECT_EQ(costs.claims.gave_up, 0);
    EXPECT_LT(costs.claims.pushes, 40 * 10);
  }
}

TEST(Scale, TheCommandGivesOneTableForOneSeed) {
  const test::Scratch scratch;
  const test::Checkout here(scratch.path());
  const auto rows_for = [&](const std::string& seed) {
    return here.ok({"experiment", "scale", "--clones", "8, 2", "--runs", "2", "--seed", seed, "--out", "out"})
        .at("rows");
  };
  const Json rows = rows_for("1");
  ASSERT_EQ(rows.size(), 10U);
  EXPECT_EQ(rows[1].at("claims"), 16);
  EXPECT_EQ(rows, rows_for("1"));
  EXPECT_NE(rows, rows_for("3"));
  EXPECT_EQ(std::ranges::count(test::read_file(scratch / "out/scale.csv"), '\n'), 11);
  EXPECT_THAT(test::read_file(scratch / "out/scale.svg"), testing::HasSubstr("worktrees"));
}

TEST(Scale, TheCommandRefusesWhatItCannotRun) {
  const test::Scratch scratch;
  const std::map<std::string, std::vector<std::string>> wrong = {{"--clones", {"0", "1001", "4x", "-1", ","}},
                                                                 {"--loads", {"calm", ","}},
                                                                 {"--push-time", {"200", "0"}},
                                                                 {"--runs", {"0"}}};
  for (const auto& [flag, values] : wrong) {
    for (const std::string& value : values) {
      const test::Reply reply =
          test::Checkout(scratch.path()).grite({"experiment", "scale", flag + "=" + value});
      EXPECT_EQ(reply.error.at("code"), "invalid_args") << flag << " " << value;
    }
  }
}

}  // namespace
}  // namespace grite::harness
