#pragma once

#include <cstdint>

namespace grite::kernels {

/// SplitMix64, with distributions that call no library, so that a seed gives the same numbers everywhere.
/// Case strings depend on every bit of this.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Both ends included.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    const std::uint64_t span = static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least) + 1;
    return static_cast<std::int64_t>(least + (span == 0 ? next() : next() % span));
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// Nearly normal: a sum of four uniform numbers, with mean 0 and variance 1.
  double bell() {
    const std::uint64_t a = next();
    const std::uint64_t b = next();
    const auto sum = static_cast<std::int64_t>((a >> 32) + (a & 0xffffffff) + (b >> 32) + (b & 0xffffffff));
    return static_cast<double>(sum - (std::int64_t{1} << 33)) * (1.7320508075688772 * 0x1p-32);
  }

 private:
  std::uint64_t state_;
};

}  // namespace grite::kernels
