#include <filesystem>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class Guarding : public ::testing::Test {
 protected:
  Guarding() {
    repo.commit("src/a.c", "a\n");
    repo.commit("free.c", "free\n");
    write_script(repo.path() / ".git/hooks/pre-commit", "exec '" + grite_program().string() + "' guard");
  }

  static Output git_in(const Checkout& where, Args args) {
    args.insert(args.begin(), "git");
    return run({.argv = std::move(args), .directory = where.path()});
  }
  Output call_tool(const std::string& agent, const std::string& tool, const Json& input) const {
    const Json call = {{"cwd", (repo.path() / "src").string()}, {"tool_name", tool}, {"tool_input", input}};
    return repo.human({"guard", "--hook", agent}, call.dump());
  }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  Checkout ann = repo.as("ann");
};

TEST_F(Guarding, RefusalNamesTheHolderAndTaskAndIsLogged) {
  const std::string task = ann.create("Rewrite the lexer", {"--path", "src"});
  ann.ok({"claim", task});
  const Reply reply = repo.grite({"guard", "free.c", "src/a.c", "src/new.c"});
  ASSERT_THAT(reply, Exits(4));
  EXPECT_THAT(reply.error.at("message").get<std::string>(),
              HasSubstr("\"Rewrite the lexer\", which is held by ann for another"));
  const Json& details = reply.error.at("details");
  EXPECT_EQ(details.at("holder").at("actor_name"), "ann");
  EXPECT_EQ(details.at("task"), task);
  EXPECT_EQ(details.at("paths"), Json::array({"src/a.c", "src/new.c"}));

  repo.ok({"rebuild"});
  const std::vector<Json> collisions = repo.events("collision");
  ASSERT_THAT(collisions, SizeIs(1));
  EXPECT_EQ(collisions[0].at("data").at("action"), "edit");
  EXPECT_EQ(collisions[0].at("subject"), "path:src/a.c");
}

TEST_F(Guarding, OwnExpiredFreeAndOutsidePathsPass) {
  ann.ok({"claim", "path", "src"});
  EXPECT_THAT(ann.grite({"guard", "src/a.c"}), Exits(0));
  EXPECT_THAT(repo.as("ann-editor").with("GRITE_WORKS_FOR", "ann").grite({"guard", "src/a.c"}), Exits(0));
  EXPECT_THAT(repo.with("GRITE_CLOCK_SKEW", "3h").grite({"guard", "src/a.c"}), Exits(0));
  EXPECT_THAT(repo.grite({"guard", "free.c", "src2/a.c", "*", "../src/a.c"}), Exits(0));
  EXPECT_THAT(repo.events("collision"), IsEmpty());
}

TEST_F(Guarding, LinksFoldersAndOtherWorktreesLeadToTheHeldPath) {
  const Checkout other = box.worktree(repo, "repo/nested");
  ann.ok({"claim", "path", "src/*.c"});
  std::filesystem::create_symlink(repo.path() / "src/missing.c", box / "link");
  std::filesystem::create_symlink("src", repo.path() / "alias");
  for (const Path& path : {box / "link", Path("alias/a.c"), Path("src"), other.path() / "src/a.c"})
    EXPECT_THAT(repo.grite({"guard", path}), Exits(4)) << path;
}

TEST_F(Guarding, EveryWayToCommitAHeldPathIsRefused) {
  ann.ok({"claim", "path", "src"});
  write_file(repo.path() / "src/a.c", "changed\n");
  EXPECT_THAT(git_in(repo, {"commit", "-am", "All"}), Fails(1, "held by ann"));
  EXPECT_THAT(git_in(repo, {"commit", "-m", "Part", "src/a.c"}), Fails(1, "held by ann"));
  repo.git({"add", "src/a.c"});
  write_file(repo.path() / "free.c", "changed\n");
  EXPECT_THAT(git_in(repo, {"commit", "-m", "Only what is free", "free.c"}), Exits(0));

  for (const Args& change :
       {Args{"mv", "src/a.c", "b.c"}, Args{"mv", "free.c", "src/\"odd\n\xff [1].c"}, Args{"rm", "src/a.c"}}) {
    repo.git({"reset", "--hard"});
    repo.git(change);
    EXPECT_THAT(git_in(repo, {"commit", "-m", "Move"}), Fails(1, "held by ann")) << change[1];
  }
  repo.ok({"rebuild"});
  EXPECT_THAT(repo.events("collision"), SizeIs(5));
  repo.git({"reset", "--hard"});
  repo.git({"checkout", "--orphan", "first"});
  EXPECT_THAT(git_in(repo, {"commit", "-m", "First"}), Fails(1, "held by ann"));
}

TEST_F(Guarding, MergeIsJudgedOnlyByWhatDiffersFromBothParents) {
  repo.git({"switch", "-c", "side"});
  repo.commit("src/a.c", "side\n");
  repo.git({"switch", "main"});
  ann.ok({"claim", "path", "src"});
  repo.git({"merge", "--no-ff", "--no-commit", "side"});
  write_file(repo.path() / "src/a.c", "neither\n");
  EXPECT_THAT(git_in(repo, {"commit", "-am", "Merge"}), Fails(1, "held by ann"));
  EXPECT_THAT(git_in(repo, {"commit", "-m", "Merge"}), Exits(0));
}

TEST_F(Guarding, RepositoryWithoutALogIsLeftAlone) {
  write_file(repo.path() / "src/a.c", "changed\n");
  const Output commit = git_in(repo, {"commit", "-qam", "Change"});
  EXPECT_THAT(commit, Exits(0));
  EXPECT_EQ(commit.err, "");
  EXPECT_FALSE(std::filesystem::exists(repo.grite_dir()));
}

TEST_F(Guarding, AgentHooksBlockWithTwoAndOnlyForAHeldPath) {
  ann.ok({"claim", "path", "src"});
  EXPECT_THAT(call_tool("claude", "Edit", {{"file_path", (repo.path() / "src/a.c").string()}}),
              Fails(2, "held by ann"));
  EXPECT_THAT(call_tool("claude", "NotebookEdit", {{"notebook_path", "a.ipynb"}}), Fails(2, "held by ann"));
  const std::string patch = "*** Begin Patch\n*** Update File: ../free.c\n";
  EXPECT_THAT(call_tool("codex", "apply_patch", {{"command", patch + "*** Move to: b.c\n"}}),
              Fails(2, "src/b.c"));
  const Output passed = call_tool("codex", "apply_patch", {{"command", patch + "+*** Add File: b.c\n"}});
  EXPECT_THAT(passed, Exits(0));
  EXPECT_EQ(passed.out + passed.err, "");
  EXPECT_THAT(repo.human({"guard", "--hook", "claude"}, "{"), Fails(1, "not a JSON object"));
}

TEST(GuardingClones, FetchesWhatItCanAndGoesOnWithoutTheRemote) {
  Sandbox box;
  const Checkout ann = box.joined_clone("ann");
  const Checkout bob = box.clone("bob");
  ann.ok({"claim", "path", "src", "docs"});
  EXPECT_THAT(bob.grite({"guard", "docs/a.md"}), Exits(4));
  ann.ok({"release", "path", "docs"});
  EXPECT_THAT(bob.grite({"guard", "docs/a.md"}), Exits(0));

  std::filesystem::rename(box.remote(), box / "gone");
  const Checkout later = bob.with("GRITE_CLOCK_SKEW", "5m");
  EXPECT_THAT(later.human({"guard", "docs/a.md"}), Fails(0, "could not be reached"));
  EXPECT_THAT(later.human({"guard", "src/a.c"}), Fails(4, "held by ann"));
  const Output hook = later.human({"guard", "--hook", "claude"}, R"({"tool_input":{"file_path":"a"}})");
  EXPECT_THAT(Json::parse(hook.out).at("systemMessage").get<std::string>(), HasSubstr("as they stood 5m"));
}

}  // namespace
}  // namespace grite::test
