#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kernels/ops/cases.h"

namespace grite::kernels {

using Shape = std::vector<std::int32_t>;

/// The shapes that both an op and a kernel take. All that is known of the kernel's is a yes or a no for each,
/// so this finds one by search, and walks from it to the others. For one thread.
class ShapeSpace {
 public:
  /// Throws Error (bad input) if it finds none. `op` and `plan` outlive it.
  ShapeSpace(const Op& op, const CasePlan& plan);

  /// An allowed shape near `target`, and nearest in the dim `lead`.
  Shape nearest(const Shape& target, std::size_t lead);

 private:
  bool allowed(const Shape& shape);
  std::vector<std::int32_t> likely_sizes(std::int64_t least, std::int64_t most) const;
  std::optional<Shape> search_likely(bool past_limits);
  std::optional<Shape> search_each_dim();
  /// Moves `shape` by multiples of `direction` until `dim` comes no nearer to `goal`. Whether it moved.
  bool walk(Shape& shape, const Shape& direction, std::size_t dim, std::int32_t goal);
  void approach(Shape& shape, std::size_t dim, std::int32_t goal, const std::vector<std::size_t>& free_dims);

  const Op& op_;
  const CasePlan& plan_;
  std::map<Shape, bool> answers_;
  /// A small allowed shape.
  Shape anchor_;
};

}  // namespace grite::kernels
