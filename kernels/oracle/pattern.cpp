#include "kernels/oracle/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace grite::kernels {
namespace {

/// Fewer values than this share a factor or an offset by chance.
constexpr std::size_t kFewestForAFit = 3;

/// `hit` has the rows or columns, of `count`, that hold a wrong element.
std::string axis_pattern(const std::set<std::size_t>& hit, std::size_t count, std::string_view noun) {
  const std::size_t first = *hit.begin();
  const std::size_t last = *hit.rbegin();
  if (hit.size() == count) return {};
  if (hit.size() == 1) {
    return last + 1 == count ? fmt::format("only the last {}", noun) : fmt::format("only {} {}", noun, first);
  }
  if (last - first + 1 == hit.size()) {
    if (first == 0) return fmt::format("only the first {} {}s", hit.size(), noun);
    if (last + 1 < count) return fmt::format("only {}s {} to {}", noun, first, last);
    if (hit.size() < first) return fmt::format("only the last {} {}s", hit.size(), noun);
    return fmt::format("only {}s from {} on", noun, first);
  }
  const std::size_t step = *std::next(hit.begin()) - first;
  const bool is_regular = hit.size() >= kFewestForAFit && first < step && last + step >= count &&
                          last - first == step * (hit.size() - 1) &&
                          std::ranges::all_of(hit, [&](std::size_t at) { return at % step == first; });
  return is_regular ? fmt::format("only {}s {}, {}, {}, ...", noun, first, first + step, first + (2 * step))
                    : "";
}

/// Whether `got` is `expected * factor + offset` throughout, give or take the bounds.
bool follows(std::span<const WrongValue> values, double factor, double offset, double offset_bound) {
  return std::ranges::all_of(values, [&](const WrongValue& value) {
    const double slack =
        (2 * std::fabs(factor) * value.expected.bound) + offset_bound + (1e-3 * std::fabs(value.got));
    return std::fabs(value.got - (value.expected.value * factor) - offset) <= slack;
  });
}

std::string fitted_pattern(std::span<const WrongValue> values) {
  const auto [least, most] = std::ranges::minmax(
      values, {}, [](const WrongValue& value) { return std::fabs(value.expected.value); });
  if (values.size() < kFewestForAFit || least.expected.value == most.expected.value) return {};
  const double factor = most.got / most.expected.value;
  if (std::fabs(factor - 1) > 0.01 && follows(values, factor, 0, 0)) {
    return fmt::format("all off by a factor of {:.3g}", factor);
  }
  const double offset = least.got - least.expected.value;
  if (std::fabs(offset) > 0.01 * std::fabs(most.got) && follows(values, 1, offset, least.expected.bound)) {
    return fmt::format("all off by a constant, {:+.3g}", offset);
  }
  return {};
}

}  // namespace

std::string place_pattern(std::span<const std::int64_t> shape, std::span<const std::size_t> indices) {
  if (shape.empty() || indices.empty()) return {};
  const auto width = static_cast<std::size_t>(shape.back());
  std::size_t height = 1;
  for (const std::int64_t extent : shape.first(shape.size() - 1)) height *= static_cast<std::size_t>(extent);
  std::set<std::size_t> columns;
  std::set<std::size_t> rows;
  for (const std::size_t index : indices) {
    columns.insert(index % width);
    rows.insert(index / width);
  }
  const bool is_tail =
      indices.back() + 1 == width * height && indices.back() - indices.front() + 1 == indices.size();
  const bool is_block = indices.size() == rows.size() * columns.size();
  if (is_tail && height > 1 && indices.size() % width != 0) {
    return indices.size() == 1 ? "only the last element"
                               : fmt::format("only the last {} elements", indices.size());
  }
  // Scattered elements leave some rows and columns clean by chance.
  if (!is_block && indices.size() * 4 < rows.size() * columns.size() * 3) return {};
  const std::string by_column = axis_pattern(columns, width, shape.size() == 1 ? "element" : "column");
  const std::string by_row = axis_pattern(rows, height, "row");
  return by_column + (by_column.empty() || by_row.empty() ? "" : ", ") + by_row;
}

std::string value_pattern(std::span<const WrongValue> values) {
  const auto all = [&](auto&& holds) { return !values.empty() && std::ranges::all_of(values, holds); };
  if (all([](const WrongValue& value) { return std::isnan(value.got); })) return "all NaN";
  if (all([](const WrongValue& value) { return std::isinf(value.got); })) return "all infinite";
  if (all([](const WrongValue& value) { return value.got == 0; })) return "all zero";
  if (all([](const WrongValue& value) { return value.input == value.got; })) return "all equal to the input";
  return fitted_pattern(values);
}

}  // namespace grite::kernels
