#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/search/edits.h"

namespace grite::harness::editing {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view text);

/// A hash of each run of three, and of five, words.
std::vector<std::size_t> phrases_of(const Words& words);

/// What an edit does to the words, apart from where it is. It points into both texts.
struct Change {
  Change(const Words& before, const Words& after);
  /// With the words around the edit.
  Change(const Outline& code, const Edit& edit);

  Words removed;
  Words added;
  /// Phrases, sorted.
  std::vector<std::size_t> lost;
  std::vector<std::size_t> gained;

  /// Such as `<= => <`, or `0.1f => 0.01f`.
  std::string exact() const;
  /// The same, with any variable as `name` and any number as `integer` or `real`.
  std::string pattern() const;
};

}  // namespace grite::harness::editing
