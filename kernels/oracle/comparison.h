#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/ops/op.h"

// The loops over a buffer's elements.

namespace grite::kernels {

using Bytes = std::vector<std::byte>;

/// What outputs and scratch hold before a kernel runs.
enum class Filling : std::uint8_t {
  /// A signalling NaN, which no arithmetic returns. Integers get an unlikely number.
  nan,
  /// For kernels that would not notice a NaN, as `fmaxf(out[i], x)` does not.
  huge,
  zero,
};

Bytes filled(Element element, std::size_t count, Filling filling);
Bytes encoded(Element element, std::span<const double> values);

/// Indices ascend.
struct Comparison {
  /// Elements that still hold the filling.
  std::vector<std::size_t> unwritten;
  /// The others that are outside their bound.
  std::vector<std::size_t> wrong;
  std::size_t unjudged = 0;
  bool zeros_would_pass = true;
};

Comparison compare(Element element, const Bytes& got, std::span<const Expected> expected, Filling filling);

/// The elements whose bits differ.
std::vector<std::size_t> changed_elements(Element element, const Bytes& before, const Bytes& after);

}  // namespace grite::kernels
