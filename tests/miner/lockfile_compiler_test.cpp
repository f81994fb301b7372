#include <map>
#include <set>
#include <span>
#include <utility>

#include "grite/base/text.h"
#include "tests/miner/lockfile_history.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

/// Replays rows of `commit,author_time,commit_time,change,file`.
void replay_claim_table(const std::string& table, LockHistory& history) {
  const std::vector<std::string_view> rows = split(table, '\n');
  std::vector<LockHistory::Commit> commits;
  std::string_view last;
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = split(trim(row), ',');
    if (std::exchange(last, cells.at(0)) != cells.at(0))
      commits.push_back({.time = std::stoll(std::string(cells.at(1)))});
    commits.back().changes.push_back((cells.at(3) == "delete" ? "-" : "+") + std::string(cells.at(4)));
  }
  for (const LockHistory::Commit& commit : commits) history.add(commit);
}

// The figures are those published with the history of the agents that wrote a C compiler.
TEST(CompilerTeam, ItsHistoryGivesTheKnownFigures) {
  SHARED_DATA_OR_SKIP(table, "ccc-claims.csv");
  Sandbox box;
  const Checkout repo = box.repository();
  LockHistory history(box / "compiler");
  replay_claim_table(read_file(table), history);

  const Json report = repo.ok(history.import());
  const Json mined = repo.ok({"mine"});

  EXPECT_EQ(report.at("created"), 2063);
  EXPECT_THAT(report.at("warnings").dump(), testing::HasSubstr("its own actor"));
  const Json& metrics = mined.at("metrics");
  EXPECT_EQ(metrics.at("claims"), 2063);
  EXPECT_EQ(metrics.at("collisions"), 0);
  EXPECT_NEAR(metrics.at("hold_ms").at("p50").get<double>() / 60'000, 20, 1);
  EXPECT_EQ(metrics.at("peak_concurrency"), 46);

  std::map<std::string, std::string> commit_of_release;
  for (const Json& release : repo.events("release"))
    commit_of_release[release.at("event_id")] = release.at("data").at("source");
  EXPECT_EQ(commit_of_release.size(), 2050);

  std::vector<std::string> sweeps;
  int never_released = 0;
  for (const Json& finding : mined.at("findings")) {
    EXPECT_NE(finding.at("mode"), "double_claim") << finding;
    if (finding.at("mode") != "abandoned_claim") continue;
    const std::size_t before = sweeps.size();
    for (const std::string event : finding.at("evidence")) {
      if (commit_of_release.contains(event)) sweeps.push_back(commit_of_release.at(event));
    }
    if (sweeps.size() == before) ++never_released;
  }
  EXPECT_EQ(sweeps.size(), 242);
  EXPECT_EQ(std::set(sweeps.begin(), sweeps.end()).size(), 24);
  EXPECT_EQ(never_released, 13);
}

}  // namespace
}  // namespace grite::test
