#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tests/reliability/compatibility/shape.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

// A story is a file of shell commands, run in turn in a fresh clone. A line's first character says what it
// is:
//   %  prepares something, and must succeed
//   ?  the same, but the story is skipped if it fails
//   $  prints JSON that later releases must keep
//   ~  the same, but its numbers and the lengths of its lists may change
//   =  the exit code and the shape of the line above
// RECORD_OUTPUT=1 adds the `=` lines that are missing. It changes none that is there.

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> story_names() {
  std::set<std::string> names;
  for (const auto& entry :
       std::filesystem::directory_iterator(source_file("tests/reliability/compatibility/stories")))
    names.insert(entry.path().stem());
  return {names.begin(), names.end()};
}

Path story_file(const std::string& name) {
  return source_file(fmt::format("tests/reliability/compatibility/stories/{}.txt", name));
}

/// One telling of a story. Two that are `days_ago` apart share no time, key, path or commit.
class Telling {
 public:
  explicit Telling(int days_ago) {
    const std::string date = fmt::format("@{} +0000", 1'700'000'000 - days_ago);
    env_ = {{"PATH", path_with(grite_program().parent_path())},
            {"GRITE_ACTOR", "ann"},
            {"GRITE_NO_DAEMON", "0"},
            {"GRITE_CLOCK_SKEW", fmt::format("-{}d", days_ago)},
            {"GIT_COMMITTER_DATE", date},
            {"CUDA_VISIBLE_DEVICES", ""}};
  }

  Output run_line(const std::string& line) const {
    return run({.argv = {"sh", "-c", line.substr(1)}, .directory = clone_.path(), .env = env_});
  }

 private:
  Sandbox box_;
  Checkout clone_ = box_.clone("project");
  Env env_;
};

/// A result must be on standard output, and a failure on standard error.
Json answer_in(const Output& output) {
  const Json answer = Json::parse(output.exit == 0 ? output.out : output.err, nullptr, false);
  EXPECT_FALSE(answer.is_discarded()) << output;
  return answer;
}

class Story : public testing::TestWithParam<std::string> {};

TEST_P(Story, StillPrintsWhatWasRecorded) {
  const std::vector<std::string> lines = lines_in(read_file(story_file(GetParam())));
  const Telling telling(0);
  std::optional<Telling> retelling;
  if (std::getenv("RECORD_OUTPUT") != nullptr) retelling.emplace(400);

  std::string recorded;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    recorded += line + '\n';
    if (line.empty() || line[0] == '#' || line[0] == '=') continue;
    SCOPED_TRACE(line);
    const Output output = telling.run_line(line);
    const Output again = retelling ? retelling->run_line(line) : Output{};
    if (line[0] == '?' && output.exit != 0) GTEST_SKIP() << line << '\n' << output;
    if (line[0] == '%' || line[0] == '?') {
      ASSERT_THAT(output, Exits(0));
    } else if (i + 1 < lines.size() && lines[i + 1].starts_with("= ")) {
      const Json expected = Json::parse(lines[i + 1].substr(2));
      ASSERT_THAT(output, Exits(expected.at(0).get<int>()));
      EXPECT_THAT(departures(expected.at(1), answer_in(output)), IsEmpty()) << output;
    } else {
      ASSERT_TRUE(retelling) << "nothing is recorded: run this test with RECORD_OUTPUT=1";
      ASSERT_THAT(again, Exits(output.exit));
      const Json shape = common_shape(answer_in(output), answer_in(again), line[0] == '~');
      recorded += fmt::format("= [{},{}]\n", output.exit, shape.dump());
    }
  }
  if (retelling && !HasFailure()) write_file(story_file(GetParam()), recorded);
}

INSTANTIATE_TEST_SUITE_P(Output, Story, testing::ValuesIn(story_names()),
                         [](const auto& story) { return story.param; });

TEST(Stories, CoverEveryCommandAndEveryExitCode) {
  const Sandbox box;
  std::set<std::string> commands;
  for (const std::string& line : lines_in(Checkout(box.path()).human({"help", "--markdown"}).out)) {
    if (line.starts_with("### ")) commands.insert(line.substr(4));
  }
  ASSERT_TRUE(commands.contains("claim task") && commands.contains("experiment scale"));

  std::set<std::string> unrecorded = commands;
  std::set<int> exits;
  for (const std::string& name : story_names()) {
    std::string above;
    for (const std::string& line : lines_in(read_file(story_file(name)))) {
      if (line.starts_with("= ")) {
        exits.insert(Json::parse(line.substr(2)).at(0).get<int>());
        // In reverse, `release path` comes before `release`.
        const auto named = std::find_if(commands.rbegin(), commands.rend(), [&](const std::string& command) {
          return above.find(fmt::format(" grite --json {} ", command)) != std::string::npos;
        });
        if (named != commands.rend()) unrecorded.erase(*named);
      }
      above = line + ' ';
    }
  }

  EXPECT_THAT(unrecorded, IsEmpty()) << "add a line for each to a story, and record it";
  EXPECT_THAT(exits, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Shapes, AllowWhatIsAddedAndNothingElse) {
  const Json first = Json::parse(R"({"id":"a1","priority":2,"labels":["x"],"warnings":["Look"]})");
  const auto with = [&](const char* patch) {
    Json changed = first;
    changed.merge_patch(Json::parse(patch));
    return changed;
  };
  const Json shape = common_shape(first, with(R"({"id":"b2"})"), false);

  EXPECT_THAT(departures(shape, with(R"({"id":"c3","new":1,"warnings":["See","Also"]})")), IsEmpty());
  for (const char* patch : {R"({"id":null})", R"({"id":3})", R"({"priority":3})", R"({"priority":2.0})",
                            R"({"labels":["x","y"]})", R"({"labels":["y"]})", R"({"warnings":[{}]})"})
    EXPECT_EQ(departures(shape, with(patch)).size(), 1) << patch;
}

}  // namespace
}  // namespace grite::test
