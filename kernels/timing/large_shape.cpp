#include "kernels/timing/large_shape.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "grite/base/error.h"

namespace grite::kernels {
namespace {

struct Room {
  std::int64_t elements;
  std::int64_t work;
};

constexpr Room kCardFull{std::int64_t{1} << 25, std::int64_t{1} << 33};
constexpr Room kQuickReference{std::int64_t{1} << 23, std::int64_t{1} << 25};
constexpr int kRungs = 5;
constexpr std::int64_t kBetweenRungs = 8;

bool uses_any(const Expression& expression, const std::vector<std::string>& names) {
  const std::vector<std::string> used = expression.names();
  return std::ranges::find_first_of(used, names) != used.end();
}

bool is_led_by(const Tensor& tensor, const std::vector<std::string>& names) {
  return tensor.shape.size() >= names.size() &&
         std::equal(names.begin(), names.end(), tensor.shape.begin(),
                    [](const std::string& name, const Expression& extent) { return extent.text() == name; });
}

bool splits_into_rows(const Tensor& tensor, const std::vector<std::string>& names) {
  const bool is_led = is_led_by(tensor, names);
  if (tensor.is_output && !is_led) return false;
  if (tensor.range && (uses_any(tensor.range->first, names) || uses_any(tensor.range->second, names)))
    return false;
  return std::none_of(tensor.shape.begin() + (is_led ? std::ssize(names) : 0), tensor.shape.end(),
                      [&](const Expression& extent) { return uses_any(extent, names); });
}

template <typename T>
std::vector<T> picked_rows(const std::vector<T>& values, std::size_t distinct, std::size_t rows) {
  const std::size_t width = values.size() / distinct;
  std::vector<T> picked(rows * width);
  for (std::size_t i = 0; i < picked.size(); ++i)
    picked[i] = values[(((rows - 1 - (i / width)) % distinct) * width) + (i % width)];
  return picked;
}

/// Runs the reference on a few rows, and on more of the same in another order.
bool rows_are_independent(const Op& op, const std::vector<std::size_t>& dims,
                          const std::vector<std::string>& names) {
  constexpr std::int32_t kDistinct = 4;
  constexpr std::int64_t kSide = 16;
  Case few{.values = "normal"};
  for (const Dim& dim : op.dims)
    few.sizes.push_back(static_cast<std::int32_t>(std::clamp(kSide, dim.least, dim.most)));
  Shape many = few.sizes;
  for (const std::size_t dim : dims) few.sizes[dim] = 1, many[dim] = 2;
  few.sizes[dims.back()] = kDistinct;
  many[dims.back()] = 2 * kDistinct;
  const std::size_t rows = std::size_t{kDistinct} << dims.size();
  if (!takes_shape(op, few.sizes) || !takes_shape(op, many)) return false;
  std::vector<std::vector<double>> inputs = make_inputs(op, few);
  const auto before = op.reference(few.sizes, inputs, few.dtype);
  auto input = inputs.begin();
  for (const Tensor& tensor : op.tensors) {
    if (tensor.is_output) continue;
    if (is_led_by(tensor, names)) *input = picked_rows(*input, kDistinct, rows);
    ++input;
  }
  return std::ranges::equal(
      before, op.reference(many, inputs, few.dtype), [&](const auto& one, const auto& other) {
        return std::ranges::equal(picked_rows(one, kDistinct, rows), other,
                                  [](const Expected& a, const Expected& b) {
                                    return a.value == b.value || (std::isnan(a.value) && std::isnan(b.value));
                                  });
      });
}

bool fits(const Op& op, const Shape& shape, const Room& room) {
  try {
    const Bindings dims = bind_dims(op, shape);
    return op.work.evaluate(dims) <= room.work && std::ranges::all_of(op.tensors, [&](const Tensor& tensor) {
             return element_count(tensor, dims) <= room.elements;
           });
  } catch (const Error&) {
    return false;
  }
}

/// Starts at the top of each dim's range, doubles the dims together, and then halves the rows first.
Shape aim_for(const Op& op, const Room& room, const std::vector<std::size_t>& rows) {
  Shape shape;
  for (const Dim& dim : op.dims)
    shape.push_back(static_cast<std::int32_t>(
        std::max<std::int64_t>(std::bit_floor<std::uint64_t>(dim.most), dim.least)));
  while (true) {
    Shape next = shape;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      const Dim& dim = op.dims[d];
      const bool is_capped = dim.least == dim.most || std::has_single_bit<std::uint64_t>(dim.most);
      if (!is_capped && next[d] < kCardFull.elements) next[d] *= 2;
    }
    if (next == shape || !fits(op, next, room)) break;
    shape = next;
  }
  const auto halve = [&](std::size_t d) { return shape[d] / 2 >= op.dims[d].least && (shape[d] /= 2) > 0; };
  while (!fits(op, shape, room)) {
    if (!rows.empty() && halve(rows[0])) continue;
    bool moved = false;
    for (std::size_t d = 0; d < shape.size() && !fits(op, shape, room); ++d) moved |= halve(d);
    if (!moved) break;
  }
  return shape;
}

/// An op's dims, up to an aim and with no limit on its tensors, for ShapeSpace to search.
class WidenedOp final : public Op {
 public:
  WidenedOp(const Op& op, const Shape& aim) : Op(op), op_(op) {
    tensors.clear();
    for (std::size_t d = 0; d < dims.size(); ++d) dims[d].most = std::max<std::int64_t>(dims[d].most, aim[d]);
  }

  std::vector<std::vector<Expected>> reference(Sizes sizes, std::span<const std::vector<double>> inputs,
                                               Element dtype) const override {
    return op_.reference(sizes, inputs, dtype);
  }

 private:
  const Op& op_;
};

}  // namespace

std::vector<std::size_t> row_dims(const Op& op) {
  const auto output = std::ranges::find(op.tensors, true, &Tensor::is_output);
  std::vector<std::size_t> dims;
  std::vector<std::string> names;
  for (std::size_t axis = 0; axis < std::max<std::size_t>(output->shape.size() - 1, 1); ++axis) {
    const auto dim = std::ranges::find(op.dims, output->shape.at(axis).text(), &Dim::name);
    if (dim == op.dims.end() || dim->least > 1 || std::ranges::count(names, dim->name) > 0) break;
    dims.push_back(dim - op.dims.begin());
    names.push_back(dim->name);
  }
  for (; !dims.empty(); dims.pop_back(), names.pop_back()) {
    const auto splits = [&](const Tensor& tensor) { return splits_into_rows(tensor, names); };
    if (std::ranges::all_of(op.tensors, splits) && rows_are_independent(op, dims, names)) break;
  }
  return dims;
}

std::vector<Shape> large_shapes(const Harness& harness, const std::vector<std::size_t>& rows) {
  const Op& op = harness.op();
  const CasePlan plan{.landmarks = harness.landmarks(),
                      .allows = [&](Sizes sizes) { return harness.allows(sizes); }};
  std::vector<Shape> shapes;
  Room room = rows.empty() ? kQuickReference : kCardFull;
  for (int rung = 0; rung < kRungs;
       ++rung, room = {room.elements / kBetweenRungs, room.work / kBetweenRungs}) {
    Shape shape = aim_for(op, room, rows);
    if (!harness.allows(shape)) {
      const WidenedOp widened(op, shape);
      shape = ShapeSpace(widened, plan).nearest(shape, shape.size() - 1);
    }
    if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
  }
  return shapes;
}

}  // namespace grite::kernels
