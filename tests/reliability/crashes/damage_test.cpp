#include <fmt/format.h>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/wire.h"

namespace grite::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kHeadFile = "store.git/refs/heads/log";
const Args kHarms = {"empty", "garbage", "half", "middle", "missing"};

/// In place, as a disk would.
void harm(const Path& file, const std::string& how) {
  if (how == "missing") return void(fs::remove_all(file));
  std::string text = fs::exists(file) ? read_file(file) : "";
  if (fs::exists(file)) fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  if (how == "empty") text.clear();
  if (how == "garbage") text.assign(text.size() + 9, '\x01');
  if (how == "half") text.resize(text.size() / 2);
  if (how == "middle") std::fill_n(text.begin() + std::ssize(text) / 2, text.size() / 4, '\x01');
  write_file(file, text);
}

Path object_of(const Checkout& clone, const std::string& revision) {
  return "store.git/objects/" + git(clone.grite_dir() / "store.git", {"rev-parse", revision}).insert(2, "/");
}

/// Alice holds a task, and has a comment that she has not sent.
class Damage : public testing::Test {
 protected:
  Damage() {
    alice.ok({"claim", task});
    alice.ok({"sync"});
    comment("Not sent");
  }

  void comment(const std::string& body) const { alice.ok({"task", "comment", task, "--body", body}); }
  void lose_view() const {
    for (const char* file : {"view.db", "view.db-wal", "view.db-shm"}) fs::remove(dir / file);
  }
  void cut_off() const { fs::rename(box / "remote.git", box / "away.git"); }

  /// Harms a file in a copy of the clone. Each command then works or names the repair, and nothing is lost.
  void expect_survives(const Path& file, const std::string& how, bool with_daemon) {
    SCOPED_TRACE(fmt::format("{} {}, {} the daemon", file.string(), how, with_daemon ? "with" : "without"));
    const Path place = box / fmt::format("copy-{}", ++copies);
    fs::copy(alice.path(), place, fs::copy_options::recursive);
    const Checkout copy = Checkout(place).as("alice").with("GRITE_NO_DAEMON", with_daemon ? "0" : "1");
    std::vector<std::string> made = {copy.create("Before")};

    harm(place / ".git/grite" / file, how);

    for (const Args& line : {Args{"task", "create", "--title", "After"}, Args{"task", "show", task}}) {
      const Reply reply = copy.grite(line);
      if (reply.exit == 0) made.push_back(reply.data.at("task").at("id"));
      EXPECT_TRUE(reply.exit == 0 || reply.err.find("grite doctor --fix") != std::string::npos) << reply;
    }
    const Reply fixed = copy.grite({"doctor", "--fix"});
    ASSERT_THAT(fixed, Exits(Exit::ok));
    EXPECT_THAT(fixed.data.at("lost"), IsEmpty());
    const std::string log = copy.ok({"log"}).dump();
    for (const std::string& id : made) EXPECT_THAT(log, HasSubstr(id));
    EXPECT_THAT(log, HasSubstr("Not sent"));
    EXPECT_THAT(copy.as("bob").grite({"claim", task}), Exits(Exit::conflict));
    if (with_daemon) copy.ok({"daemon", "stop"});
  }

  /// Each file meets one harm; with EVERY_HARM set, each, with the daemon and without.
  void expect_all_survive(const std::vector<Path>& files) {
    const bool every = std::getenv("EVERY_HARM") != nullptr;
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (std::size_t n = i; n < i + (every ? 2 * kHarms.size() : 1); ++n)
        expect_survives(files[i], kHarms[n % kHarms.size()], n % 2 == 1);
    }
  }

  Sandbox box;
  Checkout alice = box.clone("alice").as("alice").with("GRITE_NO_DAEMON", "1");
  Path dir = alice.grite_dir();
  std::string task = (alice.ok({"sync"}), alice.create("Fix the parser"));
  int copies = 0;
};

TEST_F(Damage, ToAnyFileOfTheStoreLosesNothing) {
  expect_all_survive({kHeadFile, "store.git/packed-refs", object_of(alice, "log"), object_of(alice, "log~1"),
                      kHeadFile, "store.git/HEAD", "store.git/config", object_of(alice, "log~2"),
                      object_of(alice, "log^{tree}")});
}

TEST_F(Damage, ToTheViewOrANoteLosesNothing) {
  expect_all_survive({"tips", "view.db-shm", "view.db", "view.db", "joined", "view.db-wal", "pending"});
}

TEST_F(Damage, ToAPackLosesNothing) {
  git(dir / "store.git", {"repack", "-adq", "--no-write-bitmap-index"});
  git(dir / "store.git", {"pack-refs", "--all"});
  Path pack = fs::directory_iterator(dir / "store.git/objects/pack")->path().lexically_relative(dir);
  pack.replace_extension(".pack");
  expect_all_survive({Path(pack).replace_extension(".idx"), "store.git/packed-refs", pack, pack});
}

TEST_F(Damage, ThatOnlyALaterQueryMeetsInTheViewIsRebuiltUnasked) {
  const Json log = alice.ok({"log"}).at("events");
  std::string view = read_file(dir / "view.db");
  view.replace(view.find("Not sent"), 3, "Was");
  write_file(dir / "view.db", view);

  EXPECT_EQ(alice.ok({"log"}).at("events"), log);
}

TEST_F(Damage, ToASyncedCommitIsMendedFromTheRemoteAndTheFileIsKept) {
  const std::string digest = alice.digest();
  const Path object = object_of(alice, "log~2");
  harm(dir / object, "half");
  const std::string damaged = read_file(dir / object);
  lose_view();
  EXPECT_THAT(alice.grite({"status"}), Fails(Exit::failure, "grite doctor --fix"));

  const Json report = alice.ok({"doctor", "--fix"});

  EXPECT_EQ(alice.digest(), digest);
  EXPECT_THAT(report.at("lost"), IsEmpty());
  EXPECT_EQ(read_file(report.at("kept").get<std::string>() / object), damaged);
  EXPECT_THAT(alice.ok({"doctor", "--fix"}).at("repairs"), IsEmpty());
}

TEST_F(Damage, ThatNobodyCanMendIsNamedAndCostsOnlyItsOwnEvents) {
  const std::string commit = git(dir / "store.git", {"rev-parse", "log"});
  comment("Above the hole");
  harm(dir / object_of(alice, commit), "empty");
  lose_view();

  EXPECT_THAT(alice.ok({"doctor", "--fix"}).at("lost").dump(), HasSubstr(commit));

  alice.ok({"close", task});
  const std::vector<Json> comments = box.joined_clone("bob").events("comment");
  ASSERT_THAT(comments, SizeIs(1));
  EXPECT_EQ(comments[0].at("data").at("body"), "Above the hole");
}

TEST_F(Damage, ToHeadAndViewAtOnceLetsNoClaimInThatItsGateDidNotTake) {
  const std::string other = alice.create("Fix the lexer");
  const std::string digest = alice.digest();
  const Wire wire(box / "wire");
  wire.hold_push();
  Child claim = wire.attach(alice).start({"claim", other});
  wire.await_push();
  claim.kill();
  claim.wait();
  cut_off();
  wire.proceed();
  for (const char* file : {kHeadFile, "pending", "tips"}) harm(dir / file, "missing");
  lose_view();
  EXPECT_THAT(alice.grite({"task", "list"}), Fails(Exit::failure, "grite doctor --fix"));

  alice.ok({"doctor", "--fix"});

  EXPECT_EQ(alice.digest(), digest);
}

TEST(DamageWithoutRemote, HeadThatFellBehindIsFoundAgainWithoutWhatAKilledWriterLeft) {
  Sandbox box;
  const Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  const Path dir = repo.grite_dir();
  const std::string task = repo.create("Fix the parser");
  const std::string head = read_file(dir / kHeadFile);
  const std::string view = read_file(dir / "view.db");
  repo.as("killed").ok({"claim", task});
  write_file(dir / kHeadFile, head);
  write_file(dir / "view.db", view);
  repo.as("holder").ok({"claim", task});
  const std::string digest = repo.digest();

  write_file(dir / kHeadFile, head);

  EXPECT_THAT(repo.as("rival").grite({"claim", task}), Fails(Exit::failure, "grite doctor --fix"));
  repo.ok({"rebuild"});
  EXPECT_EQ(repo.digest(), digest);
}

TEST_F(Damage, ThatTakesTheWholeStoreIsMendedFromTheRemoteAndTheView) {
  const std::string digest = alice.digest();
  harm(dir / "store.git", "missing");
  EXPECT_THAT(alice.grite({"status"}), Fails(Exit::failure, "grite doctor --fix"));
  EXPECT_THAT(alice.ok({"doctor", "--fix"}).at("lost"), IsEmpty());
  EXPECT_EQ(alice.digest(), digest);

  alice.ok({"sync"});
  harm(dir / "store.git", "missing");
  lose_view();
  EXPECT_THAT(alice.grite({"sync"}), Fails(Exit::failure, "grite doctor --fix"));
  alice.ok({"doctor", "--fix"});
  EXPECT_EQ(alice.digest(), digest);
}

TEST_F(Damage, ToTheNoteOfJoiningMakesNoClaimLocal) {
  const std::string other = alice.create("Fix the lexer");
  harm(dir / "joined", "empty");
  cut_off();

  EXPECT_THAT(alice.grite({"claim", other}), Exits(Exit::environment));
}

TEST_F(Damage, ToAKeyOrANameIsToldAndGetsANewOne) {
  const Checkout nameless = alice.with("GRITE_ACTOR", "");
  nameless.ok({"status"});
  for (const char* folder : {"keys", "worktrees"}) {
    for (const auto& file : fs::directory_iterator(dir / folder)) harm(file, "garbage");
  }

  EXPECT_THAT(alice.grite({"status"}), Fails(Exit::environment, "grite doctor --fix"));
  EXPECT_THAT(nameless.grite({"status"}), Fails(Exit::environment, "grite doctor --fix"));
  EXPECT_THAT(nameless.ok({"doctor", "--fix"}).at("lost"), SizeIs(3));
  EXPECT_THAT(alice.grite({"status"}), Exits(Exit::ok));
}

}  // namespace
}  // namespace grite::test
