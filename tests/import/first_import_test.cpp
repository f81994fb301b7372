#include "grite/import/first_import.h"

#include "grite/event/hash.h"
#include "tests/import/reading.h"

namespace grite::test {
namespace {

std::vector<Event> first_events_of(const std::string& members) {
  const Record record = record_with(members);
  const std::vector<const Record*> records = {&record};
  return sign_first_imports(records).at(0).events;
}

TEST(FirstImport, IsAChainAtTheRecordsOwnTimesThatAnyCloneAccepts) {
  const std::vector<Event> events =
      first_events_of(R"("created_at":"1970-01-01T00:00:01Z","created_by":"agent-1","status":"closed",)"
                      R"("closed_at":"1970-01-01T00:00:03Z",)"
                      R"("comments":[{"author":"agent-2","text":"Hi","created_at":"1970-01-01T00:00:02Z"}])");
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[0].actor.name, "agent-1");
  EXPECT_EQ(events[1].actor.name, "agent-2");
  EXPECT_EQ(events[2].kind(), "close");
  for (std::size_t i = 0; i < events.size(); ++i) {
    EXPECT_EQ(events[i].subject, hash_of<TaskId>("beads:t-1").hex());
    EXPECT_EQ(unix_ms(events[i].ts), 1000 * (i + 1));
    EXPECT_EQ(events[i].via, Via::import);
    EXPECT_EQ(events[i].after, i == 0 ? std::vector<EventId>{} : std::vector{events[i - 1].id});
    EXPECT_TRUE(std::holds_alternative<Event>(decode(events[i].line)));
  }
}

TEST(FirstImport, DoesNotDependOnHowTheJsonIsSpelled) {
  EXPECT_EQ(first_events_of(R"("notes":"a<b","priority":1)").at(0).line,
            first_events_of(R"( "priority" : 1, "notes" : "a\u003cb" )").at(0).line);
}

TEST(FirstImport, WhatTheReaderAcceptsAnyCloneAccepts) {
  for (const std::string& members :
       {R"("deep":)" + std::string(55, '[') + std::string(55, ']'),
        std::string(R"("created_by":"a\tb\u0000")"),
        std::string(R"("big":123456789012345678901234567890,"labels":["\u001b[31m"])"),
        std::string(R"("created_at":"9999-12-31T23:59:59Z")")}) {
    EXPECT_TRUE(std::holds_alternative<Event>(decode(first_events_of(members).at(0).line))) << members;
  }
}

TEST(FirstImport, ARecordThatFitsNoEventIsAFault) {
  const std::string escaped_body = [] {
    std::string text;
    while (text.size() < limits::kEvent - 100) text += "\\u0001";
    return text;
  }();
  const Record record = record_with(R"("description":")" + escaped_body + '"');
  const std::vector<const Record*> records = {&record};
  const FirstImport first = sign_first_imports(records).at(0);
  EXPECT_TRUE(first.events.empty());
  EXPECT_NE(first.fault, "");
}

TEST(FirstImport, AnIdThatGriteMadeStandsForItself) {
  const std::string own(32, 'a');
  EXPECT_EQ(imported_task_id("beads", own).hex(), own);
}

TEST(FirstImport, ARepeatedCommentStaysTwoComments) {
  const auto keys = comment_keys(record_with(R"("comments":[{"text":"ping"},{"text":"ping"}])"));
  EXPECT_NE(keys.at(0), keys.at(1));
}

}  // namespace
}  // namespace grite::test
