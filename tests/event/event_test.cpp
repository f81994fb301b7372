#include "grite/event/event.h"

#include <gmock/gmock.h>

#include "grite/base/error.h"
#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/event/sodium.h"

namespace grite {
namespace {

using testing::HasSubstr;

const Signer& writer() {
  static const Signer kSigner(hash_of<KeySeed>("seed"), "agent-1");
  return kSigner;
}

Event comment_event(const std::string& body) {
  return sign({.subject = "s", .payload = Comment{body}, .ts = from_unix_ms(5)}, writer());
}

/// A line with a good signature over the JSON of a comment in which `from` has become `to`.
std::string signed_variant(const std::string& from, const std::string& to) {
  std::string json(comment_event("text").json());
  json.replace(json.find(from), from.size(), to);
  return to_base64(writer().sign(json)) + ' ' + json;
}

std::string fault_in(const std::string& line) {
  const auto decoded = decode(line);
  return std::holds_alternative<Malformed>(decoded) ? std::get<Malformed>(decoded).reason : "";
}

TEST(Event, HashIsBlake2b256) {
  EXPECT_EQ(hash_of<EventId>("abc").hex(),
            "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
}

TEST(Event, EveryKindReadsBackAsItWasWritten) {
  const auto id = hash_of<EventId>("event");
  const auto task = hash_of<TaskId>("task");
  const Timestamp time = from_unix_ms(1234);
  const Fields fields = {"title",
                         std::string("a\0\n\"é", 6),
                         0,
                         task,
                         "check",
                         "",
                         false,
                         {{{"related", "x"}}},
                         Origin{"beads", "bd-1", time, "{}"}};
  const std::vector<Payload> payloads = {
      Create{fields, {"label"}, {"someone"}, {task}, {"src/**"}, {"bd-1"}},
      Update{{.parent = std::optional<TaskId>()}},
      Comment{"body", "key", "author", time},
      Label{{"a"}, {"b"}},
      Assign{{"a"}, {"b"}},
      Depend{{task}, {task}},
      Claim{time, id, "branch", "worktree", true},
      Renew{id, time},
      Release{id, ReleaseCause::forced, "note", writer().actor()},
      Submit{id, "branch", "commit", "url", id},
      Close{id, "reason", true, id},
      Reopen{{id}},
      Collision{Action::close, Reason::fenced, writer().actor(), id, time, "path:a", {task}, id, true},
      Import{"beads", "file", 1, 2, "digest"},
      Verification{"check", "arg", "true", "git-config", true, 1, true, "tree", "commit", "output",
                   Duration{5}},
      Wait{writer().actor(), id, "path:a", {"label"}, time},
      Attempt{AttemptResult::fixed, "summary", "a.cu", "mismatch", "a", "b", {"0a1b"}, {"op:relu"}},
      Redact{}};
  for (const Payload& payload : payloads) {
    const Event written =
        sign({task.hex(), payload, id, {id}, time, Via::gate, hash_of<RequestId>("r")}, writer());
    const Event read = std::get<Event>(decode(written.line));
    EXPECT_EQ(read.id, written.id);
    EXPECT_EQ(read.actor, writer().actor());
    EXPECT_EQ(sign(read, writer()).line, written.line);
    EXPECT_EQ(written.line.find_first_of(std::string("\0\n", 2)), std::string::npos);
  }
  EXPECT_EQ(std::get<Event>(decode(sign({"s", Update{fields}}, writer()).line)).as<Update>()->fields, fields);
}

TEST(Event, NoChangedByteGoesUnnoticed) {
  const std::string line = comment_event("text").line;
  for (std::size_t i = 0; i < line.size(); ++i) {
    std::string changed = line;
    changed[i] = static_cast<char>(changed[i] ^ 1);
    EXPECT_NE(fault_in(changed), "") << changed;
  }
}

TEST(Event, WhatALaterReleaseWritesIsKept) {
  EXPECT_EQ(std::get<Event>(decode(signed_variant("comment", "poem"))).kind(), "poem");
  EXPECT_NE(std::get<Event>(decode(signed_variant("\"v\":1", "\"v\":2"))).as<Unknown>(), nullptr);
  const Event extended = std::get<Event>(decode(signed_variant("\"body\"", "\"mood\":[1],\"body\"")));
  EXPECT_EQ(extended.as<Comment>()->body, "text");
  EXPECT_THAT(extended.line, HasSubstr("mood"));
}

TEST(Event, AWellSignedLineOfTheWrongShapeIsMalformed) {
  EXPECT_THAT(fault_in(signed_variant("\"text\"", "7")), HasSubstr("`body`"));
  EXPECT_THAT(fault_in(signed_variant("\"ts\":5", "\"ts\":9000000000000000000")), HasSubstr("`ts`"));
  EXPECT_THAT(fault_in(signed_variant("\"after\":[]", "\"after\":[\"zz\"]")), HasSubstr("`after`"));
  EXPECT_THAT(fault_in(signed_variant("\"text\"", std::string(99, '[') + std::string(99, ']'))),
              HasSubstr("nested"));
  EXPECT_THAT(fault_in(signed_variant("text", std::string(limits::kEvent, 'x'))), HasSubstr("size limit"));
  EXPECT_NE(fault_in(signed_variant("text", "\\udc00")), "");
}

TEST(Event, AWriterRefusesWhatAReaderWouldSetAside) {
  EXPECT_THROW(comment_event("\xff"), Error);
  EXPECT_THROW(comment_event(std::string(limits::kEvent, 'x')), Error);
  EXPECT_THROW(sign({.subject = "s", .payload = Claim{from_unix_ms(INT64_MAX)}}, writer()), Error);
}

}  // namespace
}  // namespace grite
