#include "tests/e2e/story.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::vector<std::string> watched(const std::string& lines, const char* member) {
  std::vector<std::string> values;
  for (const std::string& line : lines_in(lines))
    values.push_back(Json::parse(line).at(Json::json_pointer(member)));
  return values;
}

void await_lines(const Child& watcher, std::ptrdiff_t count) {
  wait_until("the events are shown", [&] { return std::ranges::count(watcher.out(), '\n') >= count; });
}

class Watching : public testing::Test {
 protected:
  void comment(const std::string& on, const std::string& body) {
    repo.ok({"task", "comment", on, "--body", body});
  }

  Sandbox box;
  Checkout repo = box.repository().as("agent");
  std::string task = repo.create("Fix the parser");
  std::string first = repo.events("create").at(0).at("event_id");
};

TEST_F(Watching, EachEventIsShownAsItHappensAndResumingMissesNone) {
  Child watcher = repo.start({"watch", "--from", first, "--limit", "2"});
  comment(task, "1");
  await_lines(watcher, 1);
  for (const char* body : {"2", "3", "4"}) comment(task, body);
  const Output shown = watcher.wait();

  const std::string last = watched(shown.out, "/event_id").back();
  const Output rest =
      repo.human({"watch", "--from", last.substr(0, 12), "--limit", "2", "--format", "jsonl"});

  EXPECT_THAT(watched(shown.out + rest.out, "/data/body"), ElementsAre("1", "2", "3", "4"));
}

TEST_F(Watching, WithoutAStartItShowsOnlyWhatIsNew) {
  Child watcher = repo.start({"watch", "--limit", "1"});
  wait_until("it has seen one", [&] {
    comment(task, "again");
    return !watcher.running();
  });

  EXPECT_THAT(watched(watcher.wait().out, "/kind"), ElementsAre("comment"));
}

TEST_F(Watching, FiltersChooseEventsAndPeopleGetTheLogsRows) {
  comment(repo.create("Another"), "other task");
  repo.as("stranger").ok({"task", "comment", task, "--body", "other actor"});
  repo.ok({"claim", task});
  comment(task, "this one");

  const Output shown =
      repo.human({"watch", task, "--from", first, "--by", "agent", "--kind", "comment", "--limit", "1"});

  EXPECT_THAT(shown.out, ContainsRegex("agent +comment +" + task.substr(0, 8) + " +this one\n$"));
}

TEST_F(Watching, ARebuiltViewCausesNoGapAndNoRepeat) {
  const std::string second = repo.create("Another");
  const Child watcher = repo.start({"watch", "--from", first, "--kind", "comment"});
  comment(second, "1");
  comment(task, "2");
  await_lines(watcher, 2);
  repo.ok({"rebuild"});
  comment(task, "3");
  repo.ok({"rebuild"});
  comment(second, "4");

  await_lines(watcher, 4);
  EXPECT_THAT(watched(watcher.out(), "/data/body"), UnorderedElementsAre("1", "2", "3", "4"));
}

TEST_F(Watching, ItEndsQuietlyWhenItsReaderGoes) {
  comment(task, "1");
  const std::string pipeline = R"({ "$0" watch --from $1; echo "exit $?" >&2; } | head -1)";

  EXPECT_EQ(run({{"sh", "-c", pipeline, grite_program(), first}, repo.path()}).err, "exit 0\n");
}

TEST_F(Watching, AnUnknownEventOrKindIsRefused) {
  EXPECT_THAT(repo.grite({"watch", "--from", std::string(64, '0')}), Fails(Exit::not_found, "no event"));
  EXPECT_THAT(repo.grite({"watch", "--kind", "claims"}), Fails(Exit::bad_input, "one of create"));
}

using WatchingAcrossClones = TwoClones;

TEST_F(WatchingAcrossClones, AnotherClonesEventsArrive) {
  Child watcher =
      alice.start({"watch", "--from", alice.events("create").at(0).at("event_id"), "--limit", "1"});

  bob.ok({"claim", task});

  EXPECT_THAT(watched(watcher.wait().out, "/actor_name"), ElementsAre("bob"));
}

}  // namespace
}  // namespace grite::test
