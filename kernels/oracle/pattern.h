#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/ops/op.h"

namespace grite::kernels {

struct WrongValue {
  double got = 0;
  Expected expected;
  /// The first input's element at the same place, if the two have one shape.
  std::optional<double> input;
};

/// Where in a tensor of this shape the elements are, such as `only the last 3 columns`. Empty if nothing
/// stands out.
std::string place_pattern(std::span<const std::int64_t> shape, std::span<const std::size_t> indices);

/// What the values share, such as `all off by a factor of 2`. Empty if nothing stands out.
std::string value_pattern(std::span<const WrongValue> values);

}  // namespace grite::kernels
