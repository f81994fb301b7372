#include <csignal>

#include "tests/e2e/story.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The processes that run `grite keep` for this grite folder.
std::vector<pid_t> keepers_of(const Path& grite_dir) {
  return processes_with(std::string("keep") + '\0' + grite_dir.string() + '\0');
}

class Tied : public testing::Test {
 protected:
  void claim(const std::string& ttl = "1h") { repo.ok({"claim", task, "--pid", pid, "--ttl", ttl}); }
  void await_release() {
    wait_until("the release", [&] { return !repo.events("release", task).empty(); });
    EXPECT_EQ(repo.events("release", task).front().at("data").at("cause"), "exited");
  }
  void await_no_keeper() {
    wait_until("the keeper has gone", [&] { return keepers_of(grite_dir).empty(); });
  }
  void kill_keeper() {
    wait_until("one keeper runs", [&] { return keepers_of(grite_dir).size() == 1; });
    ::kill(keepers_of(grite_dir).at(0), SIGKILL);
    await_no_keeper();
  }
  Path tie_file() { return std::filesystem::directory_iterator(grite_dir / "ties")->path(); }
  void await_sealed() {
    wait_until("the keeper knows the claim", [&] {
      return run({{"grep", "-rq", "claims", grite_dir / "ties", "--exclude=*.*"}}).exit == 0;
    });
  }

  Sandbox box;
  Checkout repo = box.repository().as("agent");
  std::string task = repo.create("Fix the parser");
  Path grite_dir = repo.grite_dir();
  Child process{{{"sleep", "600"}}};
  std::string pid = std::to_string(process.pid());
};

TEST_F(Tied, TheClaimIsRenewedWhileTheProcessLivesAndReleasedWhenItIsAZombie) {
  const std::string untied = repo.create("Not tied");
  repo.ok({"claim", untied});
  claim("600ms");
  wait_until("three renewals", [&] { return repo.events("renew", task).size() >= 3; });

  process.kill();

  await_release();
  await_no_keeper();
  EXPECT_EQ(holder_of(repo, untied), "agent");
  EXPECT_THAT(repo.events("collision"), IsEmpty());
}

TEST_F(Tied, AnyCommandRestartsAKeeperThatWasKilled) {
  claim();
  kill_keeper();
  process.kill();

  await_release();
}

TEST_F(Tied, APidOfAnotherBootIsNotTheProcess) {
  claim();
  await_sealed();
  kill_keeper();
  std::string tie = read_file(tie_file());
  const std::string boot = read_file("/proc/sys/kernel/random/boot_id").substr(0, 8);
  write_file(tie_file(), tie.replace(tie.find(boot), boot.size(), "earlier!"));

  await_release();
  EXPECT_TRUE(process.running());
}

TEST_F(Tied, AReusedPidIsNotTheProcess) {
  claim();
  await_sealed();
  kill_keeper();
  Json tie = Json::from_cbor(read_file(tie_file()));
  tie["started"] = "earlier";
  std::string bytes;
  Json::to_cbor(tie, bytes);
  write_file(tie_file(), bytes);

  await_release();
}

TEST_F(Tied, APidOfAnotherNamespaceIsNotJudged) {
  claim();
  await_sealed();
  kill_keeper();
  rename(tie_file(), grite_dir / "ties" / "elsewhere-1");
  const std::string local = repo.create("Tied here");
  repo.ok({"claim", local, "--pid", pid});

  process.kill();

  await_no_keeper();
  EXPECT_EQ(holder_of(repo, local), "nobody");
  EXPECT_EQ(holder_of(repo, task), "agent");
}

TEST_F(Tied, TheKeeperLeavesWhenTheClaimEnds) {
  claim();
  await_sealed();
  repo.ok({"close", task});

  await_no_keeper();
  EXPECT_FALSE(exists(grite_dir / "ties"));
}

TEST_F(Tied, TheKeeperLeavesWhenTheCloneIsDeleted) {
  claim();
  await_sealed();
  rename(grite_dir, box / "deleted");

  await_no_keeper();
  EXPECT_FALSE(exists(grite_dir));
}

TEST_F(Tied, ADeadPidIsRefusedBeforeAnyWrite) {
  process.kill();
  process.wait();

  for (const std::string& dead : {pid, std::string("0"), std::string("99999999999")})
    EXPECT_THAT(repo.grite({"claim", task, "--pid", dead}), Fails(Exit::bad_input, "no process")) << dead;
  EXPECT_EQ(repo.task(task).at("status"), "ready");
}

TEST_F(Tied, TheCallingShellGetsAWarning) {
  const Output said = run({{"sh", "-c", "\"$0\" claim task --pid $$; true", grite_program()}, repo.path()});

  EXPECT_THAT(said.err, HasSubstr("is the shell that ran this command"));
  await_release();
}

TEST_F(Tied, NoSecretIsStored) {
  repo.with("GITHUB_TOKEN", "hush-hush").ok({"claim", task, "--pid", pid});
  await_sealed();

  EXPECT_THAT(read_file(tie_file()), Not(HasSubstr("hush-hush")));
}

using TiedAcrossClones = TwoClones;

TEST_F(TiedAcrossClones, TheReleaseIsLocalFirstAndPushedWhenTheRemoteAnswers) {
  const Child process({{"sleep", "600"}});
  alice.ok({"claim", task, "--pid", std::to_string(process.pid())});
  wire.hold_push();

  process.kill();

  wire.await_push();
  EXPECT_EQ(holder_of(alice, task), "nobody");
  wire.proceed();
  EXPECT_THAT(bob.grite({"claim", task, "--wait"}), Exits(Exit::ok));
}

}  // namespace
}  // namespace grite::test
