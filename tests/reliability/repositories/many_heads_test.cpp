#include "grite/event/event.h"
#include "tests/reliability/repositories/agreement.h"

namespace grite::test {
namespace {

/// Alice knows one open task, on which a peer heaps events that follow nothing.
class ManyHeads : public testing::Test {
 protected:
  ManyHeads() { alice.ok({"sync"}); }

  void push_heads(int count) {
    const Signer peer(KeySeed{}, "peer");
    std::string message = "grite\n\n";
    for (int i = 0; i < count; ++i)
      message += sign({.subject = task, .payload = Wait{}, .ts = from_unix_ms(i)}, peer).line + '\n';
    const Path remote = box.remote();
    const std::string ref = "refs/grite/lanes/0";
    const std::string parent = git(remote, {"for-each-ref", "--format=parent %(objectname)", ref});
    const std::string who = "grite <grite@invalid> 1700000000 +0000\n";
    const std::string text = "tree " + git(remote, {"mktree"}) + "\n" +
                             (parent.empty() ? "" : parent + "\n") + "author " + who + "committer " + who +
                             "\n" + message;
    git(remote, {"update-ref", ref, git(remote, {"hash-object", "-wt", "commit", "--stdin"}, text)});
  }

  Sandbox box;
  Checkout alice = box.clone("alice").as("alice");
  std::string task = alice.create("Fix the parser");
};

TEST_F(ManyHeads, TaskWithMoreThanFitInOneEventIsClaimedAndClosed) {
  push_heads(64'000);
  alice.ok({"sync"});

  const Json won = alice.ok({"claim", "task"});
  alice.ok({"close", task});

  EXPECT_EQ(won.at("task").at("id"), task);
  EXPECT_EQ(won.at("claim").at("scope"), "remote");
  EXPECT_EQ(alice.events("merge", task).size(), 6U);
}

TEST_F(ManyHeads, OfflineClaimIsConfirmedOverThemAndKeepsARivalOut) {
  alice.ok({"--offline", "claim", task});
  push_heads(10'001);

  alice.ok({"sync"});

  const Checkout bob = box.joined_clone("bob");
  EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::conflict));
  EXPECT_EQ(bob.task(task).at("claim").at("scope"), "remote");
  EXPECT_EQ(bob.events("merge", task).size(), 1U);
  EXPECT_EQ(bob.digest(), alice.digest());
}

}  // namespace
}  // namespace grite::test
