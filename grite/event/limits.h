#pragma once

#include <cstddef>

namespace grite::limits {

// Sizes are in bytes. A reader sets aside an event past the first two; a writer refuses input past any.
constexpr std::size_t kEvent = std::size_t{4} << 20;
constexpr std::size_t kNesting = 64;
constexpr std::size_t kTitle = 4096;
/// Bodies, comments, notes and reasons.
constexpr std::size_t kBody = std::size_t{1} << 20;
/// Names of actors, checks and labels; aliases.
constexpr std::size_t kName = 255;
/// Globs, URLs and the argument of a check.
constexpr std::size_t kPath = 4096;
/// The globs of one task or one claim.
constexpr std::size_t kPathCount = 1000;

constexpr int kLowestPriority = 4;
constexpr int kDefaultPriority = 2;

}  // namespace grite::limits
