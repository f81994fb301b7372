#include "grite/base/error.h"
#include "grite/os/process.h"
#include "grite/view/database.h"
#include "tests/miner/report_story.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using MineReport = ReportStory;

TEST_F(MineReport, AHostileTitleStaysTextInEveryFormat) {
  for (const std::string format : {"text", "json", "csv", "html"}) {
    const std::string report = repo.human({"mine", "--format", format}).out;
    EXPECT_THAT(report, HasSubstr("/C calc")) << format;
    EXPECT_EQ(report.find_first_of("\x1b\x07"), std::string::npos) << format;
  }
  EXPECT_THAT(repo.human({"mine", "--format", "html"}).out, Not(HasSubstr("<script>")));
  const std::string csv = repo.human({"mine", "--format", "csv"}).out;
  EXPECT_THAT(csv, HasSubstr(R"(,"'=cmd|' /C calc'!A0 ""é"" </script>)"));
  EXPECT_THAT(csv, Not(testing::ContainsRegex("[,;\n]\"?[=@]")));
  EXPECT_EQ(repo.ok({"mine", "--mode", "race_to_close"}).at("findings").at(0).at("title"), kHostileTitle);
}

TEST_F(MineReport, TheDatabaseReplacesTheFileAndJoinsFindingsToTheirEvents) {
  write_file(box / "report.db", "an older file");
  const Json data = repo.ok({"mine", "--mode", "race_to_close", "--out", box / "report.db"});
  Database db(box / "report.db");
  Query cited = db.query(
      "SELECT event_id, title FROM findings JOIN evidence USING (finding) JOIN events USING (event_id) "
      "JOIN actors USING (actor_id) ORDER BY position");
  for (const Json& id : data.at("findings").at(0).at("evidence")) {
    ASSERT_TRUE(cited.next());
    EXPECT_EQ(cited.bytes(0), id.get<std::string>());
    EXPECT_EQ(cited.bytes(1), kHostileTitle);
  }
  Query counts = db.query(
      "SELECT value, (SELECT count(*) FROM claims) FROM metrics WHERE name = 'claims' AND actor_id IS NULL");
  ASSERT_TRUE(counts.next());
  EXPECT_EQ(counts.integer(0), 2);
  EXPECT_EQ(counts.integer(1), 2);
}

TEST_F(MineReport, TheTextLeadsWithTheCostliestProblemAndItsAdvice) {
  const Json worst = repo.ok({"mine"}).at("problems").at(0);
  const std::string text = repo.human({"mine"}).out;
  const std::string lead = text.substr(0, text.find("\n2. "));
  EXPECT_THAT(lead, HasSubstr("\n1. " + worst.at("mode").get<std::string>()));
  EXPECT_THAT(lead, HasSubstr(worst.at("advice").get<std::string>()));
}

TEST_F(MineReport, FailOnExits7AndTheReportIsStillWritten) {
  const Reply failed = repo.grite({"mine", "--mode", "convoy", "--fail-on", "deadlock", "--fail-on",
                                   "lock_starvation", "--out", box / "report.csv"});
  ASSERT_THAT(failed, Exits(Exit::check_failed));
  ASSERT_EQ(failed.error.at("details").at("findings").size(), 1);
  EXPECT_EQ(failed.error.at("details").at("findings")[0].at("subject"), held);
  EXPECT_THAT(read_file(box / "report.csv"), HasSubstr("\r\nlock_starvation,"));

  const Output shown = repo.human({"mine", "--fail-on", "any"});
  EXPECT_THAT(shown, Fails(Exit::check_failed, "race_to_close (1)"));
  EXPECT_THAT(shown.out, HasSubstr("By actor"));
  EXPECT_THAT(repo.grite({"mine", "--fail-on", "lock_starvation", "--refusals", "4"}), Exits(Exit::ok));
}

TEST_F(MineReport, BadFlagsAreRefusedAsInAnyCommand) {
  EXPECT_THAT(repo.grite({"mine", "--fail-on", "deadlok"}), Fails(Exit::bad_input, "did you mean deadlock?"));
  EXPECT_THAT(repo.grite({"mine", "--similarity", "101"}), Fails(Exit::bad_input, "to 100"));
  EXPECT_THAT(repo.grite({"mine", "--fromat", "csv"}), Fails(Exit::bad_input, "did you mean --format?"));
  EXPECT_THAT(repo.grite({"mien"}), Fails(Exit::bad_input, "grite mine"));
  write_file(box / "events.json", "[]");
  EXPECT_THAT(repo.grite({"mine", "--log", box / "events.json", "--out", box / "events.json"}),
              Fails(Exit::bad_input, "replace the log"));
  EXPECT_THAT(repo.human({"help"}).out, HasSubstr("\n  mine "));
  EXPECT_THAT(repo.human({"help", "mine"}).out, HasSubstr("--fail-on MODE"));
}

TEST_F(MineReport, ThePageWorksInChromium) {
  const auto chromium = find_program("chromium", box.path(), Environment::of_process());
  if (!chromium || !find_program("node", box.path(), Environment::of_process()))
    GTEST_SKIP() << "needs chromium and node";
  repo.ok({"mine", "--mode", "race_to_close,lock_starvation", "--out", box / "report.html"});
  EXPECT_THAT(
      run({.argv = {"node", source_file("tests/miner/report_page.js"), *chromium, box / "report.html"}}),
      Exits(0));
}

}  // namespace
}  // namespace grite::test
