#include <fmt/core.h>

#include <cstdlib>

#include "grite/base/id.h"
#include "grite/event/hash.h"
#include "tests/reliability/transports/hosted.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Over : public Hosted, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!connect(alice)) GTEST_SKIP() << "no sshd";
  }

  bool connect(const Checkout& clone) {
    if (GetParam() == "ssh") return use_ssh(clone);
    use_http(clone);
    return true;
  }

  /// Cuts the connection of the next push, before or after its ref has moved.
  void cut_push(bool after) {
    if (GetParam() == "http") return arm(after ? "/git-receive-pack cut-reply" : "/git-receive-pack cut");
    write_script(box.remote() / "hooks" / (after ? "post-receive" : "pre-receive"),
                 R"(rm "$0"; kill -9 "$SESSION"; exit 1)");
  }

  /// The cut was made.
  bool was_cut() {
    return read_file(server / "faults").empty() && !exists(box.remote() / "hooks/pre-receive") &&
           !exists(box.remote() / "hooks/post-receive");
  }

  std::string any_request() const { return GetParam() == "ssh" ? "ssh" : "GET"; }
};

INSTANTIATE_TEST_SUITE_P(, Over, testing::Values("http", "ssh"), [](const auto& test) { return test.param; });

TEST_P(Over, RacesHaveOneWinnerThoughPushesAreCutAndTheRemoteIsWiped) {
  const char* wanted = std::getenv("TRANSPORT_ROUNDS");
  const std::vector<Checkout> clones = {alice, bob, box.joined_clone("carol")};
  for (const Checkout& clone : clones) ASSERT_TRUE(connect(clone));
  for (int round = 0; round < (wanted != nullptr ? std::stoi(wanted) : 2); ++round) {
    if (round > 0) {
      task = alice.create(fmt::format("Round {}", round));
      alice.ok({"sync"});
    }
    cut_push(round % 2 == 0);

    std::vector<int> exits;
    for (const Reply& reply : race(clones, {"claim", task})) exits.push_back(reply.exit);

    ASSERT_THAT(exits, testing::UnorderedElementsAre(0, 4, 4)) << "round " << round;
    ASSERT_TRUE(was_cut());
  }
  const std::string winner = holder();
  bob.git({"push", "-q", "--mirror", "origin"});
  ASSERT_EQ(git(box.remote(), {"for-each-ref", "refs/grite"}), "");
  EXPECT_THAT(bob.as("dave").grite({"claim", task}), Exits(Exit::conflict));
  EXPECT_EQ(holder(), winner);
}

TEST_P(Over, ACutPushIsWonOnceWhetherOrNotItsRefMoved) {
  cut_push(false);
  alice.ok({"claim", task});
  ASSERT_TRUE(was_cut());
  cut_push(true);
  alice.ok({"close", task});
  ASSERT_TRUE(was_cut());

  bob.ok({"sync"});
  EXPECT_THAT(bob.events("claim", task), SizeIs(1));
  EXPECT_THAT(bob.events("close", task), SizeIs(1));
}

TEST_P(Over, AHungConnectionEndsAtTheTimeOutOrWithTheProcessThatMadeIt) {
  arm(any_request() + " hang");
  alice.git({"config", "grite.timeout", "3s"});
  EXPECT_THAT(alice.grite({"sync"}), Fails(Exit::environment, "timed out"));
  wait_until("the end of the first connection", [&] { return requests("hung-up").size() == 1; });

  arm(any_request() + " hang");
  alice.git({"config", "grite.timeout", "1h"});
  Child doomed = alice.with("GRITE_NO_DAEMON", "1").start({"claim", task});
  wait_until("the push", [&] { return requests("hung").size() == 3; });
  doomed.kill();
  wait_until("the end of the second connection", [&] { return requests("hung-up").size() == 2; });

  alice.ok({"claim", task});
}

TEST_P(Over, ABusyRemoteIsAskedAgain) {
  arm(fmt::format("{0} busy\n{0} busy", any_request()));
  alice.ok({"claim", task});
  EXPECT_EQ(read_file(server / "faults"), "");
}

TEST_P(Over, AHostThatRefusesCustomRefsServesUnderAnotherPrefix) {
  write_script(box.remote() / "hooks/update", R"(case "$1" in refs/heads/*) ;; *) exit 1 ;; esac)");
  EXPECT_THAT(alice.grite({"claim", task}), Fails(Exit::environment, "grite.refPrefix"));

  for (const Checkout& clone : {alice, bob}) clone.git({"config", "grite.refPrefix", "refs/heads/grite"});

  alice.ok({"claim", task});
  EXPECT_THAT(bob.grite({"claim", task}), Fails(Exit::conflict, "alice"));
}

TEST_F(Hosted, RetryAfterIsWaitedOut) {
  use_http(alice);
  arm("/git-receive-pack busy 1");
  alice.ok({"claim", task});
  const std::vector<long long> pushes = requests("/git-receive-pack");
  ASSERT_THAT(pushes, SizeIs(2));
  EXPECT_GE(pushes[1] - pushes[0], 1000);
}

TEST_F(Hosted, ALongRetryAfterKeepsEveryProcessOfTheCloneAway) {
  use_http(alice);
  arm("GET busy Fri, 31 Dec 2100 23:59:59 GMT");
  EXPECT_THAT(alice.grite({"claim", task}), Fails(Exit::environment, "limits the rate"));
  EXPECT_THAT(alice.with("GRITE_NO_DAEMON", "1").grite({"sync"}), Fails(Exit::environment, "try again in"));
  EXPECT_THAT(requests("GET"), SizeIs(1));

  alice.git({"config", "remote.origin.url", box.remote()});
  alice.ok({"claim", task});
}

/// Alice fetches from a copy of the remote that is never brought up to date.
class BehindAMirror : public Hosted {
 protected:
  BehindAMirror() {
    git(box.path(), {"clone", "-q", "--mirror", "remote.git", "mirror.git"});
    use_http(alice);
    alice.git({"config", "remote.origin.url", "web:mirror.git"});
    alice.git({"config", "url." + http_url() + "remote.git.pushInsteadOf", "web:mirror.git"});
  }
};

TEST_F(BehindAMirror, APushIsJudgedWhereItWent) {
  bob.ok({"claim", task});
  EXPECT_THAT(alice.grite({"claim", task}), Fails(Exit::conflict, "bob"));
  bob.ok({"release", task});

  arm("/git-receive-pack cut-reply");
  alice.ok({"claim", task});

  EXPECT_EQ(alice.ok({"sync"}).at("restored"), 0);
  EXPECT_EQ(holder(), "alice");
}

TEST_F(BehindAMirror, RefInAGatesWayIsMovedAsideWhereClaimsAreDecided) {
  const std::string gate = "refs/grite/gates/" + hash_of<Id<struct GateName, 1>>(task).hex();
  git(box.remote(), {"update-ref", gate + "/x", "main"});

  alice.ok({"claim", task});

  EXPECT_EQ(holder(), "alice");
  EXPECT_THAT(git(box.remote(), {"for-each-ref", "refs/grite/strays"}), Not(IsEmpty()));
  EXPECT_THAT(git(box / "mirror.git", {"for-each-ref", "refs/grite/strays"}), IsEmpty());
}

TEST_F(BehindAMirror, WithoutThePushUrlItIsReadButDecidesNothing) {
  const std::string other = bob.create("Only the mirror tells of this");
  bob.ok({"sync"});
  git(box / "mirror.git", {"fetch", "-q"});
  alice.ok({"claim", task});
  alice.git({"config", "remote.origin.pushurl", box / "nowhere"});

  alice.ok({"sync"});
  EXPECT_EQ(alice.task(other).at("state"), "open");
  EXPECT_THAT(alice.grite({"claim", other}), Exits(Exit::environment));
}

TEST_F(Hosted, OfSeveralPushUrlsTheOneThatIsFetchedFromDecidesByAnyProtocol) {
  git(box.path(), {"init", "-q", "--bare", "backup.git"});
  if (!use_ssh(alice)) GTEST_SKIP() << "no sshd";
  alice.git({"config", "remote.origin.pushurl", box / "backup.git"});
  alice.git({"config", "--add", "remote.origin.pushurl", "ssh://127.0.0.1" + box.remote().string() + "/"});
  bob.ok({"claim", task});

  EXPECT_THAT(alice.grite({"claim", task}), Fails(Exit::conflict, "bob"));
  EXPECT_THAT(git(box / "backup.git", {"for-each-ref"}), IsEmpty());
}

TEST_F(Hosted, SettingsOfEveryScopeApplyAsInGit) {
  use_http(alice);
  write_file(box / "work", fmt::format("[http \"{}\"]\nextraHeader = X-Extra: host\n", http_url()));
  write_file(box / "global",
             fmt::format("[http]\nextraHeader = X-Extra: all\n[includeIf \"gitdir:{}\"]\npath = work\n",
                         (alice.path() / ".git").string()));
  alice.git({"config", "http." + http_url() + "remote.git.extraHeader", "X-Extra: repository"});
  alice.git({"config", "http." + http_url() + "other.git.extraHeader", "X-Extra: other"});

  alice.with("GIT_CONFIG_GLOBAL", box / "global").ok({"claim", task});

  EXPECT_THAT(read_file(server / "requests"), HasSubstr("/git-receive-pack [all,host,repository]"));
}

}  // namespace
}  // namespace grite::test
