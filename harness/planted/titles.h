#pragma once

#include <array>
#include <cstddef>
#include <string>

namespace grite::harness::planted {

/// Six words that carry meaning: verb, adjective, noun, component, part, platform.
struct Title {
  std::array<std::string, 6> words;

  /// `Fix the stale cache in the billing parser on Linux`
  std::string text() const;
};

/// Titles of which any two have at most two words in common, so that none is a duplicate by accident.
class Titles {
 public:
  static constexpr std::size_t kCount = std::size_t{17} * 17 * 17;

  explicit Titles(std::size_t first) : next_(first) {}

  /// Throws std::length_error after kCount.
  Title next();

 private:
  std::size_t next_;
  std::size_t given_ = 0;
};

}  // namespace grite::harness::planted
