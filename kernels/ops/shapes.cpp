#include "kernels/ops/shapes.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "grite/base/error.h"
#include "kernels/ops/random.h"

namespace grite::kernels {
namespace {

/// How far a dim may go past its range for a kernel that takes nothing within it.
constexpr std::int64_t kFarthestSize = 1 << 17;
constexpr int kShapeGuesses = 20'000;

Shape in_lowest_terms(Shape direction) {
  const std::int32_t divisor =
      std::accumulate(direction.begin(), direction.end(), 0, [](int a, int b) { return std::gcd(a, b); });
  for (std::int32_t& step : direction) step /= divisor;
  return direction;
}

}  // namespace

ShapeSpace::ShapeSpace(const Op& op, const CasePlan& plan) : op_(op), plan_(plan) {
  std::optional<Shape> found = search_likely(false);
  if (!found) found = search_each_dim();
  if (!found) found = search_likely(true);
  if (!found) {
    throw Error(
        Exit::bad_input, "no shape of " + op.name + " meets the `requires:` lines and can be launched",
        "check that the conditions can all hold, and that the grid and the block are within CUDA's limits");
  }
  anchor_ = *found;
  for (std::size_t dim = 0; dim < anchor_.size(); ++dim) {
    anchor_[dim] = static_cast<std::int32_t>(op.dims[dim].least);
    while (!allowed(anchor_)) ++anchor_[dim];
  }
}

bool ShapeSpace::allowed(const Shape& shape) {
  const auto [answer, is_new] = answers_.try_emplace(shape);
  if (is_new) answer->second = takes_shape(op_, shape) && (!plan_.allows || plan_.allows(shape));
  return answer->second;
}

std::vector<std::int32_t> ShapeSpace::likely_sizes(std::int64_t least, std::int64_t most) const {
  std::vector<std::int64_t> sizes = plan_.landmarks;
  for (const Expression& requirement : op_.requirements) {
    for (const std::int64_t literal : requirement.literals()) sizes.push_back(literal);
  }
  for (std::int64_t power = 1; power <= most; power *= 2)
    sizes.insert(sizes.end(), {power, 3 * power, 5 * power});
  sizes.insert(sizes.end(), {least, most});
  std::erase_if(sizes, [&](std::int64_t size) { return size < least || size > most; });
  std::ranges::sort(sizes);
  return {sizes.begin(), std::unique(sizes.begin(), sizes.end())};
}

std::optional<Shape> ShapeSpace::search_likely(bool past_limits) {
  std::vector<std::vector<std::int32_t>> choices;
  choices.reserve(op_.dims.size());
  for (const Dim& dim : op_.dims) {
    choices.push_back(likely_sizes(dim.least, past_limits ? std::max(dim.most, kFarthestSize) : dim.most));
  }
  Shape shape(choices.size());
  for (const std::int32_t size : likely_sizes(1, kFarthestSize)) {
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
      shape[dim] = std::clamp(size, choices[dim].front(), choices[dim].back());
    }
    if (allowed(shape)) return shape;
  }
  Random random(0);
  for (int guess = 0; guess < kShapeGuesses; ++guess) {
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
      shape[dim] = choices[dim][random.between(0, std::ssize(choices[dim]) - 1)];
    }
    if (allowed(shape)) return shape;
  }
  return std::nullopt;
}

std::optional<Shape> ShapeSpace::search_each_dim() {
  for (const std::int64_t others : {1, 32, 256}) {
    for (std::size_t dim = 0; dim < op_.dims.size(); ++dim) {
      Shape shape;
      for (const Dim& each : op_.dims) {
        shape.push_back(static_cast<std::int32_t>(std::clamp(others, each.least, each.most)));
      }
      const std::int64_t most = std::min(op_.dims[dim].most, kFarthestSize);
      for (shape[dim] = static_cast<std::int32_t>(op_.dims[dim].least); shape[dim] <= most; ++shape[dim]) {
        if (allowed(shape)) return shape;
      }
    }
  }
  return std::nullopt;
}

bool ShapeSpace::walk(Shape& shape, const Shape& direction, std::size_t dim, std::int32_t goal) {
  const std::int32_t start = shape[dim];
  const auto step = [&](std::int64_t times) {
    Shape next = shape;
    for (std::size_t d = 0; d < next.size(); ++d) {
      const std::int64_t size = next[d] + times * direction[d];
      if (size < op_.dims[d].least || size > std::max<std::int64_t>(op_.dims[d].most, anchor_[d]))
        return false;
      next[d] = static_cast<std::int32_t>(size);
    }
    if (!allowed(next)) return false;
    shape = next;
    return true;
  };
  for (bool moved = true; moved;) {
    const std::int64_t left = (goal - shape[dim]) / direction[dim];
    moved = left != 0 && step(left);
    for (auto times = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::abs(left)));
         times > 0 && !moved; times /= 2) {
      moved = step(left < 0 ? -times : times);
    }
  }
  return shape[dim] != start;
}

void ShapeSpace::approach(Shape& shape, std::size_t dim, std::int32_t goal,
                          const std::vector<std::size_t>& free_dims) {
  // Alone; then in proportion with one other dim, or all, as `N == K` needs.
  std::vector<Shape> directions{Shape(shape.size())};
  directions[0][dim] = anchor_[dim];
  Shape together = directions[0];
  for (const std::size_t other : free_dims) {
    directions.push_back(directions[0]);
    directions.back()[other] = together[other] = anchor_[other];
  }
  directions.push_back(together);
  for (const Shape& direction : directions) {
    walk(shape, direction, dim, goal);
    walk(shape, in_lowest_terms(direction), dim, goal);
  }
  for (const std::int32_t size : likely_sizes(shape[dim] + 1, goal)) {
    Shape next = shape;
    next[dim] = size;
    if (allowed(next)) shape = next;
  }
}

Shape ShapeSpace::nearest(const Shape& target, std::size_t lead) {
  if (allowed(target)) return target;
  std::vector<std::size_t> order(target.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, lead);
  order.push_back(lead);
  Shape shape = anchor_;
  while (!order.empty()) {
    const std::size_t dim = order.back();
    order.pop_back();
    approach(shape, dim, target[dim], order);
  }
  return shape;
}

}  // namespace grite::kernels
