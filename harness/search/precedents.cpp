#include "harness/search/precedents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "grite/base/text.h"
#include "harness/search/lines.h"

namespace grite::harness::editing {
namespace {

constexpr std::size_t kMostPrecedents = 2000;
constexpr std::size_t kLongestPrecedent = 20'000;

/// From 0 to 1.
double shared_words(std::string_view a, std::string_view b) {
  const auto names = [](std::string_view text) {
    std::set<std::string_view> found;
    for (const std::string_view word : split(text, ' ')) {
      if (is_name(word)) found.insert(word);
    }
    return found;
  };
  const std::set<std::string_view> left = names(a);
  const std::set<std::string_view> right = names(b);
  const auto both = std::ranges::count_if(left, [&](std::string_view word) { return right.contains(word); });
  return static_cast<double>(both) /
         static_cast<double>(std::max({left.size(), right.size(), std::size_t{1}}));
}

template <class Key, class Map>
double level_in(const Map& levels, const Key& key) {
  const auto found = levels.find(key);
  return found == levels.end() ? 0 : found->second;
}

double share_in(const std::unordered_map<std::size_t, double>& levels,
                const std::vector<std::size_t>& phrases) {
  double sum = 0;
  for (const std::size_t phrase : phrases) sum += std::min(1.0, level_in(levels, phrase));
  return sum / static_cast<double>(std::max<std::size_t>(phrases.size(), 1));
}

}  // namespace

std::string symptom_of(const kernels::Failure& failure) {
  constexpr std::size_t kLongest = 300;
  std::string text =
      fmt::format("{}: {}", name_of(failure.fault), failure.message.substr(0, failure.message.find('\n')));
  if (!failure.pattern.empty()) text += "; " + failure.pattern;
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return to_utf8(text.substr(0, kLongest));
}

std::vector<std::string> tags_of(std::string_view op, const kernels::Failure& failure) {
  return {fmt::format("op:{}", op), fmt::format("fault:{}", name_of(failure.fault))};
}

Precedents::Precedents(const Memory& memory, std::string_view op, const kernels::Failure& failure) {
  const std::vector<std::string> tags = tags_of(op, failure);
  const std::string symptom = symptom_of(failure);
  for (const Attempt& pair : std::span(memory.pairs).last(std::min(memory.pairs.size(), kMostPrecedents))) {
    if (pair.result != AttemptResult::fixed || pair.before.size() + pair.after.size() > kLongestPrecedent)
      continue;
    const auto has = [&](const std::string& tag) {
      return static_cast<double>(std::ranges::count(pair.tags, tag) > 0);
    };
    const double likeness =
        0.15 + (0.15 * has(tags[0])) + (0.5 * has(tags[1])) + (0.2 * shared_words(symptom, pair.symptom));
    for (const std::size_t phrase : phrases_of(words_of(pair.after))) sound_[phrase] = 1;
    const Lines before = lines_of(pair.before);
    const Lines after = lines_of(pair.after);
    for (const Hunk& hunk : hunks_between(before, after)) {
      // An insertion is known by the line before it.
      const std::size_t lead = hunk.removed == 0 && hunk.before > 0 && hunk.after > 0 ? 1 : 0;
      const std::string_view was = span_of(before, hunk.before - lead, hunk.removed + lead);
      const std::string_view is = span_of(after, hunk.after - lead, hunk.added + lead);
      const Change change(words_of(was), words_of(is));
      exact_[change.exact()] += likeness;
      patterns_[change.pattern()] += likeness;
      for (const std::size_t phrase : change.lost) faulty_[phrase] += likeness;
      fixes_.push_back({words_of(was), trim(is), likeness});
    }
  }
}

void Precedents::repeat(Draft& draft) const {
  const std::vector<Token>& tokens = draft.code.tokens;
  for (const Fix& fix : fixes_) {
    if (fix.before.size() < 3 || std::ranges::count(fix.before, kEndMarker) > 0) continue;
    for (std::size_t first = 0; first + fix.before.size() <= tokens.size(); ++first) {
      const auto found = std::span(tokens).subspan(first, fix.before.size());
      if (!std::ranges::equal(found, fix.before, {}, &Token::text)) continue;
      draft.edits.push_back(
          {found.front().begin, found.back().end, std::string(fix.after), Aspect::order, 5 * fix.likeness});
    }
  }
}

double Precedents::favour(const Change& change) const {
  const double by_kind = 1 + (2 * std::sqrt(level_in(exact_, change.exact()))) +
                         (1.5 * std::sqrt(level_in(patterns_, change.pattern())));
  return by_kind * std::exp((2.5 * (share_in(sound_, change.gained) - share_in(sound_, change.lost))) +
                            (1.5 * share_in(faulty_, change.lost)));
}

}  // namespace grite::harness::editing
