#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"

namespace grite {

/// What grite reads of a git commit.
struct CommitText {
  std::vector<CommitId> parents;
  /// The committer's, in Unix seconds. Zero if it makes no sense.
  std::int64_t date = 0;
  /// The committer is grite.
  bool own = false;
  /// Points into the text that was parsed.
  std::string_view message;
};

/// Nothing if a parent is malformed.
std::optional<CommitText> parse_commit(std::string_view text);

/// A commit over the empty tree, with grite as author and committer.
std::string format_commit(std::span<const CommitId> parents, std::int64_t date, std::string_view message);

}  // namespace grite
