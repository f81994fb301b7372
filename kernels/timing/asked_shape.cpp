#include "kernels/timing/asked_shape.h"

#include <fmt/format.h>

#include <charconv>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "kernels/format/tokens.h"
#include "kernels/timing/large_shape.h"
#include "kernels/timing/workload.h"

namespace grite::kernels {
namespace {

/// A launch's sizes are `int`s.
constexpr int kTimedElementBits = 30;
/// The host holds a number for each row, and several doubles for each element that the reference sees.
constexpr int kRowBits = 26;
constexpr int kReferenceElementBits = 26;
constexpr int kReferenceWorkBits = 29;

void check_size(const Harness& harness, const Shape& shape, const std::vector<std::size_t>& rows) {
  const auto hold = [&](double count, int bits, std::string_view what) {
    if (count <= static_cast<double>(std::int64_t{1} << bits)) return;
    throw Error(Exit::bad_input,
                fmt::format("{} is too large to time: over 2^{} {}", harness.describe(shape), bits, what),
                "give --shape smaller sizes");
  };
  const Op& op = harness.op();
  const auto hold_tensors = [&](const Shape& sizes, int bits, std::string_view what) {
    for (const Tensor& tensor : op.tensors) {
      double count = 1;
      for (const Expression& extent : tensor.shape)
        count *= static_cast<double>(extent.evaluate(bind_dims(op, sizes)));
      hold(count, bits, what);
      if (count >= 1) continue;
      throw Error(Exit::bad_input, fmt::format("at {}, {} is empty", harness.describe(shape), tensor.name),
                  "give --shape larger sizes");
    }
  };
  hold_tensors(shape, kTimedElementBits, "elements in a tensor");
  Shape checked = shape;
  double row_count = 1;
  for (const std::size_t dim : rows) row_count *= std::exchange(checked[dim], 1);
  hold(row_count, kRowBits, "rows");
  if (!rows.empty()) checked[rows.back()] = kLeastDistinctRows;
  hold_tensors(checked, kReferenceElementBits, "elements in a tensor of its reference");
  hold(static_cast<double>(op.work.evaluate(bind_dims(op, checked))), kReferenceWorkBits,
       "operations in its reference");
}

}  // namespace

AskedShape parse_asked_shape(std::string_view text) {
  const auto refusal = [&](const std::string& cause) {
    return Error(Exit::bad_input, fmt::format("--shape {}: {}", text, cause),
                 "write it as B=1,S=8192,H=4096; `grite kernel ops` lists the dims");
  };
  AskedShape asked;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t equals = part.find('=');
    const std::string_view name = trim(part.substr(0, equals));
    if (equals == std::string_view::npos || !is_identifier(name))
      throw refusal(fmt::format("`{}` is not DIM=SIZE", trim(part)));
    const std::string_view digits = trim(part.substr(equals + 1));
    std::int32_t size = 0;
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), size);
    if (fault != std::errc() || end != digits.end() || size < 1)
      throw refusal(fmt::format("{} is not a whole number from 1 to 2^31 - 1", name));
    if (!asked.emplace(name, size).second) throw refusal(fmt::format("{} is given twice", name));
  }
  if (asked.empty()) throw refusal("it names no dim");
  return asked;
}

Shape shape_to_time(const Harness& harness, const AskedShape& asked) {
  const Op& op = harness.op();
  const std::vector<std::size_t> rows = row_dims(op);
  Shape shape = large_shapes(harness, rows).at(0);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (const auto size = asked.find(op.dims[d].name); size != asked.end()) shape[d] = size->second;
  }
  check_size(harness, shape, rows);
  if (!harness.allows(shape)) {
    throw Error(Exit::bad_input, fmt::format("a `requires:` line rules out {}", harness.describe(shape)),
                "give --shape sizes that the kernel and its op take");
  }
  return shape;
}

}  // namespace grite::kernels
