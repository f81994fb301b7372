#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/reliability/repositories/agreement.h"
#include "tests/support/environment.h"

namespace grite::test {
namespace {

namespace fs = std::filesystem;

/// Sets a variable for this process and its children, for as long as it lives.
class ProcessVariable {
 public:
  ProcessVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ProcessVariable(const ProcessVariable&) = delete;
  ProcessVariable& operator=(const ProcessVariable&) = delete;
  ~ProcessVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

/// A task's whole life in `repo`, with `other` as the rival. A bare repository has no files to check.
void expect_whole_round(const Checkout& repo, const Checkout& other) {
  const bool is_bare = repo.git({"rev-parse", "--is-bare-repository"}) == "true";
  const Checkout checked = repo.with("GIT_CONFIG_PARAMETERS", "'check.unit.command=test -e .git'");
  const std::string task = repo.create("Fix the parser", is_bare ? Args{} : Args{"--check", "unit"});
  repo.ok({"sync"});
  expect_one_holder(checked, other, task);
  if (!is_bare) {
    EXPECT_NE(other.events("verification", task).at(0).at("data").value("tree", ""), "");
  }
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

class Repositories : public testing::Test {
 protected:
  Checkout clone_with(const std::string& name, Args flags) {
    flags.insert(flags.begin(), {"clone", "-q", "file://" + box.remote().string(), name});
    git(box.path(), flags);
    return Checkout(box / name);
  }

  Checkout init_with(const std::string& name, const std::string& flag) {
    git(box.path(), {"init", "-q", flag, name});
    return Checkout(box / name);
  }

  Sandbox box;
};

TEST_F(Repositories, BareShallowPartialAndNestedOnesDoTheWholeRound) {
  const Checkout other = box.joined_clone("other");
  other.commit("second.txt", "So that a depth of 1 leaves something out.\n");
  other.git({"push", "-q"});
  git(box.remote(), {"config", "uploadpack.allowFilter", "true"});
  const Checkout outer = box.repository("outer");
  outer.git({"-c", "protocol.file.allow=always", "submodule", "add", "-q", box.remote(), "inner"});

  for (const Checkout& repo :
       {clone_with("bare", {"--bare"}), clone_with("shallow", {"--depth=1"}),
        clone_with("partial", {"--filter=tree:0", "--sparse"}), Checkout(outer.path() / "inner"),
        box.clone("a 'b': " + std::string(200, 'c'))}) {
    SCOPED_TRACE(repo.path());
    expect_whole_round(repo, other);
  }
  EXPECT_FALSE(fs::exists(outer.grite_dir()));
}

TEST_F(Repositories, OneWithNoCommitsDoesTheWholeRound) {
  git(box.path(), {"init", "-q", "--bare", "remote.git"});

  expect_whole_round(box.clone("first"), box.clone("second"));
}

TEST_F(Repositories, Sha256OneKeepsItsLogOnASha1Remote) {
  const Checkout repo = init_with("repo", "--object-format=sha256");
  repo.commit("README.md", "A project.\n");
  git(box.path(), {"clone", "-q", "--bare", "repo", "sha256.git"});
  repo.git({"remote", "add", "origin", box / "sha256.git"});
  EXPECT_THAT(repo.grite({"sync"}), Fails(Exit::environment, "grite.remote"));

  repo.git({"config", "grite.remote", box.remote()});

  expect_whole_round(repo, box.clone("other"));
}

TEST_F(Repositories, ReftableServesAsHostAndAsRemoteWhateverTheUsersDefaults) {
  const char* newer = std::getenv("NEWER_GIT");
  const std::string folder = newer != nullptr ? Path(newer).parent_path().string() + ":" : "";
  const ProcessVariable path("PATH", folder + std::getenv("PATH"));
  if (run({.argv = {"git", "init", "-q", "--ref-format=reftable", box / "trial"}}).exit != 0)
    GTEST_SKIP() << "this git has no reftable; NEWER_GIT may name one that is 2.45 or later";
  const ProcessVariable ref_format("GIT_DEFAULT_REF_FORMAT", "reftable");
  const Checkout repo = box.clone("repo");
  const Checkout other = box.clone("other");
  ASSERT_TRUE(fs::exists(box.remote() / "reftable") && fs::exists(repo.path() / ".git/reftable"));
  write_file(
      box / "defaults",
      "[include]\npath = ~/.gitconfig\n[init]\ndefaultRefFormat = reftable\ndefaultObjectFormat = sha256\n");
  const ProcessVariable defaults("GIT_CONFIG_GLOBAL", box / "defaults");
  const ProcessVariable hash("GIT_DEFAULT_HASH", "sha256");

  expect_whole_round(box.worktree(repo, "work"), other);

  EXPECT_EQ(other.events("claim").at(0).at("data").at("branch"), "work");
  git(box.remote(), {"remote", "remove", "origin"});
  expect_whole_round(Checkout(box.remote()), other);
}

TEST_F(Repositories, BareCloneAndOlderBranchUseTheGatesThatTheDefaultBranchNames) {
  const Checkout other = box.clone("other");
  const Checkout behind = box.clone("behind");
  behind.ok({"status"});
  other.commit(".griteconfig", "[grite]\n  refPrefix = refs/tasks\n");
  other.git({"push", "-q"});
  behind.git({"fetch", "-q"});

  expect_whole_round(behind, other);
  expect_whole_round(clone_with("bare", {"--bare"}), other);

  EXPECT_EQ(git(box.remote(), {"for-each-ref", "refs/grite"}), "");
}

TEST_F(Repositories, OneThatOthersClonedSharesTheLogThatTheyKeepInIt) {
  const Checkout origin = box.repository("origin");
  const std::string task = origin.create("Made before anyone cloned");
  git(box.path(), {"clone", "-q", "origin", "agent"});
  const Checkout agent(box / "agent");
  agent.ok({"sync"});
  origin.ok({"sync"});

  expect_one_holder(agent, origin, task);
}

TEST_F(Repositories, ReadOnlyOneNamesGriteDirAndWorksWithIt) {
  const Checkout repo = box.clone("repo");
  const auto confined = [&](const Args& args, Env env) {
    Args argv = {grite_program()};
    if (geteuid() == 0) argv.insert(argv.begin(), {"setpriv", "--bounding-set=-dac_override"});
    argv.insert(argv.end(), args.begin(), args.end());
    return run({.argv = argv, .directory = repo.path(), .env = std::move(env)});
  };
  if (confined({"--version"}, {}).exit != 0) GTEST_SKIP() << "root cannot give up its right to write here";
  const Checkout other = box.joined_clone("other");
  const std::string task = other.create("Fix the parser", {"--check", "unit"});
  other.ok({"sync"});
  repo.git({"config", "check.unit.command", "true"});
  run({.argv = {"chmod", "-R", "a-w", repo.path() / ".git"}});

  EXPECT_THAT(confined({"claim", task}, {}), Fails(Exit::environment, "GRITE_DIR"));
  for (const Args& args : {Args{"claim", task}, Args{"close", task}, Args{"doctor"}})
    EXPECT_THAT(confined(args, {{"GRITE_DIR", box / "elsewhere"}}), Exits(Exit::ok));

  EXPECT_THAT(other.grite({"claim", task}), Exits(Exit::conflict));
  run({.argv = {"chmod", "-R", "u+w", repo.path() / ".git"}});
}

TEST_F(Repositories, HooksOfACloneAndOfItsServerWorkOnTheOneLog) {
  const Checkout repo = box.joined_clone("repo");
  git(box.remote(), {"remote", "remove", "origin"});
  const std::vector<Path> hooks = {repo.path() / ".git/hooks/pre-commit",
                                   repo.path() / ".git/hooks/post-checkout",
                                   repo.path() / ".git/hooks/pre-push", box.remote() / "hooks/pre-receive",
                                   box.remote() / "hooks/post-receive"};
  std::vector<std::string> tasks;
  tasks.reserve(hooks.size());
  for (const Path& hook : hooks) tasks.push_back(repo.create(hook.filename()));
  repo.ok({"sync"});
  for (std::size_t i = 0; i < hooks.size(); ++i) {
    // The server's hooks also hear of the clones' claims.
    const char* filter = hooks[i].string().ends_with("receive") ? "grep -q refs/heads/ || exit 0" : "";
    write_script(hooks[i], fmt::format("{0}\n'{1}' claim {2} && '{1}' close {2}", filter,
                                       grite_program().string(), tasks[i]));
  }

  repo.commit("work.txt", "Work.\n");
  box.worktree(repo, "work");
  repo.git({"push", "-q"});

  repo.ok({"sync"});
  EXPECT_THAT(repo.ok({"task", "list"}).at("tasks"), testing::IsEmpty());
  EXPECT_THAT(Checkout(box.remote()).grite({"doctor"}), Exits(Exit::ok));
  EXPECT_EQ(git(box.remote(), {"fsck", "--no-dangling"}), "");
}

TEST_F(Repositories, CleaningAndRemovingAWorktreeLoseNothing) {
  const Checkout repo = box.repository();
  const Checkout work = box.worktree(repo, "work");
  work.ok({"claim", work.create("Fix the parser")});
  const std::string digest = work.digest();

  repo.git({"worktree", "remove", "--force", work.path()});
  repo.git({"clean", "-xffd"});
  repo.git({"gc", "-q", "--prune=now"});

  EXPECT_EQ(repo.ok({"rebuild"}).at("digest"), digest);
}

TEST_F(Repositories, CopyAndMoveWhileTheDaemonRunsLeaveTwoClonesWithADaemonEach) {
  const Checkout repo = box.joined_clone("repo").with("GRITE_NO_DAEMON", "0");
  const std::string task = repo.create("Not sent yet");
  const pid_t original = daemon_in(repo.grite_dir());
  ASSERT_NE(original, 0);

  // Like Python's shutil.copytree, this fails at a socket.
  fs::copy(repo.path(), box / "copy", fs::copy_options::recursive);

  const Checkout copy = Checkout(box / "copy").with("GRITE_NO_DAEMON", "0");
  EXPECT_FALSE(copy.ok({"daemon", "stop"}).at("stopped").get<bool>());
  const std::string later = copy.create("Only in the copy");
  EXPECT_THAT(daemon_in(copy.grite_dir()), testing::Not(testing::AnyOf(0, original)));
  EXPECT_THAT(repo.grite({"task", "show", later}), Exits(Exit::not_found));
  EXPECT_EQ(daemon_in(repo.grite_dir()), original);

  fs::rename(repo.path(), box / "moved");
  expect_one_holder(Checkout(box / "moved").with("GRITE_NO_DAEMON", "0"), copy, task);
  EXPECT_FALSE(fs::exists(repo.path()));
}

TEST_F(Repositories, AnotherContainerWorksBesideTheDaemonAndCanStopIt) {
  const Checkout repo = box.repository().with("GRITE_NO_DAEMON", "0");
  const auto contained = [&](Args args) {
    args.insert(args.begin(), {"unshare", "-r", "--pid", "--net", "--fork", "--mount-proc", grite_program()});
    return run({.argv = args, .directory = repo.path(), .env = {{"GRITE_NO_DAEMON", "0"}}});
  };
  if (contained({"--version"}).exit != 0) GTEST_SKIP() << "no namespaces can be made here";
  const std::string task = repo.create("Fix the parser");
  const pid_t pid = daemon_in(repo.grite_dir());

  EXPECT_THAT(contained({"--actor", "guest", "claim", task}), Exits(Exit::ok));

  EXPECT_THAT(repo.grite({"claim", task}), Exits(Exit::conflict));
  EXPECT_EQ(daemon_in(repo.grite_dir()), pid);
  EXPECT_THAT(contained({"daemon", "stop"}), Exits(Exit::ok));
  EXPECT_EQ(daemon_in(repo.grite_dir()), 0);
}

}  // namespace
}  // namespace grite::test
