
#include "grite/event/event.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
namespace fs = std::filesystem;

std::vector<Json> parsed_lines(const std::string& text) {
  std::vector<Json> values;
  for (const std::string& line : lines_in(text)) values.push_back(Json::parse(line));
  return values;
}

class CliLog : public ::testing::Test {
 protected:
  Sandbox box;
  const Checkout repo = box.repository().as("ann");
  const std::string task = repo.create("First");
};

TEST_F(CliLog, FiltersByTaskActorTimeAndNumber) {
  repo.as("bob").create("Second");
  repo.ok({"close", task});
  EXPECT_EQ(repo.ok({"log", task})["events"].size(), 2U);
  EXPECT_EQ(repo.ok({"log", "--by", "bob"})["events"].size(), 1U);
  EXPECT_EQ(repo.ok({"log", "--since", "1h"})["events"].size(), 3U);
  EXPECT_EQ(repo.ok({"log", "--since", "2999-01-01"})["events"].size(), 0U);
  EXPECT_EQ(repo.ok({"log", "--limit", "1"})["events"].at(0)["kind"], "close");
  EXPECT_EQ(Json(parsed_lines(repo.human({"log", "--format", "jsonl", "--json"}).out)),
            repo.ok({"log"})["events"]);
}

TEST_F(CliLog, AnAttemptIsReadBackByItsKindAndLeavesTheTaskAlone) {
  const Json before = repo.ok({"task", "show", task})["task"];
  repo.as("bob").ok({"task", "attempt", task, "--result", "failed", "--summary", "A wider tile", "--before",
                     "TILE 16", "--after", "TILE 32", "--tag", "op:matmul"});

  const Json attempts = repo.ok({"log", "--kind", "attempt"})["events"];
  ASSERT_EQ(attempts.size(), 1U);
  EXPECT_EQ(attempts[0]["actor_name"], "bob");
  EXPECT_EQ(attempts[0]["data"]["result"], "failed");
  EXPECT_EQ(attempts[0]["data"]["after"], "TILE 32");
  for (const char* field : {"state", "ready", "claim", "comment_count"}) {
    EXPECT_EQ(repo.ok({"task", "show", task})["task"][field], before[field]) << field;
  }
}

TEST_F(CliLog, AnExportedEventCanBeVerified) {
  const Json exported = parsed_lines(repo.human({"export", "--format", "jsonl"}).out).at(0);
  const auto decoded = decode(exported["signed"].get<std::string>());
  ASSERT_TRUE(std::holds_alternative<Event>(decoded));
  EXPECT_EQ(exported["event_id"], std::get<Event>(decoded).id.hex());
}

TEST_F(CliLog, ExportToAFileMatchesStandardOutputAndKeepsALink) {
  write_file(repo.path() / "real.json", "old");
  fs::create_symlink("real.json", repo.path() / "link.json");
  EXPECT_EQ(repo.ok({"export", "--out", "link.json"})["task_count"], 1);
  const std::string written = read_file(repo.path() / "real.json");
  EXPECT_EQ(written, repo.human({"export"}).out);
  EXPECT_EQ(Json::parse(written)["tasks"], repo.ok({"export"})["tasks"]);
  EXPECT_THAT(repo.grite({"export", "--out", "missing/out.json"}), Fails(2, "missing/out.json"));
}

TEST_F(CliLog, ImportReadsStandardInputAndItsWarningsStayJson) {
  const std::string file =
      R"({"id":"bd-1","title":"Kept","status":"open","created_at":"2025-01-01T00:00:00Z","updated_at":"2025-01-01T00:00:00Z"})"
      "\n{broken\n";
  EXPECT_THAT(repo.grite({"import", "-"}, file), Fails(2, "line 2"));
  const Reply imported = repo.grite({"import", "-", "--skip-invalid"}, file);
  EXPECT_EQ(imported.err, "");
  EXPECT_EQ(imported.data["created"], 1);
  EXPECT_THAT(imported.data["warnings"].dump(), HasSubstr("line 2"));
  EXPECT_THAT(repo.human({"task", "list"}).out, HasSubstr("bd-1"));
  EXPECT_THAT(repo.human({"export", "--format", "beads"}).out, HasSubstr(R"("id":"bd-1")"));
  EXPECT_THAT(repo.grite({"import", "absent.jsonl"}), Fails(2, "absent.jsonl"));
}

TEST_F(CliLog, SyncWithoutARemoteSaysHowToAddOne) {
  EXPECT_THAT(repo.human({"sync"}), Fails(5, "git remote add"));
}

TEST_F(CliLog, RebuildKeepsTheDigest) {
  const std::string digest = repo.digest();
  EXPECT_EQ(repo.ok({"rebuild"})["digest"], digest);
}

TEST_F(CliLog, DoctorFindsAndFixesAnExposedKey) {
  EXPECT_EQ(repo.ok({"doctor"})["sound"], true);
  const Path key = *fs::directory_iterator(repo.grite_dir() / "keys");
  fs::permissions(key, fs::perms::others_read, fs::perm_options::add);
  const Reply unsound = repo.grite({"doctor"});
  EXPECT_THAT(unsound, Fails(1, key.string()));
  EXPECT_EQ(unsound.error["details"]["sound"], false);
  EXPECT_THAT(repo.grite({"doctor", "--fix"}), Exits(0));
  EXPECT_EQ(fs::status(key).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(CliDoctor, ReportsACycleThatAMergeMade) {
  Sandbox box;
  const std::vector<Checkout> clones = box.joined_clones(2);
  const std::string first = clones[0].create("First");
  const std::string second = clones[0].create("Second");
  sync_all(clones);
  clones[0].ok({"task", "dep", "add", first, "--blocked-by", second, "--offline"});
  clones[1].ok({"task", "dep", "add", second, "--blocked-by", first, "--offline"});
  sync_all(clones);
  EXPECT_THAT(clones[0].grite({"doctor", "--fix"}),
              ::testing::AllOf(Fails(1, "cycle"), Fails(1, first.substr(0, 8))));
  clones[0].ok({"task", "dep", "remove", first, "--blocked-by", second});
  EXPECT_THAT(clones[0].grite({"doctor"}), Exits(0));
}

}  // namespace
}  // namespace grite::test
