#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grite/state/entry.h"

namespace grite::board {

/// The page's filter.
class Sieve {
 public:
  /// An empty `label` stands for any.
  Sieve(std::string_view words, std::string label);

  /// Whether `entry` has the label, and each word, in any ASCII letter case, begins its id or is in its
  /// title, body, aliases, labels, paths, assignees, the name of who has it, or `more`.
  bool passes(const Entry& entry, std::string_view more = {}) const;

 private:
  std::vector<std::string> words_;
  std::string label_;
};

}  // namespace grite::board
