#include <fstream>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

class SecretRefusal : public ::testing::Test {
 protected:
  void expect_refused(const Args& args, const std::string& field, const std::string& input = {}) const {
    const Output output = repo.human(args, input);
    EXPECT_THAT(output, Fails(2, field + " holds what looks like a GitHub token"));
    EXPECT_THAT(output.out + output.err, ::testing::Not(::testing::HasSubstr(token)));
  }

  Sandbox box;
  Checkout repo = box.repository();
  std::string token = "ghp_" + std::string(18, 'a') + std::string(18, '7');
};

TEST_F(SecretRefusal, EveryKindOfWriteIsRefusedAndLeavesNoEvent) {
  const std::string task = repo.create("Lexer");
  repo.ok({"claim", task});
  const Json before = repo.ok({"log"}).at("events");
  expect_refused({"task", "create", "--title", "Use " + token}, "`title`");
  expect_refused({"task", "create", "--title", "T", "--body-file", "-"}, "`body`", token);
  expect_refused({"task", "create", "--title", "T", "--path", token}, "`paths`");
  expect_refused({"task", "update", task, "--check-arg", token}, "`check_arg`");
  expect_refused({"task", "comment", task, "--body", token}, "`body`");
  expect_refused({"task", "label", "add", task, "--label", token}, "`labels`");
  expect_refused({"task", "attempt", task, "--result", "failed", "--summary", "S", "--after", token},
                 "`after`");
  expect_refused({"release", task, "--note", token}, "`note`");
  expect_refused({"submit", task, "--url", "https://example.com/?t=" + token}, "`url`");
  expect_refused({"close", task, "--reason", token}, "`reason`");
  expect_refused({"close", task, "--next", "--label", token}, "`labels`");
  expect_refused({"claim", "task", "--label", token, "--wait", "1s"}, "`labels`");
  expect_refused({"claim", "path", token, "--wait", "1s"}, "`paths`");
  EXPECT_EQ(repo.ok({"log"}).at("events"), before);
}

TEST_F(SecretRefusal, ACloseIsRefusedBeforeItsCheckRunsWhoseOutputIsMasked) {
  repo.git({"config", "check.leak.command", "touch ran; echo \"$1\""});
  const std::string task = repo.create("Lexer", {"--check", "leak", "--check-arg", token, "--allow-secret"});
  expect_refused({"close", task, "--reason", token}, "`reason`");
  EXPECT_FALSE(exists(repo.path() / "ran"));
  EXPECT_THAT(repo.ok({"close", task}).at("verification").at("output").get<std::string>(),
              ::testing::StartsWith("[masked]"));
  EXPECT_TRUE(exists(repo.path() / "ran"));
}

TEST_F(SecretRefusal, AnImportNamesTheLineAndHeedsBothFlags) {
  std::ofstream(repo.path() / "issues.jsonl")
      << Json{{"id", "b-1"}, {"title", "Clean"}} << '\n'
      << Json{{"id", "b-2"}, {"title", "T"}, {"notes", token}} << '\n';
  expect_refused({"import", "issues.jsonl"}, "line 2: the record");
  EXPECT_EQ(repo.ok({"import", "issues.jsonl", "--skip-invalid"}).at("skipped"), Json::array({2}));
  EXPECT_EQ(repo.ok({"--allow-secret", "import", "issues.jsonl"}).at("created"), 1);
}

}  // namespace
}  // namespace grite::test
