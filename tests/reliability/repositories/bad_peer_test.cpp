#include <fmt/format.h>

#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/event/signer.h"
#include "grite/event/sodium.h"
#include "tests/reliability/repositories/agreement.h"

namespace grite::test {
namespace {

using namespace std::string_literals;
using testing::SizeIs;

/// Alice and Bob know one open task. A third party writes straight into their remote.
class BadPeer : public testing::Test {
 protected:
  BadPeer() {
    alice.ok({"sync"});
    bob.ok({"sync"});
  }

  std::string signed_line(const std::string& json) const { return to_base64(peer.sign(json)) + " " + json; }

  /// An event of the task that follows nothing, unless `changes` to its members say otherwise.
  std::string event(const std::string& kind, Json data, const Json& changes = Json::object()) const {
    Json object = {{"v", 1},          {"kind", kind},           {"key", to_base64(peer.key().bytes)},
                   {"name", "peer"},  {"subject", task},        {"after", Json::array()},
                   {"ts", 1'000'000}, {"data", std::move(data)}};
    object.update(changes);
    return signed_line(object.dump());
  }

  static std::string id_of(std::string_view line) {
    return hash_of<EventId>(line.substr(line.find(' ') + 1)).hex();
  }

  std::string remote_git(Args args, std::string input = {}) {
    return git(box.remote(), std::move(args), std::move(input));
  }

  void push_commit(const std::string& ref, const std::string& message,
                   const std::string& who = "Peer <peer@example.invalid> 1700000000 +0000") {
    const std::string parent = remote_git({"for-each-ref", "--format=parent %(objectname)", ref});
    const std::string text =
        fmt::format("tree {}\n{}author {}\ncommitter {}\nencoding UTF-16\n\n{}", remote_git({"mktree"}),
                    parent.empty() ? "" : parent + "\n", who, who, message);
    remote_git(
        {"update-ref", ref, remote_git({"hash-object", "--literally", "-wt", "commit", "--stdin"}, text)});
  }

  void push_events(const std::vector<std::string>& lines, const std::string& ref = "refs/grite/lanes/0") {
    push_commit(ref, fmt::format("grite\n\n{}\n", fmt::join(lines, "\n")));
  }

  /// A fresh clone wins the task from the old ones, all three agree, and Alice's is sound.
  void expect_work_goes_on() {
    const Checkout fresh = box.clone("fresh");
    expect_one_holder(fresh, alice, task);
    bob.ok({"sync"});
    EXPECT_EQ(bob.digest(), fresh.digest());
    EXPECT_THAT(alice.grite({"doctor", "--fix"}), Exits(Exit::ok));
  }

  Sandbox box;
  Checkout alice = box.clone("alice").as("alice");
  Checkout bob = box.clone("bob").as("bob");
  std::string task = alice.create("Fix the parser");
  std::string gate = "refs/grite/gates/" + hash_of<Id<struct GateName, 1>>(task).hex();
  Signer peer{KeySeed{}, "peer"};
};

TEST_F(BadPeer, InvalidEventsAreSetAsideAndThoseOfALaterReleaseAreKept) {
  const std::string close = event("close", Json::object());
  const std::string json = close.substr(close.find(' ') + 1);
  const auto with_member = [&](const std::string& value) {
    return signed_line("{\"x\":" + value + "," + json.substr(1));
  };
  const std::vector<std::string> invalid = {
      to_base64(Signer::for_import("forger").sign(json)) + " " + json,
      with_member('"' + std::string(limits::kEvent, 'x') + '"'),
      with_member(std::string(100'000, '[') + std::string(100'000, ']')),
      with_member("1e999"),
      with_member(R"("\ud800")"),
      event("claim", {{"expires_ts", INT64_MAX}}),
      event("close", Json::object(), {{"ts", INT64_MIN}}),
      event("close", Json::object(), {{"v", UINT64_MAX}}),
      event("update", {{"priority", -1}})};
  push_events(invalid, gate);
  push_events({event("close", {{"claim", 7}}, {{"v", 2}}), event("teleport", {{"to", "Mars"}})}, gate);

  expect_work_goes_on();

  EXPECT_EQ(bob.ok({"rebuild"}).at("set_aside"), invalid.size());
  EXPECT_THAT(bob.events("teleport", task), SizeIs(1));
  EXPECT_THAT(bob.events("close", task), SizeIs(2));
}

TEST_F(BadPeer, ParentsThatAreMissingForeignManyOrLateLeaveOneState) {
  const std::string foreign = event("create", {{"title", "Another"}}, {{"subject", std::string(32, 'a')}});
  const std::string late =
      event("update", {{"title", "First"}}, {{"after", {alice.events("create").at(0).at("event_id")}}});
  Json parents = {id_of(foreign), id_of(late)};
  for (int i = 0; i < 20'000; ++i) parents.push_back(fmt::format("{:064x}", i));
  push_events({foreign, event("update", {{"title", "Second"}}, {{"after", parents}})});
  alice.ok({"sync"});
  EXPECT_EQ(alice.task(task).at("title"), "Fix the parser");

  push_events({late});

  expect_work_goes_on();
  EXPECT_EQ(alice.task(task).at("title"), "Second");
  EXPECT_EQ(alice.events("update", task), bob.events("update", task));
}

TEST_F(BadPeer, ClaimThatIsReplayedAfterItsReleaseStaysReleased) {
  alice.ok({"claim", task});
  const std::string claim = remote_git({"log", "-1", "--format=%b", gate});
  alice.ok({"release", task});

  push_events({claim}, gate);

  expect_work_goes_on();
  EXPECT_THAT(bob.events("claim", task), SizeIs(2));
}

TEST_F(BadPeer, StrangersReleaseCloseAndFalseClaimCountUnderItsOwnKeyAndCanBeUndone) {
  const Json claim = alice.ok({"claim", task}).at("claim").at("id");
  const std::string release = event("release", {{"claim", claim}, {"cause", "holder"}}, {{"after", {claim}}});
  const std::string forged = event("claim", {{"expires_ts", 253'402'300'799'999}},
                                   {{"after", {id_of(release)}}, {"via", "gate"}, {"name", "alice"}});
  push_events({release, forged});
  alice.ok({"sync"});
  EXPECT_EQ(alice.task(task).at("claim").at("actor_id"), peer.actor().id.hex());
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::conflict));
  alice.ok({"release", "--force", task});

  push_events({event("close", Json::object(), {{"after", {id_of(forged)}}})});
  bob.ok({"sync"});
  EXPECT_EQ(bob.task(task).at("state"), "closed");
  bob.ok({"task", "reopen", task});

  expect_work_goes_on();
}

TEST_F(BadPeer, GateThatIsForcedToABlobTreeTagOrBranchIsRestored) {
  remote_git({"tag", "-a", "-m", "A release", "v1", "main"});
  for (const char* name : {"gates/zz", "gates/000", "lanes/x/y", "other"})
    remote_git({"update-ref", "refs/grite/"s + name, "main"});

  for (const char* object : {"main:README.md", "main^{tree}", "v1", "main"}) {
    SCOPED_TRACE(object);
    alice.ok({"claim", task});
    remote_git({"update-ref", gate, object});
    alice.ok({"sync"});
    EXPECT_THAT(bob.grite({"claim", task}), Exits(Exit::conflict));
    alice.ok({"release", task});
  }

  expect_work_goes_on();
}

TEST_F(BadPeer, CommitsWithOddTextAndDatesStopNothing) {
  push_commit(gate, "Caf\xe9\n\n\xff\xfe\n" + std::string(limits::kEvent + 1, 'x'));
  for (const char* date : {"0", "4102444799", "8589934592", "1000000000", "999999999999999"})
    push_commit(gate, "grite\n", fmt::format("grite <grite@invalid> {} +0000", date));

  expect_work_goes_on();
}

TEST_F(BadPeer, RefThatKeepsAGateFromBeingCreatedIsMovedAside) {
  remote_git({"update-ref", gate + "/x", "main"});

  expect_work_goes_on();

  EXPECT_EQ(remote_git({"for-each-ref", "--format=%(objectname)", "refs/grite/strays"}),
            remote_git({"rev-parse", "main"}));
}

TEST_F(BadPeer, CommitsThatGitCallsIllFormedStopNoFetchAndAreNoDamage) {
  push_commit(gate, "a\0b\n\nc\0d\n"s);
  for (const char* who : {"nobody", "Peer <p@x> -5 +0000", "Peer <p@x> 99999999999999999999999 +0000"})
    push_commit(gate, "", who);
  write_file(box / "strict", "[include]\npath = ~/.gitconfig\n[transfer]\nfsckObjects = true\n");
  alice = alice.with("GIT_CONFIG_GLOBAL", box / "strict");

  expect_work_goes_on();
}

}  // namespace
}  // namespace grite::test
