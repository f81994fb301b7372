#include "kernels/timing/workload.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/ops/random.h"

namespace grite::kernels {

Workload::Workload(const Op& op, Case test, const std::vector<std::size_t>& rows, std::size_t rounds)
    : op_(op), test_(std::move(test)) {
  Case distinct = test_;
  for (const std::size_t dim : rows) rows_ *= std::exchange(distinct.sizes[dim], 1);
  std::int32_t count = 1;
  if (!rows.empty()) {
    // A power of two, for the sake of the op's own requirements.
    constexpr std::int64_t kReferenceWork = 1 << 18;
    const std::int64_t row_work = std::max<std::int64_t>(op.work.evaluate(bind_dims(op, distinct.sizes)), 1);
    for (count = kLeastDistinctRows; count * row_work < kReferenceWork;) count *= 2;
    distinct.sizes[rows.back()] = count;
  }
  const std::vector<std::vector<double>> inputs = make_inputs(op, distinct);
  std::vector<std::vector<Expected>> outputs = op.reference(distinct.sizes, inputs, test_.dtype);
  auto input = inputs.begin();
  auto output = outputs.begin();
  for (const Tensor& tensor : op.tensors) {
    Part& part = parts_.emplace_back(Part{tensor.element.value_or(test_.dtype)});
    if (!rows.empty() && tensor.shape.front().text() == op.dims[rows[0]].name) part.rows = rows_;
    part.row_elements = element_count(tensor, bind_dims(op, test_.sizes)) / part.rows;
    if (tensor.is_output)
      part.expected = std::move(*output++);
    else
      part.input = encoded(part.element, *input++);
  }
  Random random(~test_.seed);
  picks_.resize(rows_ + rounds);
  for (std::int32_t& pick : picks_)
    pick = rows_ > 1 ? static_cast<std::int32_t>(random.between(0, count - 1)) : 0;
}

double Workload::bytes() const {
  double total = 0;
  for (const Part& part : parts_) total += static_cast<double>(part.rows * part.row_bytes());
  return total;
}

double Workload::flops() const {
  return 2 * static_cast<double>(op_.work.evaluate(bind_dims(op_, test_.sizes)));
}

std::vector<std::int32_t> Workload::sample_rows(std::size_t elements, std::uint64_t seed) const {
  std::size_t width = 1;
  for (const Part& part : parts_) width = std::max(width, part.expected.empty() ? 0 : part.row_elements);
  const auto rows = static_cast<std::int64_t>(rows_);
  const std::int64_t count =
      std::min(std::max<std::int64_t>(static_cast<std::int64_t>(elements / width), 2), rows);
  Random random(seed);
  std::vector<std::int32_t> sample(count);
  for (std::int64_t i = 1; i < count; ++i)
    sample[i] = static_cast<std::int32_t>(random.between(i * rows / count, ((i + 1) * rows / count) - 1));
  sample.back() = static_cast<std::int32_t>(rows - 1);
  return sample;
}

std::string Workload::find_wrong(std::size_t tensor, std::span<const std::int32_t> rows, std::size_t round,
                                 std::span<const std::byte> got) const {
  const Part& part = parts_.at(tensor);
  Bytes values;
  for (const std::int32_t row : rows) {
    values.assign(got.begin(), got.begin() + static_cast<std::ptrdiff_t>(part.row_bytes()));
    got = got.subspan(part.row_bytes());
    const auto expected =
        std::span(part.expected).subspan(picks_.at(row + round) * part.row_elements, part.row_elements);
    const std::vector<std::size_t> wrong = compare(part.element, values, expected, Filling::zero).wrong;
    if (wrong.empty()) continue;
    return fmt::format("element {} of {} is {:.9g}, but should be {:.9g} ± {:.2g}",
                       (row * part.row_elements) + wrong[0], op_.tensors[tensor].name,
                       load(part.element, values.data(), wrong[0]), expected[wrong[0]].value,
                       expected[wrong[0]].bound);
  }
  return {};
}

}  // namespace grite::kernels
