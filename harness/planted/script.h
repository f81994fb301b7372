#pragma once

#include <cstdint>
#include <vector>

#include "harness/planted/episode.h"

namespace grite::harness::planted {

/// More would run out of titles that are unlike each other.
inline constexpr std::size_t kMostPerMode = 100;

/// For each mode `per_mode` planted episodes and half as many near misses, rounded up; and twice `per_mode`
/// orderly ones. The ways take turns, from one that the seed picks. A seed gives the same script everywhere.
std::vector<Episode> write_script(std::size_t per_mode, std::uint64_t seed);

}  // namespace grite::harness::planted
