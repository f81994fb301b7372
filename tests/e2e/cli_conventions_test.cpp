#include <set>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(CliConventions, HelpAndVersionNeedNoRepository) {
  const Sandbox box;
  const Checkout nowhere(box.path());
  EXPECT_THAT(nowhere.human({"--version"}).out, ::testing::StartsWith("grite "));
  EXPECT_THAT(nowhere.human({"--help"}).out, HasSubstr("claim task"));
  EXPECT_THAT(nowhere.human({"close", "--help"}).out, AllOf(HasSubstr("--reason"), HasSubstr("Examples:")));
  EXPECT_THAT(nowhere.human({"task", "-h"}).out, HasSubstr("task dep add"));
  EXPECT_THAT(nowhere.grite({"status"}), Fails(5, "environment_error"));
}

TEST(CliConventions, AParseErrorIsAnEnvelopeOnStandardError) {
  const Sandbox box;
  const Output said = Checkout(box.path()).human({"task", "creat", "--json"});
  EXPECT_THAT(said, Exits(2));
  EXPECT_EQ(said.out, "");
  const Json envelope = Json::parse(said.err);
  EXPECT_EQ(envelope["schema_version"], 1);
  EXPECT_EQ(envelope["ok"], false);
  EXPECT_EQ(envelope["error"]["code"], "invalid_args");
  EXPECT_THAT(envelope["error"]["hint"].get<std::string>(), HasSubstr("task create"));
}

TEST(CliConventions, TheActorIsTheFlagElseTheVariableElseTheWorktree) {
  Sandbox box;
  const Checkout repo = box.repository();
  const Checkout linked = box.worktree(repo, "linked");
  EXPECT_EQ(repo.ok({"init"})["actor_id"], repo.ok({"init"})["actor_id"]);
  EXPECT_NE(repo.ok({"init"})["actor_id"], linked.ok({"init"})["actor_id"]);
  EXPECT_EQ(repo.as("ann").ok({"init"})["actor_id"], linked.as("ann").ok({"init"})["actor_id"]);
  EXPECT_EQ(repo.as("ann").ok({"init", "--actor", "bob"})["actor_name"], "bob");
}

TEST(CliConventions, DashCChangesDirectoryAsInGit) {
  Sandbox box;
  const Checkout repo = box.repository();
  write_file(repo.path() / "src/a.c", "");
  const Checkout outside(box.path());
  const Json task = outside.ok({"-C", "repo", "task", "create", "--title", "T", "--path", "*.c", "--path",
                                "../docs/", "-C", "src"})["task"];
  EXPECT_THAT(task["paths"].get<Args>(), ::testing::UnorderedElementsAre("src/*.c", "docs"));
  EXPECT_THAT(repo.grite({"task", "create", "--title", "T", "--path", "../x"}),
              Fails(2, "outside the repository"));
  EXPECT_THAT(outside.grite({"-C", "missing", "status"}), Fails(5, "missing"));
}

TEST(CliConventions, ABadIdChangesNothing) {
  Sandbox box;
  const Checkout repo = box.repository();
  const std::string task = repo.create("Real");
  const Json before = repo.ok({"log"});
  for (const Args& args : std::vector<Args>{{"task", "show", "nope"},
                                            {"claim", "nope"},
                                            {"close", "nope"},
                                            {"release", task, "nope"},
                                            {"log", "nope"},
                                            {"task", "create", "--title", "T", "--parent", "nope"},
                                            {"task", "dep", "add", task, "--blocked-by", "nope"}}) {
    EXPECT_THAT(repo.grite(args), AllOf(Fails(3, "not_found"), Fails(3, "nope")));
  }
  EXPECT_THAT(repo.human({"claim", "nope"}), AllOf(Fails(3, "error: "), Fails(3, "hint: ")));
  EXPECT_EQ(repo.ok({"log"}), before);
}

TEST(CliConventions, AnAmbiguousPrefixChangesNothing) {
  Sandbox box;
  const Checkout repo = box.repository();
  std::set<std::string> prefixes;
  std::string shared;
  do {
    shared = repo.create("Twin").substr(0, 1);
  } while (prefixes.insert(shared).second);
  const Json before = repo.ok({"log"});
  EXPECT_THAT(repo.grite({"close", shared}), Fails(2, "ambiguous"));
  EXPECT_EQ(repo.ok({"log"}), before);
}

TEST(CliConventions, TaskTextCannotDriveTheTerminal) {
  Sandbox box;
  const Checkout repo = box.repository();
  const std::string text = "safe\x1b[2J\xc2\x9b\xe2\x80\xaeword\xe2\x80\xac";
  const std::string task = repo.create("Title", {"--body", text});
  repo.ok({"task", "comment", task, "--body", text});
  EXPECT_EQ(repo.task(task)["body"], text);
  for (const Args& args : std::vector<Args>{{"task", "show", task}, {"log"}, {"claim", task}, {text}}) {
    const Output said = repo.human(args);
    EXPECT_THAT(said.out + said.err, AllOf(HasSubstr("safeword"), Not(HasSubstr("\x1b"))));
  }
}

}  // namespace
}  // namespace grite::test
