#include <fmt/core.h>

#include <map>
#include <random>
#include <thread>

#include "tests/e2e/daemon_story.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

TEST(DaemonCrash, KillingDaemonsAndClientsLosesNoAcknowledgedEventAndAppliesNoneTwice) {
  const int seed = testing::UnitTest::GetInstance()->random_seed();
  SCOPED_TRACE(fmt::format("--gtest_random_seed={}", seed));
  std::mt19937 random(seed);
  Sandbox box;
  const Checkout repo = with_daemon(box.repository());
  std::vector<std::string> acknowledged;

  for (int round = 0; round < 30; ++round) {
    repo.ok({"daemon", "start"});
    const auto title = [&](std::size_t writer) { return fmt::format("{}.{}", round, writer); };
    std::vector<Child> writers;
    while (writers.size() < 6)
      writers.push_back(repo.start({"task", "create", "--title", title(writers.size())}));
    // This picks the moment of the kill; it waits for nothing.
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
    if (round % 3 != 0) kill_daemon(repo);
    if (round % 3 != 1) writers.back().kill();
    for (std::size_t writer = 0; writer < writers.size(); ++writer) {
      const Output output = writers[writer].wait();
      if (output.exit == 0) acknowledged.push_back(title(writer));
      EXPECT_TRUE(output.exit == 0 || output.exit == 128 + SIGKILL) << output;
    }
  }

  std::map<std::string, int> times_created;
  for (const Json& event : repo.events("create")) ++times_created[event.at("data").at("title")];
  for (const std::string& title : acknowledged) EXPECT_TRUE(times_created.contains(title)) << title;
  for (const auto& [title, times] : times_created) EXPECT_EQ(times, 1) << title;
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

class DaemonAtTheGate : public TwoClones {
 protected:
  Checkout served = with_daemon(alice);
};

TEST_F(DaemonAtTheGate, AWriteWhoseDaemonDiesBeforeAnsweringIsAppliedOnce) {
  wire.hold_reply();
  Child comment = served.with("GRITE_SYNC", "always").start({"task", "comment", task, "--body", "Once"});
  wire.await_push();

  kill_daemon(served);
  wire.proceed();

  EXPECT_THAT(comment.wait(), Exits(Exit::ok));
  EXPECT_THAT(settle().events("comment", task), SizeIs(1));
}

TEST_F(DaemonAtTheGate, AClaimWhoseDaemonDiesAfterThePushIsStillWon) {
  wire.hold_reply();
  Child claim = served.start({"claim", task});
  wire.await_push();

  kill_daemon(served);
  wire.proceed();

  const Reply reply(claim.wait());
  ASSERT_THAT(reply, Exits(Exit::ok));
  EXPECT_EQ(settle().task(task).at("claim").at("id"), reply.data.at("claim").at("id"));
}

TEST_F(DaemonAtTheGate, AClaimWhoseClientHasGoneIsReleased) {
  const std::string first = task_at_another_gate();
  for (const Args& line : {Args{"claim", task}, Args{"close", first, "--next"}}) {
    const std::size_t before = served.events("release", task).size();
    wire.hold_push();
    Child doomed = served.start(line);
    wire.await_push();
    doomed.kill();
    doomed.wait();

    wire.proceed();

    wait_until("the release", [&] { return served.events("release", task).size() > before; });
    EXPECT_EQ(served.events("release", task).back().at("data").at("cause"), "untold");
  }
  served.ok({"sync"});
  EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(DaemonAtTheGate, AHungRemoteDelaysNoOtherCommandAndWaitingClaimsShareAPush) {
  constexpr int kWaiting = 24;
  std::vector<std::string> tasks;
  while (tasks.size() < kWaiting) tasks.push_back(served.create("One of many"));
  const std::size_t before = wire.pushes().size();
  wire.hold_push();
  Child first = served.start({"claim", task});
  wire.await_push();

  std::vector<Child> claims;
  claims.reserve(tasks.size());
  for (const std::string& id : tasks) claims.push_back(served.as("actor-" + id).start({"claim", id}));
  // An actor's key is made just before its first request is queued.
  wait_until("all to have asked", [&] {
    using Listing = std::filesystem::directory_iterator;
    return std::distance(Listing(served.grite_dir() / "keys"), Listing()) > kWaiting;
  });
  for (int i = 0; i < 5; ++i) served.task(served.create("Not held up"));
  served.ok({"status"});
  EXPECT_TRUE(first.running());
  wire.proceed();

  EXPECT_THAT(first.wait(), Exits(Exit::ok));
  for (Child& claim : claims) EXPECT_THAT(claim.wait(), Exits(Exit::ok));
  EXPECT_THAT(wire.pushes(), SizeIs(before + 2));
}

TEST_F(DaemonAtTheGate, StopDoesNotWaitForAHungRemoteAndItsClientFinishesAlone) {
  wire.hold_push();
  Child claim = served.start({"claim", task});
  wire.await_push();
  const pid_t pid = daemon_of(served);

  served.ok({"daemon", "stop"});

  EXPECT_TRUE(has_ended(pid));
  EXPECT_THAT(claim.wait(), Exits(Exit::ok));
  wire.proceed();
  EXPECT_THAT(gated(settle(), "claim", task), ElementsAre("alice"));
}

}  // namespace
}  // namespace grite::test
