
#include <map>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

namespace fs = std::filesystem;
using testing::SizeIs;

/// Commits the message of `tip` again on top of `parent`, with "Approve" changed to "Discard".
std::string tampered_copy(const Path& repository, const std::string& tip, const std::string& parent) {
  std::string message = git(repository, {"log", "-1", "--format=%B", tip});
  message.replace(message.find("Approve"), 7, "Discard");
  return git(repository, {"commit-tree", "-p", parent, tip + "^{tree}"}, message);
}

void delete_view(const Checkout& checkout) {
  ASSERT_TRUE(fs::remove(checkout.grite_dir() / "view.db"));
}

/// Every file of the clone but grite's own, with a hash of its bytes.
std::map<Path, std::size_t> files_of_the_user(const Checkout& clone) {
  const Path own = clone.grite_dir();
  std::map<Path, std::size_t> files;
  for (fs::recursive_directory_iterator entry(clone.path()), end; entry != end; ++entry) {
    if (entry->path() == own) entry.disable_recursion_pending();
    if (entry->is_regular_file()) files[entry->path()] = std::hash<std::string>{}(read_file(entry->path()));
  }
  return files;
}

using Integrity = TwoClones;

TEST_F(Integrity, TamperedEventFromTheRemoteIsSetAsideAndStopsNothing) {
  alice.ok({"claim", task});
  alice.ok({"close", task, "--reason", "Approve"});
  alice.ok({"task", "reopen", task});
  const std::string gate = gate_of(task);
  git(box.remote(), {"update-ref", gate, tampered_copy(box.remote(), gate, gate)});

  bob.ok({"sync"});

  EXPECT_EQ(bob.digest(), alice.digest());
  EXPECT_THAT(bob.events("close", task), SizeIs(1));
  EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::ok));
  EXPECT_THAT(bob.grite({"doctor"}), Exits(Exit::failure));
  bob.ok({"doctor", "--fix"});
  EXPECT_THAT(bob.grite({"doctor"}), Exits(Exit::ok));
}

TEST(Tampering, EventThatIsRewrittenInTheStoreIsSetAside) {
  Sandbox box;
  const Checkout repo = box.repository();
  const std::string task = repo.create("Fix the parser");
  repo.ok({"task", "update", task, "--title", "Approve"});
  const Path store = repo.grite_dir() / "store.git";
  git(store, {"update-ref", "refs/heads/log", tampered_copy(store, "log", "log^")});

  repo.ok({"rebuild"});

  EXPECT_EQ(repo.task(task).at("title"), "Approve");
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::failure));
  EXPECT_THAT(repo.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(Integrity, DeletingTheViewLosesNothing) {
  const std::string other = task_at_another_gate();
  alice.ok({"claim", task});
  alice.ok({"--offline", "claim", other});
  alice.ok({"--offline", "task", "comment", task, "--body", "Not sent yet"});
  const std::string digest = alice.digest();
  const Json log = alice.ok({"log"}).at("events");

  delete_view(alice);

  EXPECT_EQ(alice.digest(), digest);
  EXPECT_EQ(alice.ok({"log"}).at("events"), log);
  delete_view(alice);
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::ok));
  delete_view(alice);
  const Checkout witness = settle();
  EXPECT_EQ(witness.task(task).at("comment_count"), 1);
  EXPECT_THAT(gated(witness, "claim", other), testing::ElementsAre("alice"));
}

TEST_F(Integrity, DamagedViewIsRebuiltUnasked) {
  alice.ok({"claim", task});
  const std::string digest = alice.digest();

  write_file(alice.grite_dir() / "view.db", std::string(20'000, 'x'));

  EXPECT_EQ(alice.digest(), digest);
  EXPECT_THAT(alice.grite({"doctor"}), Exits(Exit::ok));
}

TEST_F(Integrity, StaleGitLockStopsNoWrite) {
  write_file(alice.grite_dir() / "store.git/refs/heads/log.lock", "");

  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(Integrity, UsersFilesRefsAndObjectsAreAsBefore) {
  const Checkout user = box.clone("user");
  user.commit("unpushed.txt", "committed");
  user.git({"tag", "-a", "-m", "Not for the remote", "private"});
  user.git({"config", "push.followTags", "true"});
  write_script(user.path() / ".git/hooks/pre-push", "touch hook-ran; exit 1");
  write_file(user.path() / "staged.txt", "staged");
  user.git({"add", "staged.txt"});
  write_file(user.path() / "README.md", "edited");
  const std::string status = user.git({"status", "--porcelain", "--branch", "--ignored"});
  const auto files = files_of_the_user(user);
  const std::string published = git(box.remote(), {"for-each-ref", "refs/heads", "refs/tags"});

  for (const Args& args : {Args{"init"}, Args{"task", "create", "--title", "Fix the lexer"},
                           Args{"claim", task}, Args{"renew", task}, Args{"submit", task},
                           Args{"close", task}, Args{"sync"}, Args{"rebuild"}, Args{"doctor", "--fix"}}) {
    user.ok(args);
  }

  EXPECT_EQ(files_of_the_user(user), files);
  EXPECT_EQ(user.git({"status", "--porcelain", "--branch", "--ignored"}), status);
  EXPECT_EQ(git(box.remote(), {"for-each-ref", "refs/heads", "refs/tags"}), published);
}

TEST_F(Integrity, GarbageCollectionInTheCloneAndTheRemoteLosesNothing) {
  alice.ok({"claim", task});
  alice.create("Not sent yet", {"--offline"});
  const std::string digest = alice.digest();

  alice.git({"gc", "-q", "--prune=now"});
  git(box.remote(), {"gc", "-q", "--prune=now"});

  alice.ok({"rebuild"});
  EXPECT_EQ(settle().digest(), digest);
}

TEST_F(Integrity, VariablesOfAGitHookDoNotSendTheLogIntoTheUsersRepository) {
  const Path git_dir = alice.path() / ".git";
  const Checkout hook = alice.with("GIT_DIR", git_dir)
                            .with("GIT_INDEX_FILE", git_dir / "index")
                            .with("GIT_OBJECT_DIRECTORY", git_dir / "objects");
  bob.ok({"claim", task});
  const auto files = files_of_the_user(alice);

  EXPECT_THAT(hook.grite({"claim", task}), IsRefusedFor("bob"));
  hook.ok({"sync"});

  EXPECT_EQ(files_of_the_user(alice), files);
}

}  // namespace
}  // namespace grite::test
