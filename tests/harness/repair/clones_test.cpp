#include "tests/harness/repair/project.h"

namespace grite::test {
namespace {

using testing::ElementsAre;

TEST(RepairInClones, FixesAndLogComeHomeAndNothingReachesTheUsersRemote) {
  Sandbox box;
  const Checkout repo = box.clone("a");
  add_wrong_files(repo, {"k/a.cu", "k/b.cu"});
  const std::string before = state_of(repo);
  const std::string remote_before = repo.git({"ls-remote", "origin"});

  EXPECT_THAT(paths(repo.ok(repair_by(kMend, {"--clones"})), "fixed"), ElementsAre("k/a.cu", "k/b.cu"));
  EXPECT_EQ(repo.git({"rev-list", "--count", "HEAD..grite/repair"}), "2");
  const auto closes = repo.events("close");
  ASSERT_EQ(closes.size(), 2);
  EXPECT_EQ(closes[0].at("via"), "gate");
  EXPECT_EQ(repo.ok({"status"}).at("sync").at("joined"), false);
  EXPECT_EQ(repo.grite({"doctor"}).exit, 0);
  EXPECT_EQ(repo.git({"ls-remote", "origin"}), remote_before);
  EXPECT_EQ(state_of(repo), before);
}

TEST(RepairInClones, AJoinedCloneSharesItsLogButNotItsBranch) {
  Sandbox box;
  const Checkout repo = box.joined_clone("a");
  add_wrong_files(repo, {"k/a.cu"});
  repo.git({"push", "-q", "origin", "main"});
  EXPECT_THAT(paths(repo.ok(repair_by(kMend, {"--clones"})), "fixed"), ElementsAre("k/a.cu"));
  EXPECT_EQ(repo.git({"ls-remote", "origin", "refs/heads/grite/*"}), "");

  const Checkout other = box.clone("b");
  EXPECT_EQ(other.grite(repair_by(kMend)).exit, 4);
  EXPECT_EQ(tasks_of(other).at(0).at("state"), "closed");
}

TEST(RepairInClones, ClaimsGoToThePushUrlAndNotToAMirror) {
  Sandbox box;
  const Checkout repo = box.joined_clone("a");
  add_wrong_files(repo, {"k/a.cu"});
  const Path mirror = box / "mirror.git";
  repo.git({"clone", "-q", "--mirror", box.remote(), mirror});
  repo.git({"remote", "set-url", "origin", mirror});
  repo.git({"remote", "set-url", "--push", "origin", box.remote()});
  const std::string mirrored = git(mirror, {"show-ref"});

  EXPECT_THAT(paths(repo.ok(repair_by(kMend, {"--clones"})), "fixed"), ElementsAre("k/a.cu"));

  EXPECT_EQ(git(mirror, {"show-ref"}), mirrored);
  EXPECT_EQ(box.joined_clone("b").events("close").size(), 1);
}

TEST(RepairInClones, TwoMachinesThatStartAtOnceShareOneRun) {
  Sandbox box;
  const Checkout a = box.clone("a");
  add_wrong_files(a, {"k/a.cu", "k/b.cu", "k/c.cu"});
  a.git({"push", "-q", "origin", "main"});
  const Checkout b = box.clone("b");

  for (const Reply& reply : race({a, b}, repair_by(kMend, {"--remote", "origin", "--agents", "1"}))) {
    ASSERT_EQ(reply.exit, 0) << reply;
    EXPECT_THAT(paths(reply.data, "fixed"), ElementsAre("k/a.cu", "k/b.cu", "k/c.cu"));
    EXPECT_EQ(reply.data.at("duplicate_rate"), 0);
    EXPECT_EQ(reply.data.at("findings"), Json::array());
  }
  sync_all({a, b});
  EXPECT_EQ(tasks_of(a).size(), 3);
  EXPECT_EQ(a.events("close").size(), 3);
  EXPECT_EQ(a.git({"rev-list", "--count", "HEAD..grite/repair"}), "3");
  EXPECT_EQ(a.git({"rev-parse", "grite/repair"}), b.git({"rev-parse", "grite/repair"}));
}

}  // namespace
}  // namespace grite::test
