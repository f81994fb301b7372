#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

/// Imports versions of the issue `t-1`. Those of years before 2025 are older than any change made in grite,
/// and those of years after 2900 are newer.
class ImportChanges : public testing::Test {
 protected:
  Json import_version(const Checkout& into, int year, const Json& members = Json::object()) {
    Json issue = {{"id", "t-1"},
                  {"title", "First"},
                  {"status", "open"},
                  {"created_at", "2000-01-01T00:00:00Z"},
                  {"updated_at", std::to_string(year) + "-01-01T00:00:00Z"}};
    issue.update(members);
    write_file(box / "issues.jsonl", issue.dump());
    return into.ok({"--offline", "import", box / "issues.jsonl"});
  }
  Json import_version(int year, const Json& members = Json::object()) {
    return import_version(repo, year, members);
  }

  Path export_beads() {
    write_file(box / "export.jsonl", repo.human({"export", "--format", "beads"}).out);
    return box / "export.jsonl";
  }

  static Json comments(const std::vector<std::string>& texts) {
    Json list = Json::array();
    for (const std::string& text : texts) list.push_back({{"author", "agent-1"}, {"text", text}});
    return list;
  }

  Json task() const { return repo.task("t-1"); }

  Sandbox box;
  Checkout repo = box.repository();
};

TEST_F(ImportChanges, ANewerRecordIsAppliedOnce) {
  import_version(2001, {{"description", "Old"}, {"labels", {"a", "b"}}, {"comments", comments({"one"})}});
  const Json newer = {{"title", "Second"},   {"priority", 0},      {"labels", {"b", "c"}},
                      {"assignee", "agent"}, {"status", "closed"}, {"comments", comments({"one", "two"})}};
  EXPECT_EQ(import_version(2002, newer)["updated"], 1);
  const Json changed = task();
  EXPECT_EQ(changed["title"], "Second");
  EXPECT_EQ(changed["body"], "");
  EXPECT_EQ(changed["priority"], 0);
  EXPECT_EQ(changed["labels"], Json::array({"b", "c"}));
  EXPECT_EQ(changed["assignees"], Json::array({"agent"}));
  EXPECT_EQ(changed["comment_count"], 2);
  EXPECT_EQ(changed["state"], "closed");
  EXPECT_EQ(nlohmann::json::parse(read_file(export_beads())),
            nlohmann::json::parse(read_file(box / "issues.jsonl")));

  const Json log = repo.ok({"log"});
  EXPECT_EQ(import_version(2002, newer)["unchanged"], 1);
  EXPECT_EQ(repo.ok({"log"}), log);
}

TEST_F(ImportChanges, AnEarlierImportIsNoChangeMadeInGrite) {
  import_version(2001);
  import_version(2002, {{"title", "Second"}, {"labels", {"a"}}, {"status", "closed"}});
  EXPECT_EQ(import_version(2003, {{"title", "Third"}})["warnings"], Json::array());
  EXPECT_EQ(task()["title"], "Third");
  EXPECT_EQ(task()["labels"], Json::array());
  EXPECT_EQ(task()["ready"], true);
}

TEST_F(ImportChanges, AnOldExportDoesNotReopenFinishedWork) {
  import_version(2002, {{"status", "closed"}});
  EXPECT_EQ(import_version(2001)["unchanged"], 1);
  EXPECT_EQ(task()["state"], "closed");
}

TEST_F(ImportChanges, ARecordThatNeverHeardOfACloseDoesNotReopen) {
  import_version(2001);
  repo.ok({"close", "t-1"});
  import_version(2901, {{"priority", 1}});
  EXPECT_EQ(task()["priority"], 1);
  EXPECT_EQ(task()["state"], "closed");
}

TEST_F(ImportChanges, ALaterChangeInGriteStands) {
  import_version(2001, {{"description", "Old"}});
  repo.ok({"task", "update", "t-1", "--body", "Ours"});
  repo.ok({"close", "t-1"});
  repo.ok({"task", "reopen", "t-1"});
  const Json theirs = {{"description", "Theirs"},
                       {"priority", 1},
                       {"status", "closed"},
                       {"closed_at", "2002-01-01T00:00:00Z"}};
  EXPECT_EQ(import_version(2002, theirs)["warnings"].size(), 1);
  EXPECT_EQ(task()["priority"], 1);

  import_version(2901, theirs);
  EXPECT_EQ(task()["body"], "Ours");
  EXPECT_EQ(task()["state"], "open");

  import_version(2902, {{"description", "Newest"}});
  EXPECT_EQ(task()["body"], "Newest");
}

TEST_F(ImportChanges, AChangedRecordWithTheSameDateIsReported) {
  import_version(2001);
  const Json report = import_version(2001, {{"title", "Edited by hand"}});
  EXPECT_EQ(report["unchanged"], 1);
  EXPECT_THAT(report["warnings"].dump(), testing::HasSubstr("not dated later"));
}

TEST_F(ImportChanges, ATaskUnderALiveClaimIsNotClosed) {
  import_version(2001);
  repo.as("agent-7").ok({"claim", "t-1"});
  EXPECT_THAT(import_version(2901, {{"status", "closed"}})["warnings"].dump(),
              testing::HasSubstr("held by agent-7"));
  EXPECT_EQ(task()["claim"]["actor_name"], "agent-7");
}

TEST_F(ImportChanges, ACloseByImportOutlastsASyncDespiteAnOpenBlocker) {
  const std::vector<Checkout> clones = box.joined_clones(2);
  const Json blocked = Json::array({{{"depends_on_id", clones[0].create("Blocker")}, {"type", "blocks"}}});
  import_version(clones[0], 2001, {{"dependencies", blocked}});
  import_version(clones[0], 2002, {{"dependencies", blocked}, {"status", "closed"}});
  sync_all(clones);
  EXPECT_EQ(clones[1].task("t-1")["state"], "closed");

  import_version(clones[1], 2003, {{"dependencies", blocked}});
  sync_all(clones);
  EXPECT_EQ(clones[0].task("t-1")["state"], "open");
}

TEST_F(ImportChanges, ClonesThatImportDifferentVersionsKeepTheNewer) {
  const std::vector<Checkout> clones = box.joined_clones(2);
  import_version(clones[0], 2002, {{"title", "Second"}, {"comments", comments({"one", "two"})}});
  import_version(clones[1], 2001, {{"description", "Dropped since"}, {"comments", comments({"one"})}});
  sync_all(clones);
  EXPECT_EQ(clones[0].digest(), clones[1].digest());
  const Json merged = clones[1].task("t-1");
  EXPECT_EQ(merged["title"], "Second");
  EXPECT_EQ(merged["body"], "");
  EXPECT_EQ(merged["comment_count"], 2);
}

TEST_F(ImportChanges, AnExportChangesNothingHereAndCarriesEveryChangeElsewhere) {
  import_version(2001, {{"description", "Old"}, {"ephemeral", true}, {"notes", "Kept"}});
  const std::string epic = repo.create("Epic", {"--label", "big", "--priority", "1"});
  const std::string done = repo.create("Done", {"--path", "src/**", "--check", "unit"});
  const std::string next = repo.create("Next", {"--blocked-by", "t-1"});
  repo.ok({"close", done, "--force", "--reason", "Shipped"});
  repo.ok({"task", "defer", next});
  repo.ok({"task", "update", "t-1", "--title", "Ours", "--body", "New", "--parent", epic});
  repo.ok({"task", "undefer", "t-1"});
  repo.ok({"task", "dep", "add", "t-1", "--blocked-by", done});
  repo.ok({"task", "comment", "t-1", "--body", "A remark"});
  const Path file = export_beads();

  const Checkout other = box.repository("other");
  EXPECT_EQ(other.ok({"import", file})["created"], 4);
  for (const std::string& id : {epic, done, next, std::string("t-1")}) {
    const Json here = repo.task(id);
    const Json there = other.task(id);
    for (const char* field : {"id", "title", "body", "state", "priority", "labels", "blocked_by", "parent",
                              "ready", "deferred", "paths", "check", "comment_count", "created_ts"}) {
      EXPECT_EQ(there.at(field), here.at(field)) << field << " of " << here["title"];
    }
  }

  repo.ok({"task", "update", "t-1", "--title", "After the export"});
  const Json log = repo.ok({"log"});
  EXPECT_EQ(repo.ok({"import", file})["unchanged"], 4);
  EXPECT_EQ(repo.ok({"log"}), log);
}

TEST_F(ImportChanges, ATaskMadeInGriteTakesChangesMadeInBeads) {
  const std::string id = repo.create("Ours");
  repo.ok({"task", "comment", id, "--body", "A remark"});
  Json issue = Json::parse(read_file(export_beads()));
  repo.ok({"task", "update", id, "--title", "After the export"});
  issue.update({{"priority", 0}, {"updated_at", "2901-01-01T00:00:00Z"}});
  write_file(box / "back.jsonl", issue.dump());

  EXPECT_EQ(repo.ok({"import", box / "back.jsonl"})["updated"], 1);
  EXPECT_EQ(repo.task(id)["priority"], 0);
  EXPECT_EQ(repo.task(id)["title"], "After the export");
  EXPECT_EQ(repo.task(id)["comment_count"], 1);
}

}  // namespace
}  // namespace grite::test
