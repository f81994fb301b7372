#include "grite/host/repository.h"

#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "grite/host/git.h"
#include "tests/support/child.h"

namespace grite {
namespace {

class Discovery : public testing::Test {
 protected:
  Discovery() {
    test::git(scratch.path(), {"init", "repo"});
    test::git(main, {"commit", "--allow-empty", "-m", "first"});
  }

  test::Scratch scratch;
  test::Path main = scratch / "repo";
  Environment env = Environment::of_process();
};

TEST_F(Discovery, EveryWorktreeAndSubfolderSharesOneGriteFolder) {
  test::git(main, {"worktree", "add", "../side tree", "-b", "side"});
  test::write_file(scratch / "side tree/a/b/file", "");
  const Repository linked = discover(scratch / "side tree/a/b", env);
  EXPECT_EQ(linked.work_tree, scratch / "side tree");
  EXPECT_EQ(linked.grite_dir, main / ".git/grite");
  EXPECT_EQ(linked.worktree, "side-tree");
  EXPECT_EQ(linked.folder, "side tree");
  EXPECT_EQ(current_branch(linked, env), "side");
  EXPECT_EQ(discover(main / ".git/refs", env).work_tree, main);
  EXPECT_EQ(discover(main, env).worktree, "");
}

TEST_F(Discovery, SubmoduleIsARepositoryOfItsOwn) {
  test::git(main, {"-c", "protocol.file.allow=always", "submodule", "add", main, "sub"});
  EXPECT_EQ(discover(main / "sub", env).common_dir, main / ".git/modules/sub");
  EXPECT_EQ(discover(main / ".git/modules/sub", env).work_tree, main / "sub");
}

TEST_F(Discovery, BareRepositoryIsFoundFromItsHooks) {
  test::git(scratch.path(), {"init", "--bare", "bare.git"});
  env.set("GIT_DIR", ".");
  const Repository bare = discover(scratch / "bare.git", env);
  EXPECT_EQ(bare.git_dir, scratch / "bare.git");
  EXPECT_EQ(bare.work_tree, "");
  EXPECT_EQ(head_commit(bare, env), std::nullopt);
}

TEST_F(Discovery, GriteDirMovesTheFolder) {
  env.set("GRITE_DIR", "../elsewhere/");
  EXPECT_EQ(discover(main, env).grite_dir, scratch / "elsewhere");
}

TEST_F(Discovery, StopsAtACeiling) {
  test::write_file(main / "a/file", "");
  env.set("GIT_CEILING_DIRECTORIES", main.native());
  EXPECT_THROW(discover(main / "a", env), Error);
  EXPECT_TRUE(find_repository(main, env));
}

TEST_F(Discovery, HeadIsReadLoosePackedOrDetached) {
  const Repository repository = discover(main, env);
  const std::string head = test::git(main, {"rev-parse", "HEAD"});
  EXPECT_EQ(head_commit(repository, env), head);
  test::git(main, {"pack-refs", "--all"});
  EXPECT_EQ(head_commit(repository, env), head);
  test::git(main, {"checkout", "--detach"});
  EXPECT_EQ(head_commit(repository, env), head);
  EXPECT_EQ(current_branch(repository, env), std::nullopt);
}

}  // namespace
}  // namespace grite
