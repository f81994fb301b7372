#include "grite/state/glob.h"

#include <algorithm>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "grite/base/text.h"

namespace grite {
namespace {

constexpr char32_t kLastCharacter = 0x10ffff;

using CharacterRange = std::pair<char32_t, char32_t>;

/// `*`, or a set of characters.
struct Piece {
  bool repeats = false;
  /// The set, unless it is a class.
  CharacterRange range = {0, kLastCharacter};
  /// A class's ranges, none empty, in order.
  const std::vector<CharacterRange>* listed = nullptr;

  std::span<const CharacterRange> ranges() const {
    return listed != nullptr ? *listed : std::span(&range, 1);
  }
};

/// `**`, or the pattern of one name.
struct NamePattern {
  bool repeats = false;
  std::span<const Piece> pieces;
  /// A name such as `[id]` also matches itself, as in git.
  std::string_view text;
  /// That reading, if the name has a class or a quote and no wildcard.
  std::span<const Piece> itself;
};

/// Whether `pattern`, which starts and ends with an element that repeats, can match `fixed`, which has none.
/// Each stretch between two such elements takes the first place that it fits, which leaves most for the rest.
template <class Element>
bool fits_within(std::span<const Element> pattern, std::span<const Element> fixed,
                 const auto& elements_meet) {
  for (auto first = pattern.begin() + 1; first != pattern.end();) {
    const auto last = std::find_if(first, pattern.end(), std::mem_fn(&Element::repeats));
    const auto place = std::search(fixed.begin(), fixed.end(), first, last, elements_meet);
    if (fixed.end() - place < last - first) return false;
    fixed = {place + (last - first), fixed.end()};
    first = last + 1;
  }
  return true;
}

/// Whether two patterns match a common sequence. An element that `repeats` matches any run of anything.
template <class Element>
bool patterns_meet(std::span<const Element> a, std::span<const Element> b, const auto& elements_meet) {
  for (; !a.empty() && !b.empty() && !a.front().repeats && !b.front().repeats;
       a = a.subspan(1), b = b.subspan(1)) {
    if (!elements_meet(a.front(), b.front())) return false;
  }
  for (; !a.empty() && !b.empty() && !a.back().repeats && !b.back().repeats;
       a = a.first(a.size() - 1), b = b.first(b.size() - 1)) {
    if (!elements_meet(a.back(), b.back())) return false;
  }
  const bool a_repeats = std::ranges::any_of(a, &Element::repeats);
  const bool b_repeats = std::ranges::any_of(b, &Element::repeats);
  // Once their ends agree, each can match all that the other has in between.
  if (a_repeats && b_repeats) return true;
  if (a.empty() || b.empty())
    return std::ranges::all_of(a, &Element::repeats) && std::ranges::all_of(b, &Element::repeats);
  return a_repeats ? fits_within(a, b, elements_meet) : fits_within(b, a, elements_meet);
}

constexpr auto kPiecesMeet = [](const Piece& a, const Piece& b) {
  for (auto x = a.ranges(), y = b.ranges(); !x.empty() && !y.empty();) {
    if (x.front().second < y.front().first) {
      x = x.subspan(1);
    } else if (y.front().second < x.front().first) {
      y = y.subspan(1);
    } else {
      return true;
    }
  }
  return false;
};

/// Whether `other` spells out the text of `name`, as `\[id\]` does for `[id]`.
/// A wildcard spells out nothing, or `[a-c]x` would overlap `[!a-c]*`.
bool is_spelled_by(const NamePattern& name, const NamePattern& other) {
  return !name.itself.empty() && !has_wildcard(other.text) &&
         patterns_meet(name.itself, other.pieces, kPiecesMeet);
}

constexpr auto kNamesMeet = [](const NamePattern& a, const NamePattern& b) {
  return a.text == b.text || patterns_meet(a.pieces, b.pieces, kPiecesMeet) || is_spelled_by(a, b) ||
         is_spelled_by(b, a);
};

std::u32string code_points(std::string_view utf8) {
  std::u32string points;
  for (const unsigned char byte : utf8) {
    if ((byte & 0xc0) == 0x80 && !points.empty()) {
      points.back() = points.back() << 6 | (byte & 0x3f);
    } else {
      points.push_back(byte & (byte >= 0xf0 ? 0x07 : byte >= 0xe0 ? 0x0f : byte >= 0xc0 ? 0x1f : 0xff));
    }
  }
  return points;
}

std::vector<CharacterRange> complement(const std::vector<CharacterRange>& sorted) {
  std::vector<CharacterRange> rest;
  char32_t next = 0;
  for (const auto& [first, last] : sorted) {
    if (first > next) rest.emplace_back(next, first - 1);
    next = std::max<char32_t>(next, last + 1);
  }
  if (next <= kLastCharacter) rest.emplace_back(next, kLastCharacter);
  return rest;
}

/// Reads the classes of one name, from left to right.
class ClassReader {
 public:
  explicit ClassReader(const std::u32string& name) : name_(name), last_named_end_(name.rfind(U":]")) {}

  /// Reads the class that opens at `at`, and leaves `at` on its `]`. Nothing if it is never closed.
  std::optional<std::vector<CharacterRange>> read(std::size_t& at) {
    std::size_t i = at + 1;
    const bool negated = i < name_.size() && (name_[i] == '!' || name_[i] == '^');
    if (negated) ++i;
    std::vector<CharacterRange> ranges;
    std::vector<std::size_t> passed;
    bool named = false;
    const std::size_t start = i;
    for (; i < name_.size() && !dead_ends_[i] && (name_[i] != ']' || i == start); ++i) {
      if (name_[i] != ']') passed.push_back(i);
      if (last_named_end_ != std::u32string::npos && i <= last_named_end_ &&
          name_.compare(i, 2, U"[:") == 0) {
        named = true;
        i = name_.find(U":]", i) + 1;
        continue;
      }
      if (name_[i] == '\\' && i + 1 < name_.size()) ++i;
      const bool is_range = i + 2 < name_.size() && name_[i + 1] == '-' && name_[i + 2] != ']';
      const char32_t first = name_[i];
      if (is_range) i += name_[i + 2] == '\\' && i + 3 < name_.size() ? 3 : 2;
      if (first <= name_[i]) ranges.emplace_back(first, name_[i]);
    }
    if (i >= name_.size() || dead_ends_[i]) {
      for (const std::size_t place : passed) dead_ends_[place] = true;
      return std::nullopt;
    }
    at = i;
    // A class such as [:alpha:] is taken for any character, which errs on the side of exclusion.
    if (named) return std::vector<CharacterRange>{{0, kLastCharacter}};
    std::ranges::sort(ranges);
    return negated ? complement(ranges) : ranges;
  }

 private:
  const std::u32string& name_;
  std::size_t last_named_end_;
  /// The places from which an earlier class ran to the end of the name.
  std::vector<bool> dead_ends_ = std::vector<bool>(name_.size());
};

/// A glob as the patterns of its names. The glob must outlive it.
class GlobPattern {
 public:
  explicit GlobPattern(const Glob& glob) {
    std::vector<std::string_view> names = split(glob.text, '/');
    std::erase(names, ".");
    // A byte gives at most a piece in each of two readings, so the names' spans stay valid.
    pieces_.reserve(2 * glob.text.size());
    names_.reserve(names.size() + 1);
    for (const std::string_view name : names) names_.push_back(read_name(name, glob.file));
    const bool is_folder =
        names.empty() || glob.text.ends_with('/') || names.back() == "*" || !has_wildcard(names.back());
    if (is_folder && !glob.file) names_.push_back({.repeats = true});
  }
  GlobPattern(const GlobPattern&) = delete;
  GlobPattern& operator=(const GlobPattern&) = delete;

  std::span<const NamePattern> names() const { return names_; }

 private:
  NamePattern read_name(std::string_view text, bool plain) {
    if (!plain && text == "**") return {.repeats = true};
    const std::u32string name = code_points(text);
    const std::size_t first = pieces_.size();
    std::optional<ClassReader> classes;
    if (!plain && text.find('[') != std::string_view::npos) classes.emplace(name);
    for (std::size_t i = 0; i < name.size(); ++i) {
      if (!plain && (name[i] == '*' || name[i] == '?')) {
        pieces_.push_back({.repeats = name[i] == '*'});
      } else if (auto listed = classes && name[i] == '[' ? classes->read(i) : std::nullopt) {
        pieces_.push_back({.listed = &classes_.emplace_back(std::move(*listed))});
      } else {
        if (!plain && name[i] == '\\' && i + 1 < name.size()) ++i;
        pieces_.push_back({.range = {name[i], name[i]}});
      }
    }
    NamePattern pattern = {.pieces = std::span(pieces_).subspan(first), .text = text};
    if (!plain && text.find_first_of("[\\") != std::string_view::npos && !has_wildcard(text))
      pattern.itself = read_name(text, true).pieces;
    return pattern;
  }

  std::list<std::vector<CharacterRange>> classes_;
  std::vector<Piece> pieces_;
  std::vector<NamePattern> names_;
};

/// Whether two globs differ before either has anything special. Most do, and then need not be read.
bool part_plainly(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() || in_b == b.end()) return false;
  const auto is_special = [](char c) { return c == '*' || c == '?' || c == '[' || c == '\\'; };
  // A dot or a slash may belong to a name that is left out.
  const auto is_ordinary = [&](char c) { return !is_special(c) && c != '.' && c != '/'; };
  return is_ordinary(*in_a) && is_ordinary(*in_b) && std::none_of(a.begin(), in_a, is_special);
}

}  // namespace

bool has_wildcard(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '*' || text[i] == '?') return true;
    if (text[i] == '\\') ++i;
  }
  return false;
}

bool overlap(const Glob& a, const Glob& b) {
  if (a.text == b.text) return true;
  if (part_plainly(a.text, b.text)) return false;
  return patterns_meet(GlobPattern(a).names(), GlobPattern(b).names(), kNamesMeet);
}

}  // namespace grite
