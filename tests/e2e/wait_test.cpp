
#include "tests/e2e/story.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class Waiting : public testing::Test {
 protected:
  Waiting() { holder.ok({"claim", task}); }

  Child queue(const std::string& actor) { return start_waiting(holder.as(actor), {"claim", "--wait", task}); }

  Sandbox box;
  Checkout holder = box.repository().as("holder");
  Checkout other = holder.as("other");
  std::string task = holder.create("Fix the parser");
};

TEST_F(Waiting, EightWaitersAreServedInOrderAndEachLogsOneEvent) {
  std::vector<Child> waiters;
  waiters.reserve(8);
  for (int i = 0; i < 8; ++i) {
    const Args args = i % 2 == 0 ? Args{"claim", task, "--wait"} : Args{"claim", "task", "--wait", "5m"};
    waiters.push_back(start_waiting(holder.as("waiter-" + std::to_string(i)), args));
  }

  holder.ok({"release", task});
  for (int i = 0; i < 8; ++i) {
    const std::string name = "waiter-" + std::to_string(i);
    wait_until("it is claimed", [&] { return holder_of(holder, task) != "nobody"; });
    ASSERT_EQ(holder_of(holder, task), name);
    EXPECT_THAT(waiters[i].wait(), Exits(Exit::ok));
    holder.as(name).ok({"release", task});
  }

  EXPECT_THAT(holder.events("wait"), SizeIs(8));
  EXPECT_THAT(holder.events("collision"), IsEmpty());
  EXPECT_EQ(holder.events("wait").front().at("data").at("holder").at("actor_name"), "holder");
  EXPECT_FALSE(exists(holder.grite_dir() / "queue"));
}

TEST_F(Waiting, ACloseWithNextQueuesForTheNextTask) {
  const std::string own = other.create("Write the docs");
  other.ok({"claim", own});
  Child closer = start_waiting(holder.as("other"), {"close", own, "--next", "--wait"});
  EXPECT_EQ(holder.task(own).at("state"), "closed");

  holder.ok({"release", task});
  EXPECT_EQ(Reply(closer.wait()).data.at("next").at("task").at("id"), task);
}

TEST_F(Waiting, AnOverlappingPathIsWonWhenItsHolderLetsGo) {
  holder.ok({"claim", "path", "src/**"});
  Child waiter = start_waiting(holder.as("other"), {"claim", "path", "src/a/*.c", "--wait"});

  holder.ok({"release", "path", "src/**"});
  EXPECT_EQ(Reply(waiter.wait()).data.at("claim").at("actor_name"), "other");
}

TEST_F(Waiting, AKilledWaiterGetsNothing) {
  Child first = queue("first");
  Child second = queue("second");
  first.kill();
  first.wait();

  holder.ok({"release", task});

  EXPECT_THAT(second.wait(), Exits(Exit::ok));
  EXPECT_EQ(holder_of(holder, task), "second");
}

TEST_F(Waiting, ANewcomerDoesNotJumpTheQueue) {
  Child waiter = queue("waiter");
  holder.ok({"release", task});

  EXPECT_THAT(other.grite({"claim", task}), IsRefusedFor("waiter"));
  EXPECT_THAT(waiter.wait(), Exits(Exit::ok));
}

TEST_F(Waiting, AStoppedWaiterIsPassedOver) {
  const Child waiter = queue("waiter");
  wait_until("it sleeps",
             [&] { return read_file(proc_of(waiter.pid()) / "stat").find(") S ") != std::string::npos; });
  // Stopped while it holds the store's lock, it would stop everyone.
  const std::string stop = "kill -STOP $0 && until grep -q stopped /proc/$0/status; do sleep 0.01; done";
  ASSERT_THAT(
      run({{"flock", holder.grite_dir() / "store.flock", "sh", "-c", stop, std::to_string(waiter.pid())}}),
      Exits(0));
  holder.ok({"release", task});

  EXPECT_THAT(other.grite({"claim", task}), Exits(Exit::ok));
}

TEST_F(Waiting, AnExpiryWakesTheWaiter) {
  holder.ok({"renew", task, "--ttl", "500ms"});

  EXPECT_THAT(other.grite({"claim", task, "--wait=60"}), Exits(Exit::ok));
  EXPECT_THAT(holder.events("collision"), IsEmpty());
}

TEST_F(Waiting, ATimeOutLogsOneCollisionWithTheTimeWaited) {
  EXPECT_THAT(other.grite({"claim", task, "--wait", "300ms"}), IsRefusedFor("holder"));
  EXPECT_THAT(other.grite({"claim", "--wait", "100ms"}), Exits(Exit::not_found));

  EXPECT_THAT(holder.events("wait"), SizeIs(2));
  const std::vector<Json> collisions = holder.events("collision");
  ASSERT_THAT(collisions, SizeIs(1));
  EXPECT_GE(collisions.front().at("data").at("waited_ms"), 300);
}

TEST_F(Waiting, ClosingABlockerWakesTheWaiter) {
  const std::string next = holder.create("Use the parser", {"--blocked-by", task, "--label", "cuda"});
  Child waiter = start_waiting(holder.as("waiter"), {"claim", "--wait", "--label", "cuda"});

  holder.ok({"close", task});

  EXPECT_THAT(waiter.wait(), Exits(Exit::ok));
  EXPECT_EQ(holder_of(holder, next), "waiter");
}

TEST_F(Waiting, ItEndsWhenNothingCanBecomeReady) {
  EXPECT_THAT(other.grite({"claim", "--wait", "--label", "cuda"}), Exits(Exit::not_found));
  Child named = queue("named");
  Child any = start_waiting(holder.as("any"), {"claim", "task", "--wait"});

  holder.ok({"close", task});

  EXPECT_THAT(named.wait(), Exits(Exit::conflict));
  EXPECT_THAT(any.wait(), Exits(Exit::not_found));
}

TEST_F(Waiting, ABadDurationIsRefused) {
  EXPECT_THAT(other.grite({"claim", task, "--wait=soon"}), Fails(Exit::bad_input, "a duration"));
  EXPECT_THAT(other.grite({"claim", "--wait", "1234567d"}), Fails(Exit::not_found, "1234567d"));
}

using WaitingAcrossClones = TwoClones;

TEST_F(WaitingAcrossClones, AReleaseElsewhereWakesTheWaiterThoughTheRemoteFailedMeanwhile) {
  bob.ok({"claim", task});
  Child waiter = start_waiting(alice.as("waiter"), {"claim", task, "--wait"});
  wire.cut();
  wire.await_hang_up();
  bob.ok({"release", task});
  wire.mend();

  const Reply reply(waiter.wait());

  ASSERT_THAT(reply, Exits(Exit::ok));
  EXPECT_EQ(reply.data.at("claim").at("scope"), "remote");
  EXPECT_THAT(settle().events("collision"), IsEmpty());
}

}  // namespace
}  // namespace grite::test
