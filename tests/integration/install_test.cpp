#include <filesystem>

#include "grite/base/sanitizers.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Installed : public ::testing::Test {
 protected:
  /// Installs the current build under a DESTDIR, and then moves it.
  void SetUp() override {
    const Output install = run({.argv = {"cmake", "--install", build, "--prefix", "/opt/grite", "--strip"},
                                .env = {{"DESTDIR", box / "stage"}}});
    ASSERT_THAT(install, Exits(0)) << "this test needs a whole build";
    std::filesystem::rename(box / "stage/opt/grite", prefix);
    std::filesystem::create_directory(box / "links");
    for (const char* name : {"grite", "git-grite"})
      std::filesystem::create_symlink(prefix / "bin" / name, box / "links" / name);
  }

  /// Runs a script in the repository, with only symbolic links to grite on the PATH.
  Output shell(const std::string& script) const {
    return run({.argv = {"sh", "-ec", script},
                .directory = repo.path(),
                .env = {{"PATH", path_with(box / "links")}}});
  }

  Sandbox box;
  Path build = grite_program().parent_path().parent_path();
  Path prefix = box / "moved here";
  Checkout repo = box.repository();
};

TEST_F(Installed, ItClaimsMinesAndVerifiesFromWhereverItIsMoved) {
  const std::string task = repo.create("Fix the tail");
  repo.ok({"daemon", "stop"});
  EXPECT_THAT(shell("grite claim task --json").out, HasSubstr(task));
  EXPECT_THAT(shell("git grite mine --json").out, HasSubstr(R"("claims":1)"));
  std::filesystem::copy(source_file("kernels/corpus/forms/softmax_sequential.cu"), repo.path() / "k.cu");
  EXPECT_THAT(shell("grite kernel verify k.cu --backend cpu --cases 2 --json").out,
              HasSubstr(R"("verdict":"pass")"));

  for (const auto& built : std::filesystem::directory_iterator(build / "bin")) {
    const std::string name = built.path().filename();
    if (!name.starts_with("grite-") || name.find("test") != std::string::npos) continue;
    EXPECT_TRUE(exists(prefix / "libexec/grite" / name)) << name;
  }
  std::filesystem::remove(prefix / "libexec/grite/grite-kernel");
  EXPECT_THAT(shell("grite kernel ops"), Fails(5, "the full package"));
  EXPECT_THAT(shell("grite help").out, Not(HasSubstr("kernel verify")));
}

TEST_F(Installed, NoFileNamesTheSourceOrTheBuild) {
  if (kSanitized) GTEST_SKIP() << "sanitizers record the paths of sources";
  const std::string source = source_file("CMakeLists.txt").parent_path();
  // The docs may hold any path by chance, such as /src.
  const Output found = run({.argv = {"grep", "-rlF", "-e", source + "/", "-e", build.string() + "/",
                                     prefix / "bin", prefix / "libexec"}});
  EXPECT_THAT(found, Exits(1));
  EXPECT_EQ(std::filesystem::read_symlink(prefix / "bin/git-grite"), "grite");
}

TEST_F(Installed, GitFindsTheManPage) {
  const std::string page = read_file(prefix / "share/man/man1/grite.1");
  for (const char* command : {"claim task", "mine", "kernel verify", "repair", "experiment"})
    EXPECT_THAT(page, HasSubstr(std::string(".SS \"grite ") + command + "\""));
  EXPECT_THAT(page, Not(HasSubstr("completion candidates")));

  if (shell("man --version | grep '^man '").exit != 0) GTEST_SKIP() << "man-db is not installed";
  const Output shown = shell("unset MANPATH; PATH='" + (prefix / "bin").string() +
                             "':$PATH MANROFFOPT=-wall git grite --help");
  EXPECT_THAT(shown.out, HasSubstr("grite claim task --label cuda --ttl 30m"));
  EXPECT_EQ(shown.err, "");
}

TEST(GitGrite, ItActsAsTheWorktreeThatGitIsPointedAt) {
  Sandbox box;
  const Checkout main = box.repository();
  const Checkout side = box.worktree(main, "side");
  std::filesystem::create_directory(side.path() / "src");
  const Env env = {{"PATH", path_with(grite_program().parent_path())}};
  const std::string task = main.create("Fix the tail");

  EXPECT_THAT(run({{"git", "-C", "side/src", "grite", "claim", task}, box.path(), env}), Exits(0));
  EXPECT_EQ(main.task(task).at("claim").at("actor_id"), side.ok({"init"}).at("actor_id"));
  EXPECT_THAT(run({{"git", "grite", "claim", task}, main.path(), env}), Exits(4));
  EXPECT_THAT(run({{"git", "grite", "claim", "path", "a.c"}, side.path() / "src", env}), Exits(0));
  EXPECT_THAT(main.grite({"claim", "path", "src/a.c"}), Exits(4));
}

}  // namespace
}  // namespace grite::test
