#include "grite/base/similarity.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <unordered_map>

namespace grite {
namespace {

/// How many earlier titles with the same rare word a title is compared with.
constexpr std::size_t kTitlesCompared = 16;

struct TitleWord {
  std::size_t hash = 0;
  /// A number or an identifier, which the other title must have too.
  bool exact = false;
  bool number = false;

  auto operator<=>(const TitleWord&) const = default;
};
/// By hash, each once.
using TitleWords = std::vector<TitleWord>;

bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}
bool is_small_letter(char c) {
  return c >= 'a' && c <= 'z';
}
bool is_numeral(char c) {
  return c >= '0' && c <= '9';
}
bool is_word_byte(char c) {
  return is_small_letter(c) || is_capital(c) || is_numeral(c) || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Takes the next word off `text`. `a.b`, `a/b`, `a::b`, `it's` and `c++` are one word each.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if(text, is_word_byte) - text.begin());
  std::size_t end = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_word_byte(text[at]) || text[at] == '+' || text[at] == '#') {
      end = at + 1;
    } else if (std::string_view("./:'").find(text[at]) == std::string_view::npos) {
      break;
    }
  }
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

std::string_view stem_of(std::string_view word) {
  for (const std::string_view ending : {"'s", "s", "ing", "ed", "e"}) {
    if (word.size() >= ending.size() + 3 && word.ends_with(ending) && !word.ends_with("ss"))
      word.remove_suffix(ending.size());
  }
  return word;
}

TitleWords words_of(std::string_view title) {
  static constexpr std::array<std::string_view, 14> kFillers = {
      "a", "an", "and", "are", "at", "be", "for", "in", "is", "of", "please", "the", "to", "with"};
  TitleWords words;
  std::string lower;
  for (std::string_view word = take_word(title); !word.empty(); word = take_word(title)) {
    lower = word;
    for (char& c : lower) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
    // In "Plan A" the letter is a name.
    const bool names = word == "A" && !words.empty();
    if (!names && std::ranges::binary_search(kFillers, lower)) continue;
    const bool number = std::ranges::any_of(word, is_numeral);
    const bool camel = std::ranges::adjacent_find(word, [](char a, char b) {
                         return is_small_letter(a) && is_capital(b);
                       }) != word.end();
    const bool verbatim =
        number || word.size() == 1 || word.find_first_of("_./:+#") != std::string_view::npos;
    words.push_back({std::hash<std::string_view>()(verbatim ? std::string_view(lower) : stem_of(lower)),
                     verbatim || camel, number});
  }
  std::ranges::sort(words);
  const auto same = [](const TitleWord& a, const TitleWord& b) { return a.hash == b.hash; };
  words.erase(std::unique(words.begin(), words.end(), same), words.end());
  return words;
}

int shared_percent(const TitleWords& a, const TitleWords& b) {
  std::size_t shared = 0;
  for (auto left = a.begin(), right = b.begin(); left != a.end() || right != b.end();) {
    if (left != a.end() && right != b.end() && left->hash == right->hash) {
      ++shared, ++left, ++right;
      continue;
    }
    auto& lone = right == b.end() || (left != a.end() && left->hash < right->hash) ? left : right;
    if (lone++->exact) return 0;
  }
  return shared == 0 ? 0 : static_cast<int>(100 * shared / (a.size() + b.size() - shared));
}

/// Disjoint sets of titles, each named by its first.
class TitleGroups {
 public:
  explicit TitleGroups(std::size_t count) : leaders_(count) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = leader_of(a);
    b = leader_of(b);
    leaders_[std::max(a, b)] = std::min(a, b);
  }

  std::vector<std::vector<std::uint32_t>> list() {
    std::vector<std::vector<std::uint32_t>> groups;
    std::unordered_map<std::uint32_t, std::size_t> places;
    for (std::uint32_t title = 0; title < leaders_.size(); ++title) {
      const std::uint32_t leader = leader_of(title);
      if (leader == title) continue;
      const auto [place, added] = places.try_emplace(leader, groups.size());
      if (added) groups.push_back({leader});
      groups[place->second].push_back(title);
    }
    return groups;
  }

 private:
  std::uint32_t leader_of(std::uint32_t title) {
    while (leaders_[title] != title) title = leaders_[title] = leaders_[leaders_[title]];
    return title;
  }

  std::vector<std::uint32_t> leaders_;
};

/// Two sets that share `percent` of their words share one of the few rarest words of each.
void join_near_matches(std::span<const std::string_view> titles, std::span<const std::uint32_t> members,
                       int percent, TitleGroups& groups) {
  std::vector<TitleWords> words;
  std::unordered_map<std::size_t, std::uint32_t> uses;
  for (const std::uint32_t member : members) {
    for (const TitleWord& word : words.emplace_back(words_of(titles[member]))) ++uses[word.hash];
  }
  std::vector<std::pair<std::size_t, std::uint32_t>> postings;
  std::vector<std::pair<std::uint32_t, std::size_t>> rarest;
  for (std::uint32_t at = 0; at < words.size(); ++at) {
    rarest.clear();
    for (const TitleWord& word : words[at]) rarest.emplace_back(uses[word.hash], word.hash);
    std::ranges::sort(rarest);
    rarest.resize(std::min(rarest.size(), rarest.size() * (100 - percent) / 100 + 1));
    for (const auto& [count, hash] : rarest) postings.emplace_back(hash, at);
  }
  std::ranges::sort(postings);
  for (std::size_t at = 0; at < postings.size(); ++at) {
    const auto [hash, title] = postings[at];
    for (std::size_t back = 1; back <= std::min(at, kTitlesCompared) && postings[at - back].first == hash;
         ++back) {
      const std::uint32_t other = postings[at - back].second;
      if (shared_percent(words[title], words[other]) >= percent) groups.join(members[title], members[other]);
    }
  }
}

}  // namespace

int title_similarity(std::string_view a, std::string_view b) {
  return shared_percent(words_of(a), words_of(b));
}

std::vector<std::int64_t> title_words(std::string_view title) {
  std::vector<std::int64_t> hashes;
  for (const TitleWord& word : words_of(title)) hashes.push_back(static_cast<std::int32_t>(word.hash));
  return hashes;
}

std::vector<std::vector<std::uint32_t>> similar_titles(std::span<const std::string_view> titles,
                                                       int percent) {
  struct Print {
    std::size_t numbers = 0;
    std::size_t words = 0;
    std::uint32_t title = 0;

    auto operator<=>(const Print&) const = default;
  };
  std::vector<Print> prints;
  for (std::uint32_t title = 0; title < titles.size(); ++title) {
    Print print = {.title = title};
    for (const TitleWord& word : words_of(titles[title])) {
      print.words += word.hash;
      if (word.number) print.numbers += word.hash;
    }
    if (print.words != 0) prints.push_back(print);
  }
  std::ranges::sort(prints);

  TitleGroups groups(titles.size());
  // One title for each set of words, of those that have the same numbers.
  std::vector<std::uint32_t> distinct;
  for (std::size_t at = 0; at < prints.size(); ++at) {
    if (!distinct.empty() && prints[at].words == prints[at - 1].words) {
      groups.join(distinct.back(), prints[at].title);
    } else {
      distinct.push_back(prints[at].title);
    }
    if (at + 1 < prints.size() && prints[at + 1].numbers == prints[at].numbers) continue;
    if (distinct.size() > 1) join_near_matches(titles, distinct, std::clamp(percent, 1, 100), groups);
    distinct.clear();
  }
  return groups.list();
}

}  // namespace grite
