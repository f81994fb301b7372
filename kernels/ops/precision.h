#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/format/element.h"

namespace grite::kernels {

constexpr bool holds_integers(Element element) {
  return element != Element::f32 && element != Element::f16 && element != Element::bf16 &&
         element != Element::f64;
}

/// The numbers that a floating-point type holds.
struct Precision {
  /// The gap above 1, the gap between subnormals, and the greatest finite number.
  double epsilon;
  double least;
  double greatest;

  /// Bounds are those of f32 arithmetic, so f64 counts as f32.
  static constexpr Precision of(Element element) {
    if (element == Element::f16) return {0x1p-10, 0x1p-24, 65504};
    if (element == Element::bf16) return {0x1p-7, 0x1p-133, 0x1.fep127};
    return {0x1p-23, 0x1p-149, 0x1.fffffep127};
  }

  /// The gap between its numbers around the finite `x`.
  double gap(double x) const {
    constexpr std::uint64_t kExponent = std::uint64_t{0x7ff} << 52;
    return std::max(std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & kExponent) * epsilon, least);
  }

  /// To nearest even, for an `x` within its range.
  double round(double x) const { return std::rint(x / gap(x)) * gap(x); }
};

}  // namespace grite::kernels
