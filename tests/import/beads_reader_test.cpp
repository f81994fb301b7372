#include "tests/import/reading.h"

namespace grite::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Timestamp time_of(std::string_view text) {
  return parse_rfc3339(text).value();
}

TEST(BeadsReader, ReadsTheFieldsOfAnIssue) {
  const Record record = record_with(
      R"("description":"Body","priority":0,"labels":["b","a"],"assignee":"agent-1","created_by":"agent-2",)"
      R"("created_at":"2025-10-22T10:40:35.998696+02:00","updated_at":"2025-10-24T00:00:00Z","status":"closed",)"
      R"("closed_at":"2025-10-23T00:00:00Z","close_reason":"Done","novel":{"x":[1]},)"
      R"("comments":[{"id":7,"author":"agent-3","text":"Seen","created_at":"2025-10-22T12:00:00Z"}])");
  EXPECT_EQ(record.body, "Body");
  EXPECT_EQ(record.priority, 0);
  EXPECT_EQ(record.author, "agent-2");
  EXPECT_EQ(record.created, time_of("2025-10-22T08:40:35.998Z"));
  EXPECT_EQ(record.origin.updated, time_of("2025-10-24T00:00:00Z"));
  EXPECT_EQ(record.closed.value().at, time_of("2025-10-23T00:00:00Z"));
  EXPECT_EQ(record.closed.value().reason, "Done");
  EXPECT_EQ(record.comments.at(0).author, "agent-3");
  EXPECT_THAT(record.origin.record, AllOf(HasSubstr(R"("novel":{"x":[1]})"), Not(HasSubstr("Body"))));
  const Create create = create_of(record);
  EXPECT_THAT(create.labels, ElementsAre("a", "b"));
  EXPECT_THAT(create.assignees, ElementsAre("agent-1"));
  EXPECT_THAT(create.aliases, ElementsAre("t-1"));
}

TEST(BeadsReader, NullIsAsGoodAsAbsent) {
  const Record record = record_with(R"("description":null,"priority":null,"labels":null,"status":null,)"
                                    R"("dependencies":null,"closed_at":"0001-01-01T00:00:00Z")");
  EXPECT_EQ(record.priority, limits::kDefaultPriority);
  EXPECT_FALSE(record.closed || record.deferred);
}

TEST(BeadsReader, TakesOtherSpellingsOfPriorityAndStatus) {
  for (const std::string one : {"1", "1.0", R"("1")", R"("P1")"}) {
    EXPECT_EQ(record_with(R"("priority":)" + one).priority, 1) << one;
  }
  EXPECT_TRUE(record_with(R"("status":" Closed ")").closed);
}

TEST(BeadsReader, DeletedIssuesAreClosedWithThatReason) {
  EXPECT_EQ(record_with(R"("status":"tombstone")").closed.value().reason, "tombstone");
  EXPECT_EQ(record_with(R"("status":"deleted")").closed.value().reason, "deleted");
}

TEST(BeadsReader, WhatBeadsDoesNotHandOutIsDeferred) {
  for (const std::string members :
       {R"("status":"in_progress")", R"("status":"review")", R"("ephemeral":true)", R"("pinned":true)",
        R"("issue_type":"merge-request")"}) {
    EXPECT_TRUE(record_with(members).deferred) << members;
  }
  EXPECT_FALSE(record_with(R"("issue_type":"epic","pinned":false)").deferred);
  EXPECT_FALSE(record_with(R"("status":"closed","ephemeral":true)").deferred);
}

TEST(BeadsReader, DeferUntilHoldsOnlyWhileItIsAhead) {
  const Record record = record_with(R"("defer_until":"2030-01-01T00:00:00Z")");
  EXPECT_FALSE(create_of(record).fields.deferred);
  EXPECT_TRUE(record.deferred_at(time_of("2029-12-31T00:00:00Z")));
  EXPECT_FALSE(record.deferred_at(time_of("2030-01-02T00:00:00Z")));
}

TEST(BeadsReader, SortsDependenciesIntoBlockersParentAndLinks) {
  const Record record = record_with(
      R"("dependencies":[{"depends_on_id":"a","type":"blocks"},{"depends_on_id":"b","type":"waits-for"},)"
      R"({"depends_on_id":"c","type":"conditional-blocks"},{"depends_on_id":"d","type":"parent_child"},)"
      R"({"depends_on_id":"e","type":"parent"},{"depends_on_id":"f","type":"related"},)"
      R"({"depends_on_id":"t-1","type":"blocks"},{"issue_id":"x","depends_on_id":"y","type":"blocks"}])");
  EXPECT_THAT(record.blocked_by, ElementsAre("a", "b", "c"));
  EXPECT_EQ(record.parent, "d");
  EXPECT_THAT(record.links, ElementsAre(Link{"parent", "e"}, Link{"related", "f"}));
  EXPECT_EQ(record.stray_dependencies, 2);
}

TEST(BeadsReader, NewerOfTwoLinesWithOneIdWinsInEitherOrder) {
  const std::string older = issue_with(R"("priority":3,"updated_at":"2025-01-01T12:00:00+02:00")");
  const std::string newer = issue_with(R"("priority":1,"updated_at":"2025-01-01T11:00:00Z")");
  for (const std::string& file : {older + newer, newer + older}) {
    const FileRead read = read_backlog(file + issue_with("", "t-2"));
    ASSERT_EQ(read.records.size(), 2);
    EXPECT_EQ(read.records[0].priority, 1);
    EXPECT_EQ(read.records[1].origin.id, "t-2");
    EXPECT_THAT(read.report.warnings, ElementsAre(HasSubstr("t-1 (lines 1 and 2)")));
  }
}

TEST(BeadsReader, LinesOfAnotherTypeAreCountedInOneWarning) {
  std::string file = issue_with(R"("_type":"issue")");
  for (int i = 0; i < 9; ++i) file += "{\"_type\":\"memory\",\"key\":\"k\"}\n";
  const FileRead read = read_backlog(file);
  EXPECT_EQ(read.records.size(), 1);
  EXPECT_THAT(read.report.skipped, IsEmpty());
  EXPECT_THAT(read.report.warnings, ElementsAre(AllOf(HasSubstr("(9): line 2,"), HasSubstr("and 4 more"))));
}

TEST(BeadsReader, AnInvalidLineIsNamedWithItsCauseOrSkipped) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"id":"x","title":"cut)", "not valid JSON"},
      {R"({"id":"x","title":"T"} more)", "not valid JSON"},
      {R"({"id":"x","title":"T"})" + std::string(1, '\0'), "NUL"},
      {"[1]", "not a JSON object"},
      {R"({"title":"T"})", "no `id`"},
      {R"({"id":"x","title":" "})", "no `title`"},
      {issue_with(R"("state":"closed")"), "not a beads issue"},
      {issue_with(R"("priority":5)"), "`priority` is 5"},
      {issue_with(R"("priority":1e999)"), "number overflow"},
      {issue_with(R"("created_at":"01/02/2024")"), R"(`created_at` is "01/02/2024")"},
      {issue_with(R"("labels":"a,b")"), "must be a list"},
      {issue_with(R"("dependencies":[{"type":"blocks"}])"), "no `depends_on_id`"},
      {issue_with("", std::string(limits::kName + 1, 'x')), "the id has 256 bytes"},
      {issue_with(R"("description":")" + std::string(limits::kBody + 1, 'x') + '"'), "the description has"},
      {issue_with(R"("notes":")" + std::string(limits::kEvent, 'x') + '"'), "the record has"},
      {issue_with(R"("deep":)" + std::string(100'000, '[') + std::string(100'000, ']')), "nested"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string file = issue_with("", "a") + "\n" + line + "\n" + issue_with("", "b");
    EXPECT_THAT(refusal_of(file),
                AllOf(HasSubstr("issues.jsonl, line 3: "), HasSubstr(cause), HasSubstr("--skip-invalid")));
    const FileRead read = read_backlog(file, true);
    EXPECT_EQ(read.records.size(), 2) << cause;
    EXPECT_THAT(read.report.skipped, ElementsAre(3)) << cause;
  }
}

TEST(BeadsReader, ConflictMarkersAreNeverSkipped) {
  const std::string file =
      "broken\n<<<<<<< HEAD\n" + issue_with("") + "=======\n" + issue_with("") + ">>>>>>> topic\n";
  for (const bool skip_invalid : {false, true}) {
    EXPECT_THAT(refusal_of(file, skip_invalid), AllOf(HasSubstr("line 2"), HasSubstr("merge conflict")));
  }
}

TEST(BeadsReader, AnotherKindOfFileIsRefusedWhole) {
  EXPECT_THAT(refusal_of("\x89PNG\r\n\x1A\n", true), HasSubstr("no format that grite can import"));
}

}  // namespace
}  // namespace grite::test
