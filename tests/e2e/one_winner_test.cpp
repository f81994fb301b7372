#include <fmt/core.h>

#include <mutex>
#include <set>

#include "tests/e2e/story.h"
#include "tests/support/drain.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

/// Expects one yes, and that all others were told who got it. Returns the winner's claim.
Json sole_winner(const std::vector<Reply>& replies) {
  std::vector<Json> claims;
  for (const Reply& reply : replies) {
    if (reply.exit == 0) claims.push_back(reply.data.at("claim"));
  }
  EXPECT_THAT(claims, SizeIs(1));
  for (const Reply& reply : replies) {
    if (reply.exit == 0) continue;
    EXPECT_THAT(reply, IsRefusedFor(claims.at(0).at("actor_name").get<std::string>()));
  }
  return claims.at(0);
}

void expect_one_collision_for_each_loser(const Checkout& checkout, const std::string& task, const Json& claim,
                                         std::size_t losers) {
  const std::vector<Json> collisions = checkout.events("collision", task);
  std::set<Json> refused;
  for (const Json& collision : collisions) {
    refused.insert(collision.at("actor_id"));
    EXPECT_EQ(collision.at("data").at("reason"), "held");
    EXPECT_EQ(collision.at("data").at("holder").at("actor_id"), claim.at("actor_id"));
  }
  EXPECT_EQ(collisions.size(), losers);
  EXPECT_EQ(refused.size(), losers);
  EXPECT_FALSE(refused.contains(claim.at("actor_id")));
}

/// 32 actors, 8 in each of 4 worktrees.
std::vector<Checkout> crowd_in_worktrees(Sandbox& box, const Checkout& repo) {
  const std::vector<Checkout> trees{repo, box.worktree(repo, "w1"), box.worktree(repo, "w2"),
                                    box.worktree(repo, "w3")};
  std::vector<Checkout> agents;
  agents.reserve(32);
  for (int i = 0; i < 32; ++i) agents.push_back(trees[i % 4].as(fmt::format("agent-{}", i)));
  return agents;
}

TEST(OneWinner, AmongThirtyTwoProcessesInFourWorktrees) {
  Sandbox box;
  const Checkout repo = box.repository();
  const std::string task = repo.create("Fix the parser");

  const Json claim = sole_winner(race(crowd_in_worktrees(box, repo), {"claim", "task", task}));

  EXPECT_EQ(claim.at("scope"), "local");
  EXPECT_EQ(repo.task(task).at("claim").at("id"), claim.at("id"));
  EXPECT_THAT(repo.events("claim", task), SizeIs(1));
  expect_one_collision_for_each_loser(repo, task, claim, 31);
}

TEST(OneWinner, AmongThirtyTwoProcessesInAJoinedClone) {
  Sandbox box;
  const Checkout clone = box.joined_clone("clone");
  const std::string task = clone.create("Fix the parser");

  const Json claim = sole_winner(race(crowd_in_worktrees(box, clone), {"claim", "task", task}));

  EXPECT_EQ(claim.at("scope"), "remote");
  expect_one_collision_for_each_loser(clone, task, claim, 31);
}

TEST(OneWinner, AmongProcessesThatShareAName) {
  Sandbox box;
  const Checkout twin = box.repository().as("twin");
  const std::string task = twin.create("Fix the parser");

  sole_winner(race(std::vector<Checkout>(8, twin), {"claim", task}));

  EXPECT_THAT(twin.events("collision", task), SizeIs(7));
}

TEST(OneWinner, AmongSixteenClonesInEachOfTwentyRounds) {
  Sandbox box;
  const Checkout planner = box.joined_clone("planner");
  std::map<std::string, Json> claims;
  for (int round = 0; round < 20; ++round) claims[planner.create(fmt::format("Round {}", round))];
  planner.ok({"sync"});
  const std::vector<Checkout> clones = box.joined_clones(16);

  for (auto& [task, claim] : claims) claim = sole_winner(race(clones, {"claim", "task", task}));

  sync_all(clones);
  planner.ok({"sync"});
  for (const auto& [task, claim] : claims) {
    EXPECT_EQ(claim.at("scope"), "remote");
    EXPECT_THAT(gated(planner, "claim", task), ElementsAre(claim.at("actor_name").get<std::string>()));
    expect_one_collision_for_each_loser(planner, task, claim, 15);
  }
  for (const Checkout& clone : clones) EXPECT_EQ(clone.digest(), planner.digest());
}

TEST(OneWinner, ClonesThatAskForAnyTaskEachGetAnother) {
  Sandbox box;
  const Checkout planner = box.joined_clone("planner");
  for (int i = 0; i < 5; ++i) planner.create(fmt::format("Task {}", i));
  planner.ok({"sync"});

  std::vector<Json> taken;
  for (const Reply& reply : race(box.joined_clones(6), {"claim", "task"})) {
    if (reply.exit == 0) {
      taken.push_back(reply.data.at("task").at("id"));
    } else {
      EXPECT_THAT(reply, Exits(Exit::not_found));
    }
  }

  EXPECT_THAT(taken, SizeIs(5));
  EXPECT_THAT(std::set<Json>(taken.begin(), taken.end()), SizeIs(5));
}

/// The test's own record of a drain, which trusts no clock and no log.
class DrainLedger {
 public:
  explicit DrainLedger(const Json& open_tasks) {
    for (const Json& task : open_tasks) waits_for_[task.at("id")] = task.at("blocked_by");
    for (const Json& task : open_tasks) {
      const Json& parent = task.at("parent");
      if (waits_for_.contains(parent)) waits_for_[parent].push_back(task.at("id"));
    }
  }

  /// Called after the task's claim and before its close.
  void hand_out(const Json& id) {
    const std::scoped_lock lock(mutex_);
    ASSERT_TRUE(waits_for_.contains(id)) << id << " was handed out twice, or was not open";
    for (const Json& other : waits_for_.at(id)) {
      EXPECT_FALSE(waits_for_.contains(other)) << id << " was handed out before " << other;
    }
    waits_for_.erase(id);
  }

  std::size_t left() const { return waits_for_.size(); }

 private:
  std::mutex mutex_;
  /// The blockers and children of each task that has not been handed out.
  std::map<Json, Json> waits_for_;
};

void expect_closes_once_and_after_blockers(const Checkout& checkout, const Json& tasks) {
  std::map<Json, std::vector<Json>> closed_at;
  for (const Json& close : checkout.events("close")) closed_at[close.at("subject")].push_back(close.at("ts"));
  for (const Json& task : tasks) {
    const std::vector<Json>& times = closed_at[task.at("id")];
    ASSERT_THAT(times, SizeIs(1)) << task.at("aliases");
    for (const Json& blocker : task.at("blocked_by")) {
      EXPECT_THAT(closed_at[blocker], testing::Each(testing::Le(times[0]))) << task.at("aliases");
    }
  }
}

TEST(Drain, EightClonesCloseEachTaskOfARealBacklogOnceAndAfterItsBlockers) {
  SHARED_DATA_OR_SKIP(backlog, "beads/beads.jsonl");
  Sandbox box;
  const Checkout planner = box.joined_clone("planner");
  planner.ok({"import", backlog});
  const Json open = planner.ok({"task", "list"}).at("tasks");
  ASSERT_GE(open.size(), 291);
  for (const Json& task : open) planner.ok({"task", "undefer", task.at("id")});
  planner.ok({"sync"});
  const std::vector<Checkout> clones = box.joined_clones(8);
  DrainLedger ledger(open);

  drain(clones, [&](const Checkout& agent, const Json& task) {
    ledger.hand_out(task.at("id"));
    agent.ok({"close", task.at("id")});
  });

  EXPECT_EQ(ledger.left(), 0);
  sync_all(clones);
  planner.ok({"sync"});
  EXPECT_EQ(planner.ok({"task", "list"}).at("tasks"), Json::array());
  expect_closes_once_and_after_blockers(planner, open);
  for (const Checkout& clone : clones) EXPECT_EQ(clone.digest(), planner.digest());
}

}  // namespace
}  // namespace grite::test
