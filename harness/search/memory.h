#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "grite/event/payload.h"

namespace grite::harness {

/// What the log's `attempt` events teach.
struct Memory {
  /// The digests of the candidates that were ruled out.
  std::set<std::string, std::less<>> tried;
  /// The attempts that have a `before` and an `after`, oldest first.
  std::vector<Attempt> pairs;
};

/// On an attempt whose `tried` are candidates that compile to code that was already ruled out.
constexpr std::string_view kSameCodeTag = "same-code";

/// That attempt, for the digests of such candidates.
Attempt same_code_attempt(std::vector<std::string> digests);

/// What names a candidate in `Attempt::tried`: 12 hex digits of a hash of all its text.
std::string candidate_digest(std::string_view source);

}  // namespace grite::harness
