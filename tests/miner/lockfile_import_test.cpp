#include <set>

#include "grite/base/error.h"
#include "tests/miner/lockfile_history.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class Lockfiles : public testing::Test {
 protected:
  using Texts = std::vector<std::string>;

  /// One member of each event of this kind, oldest first.
  Texts each(std::string_view kind, const std::string& member) const {
    Texts values;
    for (const Json& event : repo.events(kind)) values.push_back(event.at(Json::json_pointer(member)));
    return values;
  }

  static std::set<std::string> imported_lines(const Checkout& checkout) {
    std::set<std::string> lines;
    for (const Json log = checkout.ok({"export"}); const Json& event : log.at("events")) {
      if (event.at("via") == "import") lines.insert(event.at("signed").get<std::string>());
    }
    return lines;
  }

  static std::vector<int> counts(const Json& report) {
    return {report.at("created"), report.at("updated"), report.at("unchanged")};
  }

  /// Ann and Bob both add `parser` on a branch, and Ann deletes it after the merge.
  void add_overlap() {
    const int base = history.add({ann, 10, {"+.keep"}});
    const int anns = history.add({ann, 100, {"+parser"}});
    const int bobs = history.add({bob, 110, {"+parser"}, {base}});
    history.add({ann, 120, {"+parser"}, {anns, bobs}});
    history.add({ann, 200, {"-parser"}});
  }

  const std::string ann = "Ann <ann@example.com>";
  const std::string bob = "Bob <bob@example.com>";
  Sandbox box;
  Checkout repo = box.repository();
  LockHistory history{box / "team"};
};

TEST_F(Lockfiles, AnAdditionIsAClaimAndADeletionItsRelease) {
  history.add({ann, 100, {"+parser.txt"}});
  history.add({bob, 150, {"+parser.txt", "+lexer.txt"}});
  history.add({"Ann <ANN@example.com>", 700, {"-parser.txt"}});

  const Json report = repo.ok(history.import());

  EXPECT_THAT(counts(report), ElementsAre(2, 0, 0));
  EXPECT_THAT(report.at("warnings"), IsEmpty());
  EXPECT_THAT(each("claim", "/actor_name"), ElementsAre("Ann", "Bob"));
  const Json claim = repo.events("claim").at(0);
  const Json release = repo.events("release").at(0);
  EXPECT_EQ(claim.at("subject"), "lockfile:tasks/parser.txt");
  EXPECT_EQ(claim.at("via"), "import");
  EXPECT_EQ(claim.at("ts"), 100'000);
  EXPECT_EQ(claim.at("data").at("expires_ts"), 100'000);
  EXPECT_EQ(claim.at("data").at("source"), history.written().git({"rev-parse", "HEAD~2"}));
  EXPECT_EQ(release.at("ts"), 700'000);
  EXPECT_EQ(release.at("actor_id"), claim.at("actor_id"));
  EXPECT_EQ(release.at("after"), Json::array({claim.at("event_id")}));
  EXPECT_EQ(release.at("data").at("claim"), claim.at("event_id"));
  EXPECT_EQ(release.at("data").at("source"), history.written().git({"rev-parse", "HEAD"}));
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

TEST_F(Lockfiles, AnUnreleasedClaimIsNotHeldAndCannotBeSwept) {
  history.add({ann, 100, {"+a"}});
  repo.ok(history.import());

  EXPECT_THAT(repo.ok({"status"}).at("claims"), IsEmpty());
  EXPECT_THAT(repo.ok({"release", "--force", "--older-than", "1h"}).at("released"), IsEmpty());
  EXPECT_THAT(repo.grite({"claim", "path", "tasks/a"}), Exits(Exit::ok));
}

TEST_F(Lockfiles, NoAddressEntersTheLog) {
  history.add({ann, 100, {"+a"}});
  history.add({"bob@example.com <bob@example.com>", 110, {"+b"}});
  repo.ok(history.import());

  EXPECT_THAT(each("claim", "/actor_name"), ElementsAre("Ann", "bob"));
  EXPECT_THAT(repo.human({"export"}).out, Not(HasSubstr("example.com")));
}

TEST_F(Lockfiles, WithOneAuthorEachClaimIsItsOwnActor) {
  history.add({bob, 10, {"+.keep"}});
  history.add({ann, 100, {"+a", "+b"}});
  history.add({ann, 200, {"-a"}});
  history.add({ann, 300, {"+a"}});

  EXPECT_THAT(repo.ok(history.import()).at("warnings").dump(), HasSubstr("its own actor"));

  const Texts actors = each("claim", "/actor_id");
  EXPECT_THAT(std::set(actors.begin(), actors.end()), SizeIs(3));
  EXPECT_THAT(actors, testing::Contains(each("release", "/actor_id").at(0)));
}

TEST_F(Lockfiles, OddNamesAreClaimsAndPlaceholdersAreNot) {
  history.add(
      {ann, 100, {"+.keep", "+sub/.gitkeep", "+README.md", "+.unlock", "+readme_links.txt", "+sub/a b"}});
  history.add({ann, 110, {"+line\nfeed\"", "+größe", "+bad\xfe", "+bad\xff"}});
  repo.ok(history.import());

  Texts names = each("claim", "/subject");
  for (std::string& name : names) name.erase(0, std::string_view("lockfile:tasks/").size());
  EXPECT_THAT(names, UnorderedElementsAre(".unlock", "readme_links.txt", "sub/a b", "line\nfeed\"", "größe",
                                          "bad%FE", "bad%FF"));
}

TEST_F(Lockfiles, ABranchsClaimsAreSeenOnceEvenIfNoneReachesTheMerge) {
  const int base = history.add({ann, 10, {"+old"}});
  history.add({bob, 100, {"+brief"}});
  const int side = history.add({bob, 110, {"-brief"}});
  const int other = history.add({bob, 120, {"+kept", "-old"}, {base}});
  history.add({ann, 200, {"+kept", "-old"}, {base, other, side}});
  repo.ok(history.import());

  EXPECT_THAT(each("claim", "/subject"),
              ElementsAre("lockfile:tasks/old", "lockfile:tasks/brief", "lockfile:tasks/kept"));
  EXPECT_THAT(each("release", "/actor_name"), ElementsAre("Bob", "Bob"));
}

TEST_F(Lockfiles, AMergeThatAddsOrDropsAFileClaimsOrReleasesIt) {
  const int base = history.add({ann, 10, {"+.keep"}});
  const int side = history.add({bob, 100, {"+dropped"}});
  history.add({ann, 200, {"+slipped_in"}, {base, side}});
  repo.ok(history.import());

  EXPECT_THAT(each("claim", "/actor_name"), ElementsAre("Bob", "Ann"));
  EXPECT_THAT(each("release", "/subject"), ElementsAre("lockfile:tasks/dropped"));
}

TEST_F(Lockfiles, TwoBranchesThatAddOneNameAreADoubleClaim) {
  add_overlap();
  history.add({bob, 300, {"+parser"}});
  repo.ok(history.import());

  const Texts claims = each("claim", "/event_id");
  ASSERT_THAT(claims, SizeIs(3));
  EXPECT_THAT(each("release", "/data/claim"), UnorderedElementsAre(claims[0], claims[1]));
  const Json findings = repo.ok({"mine", "--mode", "double_claim"}).at("findings");
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].at("evidence").get<Texts>(), testing::IsSupersetOf({claims[0], claims[1]}));
}

TEST_F(Lockfiles, AClaimIsAbandonedIfSweptWithFourOthersOrNeverReleased) {
  history.add({ann, 100, {"+a", "+b", "+c", "+d", "+e", "+f", "+g", "+h", "+i", "+never"}});
  history.add({ann, 200, {"-a", "-b", "-c", "-d"}});
  history.add({ann, 200, {"-e", "-f", "-g", "-h", "-i"}});
  repo.ok(history.import());

  EXPECT_THAT(repo.ok({"mine"}).at("findings"), SizeIs(6));
  EXPECT_THAT(repo.ok({"mine", "--mode", "abandoned_claim", "--sweep", "4"}).at("findings"), SizeIs(10));
  EXPECT_THAT(repo.ok({"mine", "--mode", "abandoned_claim", "--sweep", "6"}).at("findings"), SizeIs(1));
}

TEST_F(Lockfiles, ImportingAGrownHistoryAddsWhatIsNewAndEqualsOneImport) {
  add_overlap();
  history.add({bob, 300, {"+lexer"}});
  repo.ok(history.import());
  const Json before = repo.ok({"status"}).at("events");
  EXPECT_THAT(counts(repo.ok(history.import())), ElementsAre(0, 0, 3));
  EXPECT_EQ(repo.ok({"status"}).at("events"), before);

  history.add({bob, 400, {"-lexer", "+parser"}});
  EXPECT_THAT(counts(repo.ok(history.import())), ElementsAre(1, 1, 2));

  const Checkout other = box.repository("other");
  other.git({"clone", "-q", "--bare", history.written().path(), box / "bare.git"});
  other.ok(LockHistory::import_of("../bare.git", "./tasks/"));
  EXPECT_THAT(imported_lines(other), SizeIs(7));
  EXPECT_EQ(imported_lines(other), imported_lines(repo));
}

TEST_F(Lockfiles, ASecondAuthorDoesNotRepeatTheFirstOnesClaims) {
  history.add({ann, 100, {"+a"}});
  repo.ok(history.import());
  history.add({bob, 200, {"+b"}});
  history.add({ann, 300, {"-a"}});

  EXPECT_THAT(counts(repo.ok(history.import())), ElementsAre(1, 1, 0));
  EXPECT_THAT(each("release", "/actor_id"), ElementsAre(each("claim", "/actor_id").at(0)));
}

TEST_F(Lockfiles, GitSettingsChangeNothing) {
  add_overlap();
  history.add({"Zoë <zoe@example.com>", 300, {"+größe"}});
  repo.ok(history.import());

  write_file(history.written().path() / ".mailmap", "Other <other@example.com> <ann@example.com>\n");
  for (const auto& [key, value] : Env{{"log.showRoot", "false"},
                                      {"log.follow", "true"},
                                      {"log.showSignature", "true"},
                                      {"diff.renames", "copies"},
                                      {"diff.orderFile", "missing"},
                                      {"color.ui", "always"},
                                      {"format.pretty", "oneline"},
                                      {"i18n.logOutputEncoding", "ISO-8859-1"}}) {
    history.written().git({"config", key, value});
  }
  const Checkout other = box.repository("other");
  other.with("GIT_DIR", other.path() / ".git").with("GIT_GLOB_PATHSPECS", "1").ok(history.import());

  EXPECT_EQ(imported_lines(other), imported_lines(repo));
}

TEST_F(Lockfiles, AShallowCloneInventsNoClaimAndCanBeDeepened) {
  history.add({ann, 100, {"+early"}});
  history.add({bob, 200, {"+edge"}});
  history.add({ann, 300, {"+late", "+edge", "-early"}});
  const Checkout shallow(box / "shallow");
  repo.git({"clone", "-q", "--depth=2", "file://" + history.written().path().string(), shallow.path()});

  EXPECT_THAT(repo.ok(LockHistory::import_of(shallow.path())).at("warnings").dump(), HasSubstr("shallow"));
  EXPECT_THAT(each("claim", "/subject"), ElementsAre("lockfile:tasks/late"));
  EXPECT_THAT(repo.events("release"), IsEmpty());

  shallow.git({"fetch", "-q", "--unshallow"});
  EXPECT_THAT(counts(repo.ok(LockHistory::import_of(shallow.path()))), ElementsAre(2, 0, 1));
}

TEST_F(Lockfiles, WhatIsMissingIsNamed) {
  EXPECT_THAT(repo.grite(history.import()), Fails(Exit::bad_input, "has no commit"));
  history.add({ann, 100, {"+a"}});
  const Path team = history.written().path();
  std::filesystem::create_directory(team / "inner");
  const auto import = [&](const Path& from, const std::string& folder) {
    return repo.grite(LockHistory::import_of(from, folder));
  };

  EXPECT_THAT(import(box / "nowhere", "tasks"), Fails(Exit::bad_input, "not a git repository"));
  EXPECT_THAT(import(box.path(), "tasks"), Fails(Exit::bad_input, "not a git repository"));
  EXPECT_THAT(import(team / "inner", "tasks"), Fails(Exit::bad_input, "not the root"));
  EXPECT_THAT(import(team, "task*"), Fails(Exit::bad_input, "has a folder task*"));
  EXPECT_THAT(import(team, "tasks/a"), Fails(Exit::bad_input, "has a folder tasks/a"));
  EXPECT_THAT(import(team, "../tasks"), Fails(Exit::bad_input, "outside the repository"));
  EXPECT_THAT(repo.grite({"import", "--format", "lockfiles", team}), Fails(Exit::bad_input, "needs --dir"));
  EXPECT_THAT(repo.grite({"import", "--dir", "tasks", team}), Fails(Exit::bad_input, "needs --format"));
  EXPECT_EQ(repo.ok({"status"}).at("events"), 0);
}

}  // namespace
}  // namespace grite::test
