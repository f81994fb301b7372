#include "harness/search/change.h"

#include <fmt/format.h>

#include <algorithm>

namespace grite::harness::editing {
namespace {

constexpr std::size_t kLongestPhrase = 5;

template <class Item>
std::vector<Item> without(std::vector<Item> items, std::vector<Item> others) {
  std::ranges::sort(items);
  std::ranges::sort(others);
  std::vector<Item> rest;
  std::ranges::set_difference(items, others, std::back_inserter(rest));
  return rest;
}

Change change_in_place(const Outline& code, const Edit& edit) {
  const std::size_t first = code.token_at(edit.begin);
  const std::size_t end = code.token_at(edit.end);
  Words before;
  for (std::size_t i = first - std::min(first, kLongestPhrase - 1); i < first; ++i)
    before.push_back(code.word(i));
  Words after = before;
  for (std::size_t i = first; i < end; ++i) before.push_back(code.word(i));
  std::ranges::copy(words_of(edit.text), std::back_inserter(after));
  for (std::size_t i = end; i < end + kLongestPhrase - 1; ++i) {
    before.push_back(code.word(i));
    after.push_back(code.word(i));
  }
  return {before, after};
}

Words abstracted(Words words) {
  for (std::string_view& word : words) {
    if (is_number(word)) {
      word = is_real_number(word) ? "real" : "integer";
    } else if (among(word, "threadIdx blockIdx blockDim gridDim")) {
      word = "coordinate";
    } else if (!stem_of(word).empty()) {
      word = stem_of(word);
    } else if (is_name(word) && !word.starts_with("__") &&
               !among(word, "if return continue float int scalar_t INFINITY fmaxf fminf min max")) {
      word = "name";
    }
  }
  std::ranges::sort(words);
  return words;
}

}  // namespace

Words words_of(std::string_view text) {
  Words words;
  for (const Token& token : lex(text)) words.push_back(token.text);
  return words;
}

std::vector<std::size_t> phrases_of(const Words& words) {
  std::vector<std::size_t> phrases;
  for (std::size_t start = 0; start < words.size(); ++start) {
    std::size_t hash = 0;
    for (std::size_t length = 1; length <= kLongestPhrase && start + length <= words.size(); ++length) {
      hash = (hash * 1'000'003) ^ std::hash<std::string_view>()(words[start + length - 1]);
      if (length == 3 || length == kLongestPhrase) phrases.push_back(hash);
    }
  }
  return phrases;
}

Change::Change(const Words& before, const Words& after)
    : removed(without(before, after)),
      added(without(after, before)),
      lost(without(phrases_of(before), phrases_of(after))),
      gained(without(phrases_of(after), phrases_of(before))) {}

Change::Change(const Outline& code, const Edit& edit) : Change(change_in_place(code, edit)) {}

std::string Change::exact() const {
  return fmt::format("{} => {}", fmt::join(removed, " "), fmt::join(added, " "));
}

std::string Change::pattern() const {
  return fmt::format("{} => {}", fmt::join(abstracted(removed), " "), fmt::join(abstracted(added), " "));
}

}  // namespace grite::harness::editing
