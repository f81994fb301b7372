#include "harness/experiment/trial.h"

#include <gmock/gmock.h>

#include <csignal>

#include "grite/os/file.h"
#include "harness/experiment/log_record.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::harness::experiment {
namespace {

using test::Exits;
using test::Fails;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Experiment : public testing::Test {
 protected:
  Experiment() { make_directories(labs); }

  /// The runs by arm, each checked for what holds in any.
  std::map<std::string, Json> runs(test::Args args) const {
    args.insert(args.begin(), "experiment");
    const Json data = anywhere.ok(args);
    std::map<std::string, Json> by_arm;
    for (const Json& run : data.at("runs")) {
      EXPECT_EQ(run.at("mismatches"), Json::array());
      EXPECT_EQ(run.at("converged"), true) << run;
      by_arm[run.at("arm")] = run;
      if (run.at("arm") == "files") continue;
      EXPECT_EQ(run.at("lost_writes"), 0) << run;
      EXPECT_EQ(run.at("double_closes"), 0) << run;
    }
    EXPECT_TRUE(is_empty(labs));
    return by_arm;
  }

  std::map<std::string, Json> facing(const std::string& scenario, const std::string& arms) const {
    return runs({"--scenario", scenario, "--arms", arms, "--agents", "2", "--tasks", "4", "--seeds", "1"});
  }

  test::Scratch scratch;
  test::Path labs = scratch / "labs";
  test::Checkout anywhere = test::Checkout(scratch.path()).with("TMPDIR", labs);
};

TEST_F(Experiment, OnlySharedStateRemovesDuplicateWork) {
  auto run = runs({"--agents", "3", "--tasks", "6", "--seeds", "1", "--out", "out"});
  ASSERT_EQ(run.size(), 5);
  for (const char* blind : {"none", "locks"}) {
    EXPECT_GT(run[blind]["duplicate_rate"], 0);
    EXPECT_EQ(run[blind]["overwrites"], run[blind]["completions"].get<int>() - 6);
    EXPECT_GT(run[blind]["conflicting_edits"], 0);
  }
  for (const char* informed : {"locks+state", "grite", "files"}) {
    EXPECT_EQ(run[informed]["duplicate_rate"], 0);
    EXPECT_EQ(run[informed]["overwrites"], 0);
  }
  EXPECT_EQ(run["grite"]["goodput"], 3);
  EXPECT_EQ(run["grite"]["share_of_best"], 1);
  EXPECT_GE(run["grite"]["pushes_per_task"], 2);

  const std::string log = "out/logs/locks-3-agents-6-tasks-seed-1.jsonl";
  EXPECT_EQ(anywhere.ok({"mine", "--log", log})["metrics"]["duplicate_rate"], run["locks"]["duplicate_rate"]);
  EXPECT_THAT(read_file(scratch / log), Not(HasSubstr(scratch.path().string())));
  EXPECT_THAT(read_file(scratch / "out/runs.csv"), HasSubstr(R"("grite","study",3,6,1,true,0,)"));
  EXPECT_THAT(read_file(scratch / "out/trials.csv"), HasSubstr("found_conflicting_edit"));
  EXPECT_THAT(read_file(scratch / "out/by-agents-6-tasks.svg"), HasSubstr("locks+state"));
}

TEST_F(Experiment, ARunIsTheMeanOfItsSeeds) {
  Json run = runs({"--arms", "none", "--agents", "2", "--tasks", "4", "--seed", "7", "--seeds", "2"})["none"];
  ASSERT_EQ(run["trials"].size(), 2);
  EXPECT_EQ(run["trials"][1]["seed"], 8);
  const double sum = run["trials"][0]["goodput"].get<double>() + run["trials"][1]["goodput"].get<double>();
  EXPECT_DOUBLE_EQ(run["goodput"], sum / 2);
  EXPECT_LE(run["intervals"]["goodput"]["low"], run["goodput"]);
  EXPECT_GE(run["intervals"]["goodput"]["high"], run["goodput"]);
}

TEST_F(Experiment, OnlyBlindAgentsStartBlockedTasks) {
  auto run = facing("uneven", "none,grite");
  EXPECT_GT(run["none"]["dependency_violations"], 0);
  EXPECT_EQ(run["grite"]["dependency_violations"], 0);
}

TEST_F(Experiment, TheTaskOfAKilledAgentIsDoneOnce) {
  auto run = facing("crashes", "grite,files");
  EXPECT_GE(run["grite"]["crashes"], 1);
  EXPECT_EQ(run["grite"]["findings"]["abandoned_claim"], run["grite"]["crashes"]);
  EXPECT_EQ(run["grite"]["completions"], 4);
  EXPECT_EQ(run["files"]["completions"], 4);
}

TEST_F(Experiment, WrongClocksCloseNoTaskTwice) {
  EXPECT_EQ(facing("skew", "grite")["grite"]["completions"], 4);
}

TEST_F(Experiment, APartitionCostsWorkButTheLogLosesNoWrite) {
  auto run = runs(
      {"--scenario", "partition", "--arms", "grite,files", "--agents", "2", "--tasks", "3", "--seeds", "1"});
  EXPECT_EQ(run["grite"]["completions"], 4);
  EXPECT_EQ(run["grite"]["conflicting_edits"], 1);
  EXPECT_EQ(run["files"]["completions"], 4);
  EXPECT_GT(run["files"]["lost_writes"], 0);
}

TEST_F(Experiment, CtrlCLeavesNothingBehind) {
  test::Child child = anywhere.start({"experiment", "--arms", "locks", "--agents", "2", "--tasks", "4096"});
  test::wait_until("a lab", [&] { return !is_empty(labs); });
  ::kill(child.pid(), SIGINT);
  EXPECT_THAT(child.wait(), Exits(128 + SIGINT));
  EXPECT_TRUE(is_empty(labs));
}

TEST_F(Experiment, BadInputIsRefusedBeforeAnyTrial) {
  const std::vector<std::pair<test::Args, std::string>> cases = {
      {{"--agents", "0"}, "from 1 to 128, not `0`"},
      {{"--agents", "2,x"}, "not `x`"},
      {{"--agents", "2.5"}, "not `2.5`"},
      {{"--agents", "-3"}, "not `-3`"},
      {{"--agents", ","}, "lists nothing"},
      {{"--tasks", "99999999999999999999999"}, "from 1 to 4096"},
      {{"--seeds", "0"}, "from 1 to 100"},
      {{"--jobs", "0"}, "from 1 to 16"},
      {{"--arms", "grite,lock"}, "no arm `lock`"},
      {{"--scenario", "flood"}, "partition"},
      {{"--seeds", "100", "--tasks", "1,2,3,4,5"}, "12500 trials"},
      {{"--out", "/dev/null/results"}, "/dev/null"},
      {{"agent"}, "only an experiment"}};
  for (auto [args, cause] : cases) {
    args.insert(args.begin(), "experiment");
    EXPECT_THAT(anywhere.human(args), AllOf(Fails(2, cause), Fails(2, "hint:")));
  }
}

TEST(ExperimentAudit, CatchesALostWriteAndAFalseRecord) {
  const Trial trial = run_trial({"none", scenario_named("study"), 1, 1, 1}, [](std::size_t /*done*/) {});
  ASSERT_THAT(trial.audit.mismatches, IsEmpty());
  const test::Scratch scratch;
  const Testimony false_word = {.completions = {{"agent-1", 0, 1, 1}, {"agent-2", 0, 2, 2}},
                                .records = {Json::array({"close of nothing by agent-2"})}};
  const Audit audit =
      audit_export(Workplace(scratch.path(), Environment::of_process()), trial.audit.log, false_word);
  EXPECT_EQ(audit.lost_writes, 1);
  EXPECT_THAT(audit.mismatches, AllOf(Contains("completions: 1 in the log, 2 by the agents' records"),
                                      Contains("overwrites: 0 in the log, 1 by the agents' records"),
                                      Contains(HasSubstr("no agent recorded: 2"))));
}

TEST(ExperimentPool, TheBestIsTheSharedWorkOrTheLongestChain) {
  const Pool pool = {{2, {}}, {3, {0}}, {1, {}}, {1, {}}};
  EXPECT_EQ(fewest_rounds(pool, 1), 7);
  EXPECT_EQ(fewest_rounds(pool, 4), 5);
  EXPECT_EQ(fewest_rounds(Pool(65), 32), 3);
  EXPECT_EQ(dependency_violations(pool, std::vector<Work>{{"a", 0, 1, 2}, {"b", 1, 2, 4}, {"a", 1, 3, 5}}),
            1);
}

}  // namespace
}  // namespace grite::harness::experiment
