#include <algorithm>
#include <random>

#include "grite/base/error.h"
#include "grite/base/id.h"
#include "grite/event/hash.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kWalRef = "refs/grite/wal";
constexpr const char* kWalParser = "000102030405060708090a0b0c0d0e0f";
constexpr const char* kWalLexer = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
constexpr const char* kWalDocs = "b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2";
constexpr const char* kWalAnn = "101112131415161718191a1b1c1d1e1f";
constexpr const char* kWalBob = "ffffffffffffffffffffffffffffffff";
constexpr const char* kWalSha = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
constexpr std::int64_t kWalStart = 1'700'000'000'000;

Json wal_bytes(const std::string& hex) {
  std::vector<std::uint8_t> bytes(hex.size() / 2);
  from_hex(hex, bytes);
  return Json::binary(bytes);
}

std::string wal_cbor(const Json& value) {
  std::string bytes;
  Json::to_cbor(value, bytes);
  return bytes;
}

/// An event as the Rust grite writes it. The members are in the order of its payload.
struct WalEvent {
  std::string issue;
  std::int64_t second = 0;
  std::string kind;
  Json members;
  std::string actor = kWalAnn;

  /// With the schema's version where the id goes.
  Json hashed() const {
    const Args kinds = {"IssueCreated",    "IssueUpdated",         "CommentAdded",    "LabelAdded",
                        "LabelRemoved",    "StateChanged",         "LinkAdded",       "AssigneeAdded",
                        "AssigneeRemoved", "AttachmentAdded",      "DependencyAdded", "DependencyRemoved",
                        "ContextUpdated",  "ProjectContextUpdated"};
    Json payload = Json::array();
    for (const auto& [name, value] : members.items())
      payload.push_back(name == "target" || name == "sha256" ? wal_bytes(value) : value);
    return {1,
            wal_bytes(issue),
            wal_bytes(actor),
            kWalStart + 1000 * second,
            nullptr,
            std::ranges::find(kinds, kind) - kinds.begin() + 1,
            payload};
  }
  std::string id() const { return hash_of<EventId>(wal_cbor(hashed())).hex(); }
  Json in_chunk() const {
    Json item = hashed();
    item[0] = wal_bytes(id());
    item.push_back(nullptr);
    return item;
  }
  Json in_export() const {
    return {{"event_id", id()},
            {"issue_id", issue},
            {"actor", actor},
            {"ts_unix_ms", kWalStart + 1000 * second},
            {"kind", {{kind, members}}}};
  }
};
using WalEvents = std::vector<WalEvent>;

WalEvent wal_create(const char* issue, const char* title, std::int64_t second = 0) {
  return {issue, second, "IssueCreated", {{"title", title}, {"body", "Body"}, {"labels", Args{"bug", "p0"}}}};
}

WalEvent wal_edge(const char* issue, std::int64_t second, const char* type, const char* target,
                  const char* kind = "DependencyAdded") {
  return {issue, second, kind, {{"target", target}, {"dep_type", type}}};
}

std::string wal_header() {
  return {"GRITECNK\1\0\7cbor-v1", 18};
}

std::string wal_chunk(const WalEvents& events) {
  Json items = Json::array();
  for (const WalEvent& event : events) items.push_back(event.in_chunk());
  return wal_header() + wal_cbor(items);
}

/// Commits `chunk` to the log in `repository`, as if its content were `claimed`. Returns the commit.
std::string wal_append(const Path& repository, const std::string& chunk, const std::string& claimed = {}) {
  const std::string parent = git(repository, {"for-each-ref", "--format=%(objectname)", kWalRef});
  const std::string hash = hash_of<EventId>(claimed.empty() ? chunk : claimed).hex();
  const Json meta = {
      {"schema_version", 1}, {"chunk_hash", hash}, {"prev_wal", parent.empty() ? Json() : Json(parent)}};
  const auto file = [](const std::string& path, const std::string& text) {
    return "M 644 inline " + path + "\ndata " + std::to_string(text.size()) + "\n" + text + "\n";
  };
  git(repository, {"fast-import", "--quiet"},
      "commit refs/grite/wal\ncommitter grite <grit@local> 1700000000 +0000\ndata 0\n" +
          (parent.empty() ? "" : "from " + parent + "\n") + "deleteall\n" + file("meta.json", meta.dump(2)) +
          file("events/2023/11/14/" + hash + ".bin", chunk));
  return git(repository, {"rev-parse", kWalRef});
}

std::string wal_export(const WalEvents& events, const Args& issues = {}) {
  Json document = {{"meta", {{"schema_version", 1}}}, {"issues", Json::array()}, {"events", Json::array()}};
  for (const std::string& issue : issues) document["issues"].push_back({{"issue_id", issue}});
  for (const WalEvent& event : events) document["events"].push_back(event.in_export());
  return document.dump(2);
}

WalEvents wal_tracker() {
  return {
      wal_create(kWalParser, "Test"),
      wal_create(kWalLexer, "Lexer", 1),
      wal_create(kWalDocs, "Docs", 2),
      {kWalParser, 3, "IssueUpdated", {{"title", "By Bob"}, {"body", nullptr}}, kWalBob},
      {kWalParser, 3, "IssueUpdated", {{"title", "By Ann"}, {"body", "Größer"}}},
      {kWalParser, 4, "CommentAdded", {{"body", "Looks good"}}, kWalBob},
      {kWalParser, 5, "LabelRemoved", {{"label", "p0"}}},
      {kWalParser, 6, "LabelAdded", {{"label", "wip"}}},
      {kWalParser, 6, "AssigneeAdded", {{"user", "alice"}}},
      {kWalParser, 6, "AssigneeAdded", {{"user", "bob"}}},
      {kWalParser, 7, "AssigneeRemoved", {{"user", "bob"}}},
      {kWalParser, 5, "LinkAdded", {{"url", "https://example.com"}, {"note", "ref"}}},
      {kWalParser, 6, "LinkAdded", {{"url", "https://example.org"}, {"note", nullptr}}},
      {kWalParser, 8, "AttachmentAdded", {{"name", "log.txt"}, {"sha256", kWalSha}, {"mime", "text/plain"}}},
      wal_edge(kWalLexer, 9, "blocks", kWalParser),
      wal_edge(kWalDocs, 9, "depends_on", kWalParser),
      wal_edge(kWalDocs, 9, "depends_on", kWalLexer),
      wal_edge(kWalDocs, 10, "depends_on", kWalLexer, "DependencyRemoved"),
      wal_edge(kWalParser, 9, "related_to", kWalDocs),
      {kWalLexer, 11, "StateChanged", {{"state", "closed"}}, kWalBob},
      // By a slow clock, so they lose to the creation.
      {kWalDocs, 1, "StateChanged", {{"state", "closed"}}, kWalBob},
      {kWalDocs, 1, "IssueUpdated", {{"title", "Too early"}, {"body", nullptr}}, kWalBob},
      {kWalBob, 12, "ProjectContextUpdated", {{"key", "k"}, {"value", "v"}}},
  };
}

class RustImport : public ::testing::Test {
 protected:
  void append(const WalEvents& events) const { wal_append(repo.path(), wal_chunk(events)); }
  Json import_log() const { return repo.ok({"import", "."}); }

  Sandbox box;
  const Checkout repo = box.repository();
};

TEST(RustVectors, TheLogsOfTheseTestsHaveThePublishedIds) {
  const WalEvents events = wal_tracker();
  EXPECT_EQ(events[0].id(), "9c2aee7924bf7482dd3842c6ec32fd5103883b9d2354f63df2075ac61fe3d827");
  EXPECT_EQ(events[11].id(), "b8af76be8b7a40244bb8e731130ed52969a77b87532dadf9a00a352eeb00e3b5");
  EXPECT_EQ(events[13].id(), "dc83946d33437f0b73d8b04c63f7b0b85b9e9a24e790fee3ca129d3d8b870749");
}

TEST_F(RustImport, IssuesAreAsTheRustGriteShowsThem) {
  append(wal_tracker());

  const Json report = import_log();

  EXPECT_EQ(report["created"], 3);
  ASSERT_EQ(report["warnings"].size(), 1);
  EXPECT_THAT(report["warnings"][0].dump(), HasSubstr("context events, which are not imported (1)"));
  const Json parser = repo.task("00010203");
  EXPECT_EQ(parser["id"], kWalParser);
  EXPECT_EQ(parser["title"], "By Bob");
  EXPECT_EQ(parser["body"], "Größer");
  EXPECT_EQ(parser["labels"], Args({"bug", "wip"}));
  EXPECT_EQ(parser["assignees"], Args({"alice"}));
  EXPECT_EQ(parser["blocked_by"], Args({kWalLexer}));
  EXPECT_EQ(parser["created_ts"], kWalStart);
  const auto link = [](const char* type, const std::string& to) {
    return Json{{"type", type}, {"target", to}};
  };
  EXPECT_EQ(parser["links"],
            Json({link("url", "https://example.com\nref"), link("url", "https://example.org"),
                  link("attachment", std::string("log.txt\n") + kWalSha + "\ntext/plain"),
                  link("related_to", kWalDocs)}));
  const Json comment = repo.events("comment", kWalParser).at(0);
  EXPECT_EQ(comment["actor_name"], kWalBob);
  EXPECT_EQ(comment["ts"], kWalStart + 4000);
  EXPECT_EQ(repo.events("close", kWalLexer).at(0)["ts"], kWalStart + 11'000);
  const Json docs = repo.task(kWalDocs);
  EXPECT_EQ(docs["title"], "Docs");
  EXPECT_EQ(docs["status"], "blocked");
  EXPECT_EQ(docs["blocked_by"], Args({kWalParser}));
}

TEST_F(RustImport, LogAndExportGiveTheSameTasksInAnyOrderAndEncoding) {
  WalEvents events = wal_tracker();
  append(events);
  import_log();
  const Json tasks = repo.ok({"export"})["tasks"];

  const unsigned seed = std::random_device()();
  SCOPED_TRACE(seed);
  events.push_back(events[5]);
  std::ranges::shuffle(events, std::mt19937(seed));
  std::string saved = "\xEF\xBB\xBF";
  for (const char byte : wal_export(events, {kWalParser}))
    saved += byte == '\n' ? "\r\n" : std::string(1, byte);
  const Checkout other = box.repository("other");
  EXPECT_EQ(other.grite({"import", "-"}, saved).data["format"], "grite-rs");

  EXPECT_EQ(other.ok({"export"})["tasks"], tasks);
  EXPECT_EQ(other.ok({"import", repo.path()})["unchanged"], 3);
}

TEST_F(RustImport, ImportingAgainTakesInWhatIsNewEvenIfItIsOlder) {
  append(wal_tracker());
  import_log();
  repo.ok({"task", "label", "add", kWalParser, "--label", "ours"});
  append({{kWalDocs, 3, "CommentAdded", {{"body", "Written offline"}}, kWalBob},
          wal_edge(kWalLexer, 20, "blocks", kWalParser, "DependencyRemoved"),
          {kWalLexer, 21, "StateChanged", {{"state", "open"}}}});

  EXPECT_EQ(import_log()["updated"], 3);

  EXPECT_EQ(repo.task(kWalDocs)["comment_count"], 1);
  EXPECT_EQ(repo.task(kWalLexer)["state"], "open");
  const Json parser = repo.task(kWalParser);
  EXPECT_EQ(parser["blocked_by"], Json::array());
  EXPECT_EQ(parser["labels"], Args({"bug", "ours", "wip"}));
  EXPECT_EQ(parser["comment_count"], 1);
  EXPECT_EQ(import_log()["unchanged"], 3);
  EXPECT_EQ(repo.grite({"import", "-"}, wal_export(wal_tracker())).data["unchanged"], 3);
}

TEST_F(RustImport, ADamagedChunkIsNamedAndCanBeSkipped) {
  const std::string sound = wal_chunk({wal_create(kWalLexer, "Lexer")});
  std::string forged = sound;
  forged.replace(forged.find("Lexer"), 1, "V");
  const std::string first = wal_append(repo.path(), forged + "!", sound);
  append({wal_create(kWalParser, "Test")});
  const std::vector<std::pair<std::string, std::string>> damage = {
      {forged, "its id is not the hash of its content"},
      {sound.substr(0, 40), "is cut short"},
      {"PNG", "does not start with GRITECNK"},
      {wal_header() + std::string(1'000'000, '\x81'), "nested more than 8 deep"},
      {wal_header() + std::string(1'000'000, '\x7f'), "not canonical"},
      {wal_header() + "\x9b" + std::string(8, '\xff'), "is cut short"},
      {wal_header() + "\x81\x61\xff", "not UTF-8"},
      {wal_chunk({{kWalDocs, 0, "IssueCreated", {{"title", 1}, {"body", ""}, {"labels", Args()}}}}),
       "`title` is not text"},
      {wal_chunk({wal_create(kWalDocs, std::string(5000, 't').c_str())}), "the title has 5000 bytes"}};
  Args commits;
  for (const auto& [chunk, cause] : damage) commits.push_back(wal_append(repo.path(), chunk));

  EXPECT_THAT(repo.human({"import", "."}),
              Fails(Exit::bad_input, "commit " + first + ", file events/2023/11/14/" +
                                         hash_of<EventId>(sound).hex() + ".bin: the chunk was changed"));
  EXPECT_EQ(repo.ok({"status"})["events"], 0);

  const Json report = repo.ok({"import", "--skip-invalid", "."});
  EXPECT_EQ(report["created"], 1);
  ASSERT_EQ(report["skipped"], Json({1, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
  for (std::size_t i = 0; i < damage.size(); ++i) {
    EXPECT_THAT(report["warnings"][i + 1].dump(),
                ::testing::AllOf(HasSubstr(commits[i]), HasSubstr(damage[i].second)));
  }
}

TEST_F(RustImport, AnExportThatIsNotWholeIsRefusedWithItsLine) {
  const auto import_text = [&](const std::string& text) { return repo.human({"import", "-"}, text); };
  std::string text = wal_export({wal_create(kWalParser, "Test")});

  EXPECT_THAT(import_text(text.substr(0, text.find("\"actor\""))),
              Fails(Exit::bad_input, "line 10: not valid JSON"));
  EXPECT_THAT(import_text(text.replace(text.find("Test"), 1, "B")),
              Fails(Exit::bad_input, "line 7: event 9c2aee79 was changed"));
  EXPECT_THAT(import_text(wal_export({}, {kWalParser})), Fails(Exit::bad_input, "export without --since"));
  EXPECT_THAT(repo.human({"import", "--format", "grite-rs", "."}),
              Fails(Exit::bad_input, "has no refs/grite/wal"));
}

TEST(RustNeighbour, ItsRefsAndFilesAreLeftAlone) {
  Sandbox box;
  const std::string tip = wal_append(box.remote(), wal_chunk(wal_tracker()));
  const Args refs = {kWalRef, "refs/grite/locks/0123456789abcdef", "refs/grite/snapshots/1700000000000"};
  for (const std::string& ref : refs) git(box.remote(), {"update-ref", ref, tip});
  const Checkout a = box.clone("a");
  const Checkout b = box.clone("b");
  const Args files = {"config.toml", "daemon.lock", "sled.lock", "sled/db", "actors/1011/config.toml"};
  for (const std::string& file : files) write_file(a.path() / ".git/grite" / file, "theirs");

  a.ok({"import", box.remote()});
  b.ok({"import", box.remote()});
  for (const Checkout& clone : {a, b, a}) clone.ok({"sync"});
  EXPECT_EQ(a.ok({"claim", "task"})["task"]["id"], kWalParser);
  a.ok({"doctor"});

  EXPECT_EQ(a.events("create").size(), 3);
  for (const std::string& ref : refs) EXPECT_EQ(git(box.remote(), {"rev-parse", ref}), tip);
  for (const std::string& file : files) EXPECT_EQ(read_file(a.grite_dir() / file), "theirs");
  EXPECT_THAT(git(a.grite_dir() / "store.git", {"rev-list", "--all"}), Not(HasSubstr(tip)));
  EXPECT_EQ(a.git({"for-each-ref", "refs/grite"}), "");
}

class InitOffers : public ::testing::Test {
 protected:
  static Args commands(const Checkout& where, const Args& args = {"init"}) {
    const Json data = where.ok(args);
    Args lines;
    for (const Json& offer : data.at("imports")) lines.push_back(offer.at("command"));
    return lines;
  }
  static Output shell(const Checkout& where, const std::string& line, const std::string& input = {}) {
    return run({.argv = {"sh", "-c", R"(PATH="$0:$PATH"; )" + line, grite_program().parent_path()},
                .directory = where.path(),
                .env = {{"CI", ""}, {"SHELL", "/bin/sh"}},
                .input = input});
  }

  Sandbox box;
};

TEST_F(InitOffers, BeadsIsOfferedUnderAnyNameUntilItIsImported) {
  const Checkout repo = box.repository();
  const Json first = repo.ok({"init", "--no-agents-md"});
  EXPECT_EQ(first["action"], "created");
  EXPECT_EQ(first["imports"], Json::array());
  EXPECT_EQ(repo.ok({"init"})["action"], "existing");
  EXPECT_EQ(repo.git({"status", "--porcelain"}), "");

  write_file(repo.path() / ".beads/beads.db", "SQLite");
  write_file(repo.path() / ".beads/issues.jsonl", "");
  write_file(repo.path() / ".beads/deletions.jsonl", R"({"id":"bd-2"})");
  EXPECT_EQ(commands(repo), Args{"bd export -o .beads/issues.jsonl && grite import .beads/issues.jsonl"});

  write_file(repo.path() / ".beads/our team.jsonl", R"({"id":"bd-1","title":"Fix it"})");
  write_file(repo.path() / "src/main.c", "");
  const std::string command = commands(repo, {"init", "-C", "src"}).at(0);
  EXPECT_THAT(shell(repo, "grite init", "y\n").out, HasSubstr("`grite import '.beads/our team.jsonl'`"));
  EXPECT_THAT(shell(repo, command).out, HasSubstr("1 task created"));
  EXPECT_EQ(commands(repo), Args{});
}

TEST_F(InitOffers, ALogOnTheRemoteIsOfferedWithItsFetch) {
  wal_append(box.remote(), wal_chunk(wal_tracker()));
  const Checkout clone = box.clone("a");

  EXPECT_EQ(commands(clone, {"init", "--offline"}), Args{});
  EXPECT_EQ(commands(clone),
            Args{"git fetch origin refs/grite/wal:refs/grite/wal && grite import --format grite-rs ."});
  clone.git({"fetch", "-q", "origin", "refs/grite/wal:refs/grite/wal"});
  EXPECT_THAT(shell(clone, commands(clone, {"init", "--offline"}).at(0)).out, HasSubstr("3 tasks created"));
  EXPECT_EQ(commands(clone), Args{});
}

TEST_F(InitOffers, AtATerminalAYesImportsAndWritesNothingOfTheUsers) {
  const std::string tip = wal_append(box.remote(), wal_chunk(wal_tracker()));
  git(box.path(), {"clone", "-q", "--no-local", box.remote(), "a"});
  const Checkout clone(box / "a");
  if (shell(clone, "command -v script").exit != 0) GTEST_SKIP() << "no `script` to make a terminal";

  EXPECT_THAT(shell(clone, "script -qec 'grite init </dev/null' /dev/null").out, Not(HasSubstr("[y/N]")));
  EXPECT_THAT(shell(clone, "script -qec 'grite init' /dev/null", "\n").out, HasSubstr("on origin? [y/N]"));
  EXPECT_EQ(clone.ok({"status"})["events"], 0);
  EXPECT_THAT(shell(clone, "script -qec 'grite init' /dev/null", "Yes\n").out, HasSubstr("3 tasks from"));

  EXPECT_EQ(clone.task(kWalLexer)["state"], "closed");
  EXPECT_EQ(clone.git({"for-each-ref", "refs/grite"}), "");
  EXPECT_NE(shell(clone, "git cat-file -e " + tip).exit, 0);
}

}  // namespace
}  // namespace grite::test
