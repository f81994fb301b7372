#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace grite::harness::sim {

/// A glob that the simulated agents use, with one bit for each of the places src/a, src/b and docs that it
/// covers. The checks know what overlaps from these bits, and not from grite's own matching.
struct Ground {
  std::string_view glob;
  unsigned places;
};

inline constexpr auto kGrounds = std::to_array<Ground>(
    {{"src/a", 0b001}, {"src/b", 0b010}, {"src", 0b011}, {"src/*", 0b011}, {"docs", 0b100}});

inline unsigned places_of(std::string_view glob) {
  return std::ranges::find(kGrounds, glob, &Ground::glob)->places;
}

}  // namespace grite::harness::sim
