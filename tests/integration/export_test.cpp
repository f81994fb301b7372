#include "grite/view/database.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Export : public ::testing::Test {
 protected:
  std::string export_to(const Checkout& from, const std::string& format) const {
    const std::string file = box / ("export." + format);
    from.ok({"export", "--format", format, "--out", file});
    return file;
  }

  Sandbox box;
  const Checkout repo = box.repository().as("ann");
  const std::string task =
      repo.create("<b>[x](y) \x1b[31m", {"--body", "```\n- [ ] no task", "--label", "bug"});
};

TEST_F(Export, ABundleCarriesWorkThereAndBack) {
  const Checkout far = box.repository("far").as("bob");
  EXPECT_EQ(far.ok({"import", export_to(repo, "bundle")})["created"], 1);
  far.ok({"close", task});
  repo.create("Made meanwhile");

  const std::string back = export_to(far, "bundle");
  EXPECT_EQ(repo.ok({"import", back})["updated"], 1);
  EXPECT_EQ(repo.ok({"import", back})["unchanged"], 1);
  EXPECT_EQ(repo.task(task)["state"], "closed");
  EXPECT_EQ(far.grite({"import", "-"}, repo.human({"export", "--format", "bundle"}).out).data["created"], 1);
  EXPECT_EQ(far.digest(), repo.digest());
  far.ok({"doctor"});
}

TEST_F(Export, ADamagedBundleOrOneOfCodeIsRefused) {
  const Checkout far = box.repository("far");
  const std::string bundle = read_file(export_to(repo, "bundle"));
  EXPECT_THAT(far.grite({"import", "-"}, bundle.substr(0, bundle.size() - 30)),
              Fails(2, "cannot read the bundle"));
  repo.git({"bundle", "create", "-q", box / "code.bundle", "main"});
  EXPECT_THAT(far.grite({"import", box / "code.bundle"}), Fails(2, "other refs"));
  EXPECT_EQ(far.ok({"status"})["events"], 0);
  far.ok({"doctor"});
}

TEST_F(Export, MarkdownKeepsTextAsText) {
  EXPECT_THAT(repo.human({"export", "--format", "md"}).out,
              AllOf(HasSubstr("\n- [ ] \\<b\\>\\[x\\](y)"),
                    HasSubstr("\n  ````text\n  ```\n  - [ ] no task\n  ````\n"), Not(HasSubstr("\x1b"))));
}

TEST_F(Export, TheDatabaseHasTasksLabelsAndComments) {
  repo.ok({"task", "comment", task, "--body", "'); DROP TABLE tasks; --"});
  repo.ok({"claim", task});
  Database db(export_to(repo, "sqlite"));
  Query row = db.query(
      "SELECT holder, label, comments.body, (SELECT count(*) FROM events) FROM tasks "
      "JOIN labels ON labels.task = id JOIN comments ON comments.task = id");
  ASSERT_TRUE(row.next());
  EXPECT_EQ(row.bytes(0), "ann");
  EXPECT_EQ(row.bytes(1), "bug");
  EXPECT_EQ(row.bytes(2), "'); DROP TABLE tasks; --");
  EXPECT_EQ(row.integer(3), 3);
}

TEST_F(Export, AScriptForTheRustGriteFindsItsFile) {
  const Json data = repo.ok({"export", "--format", "json"});
  EXPECT_EQ(data["tasks"].size(), 1U);
  const Json file = Json::parse(read_file(data["output_path"].get<std::string>()));
  EXPECT_EQ(file["issues"].at(0)["issue_id"], task);
  EXPECT_EQ(file["meta"]["event_count"], file["events"].size());
  EXPECT_THAT(read_file(repo.ok({"export", "--format", "md"})["output_path"].get<std::string>()),
              HasSubstr("# Tasks"));
  EXPECT_EQ(repo.git({"status", "--porcelain"}), "");
}

TEST_F(Export, SinceLeavesOutWhatCameUpToAnEventOrATime) {
  repo.with("GRITE_CLOCK_SKEW", "1m").create("Later");
  const Json first = repo.events("create", task).at(0);
  for (const std::string& since : {first["event_id"].get<std::string>(), first["ts"].dump()})
    EXPECT_EQ(repo.ok({"export", "--since", since})["events"].size(), 1U) << since;
  EXPECT_THAT(repo.grite({"export", "--since", "soon"}), Exits(2));
}

}  // namespace
}  // namespace grite::test
