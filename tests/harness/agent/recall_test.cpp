#include "harness/agent/recall.h"

#include <gmock/gmock.h>

#include <random>

#include "grite/base/text.h"
#include "harness/agent/prompt.h"
#include "tests/harness/agent/crew.h"

namespace grite::harness {
namespace {

Attempt past_fix(const std::string& before, const std::string& tag, const std::string& symptom) {
  return {.result = AttemptResult::fixed, .symptom = symptom, .before = before, .after = "x", .tags = {tag}};
}

TEST(Recall, RanksPastFixesByCodeTagsAndSymptomAndLeavesOutTheUnlike) {
  const std::vector<Attempt> pairs = {
      past_fix("if (i <= n) {", "op:gelu", "hang"), past_fix("a * b", "op:softmax", "hang"),
      past_fix("c - d", "op:gelu", "race near the end"), past_fix("e / f", "op:gelu", "hang"),
      past_fix("a * b", "op:softmax", "hang")};
  const Likeness wanted{{"op:softmax"}, "mismatch near the start", "void f() { if (i <= n) { g(); } }"};
  std::vector<std::string> order;
  for (const Attempt& pair : similar_pairs(pairs, AttemptResult::fixed, wanted, 9))
    order.push_back(pair.before);
  EXPECT_THAT(order, testing::ElementsAre("if (i <= n) {", "a * b", "c - d"));
  EXPECT_EQ(similar_pairs(pairs, AttemptResult::fixed, wanted, 1).size(), 1);
  EXPECT_EQ(similar_pairs(pairs, AttemptResult::faster, wanted, 9).size(), 0);
}

TEST(Recall, AHugeAttemptIsLoggedCountsOnceAndBindsOnlyItsOwnJudge) {
  test::Crew crew;
  const std::string task = crew.add_task("a.cu");
  Attempt attempt{.summary = std::string("\0\xff", 2) + std::string(300'000, 's'),
                  .before = std::string(300'000, 'b'),
                  .tags = {judge_tag("mine"), try_tag("first", 1)}};
  for (int i = 0; i < 2500; ++i) attempt.tried.push_back(candidate_digest(std::to_string(i)));
  const Workplace place(crew.repo.path(), Environment::of_process());
  record_attempt(place, task, attempt);

  const std::vector<Attempt> logged = logged_attempts(place);
  EXPECT_EQ(attempts_made(logged, "first"), 1);
  EXPECT_EQ(attempts_made(logged, "firs"), 0);
  EXPECT_EQ(recall(logged, judge_tag("mine")).tried.size(), 2500);
  EXPECT_EQ(recall(logged, judge_tag("another")).tried.size(), 0);
  EXPECT_EQ(recall(logged, judge_tag("mine")).pairs.size(), 0);
}

TEST(Prompt, IsBoundedTextWhoseFencesHoldWhateverTheLogSays) {
  const std::vector<std::string> pieces = {"\n",    "\r", "```", "é", "\xff", std::string(1, '\0'),
                                           "word ", "𝄞"};
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto noise = [&] {
      std::string text = "word ";
      for (std::size_t size = 10U << (2 * seed); size > 0; --size) text += pieces[random() % pieces.size()];
      return text;
    };
    Assignment assignment{.task = {.original = {"base", "a.cu"}, .check = "unit", .report = noise()},
                          .likeness = {.symptom = "word"}};
    for (int i = 0; i < 6; ++i) {
      assignment.earlier.push_back({.summary = noise(), .before = noise(), .after = noise()});
      assignment.memory.pairs.push_back(
          {.result = AttemptResult::fixed, .symptom = noise(), .before = noise(), .after = noise()});
    }
    const std::string prompt = write_prompt({.check_command = noise()}, assignment);
    EXPECT_LE(prompt.size(), kLargestPrompt);
    EXPECT_TRUE(is_utf8(prompt));
    EXPECT_EQ(prompt.find('\0'), std::string::npos);
    // Each is opened and closed: the report, the command, and three for each of 4 attempts and 3 fixes.
    EXPECT_EQ(std::ranges::count_if(split(prompt, '\n'), [](auto line) { return line.starts_with("```"); }),
              2 * (2 + 3 * (4 + 3)));
  }
}

}  // namespace
}  // namespace grite::harness
