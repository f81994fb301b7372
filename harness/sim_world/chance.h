#pragma once

#include <cstdint>

#include "grite/base/time.h"

namespace grite::harness {

/// Seeded numbers (SplitMix64). Unlike the standard distributions, they are the same with every library.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  /// In [0, bound).
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool happens(double probability) { return fraction() < probability; }
  /// In [least, most].
  Duration between(Duration least, Duration most) {
    return least + Duration{below(static_cast<std::uint64_t>((most - least).count()) + 1)};
  }

 private:
  std::uint64_t state_;
};

}  // namespace grite::harness
