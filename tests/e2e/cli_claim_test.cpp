#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class CliClaim : public ::testing::Test {
 protected:
  Sandbox box;
  const Checkout ann = box.repository().as("ann");
  const Checkout bob = ann.as("bob");
  const std::string task = ann.create("Fix the tail");
};

TEST_F(CliClaim, AClaimSaysWhereTheWorkIs) {
  const Json won = box.worktree(ann, "side").as("ann").ok({"claim", "task", "--ttl", "90"});
  const Json& claim = won["claim"];
  EXPECT_EQ(won["task"]["id"], task);
  EXPECT_EQ(claim["scope"], "local");
  EXPECT_EQ(claim["branch"], "side");
  EXPECT_EQ(claim["worktree"], "side");
  EXPECT_NEAR(claim["expires_ts"].get<double>() - claim["since_ts"].get<double>(), 90'000, 1000);

  const Json status = bob.ok({"status"});
  EXPECT_EQ(status["claims"].at(0)["id"], claim["id"]);
  EXPECT_EQ(status["claims"].at(0)["task_id"], task);
  EXPECT_EQ(status["counts"]["held"], 1);
  EXPECT_THAT(bob.human({"status"}).out, AllOf(HasSubstr("ann"), HasSubstr("Fix the tail")));
}

TEST_F(CliClaim, ARefusalNamesTheHolderAndItsCollision) {
  const Json claim = ann.ok({"claim", task})["claim"];
  const Reply refused = bob.grite({"claim", task});
  ASSERT_THAT(refused, Exits(4));
  const Json& details = refused.error["details"];
  EXPECT_EQ(details["reason"], "held");
  EXPECT_EQ(details["actor_name"], "ann");
  EXPECT_EQ(details["holder"]["claim_id"], claim["id"]);
  EXPECT_EQ(details["holder"]["expires_ts"], claim["expires_ts"]);
  EXPECT_EQ(details["event_id"], ann.events("collision").at(0)["event_id"]);
  EXPECT_THAT(bob.human({"claim", task}),
              Fails(4, "error: " + task.substr(0, 8) + " \"Fix the tail\" is held by ann for another"));
}

TEST_F(CliClaim, ABlockedTaskNamesItsBlocker) {
  const Reply refused = ann.grite({"claim", ann.create("Later", {"--blocked-by", task})});
  EXPECT_THAT(refused, Fails(4, "Fix the tail"));
  EXPECT_EQ(refused.error["details"]["blockers"].at(0), task);
}

TEST_F(CliClaim, NothingReadyGivesTheCounts) {
  ann.ok({"claim", task});
  ann.create("Blocked", {"--blocked-by", task});
  ann.ok({"task", "defer", ann.create("Deferred")});
  const Reply none = bob.grite({"claim", "task"});
  ASSERT_THAT(none, Fails(3, "nothing is ready"));
  const Json expected = {{"open", 3},     {"ready", 0},     {"held", 1},  {"blocked", 1},
                         {"deferred", 1}, {"submitted", 0}, {"closed", 0}};
  EXPECT_EQ(none.error["details"], expected);
}

TEST_F(CliClaim, OnlyTheHolderRenewsOrReleases) {
  const Json claim = ann.ok({"claim", task})["claim"];
  EXPECT_THAT(bob.grite({"renew", task}), Fails(4, "ann"));
  EXPECT_THAT(bob.grite({"release", task}), Fails(4, "ann"));
  EXPECT_GT(ann.ok({"renew", task, "--ttl", "1d"})["claim"]["expires_ts"], claim["expires_ts"]);
  EXPECT_EQ(ann.ok({"release", task, "--note", "Try the mask"})["task"]["ready"], true);
  EXPECT_EQ(ann.events("release").at(0)["data"]["note"], "Try the mask");
  EXPECT_THAT(ann.grite({"release", task}), Fails(4, "you do not hold"));
}

TEST_F(CliClaim, AClaimIdFencesTwoAgentsWithOneName) {
  const std::string first = ann.ok({"claim", task})["claim"]["id"];
  ann.ok({"release", task, "--claim", first.substr(0, 8)});
  const std::string second = ann.ok({"claim", task})["claim"]["id"];
  for (const char* verb : {"renew", "release", "submit", "close"})
    EXPECT_THAT(ann.grite({verb, task, "--claim", first}), Exits(4));
  EXPECT_THAT(ann.grite({"close", task, "--claim", second}), Exits(0));
}

TEST_F(CliClaim, AForcedReleaseFreesWhatMatchesAndFencesItsHolder) {
  ann.ok({"claim", task});
  bob.ok({"claim", bob.create("Bob's")});
  EXPECT_THAT(bob.grite({"release", "--force"}), Exits(2));
  EXPECT_THAT(bob.grite({"release", "--holder", "ann"}), Fails(2, "--force"));
  EXPECT_EQ(bob.ok({"release", "--force", "--older-than", "1h"})["released"], Json::array());
  const Json released = bob.ok({"release", "--force", "--holder", "ann"})["released"];
  ASSERT_EQ(released.size(), 1U);
  EXPECT_EQ(released[0]["actor_name"], "ann");
  EXPECT_THAT(ann.grite({"close", task}), Fails(4, "fenced"));
}

TEST_F(CliClaim, SubmittedWorkBlocksOthersUntilItIsClosed) {
  const std::string later = ann.create("Later", {"--blocked-by", task});
  ann.ok({"claim", task});
  const Json done = ann.ok({"submit", task, "--url", "https://example.com/7", "--next"});
  EXPECT_EQ(done["task"]["submitted"]["branch"], "main");
  EXPECT_EQ(done["task"]["submitted"]["commit"], ann.git({"rev-parse", "HEAD"}));
  EXPECT_EQ(done["task"]["submitted"]["url"], "https://example.com/7");
  EXPECT_EQ(done["next"], nullptr);
  EXPECT_EQ(bob.ok({"close", task, "--next"})["next"]["task"]["id"], later);
}

TEST_F(CliClaim, NextHeedsTheLabel) {
  ann.create("Urgent", {"--priority", "0"});
  const std::string wanted = ann.create("Kernel", {"--label", "cuda"});
  EXPECT_THAT(ann.grite({"close", task, "--label", "cuda"}), Fails(2, "--next"));
  EXPECT_THAT(ann.grite({"close", task, "--next", "--ttl", "soon"}), Exits(2));
  const Json done = ann.ok({"close", task, "--reason", "Masked", "--next", "--label", "cuda"});
  EXPECT_EQ(done["task"]["closed"]["reason"], "Masked");
  EXPECT_EQ(done["next"]["task"]["id"], wanted);
  EXPECT_EQ(done["next"]["claim"]["actor_name"], "ann");
}

TEST_F(CliClaim, ClosingAnothersTaskTakesForce) {
  ann.ok({"claim", task});
  EXPECT_THAT(bob.human({"close", task}), Fails(4, "--force"));
  EXPECT_EQ(bob.ok({"close", task, "--force"})["task"]["closed"]["forced"], true);
  EXPECT_THAT(ann.grite({"close", task}), Fails(4, "bob"));
}

}  // namespace
}  // namespace grite::test
