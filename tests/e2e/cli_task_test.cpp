#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CliTask : public ::testing::Test {
 protected:
  Args titles(Args flags = {}) const {
    flags.insert(flags.begin(), {"task", "list"});
    const Json data = repo.ok(flags);
    Args found;
    for (const Json& task : data["tasks"]) found.push_back(task["title"]);
    return found;
  }

  Sandbox box;
  const Checkout repo = box.repository().as("ann");
};

TEST_F(CliTask, CreateKeepsEveryField) {
  const std::string parent = repo.create("Parent");
  const std::string blocker = repo.create("Blocker");
  const Json task = repo.task(repo.create(
      "--odd title", {"--body", "-b\nline", "--label", "x", "--label", "y", "--priority", "0", "--parent",
                      parent.substr(0, 8), "--blocked-by", blocker, "--check", "unit", "--check-arg", "-k"}));
  const Json expected = {{"title", "--odd title"}, {"body", "-b\nline"}, {"labels", Args{"x", "y"}},
                         {"priority", 0},          {"parent", parent},   {"blocked_by", Args{blocker}},
                         {"check", "unit"},        {"check_arg", "-k"},  {"state", "open"},
                         {"status", "blocked"},    {"ready", false},     {"claim", nullptr},
                         {"submitted", nullptr},   {"comment_count", 0}};
  for (const auto& [name, value] : expected.items()) EXPECT_EQ(task[name], value) << name;
  EXPECT_EQ(task["author"]["actor_name"], "ann");
}

TEST_F(CliTask, ListFiltersAndPutsTheUrgentFirst) {
  repo.create("Slow kernel", {"--priority", "3", "--label", "cuda"});
  const std::string urgent = repo.create("Urgent", {"--priority", "0"});
  repo.create("Waiting", {"--blocked-by", urgent});
  repo.ok({"close", repo.create("Done")});
  EXPECT_THAT(titles(), ElementsAre("Urgent", "Waiting", "Slow kernel"));
  EXPECT_THAT(titles({"--ready"}), ElementsAre("Urgent", "Slow kernel"));
  EXPECT_THAT(titles({"--state", "closed"}), ElementsAre("Done"));
  EXPECT_THAT(titles({"--label", "cuda"}), ElementsAre("Slow kernel"));
  EXPECT_THAT(titles({"--search", "KERNEL"}), ElementsAre("Slow kernel"));
  EXPECT_THAT(titles({"--limit", "1"}), ElementsAre("Urgent"));
  EXPECT_EQ(titles({"--state", "all"}).size(), 4U);
}

TEST_F(CliTask, TheShortIdOfTheListNamesItsTask) {
  const std::string task = repo.create("Only");
  const std::string row = repo.human({"task", "list"}).out;
  EXPECT_EQ(row, task.substr(0, 8) + "  P2  ready  Only\n");
  EXPECT_EQ(repo.task(row.substr(0, 8))["id"], task);
}

TEST_F(CliTask, UpdateChangesOnlyWhatIsGiven) {
  const std::string task =
      repo.create("Old", {"--body", "Text", "--priority", "1", "--parent", repo.create("Parent")});
  const Json updated = repo.ok({"task", "update", task, "--title", "New", "--body=", "--parent", ""})["task"];
  EXPECT_EQ(updated["title"], "New");
  EXPECT_EQ(updated["body"], "");
  EXPECT_EQ(updated["parent"], nullptr);
  EXPECT_EQ(updated["priority"], 1);
  EXPECT_EQ(repo.ok({"task", "update", task, "--title", "New"})["changed"], false);
  EXPECT_THAT(repo.grite({"task", "update", task}), Fails(2, "nothing to change"));
}

TEST_F(CliTask, SetsGrowAndShrink) {
  const std::string task = repo.create("Task");
  const std::string other = repo.create("Other");
  for (const auto& [set, flag, member] : {std::tuple{"label", "--label", "labels"},
                                          {"assign", "--user", "assignees"},
                                          {"dep", "--blocked-by", "blocked_by"}}) {
    EXPECT_THAT(repo.ok({"task", set, "add", task, flag, other})["task"][member].get<Args>(),
                ElementsAre(other));
    EXPECT_EQ(repo.ok({"task", set, "remove", task, flag, other})["task"][member], Json::array());
  }
}

TEST_F(CliTask, DeferringAParentHoldsBackItsChildren) {
  const std::string parent = repo.create("Parent");
  repo.create("Child", {"--parent", parent});
  EXPECT_EQ(repo.ok({"task", "defer", parent})["task"]["deferred"], true);
  EXPECT_THAT(titles({"--ready"}), ElementsAre());
  repo.ok({"task", "undefer", parent});
  EXPECT_THAT(titles({"--ready"}), ElementsAre("Child"));
}

TEST_F(CliTask, ShowGivesCommentsRelativesAndEvents) {
  const std::string task = repo.create("Middle");
  repo.create("Child", {"--parent", task});
  repo.create("Later", {"--blocked-by", task});
  repo.as("bob").ok({"task", "comment", task, "--body", "Found it"});
  const Json shown = repo.ok({"task", "show", task});
  EXPECT_EQ(shown["children"].at(0)["title"], "Child");
  EXPECT_EQ(shown["dependents"].at(0)["title"], "Later");
  EXPECT_EQ(shown["comments"].at(0)["author"], "bob");
  EXPECT_EQ(shown["events"].at(1)["data"]["body"], "Found it");
  EXPECT_THAT(repo.human({"task", "show", task}).out,
              AllOf(HasSubstr("Child"), HasSubstr("Later"), HasSubstr("Found it")));
}

TEST_F(CliTask, ACycleIsRefusedAndChangesNothing) {
  const std::string first = repo.create("First");
  const std::string second = repo.create("Second", {"--blocked-by", first});
  const std::string child = repo.create("Child", {"--parent", first});
  const Json before = repo.ok({"log"});
  EXPECT_THAT(repo.grite({"task", "dep", "add", first, "--blocked-by", second}), Fails(2, "cycle"));
  EXPECT_THAT(repo.grite({"task", "dep", "add", first, "--blocked-by", first}), Exits(2));
  EXPECT_THAT(repo.grite({"task", "update", first, "--parent", child}), Fails(2, "cycle"));
  EXPECT_EQ(repo.ok({"log"}), before);
}

TEST_F(CliTask, OnlyAFinishedTaskCanBeReopened) {
  const std::string task = repo.create("Task");
  EXPECT_THAT(repo.grite({"task", "reopen", task}), Fails(4, "already open"));
  repo.ok({"close", task});
  EXPECT_EQ(repo.ok({"task", "reopen", task})["task"]["ready"], true);
}

}  // namespace
}  // namespace grite::test
