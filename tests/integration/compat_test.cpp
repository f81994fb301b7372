#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class RustScript : public ::testing::Test {
 protected:
  static Args column(const Json& rows, const char* name) {
    Args values;
    for (const Json& row : rows) values.push_back(row.at(name));
    return values;
  }
  std::string issue(const std::string& title) const {
    return repo.ok({"issue", "create", "--title", title}).at("issue_id");
  }
  Args deps(Args args) const {
    args.insert(args.begin(), {"issue", "dep", "list"});
    const Json data = repo.ok(args);
    Args found;
    for (const Json& dep : data.at("deps"))
      found.push_back(dep.at("dep_type").get<std::string>() + " " + dep.at("title").get<std::string>());
    return found;
  }

  Sandbox box;
  Checkout repo = box.repository();
  Checkout other = repo.as("other");
};

TEST_F(RustScript, AnIssueGoesThroughEveryChangeAndShowsEachAsAnEvent) {
  const Json made = repo.ok({"issue", "create", "--title", "Lexer", "--body", "- soon", "--label", "bug"});
  const std::string id = made.at("issue_id");
  const std::string hash(64, 'a');
  for (const Args& change : std::vector<Args>{
           {"issue", "update", id, "--title", "Parser", "--lock"},
           {"issue", "comment", id, "--body", "Slow"},
           {"issue", "label", "add", id, "--label", "p0"},
           {"issue", "label", "remove", id, "--label", "bug"},
           {"issue", "assignee", "add", id, "--user", "agent-1"},
           {"issue", "assignee", "remove", id, "--user", "agent-1"},
           {"issue", "link", "add", id, "--url", "https://example.com/7", "--note", "Review"},
           {"issue", "attachment", "add", id, "--name", "a.log", "--sha256", hash, "--mime", "text/plain"},
           {"issue", "close", id.substr(0, 8)},
           {"issue", "reopen", id}}) {
    const Json data = repo.ok(change);
    EXPECT_EQ(data.at("issue_id"), id);
    EXPECT_EQ(data.at("event_id").get<std::string>().size(), 64);
    EXPECT_NE(data.at("wal_head"), made.at("wal_head"));
  }

  const Json shown = repo.ok({"issue", "show", id});
  EXPECT_EQ(shown["issue"]["title"], "Parser");
  EXPECT_EQ(shown["issue"]["labels"], Json::array({"p0"}));
  EXPECT_EQ(shown["issue"]["comment_count"], 1);
  Args kinds;
  for (const Json& event : shown["events"]) kinds.push_back(event["kind"].begin().key());
  ASSERT_EQ(kinds, (Args{"IssueCreated", "IssueUpdated", "CommentAdded", "LabelAdded", "LabelRemoved",
                         "AssigneeAdded", "AssigneeRemoved", "LinkAdded", "AttachmentAdded", "StateChanged",
                         "StateChanged"}));
  EXPECT_EQ(shown["events"][0]["event_id"], made["event_id"]);
  EXPECT_EQ(shown["events"][7]["kind"]["LinkAdded"]["note"], "Review");
  EXPECT_EQ(shown["events"][8]["kind"]["AttachmentAdded"]["sha256"], Json(std::vector(32, 0xaa)));
  EXPECT_THAT(repo.human({"task", "show", id}).out, AllOf(HasSubstr("https://example.com/7  Review"),
                                                          HasSubstr("a.log (text/plain, SHA-256 aaaa")));
}

TEST_F(RustScript, AListHasBothStatesAndASecondCloseIsOnlyACollision) {
  const std::string done = issue("Lexer");
  issue("Parser");
  EXPECT_EQ(repo.ok({"issue", "close", done})["state"], "closed");
  EXPECT_EQ(other.ok({"issue", "close", done})["event_id"], nullptr);
  EXPECT_EQ(repo.events("collision").size(), 1);
  EXPECT_EQ(repo.ok({"issue", "list"})["total"], 2);
  EXPECT_THAT(column(repo.ok({"issue", "list", "--state", "Open"})["issues"], "title"),
              ElementsAre("Parser"));
  EXPECT_EQ(repo.ok({"issue", "list", "--label", "bug"})["total"], 0);
}

TEST_F(RustScript, LinksAddedAtOnceAreAllKept) {
  const std::string id = issue("Lexer");
  std::vector<Child> adding;
  for (const char* url : {"a:1", "a:2", "a:3", "a:4"})
    adding.push_back(repo.start({"issue", "link", "add", id, "--url", url}));
  for (Child& child : adding) EXPECT_THAT(child.wait(), Exits(0));
  EXPECT_EQ(repo.task(id)["links"].size(), 4);
}

TEST_F(RustScript, DependenciesReadAsTheyWereStatedAndReallyBlock) {
  const std::string c = issue("C");
  const std::string b = issue("B");
  const std::string a = issue("A");
  EXPECT_EQ(repo.ok({"issue", "dep", "add", a, "--target", b, "--type", "blocks"})["action"], "added");
  EXPECT_EQ(repo.ok({"issue", "dep", "add", c, "--target", b})["dep_type"], "depends_on");
  repo.ok({"issue", "dep", "add", c, "--target", a, "--type", "related_to"});
  EXPECT_THAT(deps({a}), ElementsAre("blocks B"));
  EXPECT_THAT(deps({b}), IsEmpty());
  EXPECT_THAT(deps({c}), UnorderedElementsAre("depends_on B", "related_to A"));
  EXPECT_THAT(deps({b, "--reverse"}), UnorderedElementsAre("blocks A", "depends_on C"));
  EXPECT_THAT(column(repo.ok({"issue", "dep", "topo"})["issues"], "title"), ElementsAre("A", "B", "C"));
  EXPECT_THAT(repo.grite({"issue", "dep", "add", a, "--target", c}), Fails(2, "cycle"));

  EXPECT_EQ(repo.task(b)["ready"], false);
  repo.ok({"issue", "dep", "remove", a, "--target", b, "--type", "blocks"});
  EXPECT_THAT(deps({a}), IsEmpty());
  EXPECT_EQ(repo.task(b)["ready"], true);
}

TEST_F(RustScript, EachKindOfLockKeepsOthersOutUntilItIsReleased) {
  for (const std::string& name :
       Args{"path:docs/a.md", "repo:global", "issue:" + issue("Lexer"), "issue:abcd1234", "deploy/100%2F*"}) {
    SCOPED_TRACE(name);
    const Json lock = repo.ok({"lock", "acquire", "--resource", name, "--ttl", "15m"});
    EXPECT_EQ(lock["ttl_seconds"], 900);
    EXPECT_EQ(lock["lock"]["resource"], name);
    const Json again = repo.ok({"lock", "acquire", name});
    EXPECT_EQ(again["nonce"], lock["nonce"]);
    EXPECT_GE(again["expires_unix_ms"], lock["expires_unix_ms"]);
    EXPECT_EQ(repo.ok({"lock", "renew", name, "--ttl", "60"})["ttl_seconds"], 60);
    for (const char* verb : {"acquire", "renew", "release"})
      EXPECT_THAT(other.grite({"lock", verb, name}), Fails(4, "conflict"));
    EXPECT_THAT(column(other.ok({"lock", "status"})["conflicts"], "resource"), ElementsAre(name));
    EXPECT_EQ(repo.ok({"lock", "release", name})["changed"], true);
    EXPECT_EQ(repo.ok({"lock", "release", name})["released"], true);
    EXPECT_EQ(repo.ok({"lock", "status"})["total"], 0);
  }
}

TEST_F(RustScript, LocksAreClaimsAndOverlapAsPathsDo) {
  const std::string id = issue("Lexer");
  repo.ok({"lock", "acquire", "issue:" + id});
  EXPECT_THAT(other.grite({"claim", id}), Exits(4));
  EXPECT_THAT(other.grite({"issue", "comment", id, "--body", "Mine", "--lock"}), Exits(4));
  EXPECT_THAT(other.ok({"issue", "comment", id, "--body", "Hello"})["warnings"].dump(), HasSubstr("locked"));

  repo.ok({"lock", "acquire", "path:src/"});
  repo.ok({"lock", "acquire", "path:src/a.rs"});
  EXPECT_THAT(other.grite({"lock", "acquire", "path:src/a.rs"}), Exits(4));
  EXPECT_THAT(other.grite({"lock", "acquire", "repo:global"}), Exits(4));
  repo.ok({"lock", "release", "path:src"});
  other.ok({"lock", "acquire", "repo:release"});
  EXPECT_THAT(repo.grite({"lock", "acquire", "deploy"}), Exits(4));
}

TEST_F(RustScript, GcEndsOnlyExpiredLocks) {
  repo.ok({"lock", "acquire", "path:mine", "--ttl", "60"});
  other.ok({"lock", "acquire", "path:theirs", "--ttl", "60"});
  other.ok({"lock", "acquire", "path:live", "--ttl", "2h"});
  const Checkout later = repo.with("GRITE_CLOCK_SKEW", "1h").with("GRITE_NO_DAEMON", "1");
  const Json collected = later.ok({"lock", "gc"});
  EXPECT_EQ(collected["removed"], 2);
  EXPECT_EQ(collected["kept"], 1);
  EXPECT_THAT(column(later.ok({"lock", "status"})["locks"], "resource"), ElementsAre("path:live"));
}

TEST_F(RustScript, AnActorIsSelectedByItsIdOrItsDataDirectory) {
  const Json made = repo.ok({"actor", "init", "--label", "worker", "--generate-key"});
  const std::string id = made.at("actor_id");
  const std::string dir = made.at("data_dir");
  const auto current = [](const Checkout& where, Args flags = {}) {
    flags.insert(flags.end(), {"actor", "current"});
    return where.ok(flags).at("actor_id");
  };
  EXPECT_NE(repo.ok({"actor", "init", "--label", "worker"})["actor_id"], id);
  EXPECT_EQ(repo.ok({"actor", "list"})["actors"].size(), 3);
  EXPECT_EQ(repo.ok({"actor", "show", id})["actor"]["label"], "worker");
  EXPECT_EQ(current(repo, {"--actor", id}), id);
  EXPECT_EQ(current(repo, {"--data-dir", dir + "/"}), id);
  EXPECT_EQ(current(repo.with("GRITE_HOME", dir)), id);
  EXPECT_EQ(current(repo, {"--data-dir", "mine"}), current(repo.with("GRITE_HOME", repo.path() / "mine")));
  EXPECT_NE(current(repo, {"--data-dir", "mine"}), current(repo));
  EXPECT_EQ(repo.human({"--data-dir", dir, "run", "printenv", "GRITE_ACTOR"}).out, "worker\n");

  EXPECT_NE(current(repo), id);
  EXPECT_EQ(repo.ok({"actor", "use", id})["default_actor"], id);
  EXPECT_EQ(current(repo), id);
  EXPECT_THAT(repo.grite({"actor", "use", "nobody"}), Fails(3, "not_found"));
}

TEST_F(RustScript, UpkeepReportsTheRealLog) {
  EXPECT_THAT(repo.grite({"snapshot"}), Exits(3));
  issue("Lexer");
  const Json head = repo.ok({"issue", "close", issue("Parser")}).at("wal_head");
  EXPECT_EQ(repo.ok({"snapshot"})["wal_head"], head);
  EXPECT_EQ(repo.ok({"snapshot", "list"})["total"], 0);
  EXPECT_EQ(repo.ok({"snapshot", "gc", "--keep", "1"})["deleted"], 0);
  EXPECT_EQ(repo.ok({"db", "stats"})["issue_count"], 2);
  EXPECT_EQ(repo.ok({"db", "check", "--verify-parents"})["events_valid"], 3);
  EXPECT_EQ(repo.ok({"rebuild", "--from-snapshot"})["wal_head"], head);
  EXPECT_EQ(repo.ok({"doctor", "--fix"})["applied"], Json::array({"rebuild"}));

  const Checkout store(repo.grite_dir() / "store.git");
  const std::string message = store.git({"log", "-1", "--format=%B", "log"});
  const std::string forged = std::string(message).replace(message.find("\"close\""), 7, "\"reopen\"");
  const std::string commit = store.git({"commit-tree", "log^{tree}", "-p", "log", "-m", forged});
  store.git({"update-ref", "refs/heads/log", commit.substr(0, 40)});
  const Reply verified = repo.grite({"db", "verify", "--verbose"});
  ASSERT_THAT(verified, Exits(1));
  EXPECT_EQ(verified.error["details"]["signatures_checked"], 4);
  EXPECT_EQ(verified.error["details"]["signatures_valid"], 3);
}

TEST_F(RustScript, APullSendsNothing) {
  const Checkout a = box.joined_clone("a").with("GRITE_NO_DAEMON", "1");
  const Checkout b = box.joined_clone("b").with("GRITE_NO_DAEMON", "1");
  a.create("Lexer");
  b.create("Parser");
  EXPECT_EQ(a.ok({"sync", "--push", "--remote", "origin"})["pushed"], true);
  EXPECT_EQ(b.ok({"sync", "--pull"})["events"], 1);
  EXPECT_EQ(a.ok({"sync"})["pull_events"], 0);
  EXPECT_THAT(a.grite({"sync", "--remote", "upstream"}), Fails(2, "grite.remote"));
}

TEST_F(RustScript, TheDaemonIsOptionalAndSaysWhatChanged) {
  repo.ok({"--no-daemon", "issue", "list"});
  repo.ok({"--no-daemon", "issue", "list"});
  EXPECT_EQ(repo.ok({"--data-dir", "x", "daemon", "status"})["daemon"]["running"], false);
  const Json started = repo.ok({"daemon", "start", "--idle-timeout", "300"});
  EXPECT_EQ(started["started"], true);
  EXPECT_EQ(started["idle_timeout_secs"], 300);
  EXPECT_EQ(repo.ok({"daemon", "start"})["started"], false);
  EXPECT_EQ(repo.ok({"daemon", "stop"})["stopped"], true);
  EXPECT_EQ(repo.ok({"daemon", "stop"})["stopped"], false);
}

TEST_F(RustScript, OutputAndErrorsAreAsAScriptExpects) {
  const std::string id = Json::parse(repo.human({"issue", "create", "--title", "Lexer"}).out).at("issue_id");
  repo.ok({"issue", "update", id, "--body", "a\\b \"\x7f\" é\n"});
  EXPECT_EQ(Json::parse(repo.human({"issue", "show", id}).out)["issue"]["body"], "a\\b \"\x7f\" é\n");
  EXPECT_EQ(repo.human({"--quiet", "issue", "list"}).out, "");
  EXPECT_EQ(repo.ok({"--quiet", "issue", "list"})["total"], 1);
  EXPECT_THAT(repo.grite({"issue", "show", "abcd1234"}), Fails(3, "not_found"));
  EXPECT_THAT(repo.grite({"issue", "update", id}), Fails(2, "invalid_args"));
  EXPECT_THAT(repo.grite({"lock", "acquire"}), Fails(2, "resource"));
  EXPECT_THAT(repo.grite({"context", "index", "--pattern", "*.rs"}), Fails(2, "no `context`"));
  EXPECT_THAT(repo.human({"help"}).out, AllOf(HasSubstr("issue, lock"), Not(HasSubstr("issue create"))));
}

}  // namespace
}  // namespace grite::test
