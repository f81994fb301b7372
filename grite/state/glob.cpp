#include "grite/state/glob.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "grite/base/text.h"

namespace grite {
namespace {

constexpr char32_t kLastCharacter = 0x10ffff;

/// `*`, or a set of characters.
struct Piece {
  bool repeats = false;
  std::vector<std::pair<char32_t, char32_t>> ranges;
};

/// `**`, or the pattern of one name.
struct NamePattern {
  bool repeats = false;
  std::vector<Piece> pieces;
  /// A name such as `[id]` also matches itself, as in git.
  std::string_view text;
};

/// Whether two patterns match a common sequence. An element that `repeats` matches any run of anything.
template <class Element>
bool patterns_meet(const std::vector<Element>& a, const std::vector<Element>& b, const auto& elements_meet) {
  // row[j]: whether a from i and b from j can match one sequence. `below` is the row of i + 1.
  std::vector<char> below(b.size() + 1);
  std::vector<char> row(b.size() + 1);
  for (std::size_t i = a.size() + 1; i-- > 0; below.swap(row)) {
    for (std::size_t j = b.size() + 1; j-- > 0;) {
      const bool more_a = i < a.size();
      const bool more_b = j < b.size();
      bool meet = !more_a && !more_b;
      if ((more_a && a[i].repeats) || (more_b && b[j].repeats)) {
        meet = (more_a && below[j] != 0) || (more_b && row[j + 1] != 0);
      } else if (more_a && more_b) {
        meet = below[j + 1] != 0 && elements_meet(a[i], b[j]);
      }
      row[j] = meet ? 1 : 0;
    }
  }
  return below[0] != 0;
}

bool pieces_meet(const Piece& a, const Piece& b) {
  return std::ranges::any_of(a.ranges, [&](const auto& x) {
    return std::ranges::any_of(
        b.ranges, [&](const auto& y) { return std::max(x.first, y.first) <= std::min(x.second, y.second); });
  });
}

bool names_meet(const NamePattern& a, const NamePattern& b) {
  return a.text == b.text || patterns_meet(a.pieces, b.pieces, pieces_meet);
}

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

Piece complement(Piece set) {
  std::ranges::sort(set.ranges);
  Piece rest;
  char32_t next = 0;
  for (const auto& [first, last] : set.ranges) {
    if (first > next) rest.ranges.emplace_back(next, first - 1);
    next = std::max<char32_t>(next, last + 1);
  }
  rest.ranges.emplace_back(next, kLastCharacter);
  return rest;
}

/// Reads the class that opens at `at`, and leaves `at` on its `]`. Nothing if it is never closed.
std::optional<Piece> read_class(const std::u32string& name, std::size_t& at) {
  std::size_t i = at + 1;
  const bool negated = i < name.size() && (name[i] == '!' || name[i] == '^');
  if (negated) ++i;
  Piece set;
  bool named = false;
  for (const std::size_t start = i; i < name.size() && (name[i] != ']' || i == start); ++i) {
    if (const std::size_t end = name.compare(i, 2, U"[:") == 0 ? name.find(U":]", i) : std::u32string::npos;
        end != std::u32string::npos) {
      named = true;
      i = end + 1;
      continue;
    }
    if (name[i] == '\\' && i + 1 < name.size()) ++i;
    const bool is_range = i + 2 < name.size() && name[i + 1] == '-' && name[i + 2] != ']';
    set.ranges.emplace_back(name[i], name[is_range ? i + 2 : i]);
    if (is_range) i += 2;
  }
  if (i >= name.size()) return std::nullopt;
  at = i;
  // A class such as [:alpha:] is taken for any character, which errs on the side of exclusion.
  if (named) return Piece{.ranges = {{0, kLastCharacter}}};
  return negated ? complement(std::move(set)) : set;
}

NamePattern read_name(std::string_view text, bool plain) {
  if (!plain && text == "**") return {.repeats = true};
  const std::u32string name = code_points(text);
  const auto exactly = [](char32_t c) { return Piece{.ranges = {{c, c}}}; };
  NamePattern pattern = {.text = text};
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (plain) {
      pattern.pieces.push_back(exactly(name[i]));
    } else if (name[i] == '*' || name[i] == '?') {
      pattern.pieces.push_back({name[i] == '*', {{0, kLastCharacter}}});
    } else if (auto set = name[i] == '[' ? read_class(name, i) : std::nullopt) {
      pattern.pieces.push_back(std::move(*set));
    } else {
      pattern.pieces.push_back(exactly(name[name[i] == '\\' && i + 1 < name.size() ? ++i : i]));
    }
  }
  return pattern;
}

std::vector<NamePattern> read_glob(const Glob& glob) {
  std::vector<std::string_view> names = split(glob.text, '/');
  std::erase(names, ".");
  std::vector<NamePattern> patterns;
  patterns.reserve(names.size() + 1);
  for (const std::string_view name : names) patterns.push_back(read_name(name, glob.file));
  const bool is_folder =
      names.empty() || glob.text.ends_with('/') || names.back() == "*" || !has_wildcard(names.back());
  if (is_folder && !glob.file) patterns.push_back({.repeats = true});
  return patterns;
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
  return a.text == b.text || patterns_meet(read_glob(a), read_glob(b), names_meet);
}

}  // namespace grite
