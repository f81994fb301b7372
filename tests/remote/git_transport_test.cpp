#include "grite/remote/git_transport.h"

#include <gmock/gmock.h>

#include "grite/log/git_store.h"
#include "grite/remote/git_failure.h"
#include "tests/support/child.h"

namespace grite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A repository whose origin is `../remote.git`.
class Replica {
 public:
  explicit Replica(test::Path dir) : dir_(std::move(dir)) {
    test::git(dir_.parent_path(), {"init", dir_});
    config("remote.origin.url", "../remote.git");
    store = open_git_store(dir_ / ".git/grite");
  }

  void config(const std::string& key, const std::string& value) const {
    test::git(dir_, {"config", key, value});
  }

  std::shared_ptr<Transport> transport() const {
    const Repository repository = discover(dir_, env);
    return make_git_transport(repository, Settings::load(repository, env), env);
  }

  PushResult push(const std::vector<RefUpdate>& updates) const { return transport()->push(updates); }
  RefUpdate creation(const std::string& ref) const {
    return {ref, {}, store->write_commit({}, dir_.native())};
  }

  /// Empty if the push succeeds.
  std::string push_failure() const {
    const auto failure = push({creation("gates/00")}).failure;
    return failure ? failure->what() + ("; " + failure->hint()) : "";
  }

  Tips fetch() const {
    transport()->fetch();
    return store->fetched();
  }

  Environment env = Environment::of_process();
  std::unique_ptr<Store> store;

 private:
  test::Path dir_;
};

class OverGit : public testing::Test {
 protected:
  OverGit() { test::git(scratch.path(), {"init", "--bare", remote}); }

  test::Scratch scratch;
  test::Path remote = scratch / "remote.git";
  Replica a{scratch / "a"};
};

TEST_F(OverGit, FetchMirrorsTheRemoteEvenWhenItIsEmptyOrWiped) {
  EXPECT_THAT(a.fetch(), IsEmpty());
  const Replica b(scratch / "b");
  const RefUpdate update = b.creation("lanes/3");
  b.push({update});
  EXPECT_EQ(a.fetch(), (Tips{{"lanes/3", update.commit}}));
  EXPECT_TRUE(a.store->is_commit(update.commit));
  test::git(remote, {"update-ref", "-d", "refs/grite/lanes/3"});
  EXPECT_THAT(a.fetch(), IsEmpty());
}

TEST_F(OverGit, EachUpdateStandsOrFallsByItsOwnLease) {
  const Replica b(scratch / "b");
  const RefUpdate won = b.creation("gates/a7");
  EXPECT_FALSE(b.push({won}).failure);
  const PushResult result = a.push({a.creation("gates/a7"), a.creation("gates/b8")});
  EXPECT_THAT(result.accepted, ElementsAre("gates/b8"));
  EXPECT_TRUE(result.failure);

  a.fetch();
  const RefUpdate next{"gates/a7", won.commit, a.store->write_commit({&won.commit, 1}, "next")};
  EXPECT_THAT(a.push({next}).accepted, ElementsAre("gates/a7"));
  EXPECT_THAT(a.push({next}).accepted, ElementsAre("gates/a7"));
}

TEST_F(OverGit, FetchMendsWhatAKilledFetchLeft) {
  a.push({a.creation("gates/a7"), a.creation("gates/b8")});
  test::write_file(scratch / "a/.git/grite/store.git/refs/fetched/gates/a7.lock", "");
  test::write_file(scratch / "a/.git/grite/store.git/refs/fetched/gates/b8", "");
  EXPECT_THAT(a.fetch(), testing::SizeIs(2));
}

TEST_F(OverGit, HostsSettingsApplyButAHooksVariablesDoNot) {
  a.config("remote.origin.url", "short:remote.git");
  a.config("url." + scratch.path().string() + "/.insteadOf", "short:");
  a.config("remote.origin.mirror", "true");
  a.config("grite.refPrefix", "refs/heads/grite");
  a.env.set("GIT_DIR", ".git");
  a.env.set("GIT_OBJECT_DIRECTORY", (scratch / "a/.git/objects").native());
  EXPECT_EQ(a.push_failure(), "");
  EXPECT_EQ(test::git(remote, {"for-each-ref", "--format=%(refname)"}), "refs/heads/grite/gates/00");
}

TEST_F(OverGit, MirrorDoesNotDecide) {
  test::git(scratch.path(), {"init", "--bare", "mirror.git"});
  for (const char* url : {"../mirror.git", "../remote.git"}) {
    test::git(scratch / "a", {"config", "--add", "remote.origin.pushurl", url});
  }
  ASSERT_EQ(Replica(scratch / "b").push_failure(), "");
  EXPECT_THAT(a.push_failure(), HasSubstr("stale info"));
}

TEST_F(OverGit, DeniedPushNamesTheWaysOut) {
  test::write_script(remote / "hooks/pre-receive", "echo only branches here; exit 1");
  EXPECT_THAT(a.push_failure(), testing::ContainsRegex("denied.*only branches here.*grite.refPrefix"));
}

TEST_F(OverGit, MissingRemoteIsUnreachable) {
  std::filesystem::remove_all(remote);
  EXPECT_THAT([&] { a.fetch(); }, testing::ThrowsMessage<Error>(HasSubstr("cannot reach remote origin")));
  EXPECT_THAT(a.push_failure(), HasSubstr("cannot reach remote origin"));
}

TEST_F(OverGit, SilentRemoteTimesOut) {
  a.config("remote.origin.receivepack", "sleep 600; :");
  a.config("grite.timeout", "100ms");
  EXPECT_TRUE(a.push({a.creation("gates/00")}).timed_out);
}

TEST_F(OverGit, Sha256RemoteIsNamedAsSuch) {
  test::git(scratch.path(), {"init", "--bare", "--object-format=sha256", "new.git"});
  a.config("grite.remote", "../new.git");
  EXPECT_THAT(a.push_failure(), HasSubstr("SHA-256"));
}

TEST_F(OverGit, ProjectsFileCannotNameALocalPathUnlessTheUserAllows) {
  test::write_file(scratch / "a/.griteconfig", "[grite]\nremote = " + remote.string() + "\n");
  EXPECT_THAT(a.push_failure(), HasSubstr(".griteconfig may not name"));
  a.config("protocol.file.allow", "always");
  EXPECT_EQ(a.push_failure(), "");
}

TEST(RemoteMessages, HoldNoCredential) {
  EXPECT_EQ(without_credentials("for 'https://me:p@s/s@example.org/r.git?token=x': 403, ssh://example.org/r"),
            "for 'https://example.org/r.git': 403, ssh://example.org/r");
}

}  // namespace
}  // namespace grite
