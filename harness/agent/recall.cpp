#include "harness/agent/recall.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "grite/base/text.h"
#include "grite/event/limits.h"
#include "grite/event/names.h"
#include "harness/agent/excerpt.h"

namespace grite::harness {
namespace {

constexpr std::string_view kJudgePrefix = "judge:";

// Together they keep a command line within the 128 KiB that Linux allows under any stack limit.
constexpr std::size_t kSummarySize = 4096;
constexpr std::size_t kSymptomSize = 1024;
constexpr std::size_t kChangeSize = 8192;
constexpr std::size_t kMostTags = 32;
constexpr std::size_t kDigestsAnEvent = 1000;

using TokenSet = std::set<std::string, std::less<>>;

bool is_bookkeeping(const std::string& tag) {
  return tag.starts_with(kTryPrefix) || tag.starts_with(kJudgePrefix);
}

/// Words, and each other character but white space.
std::vector<std::string_view> rough_tokens(std::string_view text) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  std::vector<std::string_view> tokens;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (in_word(text[start]) && end < text.size() && in_word(text[end])) ++end;
    if (std::isspace(static_cast<unsigned char>(text[start])) == 0)
      tokens.push_back(text.substr(start, end - start));
  }
  return tokens;
}

TokenSet symptom_words(std::string_view text) {
  TokenSet words;
  for (const std::string_view token : rough_tokens(text)) {
    if (token.size() > 2 && std::isalpha(static_cast<unsigned char>(token[0])) != 0) words.emplace(token);
  }
  return words;
}

/// Single tokens of code say little: every kernel has them all.
TokenSet token_triples(std::string_view code) {
  const std::vector<std::string_view> tokens = rough_tokens(code);
  TokenSet triples;
  for (std::size_t i = 2; i < tokens.size(); ++i)
    triples.insert(fmt::format("{} {} {}", tokens[i - 2], tokens[i - 1], tokens[i]));
  return triples;
}

/// The share of `part` that `whole` has.
double share_within(const TokenSet& part, const TokenSet& whole) {
  const auto shared = std::ranges::count_if(part, [&](const auto& token) { return whole.contains(token); });
  return part.empty() ? 0 : static_cast<double>(shared) / static_cast<double>(part.size());
}

Words attempt_arguments(const std::string& task, const Attempt& attempt) {
  Words words = {"task", "attempt", task, "--result", std::string(name_of(attempt.result))};
  const auto add = [&](const char* flag, std::string_view text, std::size_t size) {
    if (std::string value = opening_of(text, size); !trim(value).empty())
      words.insert(words.end(), {flag, std::move(value)});
  };
  add("--summary", trim(attempt.summary).empty() ? name_of(attempt.result) : attempt.summary, kSummarySize);
  add("--file", attempt.file, limits::kPath);
  add("--symptom", attempt.symptom, kSymptomSize);
  add("--before", attempt.before, kChangeSize);
  add("--after", attempt.after, kChangeSize);
  for (std::size_t i = 0; i < attempt.tags.size(); ++i) {
    if (i < kMostTags || is_bookkeeping(attempt.tags[i])) add("--tag", attempt.tags[i], limits::kName);
  }
  return words;
}

}  // namespace

std::string try_tag(std::string_view run, int number) {
  return fmt::format("{}{}:{}", kTryPrefix, run, number);
}

std::string judge_tag(std::string_view description) {
  return std::string(kJudgePrefix) + candidate_digest(description);
}

std::vector<Attempt> attempts_in(const Json& events) {
  const auto& results = kNames<AttemptResult>;
  std::vector<Attempt> attempts;
  for (const Json& event : events) {
    if (event.at("kind") != "attempt") continue;
    const Json& data = event.at("data");
    const auto result = std::ranges::find(results, data.value("result", "")) - results.begin();
    attempts.push_back({.result = static_cast<AttemptResult>(result % std::ssize(results)),
                        .summary = data.value("summary", ""),
                        .file = data.value("file", ""),
                        .symptom = data.value("symptom", ""),
                        .before = data.value("before", ""),
                        .after = data.value("after", ""),
                        .tried = data.value("tried", Words{}),
                        .tags = data.value("tags", Words{})});
  }
  return attempts;
}

std::vector<Attempt> logged_attempts(const Workplace& place) {
  return attempts_in(place.grite({"log", "--kind", "attempt"}).at("events"));
}

int attempts_made(const std::vector<Attempt>& attempts, std::string_view run) {
  const std::string prefix = fmt::format("{}{}:", kTryPrefix, run);
  std::set<std::string> tries;
  for (const Attempt& attempt : attempts) {
    if (attempt.result != AttemptResult::failed && attempt.result != AttemptResult::slower) continue;
    for (const std::string& tag : attempt.tags) {
      if (tag.starts_with(prefix)) tries.insert(tag);
    }
  }
  return static_cast<int>(tries.size());
}

Memory recall(const std::vector<Attempt>& attempts, std::string_view judge) {
  Memory memory;
  for (const Attempt& attempt : attempts) {
    if (std::ranges::count(attempt.tags, judge) > 0)
      memory.tried.insert(attempt.tried.begin(), attempt.tried.end());
    if (attempt.result == AttemptResult::failed || (attempt.before.empty() && attempt.after.empty()))
      continue;
    Attempt& pair = memory.pairs.emplace_back(attempt);
    pair.tried.clear();
    std::erase_if(pair.tags, is_bookkeeping);
  }
  return memory;
}

std::vector<Attempt> similar_pairs(const std::vector<Attempt>& pairs, AttemptResult result,
                                   const Likeness& wanted, std::size_t count) {
  const TokenSet tags(wanted.tags.begin(), wanted.tags.end());
  const TokenSet symptom = symptom_words(wanted.symptom);
  const TokenSet source = token_triples(wanted.source);
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Attempt& pair = pairs[i];
    if (pair.result != result) continue;
    const double likeness = share_within(tags, {pair.tags.begin(), pair.tags.end()}) +
                            share_within(symptom_words(pair.symptom), symptom) +
                            2 * share_within(token_triples(pair.before), source);
    if (likeness > 0) ranked.emplace_back(likeness, i);
  }
  std::ranges::sort(ranked, std::greater());

  std::vector<Attempt> best;
  std::set<std::pair<std::string_view, std::string_view>> shown;
  for (const auto& [likeness, i] : ranked) {
    if (best.size() == count) break;
    if (shown.emplace(pairs[i].before, pairs[i].after).second) best.push_back(pairs[i]);
  }
  return best;
}

void record_attempt(const Workplace& place, const std::string& task, const Attempt& attempt) {
  const Attempt overflow{
      .summary = "More candidates were ruled out", .file = attempt.file, .tags = attempt.tags};
  std::size_t next = 0;
  do {
    Words words = attempt_arguments(task, next == 0 ? attempt : overflow);
    for (const std::size_t end = std::min(next + kDigestsAnEvent, attempt.tried.size()); next < end; ++next)
      words.insert(words.end(), {"--tried", attempt.tried[next]});
    place.grite(words);
  } while (next < attempt.tried.size());
}

}  // namespace grite::harness
