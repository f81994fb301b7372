#include <fstream>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

class Redaction : public ::testing::Test {
 protected:
  static std::string event_of(const Checkout& where, std::string_view kind, const std::string& task) {
    return where.events(kind, task).back().at("event_id");
  }

  void expect_hidden(const Checkout& where, const std::string& task) const {
    for (const Args& args : std::vector<Args>{{"task", "show", task, "--json"},
                                              {"task", "list", "--state", "all"},
                                              {"log", "--json"},
                                              {"status"},
                                              {"prime"},
                                              {"doctor"},
                                              {"export"},
                                              {"export", "--format", "beads"},
                                              {"mine", "--json"}}) {
      const Output output = where.human(args);
      EXPECT_THAT(output, Exits(0));
      EXPECT_THAT(output.out + output.err, ::testing::Not(::testing::HasSubstr(secret))) << args.front();
    }
    EXPECT_EQ(where.ok({"task", "list", "--state", "all", "--search", secret}).at("tasks"), Json::array());
  }

  Sandbox box;
  std::string secret = "correct-horse-battery";
};

TEST_F(Redaction, TextIsGoneFromEveryOutputInEveryCloneAndTheClaimStands) {
  const Checkout a = box.joined_clone("a");
  const Checkout b = box.joined_clone("b");
  const std::string task = a.create("Log in with " + secret, {"--body", secret, "--label", secret});
  a.ok({"task", "comment", task, "--body", "Again: " + secret});
  a.ok({"claim", task});
  sync_all({a, b});

  const std::string comment = event_of(a, "comment", task);
  EXPECT_EQ(a.ok({"redact", event_of(a, "create", task).substr(0, 10)}).at("also_in"),
            Json::array({comment}));
  EXPECT_EQ(a.ok({"redact", comment}).at("pushed"), true);
  EXPECT_THAT(a.human({"redact", comment}).out, ::testing::HasSubstr("git still holds the text"));
  EXPECT_EQ(a.events("redact").size(), 2);

  b.ok({"sync"});
  expect_hidden(b, task);
  EXPECT_EQ(b.task(task).at("title"), "[redacted]");
  EXPECT_EQ(b.task(task).at("claim").at("actor_name"), "a");
  b.ok({"rebuild"});
  EXPECT_EQ(a.digest(), b.digest());
}

TEST_F(Redaction, AConfirmationIsHiddenWithTheEventThatItRepeats) {
  const Checkout a = box.joined_clone("a");
  const std::string task = a.create("Lexer");
  a.ok({"close", task, "--reason", secret, "--offline"});
  a.ok({"sync"});
  ASSERT_EQ(a.events("close", task).size(), 2);
  a.ok({"redact", event_of(a, "close", task)});
  expect_hidden(a, task);
  EXPECT_EQ(a.task(task).at("closed").at("reason"), "[redacted]");
}

TEST_F(Redaction, ImportingANewerRecordDoesNotBringTheTextBack) {
  const Checkout repo = box.repository();
  const auto import = [&](const char* updated, int priority) {
    const Json comment = {{"author", "x"}, {"text", secret}, {"created_at", "2025-01-01T00:00:00Z"}};
    const Json record = {{"id", "b-1"},           {"title", secret},
                         {"description", secret}, {"labels", {secret}},
                         {"priority", priority},  {"created_at", "2025-01-01T00:00:00Z"},
                         {"updated_at", updated}, {"comments", Json::array({comment})}};
    std::ofstream(repo.path() / "issues.jsonl") << record << '\n';
    return repo.ok({"import", "issues.jsonl"});
  };
  import("2025-01-02T00:00:00Z", 1);
  repo.ok({"redact", event_of(repo, "comment", "b-1")});
  EXPECT_EQ(repo.task("b-1").at("title"), secret);
  EXPECT_THAT(repo.events("create").front().dump(), ::testing::HasSubstr(R"("record":"[redacted]")"));
  repo.ok({"redact", event_of(repo, "create", "b-1")});
  EXPECT_EQ(import("2025-01-02T00:00:00Z", 1).at("warnings"), Json::array());
  import("2025-01-03T00:00:00Z", 3);
  EXPECT_EQ(repo.task("b-1").at("priority"), 3);
  expect_hidden(repo, "b-1");
}

TEST_F(Redaction, TheMinerTakesAStandInOnlyWithItsSignedRedact) {
  const Checkout repo = box.repository();
  for (const char* actor : {"a", "b"}) {
    const std::string task = repo.as(actor).create(secret);
    repo.ok({"redact", event_of(repo, "create", task)});
    repo.as("a").ok({"claim", task});
    repo.as("b").grite({"claim", task});
  }
  const std::string log = repo.human({"export", "--format", "jsonl"}).out;
  const Reply mined = repo.grite({"mine", "--log", "-"}, log);
  EXPECT_EQ(mined.data.at("findings"), repo.ok({"mine"}).at("findings"));
  EXPECT_THAT(mined.out + mined.err, ::testing::Not(::testing::HasSubstr("not signed")));

  std::string without_redacts;
  for (const std::string& line : lines_in(log)) {
    if (Json::parse(line).at("kind") != "redact") without_redacts += line + '\n';
  }
  const Reply doubted = repo.grite({"mine", "--log", "-"}, without_redacts);
  EXPECT_THAT(doubted.out + doubted.err, ::testing::HasSubstr("no signed redact names it"));
}

TEST_F(Redaction, ATasksIdListsItsEventsAndAnUnknownIdIsNotFound) {
  const Checkout repo = box.repository();
  const std::string task = repo.create("Lexer");
  EXPECT_THAT(repo.human({"redact", task}), Fails(2, event_of(repo, "create", task).substr(0, 12)));
  EXPECT_THAT(repo.human({"redact", std::string(64, '0')}), Exits(3));
}

}  // namespace
}  // namespace grite::test
