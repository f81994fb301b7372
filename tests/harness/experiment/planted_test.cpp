#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/planted/score.h"
#include "harness/planted/script.h"
#include "harness/planted/stage.h"
#include "harness/planted/titles.h"
#include "tests/support/checkout.h"
#include "tests/support/environment.h"

namespace grite::harness::planted {
namespace {

using ::testing::HasSubstr;

std::vector<Episode> episodes_in(const std::filesystem::path& truth) {
  std::vector<Episode> episodes;
  const std::string text = read_file(truth);
  for (const std::string_view line : split(trim(text), '\n')) {
    const Json row = Json::parse(line);
    episodes.push_back({.name = row.at("episode")});
    for (const Json& fault : row.at("faults")) {
      episodes.back().faults.push_back(
          {fault.at("mode"), fault.at("subjects"), fault.at("actors"), fault.at("counterparts")});
    }
  }
  return episodes;
}

Json row_of(const Json& result, std::string_view mode) {
  return result.at("modes").at(static_cast<std::size_t>(std::ranges::find(kModes, mode) - kModes.begin()));
}

class PublishedFaults : public testing::Test {
 protected:
  Lab lab;
  std::string log =
      test::run({.argv = {"gzip", "-dc", test::source_file("datasets/faults/log.jsonl.gz")}}).out;
  std::vector<Episode> episodes = episodes_in(test::source_file("datasets/faults/truth.jsonl"));
};

TEST_F(PublishedFaults, AreAllFoundAndNothingElseIs) {
  const Json result = score(episodes, mine_log(lab, log));
  EXPECT_EQ(result.at("false_findings"), Json::array());
  EXPECT_EQ(result.at("missed"), Json::array());
  EXPECT_EQ(result.at("met"), true);
  for (const Json& row : result.at("modes")) EXPECT_GE(row.at("true_positives"), 20) << row;
}

TEST_F(PublishedFaults, LooserThresholdsCostPrecisionAndStricterOnesRecall) {
  const Json loose = score(episodes, mine_log(lab, log,
                                              {"--refusals=2", "--churn=2", "--convoy=2", "--sweep=4",
                                               "--reopened-within=70m", "--similarity=50"}));
  const Json strict = score(episodes, mine_log(lab, log,
                                               {"--refusals=4", "--churn=4", "--convoy=4", "--sweep=6",
                                                "--reopened-within=50m", "--similarity=100"}));
  for (const std::string_view mode : {kStarvation, kChurn, kConvoy, kAbandoned, kPremature, kDuplicate}) {
    EXPECT_LT(row_of(loose, mode).at("precision"), 1.0) << mode;
    EXPECT_LT(row_of(strict, mode).at("recall"), 1.0) << mode;
  }
  EXPECT_EQ(loose.at("met"), false);
  EXPECT_EQ(strict.at("met"), false);
}

TEST_F(PublishedFaults, AFindingCountsOnlyWithTheRightModeSubjectAndActors) {
  const Json findings = mine_log(lab, log);
  const std::vector<void (*)(Fault&)> doctorings = {
      [](Fault& fault) { fault.mode = kDeadlock; }, [](Fault& fault) { fault.subjects = {"path:elsewhere"}; },
      [](Fault& fault) { fault.actors.emplace_back("e1-z"); }, [](Fault& fault) { fault.actors.pop_back(); }};
  for (const auto doctor : doctorings) {
    std::vector<Episode> doctored = episodes;
    doctor(doctored.front().faults.front());
    const Json result = score(doctored, findings);
    ASSERT_EQ(result.at("missed").size(), 1);
    ASSERT_EQ(result.at("false_findings").size(), 1);
    EXPECT_EQ(result.at("false_findings").at(0).at("episode"), "e1");
    EXPECT_EQ(row_of(result, kRace).at("met"), false);
  }
  Json twice = findings;
  twice.push_back(findings.front());
  EXPECT_EQ(score(episodes, twice).at("false_findings").size(), 1);
  EXPECT_EQ(score(episodes, Json::array()).at("met"), false);
}

TEST(PlantedScript, DependsOnlyOnItsSeed) {
  const auto truth = [](std::uint64_t seed) {
    Json rows;
    for (const Episode& episode : write_script(kMostPerMode, seed)) rows.push_back(truth_of(episode));
    return rows;
  };
  EXPECT_TRUE(truth(3) == truth(3));
  EXPECT_FALSE(truth(3) == truth(4));
}

TEST(PlantedScript, TitlesShareAtMostTwoWords) {
  Titles titles(5);
  std::set<std::string> triples;
  for (std::size_t n = 0; n < Titles::kCount; ++n) {
    const auto words = titles.next().words;
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        for (std::size_t k = 0; k < j; ++k)
          ASSERT_TRUE(triples.insert(words[i] + words[j] + words[k]).second);
      }
    }
  }
}

TEST(PlantedScript, AStepThatEndsOtherwiseStopsTheRun) {
  std::vector<Episode> episodes = {
      {.name = "e1", .steps = {{.actor = "e1-a", .clone = kLoneClone, .words = {"claim", "task"}}}}};
  EXPECT_THAT([&] { play(episodes, Lab(), 1); },
              testing::ThrowsMessage<Error>(HasSubstr("ended with 3 and not 0")));
}

TEST(FaultsCommand, PlaysScoresAndPublishes) {
  const test::Scratch scratch;
  const test::Checkout here(scratch.path());
  const Json data = here.ok({"experiment", "faults", "--episodes", "1", "--seed", "4", "--out", "out"});
  ASSERT_EQ(data.at("modes").size(), kModes.size());
  EXPECT_EQ(data.at("episodes"), episodes_in(scratch / "out/truth.jsonl").size());
  EXPECT_THAT(read_file(scratch / "out/scores.csv"), HasSubstr(R"("deadlock",1,1,1,1,1,0,0,1,1,0.95,true)"));
  EXPECT_THAT(read_file(scratch / "out/log.jsonl"), testing::Not(HasSubstr("grite-lab-")));
  for (const char* count : {"0", "101"})
    EXPECT_EQ(here.grite({"experiment", "faults", "--episodes", count}).exit, 2);
}

}  // namespace
}  // namespace grite::harness::planted
