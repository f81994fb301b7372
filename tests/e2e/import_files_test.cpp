#include <map>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// With sorted members, so that two are equal whatever their order.
std::map<std::string, nlohmann::json> issues_by_id(const std::string& text) {
  std::map<std::string, nlohmann::json> issues;
  for (const std::string& line : lines_in(text)) {
    const auto issue = nlohmann::json::parse(line);
    issues[issue.at("id")] = issue;
  }
  return issues;
}

std::vector<std::string> import_warnings(const Json& report) {
  return report.at("warnings");
}

/// Imports `file`, and checks that it comes out as it went in and that a second import adds nothing.
Json import_and_round_trip(const Checkout& repo, const Path& file) {
  Json report = repo.ok({"import", file});
  const auto original = issues_by_id(read_file(file));
  auto exported = issues_by_id(repo.human({"export", "--format", "beads"}).out);
  EXPECT_EQ(report["created"], original.size());
  EXPECT_EQ(exported.size(), original.size());
  for (const auto& [id, issue] : original) EXPECT_EQ(exported[id].dump(), issue.dump());

  const std::string digest = repo.digest();
  EXPECT_EQ(repo.ok({"import", file})["unchanged"], original.size());
  EXPECT_EQ(repo.digest(), digest);
  EXPECT_EQ(repo.events("import").size(), 1);
  return report;
}

std::size_t count_listed(const Checkout& repo, Args flags) {
  flags.insert(flags.begin(), {"task", "list"});
  return repo.ok(flags)["tasks"].size();
}

TEST(ImportFiles, TheBacklogOfBeadsLeavesElevenReady) {
  SHARED_DATA_OR_SKIP(file, "beads/beads.jsonl");
  Sandbox box;
  const Checkout repo = box.repository();
  const Json report = import_and_round_trip(repo, file);
  EXPECT_EQ(report["created"], 704);
  EXPECT_THAT(import_warnings(report),
              Contains(HasSubstr("unknown ids, which are kept but block nothing (30)")));
  EXPECT_EQ(count_listed(repo, {"--state", "closed"}), 403);
  EXPECT_EQ(count_listed(repo, {"--ready"}), 11);
}

TEST(ImportFiles, TheBacklogOfBeadsViewerComesOutAsItWentIn) {
  SHARED_DATA_OR_SKIP(file, "beads/beads-viewer.jsonl");
  Sandbox box;
  const Checkout repo = box.repository();
  EXPECT_EQ(import_and_round_trip(repo, file)["created"], 39);
  EXPECT_EQ(count_listed(repo, {}), 15);
}

TEST(ImportFiles, TheBacklogOfBeadsUiComesOutAsItWentIn) {
  SHARED_DATA_OR_SKIP(file, "beads/beads-ui.jsonl");
  Sandbox box;
  const Checkout repo = box.repository();
  const Json report = import_and_round_trip(repo, file);
  EXPECT_EQ(report["created"], 23);
  EXPECT_EQ(report["deferred"], 1);
  EXPECT_EQ(count_listed(repo, {}), 22);
}

TEST(ImportFiles, TheExampleImportsWithoutAWarning) {
  Sandbox box;
  const Checkout repo = box.repository();
  EXPECT_EQ(import_and_round_trip(repo, source_file("examples/backlog.jsonl"))["warnings"], Json::array());
  EXPECT_EQ(repo.ok({"claim", "task"})["task"]["aliases"][0], "fetch-3");
}

TEST(ImportFiles, OddRecordsComeOutAsTheyWentIn) {
  Sandbox box;
  const Checkout repo = box.repository();
  write_file(box / "odd.jsonl",
             R"({"id":"a-1","title":"Bare"}
{"id":"b-1","title":"Nulls","description":null,"labels":["z","a","z"],"x":{"y":[1.5,null,"\u0000"]}}
{"id":"b-2","title":"Gone","description":"","status":"deleted"}
{"id":"c.d-3","title":"Later","status":"open","defer_until":"2999-01-01T00:00:00Z"}
{"id":"e-4","title":"Talk","comments":[{"id":1,"author":"agent-1","text":"Hi"},{"id":2,"text":""}]}
)");
  EXPECT_EQ(import_and_round_trip(repo, box / "odd.jsonl")["deferred"], 1);
  EXPECT_EQ(repo.task("b-2")["closed"]["reason"], "deleted");
  EXPECT_EQ(repo.task("c.d-3")["ready"], false);
  EXPECT_EQ(repo.task("e-4")["comment_count"], 1);
}

TEST(ImportFiles, AMisspelledStatusIsNotDeferredInSilence) {
  Sandbox box;
  write_file(box / "a", R"({"id":"a-1","title":"A","status":"opne"})");
  EXPECT_THAT(import_warnings(box.repository().ok({"import", box / "a"})), Contains(HasSubstr("a-1 (opne)")));
}

TEST(ImportFiles, TwoClonesThatImportOneFileMakeNoCopy) {
  Sandbox box;
  const std::vector<Checkout> clones = box.joined_clones(2);
  for (const Checkout& clone : clones) {
    EXPECT_EQ(clone.ok({"--offline", "import", source_file("examples/backlog.jsonl")})["created"], 24);
  }
  sync_all(clones);
  EXPECT_EQ(clones[0].digest(), clones[1].digest());
  EXPECT_EQ(clones[0].events("create").size(), 24);
  EXPECT_EQ(clones[0].events("close").size(), 2);
}

TEST(ImportFiles, ABrokenLineImportsNothingUnlessItIsSkipped) {
  Sandbox box;
  const Checkout repo = box.repository();
  const Path file = box / "broken.jsonl";
  write_file(file, read_file(source_file("examples/backlog.jsonl")) + R"({"id":"x-1","title":"cut)");
  const std::string digest = repo.digest();

  const Output refused = repo.human({"import", file});
  EXPECT_THAT(refused, Fails(Exit::bad_input, "line 25"));
  EXPECT_THAT(refused.err, HasSubstr("--skip-invalid"));
  EXPECT_EQ(repo.digest(), digest);

  const Json report = repo.ok({"import", file, "--skip-invalid"});
  EXPECT_EQ(report["created"], 24);
  EXPECT_THAT(import_warnings(report), Contains(HasSubstr("skipped line 25")));
}

TEST(ImportFiles, AMergeConflictImportsNothingUntilItsMarkersAreGone) {
  Sandbox box;
  const Checkout repo = box.repository();
  const Path file = box / "merged.jsonl";
  const std::string ours = "{\"id\":\"a-1\",\"title\":\"Newer\",\"updated_at\":\"2025-02-01T00:00:00Z\"}\n";
  const std::string theirs = "{\"id\":\"a-1\",\"title\":\"Older\",\"updated_at\":\"2025-01-01T00:00:00Z\"}\n";
  write_file(file, "<<<<<<< HEAD\n" + ours + "=======\n" + theirs + ">>>>>>> topic\n");
  EXPECT_THAT(repo.grite({"import", file, "--skip-invalid"}), Fails(Exit::bad_input, "merge conflict"));
  EXPECT_EQ(count_listed(repo, {}), 0);

  write_file(file, ours + theirs);
  EXPECT_THAT(import_warnings(repo.ok({"import", file})), Contains(HasSubstr("duplicate ids")));
  EXPECT_EQ(repo.task("a-1")["title"], "Newer");
}

TEST(ImportFiles, AnUnknownBlockerBlocksOnceItArrivesAndACycleIsReported) {
  Sandbox box;
  const Checkout repo = box.repository();
  write_file(box / "a",
             R"({"id":"a-1","title":"A","dependencies":[{"depends_on_id":"b-1","type":"blocks"}]})");
  write_file(box / "b",
             R"({"id":"b-1","title":"B","dependencies":[{"depends_on_id":"a-1","type":"blocks"}]})");
  EXPECT_THAT(import_warnings(repo.ok({"import", box / "a"})), Contains(HasSubstr("a-1 -> b-1")));
  EXPECT_EQ(repo.task("a-1")["ready"], true);
  EXPECT_THAT(import_warnings(repo.ok({"import", box / "b"})), Contains(HasSubstr("cycles")));
  EXPECT_EQ(repo.task("a-1")["ready"], false);
}

}  // namespace
}  // namespace grite::test
